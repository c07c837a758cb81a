//! Blocks and generators to test with.

use farvox::{Block, BlockId, BlockKind, Blocks};

pub const AIR: BlockId = BlockId::AIR;
pub const STONE: BlockId = BlockId::new(1);
pub const GRASS: BlockId = BlockId::new(2);
pub const WATER: BlockId = BlockId::new(3);
pub const LEAVES: BlockId = BlockId::new(4);
pub const GLASS: BlockId = BlockId::new(5);

/// A table of `count` blocks that starts with those above and goes on through the same kinds.
pub fn blocks(count: usize) -> Blocks {
    use BlockKind::{Cutout, Liquid, Opaque, Translucent};
    let mut blocks = Blocks::new();
    let kinds = [Opaque, Opaque, Liquid, Cutout, Translucent].into_iter().cycle();
    for (n, kind) in kinds.take(count - 1).enumerate() {
        blocks.add(Block::new(format!("block {n}"), [0; 3]).with_kind(kind)).unwrap();
    }
    blocks
}
