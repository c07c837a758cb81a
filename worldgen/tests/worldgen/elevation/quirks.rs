//! TIFFs with masks, with floats from 0 to 1, and with their rows or columns in reverse.

use farvox::Generator;
use farvox_worldgen::ElevationReader;
use farvox_worldgen::ImportErrorKind::*;

use super::files::{Tiff, Value, heights, mutate, read, read_folder, samples};
use super::refusals::assert_refused;

/// Voids show as −7.
fn plain() -> ElevationReader {
    ElevationReader::new().with_void_height(-7.0)
}

fn words(bytes: &[u8]) -> Vec<i16> {
    bytes.chunks(2).map(|two| i16::from_be_bytes([two[0], two[two.len() - 1]])).collect()
}

fn picture() -> Tiff {
    Tiff::new(10, 2, vec![vec![500; 20]])
}

/// A mask of the [`picture`], of one bit for each pixel.
fn mask(chunks: &[&[u8]]) -> Tiff {
    let mask = Tiff::new(10, 2, chunks.iter().map(|bytes| words(bytes)).collect());
    mask.with(254, Value::Longs(vec![4])).shorts(258, &[1]).shorts(262, &[4]).shorts(339, &[1])
}

/// Masks of each kind, which all hide the samples 1, 18 and 19.
fn masks() -> Vec<Tiff> {
    let bits = [0b1011_1111, 0xc0, 0xff, 0];
    let mut zlib = flate2::read::ZlibEncoder::new(&bits[..], flate2::Compression::fast());
    let mut deflated = Vec::new();
    std::io::Read::read_to_end(&mut zlib, &mut deflated).unwrap();
    let bytes: Vec<u8> = (0..20).map(|i| if [1, 18, 19].contains(&i) { 0 } else { 255 }).collect();
    let packed = [1, 255, 0, 128, -15_i8 as u8, 255, -1_i8 as u8, 0];
    let tiles: [&[u8]; 4] = [&[0b1011_1111], &[0xc0], &[0xff], &[]];
    vec![
        mask(&[&bits]),
        mask(&[&bits[..2], &bits[2..]]).shorts(278, &[1]).shorts(259, &[5]),
        mask(&[&deflated]).shorts(259, &[8]),
        mask(&tiles).shorts(322, &[8]).shorts(323, &[1]),
        mask(&[&bytes]).shorts(258, &[8]),
        mask(&[&packed]).shorts(258, &[8]).shorts(259, &[32_773]),
    ]
}

#[test]
fn masked_samples_are_voids() {
    let expected: Vec<i32> =
        (0..20).map(|i| if [1, 18, 19].contains(&i) { -7 } else { 500 }).collect();
    let overview = Tiff::new(5, 1, vec![vec![1; 5]]).with(254, Value::Longs(vec![1]));
    for mask in masks() {
        let own = Tiff::pages(&[picture(), overview.clone(), mask.clone()]);
        assert_eq!(heights(plain(), &own), expected);
        let beside = [("a.tif", picture().bytes()), ("a.tif.msk", mask.shorts(262, &[1]).bytes())];
        assert_eq!(samples(&read_folder(&plain(), &beside).unwrap().0), expected);
    }
    let of_next_page = Tiff::pages(&[picture(), picture(), masks().remove(0)]);
    assert_eq!(heights(plain(), &of_next_page), [500; 20]);
}

#[test]
fn no_data_value_beside_a_tiff_marks_voids() {
    let notes = r#"<PAMDataset><PAMRasterBand band="1">
        <NoDataValue le_hex_equiv="00">9.00000000000000E+00</NoDataValue></PAMRasterBand></PAMDataset>"#;
    let tiff = Tiff::new(2, 1, vec![vec![9, 50]]).bytes();
    let files = [("a.tif", tiff), ("a.tif.aux.xml", notes.into())];
    assert_eq!(samples(&read_folder(&plain(), &files).unwrap().0), [-7, 50]);
}

