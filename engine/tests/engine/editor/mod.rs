//! Edits with no viewer: what they write on each level, and what they refuse.

mod chunks;
mod failures;
mod files;
mod model;
mod probing;
mod read_errors;
mod saved;
mod writes;

use farvox::{Block, BlockId, BlockKind, Editor, Save};
use farvox_jobs::Pool;

use crate::scenes::{Hostile, blocks};

/// Blocks in the table of [`open`], the last of which is a plant.
const KINDS: u16 = 400;
const FLOWER: BlockId = BlockId::new(KINDS - 1);

fn open(land: Hostile, save: Option<Save>, pool: &Pool) -> Editor {
    let mut editor = Editor::open(land, save, pool).unwrap();
    for (id, block) in blocks(usize::from(KINDS) - 1).iter() {
        assert_eq!(editor.add_block(block.clone()), Ok(id));
    }
    let flower = Block::new("flower", [0; 3]).with_kind(BlockKind::Plant);
    assert_eq!(editor.add_block(flower), Ok(FLOWER));
    editor
}
