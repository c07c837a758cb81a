//! Reads attachments after their save has been given to a world.

use std::fmt;
use std::sync::{Arc, Mutex};

use super::{Save, disk::Disk, mirror::Mirror};
use crate::model::{Error, lock};

/// Reads the attachments of a [`Save`] from any thread, for a generator whose data is too large to
/// hold. It sees only those that have been written.
///
/// The save stays open, and a writer's stays locked, until the last clone is dropped.
#[derive(Clone)]
pub struct AttachmentReader(Arc<Mutex<Disk>>, Option<Arc<Mirror>>);

impl Save {
    /// A reader of attachments that goes on working once this save is given away or dropped.
    pub fn attachment_reader(&self) -> AttachmentReader {
        AttachmentReader(Arc::clone(&self.disk), self.mirror.clone())
    }
}

impl AttachmentReader {
    /// The bytes that were written under `name`. It waits for the disk, and for a write under way.
    ///
    /// # Errors
    /// Those of [`Save::attachment`].
    pub fn get(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        Ok(match &self.1 {
            Some(mirror) => mirror.attachment(name)?,
            None => lock(&self.0).attachment(name)?,
        })
    }
}

impl fmt::Debug for AttachmentReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AttachmentReader").finish_non_exhaustive()
    }
}
