//! The world file: a [`Storage`](super::Storage) in one SQLite database.
//!
//! It uses a rollback journal, so a finished write is in the file itself. A reader cannot then hold
//! a snapshot without blocking the writer. So readers lock only for one short run of look-ups at a
//! time, and while there are any, the writer copies each value that it replaces to the table `kept`.

mod damage;
mod file_id;
mod header;
mod locks;
mod reader;
mod salvage;
mod writer;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Params};

use super::Result;
use crate::model::{SaveError, SaveErrorKind};
use damage::{is_damage, with_errno_check};
pub(super) use reader::Reader;
pub(super) use writer::{Mode, Writer};

/// The key of the number of writes so far, which names a snapshot.
const COUNT: &[u8] = b"w";
const JOURNAL: &str = "-journal";
const UNFINISHED: &str = "-farvox-unfinished";

/// The absolute path of a file that need not exist. It is never taken for a URI or for `:memory:`,
/// and all names for one file that differ by symbolic links give the same.
fn resolve(path: &Path) -> Result<PathBuf> {
    let resolved = path.canonicalize().or_else(|error| {
        let absolute = std::path::absolute(path)?;
        let (Some(folder), Some(name)) = (absolute.parent(), absolute.file_name()) else {
            return Err(error);
        };
        Ok(folder.canonicalize()?.join(name))
    });
    let resolved = resolved.map_err(|error| cannot_open(path, error))?;
    if resolved.as_os_str().as_encoded_bytes().ends_with(UNFINISHED.as_bytes()) {
        let why = "is named as the incomplete file of a migration or a backup; delete it, and run that again";
        return Err(SaveError::new(SaveErrorKind::NotAWorld, format!("{} {why}", path.display())));
    }
    Ok(resolved)
}

/// A file next to the world's, with `suffix` added to its name.
fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn cannot_open(path: &Path, error: io::Error) -> SaveError {
    let path = path.display();
    match error.kind() {
        io::ErrorKind::NotFound => {
            SaveError::new(SaveErrorKind::NotFound, format!("could not open {path}: {error}"))
        }
        io::ErrorKind::InvalidData => SaveError::damaged(path, format!("cannot be read ({error})")),
        io::ErrorKind::WouldBlock => SaveError::new(
            SaveErrorKind::Locked,
            format!(
                "{path} is in use by another writer; close that and its probes first, or open it read-only"
            ),
        ),
        _ => SaveError::io(format_args!("open {path}"), error),
    }
}

/// Opens a connection, which reads nothing yet.
fn connect(path: &Path, flags: OpenFlags) -> rusqlite::Result<Connection> {
    use rusqlite::config::DbConfig::*;
    let mut connection =
        Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    // A world may come from anyone, so nothing in its schema is run.
    for feature in [
        SQLITE_DBCONFIG_ENABLE_TRIGGER,
        SQLITE_DBCONFIG_ENABLE_VIEW,
        SQLITE_DBCONFIG_TRUSTED_SCHEMA,
    ] {
        connection.set_db_config(feature, false)?;
    }
    // Without the second, SQLite reads no part of a file that is shorter than its header says.
    run(&connection, "PRAGMA cell_size_check = ON; PRAGMA writable_schema = ON")?;
    set_busy_handler(&mut connection)?;
    Ok(connection)
}

/// Waits for another's lock for half a minute. SQLite's own handler backs off so far that it misses
/// the gaps between writes.
fn set_busy_handler(connection: &mut Connection) -> rusqlite::Result<()> {
    connection.busy_handler(Some(|tries| {
        std::thread::sleep(Duration::from_millis(1));
        tries < 30_000
    }))
}

fn run(connection: &Connection, statements: &str) -> rusqlite::Result<()> {
    with_errno_check(|| connection.execute_batch(statements))
}

/// Abandons the transaction, if there is one.
fn end(connection: &Connection) -> rusqlite::Result<()> {
    if connection.is_autocommit() { Ok(()) } else { run(connection, "ROLLBACK") }
}

