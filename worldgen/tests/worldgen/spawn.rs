use farvox::glam::{IVec2, Vec2, Vec3Swizzles};
use farvox::{Level, Simd};
use farvox_worldgen::{Terrain, blocks};

use crate::probe::{Stack, level, name};

#[test]
fn every_seed_spawns_in_open_air_facing_snowy_mountains_with_land_to_fly_over() {
    let blocks = blocks();
    for seed in (0..60).chain([u64::MAX]) {
        let terrain = Terrain::new(seed);
        let spawn = terrain.spawn();
        let eye = spawn.position().as_ivec3();
        let top = |index, at: IVec2| Stack::new(&terrain, level(index), at).top(at);
        let clearance = eye.y - Stack::new(&terrain, Level::FULL, eye.xz()).top(eye.xz()).0;
        assert!((20..150).contains(&clearance), "seed {seed} spawns {clearance} above the ground");

        let sees_snow = |turn: f32| {
            let (sin, cos) = (spawn.yaw() as f32 + turn).to_radians().sin_cos();
            let mut skyline = 0.08;
            (1..75).map(|step| step as f32 * 128.0).any(|distance| {
                let (height, id) = top(5, eye.xz() + (Vec2::new(sin, -cos) * distance).as_ivec2());
                let rise = (height - eye.y) as f32 / distance;
                skyline = rise.max(skyline);
                rise == skyline && name(&blocks, id) == "snow"
            })
        };
        assert!([0.0, -15.0, 15.0, -30.0, 30.0].into_iter().any(sees_snow), "seed {seed}");

        let dry = |n: &i32| name(&blocks, top(3, eye.xz() + IVec2::X * 240 * n).1) != "water";
        assert!((0..50).filter(dry).count() >= 30, "seed {seed} flies out to sea");
    }
}

#[test]
fn the_spawn_is_the_same_on_every_instruction_set() {
    let terrain = Terrain::new(7);
    assert_eq!(terrain.clone().with_simd(Simd::PORTABLE).spawn(), terrain.spawn());
}
