//! What a block's properties make of its look.

use farvox::{Block, BlockKind, Face, Preset};

use super::{among, block, families, models, number, path_of};

/// Without states most of these are a liquid, so that the sea has no holes.
const WATER_PLANTS: &str = "kelp kelp_plant seagrass tall_seagrass";

const STICK: [u8; 3] = [0x7c, 0x5c, 0x34];
const KELP: [u8; 3] = [0x4a, 0x7c, 0x2c];
const SNOW: [u8; 3] = [0xf0, 0xf4, 0xf8];

/// The block whose colours and kind the states of `name` start from.
pub(in crate::minecraft) fn base(name: &str) -> Block {
    let (block, path) = (block(name), &path_of(name));
    let own = block.colour(Face::PosY);
    match families::preset(name) {
        Some(Preset::Torch) => block.with_colour(STICK).with_face_colour(Face::PosY, own),
        Some(Preset::Lantern) => {
            // A copper lantern is named for its frame, and others for their light.
            let (light, frame) = if path.contains("copper") {
                ([0x90, 0xe0, 0x80], own)
            } else {
                (own, models::IRON)
            };
            block.with_colour(light).with_face_colour(Face::PosY, frame)
        }
        _ if among(path, WATER_PLANTS) => block.with_kind(BlockKind::Plant).with_colour(KELP),
        _ => block,
    }
}

/// Gives a block the shape that its name and its properties call for.
pub(in crate::minecraft) fn shaped(block: Block) -> Block {
    let path = &path_of(block.name());
    let Some(preset) = families::preset(block.name()) else {
        return models::apply(path, unshaped(path, block));
    };
    let block = preset.apply(block);
    match (preset, block.shape().cloned()) {
        (Preset::Pane, Some(pane)) if path.ends_with("bars") => {
            models::bars(block).with_collision(pane)
        }
        // Pale moss that only climbs a wall.
        (Preset::Carpet, _) if block.property("bottom") == Some("false") => {
            models::apply("vine", block.with_solid(false))
        }
        // A resource pack gives doors windows. An opaque carpet would shut in a lamp that is hidden under it.
        (Preset::Door | Preset::Trapdoor | Preset::Carpet, Some(shape))
            if shape.kind() == BlockKind::Opaque =>
        {
            block.with_shape(shape.with_kind(BlockKind::Cutout))
        }
        _ => block,
    }
}

/// Applies the properties that change a colour or a liquid's height.
fn unshaped(path: &str, block: Block) -> Block {
    let (side, end) = (block.colour(Face::PosX), block.colour(Face::PosY));
    let lying = |block: Block, faces: [Face; 2]| {
        faces.into_iter().fold(block.with_colour(side), |it, face| it.with_face_colour(face, end))
    };
    let level = number(&block, "level");
    match (block.property("axis"), level) {
        (Some("x"), _) => lying(block, [Face::NegX, Face::PosX]),
        (Some("z"), _) => lying(block, [Face::NegZ, Face::PosZ]),
        // From 8 on it is falling.
        (_, Some(level @ 1..8)) if block.kind() == BlockKind::Liquid => {
            block.with_liquid_height(16 - 2 * level)
        }
        _ if path == "grass_block" && block.property("snowy") == Some("true") => {
            let soil = block.colour(Face::NegY);
            block.with_colour(soil).with_face_colour(Face::PosY, SNOW)
        }
        _ => block,
    }
}

/// Whether a [`shaped`] block stands in water, and leaves room for it.
pub(in crate::minecraft) fn is_waterlogged(block: &Block) -> bool {
    let has_room =
        block.shape().is_some() || matches!(block.kind(), BlockKind::Plant | BlockKind::Cutout);
    has_room
        && (block.property("waterlogged") == Some("true")
            || among(&path_of(block.name()), WATER_PLANTS))
}
