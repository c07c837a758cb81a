//! A world file that is cut off, at every length.

use std::fs;
use std::path::Path;

use rusqlite::Connection;

use super::{
    file::{count_unreadable, sql},
    *,
};
use crate::save::sqlite::{Mode, Reader, Writer};

/// The smallest that SQLite has, so that a few thousand lengths cut every kind of page at every byte.
const PAGE: usize = 512;

/// A world of two records, one of which runs over several pages.
fn small_world(path: &Path) -> Model {
    let mut rng = Rng::with_seed(1);
    let mut record = |length| {
        let data = (0..length).map(|_| rng.u8(..)).collect();
        Arc::new(Record::chunk(Arc::new(Voxels::filled(BlockId::AIR)), data))
    };
    let model = Model::from([(chunk(0, 0, 0), record(9)), (chunk(1, 0, 0), record(2 * PAGE))]);
    let changes = model.iter().map(|(&node, record)| (node, Some(record.clone()))).collect();
    save(&open(Save::create(path)).unwrap(), changes);
    sql(path, &format!("PRAGMA page_size = {PAGE}; VACUUM"));
    model
}

#[test]
fn a_cut_at_any_byte_is_damage_and_a_write_keeps_all_that_could_be_read() {
    check_cuts(23);
}

#[test]
#[ignore = "each write waits for the disk"]
fn a_world_cut_at_any_byte_can_be_written() {
    check_cuts(1);
}

/// Reads the world at every length, and writes to it at the multiples of `write_every`.
fn check_cuts(write_every: usize) {
    let folder = tempfile::tempdir().unwrap();
    let (path, kept) = (folder.path().join("w"), folder.path().join("w-farvox-damaged"));
    small_world(&path);
    let entries: Entries = {
        let connection = Connection::open(&path).unwrap();
        let mut all =
            connection.prepare("SELECT key, value FROM entries WHERE key != x'77'").unwrap();
        all.query_map([], |row| Ok((row.get(0)?, row.get(1)?))).unwrap().flatten().collect()
    };
    let intact_keys = |file: &mut dyn Storage, length: usize| -> Vec<_> {
        let is_intact = |(key, value): &(&Vec<u8>, &Vec<u8>)| match file.get(key) {
            Ok(found) => found.as_ref() == Some(value),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => false,
            Err(error) => panic!("cut at {length}: {error}"),
        };
        entries.iter().filter(is_intact).map(|(key, _)| key).collect()
    };

    let (whole, mut outcomes) = (fs::read(&path).unwrap(), HashSet::new());
    for length in (0..whole.len()).rev() {
        fs::File::options().write(true).open(&path).unwrap().set_len(length as u64).unwrap();
        let before = match Reader::open(&path) {
            Ok(mut reader) => intact_keys(&mut reader, length),
            Err(error) => {
                let kinds = [SaveErrorKind::Damaged, SaveErrorKind::NotAWorld];
                assert!(length < 100 && kinds.contains(&error.kind()), "cut at {length}: {error}");
                continue;
            }
        };
        if length % write_every != 0 {
            continue;
        }
        let mut writer = Writer::open(&path, Mode::Open).unwrap();
        let batch =
            [(b"h0".into(), entries.get(&b"h0"[..]).cloned()), (b"new".into(), Some(vec![1]))];
        writer.write(&batch).unwrap_or_else(|error| panic!("cut at {length}: {error}"));
        let after = intact_keys(&mut writer, length);
        assert!(before.iter().all(|key| after.contains(key)), "cut at {length}");
        assert_eq!(writer.get(b"new").unwrap(), Some(vec![1]));
        assert!(fs::read(&kept).unwrap() == whole[..length]);
        drop(writer);
        fs::rename(&kept, &path).unwrap();
        outcomes.insert(after.len());
    }
    assert!(outcomes.len() > entries.len() / 2, "{outcomes:?}");
}

#[test]
fn a_world_cut_within_any_page_is_repaired_and_takes_new_records() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("w");
    let model = small_world(&path);
    let (whole, mut rng) = (fs::read(&path).unwrap(), Rng::with_seed(2));
    let mut opened = 0;
    for start in (0..whole.len()).step_by(PAGE / 2) {
        let bytes = &whole[..start + rng.usize(1..PAGE / 2)];
        if count_unreadable(&path, bytes, &model, true).is_some() {
            fs::remove_file(folder.path().join("w-farvox-damaged")).unwrap();
            opened += 1;
        }
    }
    assert!(opened >= 6, "{opened}");
}
