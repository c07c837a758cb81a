//! Rays, boxes and bodies among shapes, against brute force over every box of a scene.

use std::collections::HashMap;

use farvox::{
    Block, BlockId, BlockKind, Body, Edit, Face, Hit, Shape, ShapeBox,
    glam::{DVec3, IVec3},
};
use fastrand::Rng;

use crate::{
    queries::SHIFTS,
    queries::overlap,
    rig::scatter,
    site::{PRESETS, Site},
};

type Corners = [DVec3; 2];
type Scene = HashMap<IVec3, BlockId>;

fn random_shape(rng: &mut Rng, height: u8) -> Shape {
    let count = rng.usize(1..5);
    let part = |_| {
        let min = [16, height, 16].map(|most| rng.u8(..most));
        ShapeBox::new(min, [0, 1, 2].map(|axis| rng.u8(min[axis] + 1..=[16, height, 16][axis])))
    };
    Shape::new((0..count).map(part)).unwrap()
}

/// Fills a fifth of the space over the floor with cubes, presets, low liquids and random shapes.
fn scene(shift: i32, rng: &mut Rng) -> (Site, Scene) {
    let mut site = Site::new(shift);
    for n in 0..40 {
        let block = Block::new("odd", [9; 3]).with_property("n", n.to_string());
        let block = if n % 4 == 0 { block } else { block.with_shape(random_shape(rng, 16)) };
        let block = if n % 2 == 0 { block.with_collision(random_shape(rng, 24)) } else { block };
        site.world.add_block(block.with_solid(n % 7 != 0)).unwrap();
    }
    let others = ["stone", "weed", "stream", "stream", "odd", "odd", "odd", "odd"];
    let names = [&PRESETS.map(|preset| preset.0)[..], &others].concat();
    let mut scene = Scene::new();
    for _ in 0..400 {
        let states = Vec::from_iter(site.world.blocks().states(rng.choice(&names).unwrap()));
        let at = IVec3::new(rng.i32(-7..7), rng.i32(0..9), rng.i32(-7..7));
        scene.insert(at, rng.choice(states).unwrap().0);
    }
    scene.extend([(IVec3::Y, site.id("stream[level=6]")), (IVec3::Y * 2, site.id("water"))]);
    let sets = scene.iter().map(|(&at, &block)| Edit::set(at + shift, block));
    site.world.edit(sets.collect()).unwrap();
    let floor = (-12..=12).flat_map(|x| (-12..=12).map(move |z| IVec3::new(x, -1, z)));
    scene.extend(floor.map(|at| (at, site.id("stone"))));
    (site, scene)
}

/// Every box of the blocks that `stops`, with its block's position.
fn boxes(
    (site, scene): &(Site, Scene),
    is_ray: bool,
    stops: fn(&Block) -> bool,
) -> Vec<(IVec3, Corners)> {
    let (table, mut all) = (site.world.blocks(), Vec::new());
    for (&at, &id) in scene.iter().filter(|(_, id)| stops(table.get(**id).unwrap())) {
        let block = table.get(id).unwrap();
        let is_covered = scene.get(&(at + IVec3::Y)).and_then(|&id| table.liquid_in(id)).is_some();
        let parts = match block.shape() {
            _ if block.is_solid() && !is_ray => block.collision().to_vec(),
            Some(shape) => shape.boxes().to_vec(),
            None if is_covered => vec![ShapeBox::CUBE],
            None => vec![ShapeBox::new([0; 3], [16, block.liquid_height(), 16])],
        };
        all.extend(parts.iter().map(|it| (at, it.corners().map(|corner| corner + at.as_dvec3()))));
    }
    all
}

