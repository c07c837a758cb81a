//! Finds entries without SQLite's index of the keys, when that is damaged.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rusqlite::Connection;

use super::is_damage;

/// The row of each key that a scan of the table could reach. The scan is made at the first damage.
#[derive(Default)]
pub struct Salvage(OnceCell<BTreeMap<Vec<u8>, i64>>);

impl Salvage {
    pub fn get(&self, connection: &Connection, key: &[u8]) -> rusqlite::Result<Option<Vec<u8>>> {
        super::get(connection, key).or_else(|error| {
            let Some(row) = self.rows(connection, &error).and_then(|rows| rows.get(key)) else {
                return Err(error);
            };
            let query = "SELECT value FROM entries WHERE rowid = ?1";
            super::blob(connection, query, [row])?.ok_or(error)
        })
    }

    pub fn has_prefix(&self, connection: &Connection, prefix: &[u8]) -> rusqlite::Result<bool> {
        super::has_prefix(connection, "entries", prefix).or_else(|error| {
            let rows = self.rows(connection, &error);
            let next = rows.and_then(|rows| rows.range(prefix.to_vec()..).next());
            next.is_some_and(|(key, _)| key.starts_with(prefix)).then_some(true).ok_or(error)
        })
    }

    fn rows(
        &self,
        connection: &Connection,
        error: &rusqlite::Error,
    ) -> Option<&BTreeMap<Vec<u8>, i64>> {
        is_damage(error).then(|| {
            self.0.get_or_init(|| {
                let mut rows = BTreeMap::new();
                // A scan ends at the first bad page, so come at it from both ends.
                for order in ["ASC", "DESC"] {
                    if scan(connection, order, &mut rows).is_ok() {
                        break;
                    }
                }
                rows
            })
        })
    }
}

fn scan(
    connection: &Connection,
    order: &str,
    found: &mut BTreeMap<Vec<u8>, i64>,
) -> rusqlite::Result<()> {
    let query = format!("SELECT key, rowid FROM entries NOT INDEXED ORDER BY rowid {order}");
    for row in connection.prepare(&query)?.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))? {
        let (key, row) = row?;
        found.insert(key, row);
    }
    Ok(())
}