#[test]
fn bad_masks_are_refused_and_mutated_ones_never_panic() {
    let whole = || mask(&[&[255; 4]]);
    for (mask, kind, word) in [
        (whole().with(256, Value::Longs(vec![9])), Damaged, "mask is not of the size"),
        (whole().shorts(278, &[1]), Damaged, "mask lacks"),
        (whole().shorts(278, &[0]), Damaged, "absurd"),
        (mask(&[&[255; 2]]), Damaged, "ends early"),
        (whole().shorts(259, &[4]), WrongFormat, "compression 4"),
    ] {
        assert_refused(&plain(), "a.tif", &Tiff::pages(&[picture(), mask]), kind, word);
    }
    for mask in masks() {
        mutate("a.tif", &Tiff::pages(&[picture(), mask]), &[0, 1, 2, 8, 255], &[]);
    }
}

#[test]
fn range_stretches_floats_from_0_to_1_and_refuses_others() {
    let floats = |values: [f32; 4]| {
        let tiff = Tiff::new(4, 1, vec![words(&values.map(f32::to_be_bytes).concat())]);
        tiff.shorts(258, &[32]).shorts(339, &[3]).with(42113, Value::Text("-9999")).bytes()
    };
    let ranged = |low, high| plain().with_range(low..=high);
    assert_eq!(heights(ranged(0.0, 500.0), &floats([0.0, 0.3, 1.0, 1.002])), [0, 150, 500, 501]);
    let voids = floats([0.25, -9999.0, f32::MIN, f32::NAN]);
    assert_eq!(heights(ranged(100.0, -100.0), &voids), [50, -7, -7, -7]);
    let metres = floats([0.0, 1.0, 812.5, 0.0]);
    assert_refused(&ranged(0.0, 500.0), "a.tif", &metres, BadSetting, "column 2, row 0 is 812.5");
}

#[test]
fn tiff_that_starts_in_another_corner_is_the_same_land() {
    let tiff = |samples: [i16; 6]| Tiff::new(3, 2, vec![samples.iter().map(|n| 900 * n).collect()]);
    let (upright, south_first) = (tiff([1, 2, 3, 4, 5, 6]), tiff([4, 5, 6, 1, 2, 3]));
    let (east_first, turned) = (tiff([3, 2, 1, 6, 5, 4]), tiff([6, 5, 4, 3, 2, 1]));
    let mapped = |tiff: &Tiff, [x, left, y, top]: [f64; 4]| {
        let matrix = [[x, 0.0, 0.0, left], [0.0, y, 0.0, top], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
        let keys = [1, 1, 0, 1, 1024, 0, 1, 2];
        tiff.clone().with(34264, Value::Doubles(matrix.concat())).shorts(34735, &keys)
    };
    // The identity covers the snow line of each row, which follows its latitude.
    let land = |tiff: Tiff| read(&plain(), "a.tif", &tiff.bytes()).unwrap().identity();
    let expected = land(upright.clone().placed([8.0; 2], 56.0, &[[1024, 2]]));
    assert_eq!(land(south_first.clone().placed([8.0, -8.0], 40.0, &[[1024, 2]])), expected);
    assert_eq!(land(mapped(&south_first, [8.0, 7.0, 8.0, 40.0])), expected);
    assert_eq!(land(mapped(&east_first, [-8.0, 31.0, -8.0, 56.0])), expected);
    assert_eq!(land(mapped(&turned, [-8.0, 31.0, 8.0, 40.0])), expected);
    for (tiff, corner) in [(east_first, 2), (turned, 3), (south_first, 4)] {
        assert_eq!(land(tiff.shorts(274, &[corner])), land(upright.clone()));
    }
}

#[test]
fn files_beside_a_plain_tiff_give_its_scale_and_say_that_it_starts_in_the_south() {
    let notes = r#"<PAMRasterBand band="1"><Offset>3</Offset><Scale>0.1</Scale></PAMRasterBand>"#;
    for (step, heights) in [("-10", [13, 23]), ("10.0", [23, 13])] {
        let files = [
            ("a.tif", Tiff::new(1, 2, vec![vec![100, 200]]).bytes()),
            ("a.tif.aux.xml", notes.into()),
            ("a.tfw", format!("10\r\n0\r\n0\r\n{step}\r\n5\r\n5\r\n").into()),
        ];
        assert_eq!(samples(&read_folder(&plain(), &files).unwrap().0), heights);
    }
}
