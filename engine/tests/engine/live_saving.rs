//! A streaming world on a disk that is slow, full or damaged.

use farvox::{
    Block, Edit, Error, Fault, Level, NodePos, SaveErrorKind,
    glam::{DVec3, IVec3, ivec3},
};

use crate::{
    disk::Disk,
    live_edits::Model,
    rig::{Rig, assert_same_picture, pool, small},
    scenes::{GLASS, Hostile, STONE},
};

const HOME: DVec3 = DVec3::splat(16.0);
const AWAY: DVec3 = DVec3::new(-3e6, 16.0, -3e6);

fn has_fault(rig: &mut Rig, kind: SaveErrorKind) -> bool {
    let faults = rig.world.take_faults();
    faults.iter().any(|f| matches!(f, Fault::Error(Error::Save(error)) if error.kind() == kind))
}

#[test]
fn every_way_to_write_survives_leaving_and_returning_before_and_after_it_is_saved() {
    let (pool, disk, mut model) = (pool(2), Disk::default(), Model::default());
    let builder = || small(Hostile::new(), 1, 1).save(disk.save());
    let mut rig = Rig::new(builder(), &pool);
    rig.settle(HOME).world.flush().unwrap();
    for (way, landed) in (0..Model::WAYS).flat_map(|way| [(way, false), (way, true)]) {
        let gate = disk.write_gate.write().unwrap();
        let centre = ivec3(32 * i32::from(way) - 64, 0, -32 * i32::from(landed));
        let receipt = rig.world.edit(model.write(way, centre, 4, GLASS)).unwrap();
        let gate = (!landed).then_some(gate);
        if landed {
            rig.world.flush().unwrap();
        }
        rig.run(AWAY, |rig| rig.world.chunk(NodePos::default()).is_err());
        rig.settle(HOME);
        assert_eq!(rig.world.editor().saved() >= receipt.id(), landed);
        assert!(model.written().all(|(at, block)| rig.world.block(at) == Ok(block)), "way {way}");
        drop(gate);
        rig.world.flush().unwrap();
    }
    let picture = rig.picture();
    drop(rig);
    assert_same_picture(&Rig::new(builder(), &pool).settle(HOME).picture(), &picture);
}

/// A disk with a block of stone in the air at home, and what that looks like.
fn saved_world(pool: &farvox_jobs::Pool) -> (Disk, crate::rig::Picture) {
    let disk = Disk::default();
    let mut rig = Rig::new(small(Hostile::new(), 1, 2).save(disk.save()), pool);
    rig.world.edit(Edit::fill(ivec3(0, 40, 0), ivec3(150, 60, 20), STONE)).unwrap();
    (disk, rig.settle(HOME).picture())
}

#[test]
fn a_stuck_disk_holds_up_neither_updates_nor_the_land_that_needs_no_record() {
    let pool = pool(1);
    let (disk, picture) = saved_world(&pool);
    let mut rig = Rig::new(small(Hostile::new(), 1, 2).save(disk.save()), &pool);
    disk.platter.lock().unwrap().users.clear();
    let stuck = disk.read_gate.write().unwrap();
    (0..20).for_each(|_| rig.update(HOME));
    assert!(rig.world.block(ivec3(0, 40, 0)).is_err(), "a saved chunk was generated afresh");
    // The far side of the world, which the top of the index shows to be untouched.
    assert!(rig.settle(DVec3::new(-1e9, 16.0, -1e9)).world.has_horizon());
    drop(stuck);
    assert_same_picture(&rig.settle(HOME).picture(), &picture);
    let users = &disk.platter.lock().unwrap().users;
    assert!(!users.is_empty() && !users.contains(&std::thread::current().id()));
}

#[test]
fn a_full_disk_is_a_fault_and_the_edit_stays_on_screen_until_a_retry_saves_it() {
    let pool = pool(1);
    let (disk, _) = saved_world(&pool);
    let builder = || small(Hostile::new(), 1, 2).save(disk.save());
    let mut rig = Rig::new(builder(), &pool);
    disk.platter.lock().unwrap().full = true;
    rig.world.edit(Edit::sphere(IVec3::ZERO, 12, GLASS)).unwrap();
    rig.run(HOME, |rig| has_fault(rig, SaveErrorKind::Io));
    assert!(rig.world.flush().is_err());
    let picture = rig.settle(AWAY).settle(HOME).picture();
    assert_eq!(rig.world.block(IVec3::ZERO), Ok(GLASS));
    disk.platter.lock().unwrap().full = false;
    rig.world.flush().unwrap();
    drop(rig);
    assert_same_picture(&Rig::new(builder(), &pool).settle(HOME).picture(), &picture);
}

#[test]
fn land_that_could_not_be_read_for_a_moment_loads_without_the_viewer_moving() {
    let pool = pool(1);
    let (disk, picture) = saved_world(&pool);
    let mut rig = Rig::new(small(Hostile::new(), 1, 2).save(disk.save()), &pool);
    disk.platter.lock().unwrap().failing_reads = 0..usize::MAX;
    rig.run(HOME, |rig| has_fault(rig, SaveErrorKind::Io));
    disk.platter.lock().unwrap().failing_reads = 0..0;
    assert_same_picture(&rig.settle(HOME).picture(), &picture);
}

#[test]
fn whichever_entry_is_lost_a_saved_chunk_is_right_or_is_missing_with_a_fault() {
    let pool = pool(2);
    let (disk, _) = saved_world(&pool);
    let (entries, mut missing) = (disk.platter.lock().unwrap().entries.clone(), 0);
    for key in entries.keys() {
        disk.platter.lock().unwrap().entries = entries.clone();
        disk.platter.lock().unwrap().entries.remove(key);
        let builder = |save| small(Hostile::new(), 1, 0).save(save).build(&pool);
        let Ok(mut world) = farvox::Save::with_storage(disk.clone()).and_then(builder) else {
            continue;
        };
        let _viewer = world.add_viewer(DVec3::new(40.0, 50.0, 0.0), 1).unwrap();
        crate::rig::wait_until("the world is idle", || {
            world.tick();
            world.is_idle()
        });
        let blocks = [5, 40, 70].map(|x| world.block(ivec3(x, 50, 5)));
        assert!(blocks.iter().flatten().all(|&block| block == STONE), "without {key:?}");
        if blocks.iter().any(Result::is_err) {
            missing += 1;
            assert!(matches!(world.take_faults()[..], [Fault::Error(Error::Save(_)), ..]));
        }
    }
    assert!(missing >= 3);
}

#[test]
fn a_games_own_blocks_keep_their_names_in_whatever_order_they_are_added() {
    let (pool, disk) = (pool(1), Disk::default());
    let open = |names: &[&str]| {
        let builder = small(Hostile::new(), 1, 0).save(disk.save());
        let add =
            |builder: farvox::WorldBuilder, name: &&str| builder.block(Block::new(*name, [9; 3]));
        Rig::new(names.iter().fold(builder, add), &pool)
    };
    let mut rig = open(&["gold", "tin"]);
    let gold = rig.world.blocks().find("gold").unwrap();
    rig.world.edit(Edit::set(IVec3::ZERO, gold)).unwrap();
    drop(rig);
    for names in [&["zinc", "tin", "gold"][..], &[]] {
        let mut rig = open(names);
        let world = &rig.settle(HOME).world;
        let chunk = world.chunk(NodePos::containing(Level::FULL, IVec3::ZERO)).unwrap();
        assert_eq!(world.blocks().get(chunk.block(Default::default())).unwrap().name(), "gold");
    }
}
