//! Worlds that the first release wrote: reading them, and their upgrade.

mod interrupted;
mod live;
mod memory;
mod reading;
#[path = "../worlds/recipes.rs"]
mod recipes;
mod writing;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use farvox::{Block, BlockKind, Editor, Error, Generator, Save, SaveErrorKind};
use farvox_jobs::Pool;
use farvox_worldgen::{Elevation, Terrain, Void};
use rusqlite::Connection;
use tempfile::TempDir;

use memory::Memory;
use recipes::NAMES;

type Entries = BTreeMap<Vec<u8>, Vec<u8>>;

/// A copy of the old world `name`, and the folder that holds it.
fn old_file(name: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let worlds = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/worldgen/worlds");
    let path = folder.path().join("old");
    fs::copy(worlds.join(format!("format-1-{name}.farvox")), &path).unwrap();
    (folder, path)
}

fn old_entries(name: &str) -> Entries {
    entries(&old_file(name).1)
}

fn entries(path: &Path) -> Entries {
    let connection = Connection::open(path).unwrap();
    let mut query = connection.prepare("SELECT key, value FROM entries").unwrap();
    let rows = query.query_map([], |row| Ok((row.get(0)?, row.get(1)?)));
    rows.unwrap().map(Result::unwrap).collect()
}

/// The entries but for those that count the writes.
fn content(mut entries: Entries) -> Entries {
    entries.retain(|key, _| !b"hw".contains(&key[0]));
    entries
}

/// The chunks with their data and index, the attachments, and the table of blocks.
fn truth(entries: Entries) -> Entries {
    content(entries).into_iter().filter(|(key, _)| key[0] != b'n' || key[1] == 0).collect()
}

/// The format version in the head, which follows the 13 bytes of its envelope.
fn head_version(entries: &Entries) -> u32 {
    u32::from_le_bytes(entries[&b"h0"[..]][13..17].try_into().unwrap())
}

/// The format version in SQLite's header and in the head.
fn versions(path: &Path) -> [u32; 2] {
    let header =
        Connection::open(path).unwrap().query_row("PRAGMA user_version", [], |row| row.get(0));
    [header.unwrap(), head_version(&entries(path))]
}

fn pool() -> Pool {
    Pool::builder().workers(2).build().unwrap()
}

fn generator(save: &Save) -> Arc<dyn Generator> {
    match save.identity().unwrap().name() {
        "terrain" => Arc::new(Terrain::new(7)),
        "void" => Arc::new(Void),
        _ => Arc::new(Elevation::load(save).unwrap()),
    }
}

fn open(save: Result<Save, Error>, pool: &Pool) -> Editor {
    let save = save.unwrap();
    Editor::open(generator(&save), Some(save), pool).unwrap()
}

/// What an upgrade of `entries` gives if nothing disturbs it.
fn upgraded(entries: Entries, pool: &Pool) -> Entries {
    let memory = Memory::new(entries);
    open(memory.save(), pool).upgrade(|_| ()).unwrap();
    memory.entries()
}

fn kind(error: &Error) -> Option<SaveErrorKind> {
    if let Error::Save(error) = error { Some(error.kind()) } else { None }
}

/// Whether a check of the `terrain` world finds its levels wrong once its marble counts as air.
fn notices_wrong_levels(mut editor: Editor) -> bool {
    editor.add_block(Block::new("mod:marble", [0; 3]).with_kind(BlockKind::Empty)).unwrap();
    editor.check().unwrap().iter().any(|it| matches!(it, Error::StaleLod { .. }))
}