/// The first column of the first row. The outer `None` is no row, and the inner one is no blob.
fn blob(
    connection: &Connection,
    query: &str,
    params: impl Params,
) -> rusqlite::Result<Option<Option<Vec<u8>>>> {
    let value = |row: &rusqlite::Row| match row.get_ref(0)? {
        ValueRef::Blob(bytes) => Ok(Some(bytes.to_vec())),
        _ => Ok(None),
    };
    with_errno_check(|| connection.prepare_cached(query)?.query_row(params, value).optional())
}

fn get(connection: &Connection, key: &[u8]) -> rusqlite::Result<Option<Vec<u8>>> {
    blob(connection, "SELECT value FROM entries WHERE key = ?1", [key]).map(Option::flatten)
}

fn has_prefix(connection: &Connection, table: &str, prefix: &[u8]) -> rusqlite::Result<bool> {
    let query = format!("SELECT key FROM {table} WHERE key >= ?1 ORDER BY key LIMIT 1");
    Ok(blob(connection, &query, [prefix])?.flatten().is_some_and(|key| key.starts_with(prefix)))
}

/// The number of writes so far. No block depends on it, so a damaged one counts as 0.
fn count(connection: &Connection) -> rusqlite::Result<i64> {
    match get(connection, COUNT) {
        Err(error) if is_damage(&error) => Ok(0),
        value => Ok(decode_count(value?)),
    }
}

fn decode_count(value: Option<Vec<u8>>) -> i64 {
    value.and_then(|bytes| bytes.try_into().ok()).map_or(0, i64::from_le_bytes)
}

/// What SQLite finds wrong with the structure of the file.
fn check(connection: &Connection) -> rusqlite::Result<Vec<String>> {
    // While the schema is writable, errors in it are ignored.
    run(connection, "PRAGMA writable_schema = RESET")?;
    let lines = with_errno_check(|| {
        let mut statement = connection.prepare("PRAGMA integrity_check(8)")?;
        let lines: Vec<String> =
            statement.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
        if lines != ["ok"] {
            damage::check_errno()?;
        }
        Ok(lines)
    });
    run(connection, "PRAGMA writable_schema = ON")?;
    let lines = match lines {
        Err(error) if is_damage(&error) => vec![error.to_string()],
        lines => lines?,
    };
    let problems = lines.iter().flat_map(|text| text.lines());
    Ok(problems
        .filter(|line| *line != "ok" && !line.starts_with("***"))
        .map(String::from)
        .collect())
}

/// Adds what is known to be wrong with the file to an error in reading it.
fn explain(error: rusqlite::Error, problem: Option<&String>) -> io::Error {
    if damage::is_refused_write(&error) {
        let action = "undo a write to the world that was cut short";
        return io::Error::other(SaveError::io(action, to_io(error)));
    }
    let error = to_io(error);
    match problem {
        Some(problem) => io::Error::new(error.kind(), format!("{error}; {problem}")),
        None => error,
    }
}

fn to_io(error: rusqlite::Error) -> io::Error {
    if damage::is_past_the_end(&error) {
        return io::Error::new(io::ErrorKind::InvalidData, "the file ends within it");
    }
    let (kind, advice) = match error.sqlite_error_code() {
        _ if is_damage(&error) => (io::ErrorKind::InvalidData, ""),
        Some(ErrorCode::DatabaseBusy) => (io::ErrorKind::WouldBlock, " by another program"),
        Some(ErrorCode::DiskFull) => (io::ErrorKind::StorageFull, "; make room on the disk"),
        Some(ErrorCode::SystemIoFailure) => {
            (io::ErrorKind::Other, "; is the disk full or failing, or the file's size limited?")
        }
        _ => (io::ErrorKind::Other, ""),
    };
    io::Error::new(kind, format!("{error}{advice}"))
}
