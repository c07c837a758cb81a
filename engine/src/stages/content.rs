//! What a node has to show.

use std::sync::Arc;

use super::Blank;
use crate::{
    light::NodeLight,
    mesh::{Mesh, Mesher},
    model::{BlockId, BlockKind, Blocks, Level, voxels::Plane},
};

/// The result of either stage that meshes.
pub(crate) enum Content {
    Empty,
    /// Opaque all through, and buried. Its six caps are uploaded only while one is drawn.
    Solid(BlockId),
    /// With the voxels that are opaque, and above level 0 any glow of lamps.
    Mesh(Mesh, Arc<Plane>, Option<NodeLight>),
}

impl Content {
    /// The content of the node that `mesher` has just turned into `mesh`.
    pub(super) fn meshed(mesher: &Mesher, mesh: Mesh) -> Self {
        match mesh.quads() {
            [] if mesh.shaped_quads().is_empty() => Self::Empty,
            [first, _, _, _, _, _] if mesh == Mesh::solid(first.block()) => {
                Self::Solid(first.block())
            }
            _ => Self::Mesh(mesh, mesher.opaque_voxels(), None),
        }
    }

    /// The content of a node that is all `block`, if it needs no mesher. `buried` says whether the
    /// same block is beyond all six sides.
    pub(super) fn uniform(
        block: BlockId,
        level: Level,
        blocks: &Blocks,
        buried: impl FnOnce() -> bool,
    ) -> Option<Self> {
        let description = blocks.generated(block);
        match description.stand_in().on(level) {
            _ if level == Level::FULL && !description.is_cube() => None,
            BlockKind::Empty => Some(Self::Empty),
            BlockKind::Opaque => buried().then_some(Self::Solid(block)),
            BlockKind::Translucent | BlockKind::Liquid => buried().then_some(Self::Empty),
            BlockKind::Cutout | BlockKind::Plant => None,
        }
    }

    /// The content of a column's plain parts, given `voxels` in which all the rock is buried.
    pub(super) fn blank(voxels: Blank, level: Level, blocks: &Blocks) -> Blank {
        match Self::uniform(voxels.block, level, blocks, || true) {
            Some(Self::Solid(_)) => voxels,
            Some(_) => Blank { sky: voxels.heights(), ..Blank::default() },
            None => Blank { sky: voxels.sky, ..Blank::default() },
        }
    }

    /// The bytes that it takes to upload.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Mesh(mesh, ..) => mesh.bytes(),
            Self::Empty | Self::Solid(_) => 0,
        }
    }
}
