//! The height of the ground, and what is seen of it.

use farvox::glam::{DVec2, IVec2, Vec3Swizzles, ivec2, ivec3};
use farvox::{Edit, Face};
use farvox_jobs::Pool;
use farvox_worldgen::Flat;
use fastrand::Rng;

use super::{AIR, Far, anywhere, cells, ids, on_each_level};

/// The heights of a square of land: a plane, waves, and a jitter of each column.
fn heights(rng: &mut Rng, size: i32, wide: i32) -> Vec<Vec<i32>> {
    let steepness = [0.0, 0.2, 1.0, 1.0, 3.0][rng.usize(..5)];
    let mut direction = |length: f64| DVec2::from_angle(rng.f64() * 7.0) * length * rng.f64();
    let (slope, wave) = (direction(steepness), direction(3.0 / f64::from(size)));
    let swing = f64::from(size) * rng.f64() * f64::from(rng.u8(..2));
    let (jitter, base) = (rng.i32(0..3), rng.f64() * f64::from(size));
    let lowest =
        slope.min(DVec2::ZERO).element_sum() * f64::from(wide) - swing - f64::from(3 * size);
    let mut height = |at: DVec2| {
        (base - lowest + slope.dot(at) + swing * wave.dot(at).sin()) as i32 + rng.i32(0..=jitter)
    };
    (0..wide).map(|x| (0..wide).map(|z| height(ivec2(x, z).as_dvec2())).collect()).collect()
}

#[test]
fn ground_of_any_slope_keeps_its_mean_height_and_shows_only_its_skin() {
    let [grass, stone] = ids(["grass", "stone"]);
    on_each_level(36, |rng, index, pool| {
        let size = 1 << index;
        let wide = size * [0, 14, 12, 10, 8, 7][usize::from(index)];
        let (heights, corner) = (heights(rng, size, wide), anywhere(rng, wide));
        let height = |at: IVec2| heights.get(at.x as usize)?.get(at.y as usize).copied();
        let extent = ivec3(wide, *heights.iter().flatten().max().unwrap(), wide);
        // What is under these is hidden on all sides.
        let buried = |at: IVec2| {
            let beside = Face::ALL.map(|face| height(at + face.normal().xz()).unwrap_or(0));
            (beside.into_iter().min().unwrap()).min(height(at).unwrap() - 1)
        };
        let buried: Vec<Vec<_>> =
            (0..wide).map(|x| (0..wide).map(|z| buried(ivec2(x, z))).collect()).collect();
        let mut far = Far::of(index, pool, corner, extent, |at| match at.y {
            y if y >= heights[at.x as usize][at.z as usize] => AIR,
            y if y == 0 || y >= buried[at.x as usize][at.z as usize] => grass,
            _ => stone,
        });

        for voxel in cells((corner >> index) - 1, ((corner + extent) >> index) + 2) {
            assert!(far.get(voxel) != stone || !far.is_exposed(voxel), "stone shows at {voxel}");
        }
        let (columns, mut error) = (far.columns_within(corner + size, corner + extent - size), 0.0);
        for &column in &columns {
            let first = (column << index) - corner.xz();
            let blocks = cells(ivec3(0, 0, 0), ivec3(size, 1, size));
            let sum: i32 = blocks.map(|at| height(first + at.xz()).unwrap() + corner.y).sum();
            let top = far.top(column, [corner.y, corner.y + extent.y]).unwrap().0 + 1;
            error += f64::from(top) - f64::from(sum) / f64::from(size.pow(3));
        }
        let error = error / columns.len() as f64;
        assert!(error.abs() <= 0.5, "the ground is {error} voxels too high");
    });
}

#[test]
fn snow_and_crops_show_on_level_ground_of_every_height() {
    let pool = Pool::builder().workers(1).build().unwrap();
    let [dirt, snow, crop] = ids(["dirt", "snow", "yellow_flower"]);
    for (height, cover) in (-33..=33).flat_map(|height| [(height, snow), (height, crop)]) {
        let (min, max) =
            (ivec3(-37 - height, height, 2 * height), ivec3(60, height, 2 * height + 97));
        let mut far = Far::on(Flat, 0, &pool);
        let level = match height {
            ..0 => Edit::fill(min, max.with_y(0), AIR),
            0 => Edit::default(),
            _ => Edit::fill(min.with_y(0), max, dirt),
        };
        far.editor.edit(level.then(Edit::fill(min, max, cover))).unwrap();
        for index in 1..=5 {
            far.index = index;
            let (size, surface) = (1 << index, height + i32::from(cover == snow));
            let expected = (((surface + size / 2) >> index) - 1, cover);
            for column in far.columns_within(min, max + 1) {
                assert_eq!(
                    far.top(column, [height; 2]),
                    Some(expected),
                    "{height} on level {index}"
                );
            }
        }
    }
}

#[test]
fn a_lone_block_changes_no_coarse_voxel_of_level_ground() {
    let [grass, stone, bricks] = ids(["grass", "stone", "bricks"]);
    on_each_level(24, |rng, index, pool| {
        let (size, index) = (1 << index, index.max(2));
        let extent = ivec3(4 * size + 8, 2 * size + rng.i32(2..size + 3), 4 * size + 8);
        let corner = anywhere(rng, extent.x);
        let mut far =
            Far::of(
                index,
                pool,
                corner,
                extent,
                |at| if at.y == extent.y - 1 { grass } else { stone },
            );
        let centre = corner + extent / ivec3(2, 1, 2);
        let near = |far: &mut Far| -> Vec<_> {
            cells((centre >> index) - 2, (centre >> index) + 3).map(|at| far.get(at)).collect()
        };
        let before = near(&mut far);
        for (up, block) in [(-3, bricks), (-1, bricks), (-1, AIR), (0, bricks), (size, bricks)] {
            let receipt = far.editor.edit(Edit::set(centre + ivec3(0, up, 0), block).undoable());
            assert_eq!(near(&mut far), before, "{block:?} at {up}");
            far.editor.edit(receipt.unwrap().undo().unwrap()).unwrap();
        }
    });
}
