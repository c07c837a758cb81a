//! The undo log: each chunk before and after an undoable edit.

use std::sync::{Arc, Mutex};

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::{draft::Draft, footprint::Footprint};
use crate::model::{
    BlockId, Error, Level, NODE_SIZE, NodePos, Place, Record, lock,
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
    pub fn restore(&self, draft: &mut Draft) -> Result<bool, Error> {
        let Some((before, after)) = self.change(draft.chunk) else { return Ok(false) };
        let mask = Canvas::difference(before.voxels.view(), after.voxels.view());
        let copy = |canvas: &mut Canvas| Ok(canvas.copy(before.voxels.view(), &mask, 0..SIZE));
        let mut changed = draft.write_blocks(Place::ALL, copy)?;
        changed |= before.data != after.data && draft.set_data(&before.data);
        // Entries that the edit added go first, to make room for those that it removed.
        for (place, _) in after.block_data.iter().chain(before.block_data.iter()) {
            let ([x, y, z], bytes) = (place.coords(), before.block_data.get(place));
            let owner = before.voxels.get(x, y, z);
            let was_changed = bytes != after.block_data.get(place)
                || !draft.have_one_name(owner, after.voxels.get(x, y, z));
            if was_changed && draft.have_one_name(owner, draft.block(place)) {
                changed |= draft.block_data.set(place, bytes)?;
            }
        }
        if before.is_kept != after.is_kept {
            draft.is_kept = before.is_kept;
        }
        Ok(changed)
    }

    /// The block at `position` before and after the edit, if that changed its chunk.
    pub fn blocks(&self, position: IVec3) -> Option<[BlockId; 2]> {
        let (before, after) = self.change(NodePos::containing(Level::FULL, position))?;
        let at = (position & (NODE_SIZE - 1)).as_usizevec3();
        Some([before, after].map(|record| record.voxels.get(at.x, at.y, at.z)))
    }
}