/// A box that is only grazed may be hit or missed.
fn check(all: &[(IVec3, Corners)], cast: (Corners, DVec3, f64), hit: Option<Hit>, shift: i32) {
    let (corners, direction, reach) = (cast.0, cast.1.normalize_or_zero(), cast.2);
    let case = format!("{cast:?}, moved by {shift}: {hit:?}");
    let overlaps = all.iter().filter_map(|it| overlap(corners, direction, it.1));
    let first = overlaps.filter(|(a, b)| b - a > 0.01).map(|(a, _)| a).fold(f64::MAX, f64::min);
    let Some(hit) = hit else { return assert!(first >= reach - 1e-9, "{case} misses {first}") };
    assert!(hit.distance() <= first.max(0.0).min(reach) + 1e-9, "{case} is behind {first}");
    assert!(first >= 0.0 || hit.face().is_none(), "{case} starts inside");

    let point = hit.point() - f64::from(shift);
    let holds = |[min, max]: Corners| point.clamp(min, max).abs_diff_eq(point, 1e-4);
    assert!(holds(corners.map(|it| it + direction * hit.distance())), "{case} is beside the cast");
    let is_met = |&(at, part): &(IVec3, Corners)| {
        let Some((enters, _)) = overlap(corners, direction, part) else { return false };
        let is_on = |face: Face| {
            let (axis, is_upper) = (face.axis(), face.is_positive());
            point[axis] == part[usize::from(is_upper)][axis] && (direction[axis] < 0.0) == is_upper
        };
        at == hit.position() - shift
            && (enters.max(0.0) - hit.distance()).abs() < 1e-9
            && hit.face().map_or(enters < 0.0, is_on)
            && holds(part)
    };
    assert!(all.iter().any(is_met), "{case} meets no box there");
}

#[test]
fn rays_and_boxes_meet_shapes_as_brute_force_does() {
    let tests: [fn(&Block) -> bool; 2] = [Block::is_solid, |it| it.kind() != BlockKind::Empty];
    for (seed, shift) in (0..).zip(SHIFTS) {
        let rng = &mut Rng::with_seed(seed);
        let built = scene(shift, rng);
        let (world, offset, mut hits) = (&built.0.world, built.0.offset(), [0; 2]);
        for stops in tests {
            let [drawn, firm] = [true, false].map(|is_ray| boxes(&built, is_ray, stops));
            for i in 0..2000 {
                let parts = [2.0, 16.0, 64.0][i % 3];
                let mut point =
                    |reach, parts: f64| (scatter(rng, DVec3::splat(reach)) * parts).round() / parts;
                let origin = point(7.0, parts) + DVec3::Y * 6.0;
                let size = point(1.2, parts).abs() + 1.0 / parts;
                let direction = match i % 4 {
                    0 => Face::ALL[i / 4 % 6].normal().as_dvec3(),
                    1 => point(1.4, 1.0),
                    _ => point(7.0, 64.0) - origin,
                };
                let reach = 12.0 * rng.f64();
                if direction != DVec3::ZERO {
                    let hit = world.cast_ray(origin + offset, direction, reach, stops).unwrap();
                    check(&drawn, ([origin; 2], direction, reach), hit, shift);
                    hits[0] += usize::from(hit.is_some_and(|hit| hit.distance() > 0.0));
                }
                let (corners, motion) =
                    ([origin, origin + size], direction.normalize_or_zero() * reach);
                let hit = world.cast_box(corners.map(|it| it + offset), motion, stops).unwrap();
                check(&firm, (corners, motion, motion.length()), hit, shift);
                hits[1] += usize::from(hit.is_some_and(|hit| hit.distance() > 0.0));
            }
        }
        assert!(hits.iter().all(|hits| (600..3400).contains(hits)), "{hits:?}");
    }
}

#[test]
fn body_that_is_thrown_about_among_shapes_never_enters_one() {
    for (seed, shift) in (10..).zip(SHIFTS) {
        let rng = &mut Rng::with_seed(seed);
        let built = scene(shift, rng);
        let (firm, offset) = (boxes(&built, false, Block::is_solid), built.0.offset());
        let (mut body, mut on_shapes) = (Body::new(offset + DVec3::Y * 12.0), 0);
        for _ in 0..1000 {
            if (body.feet() - offset).abs().with_y(0.0).max_element() > 8.0 {
                body.move_to(offset + scatter(rng, DVec3::splat(6.0)).with_y(12.0));
            }
            if rng.u8(..10) == 0 {
                body.add_impulse(scatter(rng, DVec3::splat(15.0)));
            }
            let walk = scatter(rng, DVec3::splat(9.0));
            body.advance(&built.0.world, walk, rng.u8(..4) == 0, rng.f64() * 0.2).unwrap();
            let (feet, half) = (body.feet() - offset, DVec3::new(0.3, 0.0, 0.3));
            let (min, max) = (feet - half, feet + half.with_y(1.8));
            let depth = |[low, high]: Corners| (max - low).min(high - min).min_element();
            assert_eq!(firm.iter().find(|it| depth(it.1) > 1e-4), None, "at {feet}");
            on_shapes += usize::from(body.is_on_ground() && feet.y.fract() != 0.0);
        }
        assert!(on_shapes > 10, "{on_shapes}");
    }
}
