//! Edits in a saved world: reopening, damage, and the check and repair of the levels above 0.

use farvox::{
    Area, Block, BlockKind, Blocks, Edit, Editor, Error, Generator, Level, NodePos, SaveErrorKind,
    Survey,
    glam::{IVec3, ivec3},
};
use fastrand::Rng;

use super::{model::Model, open, writes::hold};
use crate::{
    disk::Disk,
    rig::{level, pool},
    scenes::{AIR, GLASS, GRASS, Hostile, STONE, hostile_voxel},
};

/// A key of the index is `n`, its level, and two bytes for each page above it: 9 for a record.
const RECORD_KEY: usize = 20;

/// The keys of the records and the pages of `levels`.
fn keys(disk: &Disk, levels: std::ops::RangeInclusive<u8>) -> [Vec<Vec<u8>>; 2] {
    let platter = disk.platter.lock().unwrap();
    let keys = platter.entries.keys().filter(|key| key[0] == b'n' && levels.contains(&key[1]));
    <(Vec<_>, Vec<_>)>::into(keys.cloned().partition(|key| key.len() == RECORD_KEY))
}

fn spoil(disk: &Disk, key: &[u8]) {
    *disk.platter.lock().unwrap().entries.get_mut(key).unwrap().last_mut().unwrap() ^= 1;
}

fn is_damage(error: &Error) -> bool {
    matches!(error, Error::Save(error) if error.kind() == SaveErrorKind::Damaged)
}

/// A world with some random edits, left by an editor that was dropped with no flush.
fn edited(seed: u64) -> (Disk, Model) {
    let (disk, pool, mut rng) = (Disk::default(), pool(1), Rng::with_seed(seed));
    let (mut editor, mut model) =
        (open(Hostile::new(), Some(disk.save()), &pool), Model::default());
    let probe = editor.probe();
    hold(&mut editor, |editor| {
        (0..15).for_each(|_| {
            _ = editor.edit(model.random_edit(&mut rng, IVec3::splat(20)).0).unwrap()
        });
    });
    drop(editor);
    // The probe keeps the save open, so only the editor can have saved.
    let copy = Disk::default();
    copy.platter.lock().unwrap().entries = disk.platter.lock().unwrap().entries.clone();
    drop(probe);
    (copy, model)
}

#[test]
fn dropped_editor_has_saved_every_level_and_edits_go_on_from_there() {
    let ((disk, mut model), pool, mut rng) = (edited(1), pool(1), Rng::with_seed(9));
    let mut editor = open(Hostile::new(), Some(disk.save()), &pool);
    model.assert_same(&editor);
    (0..10).for_each(|_| _ = editor.edit(model.random_edit(&mut rng, IVec3::splat(20)).0).unwrap());
    model.assert_same(&editor);
    assert_eq!((editor.check(), editor.repair()), (Ok(vec![]), Ok(0)));
}

#[test]
fn undoing_everything_leaves_no_record_on_any_level() {
    let (disk, pool, mut rng) = (Disk::default(), pool(1), Rng::with_seed(2));
    let (mut editor, mut model) =
        (open(Hostile::new(), Some(disk.save()), &pool), Model::default());
    let data = Edit::chunk_bytes(NodePos::default(), *b"note");
    let wall = Edit::fill(ivec3(0, 1 << 20, 0), ivec3(0, (1 << 20) + 300, 300), STONE);
    let edits =
        (0..30).map(|_| model.random_edit(&mut rng, IVec3::splat(20)).0).chain([data, wall]);
    let receipts: Vec<_> = edits.map(|edit| editor.edit(edit.undoable()).unwrap()).collect();
    editor.flush().unwrap();
    assert!((0..=7).all(|index| !keys(&disk, index..=index)[0].is_empty()));
    receipts.iter().rev().for_each(|receipt| _ = editor.edit(receipt.undo().unwrap()).unwrap());
    editor.flush().unwrap();
    assert_eq!(keys(&disk, 0..=16)[0], Vec::<Vec<u8>>::new());
}

#[test]
fn damaged_chunk_fails_only_the_edits_that_need_what_it_held() {
    let (disk, pool, at) = (Disk::default(), pool(1), ivec3(5, 5, 5));
    let reopen = || open(Hostile::new(), Some(disk.save()), &pool);
    reopen().edit(Edit::set(at, GLASS)).unwrap();
    spoil(&disk, &keys(&disk, 0..=0)[0][0]);

    let (mut editor, whole) = (reopen(), || Edit::fill(IVec3::ZERO, IVec3::splat(31), GRASS));
    let (mut probe, beside) = (editor.probe(), at + 32 * IVec3::X);
    let [across, next_door, undoable] = hold(&mut editor, |editor| {
        let edits =
            [Edit::fill(at, beside + 1, GLASS), Edit::set(beside, GRASS), whole().undoable()];
        edits.map(|edit| editor.edit(edit).unwrap())
    });
    assert!([across, undoable].iter().all(|receipt| is_damage(&receipt.wait().unwrap_err())));
    assert_eq!(next_door.wait(), Ok(()));
    assert_eq!(probe.block(beside).unwrap(), GRASS);
    assert_eq!(probe.block(beside + 1).unwrap(), hostile_voxel(Level::FULL, beside + 1));
    assert!(is_damage(&probe.block(at).unwrap_err()));
    assert!(is_damage(&probe.ground(at.x, at.z).unwrap_err()));
    editor.repair().unwrap();
    assert!(matches!(&editor.check().unwrap()[..], [error] if is_damage(error)));

    editor.edit(whole()).unwrap().wait().unwrap();
    assert_eq!((probe.block(at), editor.check()), (Ok(GRASS), Ok(vec![])));
}

