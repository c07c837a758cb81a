//! The undo log: each chunk before and after an undoable edit.

use std::sync::{Arc, Mutex};

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::{footprint::Footprint, piece::Draft};
use crate::model::{
    BlockId, Level, NODE_SIZE, NodePos, Record, lock,
    voxels::{Canvas, SIZE},
};

/// Tells editors apart, by its address.
pub(super) type EditorId = Arc<()>;

pub(super) struct UndoLog {
    pub editor: EditorId,
    pub footprint: Footprint,
    pub is_light: bool,
    pub chunks: Mutex<FxHashMap<NodePos, ChunkUndo>>,
}

/// One chunk before and after the edit.
#[derive(Clone)]
pub(super) enum ChunkUndo {
    Unchanged,
    Changed { before: Arc<Record>, after: Arc<Record> },
}

impl UndoLog {
    pub fn change(&self, chunk: NodePos) -> Option<(Arc<Record>, Arc<Record>)> {
        match lock(&self.chunks).get(&chunk)?.clone() {
            ChunkUndo::Changed { before, after } => Some((before, after)),
            ChunkUndo::Unchanged => None,
        }
    }

    /// Puts back what the edit changed in the chunk of `draft`, and says whether that was a change.
    pub fn restore(&self, draft: &mut Draft) -> bool {
        self.change(draft.chunk).is_some_and(|(before, after)| {
            let mask = Canvas::difference(before.voxels.view(), after.voxels.view());
            let voxels = draft.canvas.copy(before.voxels.view(), &mask, 0..SIZE);
            voxels | (before.data != after.data && draft.set_data(&before.data))
        })
    }

    /// The block at `position` before and after the edit, if that changed its chunk.
    pub fn blocks(&self, position: IVec3) -> Option<[BlockId; 2]> {
        let (before, after) = self.change(NodePos::containing(Level::FULL, position))?;
        let at = (position & (NODE_SIZE - 1)).as_usizevec3();
        Some([before, after].map(|record| record.voxels.get(at.x, at.y, at.z)))
    }
}
