//! What a migration carries over, and what it refuses.

use std::{
    collections::BTreeMap,
    fs, io,
    ops::ControlFlow::{Break, Continue},
    sync::{Arc, Mutex},
};

use farvox::{
    Block, Edit, Editor, Error, Level, Migration, NodePos, Save, SaveErrorKind, Storage,
    glam::{IVec3, UVec3, ivec3},
};
use farvox_worldgen::{Flat, Terrain, Void};

use super::{Plateau, ROCK, Worlds};

fn names(editor: &Editor, chunk: NodePos) -> Vec<String> {
    let chunk = editor.probe().chunk(chunk).unwrap();
    let block = |n: u32| chunk.block(UVec3::new(n >> 10, n >> 5 & 31, n & 31));
    Vec::from_iter((0..1 << 15).map(|n| editor.blocks().get(block(n)).unwrap().state()))
}

fn kind(result: Result<(), Error>) -> SaveErrorKind {
    match result {
        Err(Error::Save(error)) => error.kind(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn chunks_bytes_and_attachments_come_over_to_a_generator_with_other_blocks() {
    let (chest, far) = (ivec3(3, 10, 3), ivec3(500, 9, -700));
    let worlds = Worlds::new(Plateau::at(10), |editor| {
        let block =
            editor.add_block(Block::new("chest", [1; 3]).with_property("open", "no")).unwrap();
        editor.edit(Edit::set(chest, block).then(Edit::block_bytes(chest, "gold"))).unwrap();
        editor.edit(Edit::chunk_bytes(NodePos::default(), "cows")).unwrap();
        editor.edit(Edit::keep(ivec3(-40, -40, 0), ivec3(0, 40, 0))).unwrap();
        editor.edit(Edit::set(IVec3::splat(farvox::WORLD_LIMIT), block)).unwrap();
        for name in ["plateau:player", "farvox:start", "farvox:plateau:7", "farvox:seed", "version"]
        {
            editor.set_attachment(name, "old").unwrap();
        }
    });
    let (bytes, mut shares) = (fs::read(worlds.path("old")).unwrap(), Vec::new());
    let mut to = Save::create(worlds.path("new")).unwrap();
    to.set_attachment("version", "new").unwrap();
    let migration = Migration::new(Save::open(worlds.path("old")).unwrap(), to, Terrain::new(2));
    let note = |share| {
        shares.push(share);
        Continue(())
    };
    migration.with_old_generator(Plateau::at(10)).keep(far, far).run(&worlds.pool, note).unwrap();
    assert!(shares.is_sorted() && shares.len() > 3 && shares.last() == Some(&1.0));
    assert!(fs::read(worlds.path("old")).unwrap() == bytes);

    let (old, mut new) = (worlds.open("old", Plateau::at(10)), worlds.open("new", Terrain::new(2)));
    let chunks = old.probe().edited_chunks().unwrap();
    assert_eq!(chunks.len(), 13);
    for chunk in chunks.into_iter().chain([NodePos::containing(Level::FULL, far)]) {
        assert!(names(&old, chunk) == names(&new, chunk), "{chunk}");
        let corner = chunk.min_block();
        assert_eq!(new.probe().edited_chunks_in(corner, corner), Ok(vec![chunk]));
    }
    assert_eq!(new.probe().block_bytes(chest).unwrap(), b"gold");
    assert_eq!(new.probe().chunk_bytes(NodePos::default()).unwrap(), b"cows");
    let text = |name| {
        new.attachment(name).unwrap().map_or("none".into(), |it| String::from_utf8(it).unwrap())
    };
    let found =
        ["plateau:player", "farvox:start", "farvox:plateau:7", "farvox:seed", "version"].map(text);
    assert_eq!(found, ["old", "old", "none", "none", "new"]);
    assert_eq!(new.check(), Ok(vec![]));
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<BTreeMap<Vec<u8>, Vec<u8>>>>);

impl Storage for Shared {
    fn get(&mut self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        Ok(self.0.lock().unwrap().get(key).cloned())
    }

    fn has_prefix(&mut self, prefix: &[u8]) -> io::Result<bool> {
        Ok(self.0.lock().unwrap().keys().any(|key| key.starts_with(prefix)))
    }

    fn write(&mut self, batch: &[(Vec<u8>, Option<Vec<u8>>)]) -> io::Result<()> {
        let mut entries = self.0.lock().unwrap();
        for (key, value) in batch {
            entries.remove(key);
            entries.extend(value.clone().map(|value| (key.clone(), value)));
        }
        Ok(())
    }
}

#[test]
fn the_new_world_cannot_be_opened_before_it_is_whole() {
    let at = ivec3(1, 12, 1);
    let worlds = Worlds::new(Plateau::at(10), |it| _ = it.edit(Edit::set(at, ROCK)).unwrap());
    for last in [0.0, 0.05, 0.5, 1.0, 2.0] {
        let progress = |share| {
            assert!(!worlds.path("new").exists());
            if share < last { Continue(()) } else { Break(()) }
        };
        let expected = if last > 1.0 { Ok(()) } else { Err(Error::Cancelled) };
        let (storage, from) = (Shared::default(), Save::open(worlds.path("old")).unwrap());
        let to = Save::with_storage(storage.clone()).unwrap();
        assert_eq!(Migration::new(from, to, Flat).run(&worlds.pool, progress), expected);
        let save = Save::with_storage(storage).ok().filter(|save| save.identity().is_some());
        assert_eq!(save.map(|save| save.check().unwrap()), expected.is_ok().then(Vec::new));

        assert_eq!(worlds.migration(Flat).run(&worlds.pool, progress), expected);
        assert_eq!(fs::read_dir(&worlds.folder).unwrap().count(), 1 + usize::from(last > 1.0));
    }
}

#[test]
fn what_cannot_be_done_is_refused_and_leaves_nothing() {
    let worlds = Worlds::new(Flat, |_| ());
    let run = |migration: Migration| migration.run(&worlds.pool, |_| Continue(()));
    let keep = |corner| worlds.migration(Void).keep(IVec3::ZERO, corner);
    assert!(matches!(run(keep(IVec3::ONE)), Err(Error::OldGeneratorNeeded { .. })));
    assert_eq!(kind(run(keep(IVec3::ONE).with_old_generator(Void))), SaveErrorKind::OtherGenerator);
    let with_old = |corner| run(keep(corner).with_old_generator(Flat));
    assert!(matches!(with_old(IVec3::splat(1 << 29)), Err(Error::EditTooLarge { .. })));
    assert!(matches!(with_old(IVec3::MAX), Err(Error::OutsideWorld { .. })));

    let (old, new) = (worlds.path("old"), |name| Save::create(worlds.path(name)).unwrap());
    let onto_itself =
        Migration::new(Save::open_read_only(&old).unwrap(), Save::open(&old).unwrap(), Flat);
    assert_eq!(kind(run(onto_itself)), SaveErrorKind::AlreadyExists);
    assert_eq!(kind(run(Migration::new(new("a"), new("b"), Flat))), SaveErrorKind::NotFound);
    assert_eq!(fs::read_dir(&worlds.folder).unwrap().count(), 1);
}
