//! Tells damage to the file from a read that the system failed.
//!
//! On Unix, SQLite calls the file malformed when a read fails with `EIO`, and its own check lists
//! any page that it could not read as damaged. It keeps no trace of the cause, but the thread's
//! `errno` does. So whatever may be taken for damage is run through [`with_errno_check`].

use std::io;

use rusqlite::{ErrorCode, ffi};

/// Every statement here is valid on an intact file, so one that SQLite rejects has met damage.
pub fn is_damage(error: &rusqlite::Error) -> bool {
    use ErrorCode::*;
    is_past_the_end(error)
        || matches!(
            error.sqlite_error_code(),
            None | Some(DatabaseCorrupt | NotADatabase | Unknown | TooBig | ConstraintViolation)
        )
}

/// SQLite calls it an I/O error when the file ends within a long value, though no read has failed.
pub fn is_past_the_end(error: &rusqlite::Error) -> bool {
    extended_code(error) == Some(ffi::SQLITE_IOERR_SHORT_READ)
}

/// Whether the system has refused to change a file. A read meets that too, if it first has to roll
/// back a write that failed.
pub fn is_refused_write(error: &rusqlite::Error) -> bool {
    use ffi::*;
    matches!(
        extended_code(error),
        Some(
            SQLITE_FULL
                | SQLITE_IOERR_WRITE
                | SQLITE_IOERR_FSYNC
                | SQLITE_IOERR_DIR_FSYNC
                | SQLITE_IOERR_TRUNCATE
                | SQLITE_IOERR_DELETE
        )
    )
}

pub fn extended_code(error: &rusqlite::Error) -> Option<std::ffi::c_int> {
    error.sqlite_error().map(|error| error.extended_code.get())
}

/// Runs `statements`. Their error is damage only if no system call failed meanwhile.
pub fn with_errno_check<T>(
    statements: impl FnOnce() -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    errno::set_errno(errno::Errno(0));
    statements().or_else(|error| {
        if is_damage(&error) {
            check_errno()?;
        }
        Err(error)
    })
}

/// Within [`with_errno_check`], fails if `errno` shows that a system call has failed.
pub fn check_errno() -> rusqlite::Result<()> {
    use io::ErrorKind::*;
    let cause = io::Error::last_os_error();
    // These come of looking for a journal, of waiting for a lock, and of signals.
    let is_routine = matches!(cause.kind(), NotFound | WouldBlock | PermissionDenied | Interrupted);
    if !cfg!(unix) || is_routine || cause.raw_os_error() == Some(0) {
        return Ok(());
    }
    Err(rusqlite::Error::SqliteFailure(
        ffi::Error::new(ffi::SQLITE_IOERR_READ),
        Some(cause.to_string()),
    ))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_malformed_file_is_damage_unless_a_read_failed_meanwhile() {
        let folder = tempfile::tempdir().unwrap();
        let is_damage_after = |path: &std::path::Path| {
            let error = with_errno_check(|| -> rusqlite::Result<()> {
                std::fs::read(path).unwrap_err();
                Err(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), None))
            });
            is_damage(&error.unwrap_err())
        };
        assert!(!is_damage_after(folder.path()));
        assert!(is_damage_after(&folder.path().join("journal")));
        // A failure from before does not count.
        std::fs::read(folder.path()).unwrap_err();
        assert!(is_damage(
            &with_errno_check(|| Err::<(), _>(rusqlite::Error::InvalidQuery)).unwrap_err()
        ));
    }
}
