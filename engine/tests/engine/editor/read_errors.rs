//! Reads that fail for a while, in a world that is sound.

use std::collections::BTreeMap;

use farvox::{
    BlockId, Edit, Editor, Error, NodePos, SaveErrorKind,
    glam::{IVec3, ivec3},
};

use crate::{
    disk::Disk,
    rig::pool,
    scenes::{GLASS, GRASS, Hostile, STONE},
};

/// Boxes in three chunks under one parent. The first is the whole of the chunk that has data.
const BOXES: [(IVec3, IVec3); 3] = [
    (IVec3::ZERO, IVec3::splat(31)),
    (ivec3(32, 0, 0), ivec3(35, 3, 3)),
    (ivec3(0, 0, 32), ivec3(3, 3, 35)),
];

fn is_io(error: &Error) -> bool {
    matches!(error, Error::Save(error) if error.kind() == SaveErrorKind::Io)
}

/// Runs `work` on a saved world once for each read that it makes, with `length` reads failing from
/// that one on. `work` gives the block that each of [`BOXES`] must then hold.
fn with_each_read_failing(length: usize, work: impl Fn(&mut Editor) -> [BlockId; 3]) {
    let (sound, pool) = (Disk::default(), pool(1));
    let open = |disk: &Disk| Editor::open(Hostile::new(), Some(disk.save()), &pool).unwrap();
    let entries = |disk: &Disk| -> BTreeMap<_, _> { disk.platter.lock().unwrap().entries.clone() };
    let mut editor = open(&sound);
    BOXES.iter().for_each(|&(min, max)| _ = editor.edit(Edit::fill(min, max, GLASS)).unwrap());
    editor.edit(Edit::chunk_bytes(NodePos::default(), *b"note")).unwrap();
    drop(editor);

    let mut verified = Vec::new();
    for n in 0.. {
        let disk = Disk::default();
        disk.platter.lock().unwrap().entries = entries(&sound);
        let mut editor = open(&disk);
        {
            let mut platter = disk.platter.lock().unwrap();
            (platter.reads, platter.failing_reads) = (0, n..n + length);
        }
        let expected = work(&mut editor);
        let has_failed = {
            let mut platter = disk.platter.lock().unwrap();
            platter.failing_reads = 0..0;
            platter.reads > n
        };
        assert!(editor.flush().err().iter().chain(&editor.take_errors()).all(is_io), "read {n}");
        drop(editor);

        // Most runs leave the same bytes.
        let outcome = (expected, entries(&disk));
        if !verified.contains(&outcome) {
            let mut editor = open(&disk);
            assert_eq!(editor.check(), Ok(vec![]), "read {n}");
            let mut probe = editor.probe();
            for ((min, max), block) in BOXES.into_iter().zip(expected) {
                for at in super::model::cells(min, max) {
                    assert_eq!(probe.block(at), Ok(block), "read {n}, at {at}");
                }
            }
            assert_eq!(probe.chunk_bytes(NodePos::default()).unwrap()[..], *b"note", "read {n}");
            verified.push(outcome);
        }
        if !has_failed {
            return assert!(n > 20, "only {n} reads were made");
        }
    }
}

#[test]
fn edit_whose_read_fails_is_made_whole_or_fails_and_changes_nothing() {
    for length in [1, 1 << 20] {
        with_each_read_failing(length, |editor| {
            let mut expected = [GLASS; 3];
            for (n, block) in [STONE, GRASS].into_iter().enumerate() {
                match editor.edit(Edit::fill(BOXES[n].0, BOXES[n].1, block)).unwrap().wait() {
                    Ok(()) => expected[n] = block,
                    Err(error) => assert!(is_io(&error), "{error}"),
                }
                assert!(editor.flush().err().iter().all(is_io));
            }
            expected
        });
    }
}

#[test]
fn check_whose_read_fails_finds_no_damage() {
    with_each_read_failing(1, |editor| {
        match editor.check() {
            Ok(problems) => assert_eq!(problems, []),
            Err(error) => assert!(is_io(&error), "{error}"),
        }
        [GLASS; 3]
    });
}
