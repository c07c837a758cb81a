//! What a node has to show, and how it stands in the cut.

use crate::{BlockId, BlockKind, Blocks, FaceSet, Level, Mesh, MeshId};

/// The result of meshing a node.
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

/// Where a node stands in the cut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Place {
    /// An ancestor is drawn in its place, or nothing is.
    #[default]
    Hidden,
    Drawn,
    /// Its eight children are drawn or split in its place.
    Split,
}

/// What the frame thread keeps of a node's [`Content`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Look {
    pub place: Place,
    /// Whether the node has content, so that it can be drawn.
    pub ready: bool,
    /// The content is made up, so even a neighbour of the same level needs its cap.
    pub stand_in: bool,
    /// An edit has outdated the content, which may disagree with a neighbour's likewise.
    pub stale: bool,
    /// New content is put aside until the rest of its edit's has come.
    pub held: bool,
    pub has_faces: bool,
    pub solid: Option<BlockId>,
    pub mesh: Option<MeshId>,
    pub opaque_sides: FaceSet,
    pub capped_sides: FaceSet,
    /// The caps that are drawn.
    pub caps: FaceSet,
}

impl Look {
    /// Whether its border may differ from what a neighbour of the same level was meshed against.
    pub fn disagrees(&self) -> bool {
        self.stand_in || self.stale
    }

    /// For a node that has content and no mesh: whether it is solid.
    pub fn blank(&self) -> Option<bool> {
        (self.ready && self.mesh.is_none()).then_some(self.solid.is_some())
    }
}
