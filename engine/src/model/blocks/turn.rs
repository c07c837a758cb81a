//! Quarter turns about the vertical, and mirror images.

use glam::IVec3;

use crate::model::Face;

/// The words for the four sides in the values and keys of properties, clockwise from above.
const COMPASS: [(&str, Face); 4] =
    [("north", Face::NegZ), ("east", Face::PosX), ("south", Face::PosZ), ("west", Face::NegX)];

/// One of the eight ways to turn or mirror something that stays upright.
///
/// ```
/// use farvox::{Face, Turn};
///
/// assert_eq!(Turn::RIGHT.face(Face::NegZ), Face::PosX);
/// assert_eq!(Turn::MIRROR_X.then(Turn::MIRROR_Z), Turn::HALF);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Turn {
    /// Whether x is negated, before the turning.
    is_mirrored: bool,
    /// Clockwise from above.
    quarters: u8,
}

impl Turn {
    /// Leaves things as they are.
    pub const NONE: Self = Self::quarters(0);
    /// A quarter turn clockwise, seen from above: north (−Z) becomes east (+X).
    pub const RIGHT: Self = Self::quarters(1);
    /// Half a turn.
    pub const HALF: Self = Self::quarters(2);
    /// A quarter turn anticlockwise.
    pub const LEFT: Self = Self::quarters(3);
    /// Swaps east and west.
    pub const MIRROR_X: Self = Self { is_mirrored: true, quarters: 0 };
    /// Swaps north and south.
    pub const MIRROR_Z: Self = Self { is_mirrored: true, quarters: 2 };

    const fn quarters(quarters: u8) -> Self {
        Self { is_mirrored: false, quarters }
    }

    /// All eight, the four turns first.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..8).map(|n| Self { is_mirrored: n >= 4, quarters: n % 4 })
    }

    /// This, and then `next`.
    #[must_use]
    pub const fn then(self, next: Self) -> Self {
        let first = if next.is_mirrored { 4 - self.quarters } else { self.quarters };
        let is_mirrored = self.is_mirrored != next.is_mirrored;
        Self { is_mirrored, quarters: (first + next.quarters) % 4 }
    }

    /// The one that undoes it.
    #[must_use]
    pub const fn inverse(self) -> Self {
        if self.is_mirrored { self } else { Self::quarters((4 - self.quarters) % 4) }
    }

    /// Where `vector` points afterwards.
    pub fn vector(self, vector: IVec3) -> IVec3 {
        let start = if self.is_mirrored { vector.with_x(vector.x.wrapping_neg()) } else { vector };
        (0..self.quarters).fold(start, |v, _| IVec3::new(v.z.wrapping_neg(), v.y, v.x))
    }

    /// Where `face` points afterwards.
    pub fn face(self, face: Face) -> Face {
        let side = COMPASS.iter().position(|&(_, side)| side == face);
        side.map_or(face, |side| COMPASS[self.step(side, 4)].1)
    }

    /// The turn that takes north to the side that `word` names.
    pub(crate) fn toward(word: &str) -> Option<Self> {
        COMPASS.iter().position(|side| side.0 == word).map(|side| Self::quarters(side as u8))
    }

    /// Moves one of `count` directions, which are numbered clockwise from north or from south.
    fn step(self, direction: usize, count: usize) -> usize {
        let start = if self.is_mirrored { count - direction } else { direction };
        (start + usize::from(self.quarters) * count / 4) % count
    }

    /// The key and the value of a property afterwards, by the rules at [`Block::turned`](super::Block::turned).
    pub(super) fn property(self, key: &str, value: &str) -> (String, String) {
        let swaps_axes = self.quarters % 2 == 1;
        let value = match (key, value, value.parse()) {
            ("rotation", _, Ok(direction @ 0..16)) => self.step(direction, 16).to_string(),
            ("axis", "x", _) if swaps_axes => "z".into(),
            ("axis", "z", _) if swaps_axes => "x".into(),
            _ => self.words(value),
        };
        (if Self::toward(key).is_some() { self.words(key) } else { key.into() }, value)
    }

    fn words(self, text: &str) -> String {
        let side = |word: &str| COMPASS.iter().position(|side| side.0 == word);
        let mut words = Vec::from_iter(text.split('_').map(|word| match (word, side(word)) {
            (_, Some(side)) => COMPASS[self.step(side, 4)].0,
            ("left", _) if self.is_mirrored => "right",
            ("right", _) if self.is_mirrored => "left",
            _ => word,
        }));
        if words.len() == 2 && words.iter().all(|word| side(word).is_some()) {
            // A pair of sides is written `north_south`, `south_east` or `east_west`.
            words.sort_by_key(|word| side(word).map(|side| (side % 2, side)));
        }
        words.join("_")
    }
}
