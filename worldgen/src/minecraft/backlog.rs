//! Keeps the editor a region and a half behind at most.
//!
//! `Editor::throttle` lets many regions pile up, so a large import would take five times the memory
//! of a small one. A flush would leave every core idle while the disk syncs.

use std::collections::VecDeque;

use farvox::{Edit, Editor, Error, Receipt};

/// Chunks that may wait to be saved.
const UNSAVED: usize = 1536;

/// The edits that are not durable yet, each with its number of chunks.
#[derive(Default)]
pub(super) struct Backlog(VecDeque<(Receipt, usize)>);

impl Backlog {
    /// Waits for room, and then gives `edit` to the editor.
    pub fn push(&mut self, editor: &mut Editor, edit: Edit, chunks: usize) -> Result<(), Error> {
        self.0.back().map_or(Ok(()), |(last, _)| last.wait())?;
        while chunks + self.unsaved(editor) > UNSAVED
            && let Some((oldest, _)) = self.0.front()
        {
            editor.wait_saved(oldest.id())?;
        }
        self.0.push_back((editor.edit(edit)?, chunks));
        Ok(())
    }

    fn unsaved(&mut self, editor: &Editor) -> usize {
        self.0.retain(|(receipt, _)| receipt.id() > editor.saved());
        self.0.iter().map(|(_, chunks)| chunks).sum()
    }
}
