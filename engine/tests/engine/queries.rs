//! Rays, boxes and the ground, against brute force over a list of blocks.

use std::{collections::HashMap, sync::Arc};

use farvox::{
    Area, Block, BlockId, BlockKind, Blocks, Bounds, Face, Generator, Survey, Volume, WORLD_LIMIT,
    World,
    glam::{DVec3, IVec3},
};
use fastrand::Rng;

use crate::rig::{Rig, pool, scatter};

pub const STONE: BlockId = BlockId::new(1);
pub const WATER: BlockId = BlockId::new(2);
const LOG: BlockId = BlockId::new(3);

/// Where each scene is tried: across the borders of chunks, and at both ends of the world.
pub const SHIFTS: [i32; 6] = [0, -1, -32, -33, WORLD_LIMIT - 75, 75 - WORLD_LIMIT];

/// Air, but for a list of blocks.
#[derive(Clone)]
pub struct Listed(pub Arc<HashMap<IVec3, BlockId>>);

impl Generator for Listed {
    fn blocks(&self) -> Blocks {
        let mut blocks = Blocks::new();
        blocks.add(Block::new("stone", [9; 3])).unwrap();
        blocks.add(Block::new("water", [9; 3]).with_kind(BlockKind::Liquid)).unwrap();
        blocks.add(Block::new("log", [9; 3]).with_vegetation(true)).unwrap();
        blocks
    }

    fn survey(&self, _: Area) -> Box<dyn Survey> {
        Box::new(self.clone())
    }
}

impl Survey for Listed {
    fn bounds(&self, _: Area) -> Bounds {
        let heights = || self.0.keys().map(|position| position.y);
        let (low, high) = (heights().min().unwrap(), heights().max().unwrap());
        Bounds::UNKNOWN.solid_below(low, BlockId::AIR).air_from(high + 1)
    }

    fn fill(&self, volume: &mut Volume) {
        let middle = volume.node().min_block() + 16;
        if self.0.keys().any(|position| position.chebyshev_distance(middle) <= 17) {
            volume.fill_with(|voxel| self.0.get(&voxel).copied().unwrap_or_default());
        }
    }
}

/// A world of `blocks` moved by `shift` along each axis, loaded for 96 blocks around there.
pub fn world_of(blocks: &HashMap<IVec3, BlockId>, shift: i32) -> World {
    let moved = Listed(Arc::new(blocks.iter().map(|(&at, &block)| (at + shift, block)).collect()));
    let pool = pool(1);
    let mut rig = Rig::new(World::builder(moved).radius(1).levels(0), &pool);
    rig.settle(DVec3::splat(shift.into()));
    rig.world
}

/// A thicket around the origin, and a smaller one beyond some empty chunks.
fn thickets() -> HashMap<IVec3, BlockId> {
    let mut rng = Rng::with_seed(1);
    let mut block = |i: usize| {
        let (middle, reach) =
            if i.is_multiple_of(3) { (IVec3::new(70, -70, 5), 4.0) } else { (IVec3::ZERO, 8.0) };
        let at = middle + scatter(&mut rng, DVec3::splat(reach)).floor().as_ivec3();
        (at, [STONE, STONE, WATER, LOG][i % 4])
    };
    (0..600).map(&mut block).collect()
}

/// A point on a grid of `parts` to a block, which stays exact however far the scene is moved.
fn point(rng: &mut Rng, reach: f64, parts: f64) -> DVec3 {
    (scatter(rng, DVec3::splat(reach)) * parts).round() / parts
}

/// When a box that moves one block a unit of time starts to overlap `block`, by the method of slabs.
/// It is negative if the box starts inside.
fn entry(corners: [DVec3; 2], direction: DVec3, block: IVec3) -> Option<(f64, f64)> {
    overlap(corners, direction, [block.as_dvec3(), block.as_dvec3() + 1.0])
}

