//! Who has the world open, as locks on two files beside it.
//!
//! The system releases them when a process dies. SQLite's own locks would not do: they lapse between
//! transactions, and whenever the process closes any handle on the file, as copying it does.
//!
//! A reader leaves a number for the writer in the readers' lock. Windows and SMB shares refuse a
//! write to a file that anyone has locked, so a reader that is refused writes it in a third file.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::beside;

const WRITER: &str = "-farvox-writer";
const READERS: &str = "-farvox-readers";
const SNAPSHOT: &str = "-farvox-snapshot";

/// A locked file, which its last holder removes.
pub struct Lock {
    file: Handle,
    path: PathBuf,
    /// A file that is removed with it.
    companion: Option<PathBuf>,
}

impl Lock {
    /// Fails with `WouldBlock` if the world has a writer.
    pub fn writer(world: &Path) -> io::Result<Self> {
        Self::take(beside(world, WRITER), None, |file| Ok(file.try_lock()?))
    }

    /// Whether the world may have a writer. It clears away the lock of one that died.
    pub fn has_writer(world: &Path) -> bool {
        beside(world, WRITER).exists() && Self::writer(world).is_err()
    }

    /// Asks the writer to keep the world as it is after `count` writes. The caller holds SQLite's
    /// shared lock, so no write comes between.
    pub fn reader(world: &Path, count: i64) -> io::Result<Self> {
        Self::reader_with(world, count, write_count)
    }

    fn reader_with(
        world: &Path,
        count: i64,
        write_in_lock: fn(&File, i64) -> io::Result<()>,
    ) -> io::Result<Self> {
        let (snapshot, mut is_written) = (beside(world, SNAPSHOT), false);
        let lock = Self::take(beside(world, READERS), Some(snapshot.clone()), |file| {
            // Before locking, so that a lone reader is never refused.
            is_written = write_in_lock(file, count).is_ok();
            file.lock_shared()
        })?;
        if !is_written {
            write_count(&open(&snapshot)?, count)?;
        }
        Ok(lock)
    }

    /// The count that the latest reader gave, if there are any, in a world that has had `writes`.
    /// The caller holds SQLite's exclusive lock, so no reader comes between.
    pub fn latest_reader(world: &Path, writes: i64) -> Option<i64> {
        let (path, snapshot) = (beside(world, READERS), beside(world, SNAPSHOT));
        // If no one else holds the file, dropping this removes it.
        let file = Handle::from_path(&path).ok()?;
        let lock = Self { file, path, companion: Some(snapshot.clone()) };
        if !matches!(lock.file.as_file().try_lock(), Err(TryLockError::WouldBlock)) {
            return None;
        }
        // A count from the future was left by a reader of another file of this name.
        let other = File::open(snapshot).and_then(|file| read_count(&file)).ok();
        read_count(lock.file.as_file()).ok().max(other.filter(|&count| count <= writes))
    }

    fn take(
        path: PathBuf,
        companion: Option<PathBuf>,
        mut lock: impl FnMut(&File) -> io::Result<()>,
    ) -> io::Result<Self> {
        loop {
            let file = open(&path)?;
            lock(&file)?;
            let file = Handle::from_file(file)?;
            let taken = Self { file, path: path.clone(), companion: companion.clone() };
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
            // The lock goes last: until then no one can take it, and so no one writes the other.
            for path in self.companion.iter().chain([&self.path]) {
                _ = fs::remove_file(path);
            }
        }
    }
}

/// It is never emptied, since the writer needs the count in it even if this process is killed.
fn open(path: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(false).open(path)
}

fn write_count(mut file: &File, count: i64) -> io::Result<()> {
    file.write_all(&count.to_le_bytes())
}

fn read_count(mut file: &File) -> io::Result<i64> {
    let mut count = [0; 8];
    file.read_exact(&mut count).map(|()| i64::from_le_bytes(count))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Refuses, as Windows does, if anyone has locked the file.
    fn write_unless_locked(file: &File, count: i64) -> io::Result<()> {
        file.try_lock()?;
        // Wine unlocks it and reports an error.
        _ = file.unlock();
        write_count(file, count)
    }

    #[test]
    fn the_writer_learns_of_the_latest_reader_even_where_a_locked_file_cannot_be_written() {
        let (folder, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
        let (world, mut readers, mut latest) = (folder.path().join("w"), Vec::new(), 0);
        // As a killed reader of a longer-lived world would leave it.
        fs::write(beside(&world, SNAPSHOT), 999_i64.to_le_bytes()).unwrap();
        for writes in 0..200 {
            if writes == 0 || readers.len() < 3 && rng.bool() {
                let write = [write_unless_locked, write_count][rng.usize(..3) / 2];
                readers.push(Lock::reader_with(&world, writes, write).unwrap());
                latest = writes;
            } else if !readers.is_empty() {
                readers.swap_remove(rng.usize(..readers.len()));
            }
            assert_eq!(fs::read_dir(&folder).unwrap().count() == 0, readers.is_empty());
            let expected = (!readers.is_empty()).then_some(latest);
            assert_eq!(Lock::latest_reader(&world, writes), expected);
        }
    }

    /// That is the only place where the first release looks.
    #[test]
    fn a_lone_reader_leaves_its_count_in_the_lock_on_every_system() {
        let folder = tempfile::tempdir().unwrap();
        let world = folder.path().join("w");
        let _lock = Lock::reader_with(&world, 7, write_unless_locked).unwrap();
        assert_eq!(fs::read(folder.path().join("w-farvox-readers")).unwrap(), 7_i64.to_le_bytes());
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
