//! Tells whether a path still names the file that a writer has open.

use std::io;
use std::path::Path;

/// Which file a path names. It is found without opening the file, since closing any handle on that
/// would release SQLite's locks.
///
/// Windows lets no one move a file that SQLite has open, so there all are equal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileId {
    #[cfg(unix)]
    device_and_inode: (u64, u64),
}

impl FileId {
    pub fn of(path: &Path) -> io::Result<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        path.metadata().map(|_found| Self {
            #[cfg(unix)]
            device_and_inode: (_found.dev(), _found.ino()),
        })
    }

    /// Fails unless `path` names this file.
    pub fn confirm(self, path: &Path) -> io::Result<()> {
        use io::ErrorKind::{NotADirectory, NotFound};
        let change = match Self::of(path) {
            Ok(found) if found == self => return Ok(()),
            Ok(_) => "replaced by another file",
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => "moved or deleted",
            Err(error) => return Err(error),
        };
        let path = path.display();
        Err(io::Error::other(format!("{path} has been {change} since it was opened; put it back")))
    }
}
