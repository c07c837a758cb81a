//! Reads the world as it was when it was opened, whatever the writer does after.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use rusqlite::{Connection, OpenFlags, ffi};
use tempfile::TempDir;

use super::{COUNT, JOURNAL, beside, cannot_open, header, locks::Lock, salvage::Salvage, to_io};
use crate::{
    model::{SaveError, SaveErrorKind},
    save::{Result, Storage, handle::writable, storage::Backend},
};

/// How often to find a journal that has to be rolled back before giving up.
const MAX_RECOVERIES: usize = 1000;
/// A run of reads gives up the shared lock after this long, since a writer may be waiting.
const MAX_HOLD: Duration = Duration::from_millis(2);

/// A read transaction that stays open for a run of reads.
#[derive(Clone, Copy)]
struct SharedRead {
    until: Instant,
    /// Whether there have been writes since the snapshot.
    changed: bool,
}

pub struct Reader {
    connection: Connection,
    path: PathBuf,
    /// The number of writes that the snapshot has.
    count: i64,
    /// What is wrong with the file's length.
    problem: Option<String>,
    salvage: Salvage,
    shared_read: Option<SharedRead>,
    /// There is none in a folder that cannot be written to.
    _lock: Option<Lock>,
    /// Holds the file that is read, if the world's own could not be recovered.
    _copy: Option<TempDir>,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let path = &super::resolve(path)?;
        // Closing the file here would release the SQLite locks of a writer in this process.
        let problem =
            if path.is_file() && Lock::has_writer(path) { None } else { header::inspect(path)? };
        let problem = problem.filter(|_| !beside(path, JOURNAL).exists());
        let connection = connect(path).map_err(|error| cannot_open(path, error))?;
        let mut reader = Self {
            connection,
            path: path.clone(),
            count: 0,
            problem,
            salvage: Salvage::default(),
            shared_read: None,
            _lock: None,
            _copy: None,
        };
        let joined = reader.locked(|Self { connection, .. }| {
            let count = super::count(connection)?;
            Ok((count, Lock::reader(path, count).ok()))
        });
        (reader.count, reader._lock) = joined.map_err(|error| cannot_open(path, error))?;
        Ok(reader)
    }

    /// Runs `read` under SQLite's shared lock.
    fn locked<T>(&mut self, read: impl Fn(&Self) -> rusqlite::Result<T>) -> io::Result<T> {
        self.end_reads();
        let mut recoveries = 0;
        loop {
            let result = self.connection.unchecked_transaction().and_then(|_within| read(self));
            let code = result.as_ref().err().and_then(super::damage::extended_code);
            if code != Some(ffi::SQLITE_READONLY_ROLLBACK) || recoveries == MAX_RECOVERIES {
                return result.map_err(|error| super::explain(error, self.problem.as_ref()));
            }
            recoveries += 1;
            self.recover()?;
        }
    }

    /// Rolls back the write that a writer died in: in place, or else in a copy.
    fn recover(&mut self) -> io::Result<()> {
        match Lock::writer(&self.path).and_then(|_lock| roll_back(&self.path)) {
            Ok(()) => {}
            // A new writer is doing it.
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                thread::sleep(Duration::from_millis(10));
            }
            Err(_) => {
                let folder = tempfile::tempdir()?;
                let copy = folder.path().join("world");
                for suffix in [JOURNAL, ""] {
                    let mut from = fs::File::open(beside(&self.path, suffix))?;
                    io::copy(&mut from, &mut fs::File::create(beside(&copy, suffix))?)?;
                }
                roll_back(&copy)?;
                self.connection = connect(&copy)?;
                self._copy = Some(folder);
            }
        }
        Ok(())
    }

    /// Whether there have been writes since the snapshot; `None` if they have not kept it.
    fn has_changed(&self) -> rusqlite::Result<Option<bool>> {
        let &Self { ref connection, count, .. } = self;
        let changed = super::count(connection)? != count;
        let is_kept = !changed || super::decode_count(get_kept(connection, COUNT, count)?) == count;
        Ok(is_kept.then_some(changed))
    }

    /// Runs `read`, telling it whether there have been writes since the snapshot.
    fn snapshot<T>(&mut self, read: impl Fn(&Self, bool) -> rusqlite::Result<T>) -> io::Result<T> {
        // SQLite ends a transaction by itself after some errors.
        if let Some(SharedRead { until, changed }) = self.shared_read
            && Instant::now() < until
            && !self.connection.is_autocommit()
            && let Ok(found) = read(self, changed)
        {
            return Ok(found);
        }
        let found = self.locked(|reader| {
            reader.has_changed()?.map(|changed| read(reader, changed)).transpose()
        })?;
        found.ok_or_else(|| {
            let message = format!(
                "{} has been changed while it was read; open it again",
                self.path.display()
            );
            io::Error::other(SaveError::new(SaveErrorKind::Outdated, message))
        })
    }
}

impl Storage for Reader {
    fn get(&mut self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        self.snapshot(|Self { connection, salvage, count, .. }, changed| {
            if changed { get_kept(connection, key, *count) } else { salvage.get(connection, key) }
        })
    }

    /// It may count keys that are older or newer than the snapshot, which only lengthens a search.
    fn has_prefix(&mut self, prefix: &[u8]) -> io::Result<bool> {
        self.snapshot(|Self { connection, salvage, .. }, changed| {
            Ok(salvage.has_prefix(connection, prefix)?
                || changed && super::has_prefix(connection, "kept", prefix)?)
        })
    }

    fn write(&mut self, _: &[(Vec<u8>, Option<Vec<u8>>)]) -> io::Result<()> {
        writable(true).map_err(io::Error::other)
    }

    fn check(&mut self) -> io::Result<Vec<String>> {
        match &self.problem {
            Some(problem) => Ok(vec![problem.clone()]),
            // SQLite's check is one long read, which would hold a writer up.
            None if Lock::has_writer(&self.path) => Ok(Vec::new()),
            None => self.locked(|reader| super::check(&reader.connection)),
        }
    }
}

impl Backend for Reader {
    /// If anything is amiss, each read takes its own lock, and recovers or reports the error.
    fn begin_reads(&mut self) {
        match super::run(&self.connection, "BEGIN").and_then(|()| self.has_changed()) {
            Ok(Some(changed)) => {
                self.shared_read = Some(SharedRead { until: Instant::now() + MAX_HOLD, changed });
            }
            _ => self.end_reads(),
        }
    }

    fn end_reads(&mut self) {
        self.shared_read = None;
        _ = super::end(&self.connection);
    }
}

fn connect(path: &Path) -> io::Result<Connection> {
    super::connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(to_io)
}

fn roll_back(path: &Path) -> io::Result<()> {
    let connection = super::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE).map_err(to_io)?;
    super::count(&connection).map(drop).map_err(to_io)
}

/// The value that `key` had after `count` writes: the first that was replaced since, or else today's.
fn get_kept(connection: &Connection, key: &[u8], count: i64) -> rusqlite::Result<Option<Vec<u8>>> {
    let query = "SELECT value FROM kept WHERE key = ?1 AND count >= ?2 ORDER BY count LIMIT 1";
    super::blob(connection, query, (key, count))?.map_or_else(|| super::get(connection, key), Ok)
}
