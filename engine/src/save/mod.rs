//! The saved world. `docs/world-format.md` specifies its bytes.
//!
//! ```text
//! Archive ─► Disk ─► Storage
//! ```
//!
//! The [`Archive`] holds what is unsaved and what is cached, and owns the I/O thread. The `Disk`
//! turns records and index pages into checksummed entries and back. A [`Storage`] keeps the entries.

mod archive;
mod disk;
mod error;
mod format;
mod handle;
mod identity;
#[cfg(feature = "sqlite")]
mod sqlite;
mod storage;
#[cfg(test)]
mod tests;

use crate::sync::lock;

pub(crate) use archive::{Archive, Peek, View};
pub use error::{SaveError, SaveErrorKind};
pub(crate) use format::Record;
pub use handle::Save;
pub use identity::Identity;
pub use storage::Storage;

/// The place of an edit in the order of all edits. They count from 1 each time a world is opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EditId(pub(crate) u64);

impl EditId {
    /// Comes before every edit.
    pub const NONE: Self = Self(0);

    /// The edit's number. A later edit has a higher one.
    pub const fn get(self) -> u64 {
        self.0
    }

    pub(crate) const fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

type Result<T, E = SaveError> = std::result::Result<T, E>;
