//! Meshes, and the mesher that makes them.

mod builder;
mod caps;
mod cells;
mod classes;
mod dividers;
mod emit;
mod field;
mod lanes;
mod merge;
mod mesher;
mod plants;
mod quad;
mod sea;
mod shade;
mod shaped;

use std::{ops::Range, sync::Arc};

pub(crate) use classes::Reading;
pub use mesher::Mesher;
pub use quad::Quad;
use shaped::ShapedMesh;
pub use shaped::ShapedQuad;

use glam::UVec3;

use crate::model::{BlockId, Face, FaceSet};

/// A run of a mesh's quads that are drawn, or skipped, together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum QuadGroup {
    /// The exposed opaque faces that point one way.
    Opaque(Face),
    /// The faces on one side of the node that a neighbour of the same level hides. They are opaque,
    /// and drawn only while [`Show::caps`](crate::Show::caps) has that side.
    Cap(Face),
    /// The exposed faces of cut-out blocks, pointing any way.
    Cutout,
    /// The sheets of plants, two for each. They are cut out, and seen from both sides.
    Plant,
    /// The exposed faces of translucent blocks, pointing any way.
    Translucent,
    /// The exposed faces of liquids, pointing any way.
    Liquid,
}

impl QuadGroup {
    const COUNT: usize = 16;

    /// Every group, in the order in which a mesh stores them.
    pub fn all() -> impl Iterator<Item = Self> {
        let (opaque, caps) = (Face::ALL.map(Self::Opaque), Face::ALL.map(Self::Cap));
        opaque.into_iter().chain(caps).chain([
            Self::Cutout,
            Self::Plant,
            Self::Translucent,
            Self::Liquid,
        ])
    }

    const fn index(self) -> usize {
        match self {
            Self::Opaque(face) => face.index(),
            Self::Cap(face) => 6 + face.index(),
            Self::Cutout => 12,
            Self::Plant => 13,
            Self::Translucent => 14,
            Self::Liquid => 15,
        }
    }
}

/// The quads of one node, by [`QuadGroup`]. A clone shares them.
///
/// With [shapes on](crate::WorldBuilder::shapes), a chunk's mesh can also have [shaped quads](Self::shaped_quads), in
/// the same groups.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mesh {
    quads: Arc<[Quad]>,
    /// Where each group starts, and where the last one ends.
    starts: [u32; QuadGroup::COUNT + 1],
    shaped: Option<Arc<ShapedMesh>>,
    /// The heights between which the quads that are not caps lie.
    heights: [u8; 2],
    opaque_sides: FaceSet,
}

impl Mesh {
    /// The mesh of a node that is all `block` and is buried: one quad for each cap.
    pub(crate) fn solid(block: BlockId) -> Self {
        let cap = |face: Face| {
            let corner = face.normal().max(glam::IVec3::ZERO).as_uvec3() * 31;
            Quad::new(corner.into(), [32, 32], face, block, 0)
        };
        let starts = std::array::from_fn(|group| group.clamp(6, 12) as u32 - 6);
        Self {
            quads: Face::ALL.map(cap).into(),
            starts,
            shaped: None,
            heights: [0; 2],
            opaque_sides: FaceSet::ALL,
        }
    }

    /// The sides of the node whose voxels are all opaque.
    pub(crate) fn opaque_sides(&self) -> FaceSet {
        self.opaque_sides
    }

    /// The sides that have a cap.
    pub(crate) fn capped_sides(&self) -> FaceSet {
        let has = |group| !(self.range(group).is_empty() && self.shaped_range(group).is_empty());
        Face::ALL.into_iter().filter(|&face| has(QuadGroup::Cap(face))).collect()
    }

    /// Whether there are quads besides the caps.
    pub(crate) fn has_faces(&self) -> bool {
        self.heights[1] != 0
    }

    /// Every quad, group after group.
    pub fn quads(&self) -> &[Quad] {
        &self.quads
    }

    /// Where `group` lies in [`quads`](Self::quads).
    pub fn range(&self, group: QuadGroup) -> Range<usize> {
        self.starts[group.index()] as usize..self.starts[group.index() + 1] as usize
    }

    /// The quads of `group`.
    pub fn group(&self, group: QuadGroup) -> &[Quad] {
        &self.quads[self.range(group)]
    }

    /// Every face of a shape or of a sloping liquid, group after group.
    pub fn shaped_quads(&self) -> &[ShapedQuad] {
        self.shaped.as_ref().map_or(&[], |shaped| &shaped.quads)
    }

    /// Where `group` lies in [`shaped_quads`](Self::shaped_quads).
    pub fn shaped_range(&self, group: QuadGroup) -> Range<usize> {
        self.shaped.as_ref().map_or(0..0, |shaped| shaped.range(group))
    }

    /// The shaped quads of `group`.
    pub fn shaped_group(&self, group: QuadGroup) -> &[ShapedQuad] {
        &self.shaped_quads()[self.shaped_range(group)]
    }

    /// The lowest and the highest corner, in voxels from the node's, of a box that holds every quad
    /// but the caps. Culling by it rejects more than culling by the whole node does.
    pub fn extent(&self) -> [UVec3; 2] {
        [UVec3::new(0, self.heights[0].into(), 0), UVec3::new(32, self.heights[1].into(), 32)]
    }

    /// The size of the quads of both kinds.
    pub fn bytes(&self) -> usize {
        size_of_val(self.quads()) + size_of_val(self.shaped_quads())
    }
}
