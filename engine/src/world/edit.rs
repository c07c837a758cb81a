//! Changes a world, and saves it.

use super::World;
use crate::{
    edit::{Edit, Editor, Receipt},
    model::{Error, Event},
};

impl World {
    /// Makes an edit, anywhere, loaded or not. It never waits for the disk or for a job.
    ///
    /// Reads see the edit at once. Its meshes all appear in one update: for a small edit near the
    /// viewer, the second from now if the pool has meshed them by then. It is saved in the
    /// background; [`flush`](Self::flush) waits for that.
    ///
    /// In a world of an older format, the first edit starts an [upgrade](Editor::upgrade) in the
    /// background. Edits are saved, and shown from afar, once that is done.
    ///
    /// # Errors
    /// The edit names an unknown block, is too large or reaches outside the world, or the world was
    /// opened read-only. Nothing has changed then.
    pub fn edit(&mut self, edit: Edit) -> Result<Receipt, Error> {
        let (receipt, op) = self.editor.submit(edit)?;
        let mut previews = self.edits.record(op, &self.streamer.delivery);
        if self.settings.events {
            self.events.extend(previews.iter().map(|preview| Event::Changed(preview.chunk)));
        }
        self.streamer.post(|request, posts| {
            request.last_edit = receipt.id();
            posts.previews.append(&mut previews);
        });
        Ok(receipt)
    }

    /// Waits until every edit so far is applied and durable.
    ///
    /// # Errors
    /// As [`Editor::flush`]. After a failed write the edits stay in memory, and a later call tries
    /// again.
    pub fn flush(&self) -> Result<(), Error> {
        self.editor.flush()
    }

    /// The part of the world that applies and saves edits, for its probes, attachments and progress.
    pub fn editor(&self) -> &Editor {
        &self.editor
    }

    /// The events since the last call, oldest first. There are none unless the world was built with
    /// [`events`](crate::WorldBuilder::events).
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }
}
