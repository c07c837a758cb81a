//! The one connection that changes the world.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use rusqlite::{Connection, OpenFlags};

use super::locks::Lock;
use super::{COUNT, JOURNAL, beside, cannot_open, header, to_io};
use crate::save::{Result, SaveError, SaveErrorKind, Storage, format};

/// A new world is built under this name, so that its own never holds half of one.
const NEW: &str = "-farvox-new";
const SCHEMA: &str = "
    CREATE TABLE entries (key BLOB NOT NULL UNIQUE, value BLOB NOT NULL);
    CREATE TABLE kept (key BLOB NOT NULL, count INTEGER NOT NULL, value BLOB, UNIQUE (key, count));";
/// `EXTRA` also syncs the removal of the journal, which is what commits. A write of up to 64 MiB
/// stays in memory until then, so the file is half-written for as short a time as may be.
const SETTINGS: &str =
    "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA cache_spill = 16384;";
/// A reader takes the writer's lock for a moment, to clean up after one that died.
const GRACE: Duration = Duration::from_millis(250);
/// While there are readers, they have at least this long between two writes.
const GAP: Duration = Duration::from_millis(5);

type Batch = [(Vec<u8>, Option<Vec<u8>>)];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Open,
    Create,
    Either,
}

pub struct Writer {
    /// `None` until a new world's first write. Between writes it holds SQLite's reserved lock, which
    /// keeps out a writer that came by another name for the file.
    connection: Option<Connection>,
    path: PathBuf,
    count: i64,
    /// The last write failed, though it may have landed.
    unsure: bool,
    next_write: Instant,
    _lock: Lock,
}

impl Writer {
    pub fn open(path: &Path, mode: Mode) -> Result<Self> {
        let path = super::resolve(path)?;
        let fail = |error| cannot_open(&path, error);
        if mode == Mode::Open && !path.is_file() || mode == Mode::Either && path.is_dir() {
            header::inspect(&path)?;
        }
        let start = Instant::now();
        let lock = loop {
            match Lock::writer(&path) {
                Err(error)
                    if error.kind() == io::ErrorKind::WouldBlock && start.elapsed() < GRACE =>
                {
                    thread::sleep(GRACE / 50);
                }
                lock => break lock.map_err(fail)?,
            }
        };
        let (connection, count) = match (mode, path.symlink_metadata()) {
            (Mode::Create, Ok(_)) => {
                let message =
                    format!("{} already exists; open it, or choose another name", path.display());
                return Err(SaveError::new(SaveErrorKind::AlreadyExists, message));
            }
            (Mode::Create | Mode::Either, Err(error))
                if error.kind() == io::ErrorKind::NotFound =>
            {
                (None, 0)
            }
            _ => {
                let connection = connect(&path)?;
                let count = super::count(&connection).map_err(to_io).map_err(fail)?;
                (Some(connection), count)
            }
        };
        Ok(Self { connection, path, count, unsure: false, next_write: start, _lock: lock })
    }

    pub fn is_new(&self) -> bool {
        self.connection.is_none()
    }

