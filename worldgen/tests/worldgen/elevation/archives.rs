//! Files in zip archives, gzip files and folders.

use farvox::Generator;
use farvox_worldgen::ElevationReader;
use farvox_worldgen::ImportErrorKind::*;

use super::files::{Tiff, asc, gzip, mutate, read, read_folder, samples, zip};
use super::refusals::assert_refused;

fn grid() -> Vec<u8> {
    asc([0..2, 0..1], |column, _| (7 + column) as f32)
}

#[test]
fn packed_tile_is_the_land_of_the_plain_one() {
    // Its first bytes are those of a gzip file.
    let tile = [vec![0x1f, 0x8b, 8, 0], [1, 44].repeat(1201 * 1201 - 2)].concat();
    let land = |name, bytes: &[u8]| read(&ElevationReader::new(), name, bytes).unwrap().identity();
    let download = zip(&[
        ("__MACOSX/L18/._N44W072.hgt", vec![0; 9]),
        ("L18/", vec![]),
        ("L18\\N44W072.HGT", tile.clone()),
        ("L18/n44w072.num", vec![0; 9]),
        ("preview.png", vec![0; 9]),
    ]);
    let plain = land("N44W072.hgt", &tile);
    assert_eq!(land("N44W072.SRTMGL3.hgt.zip", &download), plain);
    assert_eq!(land("order (1).ZIP", &zip(&[("a.zip", download)])), plain);
    assert_eq!(land("N44W072.hgt.gz", &gzip(&tile)), plain);
    assert_eq!(land("a.asc.gz", &grid()), land("a.asc", &grid()), "a browser may have unpacked it");
}

#[test]
fn files_beside_the_heights_are_passed_over_and_counted() {
    let tiff = |height| Tiff::new(1, 1, vec![vec![height]]).bytes();
    let aster = zip(&[("N44W072_dem.tif", tiff(900)), ("N44W072_num.tif", tiff(3))]);
    let files = [("a/b.zip", aster), ("README", vec![]), ("._b.zip", vec![1]), ("c.png", vec![])];
    let (land, report) = read_folder(&ElevationReader::new(), &files).unwrap();
    assert_eq!((samples(&land), report.tiles, report.other_files), (vec![900], 1, 3));
}

#[test]
fn names_in_an_archive_are_never_written() {
    let folder = tempfile::tempdir().unwrap();
    let (inner, absolute) = (folder.path().join("inner"), folder.path().join("absolute.asc"));
    std::fs::create_dir(&inner).unwrap();
    let archive = zip(&[("../up.asc", grid()), (absolute.to_str().unwrap(), grid())]);
    std::fs::write(inner.join("a.zip"), archive).unwrap();
    assert_eq!(samples(&ElevationReader::new().read(inner.join("a.zip")).unwrap()), [7, 8]);
    let count = |folder| std::fs::read_dir(folder).unwrap().count();
    assert_eq!([count(folder.path()), count(&inner)], [1, 1]);
}

#[test]
fn bad_archives_are_refused_with_their_cause() {
    let one = zip(&[("a.asc", grid())]);
    // Changes a field of the one entry in the archive's directory.
    let with = |offset: usize, value: &[u8]| {
        let mut bytes = one.clone();
        let at = bytes.windows(4).rposition(|four| four == b"PK\x01\x02").unwrap() + offset;
        bytes[at..at + value.len()].copy_from_slice(value);
        bytes
    };
    let nested = (0..3).fold(one.clone(), |inner, _| zip(&[("a.zip", inner)]));
    let mut crowd = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for n in 0..=1 << 16 {
        crowd.add_directory(n.to_string(), zip::write::SimpleFileOptions::default()).unwrap();
    }
    for (name, bytes, kind, word) in [
        ("cut.zip", one[..one.len() - 30].to_vec(), Damaged, "truncated"),
        ("cut.asc.gz", gzip(&grid())[..40].to_vec(), Damaged, "truncated"),
        ("sum.zip", with(16, &[0; 4]), Damaged, "sum.zip/a.asc"),
        ("locked.zip", with(8, &[1, 0]), WrongFormat, "unpack it first"),
        ("bzip.zip", with(10, &[12, 0]), WrongFormat, "unpack it first"),
        ("vast.zip", with(24, &(3_u32 << 30).to_le_bytes()), TooLarge, "1 GiB"),
        ("deep.zip", nested, TooLarge, "3 deep"),
        ("crowd.zip", crowd.finish().unwrap().into_inner(), TooLarge, "65536 files"),
        ("none.zip", zip(&[("notes.txt", grid())]), WrongFormat, "holds no file"),
        ("bell.zip", zip(&[("\x07.hgt", vec![1])]), Damaged, "bell.zip/?.hgt"),
    ] {
        assert_refused(&ElevationReader::new(), name, &bytes, kind, word);
    }
}

#[test]
fn mutated_archives_never_panic() {
    let archive = zip(&[("a.asc", grid()), ("a.prj", b"Units METERS".into())]);
    mutate("a.zip", &archive, &[0, 1, 255], &[]);
    mutate("a.asc.gz", &gzip(&grid()), &[0, 1, 255], &[]);
}
