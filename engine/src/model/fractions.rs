//! What rounding to whole voxels has left out of a node above level 0.

use super::voxels::SIZE;

/// A whole voxel, in the unit of a [`Fraction`].
pub(crate) const WHOLE: u8 = 16;

/// What a coarse voxel really holds, where its block alone would mislead the next level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Fraction {
    /// The share of its volume that is solid.
    pub fill: u8,
    /// The share of a face that a thin thing in it hides, seen from where that is most. For ground and
    /// other bulk it equals `fill`, and it is never less.
    pub area: u8,
    /// It is the top of a liquid whose true surface lies lower.
    pub is_rounded_up: bool,
}

impl Fraction {
    /// What a voxel holds if nothing more is said of it.
    pub fn plain(is_solid: bool) -> Self {
        let share = if is_solid { WHOLE } else { 0 };
        Self { fill: share, area: share, is_rounded_up: false }
    }
}

/// A voxel of a node. Places are ordered with y running fastest, then z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place(pub u16);

impl Place {
    pub const COUNT: usize = SIZE.pow(3);

    pub const ALL: std::ops::RangeInclusive<Self> = Self(0)..=Self(Self::COUNT as u16 - 1);

    /// Where the block at `position` lies in its chunk.
    pub fn in_chunk(position: glam::IVec3) -> Self {
        let local = (position & (SIZE as i32 - 1)).as_usizevec3();
        Self::new(local.x, local.y, local.z)
    }

    pub fn new(x: usize, y: usize, z: usize) -> Self {
        Self(((x * SIZE + z) * SIZE + y) as u16)
    }

    /// Its x, y and z.
    pub fn coords(self) -> [usize; 3] {
        let index = usize::from(self.0);
        [index / SIZE / SIZE % SIZE, index % SIZE, index / SIZE % SIZE]
    }
}

/// The voxels of a node that are not [plain](Fraction::plain), in order.
pub(crate) type Fractions = Box<[(Place, Fraction)]>;
