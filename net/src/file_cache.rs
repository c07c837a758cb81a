//! A client's cache in a SQLite file.

use std::{fmt, io, path::Path, time::Duration};

use farvox::Storage;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior};

use crate::Error;

/// A cache for [`Client::with_cache`](crate::Client::with_cache). Several clients of one server can use it at once, and
/// it can be deleted whenever none does.
pub struct FileCache {
    file: Connection,
    most_bytes: u64,
}

impl FileCache {
    /// Opens or creates the file at `path`. Beyond about `most_bytes` it forgets what was written first.
    ///
    /// # Errors
    /// The file cannot be written, or is no such cache.
    pub fn open(path: impl AsRef<Path>, most_bytes: u64) -> Result<Self, Error> {
        let fail = |cause: String| {
            Error::io(format_args!("open the cache {}", path.as_ref().display()), cause)
        };
        // SQLite would take a relative path that begins with `file:` for a URI.
        let absolute = std::path::absolute(&path).map_err(|error| fail(error.to_string()))?;
        let open = || {
            let file = Connection::open(absolute)?;
            file.busy_timeout(Duration::from_secs(1))?;
            let others = "SELECT count(*) FROM sqlite_schema WHERE tbl_name != 'cache'";
            if file.query_row(others, [], |row| row.get::<_, i64>(0))? > 0 {
                return Ok(None);
            }
            file.execute_batch(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
                 CREATE TABLE IF NOT EXISTS cache (key BLOB NOT NULL UNIQUE, value BLOB NOT NULL)",
            )?;
            Ok(Some(file))
        };
        let file = open().map_err(|error: rusqlite::Error| fail(error.to_string()))?;
        Ok(Self {
            file: file.ok_or_else(|| fail("it is another kind of database".into()))?,
            most_bytes,
        })
    }

    fn try_write(&mut self, batch: &[(Vec<u8>, Option<Vec<u8>>)]) -> rusqlite::Result<()> {
        let write = self.file.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for (key, value) in batch {
            match value {
                Some(value) => write
                    .prepare_cached("INSERT OR REPLACE INTO cache VALUES (?, ?)")?
                    .execute((key, value))?,
                None => write.execute("DELETE FROM cache WHERE key = ?", [key])?,
            };
        }
        let used = "SELECT (page_count - freelist_count) * page_size
                    FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        let oldest =
            "DELETE FROM cache WHERE rowid IN (SELECT rowid FROM cache ORDER BY rowid LIMIT 16)";
        while write.prepare_cached(used)?.query_row([], |row| row.get::<_, i64>(0))? as u64
            > self.most_bytes
            && write.execute(oldest, [])? > 0
        {}
        write.commit()
    }
}

impl Storage for FileCache {
    fn get(&mut self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        let select = self.file.prepare_cached("SELECT value FROM cache WHERE key = ?");
        select
            .and_then(|mut it| it.query_row([key], |row| row.get(0)).optional())
            .map_err(io::Error::other)
    }

    fn has_prefix(&mut self, prefix: &[u8]) -> io::Result<bool> {
        let next = "SELECT key FROM cache WHERE key >= ? ORDER BY key LIMIT 1";
        let key = self.file.query_row(next, [prefix], |row| row.get::<_, Vec<u8>>(0)).optional();
        Ok(key.map_err(io::Error::other)?.is_some_and(|key| key.starts_with(prefix)))
    }

    fn write(&mut self, batch: &[(Vec<u8>, Option<Vec<u8>>)]) -> io::Result<()> {
        self.try_write(batch).map_err(io::Error::other)
    }
}

impl fmt::Debug for FileCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileCache").field("path", &self.file.path()).finish_non_exhaustive()
    }
}
