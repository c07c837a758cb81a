//! Where levels meet, nothing shows through and water has no step.

use farvox::{Face, QuadGroup, WORLD_LIMIT, World};
use farvox_render_vk::Mode;
use farvox_worldgen::Terrain;
use glam::{DVec3, IVec3};

use crate::rig::*;

#[test]
fn terrain_has_no_hole_from_high_up_nor_at_the_ends_of_the_world() {
    let world = |seed| World::builder(Terrain::new(seed)).radius(2).levels(8);
    let (mut rig, edge) = (Rig::new(world(0)), f64::from(WORLD_LIMIT));
    for (seed, x, z, height) in
        [(4, -7e3, -9e4, 5_000.0), (5, edge, -edge, 2.0), (6, -edge, edge, 300.0)]
    {
        let top = farvox::Probe::new(Terrain::new(seed)).top(x as i32, z as i32).unwrap().unwrap();
        rig.replace(world(seed));
        let view = rig.settle(DVec3::new(x, f64::from(top) + height, z), Mode::Holes);
        for yaw in [20.0, 140.0, 260.0] {
            assert!(
                !pixels(&rig.picture(&turned(view, yaw, -64.0))).contains(&MAGENTA),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn tunnels_that_the_coarser_level_lacks_end_in_a_wall() {
    // A coarse voxel takes the block at its even corner, which is never in a tunnel.
    let in_tunnel = |block: IVec3| (block & 15).cmpeq(IVec3::splat(5)).bitmask().count_ones() >= 2;
    let rock = Model(move |block| if in_tunnel(block) { AIR } else { STONE });
    let mut rig = Rig::new(World::builder(rock).radius(1).levels(2));
    let mut view = rig.settle(DVec3::splat(5.5), Mode::Holes);
    view.fov = 5.0;
    for (yaw, pitch) in
        [(0.0, 0.0), (90.0, 0.0), (180.0, 0.0), (270.0, 0.0), (0.0, 90.0), (0.0, -90.0)]
    {
        let picture = rig.picture(&turned(view, yaw, pitch));
        assert!(!pixels(&picture).contains(&MAGENTA), "{yaw},{pitch}");
        // Level 0 reaches from −64 to 64.
        let furthest = picture.distances().iter().copied().fold(0.0, f32::max);
        assert!([58.5, 69.5].iter().any(|end| (furthest - end).abs() < 0.1), "{furthest}");
    }
}

#[test]
fn water_is_one_level_sheet_on_every_level() {
    let terrain = Terrain::new(1);
    let (spawn, pool) = (terrain.spawn().position(), farvox_jobs::Pool::builder().build().unwrap());
    let mut world = World::builder(terrain).radius(4).levels(6).build(&pool).unwrap();
    let mut levels = std::collections::HashSet::new();
    while !world.is_idle() {
        for upload in world.update(spawn).uploads() {
            for quad in upload.mesh.group(QuadGroup::Liquid) {
                let height = upload.node.min_voxel().y + quad.corners()[0].y as i32;
                assert_eq!((quad.face(), height), (Face::PosY, 0), "{quad:?} in {}", upload.node);
                levels.insert(upload.node.level());
            }
        }
        std::thread::yield_now();
    }
    assert_eq!(levels.len(), 7);
}

#[test]
fn sea_within_a_coarse_voxel_is_one_sheet_across_the_levels() {
    let sea = Model(|p: IVec3| {
        if p.y < 0 {
            STONE
        } else if p.y < SEA {
            WATER
        } else {
            AIR
        }
    });
    let mut rig = Rig::new(World::builder(sea).radius(1).levels(6));
    let mut view = rig.settle(DVec3::new(5.0, f64::from(SEA) + 9.0, 5.0), Mode::Holes);
    view.fov = 12.0;
    for yaw in [20.0, 200.0] {
        let view = turned(view, yaw, -6.3);
        let picture = rig.picture(&view);
        let pixel = pixel_width(&view);
        for (point, &distance) in centres().zip(picture.distances()) {
            let height = view.eye.y + ray(&view, point).y * f64::from(distance);
            // Far away, the growth and the rounding of a corner are a visible height.
            let step = 4.0 * rig.grid_step() * pixel * f64::from(distance);
            assert!((height - f64::from(SEA)).abs() < step.max(0.02), "{height} at {point:?}");
        }
        assert!(picture.distances()[0] > 1_000.0);
    }
}
