//! Several tiles as one land.

use farvox::Generator;
use farvox::glam::IVec2;
use farvox_worldgen::ImportErrorKind::*;
use farvox_worldgen::{Elevation, ElevationReader};
use fastrand::Rng;

use super::files::{Files, Tiff, Value, asc, gzip, mutate, png, read_folder, sample, samples, zip};
use crate::contract::{filled, open_nodes};
use crate::probe::{Stack, level, name, node_at, voxels};

fn plain() -> ElevationReader {
    ElevationReader::new()
}

/// Rough hills and sea, in whole metres but for one patch, with cliffs that need all 16 bits.
pub fn hills(column: i32, row: i32) -> f32 {
    let wave = |n: i32, length: i32| (n % length - length / 2).abs();
    let height = 9 * wave(column, 190) + 7 * wave(row + column / 3, 230) - 400;
    match (column, row) {
        (40, 40) => -19_000.0,
        (41 | 300, 40) => 30_000.0,
        (270..290, 260..280) => height as f32 + 0.3,
        _ => (height + (column * 37 + row * row * 11) % 23).max(0) as f32,
    }
}

/// Three tiles of [`hills`] that overlap or abut, with none in the south-west.
pub fn three_tiles(reader: &ElevationReader) -> Elevation {
    let files = [
        ("c.asc", asc([0..201, 0..150], hills)),
        ("a.asc", asc([200..523, 0..151], hills)),
        ("b.asc", asc([201..523, 150..301], hills)),
    ];
    read_folder(reader, &files).unwrap().0
}

/// Nodes of every level are the same in both.
pub fn assert_same_voxels(a: &Elevation, b: &Elevation, rng: &mut Rng) {
    let end = (a.spacing() * IVec2::from(a.size().map(|len| len as i32)).as_dvec2()).as_ivec2();
    for index in 0..17 {
        let block = IVec2::new(rng.i32(-40..end.x + 40), rng.i32(-40..end.y + 40));
        let column = node_at(level(index), block);
        assert!(open_nodes(a, column).eq(open_nodes(b, column)), "{column}");
        for node in open_nodes(a, column).step_by(2).take(4) {
            assert!(voxels(&filled(a, node)).eq(voxels(&filled(b, node))), "{node}");
        }
    }
}

#[test]
fn tiles_make_the_voxels_of_one_file_with_the_same_samples() {
    let mut rng = Rng::with_seed(1);
    let height = |x, z| if x < 201 && z > 149 && (x, z) != (200, 150) { 0.0 } else { hills(x, z) };
    let whole: Vec<f32> = (0..523 * 301).map(|i| height(i % 523, i / 523)).collect();
    // These take their slopes and their means from each of the pyramid's first layers.
    for spacing in [0.7, 2.0, 4.0, 9.0, 30.9, 92.6] {
        let reader = plain().with_spacing(spacing);
        let (tiled, one) = (three_tiles(&reader), reader.read_samples(523, whole.clone()).unwrap());
        assert_eq!([tiled.identity().version(), one.identity().version()], [2, 1]);
        assert_eq!((tiled.size(), tiled.heights()), (one.size(), one.heights()));
        assert_eq!(tiled.spawn(), one.spawn());
        assert_same_voxels(&tiled, &one, &mut rng);
        for n in 0..523 {
            for [x, z] in [[n, 40], [n, 150], [n, 270], [200, n], [256, n], [-3 * n, 7]] {
                assert_eq!(sample(&tiled, x, z), sample(&one, x, z), "at {x}, {z}");
            }
        }
    }
}

/// An SRTM tile of a plane that rises by a metre to each sample east, and by two to each south.
fn srtm(corner: i16) -> Vec<u8> {
    (0..1201)
        .flat_map(|z| (0..1201).flat_map(move |x| (corner + x + 2 * z).to_be_bytes()))
        .collect()
}

