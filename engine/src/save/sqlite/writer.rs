//! The one connection that changes the world.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use rusqlite::{Connection, OpenFlags};

use super::{
    COUNT, JOURNAL, beside, cannot_open, end, file_id::FileId, header, locks::Lock, run,
    salvage::Salvage, to_io, with_errno_check,
};
use crate::{
    model::{SaveError, SaveErrorKind},
    save::{
        Result, Storage,
        format::{self, Head},
        handle::ReplacementNotice,
        storage::Backend,
    },
};

/// A new world is built under this name, so that its real name never refers to a half-written file.
const NEW: &str = "-farvox-new";
/// A file whose structure was damaged stays under this name once it has been replaced.
const DAMAGED: &str = "-farvox-damaged";
/// A backup or a migration, which takes many writes, is built under this name.
const SCHEMA: &str = "
    CREATE TABLE entries (key BLOB NOT NULL UNIQUE, value BLOB NOT NULL);
    CREATE TABLE kept (key BLOB NOT NULL, count INTEGER NOT NULL, value BLOB, UNIQUE (key, count));";
/// `EXTRA` also syncs the removal of the journal, which is what commits. A write of up to 64 MiB
/// stays in memory until then, so the file is half-written for as short a time as may be.
const SETTINGS: &str =
    "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA cache_spill = 16384;";
/// A reader takes the writer's lock for a moment, to clean up after one that died.
const LOCK_WAIT: Duration = Duration::from_millis(250);
/// While there are readers, they have at least this long between two writes.
const READER_GAP: Duration = Duration::from_millis(5);

type Batch = [(Vec<u8>, Option<Vec<u8>>)];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Open,
    Create,
    Either,
}

