//! The land of several tiles in a saved world, which is version 2 of the generator.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};

use farvox::glam::{IVec2, IVec3};
use farvox::{BlockId, Edit, Editor, Generator, Probe, Save, Storage};
use farvox_jobs::Pool;
use farvox_worldgen::{Elevation, ElevationReader, ImportErrorKind};
use fastrand::Rng;

use super::tiles::{assert_same_voxels, hills, three_tiles};
use crate::probe::{Stack, level};

/// A storage that notes the pages of samples that are read from it.
#[derive(Clone, Default)]
struct Watched {
    entries: Arc<Mutex<BTreeMap<Vec<u8>, Vec<u8>>>>,
    pages_read: Arc<Mutex<Vec<u8>>>,
}

const PAGE_KEY: &[u8] = b"afarvox:elevation:";

impl Storage for Watched {
    fn get(&mut self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        self.pages_read.lock().unwrap().extend(key.strip_prefix(PAGE_KEY).map(|it| it[0] - b'0'));
        Ok(self.entries.lock().unwrap().get(key).cloned())
    }

    fn has_prefix(&mut self, prefix: &[u8]) -> io::Result<bool> {
        Ok(self.entries.lock().unwrap().keys().any(|key| key.starts_with(prefix)))
    }

    fn write(&mut self, batch: &[(Vec<u8>, Option<Vec<u8>>)]) -> io::Result<()> {
        let mut entries = self.entries.lock().unwrap();
        for (key, value) in batch.iter().cloned() {
            match value {
                Some(value) => entries.insert(key, value),
                None => entries.remove(&key),
            };
        }
        Ok(())
    }
}

fn make_world(land: &Elevation, mut save: Save) -> Editor {
    land.store(&mut save).unwrap();
    Editor::open(land.clone(), Some(save), &Pool::builder().workers(1).build().unwrap()).unwrap()
}

#[test]
fn tiles_come_back_from_their_world_and_are_read_while_it_is_edited() {
    let (folder, pool) =
        (tempfile::tempdir().unwrap(), Pool::builder().workers(2).build().unwrap());
    let (path, land) = (folder.path().join("world"), three_tiles(&ElevationReader::new()));
    drop(make_world(&land, Save::create(&path).unwrap()));

    let save = Save::open(&path).unwrap();
    let mut editor = Editor::open(Elevation::load(&save).unwrap(), Some(save), &pool).unwrap();
    let pit = IVec3::new(5120, land.ground(5120, 5120), 5120);
    editor.edit(Edit::sphere(pit, 20, BlockId::AIR)).unwrap();
    editor.flush().unwrap();
    assert_eq!(editor.probe().ground(pit.x, pit.z).unwrap(), Some(pit.y - 20));
    assert_eq!(editor.check().unwrap(), []);
    drop(editor);

    let loaded = Elevation::load(&Save::open(&path).unwrap()).unwrap();
    assert_eq!((loaded.identity(), loaded.spawn()), (land.identity(), land.spawn()));
    assert_same_voxels(&loaded, &land, &mut Rng::with_seed(1));
    drop(loaded);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1, "a lock is left");
}

#[test]
fn only_the_pages_in_use_are_read_and_a_lost_one_is_an_error_until_it_is_stored_again() {
    let (storage, land) = (Watched::default(), three_tiles(&ElevationReader::new()));
    let open = || Save::with_storage(storage.clone()).unwrap();
    drop(make_world(&land, open()));
    let loaded = Elevation::load(&open()).unwrap();
    for column in [400, 401] {
        assert_eq!(loaded.ground(20 * column, 20 * 290), hills(column, 290) as i32);
    }
    assert_eq!(*storage.pages_read.lock().unwrap(), [4]);

    storage.entries.lock().unwrap().remove(&[PAGE_KEY, b"0\0\0\0\0"].concat()).unwrap();
    let error = Probe::new(loaded).ground(0, 0).unwrap_err().to_string();
    assert!(error.contains("farvox:elevation:0") && error.contains("missing"), "{error}");
    land.store(&mut open()).unwrap();
    assert_eq!(Elevation::load(&open()).unwrap().ground(20, 0), hills(1, 0) as i32);
}

