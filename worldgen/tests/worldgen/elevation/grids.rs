//! ESRI's ASCII grids, and raw samples.

use farvox_worldgen::ElevationReader;
use farvox_worldgen::ImportErrorKind::*;

use super::files::{heights, mutate, read, read_folder, samples};
use super::refusals::assert_refused;

const GRID: &str = "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 4000000\ncellsize 12.5\n\
                    NODATA_value -1\n10 20.25 -30\n4e1 -1 60\n";
const FEET: &str =
    r#"PROJCS["Long_Island",GEOGCS["NAD83",UNIT["Degree",0.0174]],UNIT["Foot",0.3048]]"#;

fn plain() -> ElevationReader {
    ElevationReader::new()
}

#[test]
fn grid_is_read_however_it_is_spelled() {
    for text in [
        GRID.into(),
        format!("\u{feff}\r\n{}\r\n", GRID.replace('\n', " \r\n")),
        GRID.to_uppercase().replace(' ', "\t  ").replace('\n', "\r"),
        GRID.replace('.', ","),
        GRID.replace("corner", "center").trim_end().into(),
        GRID.replace("-1", "nan"),
        GRID.replace("-1", "-3.4028234663852885981e+38"),
        GRID.replace("NODATA_value -1\n", "").replace("-1", "-9999"),
        GRID.replace("cellsize", "dx 12.5\ndy").replace(" -30\n", "\n-30 "),
    ] {
        let land = read(&plain().with_void_height(5.0), "dem.txt", text.as_bytes()).unwrap();
        assert_eq!(samples(&land), [10, 20, -30, 40, 5, 60], "{text}");
        assert_eq!(land.spacing().to_array(), [12.5; 2], "{text}");
    }
    let shares = "ncols 2 nrows 1 xllcorner 0 yllcorner 0 cellsize 1 0.25 1";
    assert_eq!(heights(plain().with_range(0.0..=400.0), shares.as_bytes()), [100, 400]);
}

#[test]
fn grid_takes_its_units_from_its_projection_or_else_from_its_numbers() {
    // At 60°, by published tables, a degree is 55,800 m wide and 111,412 m tall.
    for (cell, projection, spacing, is_guessed) in [
        (0.001, "", [55.8, 111.412], false),
        (0.5, "", [0.5; 2], true),
        (0.5, r#"GEOGCS["WGS 84",UNIT["Degree",0.0174]]"#, [27_900.001, 55_706.144], false),
        (0.5, "Projection    GEOGRAPHIC\nUnits DD", [27_900.001, 55_706.144], false),
        (0.001, "Projection UTM\nZunits NO\nUnits METERS", [0.001; 2], false),
        (10.0, FEET, [3.048; 2], false),
    ] {
        let grid = format!("ncols 1 nrows 1 xllcenter 7 yllcenter 60 cellsize {cell} 5");
        let files = [("a.asc", grid.into()), ("a.prj", projection.into())];
        let (land, report) = read_folder(&plain(), &files).unwrap();
        assert_eq!((land.spacing().to_array(), report.guessed_spacing), (spacing, is_guessed));
    }
}

#[test]
fn bad_grids_are_refused_with_their_cause() {
    for (text, kind, word) in [
        (String::new(), Damaged, "no ncols"),
        (GRID.replace(" 60", ""), Damaged, "3 × 2 heights, but there are 5"),
        (GRID.replace("60", "60\n70"), Damaged, "more follow on line 9"),
        (GRID.replace("20.25", "20;25"), Damaged, "line 7 has \"20;25\""),
        (GRID.replace("nrows", "rows"), Damaged, "line 2 has \"rows\""),
        (GRID.replace("nrows", "ncols"), Damaged, "ncols again"),
        (GRID.replace("nrows 2", "nrows 2.5"), Damaged, "nrows is 2.5"),
        (GRID.replace("12.5", "-4"), Damaged, "cellsize is -4"),
        (GRID.replace("cellsize 12.5", ""), Damaged, "no cellsize"),
        (GRID.replace("nrows 2", "nrows 1e12"), TooLarge, "1000000000000"),
        (GRID.replace("60", &"6".repeat(9000)), Damaged, "line 8"),
    ] {
        assert_refused(&plain(), "a.asc", text.as_bytes(), kind, word);
    }
}

#[test]
fn mutated_grids_never_panic() {
    let likely = b"0 9\n-e.,[\"";
    mutate("a.asc", GRID.as_bytes(), likely, &[]);
    mutate("a.prj", FEET.as_bytes(), likely, &[("a.asc", GRID.into())]);
}

#[test]
fn raw_samples_are_a_square_of_little_endian_words_unless_told_otherwise() {
    // The first bytes are those of a gzip file.
    let words = [0x8b1f_u16, 8, 65_535, 0];
    let [little, big] = [u16::to_le_bytes, u16::to_be_bytes].map(|order| words.map(order).concat());
    let raw = |reader: ElevationReader, name, bytes: &[u8]| {
        let land = read(&reader, name, bytes).unwrap();
        (land.size(), samples(&land))
    };
    let expected = vec![35_615, 8, 65_535, 0];
    assert_eq!(raw(plain(), "a.r16", &little), ([2, 2], expected.clone()));
    assert_eq!(raw(plain().with_big_endian(true), "a.RAW", &big), ([2, 2], expected.clone()));
    assert_eq!(raw(plain().with_columns(4), "a.raw", &little), ([4, 1], expected));
    assert_eq!(raw(plain().with_flipped_rows(true), "a.raw", &little).1, [65_535, 0, 35_615, 8]);
    let ranged = || plain().with_range(-100.0..=900.0);
    assert_eq!(raw(ranged(), "a.r16", &little).1, [443, -100, 900, -100]);
    let floats = [0.0, 0.25, 0.5, 1.0].map(f32::to_le_bytes).concat();
    assert_eq!(raw(ranged(), "a.r32", &floats).1, [-100, 150, 400, 900]);

    assert_refused(&plain(), "a.r16", &[], Damaged, "0 bytes");
    assert_refused(&plain(), "a.raw", &[1; 9], Damaged, "16 bits");
    assert_refused(&plain(), "a.r16", &[1; 12], BadSetting, "a square");
    assert_refused(&plain().with_columns(4), "a.r16", &[1; 12], BadSetting, "rows of 4");
    assert_refused(&plain().with_columns(0), "a.r16", &[1; 12], BadSetting, "rows of 0");
    assert_refused(&plain().with_columns(3), "a.asc", GRID.as_bytes(), BadSetting, "only to .r16");
}

#[test]
fn heights_are_in_the_unit_of_the_projection() {
    let grid = "ncols 2 nrows 1 xllcorner 0 yllcorner 0 cellsize 10 1000 -32768";
    let vertical = format!(r#"{FEET},VERTCS["NAVD",VDATUM["N"],UNIT["Foot_US",0.3048006]]"#);
    for (projection, metres) in [("Zunits FEET\nUnits FEET", 305), (&vertical, 305), (FEET, 1000)] {
        let files = [("a.asc", grid.into()), ("a.prj", projection.into())];
        let land = read_folder(&plain().with_void_height(5.0), &files).unwrap().0;
        assert_eq!(samples(&land), [metres, 5], "{projection}");
    }
}

#[test]
fn raw_file_is_found_beside_an_archive_with_no_heights() {
    let files = [("a.r16", vec![7, 0]), ("docs.zip", super::files::zip(&[("a.txt", vec![1])]))];
    assert_eq!(samples(&read_folder(&plain(), &files).unwrap().0), [7]);
}