    fn create(&mut self, batch: &Batch) -> io::Result<()> {
        let new = beside(&self.path, NEW);
        // The journal of a world that had this name would be rolled back into this one.
        for leftover in [&new, &beside(&self.path, JOURNAL)] {
            match fs::remove_file(leftover) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        let built = build(&new, batch).map_err(to_io).and_then(|()| {
            let file = tempfile::TempPath::try_from_path(&new)?;
            Ok(file.persist_noclobber(&self.path)?)
        });
        built.inspect_err(|_| _ = fs::remove_file(&new))?;
        // Some systems cannot sync a folder; SQLite too goes on without.
        _ = self.path.parent().map(|folder| fs::File::open(folder)?.sync_all());
        self.connection = Some(connect(&self.path).map_err(io::Error::other)?);
        self.count = 1;
        Ok(())
    }

    fn update(&mut self, connection: &Connection, batch: &Batch) -> io::Result<()> {
        thread::sleep(self.next_write.saturating_duration_since(Instant::now()));
        // The journal's mode changes only if another program has switched the file to a log.
        let begin = "PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE";
        end(connection).and_then(|()| connection.execute_batch(begin)).map_err(to_io)?;
        let count = super::count(connection).map_err(to_io)?;
        if count != self.count && !(self.unsure && count == self.count.wrapping_add(1)) {
            let message =
                format!("another writer has changed {}; open it again", self.path.display());
            return Err(io::Error::other(SaveError::new(SaveErrorKind::Locked, message)));
        }
        (self.count, self.unsure) = (count, true);
        let reader = Lock::latest_reader(&self.path);
        apply(connection, batch, count.wrapping_add(1), reader).map_err(to_io)?;
        (self.count, self.unsure) = (count.wrapping_add(1), false);
        self.next_write = Instant::now() + reader.map_or(Duration::ZERO, |_| GAP);
        Ok(())
    }

    fn read<T: Default>(
        &self,
        read: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> io::Result<T> {
        self.connection.as_ref().map_or(Ok(T::default()), read).map_err(to_io)
    }
}

impl Storage for Writer {
    fn get(&mut self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        self.read(|connection| super::get(connection, key))
    }

    fn has_prefix(&mut self, prefix: &[u8]) -> io::Result<bool> {
        self.read(|connection| super::has_prefix(connection, "entries", prefix))
    }

    fn write(&mut self, batch: &Batch) -> io::Result<()> {
        let Some(connection) = self.connection.take() else { return self.create(batch) };
        let result = self.update(&connection, batch);
        _ = end(&connection).and_then(|()| connection.execute_batch("BEGIN IMMEDIATE"));
        self.connection = Some(connection);
        result
    }

    fn check(&mut self) -> io::Result<Vec<String>> {
        self.read(super::check)
    }
}

/// Opens an existing world, once the caller holds its lock.
fn connect(path: &Path) -> Result<Connection> {
    let fail = |error| cannot_open(path, to_io(error));
    header::inspect(path)?;
    let mut connection = super::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE).map_err(fail)?;
    if connection.is_readonly(rusqlite::MAIN_DB).map_err(fail)? {
        return Err(cannot_open(path, io::ErrorKind::PermissionDenied.into()));
    }
    // The first read rolls back what a killed writer left, and only then does the length count.
    super::count(&connection).map_err(fail)?;
    if let Some(flaw) = header::inspect(path)? {
        let flaw = format!("{flaw}; what is left can be read, but not written to");
        return Err(SaveError::damaged(path.display(), flaw));
    }
    connection.execute_batch(SETTINGS).map_err(fail)?;
    connection.busy_timeout(GRACE).map_err(fail)?;
    connection.execute_batch("BEGIN IMMEDIATE").map_err(fail)?;
    super::be_patient(&mut connection).map_err(fail)?;
    Ok(connection)
}

fn build(path: &Path, batch: &Batch) -> rusqlite::Result<()> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
    let connection = super::connect(path, flags)?;
    connection.execute_batch(&format!(
        "PRAGMA journal_mode = OFF; {SETTINGS} BEGIN;
         PRAGMA application_id = {}; PRAGMA user_version = {}; {SCHEMA}",
        header::APPLICATION_ID,
        format::VERSION
    ))?;
    apply(&connection, batch, 1, None)
}

/// Writes `batch` as write number `count` and commits, keeping the old values for `reader`.
fn apply(
    connection: &Connection,
    batch: &Batch,
    count: i64,
    reader: Option<i64>,
) -> rusqlite::Result<()> {
    if reader.is_none() && super::has_prefix(connection, "kept", &[])? {
        connection.execute_batch("DELETE FROM kept")?;
    }
    let mut keep = connection.prepare_cached(
        "INSERT OR IGNORE INTO kept VALUES (?1, ?2, (SELECT value FROM entries WHERE key = ?1))",
    )?;
    let mut set = connection.prepare_cached(
        "INSERT INTO entries VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET value = ?2",
    )?;
    let mut remove = connection.prepare_cached("DELETE FROM entries WHERE key = ?1")?;
    for (key, value) in [(COUNT.to_vec(), Some(count.to_le_bytes().to_vec()))].iter().chain(batch) {
        if let Some(reader) = reader {
            keep.execute((key, reader))?;
        }
        match value {
            Some(value) => set.execute((key, value))?,
            None => remove.execute([key])?,
        };
    }
    connection.execute_batch("COMMIT")
}

/// Abandons the transaction, if there is one.
fn end(connection: &Connection) -> rusqlite::Result<()> {
    if connection.is_autocommit() { Ok(()) } else { connection.execute_batch("ROLLBACK") }
}