/// The attachment of 2 × 1 samples in `page`, laid out as `docs/world-format.md` says.
fn index(page: &[u8]) -> Vec<u8> {
    let head =
        [[2, 1, 0].map(u32::to_le_bytes).concat(), [10.0, 3.5].map(f64::to_le_bytes).concat()];
    let heights = [1500.0, -20.0, 40.0, 40.0].map(f32::to_le_bytes).concat();
    let rest = [1, 0, crc32fast::hash(page), 10_f32.to_bits()].map(u32::to_le_bytes).concat();
    [head.concat(), heights, rest].concat()
}

#[test]
fn pages_are_read_as_specified_and_mutated_ones_never_panic() {
    let (mut save, mut rng) = (Save::with_storage(Watched::default()).unwrap(), Rng::with_seed(1));
    let mut load = |index: &[u8], page: &[u8]| {
        save.set_attachment("farvox:elevation", index).unwrap();
        save.set_attachment("farvox:elevation:0", page).unwrap();
        Elevation::load(&save)
    };
    // From −20, each row rises by 0 and then seven times by 60, in six bits each.
    let row = (1..8).fold(0_u64, |bits, x| bits | 60 << (6 * x)).to_le_bytes();
    let whole = [vec![2, 0xec, 0xff, 6], row[..6].repeat(8), vec![0; 4]].concat();
    for page in [whole, [vec![4], [-20.2, 40.2].map(f32::to_le_bytes).concat()].concat()] {
        let (land, sound) = (load(&index(&page), &page).unwrap(), index(&page));
        assert_eq!([0, 5, 10].map(|x| land.ground(x, 0)), [-20, 10, 40]);
        assert_eq!(land.identity().seed(), u64::from(crc32fast::hash(&sound)));
        assert!((0..sound.len()).all(|len| load(&sound[..len], &page).is_err()));
        assert!((0..page.len()).all(|len| load(&index(&page[..len]), &page[..len]).is_err()));
        for round in 0..300 {
            let mut mutate = |mut bytes: Vec<u8>, len: usize| {
                bytes[rng.usize(..len)] = [0, 17, 127, 255, rng.u8(..)][rng.usize(..5)];
                bytes
            };
            let other = mutate(page.clone(), 9);
            let loaded = match round % 2 {
                0 => load(&index(&other), &other),
                _ => load(&mutate(sound.clone(), sound.len()), &page),
            };
            match loaded {
                Ok(land) => assert!(land.spawn().position().is_finite()),
                Err(error) => assert_eq!(error.kind(), ImportErrorKind::Damaged),
            }
        }
    }
}

/// If this fails, saved worlds have moved. New land needs a version of its own, beside this one.
#[test]
fn the_land_of_tiles_is_the_one_that_saved_worlds_were_made_on() {
    let (land, mut hash) = (three_tiles(&ElevationReader::new()), crc32fast::Hasher::new());
    let blocks = land.blocks();
    for n in 0..68 {
        let at = IVec2::new(n * 160 - 300, n * 53 % 68 * 90);
        for volume in Stack::new(&land, level(n as u8 % 17), at).nodes.iter().rev().take(4) {
            let ids: Vec<_> = crate::probe::voxels(volume).map(|(_, id)| id).collect();
            for run in ids.chunk_by(|a, b| a == b) {
                hash.update(&(run.len() as i32 + (volume.min().y << 16)).to_le_bytes());
                hash.update(crate::probe::name(&blocks, run[0]).as_bytes());
            }
        }
    }
    assert_eq!(hash.finalize(), 1_573_652_632);
}
