//! Finds the entries of a file whose SQLite structure is damaged.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rusqlite::{Connection, params_from_iter};

use super::{is_damage, with_errno_check};

/// The row of each key.
type Rows = BTreeMap<Vec<u8>, i64>;

/// Reads as usual until that meets damage. Then it scans the file once, and looks keys up in the
/// result.
#[derive(Default)]
pub struct Salvage(OnceCell<Rows>);

impl Salvage {
    pub fn has_met_damage(&self) -> bool {
        self.0.get().is_some()
    }

    pub fn get(&self, connection: &Connection, key: &[u8]) -> rusqlite::Result<Option<Vec<u8>>> {
        match super::get(connection, key) {
            Err(error) if is_damage(&error) => match self.rows(connection)?.get(key) {
                Some(&row) => value(connection, row)?.ok_or(error).map(Some),
                None => Err(error),
            },
            found => found,
        }
    }

    pub fn has_prefix(&self, connection: &Connection, prefix: &[u8]) -> rusqlite::Result<bool> {
        match super::has_prefix(connection, "entries", prefix) {
            Err(error) if is_damage(&error) => {
                let next = self.rows(connection)?.range(prefix.to_vec()..).next();
                next.is_some_and(|(key, _)| key.starts_with(prefix)).then_some(true).ok_or(error)
            }
            found => found,
        }
    }

    /// Copies every entry that can be read to an empty table.
    pub fn copy(&self, from: &Connection, to: &Connection) -> rusqlite::Result<()> {
        let mut insert = to.prepare("INSERT INTO entries VALUES (?1, ?2)")?;
        for (key, &row) in self.rows(from)? {
            let found = unless_damaged(super::get(from, key))?.flatten();
            if let Some(value) = found.or(unless_damaged(value(from, row))?.flatten()) {
                insert.execute((key, value))?;
            }
        }
        Ok(())
    }

    fn rows(&self, connection: &Connection) -> rusqlite::Result<&Rows> {
        if let Some(rows) = self.0.get() {
            return Ok(rows);
        }
        let rows = find_rows(connection)?;
        Ok(self.0.get_or_init(|| rows))
    }
}

fn value(connection: &Connection, row: i64) -> rusqlite::Result<Option<Vec<u8>>> {
    super::blob(connection, "SELECT value FROM entries WHERE rowid = ?1", [row])
        .map(Option::flatten)
}

fn unless_damaged<T>(result: rusqlite::Result<T>) -> rusqlite::Result<Option<T>> {
    match result {
        Err(error) if is_damage(&error) => Ok(None),
        result => result.map(Some),
    }
}

/// Every key is both in the table and in its index, so it takes whichever can be reached.
fn find_rows(connection: &Connection) -> rusqlite::Result<Rows> {
    let mut rows = Rows::new();
    // Gives the highest row that it saw, and whether it got to the end.
    let mut scan = |clause: &str, bounds: &[i64]| -> rusqlite::Result<(Option<i64>, bool)> {
        let mut highest = None;
        let run = || {
            let mut query =
                connection.prepare_cached(&format!("SELECT key, rowid FROM entries {clause}"))?;
            let mut found = query.query(params_from_iter(bounds))?;
            while let Some(found) = found.next()? {
                let row = found.get(1)?;
                highest = highest.max(Some(row));
                rows.extend(found.get(0).ok().map(|key| (key, row)));
            }
            Ok(())
        };
        let finished = unless_damaged(with_errno_check(run))?.is_some();
        Ok((highest, finished))
    };
    // A scan ends at a bad page. Skip ahead in doubling steps to get past it, then scan backwards
    // to it.
    let (mut reached, mut leap) = (0_i64, 1_i64);
    while let Some(start) = reached.checked_add(leap) {
        let (highest, finished) = scan("WHERE rowid >= ?1 ORDER BY rowid", &[start])?;
        scan("WHERE rowid > ?1 AND rowid < ?2 ORDER BY rowid DESC", &[reached, start])?;
        match highest.filter(|&row| row >= start) {
            _ if finished || leap > i64::MAX / 2 => break,
            Some(row) => (reached, leap) = (row, 1),
            None => leap *= 2,
        }
    }
    scan("ORDER BY key", &[])?;
    scan("ORDER BY key DESC", &[])?;
    Ok(rows)
}
