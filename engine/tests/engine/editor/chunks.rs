//! Reading whole chunks and boxes, listing the edited ones, and keeping them.

use std::collections::BTreeSet;

use farvox::{
    BlockId, Edit, Error, Level, NodePos, Probe, WORLD_LIMIT,
    glam::{IVec3, UVec3, ivec3},
};
use fastrand::Rng;

use super::{model::Model, open};
use crate::{
    disk::Disk,
    rig::pool,
    scenes::{GLASS, Hostile, hostile_voxel},
};

fn cells(size: UVec3) -> impl Iterator<Item = UVec3> {
    let column = move |x, z| (0..size.y).map(move |y| UVec3::new(x, y, z));
    (0..size.x).flat_map(move |x| (0..size.z).flat_map(move |z| column(x, z)))
}

fn point(rng: &mut Rng, reach: i32) -> IVec3 {
    IVec3::from_array([(); 3].map(|()| rng.i32(-reach..reach)))
}

#[test]
fn boxes_palettes_and_searches_are_those_of_a_scan() {
    let (pool, mut rng) = (pool(1), Rng::with_seed(5));
    let (mut editor, mut model) = (open(Hostile::new(), None, &pool), Model::default());
    let mut probe = editor.probe();
    for _ in 0..12 {
        editor.edit(model.random_edit(&mut rng, IVec3::splat(20)).0).unwrap();
        let (a, b) = (point(&mut rng, 45), point(&mut rng, 45));
        let patch = probe.read_box(a, b).unwrap();
        assert_eq!(patch.size().as_ivec3(), (a - b).abs() + 1);
        for cell in cells(patch.size()) {
            assert_eq!(patch.get(cell), Some(model.block(a.min(b) + cell.as_ivec3())), "{cell}");
        }

        let chunk = probe.chunk(NodePos::containing(Level::FULL, a)).unwrap();
        let block = |cell: UVec3| model.block(chunk.node().min_block() + cell.as_ivec3());
        let all = Vec::from_iter(cells(UVec3::splat(32)).map(|cell| (cell, block(cell))));
        let palette = BTreeSet::from_iter(all.iter().map(|it| it.1));
        assert_eq!(chunk.palette(), Vec::from_iter(palette.iter().copied()));
        for wanted in palette.into_iter().take(8).chain([BlockId::new(9999)]) {
            assert!(chunk.find(wanted).eq(all.iter().filter(|it| it.1 == wanted).map(|it| it.0)));
        }
    }
    let far = IVec3::splat(WORLD_LIMIT);
    assert!(matches!(probe.read_box(-far, far), Err(Error::OutOfRange { .. })));
    assert!(matches!(probe.read_box(far, far + 1), Err(Error::OutsideWorld { .. })));
    assert_eq!(Probe::new(Hostile::new()).edited_chunks(), Ok(vec![]));
}

#[test]
fn edited_chunks_are_listed_in_any_box_and_a_small_answer_reads_little() {
    let (pool, mut rng, disk) = (pool(1), Rng::with_seed(6), Disk::default());
    let mut editor = open(Hostile::new(), Some(disk.save()), &pool);
    let places = Vec::from_iter((0..120).map(|n| point(&mut rng, [99, 5000, WORLD_LIMIT][n % 3])));
    for (n, &at) in places.iter().enumerate() {
        editor.edit([Edit::set(at, GLASS), Edit::keep(at, at)][n % 2].clone()).unwrap();
    }
    let within = |min: IVec3, max: IVec3| {
        let chunks =
            places.iter().map(|at| at >> 5_i32).filter(|&it| it == it.clamp(min >> 5, max >> 5));
        let sorted = BTreeSet::from_iter(chunks.map(|it| [it.x, it.z, it.y])).into_iter();
        Vec::from_iter(sorted.map(|[x, z, y]| NodePos::new(Level::FULL, ivec3(x, y, z))))
    };
    assert_eq!(editor.probe().edited_chunks().unwrap(), within(IVec3::MIN, IVec3::MAX));
    drop(editor);
    assert_eq!(disk.save().edited_chunks().unwrap(), within(IVec3::MIN, IVec3::MAX));

    let mut probe = open(Hostile::new(), Some(disk.save()), &pool).probe();
    disk.platter.lock().unwrap().reads = 0;
    assert_eq!(probe.edited_chunks_in(places[2] - 9999, places[2]).unwrap().len(), 1);
    assert!(disk.platter.lock().unwrap().reads < 20);
    for reach in [100, 6000, WORLD_LIMIT].repeat(10) {
        let (a, b) = (point(&mut rng, reach), point(&mut rng, reach));
        assert_eq!(probe.edited_chunks_in(a, b).unwrap(), within(a.min(b), a.max(b)));
    }
}

#[test]
fn kept_chunks_outlast_edits_that_are_taken_back_and_keeping_again_writes_nothing() {
    let (pool, disk, at) = (pool(1), Disk::default(), ivec3(5, -3, 5));
    let mut editor = open(Hostile::new(), Some(disk.save()), &pool);
    let keep = Edit::keep(IVec3::splat(-1), IVec3::splat(31));
    let undo = editor.edit(keep.clone().undoable()).unwrap().undo().unwrap();
    assert_eq!(editor.probe().edited_chunks().unwrap().len(), 8);
    editor.edit(undo).unwrap();
    assert_eq!(editor.probe().edited_chunks(), Ok(vec![]));

    let back = Edit::set(at, hostile_voxel(Level::FULL, at));
    for edit in
        [keep.clone(), Edit::fill(at, at + 20, GLASS).undoable(), Edit::set(at, GLASS), back]
    {
        let undo = editor.edit(edit).unwrap().undo();
        assert_eq!(editor.check(), Ok(vec![]));
        undo.into_iter().for_each(|undo| _ = editor.edit(undo).unwrap());
        assert_eq!(editor.check(), Ok(vec![]));
        assert_eq!(editor.probe().edited_chunks().unwrap().len(), 8);
    }
    drop(editor);

    let mut editor = open(Hostile::new(), Some(disk.save()), &pool);
    editor.flush().unwrap();
    let before = disk.platter.lock().unwrap().entries.clone();
    assert!(!before.keys().any(|key| key.starts_with(b"n\x01")), "no level above has a record");
    editor.edit(keep).unwrap();
    editor.flush().unwrap();
    assert!(disk.platter.lock().unwrap().entries == before);
}
