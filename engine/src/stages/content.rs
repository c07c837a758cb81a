//! What a node has to show.

use crate::{
    mesh::Mesh,
    model::{BlockId, BlockKind, Blocks, Level},
};

/// The result of either stage that meshes.
pub(crate) enum Content {
    Empty,
    /// Opaque all through, and buried. Its six caps are uploaded only while one is drawn.
    Solid(BlockId),
    Mesh(Mesh),
}

impl Content {
    /// The content of a node that is all `block`, if it needs no mesher. `buried` says whether the
    /// same block is beyond all six sides.
    pub fn uniform(
        block: BlockId,
        level: Level,
        blocks: &Blocks,
        buried: impl FnOnce() -> bool,
    ) -> Option<Self> {
        match blocks.kind(block).on(level) {
            BlockKind::Empty => Some(Self::Empty),
            BlockKind::Opaque => buried().then_some(Self::Solid(block)),
            BlockKind::Translucent | BlockKind::Liquid => buried().then_some(Self::Empty),
            BlockKind::Cutout | BlockKind::Plant => None,
        }
    }

    /// The bytes that it takes to upload.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Mesh(mesh) => mesh.bytes(),
            Self::Empty | Self::Solid(_) => 0,
        }
    }
}

impl From<Mesh> for Content {
    fn from(mesh: Mesh) -> Self {
        match mesh.quads() {
            [] => Self::Empty,
            [first, _, _, _, _, _] if mesh == Mesh::solid(first.block()) => {
                Self::Solid(first.block())
            }
            _ => Self::Mesh(mesh),
        }
    }
}
