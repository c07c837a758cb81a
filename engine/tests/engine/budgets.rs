//! Uploads, meshes and jobs stay within their limits.

use farvox::{
    Area, Blocks, Bounds, Edit, Generator, NodePos, Stage, Survey, Volume, World,
    glam::{DVec3, IVec3},
};
use farvox_jobs::Pool;
use fastrand::Rng;

use crate::{
    rays::assert_closed,
    rig::{Rig, assert_same_picture, pool, small, wait_until},
    scenes::{self, Hostile, STONE},
};

const VIEWER: DVec3 = DVec3::new(5.0, 28.0, 5.0);

#[test]
fn uploads_keep_to_their_budget_and_still_all_arrive() {
    let pool = pool(2);
    let expected = Rig::new(small(Hostile::new(), 1, 1), &pool).settle(VIEWER).picture();
    for budget in [0, 40_000] {
        let mut rig = Rig::new(small(Hostile::new(), 1, 1).upload_budget(budget as u64), &pool);
        rig.run(VIEWER, |rig| {
            rig.uploaded.retain(|&bytes| bytes != 48);
            assert!(rig.uploaded.len() == 1 || rig.uploaded.iter().sum::<usize>() <= budget);
            rig.world.is_idle()
        });
        assert_same_picture(&rig.picture(), &expected);
    }
}

#[test]
fn at_the_mesh_budget_the_cut_coarsens_with_no_hole_and_refines_when_there_is_room() {
    let (pool, mut rng) = (pool(2), Rng::with_seed(1));
    let unlimited = Rig::new(small(Hostile::new(), 3, 2), &pool).settle(VIEWER).world.stats();
    assert!(!unlimited.over_mesh_budget);
    let budget = unlimited.mesh_bytes * 3 / 4;
    let mut rig = Rig::new(small(Hostile::new(), 3, 2).mesh_budget(budget), &pool);
    for x in [0.0, 40.0, 80.0] {
        rig.run(VIEWER + DVec3::X * x, |rig| {
            assert!(rig.world.stats().mesh_bytes <= budget);
            assert_closed(rig, &mut rng, 2);
            rig.world.is_idle()
        });
        assert!(rig.world.stats().over_mesh_budget && rig.world.has_horizon());
        assert_eq!(rig.world.view_distance(), 3 * 128);
    }
    assert!(!rig.settle(VIEWER + DVec3::Y * 5_000.0).world.stats().over_mesh_budget);
}

#[test]
fn at_the_mesh_budget_the_levels_can_change_and_a_dropped_focus_gives_its_room_back() {
    let pool = pool(2);
    let mut roomy = Rig::new(small(Hostile::new(), 2, 3), &pool);
    let (picture, bytes) = (roomy.settle(VIEWER).picture(), roomy.world.stats().mesh_bytes);
    let mut rig = Rig::new(small(Hostile::new(), 2, 3).mesh_budget(bytes * 2), &pool);
    let focus = rig.settle(VIEWER).world.add_focus(VIEWER + DVec3::X * 450.0, 4).unwrap();
    assert!(rig.settle(VIEWER).world.stats().over_mesh_budget);
    drop(focus);
    assert_same_picture(&rig.settle(VIEWER).picture(), &picture);

    let mut rig = Rig::new(small(Hostile::new(), 2, 3).mesh_budget(bytes * 3 / 4), &pool);
    assert!(rig.settle(VIEWER).world.stats().over_mesh_budget);
    for levels in [1, 4] {
        rig.world.set_levels(levels).unwrap();
        rig.run(VIEWER, |rig| {
            assert!(rig.world.has_horizon() && !rig.assert_tiled().is_empty());
            rig.world.is_idle()
        });
        assert_eq!(u32::from(rig.world.top_level().index()), levels);
    }
}

/// Every voxel has six faces, everywhere: the largest meshes there can be.
struct Checkerboard;

impl Generator for Checkerboard {
    fn blocks(&self) -> Blocks {
        scenes::blocks(2)
    }

    fn survey(&self, _: Area) -> Box<dyn Survey> {
        Box::new(Self)
    }
}

impl Survey for Checkerboard {
    fn bounds(&self, _: Area) -> Bounds {
        Bounds::UNKNOWN
    }

    fn fill(&self, volume: &mut Volume) {
        let column =
            |x: usize, z: usize| 0x5555_5555_5555_5555 << ((x + z + volume.size() / 2) % 2);
        let mask = std::array::from_fn(|x| std::array::from_fn(|z| column(x, z)));
        volume.paint(STONE, &mask);
    }
}

#[test]
fn a_budget_too_small_for_any_radius_still_covers_the_range() {
    let pool = pool(2);
    let mut rig =
        Rig::new(World::builder(Checkerboard).radius(2).levels(1).mesh_budget(2 << 20), &pool);
    rig.run(VIEWER, |rig| {
        assert!(rig.world.stats().mesh_bytes <= 2 << 20);
        rig.assert_tiled();
        rig.world.is_idle()
    });
    assert!(rig.world.stats().over_mesh_budget && rig.world.has_horizon());
}

#[test]
fn meshes_do_not_pile_up_behind_a_slow_consumer() {
    let pool = pool(2);
    let builder = World::builder(Checkerboard).radius(3).levels(0).upload_budget(0);
    let mut rig = Rig::new(builder.update_budget(std::time::Duration::MAX), &pool);
    let mut delivered = 0;
    for _ in 0..30 {
        rig.update(VIEWER);
        delivered += rig.uploaded.len() as u64;
        wait_until("the workers have nothing to do", || pool.counters().pending() == 0);
        // 32 MiB is 43 of these meshes, and each worker can finish one more.
        assert!(rig.world.stats().stage(Stage::ChunkMesh).ran - delivered <= 45);
    }
    assert!(delivered > 20);
}

#[test]
fn a_small_edit_is_drawn_by_the_second_update_however_many_meshes_wait_for_room() {
    let pool = pool(1);
    let mut rig = Rig::new(World::builder(Checkerboard).radius(1).levels(0), &pool);
    rig.settle(VIEWER).world.set_radius(3).unwrap();
    let frame = |rig: &mut Rig| {
        rig.update(VIEWER);
        wait_until("the workers have nothing to do", || pool.counters().pending() == 0);
        rig.picture().remove(&NodePos::default()).map(|drawn| drawn.0)
    };
    let before = [(); 3].map(|()| frame(&mut rig))[2].clone();
    assert!(rig.world.stats().jobs_pending > 30);
    rig.world.edit(Edit::sphere(IVec3::splat(16), 2, STONE)).unwrap();
    frame(&mut rig);
    assert!(frame(&mut rig) != before);
}

#[test]
fn jobs_in_flight_are_bounded_however_the_viewer_jumps() {
    let pool = pool(1);
    let builder = World::builder(Hostile::new()).update_budget(std::time::Duration::MAX);
    let mut world = builder.inline_streamer().build(&pool).unwrap();
    let pending = (0..50).map(|frame| {
        world.update(DVec3::X * 1e5 * f64::from(frame));
        world.stats().jobs_pending
    });
    assert_eq!(pending.max(), Some(1024));
}

#[test]
fn a_pool_with_a_tiny_job_table_only_slows_the_world() {
    let picture =
        |pool: &Pool| Rig::new(small(Hostile::new(), 1, 1), pool).settle(VIEWER).picture();
    let expected = picture(&pool(1));
    for capacity in [64, 2] {
        let cramped = picture(&Pool::builder().workers(1).capacity(capacity).build().unwrap());
        assert_same_picture(&cramped, &expected);
    }
}
