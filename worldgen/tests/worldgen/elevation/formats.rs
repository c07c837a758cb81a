//! Files that are read.

use std::io::Cursor;

use farvox_worldgen::{ElevationEncoding, ElevationReader};
use png::ColorType;
use tiff::encoder::{Compression, DeflateLevel, Predictor, TiffEncoder, colortype};

use super::files::{Tiff, Value, heights, png, read};

fn plain() -> ElevationReader {
    ElevationReader::new()
}

#[test]
fn srtm_tile_takes_its_spacing_from_its_size_and_its_name() {
    // The metres in a degree at 44.5° and at 60.5°, between those of published tables.
    for (name, size, degree) in [
        ("Mt Washington 山 n44w072.HGT", 1201, [79_530.0, 111_122.0]),
        ("S61E000.hgt", 3601, [54_954.0, 111_421.0]),
    ] {
        let mut tile = [1, 44].repeat(size * size);
        tile[2 * (5 * size + 7)..][..4].copy_from_slice(&[0xff, 0xf6, 0x80, 0]);
        let land = read(&plain(), name, &tile).unwrap();
        let spacing = land.spacing();
        let error = (spacing * (size - 1) as f64 - farvox::glam::DVec2::from(degree)).abs();
        assert!(error.max_element() < 8.0, "{spacing} in {name}");
        assert_eq!(land.ground((7.0 * spacing.x) as i32, (5.0 * spacing.y) as i32), -10);
        assert_eq!((land.size(), land.heights()), ([size; 2], -10.0..=300.0));
    }
}

#[test]
fn grey_levels_are_metres_or_their_place_in_the_range() {
    let ranged = || plain().with_range(-100.0..=410.0);
    let bytes = png(ColorType::Grayscale, 8, &[], &[0, 51, 255]);
    assert_eq!(heights(plain(), &bytes), [0, 51, 255]);
    assert_eq!(heights(ranged(), &bytes), [-100, 2, 410]);
    let words = png(ColorType::Grayscale, 16, &[], &[0, 7, 0x80, 0, 0xff, 0xff]);
    assert_eq!(heights(plain(), &words), [7, 32_768, 65_535]);
    assert_eq!(heights(ranged(), &words), [-100, 155, 410]);
    let indexed = png(ColorType::Indexed, 4, &[9, 9, 9, 200, 200, 200], &[0x10]);
    assert_eq!(heights(plain(), &indexed), [200, 9]);
    let clear = png(ColorType::GrayscaleAlpha, 8, &[], &[40, 255, 0, 0, 40, 1]);
    assert_eq!(heights(plain(), &clear), [40; 3]);
}

#[test]
fn colours_are_read_by_their_encoding() {
    let [mapbox, mapzen] = [ElevationEncoding::TerrainRgb, ElevationEncoding::Terrarium]
        .map(|encoding| plain().with_encoding(encoding));
    let colours = [1, 134, 160, 2, 25, 38];
    assert_eq!(heights(mapbox.clone(), &png(ColorType::Rgb, 8, &[], &colours)), [0, 3751]);
    assert_eq!(heights(mapbox.clone(), &png(ColorType::Indexed, 8, &colours, &[1, 0])), [3751, 0]);
    let deep = colours.map(|byte| [byte; 2]);
    assert_eq!(heights(mapbox, &png(ColorType::Rgb, 16, &[], deep.as_flattened())), [0, 3751]);
    let tile = png(ColorType::Rgba, 8, &[], &[137, 219, 68, 255, 127, 246, 0, 255]);
    assert_eq!(heights(mapzen.clone(), &tile), [2523, -10]);
    assert_eq!(read(&mapzen, "tile.png", &tile).unwrap().spacing().to_array(), [30.0; 2]);
}

#[test]
fn tiffs_of_each_compression_give_the_same_heights() {
    let expected: Vec<i32> = (0..35).map(|i| i * i - 300).collect();
    let shorts: Vec<i16> = expected.iter().map(|&height| height as i16).collect();
    let doubles: Vec<f64> = expected.iter().map(|&height| f64::from(height) + 0.3).collect();
    let deflate = Compression::Deflate(DeflateLevel::Fast);
    for compression in [Compression::Uncompressed, Compression::Lzw, deflate, Compression::Packbits]
    {
        let [mut small, mut big] = [(); 2].map(|()| Cursor::new(Vec::new()));
        let encoder = TiffEncoder::new(&mut small).unwrap().with_compression(compression);
        let mut encoder = encoder.with_predictor(Predictor::Horizontal);
        encoder.write_image::<colortype::GrayI16>(7, 5, &shorts).unwrap();
        let mut encoder = TiffEncoder::new_big(&mut big).unwrap().with_compression(compression);
        encoder.write_image::<colortype::Gray64Float>(7, 5, &doubles).unwrap();
        for file in [small, big] {
            assert_eq!(heights(plain(), file.get_ref()), expected);
        }
    }
}

#[test]
fn tiles_strips_and_bands_are_put_in_their_places() {
    let expected: Vec<i32> = (0..20 * 18).map(|i| i % 20 + 100 * (i / 20)).collect();
    let tile =
        |n: i16| (0..256).map(|i| n % 2 * 16 + i % 16 + 100 * (n / 2 * 16 + i / 16)).collect();
    let tiled = Tiff::new(20, 18, (0..4).map(tile).collect()).shorts(322, &[16]).shorts(323, &[16]);
    let first: Vec<i16> = expected.iter().map(|&height| height as i16).collect();
    let strips = Tiff::new(20, 18, first.chunks(100).map(Vec::from).collect()).shorts(278, &[5]);
    let woven =
        Tiff::new(20, 18, vec![first.iter().flat_map(|&h| [h, 9]).collect()]).shorts(277, &[2]);
    let planes = Tiff::new(20, 18, vec![first, vec![9; 360]]).shorts(277, &[2]).shorts(284, &[2]);
    for tiff in [tiled, strips, woven, planes] {
        assert_eq!(heights(plain(), &tiff.bytes()), expected);
    }
}

