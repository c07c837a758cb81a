//! Lakes, at any height and of any depth, and what stands in them.

use farvox::glam::{IVec3, Vec3Swizzles, ivec3};
use farvox::{Edit, Face};
use farvox_worldgen::Flat;
use fastrand::Rng;

use super::{AIR, Far, anywhere, cells, ids, on_each_level};

#[test]
fn a_lake_two_voxels_wide_stays_with_a_level_surface_at_the_nearest_height() {
    let [water, sand, stone, grass] = ids(["water", "sand", "stone", "grass"]);
    on_each_level(96, |rng, index, pool| {
        let size = 1 << index;
        let deepest = [1, 1, rng.i32(1..=size), 3 * size][rng.usize(..4)];
        // The bed is one block thick, or more, and the bank is level with the lake, or higher.
        let surface = deepest + [1, 1 + rng.i32(0..size), 3 * size][rng.usize(..3)];
        let bank = surface + [0, 1, rng.i32(0..2 * size)][rng.usize(..3)];
        let lake =
            ivec3(2 * size + rng.i32(0..2) * rng.i32(0..size), 0, rng.i32(2 * size..5 * size));
        let (extent, is_sloped) = ((lake + 2 * size).with_y(bank), rng.bool());
        let depth = |x: i32, z: i32| match (x - size, z - size) {
            (x, z) if x < 0 || z < 0 || x >= lake.x || z >= lake.z => 0,
            (_, z) if is_sloped => 1 + z * deepest / lake.z,
            _ => deepest,
        };
        let corner = anywhere(rng, extent.x);
        let mut far = Far::of(index, pool, corner, extent, |at| match depth(at.x, at.z) {
            0 if at.y == bank - 1 => grass,
            0 => stone,
            _ if at.y >= surface => AIR,
            depth if at.y >= surface - depth => water,
            depth if at.y == surface - depth - 1 => sand,
            _ => stone,
        });

        let top = ((corner.y + surface + size / 2) >> index) - 1;
        let columns = far.columns_within(corner + size, corner + size + lake);
        assert!(!columns.is_empty());
        for column in columns {
            assert_eq!(
                far.top(column, [corner.y, corner.y + bank]),
                Some((top, water)),
                "{column}"
            );
            let under = (top - 8..top).rev().map(|y| far.get(ivec3(column.x, y, column.y)));
            let bed = under.into_iter().find(|&block| block != water);
            assert!(bed.is_some_and(|bed| bed != AIR), "no bed at {column}");
        }
        for voxel in cells((corner >> index) - 2, ((corner + extent) >> index) + 2) {
            if far.get(voxel) == water && far.get(voxel + ivec3(0, 1, 0)) == AIR {
                assert_eq!(voxel.y, top, "a step at {}", voxel.xz());
            }
        }
    });
}

/// A pond on level ground, wide enough for anything of these tests. Gives its middle.
fn pond(far: &mut Far, rng: &mut Rng, size: i32) -> IVec3 {
    let ([water], middle) = (ids(["water"]), anywhere(rng, size).with_y(0));
    let reach = ivec3(6 * size, 0, 6 * size);
    let fill =
        Edit::fill((middle - reach).with_y(-rng.i32(1..=size)), (middle + reach).with_y(-1), water);
    far.editor.edit(fill).unwrap();
    middle
}

#[test]
fn a_mast_and_a_low_bridge_stay_whole_in_shallow_water() {
    let [bricks, planks] = ids(["bricks", "planks"]);
    on_each_level(24, |rng, index, pool| {
        let (size, mut far) = (1 << index, Far::on(Flat, index, pool));
        let foot = pond(&mut far, rng, size).with_y(-size - 1);
        let head = foot + ivec3(size / 2 - 1, 6 * size, 0);
        let start = (foot + ivec3(3 * size, 0, -2 * size)).with_y(rng.i32(size / 2..size));
        let end = start + ivec3(size / 2 - 1, 0, 5 * size);
        far.editor
            .edit(Edit::fill(foot, head, bricks).then(Edit::fill(start, end, planks)))
            .unwrap();

        let mut has = |block, min: IVec3, max: IVec3| {
            cells(min, max + 1).any(|voxel| far.get(voxel) == block)
        };
        for y in -1..(head.y >> index) {
            assert!(
                has(bricks, (foot >> index).with_y(y), (head >> index).with_y(y)),
                "the mast at {y}"
            );
        }
        for z in (start.z >> index) + 1..(end.z >> index) {
            assert!(
                has(planks, (start >> index).with_z(z), (end >> index).with_z(z)),
                "the bridge at {z}"
            );
        }
    });
}

#[test]
fn a_wall_that_stands_in_water_keeps_it_out() {
    let [bricks, water] = ids(["bricks", "water"]);
    on_each_level(24, |rng, index, pool| {
        let (size, mut far) = (1 << index, Far::on(Flat, index, pool));
        let min = pond(&mut far, rng, size).with_y(-3 * size);
        let max = min + ivec3(4 * size, 6 * size, 4 * size);
        far.editor
            .edit(Edit::fill(min, max, bricks).then(Edit::fill(min + 1, max - 1, AIR)))
            .unwrap();
        let [first, end] = far.within(min + 1, max);
        for voxel in cells(first, end) {
            let beside = Face::ALL.map(|face| far.get(voxel + face.normal()));
            assert!(!beside.contains(&water), "it leaks:\n{}", far.slices(voxel));
        }
    });
}
