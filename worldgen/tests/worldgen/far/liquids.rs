//! Lakes, at any height and of any depth.

use farvox::glam::{Vec3Swizzles, ivec3};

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