#[test]
fn edit_under_damaged_levels_rebuilds_them_as_it_climbs() {
    let (disk, pool, mut model) = (Disk::default(), pool(1), Model::default());
    let mut fill = |min, max| {
        let mut editor = open(Hostile::new(), Some(disk.save()), &pool);
        editor.edit(Edit::fill(min, max, GLASS)).unwrap().wait().unwrap();
        model.write(super::model::cells(min, max).map(|at| (at, GLASS)));
        editor
    };
    fill(ivec3(0, 0, 0), ivec3(40, 40, 10));
    keys(&disk, 1..=2)[0].iter().for_each(|key| spoil(&disk, key));
    let mut editor = fill(ivec3(50, 0, 50), ivec3(60, 20, 60));
    assert!(matches!(&editor.take_errors()[..], [error] if is_damage(error)));
    assert_eq!(editor.check(), Ok(vec![]));
    model.assert_same(&editor);
}

#[test]
fn repair_rebuilds_the_levels_above_0_whatever_is_left_of_them() {
    let ((sound, model), pool) = (edited(3), pool(1));
    let [records, pages] = keys(&sound, 1..=16);
    let roots: Vec<_> = pages.iter().filter(|key| key.len() == 2).cloned().collect();
    let all = [&records[..], &pages].concat();
    for (spoilt, lost) in
        [(&records, false), (&records, true), (&roots, false), (&all, false), (&all, true)]
    {
        let disk = Disk::default();
        disk.platter.lock().unwrap().entries = sound.platter.lock().unwrap().entries.clone();
        for key in spoilt {
            spoil(&disk, key);
            disk.platter.lock().unwrap().entries.retain(|other, _| !lost || other != key);
        }
        let reopen = || open(Hostile::new(), Some(disk.save()), &pool);
        let problems = reopen().check().unwrap();
        assert!(!problems.is_empty() && problems.iter().all(is_damage), "{problems:?}");
        reopen().repair().unwrap();
        assert_eq!(reopen().check(), Ok(vec![]));
        assert_eq!(keys(&disk, 1..=16)[0], records);
        model.assert_same(&reopen());
    }
}

/// The levels above 0 go stale if a program opens a world with a block of another kind.
#[test]
fn check_finds_nodes_that_are_missing_surplus_or_wrong() {
    let (disk, pool) = (Disk::default(), pool(1));
    let reopen = |kind| {
        let mut blocks = crate::scenes::blocks(6);
        let block = blocks.add(Block::new("odd", [0; 3]).with_kind(kind)).unwrap();
        (Editor::open(WithTable(blocks), Some(disk.save()), &pool).unwrap(), block)
    };
    let (lone, mixed) = (IVec3::splat(4096), ivec3(-4096, 4096, 4096));
    let (mut editor, odd) = reopen(BlockKind::Plant);
    let cubes = [(lone, odd), (mixed, odd), (mixed + 8, STONE)];
    editor
        .edit(cubes.map(|(at, block)| Edit::fill(at, at + 1, block)).into_iter().collect())
        .unwrap();
    drop(editor);

    let stale = [mixed, lone].map(|at| NodePos::containing(level(1), at));
    for (kind, expected, records) in [(BlockKind::Opaque, odd, 2), (BlockKind::Plant, AIR, 1)] {
        let (mut editor, _) = reopen(kind);
        let node =
            |error| if let Error::StaleLod { node, .. } = error { node } else { panic!("{error}") };
        assert_eq!(editor.check().unwrap().into_iter().map(node).collect::<Vec<_>>(), stale);
        assert_eq!((editor.repair(), editor.check()), (Ok(2), Ok(vec![])));
        assert_eq!(
            [lone, mixed].map(|at| editor.probe().voxel_at_block(level(1), at).unwrap()),
            [expected; 2]
        );
        assert_eq!(keys(&disk, 1..=16)[0].len(), records);
    }
}

struct WithTable(Blocks);

impl Generator for WithTable {
    fn blocks(&self) -> Blocks {
        self.0.clone()
    }

    fn survey(&self, area: Area) -> Box<dyn Survey> {
        Hostile::new().survey(area)
    }
}

#[test]
fn block_of_an_earlier_run_can_be_described_anew_once_and_that_is_saved() {
    let (disk, pool, gold) = (Disk::default(), pool(1), |shade| Block::new("gold", [shade; 3]));
    let reopen = || open(Hostile::new(), Some(disk.save()), &pool);
    let mut first = reopen();
    let id = first.add_block(gold(1)).unwrap();
    first.edit(Edit::set(IVec3::ZERO, id)).unwrap();
    drop(first);

    let mut second = reopen();
    assert_eq!(second.add_block(gold(2)), Ok(id));
    for taken in [gold(3), Block::new("block_0", [9; 3])] {
        assert!(matches!(second.add_block(taken), Err(Error::DuplicateBlock { .. })));
    }
    second.flush().unwrap();
    drop(second);
    let third = reopen();
    assert_eq!(
        (third.blocks().get(id), third.probe().block(IVec3::ZERO)),
        (Some(&gold(2)), Ok(id))
    );
}
