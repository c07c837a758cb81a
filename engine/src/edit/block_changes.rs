//! Lists the blocks that edits have changed, for a world that asks for that.

use std::{collections::VecDeque, sync::Arc};

use glam::IVec3;

use super::Editor;
use crate::model::{
    BlockId, NodePos, Place,
    voxels::{Canvas, Plane, Voxels, planes::places},
};

/// A list of more blocks than this takes more memory than the chunk does.
const MOST_LISTED: u32 = 1024;
/// One call takes no further chunk once it has this many blocks.
const MOST_TAKEN: usize = 1 << 20;

/// A block that an edit has replaced, from [`World::take_block_changes`](crate::World::take_block_changes).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct BlockChange {
    /// Where it is.
    pub position: IVec3,
    /// The block before the edit.
    pub before: BlockId,
    /// The block after it, which is another.
    pub after: BlockId,
}

/// What one edit has changed in one chunk.
pub(super) enum ChangedBlocks {
    Listed(Vec<BlockChange>),
    Packed { chunk: NodePos, before: Arc<Voxels>, after: Arc<Voxels> },
}

impl ChangedBlocks {
    pub fn between(chunk: NodePos, before: Arc<Voxels>, after: Arc<Voxels>) -> Option<Self> {
        let changed = Canvas::difference(before.view(), after.view());
        match changed.as_flattened().iter().map(|word| word.count_ones()).sum() {
            0 => None,
            1..=MOST_LISTED => {
                Some(Self::Listed(list(chunk, [&before, &after], changed).collect()))
            }
            _ => Some(Self::Packed { chunk, before, after }),
        }
    }

    /// Takes the oldest of `waiting`, counting each packed chunk as if all of it had changed.
    fn take_some(waiting: &mut VecDeque<Self>) -> Vec<Self> {
        let mut total = 0;
        let fits = |next: &&Self| {
            let fits = total < MOST_TAKEN;
            total += if let Self::Listed(listed) = next { listed.len() } else { Place::COUNT };
            fits
        };
        let count = waiting.iter().take_while(fits).count();
        waiting.drain(..count).collect()
    }
}

fn list(
    chunk: NodePos,
    [before, after]: [&Voxels; 2],
    changed: Plane,
) -> impl Iterator<Item = BlockChange> {
    places(changed).map(move |[x, y, z]| BlockChange {
        position: chunk.min_block() + IVec3::new(x as i32, y as i32, z as i32),
        before: before.get(x, y, z),
        after: after.get(x, y, z),
    })
}

impl Editor {
    /// Call it before the first edit.
    pub(crate) fn list_block_changes(&self) {
        self.queue.state().lists_block_changes = true;
    }

    pub(crate) fn take_block_changes(&self) -> Vec<BlockChange> {
        let taken = ChangedBlocks::take_some(&mut self.queue.state().block_changes);
        let mut all = Vec::new();
        for changes in taken {
            match changes {
                ChangedBlocks::Listed(listed) => all.extend(listed),
                ChangedBlocks::Packed { chunk, before, after } => {
                    let changed = Canvas::difference(before.view(), after.view());
                    all.extend(list(chunk, [&before, &after], changed));
                }
            }
        }
        all
    }
}
