//! What can be done with a saved world whose generator is not at hand.

use super::{Archive, Save};
use crate::model::{Blocks, Error, Level, NodePos, SaveError, SaveErrorKind};

impl Save {
    /// The chunks that have a record, as [`Probe::edited_chunks`](crate::Probe::edited_chunks) lists
    /// them. It needs no generator.
    ///
    /// # Errors
    /// `NotFound` if the world is new, or `Damaged` if the index has lost track of some.
    pub fn edited_chunks(&self) -> Result<Vec<NodePos>, Error> {
        self.archive(&mut Blocks::new(), true)?.all_nodes(Level::FULL)
    }

    /// Reads every entry and lists the damage. That is the part of
    /// [`Editor::check`](crate::Editor::check) which needs no generator: it leaves out whether the
    /// levels above 0 follow from the chunks.
    ///
    /// # Errors
    /// `NotFound` if the world is new.
    pub fn check(&self) -> Result<Vec<Error>, Error> {
        self.archive(&mut Blocks::new(), true)?.verify()
    }

    /// The part of [`Editor::repair`](crate::Editor::repair) that needs no generator: it writes the
    /// head, the table of blocks and the index again, and replaces a malformed file. It rebuilds no
    /// record and upgrades nothing. It gives what [`take_errors`](crate::Editor::take_errors) would.
    ///
    /// # Errors
    /// `NotFound` if the world is new, or `ReadOnly`.
    pub fn repair(&mut self) -> Result<Vec<Error>, Error> {
        let archive = self.archive(&mut Blocks::new(), self.read_only)?;
        archive.rewrite_index(false)?;
        Ok(archive.take_errors())
    }

    /// The records of this world, whatever its generator. Its blocks are appended to `blocks`.
    pub(crate) fn archive(&self, blocks: &mut Blocks, read_only: bool) -> Result<Archive, Error> {
        let message = "the world is new, and holds nothing yet; open one that has been saved";
        let identity = self.identity().ok_or(SaveError::new(SaveErrorKind::NotFound, message))?;
        Archive::open(Some(self.share(read_only)), identity.clone(), blocks)
    }
}
