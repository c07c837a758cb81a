//! The blocks and counts here were read from the files with other parsers.

use crate::run::{Folder, ends_with};
use crate::sample;

/// Imports a world, and checks its counts, some blocks, its levels, and a view down from `above`.
fn check(version: &str, counts: &str, blocks: [(&str, &str); 2], above: &str) {
    let folder = Folder::new();
    let mut import = folder.command("import minecraft --world w");
    let (summary, _) = ends_with(0, import.arg(sample(&format!("minecraft/{version}"))));
    assert!(summary.contains(&format!(" {counts}, 0 damaged")), "{summary}");
    for (position, name) in blocks {
        let found = folder.words(&format!("query --world w block {position}"));
        assert_eq!(found, format!("minecraft:{name}"), "{position}");
    }
    folder.succeeds("check --world w");

    let holes = |camera: &str| {
        folder.succeeds(&format!("shot --world w --out s.png --size 90x90 --view holes {camera}"));
        Vec::from_iter(folder.png("s.png").1.into_iter().map(|pixel| pixel == [255, 0, 255]))
    };
    assert!(
        !holes("--fov 10 --radius 2 --levels 2").contains(&true),
        "the start does not face the data"
    );
    // The first has several levels in view, and the second only a coarse one.
    for camera in ["~20 --fov 60", "600 --fov 4"] {
        let (height, flags) = camera.split_once(' ').unwrap();
        let camera = format!(
            "--pos {} --look 0,-90 --radius 1 --levels 5 {flags}",
            above.replace('Y', height)
        );
        assert!(!holes(&camera).contains(&true), "{camera}");
    }
}

#[test]
fn world_with_numeric_ids_has_its_blocks_and_no_holes() {
    let blocks = [("229,65,-53", "grass_block"), ("229,20,-53", "stone")];
    check("1.12.2", "105 imported, 0 unfinished", blocks, "229,Y,-32");
}

#[test]
fn world_of_1_16_has_its_blocks_and_no_holes() {
    let blocks = [("229,73,-149", "birch_leaves"), ("165,69,-69", "grass_block")];
    check("1.16", "253 imported, 0 unfinished", blocks, "229,Y,-88");
}

#[test]
fn world_with_heights_below_0_has_its_blocks_and_no_holes() {
    let blocks = [("165,62,43", "water"), ("165,-64,43", "bedrock")];
    check("1.19.4", "144 imported, 385 unfinished", blocks, "96,Y,96");
}
