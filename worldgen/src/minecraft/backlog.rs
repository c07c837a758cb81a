//! Keeps the editor a region and a half behind at most, and knows what has been saved.
//!
//! `Editor::throttle` lets many regions pile up, so a large import would take five times the memory
//! of a small one. A flush would leave every core idle while the disk syncs.

use std::collections::VecDeque;

use farvox::{Edit, Editor, Error, Receipt};

use super::checkpoint::Checkpoint;

/// Chunks that may wait to be saved.
const UNSAVED: usize = 1536;

struct Unsaved {
    receipt: Receipt,
    chunks: usize,
    /// How far the import has come with this edit.
    checkpoint: Checkpoint,
}

/// The edits that are not durable yet, oldest first.
#[derive(Default)]
pub(super) struct Backlog(VecDeque<Unsaved>);

impl Backlog {
    /// Waits for room, and then gives `edit` to the editor. Returns the latest checkpoint to have
    /// become durable since the last call.
    pub fn push(
        &mut self,
        editor: &mut Editor,
        edit: Edit,
        chunks: usize,
        checkpoint: Checkpoint,
    ) -> Result<Option<Checkpoint>, Error> {
        // From here on, no edit of the backlog has failed.
        self.0.back().map_or(Ok(()), |last| last.receipt.wait())?;
        let mut durable = None;
        while let Some(oldest) = self.0.front() {
            if chunks + self.0.iter().map(|unsaved| unsaved.chunks).sum::<usize>() > UNSAVED {
                editor.wait_saved(oldest.receipt.id())?;
            } else if oldest.receipt.id() > editor.saved() {
                break;
            }
            durable = self.0.pop_front().map(|saved| saved.checkpoint);
        }
        self.0.push_back(Unsaved { receipt: editor.edit(edit)?, chunks, checkpoint });
        Ok(durable)
    }
}
