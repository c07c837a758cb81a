//! What the editor hands to a world.

use std::sync::Arc;

use super::{EditQueue, Reach};
use crate::{
    model::{Blocks, EditId, NodePos, Record},
    save::Archive,
};

/// What the ops after the last commit, up to `version`, have done. A step of an upgrade is a
/// commit with no ops, and so is what a client gets from its server.
pub(crate) struct Commit {
    pub version: EditId,
    pub failed: Vec<EditId>,
    /// Each chunk that an op changed, even if a later one changed it back.
    pub chunks: Vec<ChunkChange>,
    /// The nodes above level 0 that changed, finest first.
    pub coarse: Vec<(NodePos, Reach)>,
}

pub(crate) struct ChunkChange {
    pub chunk: NodePos,
    /// Also when the chunk is back to what was generated, and so has none in the archive.
    pub record: Arc<Record>,
    /// The last op to change it. On a client it is the next op, since the commit overrides all previews before that.
    pub last: EditId,
    /// Empty if only its data changed.
    pub reach: Reach,
}

/// The receiving end of an editor's commits, for any thread. It keeps the save open while it lives.
pub(crate) struct Commits(pub(super) Arc<EditQueue>);

impl Commits {
    pub fn archive(&self) -> &Archive {
        &self.0.archive
    }

    /// The table of blocks as of the last edit, and on a client the last of the server's changes.
    pub fn blocks(&self) -> Arc<Blocks> {
        self.0.state().blocks.clone()
    }

    /// The oldest commit that has not been taken, if its version is at most `up_to`.
    ///
    /// The archive has a commit a moment before it can be taken here. Its
    /// [listener](Archive::on_change) is called after both.
    pub fn take(&self, up_to: EditId) -> Option<Commit> {
        let commits = &mut self.0.state().commits;
        if commits.front()?.version <= up_to { commits.pop_front() } else { None }
    }
}