#[test]
fn srtm_tiles_share_their_edges_across_the_equator_and_the_date_line_and_a_missing_one_is_sea() {
    let files = [
        ("S01/S01W180.hgt.gz", gzip(&srtm(3700))),
        ("N00W180.hgt.zip", zip(&[("N00W180.hgt", srtm(1300))])),
        ("n00e179.hgt", srtm(100)),
        ("n00e179 copy.hgt", srtm(100)),
    ];
    let (land, report) = read_folder(&plain(), &files).unwrap();
    assert_eq!((land.size(), report.tiles, report.uncovered), ([2401; 2], 3, 1200 * 1200));
    assert_eq!(land.spacing().to_array(), [92.766, 92.145], "those of the equator");
    for [x, z] in [[0, 0], [1199, 7], [1200, 7], [1201, 1199], [1200, 1201], [2400, 2400]] {
        assert_eq!(sample(&land, x, z), 100 + x + 2 * z);
    }
    let at = IVec2::new(50_000, 200_000);
    let (top, block) = Stack::new(&land, level(0), at).top(at);
    assert_eq!((top, name(&land.blocks(), block)), (0, "solid_water"));
}

#[test]
fn void_across_tiles_and_pages_is_filled_as_in_one_file() {
    let is_void = |x, z| (170..330).contains(&x) && (230..275).contains(&z) || (x, z) == (419, 0);
    let height = |x, z| if is_void(x, z) { f32::NAN } else { hills(x + 600, z) + 0.5 };
    let files = [
        // Its last column is void, but the next tile has that too.
        ("a.asc", asc([0..101, 0..300], |x, z| if x == 100 { f32::NAN } else { height(x, z) })),
        ("b.asc", asc([100..220, 0..300], height)),
        ("c.asc", asc([220..420, 0..300], height)),
    ];
    for reader in [plain(), plain().with_void_height(-20.0)] {
        let (tiled, report) = read_folder(&reader, &files).unwrap();
        let whole = (0..420 * 300).map(|i| height(i % 420, i / 420)).collect();
        let one = reader.with_spacing(20.0).read_samples(420, whole).unwrap();
        assert_eq!(report.voids, 160 * 45 + 1);
        for [x, z] in (0..420).flat_map(|n| [[n, 0], [n, 255], [n, 256], [219, n], [220, n]]) {
            assert_eq!(sample(&tiled, x, z), sample(&one, x, z), "at {x}, {z}");
        }
    }
}

/// A GeoTIFF of a plane, with `size` cells of `step` metres from the corner at `left`, `top`.
fn plane(size: u32, step: f64, [left, top]: [f64; 2], keys: &[[u16; 2]]) -> Tiff {
    let inset = if keys.contains(&[1025, 2]) { 0.0 } else { 0.5 };
    let along = |n: u32| (f64::from(n) + inset) * step;
    let height = |i| (left + along(i % size) + 2.0 * (along(i / size) - top)) as i16;
    let tiff = Tiff::new(size, size, vec![(0..size * size).map(height).collect()]);
    tiff.placed([step; 2], 0.0, keys)
        .with(33922, Value::Doubles(vec![0.0, 0.0, 0.0, left, top, 0.0]))
}

#[test]
fn coarser_tile_is_resampled_and_leaves_no_gap() {
    let (area, point) = ([[1024, 1]], [[1024, 1], [1025, 2]]);
    let files = [
        ("fine.tif", plane(12, 10.0, [0.0, 0.0], &area).bytes()),
        ("coarse.tif", plane(4, 30.0, [120.0, 0.0], &area).bytes()),
        ("points.tif", plane(12, 10.0, [245.0, -5.0], &point).bytes()),
    ];
    let (land, report) = read_folder(&plain(), &files).unwrap();
    assert_eq!((land.size(), land.spacing().x, report.uncovered), ([36, 12], 10.0, 0));
    for (i, height) in (0..).zip(samples(&land)) {
        let (x, z) = (i % 36, i / 36);
        // Outside its outermost samples the coarse tile is level.
        let [x, z] = if (12..24).contains(&x) { [x.clamp(13, 22), z.clamp(1, 10)] } else { [x, z] };
        assert_eq!(height, 15 + 10 * x + 20 * z, "sample {i}");
    }
}

