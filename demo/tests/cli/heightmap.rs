//! `farvox import heightmap`.

use std::fs;

use crate::run::{Folder, fails};

/// A folder with `map.PNG`, of 3 × 2 grey levels, and `colour.png`, of the same bytes.
fn with_maps() -> Folder {
    let folder = Folder::new();
    for (name, columns, colour) in
        [("map.PNG", 3, png::ColorType::Grayscale), ("colour.png", 1, png::ColorType::Rgb)]
    {
        let mut encoder =
            png::Encoder::new(fs::File::create(folder.path(name)).unwrap(), columns, 2);
        encoder.set_color(colour);
        encoder.write_header().unwrap().write_image_data(&[0, 100, 255, 40, 60, 20]).unwrap();
    }
    folder
}

#[test]
fn imported_world_has_the_heights_without_its_source_and_starts_with_land_in_view() {
    let folder = with_maps();
    let summary =
        folder.succeeds("import heightmap map.PNG --world w --spacing 90.5 --range -50,460");
    assert!(summary.contains("3 × 2") && summary.contains("-50.0 to 460.0 m"), "{summary}");
    fs::remove_file(folder.path("map.PNG")).unwrap();
    let heights = folder.succeeds("query --world w ground 0,0 90,0 181,0 0,90 181,90");
    assert_eq!(heights, "-50\n150\n460\n30\n-10\n");

    folder.succeeds("shot --world w --out s.png --depth s.pfm --size 33x33 --radius 2 --levels 3");
    let depths = folder.read("s.pfm");
    let middle =
        f32::from_le_bytes(depths.as_rchunks().1.rchunks(33 * 33).next().unwrap()[16 * 34]);
    assert!((10.0..400.0).contains(&middle), "the middle of the picture is {middle} away");
}

#[test]
fn refused_import_makes_no_world_and_leaves_an_existing_one_as_it_was() {
    let folder = with_maps();
    fs::write(folder.path("cut.hgt"), [0; 1000]).unwrap();
    for (status, arguments, words) in [
        (2, "colour.png", ["ambiguous", "--encoding"]),
        (2, "map.PNG --encoding terrarium", ["map.PNG", "red, green and blue"]),
        (2, "map.PNG --spacing -3", ["--spacing", "0.001"]),
        (2, "map.PNG --range 5", ["--range", "LOW,HIGH"]),
        (1, "colour.png --encoding terrain-rgb", ["column 0, row 1", "encoding"]),
        (2, "map.PNG --generator flat", ["--generator", "leave out"]),
        (1, "cut.hgt", ["cut.hgt", "truncated"]),
        (1, "none.tif", ["none.tif", "cannot import"]),
    ] {
        fails(
            status,
            &mut folder.command(&format!("import heightmap --world w {arguments}")),
            &words,
        );
        assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 3, "after {arguments}");
    }
    folder.succeeds("edit --world w set 0,0,0 stone");
    let before = folder.read("w");
    fails(1, &mut folder.command("import heightmap map.PNG --world w"), &["already exists"]);
    assert!(folder.read("w") == before);
}
