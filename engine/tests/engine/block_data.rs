//! The data of single blocks, and the list of changed blocks, against a map.

use std::collections::BTreeMap;

use farvox::{
    Block, BlockId, Bounds, Edit, Error, Event, NodePos, World,
    glam::{DVec3, IVec3},
};
use fastrand::Rng;

use crate::{
    disk::Disk,
    rig::pool,
    scenes::{AIR, Plain, STONE},
};

const SKY: Plain = Plain { block: AIR, bounds: Bounds::EMPTY };
const SHUT: BlockId = BlockId::new(6);
const OPEN: BlockId = BlockId::new(7);

/// The 4³ blocks around the origin, which lie in eight chunks.
type Model = BTreeMap<[i32; 3], (BlockId, Vec<u8>)>;

fn world(disk: &Disk, pool: &farvox_jobs::Pool) -> World {
    let chest = |open| Block::new("chest", [9; 3]).with_property("open", open);
    let builder = World::builder(SKY).block(chest("no")).block(chest("yes")).save(disk.save());
    let mut world =
        builder.radius(2).levels(1).events(true).block_changes(true).build(pool).unwrap();
    while world.settle(DVec3::ZERO).unwrap().is_some() {}
    world
}

fn random_piece(rng: &mut Rng, model: &mut Model) -> Edit {
    let [a, b] = [(); 2].map(|()| IVec3::from_array([(); 3].map(|()| rng.i32(-2..2))));
    let block = [AIR, STONE, SHUT, OPEN, SHUT, OPEN][rng.usize(..6)];
    if rng.u8(..3) > 0 {
        let bytes = vec![rng.u8(..2); rng.usize(..3)];
        model.get_mut(&a.to_array()).unwrap().1.clone_from(&bytes);
        return Edit::block_bytes(a, bytes);
    }
    for (&at, (old, bytes)) in model {
        if IVec3::from(at).clamp(a.min(b), a.max(b)) == at.into() {
            bytes.retain(|_| block.min(SHUT) == SHUT.min(*old));
            *old = block;
        }
    }
    if rng.bool() { Edit::fill(a, b, block) } else { Edit::map(a, b, move |_, _| block) }
}

fn assert_holds(world: &World, model: &Model) {
    let held = |at: IVec3| (world.block(at).unwrap(), world.block_bytes(at).unwrap());
    assert_eq!(Model::from_iter(model.keys().map(|&at| (at, held(at.into())))), *model);
    let mut probe = world.editor().probe();
    model.iter().for_each(|(&at, it)| assert_eq!(probe.block_bytes(at.into()).unwrap(), it.1));
}

#[test]
fn bytes_follow_their_block_through_edits_undos_and_a_reopening_and_every_change_is_listed() {
    let (pool, disk, mut rng) = (pool(1), Disk::default(), Rng::with_seed(1));
    let (mut live, mut expected) = (world(&disk, &pool), Vec::new());
    let places = (0..64).map(|n| [n / 16 - 2, n / 4 % 4 - 2, n % 4 - 2]);
    let mut model = Model::from_iter(places.map(|at| (at, (AIR, vec![]))));
    let mut expect = |before: &Model, after: &Model| {
        let pairs = before.iter().zip(after.values()).filter(|(old, new)| old.1.0 != new.0);
        expected.push(Vec::from_iter(pairs.map(|(old, new)| (*old.0, old.1.0, new.0))));
    };
    for step in 0..400 {
        let before = model.clone();
        let edit = Edit::from_iter((0..rng.u8(1..5)).map(|_| random_piece(&mut rng, &mut model)));
        let receipt = live.edit(edit.undoable()).unwrap();
        expect(&before, &model);
        if rng.u8(..4) == 0 {
            live.edit(receipt.undo().unwrap()).unwrap();
            expect(&model, &before);
            model = before;
        }
        if step % 5 == 0 {
            assert_holds(&live, &model);
            live.update(DVec3::ZERO);
        }
    }
    live.flush().unwrap();
    let mut listed = live.take_block_changes().into_iter();
    for expected in expected {
        let of_edit = listed.by_ref().take(expected.len());
        let mut found =
            Vec::from_iter(of_edit.map(|it| (it.position.to_array(), it.before, it.after)));
        found.sort_unstable();
        assert_eq!(found, expected);
    }
    assert_eq!(listed.next(), None);
    assert!(model.values().any(|it| !it.1.is_empty()));
    drop(live);
    assert_holds(&world(&disk, &pool), &model);
    assert_eq!(farvox::Editor::open(SKY, Some(disk.save()), &pool).unwrap().check(), Ok(vec![]));
}

#[test]
fn too_many_bytes_fail_the_whole_edit_and_list_nothing() {
    let pool = pool(1);
    let mut world = world(&Disk::default(), &pool);
    let chest = |x, length| {
        let at = IVec3::X * x;
        Edit::set(at, SHUT).then(Edit::block_bytes(at, vec![1; length]))
    };
    let refused = world.edit(chest(0, Edit::MAX_BLOCK_BYTES + 1));
    assert!(matches!(refused, Err(Error::OutOfRange { .. })));
    world.edit(chest(0, Edit::MAX_BLOCK_BYTES)).unwrap();
    assert!(matches!(world.edit(chest(1, 1)).unwrap().wait(), Err(Error::OutOfRange { .. })));
    assert_eq!(world.editor().probe().block(IVec3::X), Ok(AIR));
    assert_eq!(world.take_block_changes().len(), 1);
}

#[test]
fn a_large_edit_is_listed_in_parts_and_only_if_that_was_asked_for() {
    let pool = pool(1);
    for (is_on, expected) in [(false, vec![]), (true, vec![1 << 20; 2])] {
        let mut world = World::builder(SKY).block_changes(is_on).build(&pool).unwrap();
        world.edit(Edit::fill(IVec3::ZERO, IVec3::splat(127), STONE)).unwrap().wait().unwrap();
        let counts = std::iter::repeat_with(|| world.take_block_changes().len());
        assert_eq!(Vec::from_iter(counts.take_while(|&count| count > 0)), expected);
    }
}

#[test]
fn keeping_loaded_chunks_causes_no_event_and_loses_no_edit() {
    let pool = pool(1);
    let mut world = world(&Disk::default(), &pool);
    world.take_events();
    world.edit(Edit::keep(IVec3::splat(-40), IVec3::splat(40))).unwrap();
    while world.settle(DVec3::ZERO).unwrap().is_some() {}
    assert_eq!(world.take_events(), []);
    world.edit(Edit::set(IVec3::ONE, STONE)).unwrap();
    while world.settle(DVec3::ZERO).unwrap().is_some() {}
    assert_eq!(world.take_events(), [Event::Changed(NodePos::default())]);
    assert_eq!(world.block(IVec3::ONE), Ok(STONE));
    assert_eq!(world.editor().probe().edited_chunks().unwrap().len(), 64);
}
