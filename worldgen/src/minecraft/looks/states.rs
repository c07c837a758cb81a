//! What a block's properties make of its look.

use farvox::{Block, BlockKind, Face, Preset};

use super::{among, block, families, path_of};

/// Without states these are a liquid, so that the sea has no holes.
const WATER_PLANTS: &str = "kelp kelp_plant seagrass tall_seagrass";

/// The block whose colours and kind the states of `name` start from.
pub(in crate::minecraft) fn base(name: &str) -> Block {
    let block = block(name);
    let own = block.colour(Face::PosY);
    match families::preset(name) {
        Some(Preset::Torch) => {
            block.with_colour([0x7c, 0x5c, 0x34]).with_face_colour(Face::PosY, own)
        }
        Some(Preset::Lantern) => block.with_face_colour(Face::PosY, [0x3c, 0x40, 0x4c]),
        _ if among(&path_of(name), WATER_PLANTS) => {
            block.with_kind(BlockKind::Plant).with_colour([0x4a, 0x7c, 0x2c])
        }
        _ => block,
    }
}

/// Gives a block the shape that its name and its properties call for.
pub(in crate::minecraft) fn shaped(block: Block) -> Block {
    match families::preset(block.name()) {
        Some(preset) => preset.apply(block),
        None => block,
    }
}

/// Whether a [`shaped`] block stands in water, and leaves room for it.
pub(in crate::minecraft) fn is_waterlogged(block: &Block) -> bool {
    let is_wet = block.property("waterlogged") == Some("true")
        || among(&path_of(block.name()), WATER_PLANTS);
    is_wet && (block.shape().is_some() || block.kind() == BlockKind::Plant)
}
