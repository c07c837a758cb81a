//! Who has the world open, as locks on two files beside it.
//!
//! The system releases them when a process dies. SQLite's own locks would not do: they lapse between
//! transactions, and whenever the process closes any handle on the file, as copying it does.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::beside;

const WRITER: &str = "-farvox-writer";
const READERS: &str = "-farvox-readers";

/// A locked file, which its last holder removes.
pub struct Lock {
    file: Handle,
    path: PathBuf,
}

impl Lock {
    /// Fails with `WouldBlock` if the world has a writer.
    pub fn writer(world: &Path) -> io::Result<Self> {
        Self::take(beside(world, WRITER), |file| Ok(file.try_lock()?))
    }

    /// Whether the world may have a writer. It clears away the lock of one that died.
    pub fn has_writer(world: &Path) -> bool {
        beside(world, WRITER).exists() && Self::writer(world).is_err()
    }

    /// Asks the writer to keep the world as it is after `count` writes. The caller holds SQLite's
    /// shared lock, so no write comes between.
    pub fn reader(world: &Path, count: i64) -> io::Result<Self> {
        let lock = Self::take(beside(world, READERS), File::lock_shared)?;
        lock.file.as_file().write_all(&count.to_le_bytes())?;
        Ok(lock)
    }

    /// The count that the latest reader gave, if there are any. The caller holds SQLite's exclusive
    /// lock, so no reader comes between.
    pub fn latest_reader(world: &Path) -> Option<i64> {
        let path = beside(world, READERS);
        // If no one else holds the file, dropping this removes it.
        let lock = Self { file: Handle::from_path(&path).ok()?, path };
        let (mut file, mut count) = (lock.file.as_file(), [0; 8]);
        let held = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        (held && file.read_exact(&mut count).is_ok()).then(|| i64::from_le_bytes(count))
    }

    fn take(path: PathBuf, lock: impl Fn(&File) -> io::Result<()>) -> io::Result<Self> {
        loop {
            let file = File::options().write(true).create(true).truncate(false).open(&path)?;
            lock(&file)?;
            let taken = Self { file: Handle::from_file(file)?, path: path.clone() };
            // The last holder may have removed the file between the opening and the locking.
            if taken.is_current()? {
                return Ok(taken);
            }
        }
    }

    fn is_current(&self) -> io::Result<bool> {
        match Handle::from_path(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            file => Ok(file? == self.file),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let file = self.file.as_file();
        _ = file.unlock();
        if file.try_lock().is_ok() && self.is_current().unwrap_or(false) {
            _ = fs::remove_file(&self.path);
        }
    }
}
