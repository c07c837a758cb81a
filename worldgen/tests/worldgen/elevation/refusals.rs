//! Files that are refused.

use farvox_worldgen::ImportErrorKind::{self, *};
use farvox_worldgen::{ElevationEncoding, ElevationReader};
use fastrand::Rng;
use png::ColorType;

use super::files::{Tiff, Value, png, read};

pub fn assert_refused(
    reader: &ElevationReader,
    name: &str,
    bytes: &[u8],
    kind: ImportErrorKind,
    word: &str,
) {
    let error = read(reader, name, bytes).unwrap_err();
    let message = error.to_string();
    assert_eq!(error.kind(), kind, "{message}");
    assert!(message.contains(word) && message.contains(name), "{message}");
}

/// A grey PNG whose header claims `size`.
fn boastful_png(size: u32) -> Vec<u8> {
    let mut bytes = png(ColorType::Grayscale, 8, &[], &[1]);
    bytes[16..24].copy_from_slice([size.to_be_bytes(); 2].as_flattened());
    let checksum = crc32fast::hash(&bytes[12..29]);
    bytes[29..33].copy_from_slice(&checksum.to_be_bytes());
    bytes
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    let one = |sample| Tiff::new(1, 1, vec![vec![sample]]);
    let vast_tile = one(1).with(322, Value::Longs(vec![1 << 31])).shorts(323, &[16]);
    let wide_tile = one(1).with(322, Value::Longs(vec![1 << 27])).shorts(323, &[1]);
    let planes = Tiff::new(1, 1 << 31, vec![vec![1]]).shorts(278, &[1]);
    let planes = planes.shorts(277, &[2]).shorts(284, &[2]);
    for (name, bytes, kind, word) in [
        ("empty.png", vec![], WrongFormat, "not a PNG"),
        ("tile.hgt.zip", b"PK\x03\x04".to_vec(), Damaged, "Zip"),
        ("tile.7z", b"7z".to_vec(), WrongFormat, "unpack"),
        ("N44W072.hgt", vec![0; 2 * 1200 * 1200], Damaged, "2880000 bytes"),
        ("void.hgt", [0x80, 0].repeat(1201 * 1201), Empty, "void"),
        ("vast.png", boastful_png(1 << 30), TooLarge, "1073741824 × 1073741824"),
        ("thin.png", boastful_png(11_000), Damaged, "cannot hold"),
        ("colour.png", png(ColorType::Rgb, 8, &[], &[1, 2, 3]), Ambiguous, "ambiguous"),
        ("palette.png", png(ColorType::Indexed, 8, &[1, 2, 3], &[0]), Ambiguous, "ambiguous"),
        ("vast.tif", Tiff::new(u32::MAX, u32::MAX, vec![vec![1]]).bytes(), TooLarge, "4294967295"),
        ("thin.tif", Tiff::new(3000, 3000, vec![vec![1]]).bytes(), Damaged, "truncated"),
        ("short.tif", Tiff::new(3, 3, vec![vec![1]]).bytes(), Damaged, "truncated"),
        ("blank.tif", Tiff::new(4000, 4000, vec![vec![]]).bytes(), Empty, "void"),
        ("tile.tif", vast_tile.bytes(), WrongFormat, "512 MiB"),
        ("wide.tif", wide_tile.shorts(259, &[5]).bytes(), WrongFormat, "134217728 wide"),
        ("planes.tif", planes.bytes(), Damaged, "sizes"),
        ("lerc.tif", one(1).shorts(259, &[34887]).bytes(), WrongFormat, "gdal_translate"),
        ("deep.tif", one(-25_000).bytes(), TooLarge, "column 0, row 0 is at -25000 m"),
    ] {
        assert_refused(&ElevationReader::new(), name, &bytes, kind, word);
    }
    let folder = tempfile::tempdir().unwrap();
    let kind = |path: &std::path::Path| ElevationReader::new().read(path).unwrap_err().kind();
    assert_eq!([kind(folder.path()), kind(&folder.path().join("none.png"))], [WrongFormat, Io]);
}

#[test]
fn settings_that_do_not_suit_the_file_are_refused() {
    let (grey, reader) = (png(ColorType::Grayscale, 8, &[], &[7; 200]), ElevationReader::new);
    for (reader, word) in [
        (reader().with_spacing(0.0), "spacing is 0"),
        (reader().with_spacing(f64::NAN), "spacing is NaN"),
        (reader().with_spacing(6e6), "to 5395687"),
        (reader().with_snow_line(f64::INFINITY), "snow line"),
        (reader().with_range(0.0..=f64::NAN), "range"),
        (reader().with_encoding(ElevationEncoding::Terrarium), "red, green and blue"),
    ] {
        assert_refused(&reader, "grey.png", &grey, BadSetting, word);
    }
    let signed = Tiff::new(1, 1, vec![vec![1]]).bytes();
    assert_refused(&reader().with_range(0.0..=9.0), "a.tif", &signed, BadSetting, "unsigned");
    for (columns, len) in [(0, 0), (0, 4), (3, 4), (3, 0)] {
        assert_eq!(reader().read_samples(columns, vec![1.0; len]).unwrap_err().kind(), BadSetting);
    }
}

#[test]
fn encoding_plays_no_part_for_samples_in_memory() {
    let reader = ElevationReader::new().with_encoding(ElevationEncoding::Terrarium);
    assert_eq!(reader.read_samples(2, vec![1.0; 4]).unwrap().spacing().to_array(), [1.0; 2]);
}

#[test]
fn cut_files_are_refused_and_mutated_ones_never_panic() {
    let xml = r#"<Item sample="0" role="scale">2</Item>"#;
    let tiled = Tiff::new(3, 3, vec![vec![5; 4]; 8]).shorts(322, &[2]).shorts(323, &[2]);
    let tiled = tiled
        .shorts(277, &[2])
        .shorts(284, &[2])
        .shorts(338, &[2])
        .shorts(317, &[2])
        .shorts(259, &[5]);
    let strips = Tiff::new(2, 4, vec![vec![5; 4]; 2]).shorts(278, &[2]).shorts(259, &[1]);
    let files = [
        tiled.placed([0.01; 2], 40.0, &[[1024, 2], [4099, 9002]]).bytes(),
        strips.placed([9.0; 2], 4e6, &[[3072, 3857]]).with(42112, Value::Text(xml)).bytes(),
        png(ColorType::GrayscaleAlpha, 16, &[], &[1; 16]),
    ];
    let (reader, mut rng, folder) =
        (ElevationReader::new(), Rng::with_seed(1), tempfile::tempdir().unwrap());
    let read = |bytes: &[u8]| {
        std::fs::write(folder.path().join("file"), bytes).unwrap();
        reader.read(folder.path().join("file"))
    };
    let rounds = std::env::var("FARVOX_FUZZ").map_or(600, |rounds| rounds.parse().unwrap());
    for file in files {
        read(&file).unwrap();
        for len in 0..file.len() {
            assert!(read(&file[..len]).is_err(), "{len} of {} bytes", file.len());
        }
        for _ in 0..rounds {
            let mut bytes = file.clone();
            for _ in 0..rng.u8(1..4) {
                bytes[rng.usize(..file.len())] = [0, 1, 2, 3, 8, 255, rng.u8(..)][rng.usize(..7)];
            }
            if let Ok(land) = read(&bytes) {
                assert!(land.spawn().position().is_finite());
            }
        }
    }
}