pub struct Writer {
    /// Between writes it holds SQLite's reserved lock, which keeps out a writer that came by another
    /// name for the file. It is closed while the file is replaced, and opened when next needed.
    connection: Option<Connection>,
    path: PathBuf,
    /// `None` until a new world's first write.
    file: Option<FileId>,
    count: i64,
    /// The last write failed, though it may have reached the disk.
    unconfirmed: bool,
    next_write: Instant,
    /// What is known to be wrong with the file. Such a file is never written to, but replaced.
    problems: Vec<String>,
    salvage: Salvage,
    replaced: ReplacementNotice,
    /// Puts one file in another's place. Tests give it the rules of other systems.
    pub(in crate::save) rename: fn(&Path, &Path) -> io::Result<()>,
    /// While the world is hidden: its file, which is removed when this is dropped, and the name to come.
    hidden: Option<(tempfile::TempPath, PathBuf)>,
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
                    if error.kind() == io::ErrorKind::WouldBlock && start.elapsed() < LOCK_WAIT =>
                {
                    thread::sleep(LOCK_WAIT / 50);
                }
                lock => break lock.map_err(fail)?,
            }
        };
        let mut writer = Self {
            connection: None,
            path,
            file: None,
            count: 0,
            unconfirmed: false,
            next_write: start,
            problems: Vec::new(),
            salvage: Salvage::default(),
            replaced: ReplacementNotice::default(),
            rename: |from, to| fs::rename(from, to),
            hidden: None,
            _lock: lock,
        };
        match (mode, writer.path.symlink_metadata().map_err(|error| error.kind())) {
            (Mode::Create, Ok(_)) => {
                let path = writer.path.display();
                let message = format!("{path} already exists; open it, or choose another name");
                return Err(SaveError::new(SaveErrorKind::AlreadyExists, message));
            }
            (Mode::Create | Mode::Either, Err(io::ErrorKind::NotFound)) => {}
            _ => writer.connect()?,
        }
        Ok(writer)
    }

    pub fn is_new(&self) -> bool {
        self.file.is_none()
    }

    /// Where the writer reports that it has replaced the file.
    pub fn replaced(&self) -> ReplacementNotice {
        self.replaced.clone()
    }

    fn connect(&mut self) -> Result<()> {
        let path = &self.path;
        let fail = |error| cannot_open(path, to_io(error));
        header::inspect(path)?;
        let mut connection =
            super::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE).map_err(fail)?;
        if connection.is_readonly(rusqlite::MAIN_DB).map_err(fail)? {
            return Err(cannot_open(path, io::ErrorKind::PermissionDenied.into()));
        }
        // The first read rolls back what a killed writer left, and only then does the length count.
        let count = super::count(&connection).map_err(fail)?;
        let problem = header::inspect(path)?;
        if problem.is_none() {
            run(&connection, SETTINGS).map_err(fail)?;
            connection.busy_timeout(LOCK_WAIT).map_err(fail)?;
            run(&connection, "BEGIN IMMEDIATE").map_err(fail)?;
            super::set_busy_handler(&mut connection).map_err(fail)?;
        }
        self.file = Some(FileId::of(path).map_err(|error| cannot_open(path, error))?);
        (self.connection, self.count) = (Some(connection), count);
        if let Some(problem) = problem {
            self.problems = vec![problem];
        }
        Ok(())
    }

    /// Fails if the path no longer names the world's file.
    fn confirm_file(&self) -> io::Result<()> {
        self.file.map_or(Ok(()), |file| file.confirm(&self.path))
    }

    /// Opens the connection again, if there is a file and it is closed.
    fn reconnect(&mut self) -> io::Result<()> {
        if self.connection.is_none() && self.file.is_some() {
            self.confirm_file()?;
            self.connect().map_err(io::Error::other)?;
        }
        Ok(())
    }

    /// Writes `batch` to a new file, over what can be read of the old one if there is one.
    fn replace(&mut self, batch: &Batch) -> io::Result<()> {
        let (path, new) = (&self.path, beside(&self.path, NEW));
        remove_any(&new)?;
        let new = tempfile::TempPath::try_from_path(new)?;
        let old = self.connection.as_ref().map(|old| (old, &self.salvage));
        with_errno_check(|| build(&new, old, batch, self.count.wrapping_add(1))).map_err(to_io)?;
        let file = FileId::of(&new)?;
        // The copy may have taken long.
        self.confirm_file()?;
        // The journal of the file that had this name would be rolled back into this one.
        remove_any(&beside(path, JOURNAL))?;
        if self.is_new() {
            new.persist_noclobber(path)?;
        } else if let Err(error) = self.swap_in(&new) {
            // If this fails too, the next read or write says why.
            _ = self.reconnect();
            return Err(error);
        }
        (self.file, self.problems, self.salvage) = (Some(file), Vec::new(), Salvage::default());
        sync_folder(&self.path);
        self.reconnect()
    }

    /// Closes the damaged file, and puts `new` in its place.
    fn swap_in(&mut self, new: &Path) -> io::Result<()> {
        let (path, kept) = (&self.path, beside(&self.path, DAMAGED));
        fs::set_permissions(new, path.metadata()?.permissions())?;
        // Windows renames nothing over a file that SQLite has open.
        self.connection = None;
        // An earlier try may have left the link.
        let linked = fs::hard_link(path, &kept).or_else(|error| {
            let is_linked = kept.symlink_metadata().is_ok_and(|found| found.is_file())
                && same_file::is_same_file(path, &kept).unwrap_or(false);
            is_linked.then_some(()).ok_or(error)
        });
        if let Err(error) = (self.rename)(new, path) {
            _ = linked.and_then(|()| fs::remove_file(&kept));
            return Err(io::Error::other(format!(
                "{} is malformed, and a new file cannot take its place: {error}; close any other \
                 program that has it open",
                path.display()
            )));
        }
        let old_file = match linked {
            Ok(()) => format!("is kept as {}", kept.display()),
            Err(error) => format!("could not be kept as {}: {error}", kept.display()),
        };
        let message = format!(
            "{} was malformed, so the world has been saved in a new file of that name, with all \
             that could be read; check it. The old file {old_file}",
            path.display()
        );
        self.replaced.post(SaveError::new(SaveErrorKind::Replaced, message));
        Ok(())
    }

    fn update(&mut self, connection: &Connection, batch: &Batch) -> io::Result<()> {
        thread::sleep(self.next_write.saturating_duration_since(Instant::now()));
        // The journal's mode changes only if another program has switched the file to write-ahead
        // logging.
        let begin = "PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE";
        end(connection).and_then(|()| run(connection, begin)).map_err(to_io)?;
        let count = super::count(connection).map_err(to_io)?;
        if count != self.count && !(self.unconfirmed && count == self.count.wrapping_add(1)) {
            let message =
                format!("another writer has changed {}; open it again", self.path.display());
            return Err(io::Error::other(SaveError::new(SaveErrorKind::Locked, message)));
        }
        (self.count, self.unconfirmed) = (count, true);
        let reader = Lock::latest_reader(&self.path, count);
        with_errno_check(|| apply(connection, batch, count.wrapping_add(1), reader))
            .map_err(to_io)?;
        (self.count, self.unconfirmed) = (count.wrapping_add(1), false);
        self.next_write = Instant::now() + reader.map_or(Duration::ZERO, |_| READER_GAP);
        Ok(())
    }

    fn read<T: Default>(
        &mut self,
        read: impl FnOnce(&Connection, &Salvage) -> rusqlite::Result<T>,
    ) -> io::Result<T> {
        self.reconnect()?;
        let found = self.connection.as_ref().map_or(Ok(T::default()), |it| read(it, &self.salvage));
        found.map_err(|error| super::explain(error, self.problems.first()))
    }
}