/// When such a box starts and ends overlapping the box `part`.
pub fn overlap([min, max]: [DVec3; 2], direction: DVec3, part: [DVec3; 2]) -> Option<(f64, f64)> {
    let (low, high) = (part[0] - max, part[1] - min);
    let (mut enters, mut leaves) = (f64::MIN, f64::MAX);
    for axis in 0..3 {
        if direction[axis] != 0.0 {
            let times = [low[axis], high[axis]].map(|gap| gap / direction[axis]);
            enters = enters.max(times[0].min(times[1]));
            leaves = leaves.min(times[0].max(times[1]));
        } else if high[axis] <= 0.0 || low[axis] > 0.0 || (low[axis] == 0.0 && min != max) {
            return None;
        }
    }
    (enters <= leaves + 1e-9 && leaves > 0.0).then_some((enters, leaves))
}

/// Checks a cast against every block. One that is only grazed may be hit or missed.
fn check(
    blocks: &HashMap<IVec3, BlockId>,
    (corners, direction, reach): ([DVec3; 2], DVec3, f64),
    hit: Option<farvox::Hit>,
    shift: i32,
) {
    let case = format!("{corners:?} along {direction} for {reach}, moved by {shift}: {hit:?}");
    let direction = direction.normalize_or_zero();
    let solid = blocks.iter().filter(|&(_, &block)| block != WATER);
    let entries = solid.filter_map(|(&at, _)| entry(corners, direction, at));
    let first = entries.filter(|(a, b)| b - a > 1e-3).map(|(a, _)| a).fold(f64::MAX, f64::min);
    let Some(hit) = hit else { return assert!(first >= reach - 1e-9, "{case} misses {first}") };
    let position = hit.position() - shift;
    assert!(blocks[&position] == hit.block() && hit.block() != WATER, "{case}");
    let (enters, _) = entry(corners, direction, position).expect(&case);
    assert!((enters.max(0.0) - hit.distance()).abs() < 1e-9, "{case} is at {enters}");
    assert!(hit.distance() <= first.max(0.0).min(reach) + 1e-9, "{case} is behind {first}");
    assert_eq!(hit.face().is_none(), enters < 0.0, "{case}");
    if let Some(face) = hit.face() {
        let (axis, is_upper) = (face.axis(), face.is_positive());
        let front = corners[usize::from(!is_upper)][axis] + direction[axis] * hit.distance();
        let plane = f64::from(position[axis] + i32::from(is_upper));
        assert!((front - plane).abs() < 1e-9 && (direction[axis] < 0.0) == is_upper, "{case}");
    }
}

#[test]
fn rays_boxes_and_the_ground_agree_with_brute_force_wherever_the_scene_is() {
    let blocks = thickets();
    for shift in SHIFTS {
        let (world, offset) = (world_of(&blocks, shift), DVec3::splat(shift.into()));
        let (mut rng, mut hits) = (Rng::with_seed(2), [0; 2]);
        for i in 0..3000 {
            let parts = [1.0, 2.0, 64.0][i % 3];
            let origin = point(&mut rng, if i % 5 == 0 { 60.0 } else { 9.0 }, parts);
            let direction = match i % 4 {
                0 => Face::ALL[rng.usize(..6)].normal().as_dvec3(),
                1 => point(&mut rng, 1.4, 1.0),
                2 => DVec3::new(70.0, -70.0, 5.0) + point(&mut rng, 3.0, parts) - origin,
                _ => point(&mut rng, 8.0, 64.0) - origin,
            };
            let reach = if i % 4 == 2 { direction.length() } else { 30.0 * rng.f64() };
            if direction != DVec3::ZERO {
                let hit =
                    world.cast_ray(origin + offset, direction, reach, Block::is_solid).unwrap();
                check(&blocks, ([origin; 2], direction, reach), hit, shift);
                hits[0] += usize::from(hit.is_some_and(|hit| hit.distance() > 0.0));
            }

            let corners = [origin, origin + point(&mut rng, 1.5, parts).abs() + 1.0 / parts];
            let motion = direction.normalize_or_zero() * reach;
            let hit = world.cast_box(corners.map(|c| c + offset), motion, Block::is_solid).unwrap();
            check(&blocks, (corners, motion, motion.length()), hit, shift);
            hits[1] += usize::from(hit.is_some_and(|hit| hit.distance() > 0.0));

            let from = point(&mut rng, 9.0, 1.0).as_ivec3();
            let stone = (-9..=from.y).rev().find(|&y| blocks.get(&from.with_y(y)) == Some(&STONE));
            assert_eq!(world.ground(from + shift).ok(), stone.map(|y| y + 1 + shift));
        }
        assert!(hits.iter().all(|hits| (500..2500).contains(hits)), "{hits:?}");
    }
}

