//! How a node stands in the cut.

use crate::{
    MeshId,
    model::{BlockId, FaceSet},
};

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

/// What the frame thread keeps of a node's content.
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