impl Storage for Writer {
    fn get(&mut self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        self.read(|connection, salvage| salvage.get(connection, key))
    }

    fn has_prefix(&mut self, prefix: &[u8]) -> io::Result<bool> {
        self.read(|connection, salvage| salvage.has_prefix(connection, prefix))
    }

    fn write(&mut self, batch: &Batch) -> io::Result<()> {
        self.reconnect()?;
        self.confirm_file()?;
        let intact = self.problems.is_empty() && !self.salvage.has_met_damage();
        let Some(connection) = self.connection.take_if(|_| intact) else {
            return self.replace(batch);
        };
        let result = self.update(&connection, batch);
        _ = end(&connection).and_then(|()| connection.execute_batch("BEGIN IMMEDIATE"));
        self.connection = Some(connection);
        match result {
            Err(error) if error.kind() == io::ErrorKind::InvalidData => self.replace(batch),
            // SQLite calls a file read-only that is moved just before it writes.
            Err(error) => self.confirm_file().and(Err(error)),
            Ok(()) => Ok(()),
        }
    }

    fn check(&mut self) -> io::Result<Vec<String>> {
        if self.problems.is_empty() {
            self.problems = self.read(|connection, _| super::check(connection))?;
        }
        Ok(self.problems.clone())
    }
}

/// The transaction that is open between writes already spares each read its lock.
impl Backend for Writer {
    fn compact(&mut self) -> io::Result<()> {
        // This empties `kept` unless there is a reader, and replaces a malformed file.
        self.write(&[])?;
        let Some(connection) = &self.connection else { return Ok(()) };
        let result = end(connection).and_then(|()| run(connection, "VACUUM"));
        _ = end(connection).and_then(|()| connection.execute_batch("BEGIN IMMEDIATE"));
        result.map_err(to_io)
    }

    fn hide(&mut self) -> io::Result<bool> {
        let path = beside(&self.path, super::UNFINISHED);
        remove_any(&path)?;
        let file = tempfile::TempPath::try_from_path(&path)?;
        self.hidden = Some((file, std::mem::replace(&mut self.path, path)));
        Ok(true)
    }

    fn reveal(&mut self) -> io::Result<()> {
        let Some((file, path)) = self.hidden.take() else { return Ok(()) };
        // Windows renames no file that SQLite has open.
        self.connection = None;
        if !path.exists() {
            remove_any(&beside(&path, JOURNAL))?;
        }
        file.persist_noclobber(&path)?;
        sync_folder(&path);
        self.path = path;
        Ok(())
    }
}

/// Some systems cannot sync a folder; SQLite too goes on without.
fn sync_folder(file: &Path) {
    _ = file.parent().map(|folder| fs::File::open(folder)?.sync_all());
}

fn remove_any(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

fn build(
    path: &Path,
    old: Option<(&Connection, &Salvage)>,
    batch: &Batch,
    count: i64,
) -> rusqlite::Result<()> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
    let connection = super::connect(path, flags)?;
    connection.execute_batch(&format!(
        "PRAGMA journal_mode = OFF; {SETTINGS} BEGIN;
         PRAGMA application_id = {}; {SCHEMA}",
        header::APPLICATION_ID,
    ))?;
    if let Some((old, salvage)) = old {
        salvage.copy(old, &connection)?;
    }
    apply(&connection, batch, count, None)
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
    // In the same transaction, so that the file's header and the head always agree.
    if let Some(version) = head_version(batch)
        && version != connection.query_row("PRAGMA user_version", [], |row| row.get::<_, u32>(0))?
    {
        connection.execute_batch(&format!("PRAGMA user_version = {version}"))?;
    }
    connection.execute_batch("COMMIT")
}

/// The format version of the head that `batch` writes.
fn head_version(batch: &Batch) -> Option<u32> {
    let (key, value) = batch.iter().find(|(key, _)| key == Head::KEYS[0])?;
    Head::version(&format::unseal(key, value.as_ref()?).ok()?.1).ok()
}
