//! The saved world. `docs/world-format.md` specifies its bytes.
//!
//! ```text
//! Archive ─► Disk ─► Storage
//! ```
//!
//! The [`Archive`] holds what is unsaved and what is cached, and owns the I/O thread. The `Disk`
//! turns records and index pages into checksummed entries and back. A [`Storage`] keeps the entries.
//! On a client, a [`mirror`] of the server's records takes the place of all but the table of blocks.

mod archive;
mod attachments;
mod disk;
mod format;
mod handle;
mod inspect;
pub(crate) mod mirror;
#[cfg(feature = "sqlite")]
mod sqlite;
mod storage;
#[cfg(test)]
mod tests;

use crate::model::SaveError;

pub(crate) use archive::{Archive, ArchiveView, LoggedCommit, Peek};
pub use attachments::AttachmentReader;
pub(crate) use disk::StoredRecord;
pub(crate) use format::{Format, wire};
pub use handle::Save;
pub use storage::Storage;

type Result<T, E = SaveError> = std::result::Result<T, E>;