#[test]
fn padded_lzw_tiles_are_read_however_their_codes_end() {
    let mut rng = fastrand::Rng::with_seed(1);
    let heights_of = |_| (0..256).map(|i| if i % 16 < 5 { rng.i16(0..9) } else { 0 }).collect();
    let tiles: Vec<Vec<i16>> = (0..60).map(heights_of).collect();
    let expected = tiles
        .concat()
        .chunks(16)
        .flat_map(|row| &row[..5])
        .map(|&h| h.into())
        .collect::<Vec<i32>>();
    let tiff = Tiff::new(5, 16 * 60, tiles).shorts(322, &[16]).shorts(323, &[16]).shorts(259, &[5]);
    assert_eq!(heights(plain(), &tiff.bytes()), expected);
}

#[test]
fn predictor_of_floats_is_undone() {
    // 1 and 2 are 3f800000 and 40000000. Their bytes are sorted by rank, and then subtracted.
    let floats =
        Tiff::new(2, 1, vec![vec![0x3f01, 0x4080, 0, 0]]).shorts(258, &[32]).shorts(339, &[3]);
    for compression in [1, 5] {
        let tiff = floats.clone().shorts(317, &[3]).shorts(259, &[compression]);
        assert_eq!(heights(plain(), &tiff.bytes()), [1, 2]);
    }
}

#[test]
fn no_data_clear_pixels_and_missing_strips_are_voids() {
    let marked = Tiff::new(3, 1, vec![vec![50, -9999, 50]]).with(42113, Value::Text("-9999"));
    let clear = Tiff::new(3, 1, vec![vec![50, 1, 7, 0, 50, 1]]).shorts(277, &[2]).shorts(338, &[2]);
    let sparse = Tiff::new(1, 3, vec![vec![50], vec![], vec![50]]).shorts(278, &[1]);
    for tiff in [marked, clear, sparse.clone().with(42113, Value::Text("nan"))] {
        assert_eq!(heights(plain(), &tiff.bytes()), [50; 3]);
    }
    let sea = sparse.clone().with(42113, Value::Text("0")).bytes();
    assert_eq!(heights(plain().with_void_height(-20.0), &sea), [50, -20, 50]);
    assert_eq!(heights(plain(), &sparse.bytes()), [50, 0, 50], "as GDAL reads it");
}

#[test]
fn heights_are_turned_into_metres() {
    let tiff = || Tiff::new(2, 1, vec![vec![1000, -100]]);
    let feet = tiff().placed([1.0; 2], 0.0, &[[1024, 1], [4099, 9002]]);
    assert_eq!(heights(plain(), &feet.bytes()), [305, -30]);
    let named = tiff().with(34737, Value::Text("UTM zone 18N + NAVD88 height (ftUS)|"));
    assert_eq!(heights(plain(), &named.bytes()), [305, -30]);
    let coded = tiff().placed([1.0; 2], 0.0, &[[4096, 6360]]);
    assert_eq!(heights(plain(), &coded.bytes()), [305, -30]);
    let in_z = tiff()
        .placed([1.0; 2], 0.0, &[[4096, 5773]])
        .with(33550, Value::Doubles(vec![1.0, 1.0, 0.1]));
    assert_eq!(heights(plain(), &in_z.bytes()), [100, -10]);
    let xml = r#"<GDALMetadata><Item name="BY">Ø</Item><Item name="OFFSET" sample="0" role="offset">5</Item>
        <Item name="SCALE" sample="0" role="scale">0.1</Item></GDALMetadata>"#;
    assert_eq!(heights(plain(), &tiff().with(42112, Value::Text(xml)).bytes()), [105, -5]);
}

#[test]
fn geotiff_takes_its_spacing_from_its_projection_unless_one_is_given() {
    let tiff = || Tiff::new(2, 2, vec![vec![1; 4]]);
    let turned = [3.0, 8.0, 0.0, 5e5, 4.0, -6.0, 0.0, 4e6, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0];
    for (tiff, expected) in [
        (tiff(), [1.0, 1.0]),
        (tiff().placed([0.001; 2], 60.001, &[[1024, 2]]), [55.8, 111.412]),
        (tiff().placed([1.0; 2], 1.0, &[[1024, 2]]), [111_319.491, 110_574.276]),
        (tiff().placed([10.0, 12.5], 4e6, &[[1024, 1], [3072, 32619]]), [10.0, 12.5]),
        (tiff().placed([10.0; 2], 4e6, &[[1024, 1], [3076, 9002]]), [3.048; 2]),
        (tiff().placed([20.0; 2], 8_399_758.0, &[[1024, 1], [3072, 3857]]), [10.0; 2]),
        (tiff().with(34264, Value::Doubles(turned.into())), [5.0, 10.0]),
    ] {
        let spacing = |reader| read(&reader, "a.tif", &tiff.bytes()).unwrap().spacing().to_array();
        assert_eq!(spacing(plain()), expected);
        assert_eq!(spacing(plain().with_spacing(7.5)), [7.5; 2]);
    }
}
