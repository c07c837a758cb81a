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

    folder.succeeds("edit --world w set 0,0,0 stone_slab[type=top]");
    assert_eq!(folder.succeeds("query --world w state 0,0,0"), "stone_slab[type=top]\n");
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

#[test]
fn tiles_make_one_world_with_sea_where_one_is_missing() {
    let folder = Folder::new();
    fs::create_dir(folder.path("more")).unwrap();
    for (name, [x, y], heights) in [
        ("a.asc", [0, 100], "10 20 30 40"),
        ("more/b.asc", [100, 100], "50 60 70 80"),
        ("more/c.asc", [100, 0], "90 91 92 93"),
        ("more/notes.txt", [0, 0], "1 1 1 1"),
    ] {
        let header = format!("ncols 2\nnrows 2\nxllcorner {x}\nyllcorner {y}\ncellsize 50");
        fs::write(folder.path(name), format!("{header}\n{heights}\n")).unwrap();
    }
    let summary = folder.succeeds("import heightmap more a.asc --world w");
    let parts = ["tiles: 3; 25.0%", "passed over: 1", "4 × 4"];
    assert!(parts.iter().all(|part| summary.contains(part)), "{summary}");
    fs::remove_dir_all(folder.path("more")).unwrap();
    folder.succeeds("edit --world w set 150,93,150 stone");
    assert_eq!(folder.words("query --world w ground 0,0 50,0 100,0 150,150"), "10 20 50 94");
    assert_eq!(folder.words("query --world w block 0,-1,150"), "solid_water");
    folder.succeeds("check --world w");
    folder.succeeds("fly --world w --renderer none --seconds 0.1 --radius 2 --levels 2");
    assert_eq!(folder.listing().len(), 2, "{:?}", folder.listing());
}

#[test]
fn raw_file_is_read_as_the_options_say() {
    let folder = Folder::new();
    fs::write(folder.path("a.raw"), [0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 1, 6]).unwrap();
    fails(2, &mut folder.command("import heightmap a.raw --world w"), &["square", "columns"]);
    folder.succeeds("import heightmap a.raw --world w --columns 3 --big-endian --flip-rows");
    assert_eq!(folder.words("query --world w ground 0,0 2,0 0,1"), "4 262 1");
}
