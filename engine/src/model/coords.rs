//! Levels, node positions and boxes of nodes.
//!
//! Y is up. Positions come in three units: blocks; voxels of some level, each 2^level blocks wide;
//! and nodes of some level, each [`NODE_SIZE`] voxels wide.

use std::fmt;

use glam::{DVec3, IVec3};

use crate::model::Face;

/// Voxels along each edge of a node.
pub const NODE_SIZE: i32 = 32;

/// A viewer can go this many blocks from the origin along each axis. Terrain beyond it is still
/// seen.
pub const WORLD_LIMIT: i32 = 1 << 30;

/// The nearest point within the [`WORLD_LIMIT`]. A coordinate that is NaN becomes 0.
pub fn clamp_to_world(point: DVec3) -> DVec3 {
    let limit = f64::from(WORLD_LIMIT);
    point.map(|x| if x.is_nan() { 0.0 } else { x.clamp(-limit, limit) })
}

/// A level of detail. A voxel of level `n` is 2^n blocks wide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Level(u8);

impl Level {
    /// Full detail: a voxel is a block.
    pub const FULL: Self = Self(0);
    /// The coarsest level. Every block that can be seen at it still has `i32` coordinates.
    pub const MAX: Self = Self(16);
    pub(crate) const COUNT: usize = Self::MAX.0 as usize + 1;

    /// The level numbered `index`, unless that is above [`Level::MAX`].
    pub const fn new(index: u8) -> Option<Self> {
        if index <= Self::MAX.0 { Some(Self(index)) } else { None }
    }

    /// The level's number.
    pub const fn index(self) -> u8 {
        self.0
    }

    /// The width of a voxel, in blocks.
    pub const fn voxel_size(self) -> i32 {
        1 << self.0
    }

    /// The width of a node, in blocks.
    pub const fn node_size(self) -> i32 {
        NODE_SIZE << self.0
    }

    /// This level and all finer ones, finest first.
    pub(crate) fn and_finer(self) -> impl DoubleEndedIterator<Item = Self> {
        (0..=self.0).map(Self)
    }
}

/// Where a node is: its level, and its coordinates in nodes of that level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodePos {
    coords: IVec3,
    level: Level,
}

impl NodePos {
    /// The node at `coords`, counted in nodes of `level`.
    pub const fn new(level: Level, coords: IVec3) -> Self {
        Self { coords, level }
    }

    /// The node of `level` that holds `block`.
    pub fn containing(level: Level, block: IVec3) -> Self {
        Self::new(level, block >> (NODE_SIZE.ilog2() + u32::from(level.0)))
    }

    /// The node's level.
    pub const fn level(self) -> Level {
        self.level
    }

    /// The node's coordinates, in nodes of its level.
    pub const fn coords(self) -> IVec3 {
        self.coords
    }

    /// The node's lowest corner, in voxels of its level.
    pub fn min_voxel(self) -> IVec3 {
        self.coords * NODE_SIZE
    }

    /// The node's lowest corner, in blocks.
    pub fn min_block(self) -> IVec3 {
        self.coords * self.level.node_size()
    }

    /// The space that the node takes.
    pub fn block_box(self) -> BlockBox {
        BlockBox::new(self.min_block(), self.min_block() + self.level.node_size())
    }

    /// The node of the same level beyond `face`.
    pub fn neighbour(self, face: Face) -> Self {
        self.offset(face.normal())
    }

    pub(crate) fn offset(self, by: IVec3) -> Self {
        Self::new(self.level, self.coords + by)
    }

    /// The node of `level`, no finer than this one's, that holds this one.
    pub(crate) fn ancestor(self, level: Level) -> Self {
        Self::new(level, self.coords >> (level.0 - self.level.0))
    }

    pub(crate) fn parent(self) -> Self {
        self.ancestor(Level(self.level.0 + 1))
    }

    /// The child at the node's lowest corner; a chunk has none.
    pub(crate) fn first_child(self) -> Option<Self> {
        Some(Self::new(Level(self.level.0.checked_sub(1)?), self.coords * 2))
    }

    /// Bits 0, 1 and 2 of a child's index say whether it is the upper half along x, y and z.
    #[inline]
    pub(crate) fn children(self) -> [Self; 8] {
        let first = Self::new(Level(self.level.0 - 1), self.coords * 2);
        std::array::from_fn(|i| first.offset((IVec3::splat(i as i32) >> IVec3::new(0, 1, 2)) & 1))
    }

    /// The four children that touch `face`.
    pub(crate) fn children_on(self, face: Face) -> [Self; 4] {
        let first = self.children()[0].offset(face.normal().max(IVec3::ZERO));
        let [u, v] = face.plane_axes().map(|axis| IVec3::AXES[axis]);
        [first, first.offset(u), first.offset(v), first.offset(u + v)]
    }
}

impl fmt::Display for NodePos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let IVec3 { x, y, z } = self.coords;
        write!(f, "node {x},{y},{z} of level {}", self.level.0)
    }
}

/// A box of blocks, with its lowest corner inside it and its highest just outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockBox {
    min: IVec3,
    max: IVec3,
}

impl BlockBox {
    pub(crate) const fn new(min: IVec3, max: IVec3) -> Self {
        Self { min, max }
    }

    /// The lowest corner.
    pub const fn min(self) -> IVec3 {
        self.min
    }

    /// The highest corner, which is not part of the box.
    pub const fn max(self) -> IVec3 {
        self.max
    }

    /// Whether `point` is in the box.
    pub fn contains(self, point: DVec3) -> bool {
        point.cmpge(self.min.as_dvec3()).all() && point.cmplt(self.max.as_dvec3()).all()
    }

    /// The distance in blocks from `point` to the box; 0 inside it.
    pub fn distance(self, point: DVec3) -> f64 {
        point.distance(point.clamp(self.min.as_dvec3(), self.max.as_dvec3()))
    }
}
