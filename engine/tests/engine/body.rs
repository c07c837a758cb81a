//! A body in a yard: a floor at y = 0 with a pond, a step, a wall and a doorway.

use std::collections::HashMap;

use farvox::{
    BlockId, Body, World,
    glam::{DVec3, IVec3},
};

use crate::{
    queries::{SHIFTS, STONE, WATER, world_of},
    rig::scatter,
};

fn yard() -> HashMap<IVec3, BlockId> {
    let mut blocks = HashMap::new();
    let mut fill = |[x0, y0, z0]: [i32; 3], [x1, y1, z1]: [i32; 3], block| {
        for (x, y) in (x0..=x1).flat_map(|x| (y0..=y1).map(move |y| (x, y))) {
            blocks.extend((z0..=z1).map(|z| (IVec3::new(x, y, z), block)));
        }
    };
    fill([-12, -5, -12], [12, 4, 12], STONE);
    fill([-11, 0, -11], [11, 4, 11], BlockId::AIR);
    fill([3, 0, -11], [11, 0, 11], STONE);
    fill([6, 1, -11], [6, 4, 11], STONE);
    fill([6, 1, 5], [6, 2, 5], BlockId::AIR);
    fill([-8, -4, -2], [-4, -1, 2], WATER);
    fill([-9, 0, -2], [-9, 0, 2], STONE);
    blocks
}

/// Returns the highest that the feet came.
fn run(body: &mut Body, world: &World, walk: DVec3, jump: bool, seconds: f64, fps: f64) -> f64 {
    let frame = |_| {
        body.advance(world, walk, jump, 1.0 / fps).unwrap();
        body.feet().y
    };
    (0..(seconds * fps) as u32).map(frame).fold(f64::MIN, f64::max)
}

#[test]
fn body_falls_jumps_steps_slides_swims_and_never_enters_a_block() {
    let blocks = yard();
    for (shift, fps) in SHIFTS.into_iter().zip([60.0, 30.0, 1000.0, 144.0, 60.0, 500.0]) {
        let (world, offset) = (world_of(&blocks, shift), DVec3::splat(shift.into()));
        let is_at = |body: &Body, feet: [f64; 3]| {
            let actual = body.feet() - offset;
            assert!(actual.abs_diff_eq(feet.into(), 1e-3), "{actual} at {shift}");
        };
        let mut body = Body::new(offset + DVec3::new(0.5, 70.0, 0.5));
        run(&mut body, &world, DVec3::ZERO, false, 3.0, 1.0);
        is_at(&body, [0.5, 0.0, 0.5]);
        assert!(body.is_on_ground() && (body.eye().y - offset.y - 1.62).abs() < 1e-3);
        let peak = run(&mut body, &world, DVec3::ZERO, true, 0.5, fps) - offset.y;
        assert!((peak - 1.25).abs() < 0.01 && !body.is_on_ground(), "{peak}");

        let mut floaty =
            Body::new(offset + 0.5).with_gravity(4.0).with_jump(3.0).with_size(2.0, 1.0);
        run(&mut floaty, &world, DVec3::ZERO, false, 1.0, fps);
        let peak = run(&mut floaty, &world, DVec3::ZERO, true, 1.4, fps) - offset.y;
        assert!((peak - 3.0).abs() < 0.01 && floaty.feet().y - offset.y > 2.8, "{peak}");
        run(&mut floaty, &world, DVec3::ZERO, false, 2.0, fps);
        run(&mut floaty, &world, DVec3::NEG_Z * 9.0, false, 2.0, fps);
        is_at(&floaty, [0.5, 0.0, -10.0]);

        let mut stiff = body.clone().with_step(0.0);
        run(&mut stiff, &world, DVec3::X * 2.0, false, 3.0, fps);
        is_at(&stiff, [2.7, 0.0, 0.5]);
        run(&mut body, &world, DVec3::new(9.0, 0.0, -1.0), false, 2.0, fps);
        is_at(&body, [5.7, 1.0, -1.5]);
        run(&mut body, &world, DVec3::new(9.0, 0.0, 3.0), false, 6.0, fps);
        is_at(&body, [11.7, 1.0, 11.7]);

        body.move_to(offset + DVec3::new(-6.0, 1.0, 0.5));
        run(&mut body, &world, DVec3::ZERO, false, 4.0, fps);
        is_at(&body, [-6.0, -4.0, 0.5]);
        assert!(body.is_swimming());
        run(&mut body, &world, DVec3::NEG_X * 4.0, true, 3.0, fps);
        run(&mut body, &world, DVec3::NEG_X * 4.0, false, 2.0, fps);
        is_at(&body, [-10.7, 0.0, 0.5]);

        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let walk = scatter(&mut rng, DVec3::splat(1.0)) * [5.0, 500.0][rng.usize(..2)];
            body.advance(&world, walk, rng.bool(), rng.f64() * 0.2).unwrap();
            let middle = body.feet() - offset + DVec3::Y * 0.9;
            let reach = DVec3::new(0.3, 0.9, 0.3) + 0.4999;
            let is_in = |at: &IVec3| (at.as_dvec3() + 0.5 - middle).abs().cmplt(reach).all();
            assert!(!blocks.iter().any(|(at, &block)| block == STONE && is_in(at)), "{middle}");
            assert!(middle.abs().max_element() < 12.0, "{middle}");
        }
    }
}

#[test]
fn body_gets_out_of_blocks_and_waits_at_the_edge_of_what_is_loaded() {
    let world = world_of(&yard(), 0);
    for (start, end) in [([0.2, -3.0, 0.2], [0.2, 0.0, 0.2]), ([6.2, 1.0, 0.5], [5.5, 1.0, 0.5])] {
        let mut body = Body::new(start.into());
        assert!(body.overlaps(DVec3::from(start).floor().as_ivec3()));
        run(&mut body, &world, DVec3::NAN, false, 1.0, 60.0);
        assert!(body.feet().distance(end.into()) < 0.5 && body.is_on_ground(), "{body:?}");
    }

    let mut body = Body::new(DVec3::new(20.0, 0.0, 0.0));
    assert!((0..9).any(|_| body.advance(&world, DVec3::ZERO, false, f64::INFINITY).is_err()));
    let held = body.clone();
    assert!(body.advance(&world, DVec3::ZERO, false, 1.0).is_err());
    assert!(body == held && (-96.0..-94.0).contains(&body.feet().y), "{body:?}");
    assert!(body.advance(&world, DVec3::X, true, f64::NAN).is_ok() && body == held);
}
