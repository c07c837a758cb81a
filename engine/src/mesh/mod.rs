//! Meshes, and the mesher that makes them.

mod quad;

use std::{ops::Range, sync::Arc};

pub use quad::Quad;

use crate::Face;

/// A run of a mesh's quads that are drawn, or skipped, together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Group {
    /// The exposed opaque faces that point one way.
    Opaque(Face),
    /// The faces on one side of the node that a neighbour of the same level hides. They are opaque,
    /// and drawn only while [`Show::caps`](crate::Show::caps) has that side.
    Cap(Face),
    /// The exposed faces of cut-out blocks, pointing any way.
    Cutout,
    /// The exposed faces of translucent blocks, pointing any way.
    Translucent,
    /// The exposed faces of liquids, pointing any way.
    Liquid,
}

impl Group {
    const COUNT: usize = 15;

    /// Every group, in the order in which a mesh stores them.
    pub fn all() -> impl Iterator<Item = Self> {
        let (opaque, caps) = (Face::ALL.map(Self::Opaque), Face::ALL.map(Self::Cap));
        opaque.into_iter().chain(caps).chain([Self::Cutout, Self::Translucent, Self::Liquid])
    }

    const fn index(self) -> usize {
        match self {
            Self::Opaque(face) => face.index(),
            Self::Cap(face) => 6 + face.index(),
            Self::Cutout => 12,
            Self::Translucent => 13,
            Self::Liquid => 14,
        }
    }
}

/// The quads of one node, by [`Group`]. A clone shares them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mesh {
    quads: Arc<[Quad]>,
    /// Where each group starts, and where the last one ends.
    starts: [u32; Group::COUNT + 1],
    /// The lowest and highest corner of the quads that are not caps.
    extent: [[u8; 3]; 2],
}

impl Mesh {
    /// Every quad, group after group.
    pub fn quads(&self) -> &[Quad] {
        &self.quads
    }

    /// Where `group` lies in [`quads`](Self::quads).
    pub fn range(&self, group: Group) -> Range<usize> {
        self.starts[group.index()] as usize..self.starts[group.index() + 1] as usize
    }

    /// The quads of `group`.
    pub fn group(&self, group: Group) -> &[Quad] {
        &self.quads[self.range(group)]
    }

    /// The lowest and the highest corner, in voxels within the node, of a box that holds every quad
    /// but the caps. Culling by it rejects more than culling by the whole node does.
    pub fn extent(&self) -> [glam::UVec3; 2] {
        self.extent.map(|corner| corner.map(u32::from).into())
    }

    /// The size of the quads.
    pub fn bytes(&self) -> usize {
        size_of_val(self.quads())
    }
}
