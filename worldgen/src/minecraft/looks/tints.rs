//! Which blocks take the colour of their biome.

use farvox::{Block, Face};

use super::{among, ends_with_any, path_of};

/// Which of a biome's colours a block takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::minecraft) enum Tinted {
    Grass,
    Leaves,
    Water,
}

/// Words for leaves that look the same everywhere.
const OWN_COLOUR: &str =
    "birch spruce cherry azalea pale poplar red orange yellow pink white purple blue dead";

impl Tinted {
    pub fn of(block: &Block) -> Option<Self> {
        let path = &path_of(block.name());
        let is_grass = ends_with_any(path, "grass_block grass fern sugar_cane") || path == "bush";
        if is_grass && !path.starts_with("potted_") && !path.ends_with("dry_grass") {
            (block.property("snowy") != Some("true")).then_some(Self::Grass)
        } else if path == "vine" || ends_with_any(path, "leaves") {
            (!path.split('_').any(|word| among(word, OWN_COLOUR))).then_some(Self::Leaves)
        } else {
            among(path, "water flowing_water bubble_column").then_some(Self::Water)
        }
    }
}

/// The variant of `block` for a biome that has `tint` where plains have `usual`.
pub(in crate::minecraft) fn tinted(block: &Block, tint: [u8; 3], usual: [u8; 3]) -> Block {
    let is_soil = |face| face == Face::NegY && block.name().ends_with("grass_block");
    let faces = Face::ALL.into_iter().filter(|&face| !is_soil(face));
    faces.fold(block.clone().with_tint(tint), |variant, face| {
        let own = block.colour(face).map(i32::from);
        // The blocks' colours are duller than a tint, so multiplying them would turn cold leaves blue.
        let shift = |n: usize| (i32::from(tint[n]) - i32::from(usual[n])) * 3 * own[1];
        let shifted = |n: usize| own[n] + shift(n) / (4 * i32::from(usual[1]).max(1));
        variant.with_face_colour(face, [0, 1, 2].map(|n| shifted(n).clamp(0, 255) as u8))
    })
}