#[test]
fn no_ray_slips_between_blocks_that_meet_at_an_edge() {
    let blocks = HashMap::from([(IVec3::new(1, 0, 0), STONE), (IVec3::new(0, 0, 1), STONE)]);
    let world = world_of(&blocks, 0);
    let hit = world.cast_ray(
        DVec3::new(-40.0, 0.5, -40.0),
        DVec3::new(1.0, 0.0, 1.0),
        99.0,
        Block::is_solid,
    );
    assert!((hit.unwrap().unwrap().distance() - 41.0 * 2_f64.sqrt()).abs() < 1e-9);
}

#[test]
fn air_is_told_from_what_is_not_loaded_and_odd_numbers_end_at_once() {
    let world = world_of(&HashMap::from([(IVec3::ZERO, WATER)]), 0);
    let (above, any) = (DVec3::new(0.5, 5.0, 0.5), |block: &Block| block.name() != "air");
    let ray = |origin, direction, reach| world.cast_ray(origin, direction, reach, any);
    let sweep = |a, b, motion| world.cast_box([a, b], motion, any);
    for scale in [1.0, 1e-320, 1e308] {
        let hit = ray(above, DVec3::NEG_Y * scale, f64::INFINITY).unwrap().unwrap();
        assert_eq!((hit.block(), hit.in_front(), hit.distance()), (WATER, Some(IVec3::Y), 4.0));
    }
    assert_eq!(ray(above, DVec3::X, 90.0), Ok(None));
    assert_eq!(ray(above, DVec3::X, f64::INFINITY).unwrap_err().chunk().coords(), IVec3::X * 4);
    assert_eq!(sweep(above, above + 1.0, DVec3::X * 90.0), Ok(None));
    assert!(sweep(above, above + 1.0, DVec3::splat(f64::MAX)).is_err());
    assert!(sweep(DVec3::MIN, DVec3::MAX, DVec3::ZERO).is_err());
    assert!(
        ray(DVec3::MAX, DVec3::ONE, 1.0).is_err() && ray(DVec3::MIN, -DVec3::ONE, 1.0).is_err()
    );
    assert!([IVec3::MIN, IVec3::MAX, IVec3::ZERO].iter().all(|&from| world.ground(from).is_err()));
    assert_eq!(sweep(above, above, DVec3::NEG_Y * 9.0).unwrap().unwrap().distance(), 4.0);

    for odd in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY].map(|x| DVec3::NEG_Y.with_x(x)) {
        assert_eq!([ray(odd, DVec3::Y, 9.0), ray(above, odd, 9.0)], [Ok(None); 2]);
        assert_eq!([sweep(odd, above, DVec3::Y), sweep(above, above, odd)], [Ok(None); 2]);
    }
    assert_eq!(ray(above, DVec3::ZERO, f64::INFINITY), Ok(None));
    assert!([f64::NAN, -1.0, 0.0].iter().all(|&reach| ray(above, DVec3::NEG_Y, reach) == Ok(None)));
}
