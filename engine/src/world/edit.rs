//! Changes a world, and saves it.

use super::World;
use crate::{
    edit::{BlockChange, Edit, Editor, Receipt},
    model::{Block, BlockId, Error, Event, Family},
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
        let mut previews = self.edits.record(op, &self.streamer.delivery, self.editor.blocks());
        if self.settings.events {
            self.events.extend(previews.iter().map(|preview| Event::Changed(preview.chunk)));
        }
        self.streamer.post(|request, posts| {
            request.last_edit = receipt.id();
            posts.previews.append(&mut previews);
        });
        Ok(receipt)
    }

    /// Adds a block while the world runs, as [`Editor::add_block`] does. Give the renderer the new
    /// [table](Self::blocks) before an edit uses it. It copies the table, so add many states as one family.
    ///
    /// Where this describes a block of the save anew, nodes that are drawn already keep their meshes. So
    /// give blocks whose shape or kind may have changed to the [builder](crate::WorldBuilder::block).
    ///
    /// # Errors
    /// As for [`Editor::add_block`].
    pub fn add_block(&mut self, block: Block) -> Result<BlockId, Error> {
        self.add_family(&block.into())
    }

    /// Adds every state of `family` in the way of [`add_block`](Self::add_block), and gives the id of the
    /// default one.
    ///
    /// # Errors
    /// As for [`Editor::add_family`].
    pub fn add_family(&mut self, family: &Family) -> Result<BlockId, Error> {
        let id = self.editor.add_family(family)?;
        // A client's streamer fetches the table itself, since the server adds to it too.
        if self.editor.archive().mirror().is_none() {
            self.streamer.set_blocks(self.editor.shared_blocks());
        }
        Ok(id)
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

    /// The blocks that edits have replaced since the last call, loaded or not, in the order of the
    /// edits. There are none unless the world was built with
    /// [`block_changes`](crate::WorldBuilder::block_changes). It never waits.
    ///
    /// An edit's changes are here once it has an [outcome](Receipt::outcome), and one that failed has
    /// none. It lists a block once, however many of its pieces wrote there. A call gives about a
    /// million at most and leaves the rest, so after a large edit call it until it gives none.
    pub fn take_block_changes(&mut self) -> Vec<BlockChange> {
        self.editor.take_block_changes()
    }
}
