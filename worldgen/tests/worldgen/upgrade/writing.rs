//! What starts an upgrade, and what it gives.

use farvox::{
    BlockId, Edit, Level, NodePos,
    glam::{IVec3, ivec3},
};

use super::*;

/// The nodes that have a record, from their keys.
fn nodes(entries: &Entries) -> Vec<NodePos> {
    let node = |key: &Vec<u8>| {
        let slots = key[2..].as_chunks().0.iter().map(|&slot| i32::from(u16::from_be_bytes(slot)));
        let sum = slots.fold(IVec3::ZERO, |sum, n| sum * 8 + ivec3(n >> 6, n & 7, n >> 3 & 7));
        NodePos::new(Level::new(key[1]).unwrap(), sum - 0o444_444_444)
    };
    entries.keys().filter(|key| key[0] == b'n' && key.len() == 20).map(node).collect()
}

/// The name of each voxel of `node`, and its data.
fn read(editor: &Editor, node: NodePos) -> (Vec<&str>, Vec<u8>) {
    let (mut probe, level) = (editor.probe(), node.level());
    let voxels = Vec::from_iter((0..1 << 15).map(|n| {
        let at = node.min_block() + (ivec3(n >> 10, n & 31, n >> 5 & 31) << level.index());
        editor.blocks().get(probe.voxel_at_block(level, at).unwrap()).unwrap().name()
    }));
    (voxels, probe.chunk_bytes(node).unwrap())
}

#[test]
fn upgraded_world_equals_a_new_one_with_the_same_edits() {
    let pool = pool();
    for name in NAMES {
        let (folder, path) = old_file(name);
        let (before, mut shares) = (entries(&path), Vec::new());
        let editor = open(Save::open(&path), &pool);
        editor.upgrade(|share| shares.push(share)).unwrap();
        assert!(shares.len() > 2 && shares.is_sorted(), "{shares:?}");
        assert_eq!((shares[0], shares[shares.len() - 1]), (0.0, 1.0));
        assert_eq!(editor.upgrade_progress(), None);
        drop(editor);
        let after = entries(&path);
        assert!(content(after.clone()) != content(before.clone()), "no level of {name} changed");
        assert!(truth(after.clone()) == truth(before), "{name}");

        let new_path = folder.path().join("new");
        recipes::build(name, &new_path, &pool);
        assert_eq!([&path, &new_path].map(|path| versions(path)), [[2, 2]; 2]);
        assert_eq!(nodes(&after), nodes(&entries(&new_path)), "{name}");
        let [mut old, new] = [path, new_path].map(|path| open(Save::open_read_only(path), &pool));
        assert_eq!([old.upgrade_progress(), new.upgrade_progress()], [None; 2]);
        assert_eq!(old.check(), Ok(Vec::new()), "{name}");
        for node in nodes(&after) {
            assert!(read(&old, node) == read(&new, node), "{node} of {name}");
        }
        assert!(["note", "long"].iter().all(|it| old.attachment(it) == new.attachment(it)));
    }
}

#[test]
fn first_edit_upgrades_and_is_still_edit_1() {
    let (pool, edit) = (pool(), || Edit::sphere(ivec3(20, 70, 20), 9, BlockId::AIR));
    let expected = Memory::new(upgraded(old_entries("minecraft"), &pool));
    open(expected.save(), &pool).edit(edit()).unwrap();

    for follows in [false, true] {
        let memory = Memory::new(old_entries("minecraft"));
        let mut editor = open(memory.save(), &pool);
        assert_eq!(editor.edit(edit()).unwrap().id().get(), 1);
        if follows {
            editor.upgrade(|_| ()).unwrap();
            assert_eq!(head_version(&memory.entries()), 2);
        }
        drop(editor);
        assert!(content(memory.entries()) == content(expected.entries()));
        assert_eq!(open(memory.save(), &pool).upgrade_progress(), None);
    }
}

#[test]
fn repair_upgrades() {
    let (pool, memory) = (pool(), Memory::new(old_entries("minecraft")));
    assert!(open(memory.save(), &pool).repair().unwrap() > 0);
    assert!(content(memory.entries()) == content(upgraded(old_entries("minecraft"), &pool)));
    assert_eq!(open(memory.save(), &pool).upgrade_progress(), None);
}