#[test]
fn finer_tile_wins_and_a_named_projection_joins_a_numbered_one() {
    let level = |side: usize, cell: i32, left: i32, height: &str| {
        let top = format!("xllcorner {left} yllcorner -{} cellsize {cell}", side as i32 * cell);
        format!("ncols {side} nrows {side} {top} {}", height.repeat(side * side)).into_bytes()
    };
    let files = [
        ("a.asc", level(8, 5, 0, "200 ")),
        ("a.prj", r#"PROJCS["UTM_33N",UNIT["Meter",1.0]]"#.into()),
        ("b.asc", level(5, 20, 0, "300 ")),
        ("c.tif", plane(4, 1.0, [0.0, 0.0], &[[1024, 1], [3072, 32633]]).bytes()),
    ];
    let land = read_folder(&plain(), &files).unwrap().0;
    assert_eq!([30, 70].map(|at| sample(&land, at, at)), [200, 300]);
}

#[test]
fn tiles_that_do_not_make_one_land_are_refused() {
    let refused = |files: &Files, kind, words: &[&str]| {
        let error = read_folder(&plain(), files).unwrap_err();
        assert_eq!(error.kind(), kind, "{error}");
        assert!(words.iter().all(|word| error.to_string().contains(word)), "{error}");
    };
    let at = |column: i32, row: i32, height| asc([column..column + 2, row..row + 2], |_, _| height);
    let zone = |code, left| plane(2, 10.0, [left, 0.0], &[[1024, 1], [3072, code]]).bytes();
    let (picture, first) = (png(png::ColorType::Grayscale, 8, &[], &[1]), at(0, 0, 1.0));
    let a = || ("a.asc", first.clone());
    refused(&[("a.png", picture.clone()), ("b.png", picture)], WrongFormat, &["a.png", "where"]);
    refused(&[a(), ("b.asc", at(0, 0, 2.0))], WrongFormat, &["a.asc", "b.asc", "same place"]);
    let shaded = asc([0..3, 0..2], |_, _| 180.0);
    refused(&[a(), ("b.asc", shaded)], WrongFormat, &["a.asc", "b.asc", "same place"]);
    refused(&[a(), ("b.asc", at(40_000, 40_000, 1.0))], TooLarge, &["40002 × 40002", "32768"]);
    refused(&[a(), ("b.hgt", vec![0; 9])], Damaged, &["b.hgt", "9 bytes"]);
    refused(&[("a.asc", at(0, 0, f32::NAN)), ("b.asc", at(4, 0, f32::NAN))], Empty, &["void"]);
    let zones = [("a.tif", zone(32_618, 0.0)), ("b.tif", zone(32_619, 20.0))];
    refused(&zones, WrongFormat, &["a.tif", "b.tif", "projection"]);
    assert_eq!(plain().read_tiles([""; 0]).unwrap_err().kind(), Empty);
}

#[test]
fn tiles_with_mutated_places_never_panic() {
    let grid = |header| format!("ncols 2 nrows 2 {header} 1 2 3 4").into_bytes();
    let beside = [("a.asc", grid("xllcorner 0 yllcorner 0 cellsize 8"))];
    mutate("b.asc", &grid("xllcorner 16 yllcorner 00 dx 8. dy 8."), b"0139-.", &beside);
    let vast = ["1e308", "-1e308", "1e-308", "1e19", "3"];
    for (place, cell) in vast.into_iter().flat_map(|place| vast.map(|cell| (place, cell))) {
        let text =
            format!("ncols 1 nrows 3 xllcenter {place} yllcorner {place} dx {cell} dy 8 1 2 3");
        if let Ok((land, _)) = read_folder(&plain(), &[beside[0].clone(), ("b.asc", text.into())]) {
            assert!(*land.heights().end() <= 4.0);
        }
    }
}
