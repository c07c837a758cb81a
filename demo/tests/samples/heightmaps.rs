//! The heights here were read from the files with other parsers.

use crate::run::{Folder, ends_with, fails};
use crate::sample;

/// Makes the world `w`, and returns the summary.
fn import(folder: &Folder, file: &str, flags: &str) -> String {
    let mut command = folder.command(&format!("import heightmap --world w {flags}"));
    ends_with(0, command.arg(sample(&format!("heightmaps/{file}")))).0
}

/// `query` of the ground at each sample.
fn ground(folder: &Folder, spacing: [f64; 2], samples: &[[u16; 2]]) -> Vec<i32> {
    let place = |sample: &[u16; 2]| {
        let [x, z] = [0, 1].map(|axis| (f64::from(sample[axis]) * spacing[axis]).floor());
        format!(" {x},{z}")
    };
    let places: String = samples.iter().map(place).collect();
    let answers = folder.succeeds(&format!("query --world w ground{places}"));
    answers.lines().map(|line| line.parse().unwrap()).collect()
}

fn assert_has(summary: &str, parts: [&str; 3]) {
    assert!(parts.iter().all(|part| summary.contains(part)), "{summary}");
}

#[test]
fn mount_washington_has_its_heights_and_no_holes() {
    let folder = Folder::new();
    let summary = import(&folder, "N44W072.hgt", "");
    assert_has(&summary, ["1201 × 1201", "115.0 to 1908.0 m", "66.275 blocks along x, 92.602"]);
    assert_eq!(ground(&folder, [66.275, 92.602], &[[836, 875], [0, 0]]), [1908, 415]);

    let view = "--size 160x90 --radius 3 --view holes --look 30,-65";
    folder.succeeds(&format!("shot --world w --out s.png {view}"));
    assert!(!folder.png("s.png").1.contains(&[255, 0, 255]));
}

#[test]
fn fuji_needs_its_encoding_has_its_height_and_can_be_edited() {
    let (folder, file) = (Folder::new(), "fuji-terrain-rgb.png");
    let mut unsaid = folder.command("import heightmap --world w");
    fails(2, unsaid.arg(sample("heightmaps").join(file)), &["ambiguous", "--encoding"]);
    let summary = import(&folder, file, "--encoding terrain-rgb --spacing 62");
    assert_has(&summary, ["512 × 512", "13.7 to 3751.0 m", "62 blocks along x"]);
    assert_eq!(ground(&folder, [62.0; 2], &[[308, 178]]), [3751]);
    assert_eq!(folder.succeeds("query --world w block 19096,3750,11036"), "snow\n");

    folder.succeeds("edit --world w fill 19080,3720,11020 19120,3760,11060 air");
    assert_eq!(ground(&folder, [62.0; 2], &[[308, 178]]), [3720]);
    folder.succeeds("check --world w");
}

#[test]
fn the_whole_earth_has_its_highest_and_its_deepest_sample() {
    for (flags, spacing) in [("", [111_319.491, 110_574.276]), ("--spacing 100", [100.0; 2])] {
        let folder = Folder::new();
        let summary = import(&folder, "etopo1-1deg.tif", flags);
        assert_has(&summary, ["361 × 181", "-9200.0 to 5855.0 m", &spacing[0].to_string()]);
        assert_eq!(ground(&folder, spacing, &[[268, 62], [322, 56]]), [5855, -9200]);
    }
}
