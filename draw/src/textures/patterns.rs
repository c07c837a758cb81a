//! The built-in textures: grey patterns that a block's colour tints.

use farvox::{Block, BlockKind, Face, Preset};
use glam::{Vec3, Vec4};

use super::{Texture, encode, sprites::Sprite};

pub(super) const SIDE: u32 = 16;

const TRUNKS: &[&str] = &["log", "wood", "stem", "hyphae", "cactus"];
const JOINERY: &[&str] = &["planks", "chest", "bookshelf", "barrel", "crate"];
/// What is named for one of these and is not a trunk is made of its boards.
const TIMBERS: &[&str] =
    &["oak", "spruce", "birch", "jungle", "acacia", "mangrove", "cherry", "bamboo"];
const POWDERS: &[&str] =
    &["sand", "sandstone", "terracotta", "clay", "snow", "ice", "wool", "concrete", "vox"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Pattern {
    Rock,
    Turf,
    Soil,
    Powder,
    Strata,
    Bark,
    Rings,
    Boards,
    /// Upright grain, with no joints.
    Timber,
    /// The framed panels of a door.
    Panels,
    Bricks,
    Leaves,
    Glass,
    Melt,
    Sprite(Sprite),
}

/// White noise from 0 to 1, in cells of `width` by `height` pixels.
pub(super) fn speckle([x, y]: [u32; 2], [width, height]: [u32; 2]) -> f32 {
    let cell = x % SIDE / width + y % SIDE / height * SIDE + (width * 31 + height) * 977;
    let mixed = (0..3).fold(cell, |h, _| (h ^ h >> 15).wrapping_mul(0x2C1B_3C6D));
    (mixed >> 8) as f32 / 16_777_216.0
}

impl Pattern {
    /// Chooses by the kind that the block is drawn as, and then by the words in its name.
    pub(super) fn of(block: &Block, kind: BlockKind, face: Face) -> Self {
        let named = |words: &[&str]| {
            block
                .name()
                .split(['_', ':', '-', '.'])
                .any(|word| words.iter().any(|w| word.eq_ignore_ascii_case(w)))
        };
        let ends = ["x", "y", "z"].iter().position(|&axis| block.property("axis") == Some(axis));
        let is_side = face.axis() != ends.unwrap_or(1);
        let is = |presets: &[Preset]| block.preset().is_some_and(|it| presets.contains(&it));
        match kind {
            BlockKind::Plant => Self::Sprite(Sprite::of(named)),
            BlockKind::Cutout => Self::Leaves,
            BlockKind::Translucent => Self::Glass,
            BlockKind::Liquid if named(&["lava", "magma", "molten"]) => Self::Melt,
            _ if is(&[Preset::Carpet, Preset::Lantern, Preset::Torch]) => Self::Powder,
            _ if is(&[Preset::Door, Preset::Trapdoor]) => Self::Panels,
            _ if is(&[Preset::Fence, Preset::Gate, Preset::Ladder]) && !named(&["brick"]) => {
                Self::Timber
            }
            _ if named(TRUNKS) && is_side => Self::Bark,
            _ if named(TRUNKS) => Self::Rings,
            _ if named(JOINERY) || named(TIMBERS) => Self::Boards,
            _ if named(&["brick", "bricks"]) => Self::Bricks,
            _ if named(&["grass", "moss"]) && face == Face::PosY => Self::Turf,
            _ if named(&["grass", "moss", "dirt", "podzol", "mud", "gravel"]) => Self::Soil,
            _ if named(&["sandstone", "terracotta", "clay"]) && is_side => Self::Strata,
            _ if named(POWDERS) => Self::Powder,
            _ => Self::Rock,
        }
    }

    /// A pixel's linear colour, and its alpha.
    fn pixel(self, x: u32, y: u32) -> Vec4 {
        let noise = |shift: u32, cell| speckle([x + shift, y + shift], cell) - 0.5;
        let fine = noise(0, [1, 1]);
        let lumps = noise(0, [2, 2]) + noise(1, [2, 2]) * 0.7;
        let line = |on: bool| f32::from(on);
        let from_rim = x.min(y).min(SIDE - 1 - x.max(y));
        let shade = match self {
            Self::Rock => 0.16 * fine + 0.24 * noise(y / 2 * 2, [4, 2]) + 0.2 * noise(y, [4, 1]),
            Self::Turf => 0.36 * fine + 0.2 * noise(x, [1, 2]) + 0.1 * lumps,
            Self::Soil => 0.34 * fine + 0.24 * lumps + 0.4 * line(fine > 0.45),
            Self::Powder => 0.15 * fine + 0.04 * lumps,
            Self::Strata => 0.1 * fine + 0.22 * noise(0, [16, 2]) + 0.14 * noise(y, [8, 1]),
            Self::Bark => 0.14 * fine + 0.4 * noise(0, [1, 16]) + 0.4 * noise(x * 4, [1, 4]),
            Self::Rings => 0.1 * fine + 0.25 * line(from_rim % 2 == 1) - 0.3 * line(from_rim == 0),
            Self::Boards => {
                0.2 * noise(y, [8, 1]) + 0.15 * noise(0, [16, 4]) - 0.45 * line(y % 4 == 3)
            }
            Self::Timber => 0.08 * fine + 0.16 * noise(x * 4, [1, 8]),
            Self::Panels => {
                let in_frame = from_rim < 2 || matches!(x, 7 | 8);
                let is_shadowed = !in_frame && (y == 2 || matches!(x, 2 | 9));
                0.14 * noise(x * 4, [1, 8]) + 0.25 * line(in_frame)
                    - 0.35 * line(is_shadowed)
                    - 0.3 * line(x == 0 || x == SIDE - 1)
            }
            Self::Bricks => {
                0.2 * fine - 0.5 * line(y % 4 == 3 || (x + y / 4 * 4).is_multiple_of(8))
            }
            Self::Leaves => 0.55 * fine + 0.4 * lumps,
            Self::Glass => 0.1 * fine,
            Self::Melt => 0.15 * fine + 0.4 * lumps,
            Self::Sprite(sprite) => return sprite.pixel(x, y),
        };
        let alpha = match self {
            Self::Leaves => line(shade > -0.2),
            Self::Glass if from_rim == 0 => 0.8,
            Self::Glass => 0.12 + 0.3 * line(matches!(x + y, 8 | 11) && x.min(y) > 1),
            _ => 1.0,
        };
        Vec3::splat(0.5 + 0.5 * shade).extend(alpha)
    }

    pub(super) fn paint(self) -> Texture {
        let pixel = |i| encode(self.pixel(i % SIDE, i / SIDE));
        Texture { side: SIDE, pixels: (0..SIDE * SIDE).map(pixel).collect() }
    }
}
