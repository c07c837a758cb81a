//! The built-in shapes of plants, and of other things that are drawn as two crossed sheets.

use glam::{Vec3, Vec4};

use super::patterns::{SIDE, speckle};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Sprite {
    Blades,
    Flower,
    Bush,
    Mushroom,
    Post,
    Mat,
}

/// The words in a name that choose each shape. The first that matches wins.
const WORDS: [(Sprite, &str); 5] = [
    (Sprite::Mat, "rail carpet plate button wire pad petals repeater comparator"),
    (Sprite::Bush, "sapling bush shrub coral propagule"),
    (
        Sprite::Post,
        "fence torch lantern rod chain bamboo dripstone spike candle sign banner lever post",
    ),
    (Sprite::Mushroom, "mushroom fungus"),
    (
        Sprite::Flower,
        "flower poppy dandelion tulip orchid allium bluet daisy cornflower lily lilac peony rose sunflower",
    ),
];

// The lowest rows of each shape. A digit is a brightness in the block's colour, and a letter is one
// in green.
const BLADES: &[&str] = &[
    "......9.........",
    "..9...8.....9...",
    "..8...7....8....",
    "...7..7..9.7....",
    "9..7..6..7.7..9.",
    ".7.6..6.7..6..7.",
    ".7..5.5.6.6..7..",
    "..6.5.5.5.5..6.8",
    "..5.4.4.5.5.5.6.",
    "6.4..444.44.4.5.",
    ".54.3434.43.44..",
    ".443.33343.343..",
    "..33232.332332..",
];
const FLOWER: &[&str] = &[
    ".......87.......",
    ".....876678.....",
    ".....761167.....",
    "......6215......",
    ".....554455.....",
    "......3cc3......",
    ".......d....76..",
    "..77...e...7216.",
    ".7126..e....54..",
    "..54...ef..d....",
    "...d.g.e..e.....",
    "....efge.e.gh...",
    ".....dedddef....",
    "......cdcd......",
];
const BUSH: &[&str] = &[
    ".......8........",
    ".....7.87..8....",
    "....787676.7....",
    "..8..6565.767...",
    "..767.545655.7..",
    ".7.6554.445.66..",
    "..65.4323.4555..",
    "...443.1.332.4..",
    ".....2.1.2......",
    "......111.......",
    ".......1........",
    ".......0........",
];
const MUSHROOM: &[&str] = &[
    "......6776......",
    ".....596659.....",
    "....45549544....",
    "....22222222....",
    ".......78.......",
    ".......89.......",
    ".......89.......",
];
const POST: &[&str] = &[".......63.......", ".......54......."];
const MAT: &[&str] = &["6565665656656566", "3434334343343433"];

impl Sprite {
    /// `named` says whether the block's name has any of some words.
    pub(super) fn of(named: impl Fn(&[&str]) -> bool) -> Self {
        let mut shapes = WORDS.into_iter();
        let found = shapes.find(|(_, words)| words.split(' ').any(|word| named(&[word])));
        found.map_or(Self::Blades, |(sprite, _)| sprite)
    }

    pub(super) fn has_stem(self) -> bool {
        self == Self::Flower
    }

    /// A pixel's linear colour, and its alpha.
    pub(super) fn pixel(self, x: u32, y: u32) -> Vec4 {
        let height = (SIDE - 1 - y) as usize;
        let row = match self {
            Self::Blades => BLADES.iter().rev().nth(height),
            Self::Flower => FLOWER.iter().rev().nth(height),
            Self::Bush => BUSH.iter().rev().nth(height),
            Self::Mushroom => MUSHROOM.iter().rev().nth(height),
            Self::Post => POST.iter().cycle().nth(height),
            Self::Mat => MAT.iter().rev().nth(height),
        };
        let grey = |step: u8| 0.17 + 0.06 * f32::from(step) + 0.06 * speckle([x, y], [1, 1]);
        match row.map_or(b'.', |row| row.as_bytes()[x as usize]) {
            digit @ b'0'..=b'9' => Vec3::splat(grey(digit - b'0')).extend(1.0),
            letter @ b'a'..=b'j' => Vec4::new(0.0, grey(letter - b'a'), 0.0, 1.0),
            _ => Vec4::ZERO,
        }
    }
}
