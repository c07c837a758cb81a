//! Removing attachments, and compacting and backing up a world that is open.
#![cfg(feature = "sqlite")]

use std::{fs, thread};

use farvox::{Edit, Error, Save, SaveErrorKind, glam::IVec3};

use super::open;
use crate::{
    disk::Disk,
    rig::pool,
    scenes::{GLASS, Hostile},
};

fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    bytes
}

fn kind(result: Result<(), Error>) -> SaveErrorKind {
    match result {
        Err(Error::Save(error)) => error.kind(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn removed_attachments_give_their_space_back_while_edits_and_a_reader_go_on() {
    let (pool, folder) = (pool(1), tempfile::tempdir().unwrap());
    let path = folder.path().join("w");
    let mut editor = open(Hostile::new(), Some(Save::create(&path).unwrap()), &pool);
    editor.set_attachment("large", noise(3 << 20)).unwrap();
    editor.set_attachment("small", "kept").unwrap();
    editor.flush().unwrap();
    editor.remove_attachment("large").unwrap();
    editor.remove_attachment("never there").unwrap();
    assert_eq!(editor.attachment("large"), Ok(None));
    editor.flush().unwrap();
    assert!(path.metadata().unwrap().len() > 3 << 20);

    let mut reader = Save::open_read_only(&path).unwrap();
    for n in 0..4 {
        editor.edit(Edit::set(IVec3::Y * (100 + n), GLASS)).unwrap();
        editor.compact().unwrap();
    }
    assert!(path.metadata().unwrap().len() < 1 << 20);
    assert_eq!((reader.check(), reader.edited_chunks()), (Ok(vec![]), Ok(vec![])));
    assert_eq!(kind(reader.remove_attachment("small")), SaveErrorKind::ReadOnly);
    assert_eq!(editor.check(), Ok(vec![]));
    drop((editor, reader));

    let mut save = Save::open(&path).unwrap();
    assert_eq!(save.attachment("small"), Ok(Some("kept".into())));
    save.remove_attachment("small").unwrap();
    drop(save);
    let editor = open(Hostile::new(), Some(Save::open_read_only(&path).unwrap()), &pool);
    assert_eq!([editor.attachment("small"), editor.attachment("large")], [Ok(None), Ok(None)]);
    assert_eq!(editor.probe().top(0, 0), Ok(Some(103)));
    assert_eq!(kind(editor.compact()), SaveErrorKind::ReadOnly);
}

#[test]
fn backup_of_any_save_has_every_edit_before_it_and_none_after() {
    let (pool, folder) = (pool(1), tempfile::tempdir().unwrap());
    let file = Save::create(folder.path().join("w")).unwrap();
    for (n, save) in [Some(file), Some(Disk::default().save()), None].into_iter().enumerate() {
        let (mut editor, path) =
            (open(Hostile::new(), save, &pool), folder.path().join(n.to_string()));
        editor.set_attachment("large", noise(17 << 20)).unwrap();
        editor.edit(Edit::sphere(IVec3::Y * 100, 40, GLASS)).unwrap();
        thread::scope(|scope| {
            scope.spawn(|| (0..200).for_each(|n| editor.set_attachment("count", [n]).unwrap()));
            editor.back_up(&path).unwrap();
        });
        editor.edit(Edit::set(IVec3::Y * 300, GLASS)).unwrap();
        assert_eq!(kind(editor.back_up(&path)), SaveErrorKind::AlreadyExists);
        assert_eq!(editor.check(), Ok(vec![]));

        let mut copy = open(Hostile::new(), Some(Save::open(&path).unwrap()), &pool);
        assert_eq!((copy.check(), copy.probe().top(0, 0)), (Ok(vec![]), Ok(Some(140))));
        assert!(copy.attachment("large") == Ok(Some(noise(17 << 20))));
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 4);
}

#[test]
fn backup_of_a_damaged_world_fails_and_leaves_no_file() {
    let (pool, folder, disk) = (pool(1), tempfile::tempdir().unwrap(), Disk::default());
    let mut editor = open(Hostile::new(), Some(disk.save()), &pool);
    editor.edit(Edit::set(IVec3::ZERO, GLASS)).unwrap();
    editor.flush().unwrap();
    let is_chunk = |key: &Vec<u8>| key.starts_with(b"n\0") && key.len() == 20;
    disk.platter.lock().unwrap().entries.retain(|key, _| !is_chunk(key));
    assert_eq!(kind(editor.back_up(folder.path().join("b"))), SaveErrorKind::Damaged);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}