#[test]
fn upgrade_of_a_current_world_writes_nothing() {
    let pool = pool();
    let once = upgraded(old_entries("minecraft"), &pool);
    assert!(upgraded(once.clone(), &pool) == once);
}

#[test]
fn probe_follows_an_upgrade() {
    let (pool, entries) = (pool(), old_entries("minecraft"));
    let node = nodes(&entries).into_iter().find(|it| it.level().index() == 1).unwrap();
    let editor = open(Memory::new(entries).save(), &pool);
    let row = |probe: &mut farvox::Probe| {
        let at = |n: i32| node.min_block() + 2 * ivec3(n >> 10, n & 31, n >> 5 & 31);
        Vec::from_iter((0..1 << 15).map(|n| probe.voxel_at_block(node.level(), at(n)).unwrap()))
    };
    let mut probe = editor.probe();
    let before = row(&mut probe);
    editor.upgrade(|_| ()).unwrap();
    let after = row(&mut probe);
    assert!(after != before && after == row(&mut editor.probe()));
}

#[test]
fn damage_does_not_stop_an_upgrade_and_only_that_of_chunks_stays() {
    let (pool, mut entries) = (pool(), old_entries("minecraft"));
    let chunk = nodes(&entries)[0];
    // The first chunk, the first record of level 2, and the first index page of level 1.
    for (level, length) in [(0, 20), (2, 20), (1, 18)] {
        let is_it = |key: &[u8]| key.starts_with(&[b'n', level]) && key.len() == length;
        entries.iter_mut().find(|(key, _)| is_it(key)).unwrap().1[0] ^= 1;
    }
    let memory = Memory::new(entries.clone());
    let mut editor = open(memory.save(), &pool);
    let faults = editor.check().unwrap();
    assert_eq!(Vec::from_iter(faults.iter().map(kind)), [Some(SaveErrorKind::Damaged); 3]);

    editor.upgrade(|_| ()).unwrap();
    assert_eq!(editor.take_errors().first().and_then(kind), Some(SaveErrorKind::Damaged));
    assert!(truth(memory.entries()) == truth(entries));
    let faults = editor.check().unwrap();
    assert!(matches!(&faults[..], [Error::Save(it)] if it.node() == Some(chunk)), "{faults:?}");
    editor.edit(Edit::fill(chunk.min_block(), chunk.min_block() + 31, BlockId::AIR)).unwrap();
    assert_eq!(editor.check(), Ok(Vec::new()));
}

#[test]
fn readers_beside_an_upgrade_keep_the_world_as_they_opened_it() {
    let ((_folder, path), pool) = (old_file("terrain"), pool());
    let (writer, mut readers) = (open(Save::open(&path), &pool), Vec::new());
    let join = |_| {
        writer.flush().unwrap();
        if readers.len() < 4 {
            readers.push(Save::open_read_only(&path));
        }
    };
    writer.upgrade(join).unwrap();
    for save in readers {
        let mut reader = open(save, &pool);
        assert!(reader.upgrade_progress().is_some());
        assert_eq!(reader.check(), Ok(Vec::new()));
    }
}

#[test]
fn states_stay_out_of_an_old_file_until_an_edit_has_upgraded_it() {
    let (pool, (_folder, path)) = (pool(), old_file("terrain"));
    let before = content(entries(&path));
    let mut editor = open(Save::open(&path), &pool);
    let slabs = farvox::Family::of(farvox::Preset::Slab, Block::new("slab", [1; 3]));
    let slab = editor.add_family(&slabs).unwrap();
    editor.flush().unwrap();
    assert!(versions(&path) == [1, 1] && content(entries(&path)) == before);

    editor.edit(Edit::set(ivec3(0, 900, 0), slab)).unwrap();
    drop(editor);
    let editor = open(Save::open_read_only(&path), &pool);
    let found = editor.blocks().get(editor.probe().block(ivec3(0, 900, 0)).unwrap()).unwrap();
    assert_eq!((versions(&path), &*found.state()), ([2, 2], "slab[type=bottom]"));
}
