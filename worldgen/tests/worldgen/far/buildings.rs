//! Hollow buildings with a floor of snow, which must never show.

use std::collections::HashSet;

use farvox::glam::{DVec2, IVec3, Vec3Swizzles, ivec3};
use farvox::{BlockId, Face};
use fastrand::Rng;

use super::{AIR, Far, anywhere, cells, ids, on_each_level};

struct House {
    /// Of the scene, which has a margin of ground.
    extent: IVec3,
    /// The ground's height.
    floor: i32,
    /// For each column, the height of the roof, or 0 outside the walls.
    roof: Vec<Vec<i32>>,
    /// The heights under which each column is hollow.
    ceiling: Vec<Vec<i32>>,
    eaves: i32,
    /// Stone, snow, bricks for the walls, planks for the roof, and grass.
    blocks: [BlockId; 5],
}

impl House {
    /// At least three voxels wide, at any angle, with a flat, shed, gabled, hipped or round roof.
    fn random(rng: &mut Rng, size: i32) -> Self {
        let half = DVec2::from_array(
            [0; 2].map(|_| f64::from(size) * (1.5 + rng.f64() * f64::from(rng.u8(..2)))),
        );
        let turn = DVec2::from_angle(if rng.bool() { 0.0 } else { rng.f64() * 7.0 });
        let wide = 2 * (half.length() as i32 + size);
        let floor = [1, 1 + rng.i32(0..size), 2 * size + rng.i32(0..size)][rng.usize(..3)];
        let eaves =
            floor + [0, rng.i32(0..size), rng.i32(size..3 * size), 3 * size][rng.usize(..4)];
        let (style, slope) =
            (rng.u8(..5), [0.25, 0.5, 1.0, 1.0, 2.0, 3.0 * rng.f64()][rng.usize(..6)]);
        let height = |x: i32, z: i32| {
            let at =
                turn.rotate(DVec2::new(f64::from(x - wide / 2), f64::from(z - wide / 2)) + 0.5);
            let inward = half - at.abs();
            let rise = match style {
                0 => 0.0,
                1 => (at.x + half.x) / 2.0,
                2 => inward.x,
                3 => inward.min_element(),
                _ => (half.length_squared() - at.length_squared()).max(0.0).sqrt() / 2.0,
            };
            if inward.min_element() < 0.0 { 0 } else { eaves + 2 + (rise * slope) as i32 }
        };
        let grid = |value: &dyn Fn(i32, i32) -> i32| -> Vec<Vec<i32>> {
            (0..wide).map(|x| (0..wide).map(|z| value(x, z)).collect()).collect()
        };
        let [walls, roofing] = [0; 2].map(|_| if rng.bool() { 1 } else { rng.i32(1..=size) });
        let ceiling = |x, z| {
            let beside = [(walls, 0), (-walls, 0), (0, walls), (0, -walls)]
                .map(|(a, b)| height(x + a, z + b));
            let next = [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|(a, b)| height(x + a, z + b));
            if beside.contains(&0) {
                0
            } else {
                next.into_iter().fold(height(x, z) - roofing, i32::min)
            }
        };
        let (roof, ceiling) = (grid(&height), grid(&ceiling));
        let extent = ivec3(wide, *roof.iter().flatten().max().unwrap(), wide);
        let blocks = ids(["stone", "snow", "bricks", "planks", "grass"]);
        Self { extent, floor, roof, ceiling, eaves, blocks }
    }

    fn column(&self, at: IVec3) -> (i32, i32) {
        let read = |grid: &[Vec<i32>]| grid.get(at.x as usize)?.get(at.z as usize).copied();
        (read(&self.roof).unwrap_or(0), read(&self.ceiling).unwrap_or(0))
    }

    fn is_indoors(&self, at: IVec3) -> bool {
        (self.floor..self.column(at).1).contains(&at.y)
    }

    fn block(&self, at: IVec3) -> BlockId {
        let ([stone, snow, bricks, planks, grass], (roof, ceiling)) =
            (self.blocks, self.column(at));
        match at.y {
            y if y < self.floor - 1 => stone,
            y if y < self.floor && ceiling > self.floor => snow,
            y if y < self.floor => grass,
            y if y >= roof || y < ceiling => AIR,
            y if y <= self.eaves && ceiling == 0 => bricks,
            _ => planks,
        }
    }
}

#[test]
fn a_closed_building_stays_closed_and_its_walls_and_roof_keep_their_colours() {
    on_each_level(120, |rng, index, pool| {
        let size = 1 << index;
        let house = House::random(rng, size);
        let ([_, snow, bricks, planks, _], corner) = (house.blocks, anywhere(rng, house.extent.x));
        let mut far = Far::of(index, pool, corner, house.extent, |at| house.block(at));
        let local = |voxel: IVec3| (voxel << index) - corner;
        let corners =
            |voxel| cells(IVec3::ZERO, IVec3::splat(2)).map(move |n| local(voxel) + n * (size - 1));

        // The outside is whatever a flood of air reaches.
        let (min, max) = ((corner >> index) - 2, ((corner + house.extent) >> index) + 2);
        let (mut outside, mut front) = (HashSet::from([max]), vec![max]);
        while let Some(voxel) = front.pop() {
            assert!(
                !corners(voxel).all(|at| house.is_indoors(at)),
                "it is open:\n{}",
                far.slices(voxel)
            );
            for face in Face::ALL {
                let next = voxel + face.normal();
                let block = if next == next.clamp(min, max) { far.get(next) } else { bricks };
                // A thin floor also shows from underneath.
                assert!(
                    block != snow || face == Face::PosY || house.floor < size,
                    "the floor shows:\n{}",
                    far.slices(next)
                );
                if block == AIR && outside.insert(next) {
                    front.push(next);
                }
                let heights = house.floor + size..=house.eaves - 2 * size;
                if block != AIR && next == next.clamp(min, max) && heights.contains(&local(next).y)
                {
                    assert_eq!(block, bricks, "the wall:\n{}", far.slices(next));
                }
            }
        }
        for column in far.columns_within(corner, corner + house.extent) {
            let voxel = ivec3(column.x, 0, column.y);
            if corners(voxel).all(|at| house.column(at).0 > 0) {
                let top = far.top(voxel.xz(), [corner.y, corner.y + house.extent.y]);
                assert_eq!(
                    top.map(|top| top.1),
                    Some(planks),
                    "the roof:\n{}",
                    far.slices(voxel.with_y(top.unwrap_or_default().0))
                );
            }
        }
    });
}
