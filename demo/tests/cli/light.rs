//! `farvox query light`, and the light of the demo's own blocks.

use crate::run::*;

/// A flat world `w` with a sealed room from -20,-30,-20 to 20,-20,20, after these edits.
fn room_with(edits: &str) -> Folder {
    let folder = Folder::new();
    let lines = format!("fill -20,-30,-20 20,-20,20 air\n{edits}");
    ends_with(0, &mut folder.fed("edit --world w --generator flat -", lines.as_bytes()));
    folder
}

fn light(folder: &Folder, positions: &str) -> Vec<String> {
    let lines = folder.succeeds(&format!("query light --world w {positions}"));
    lines.lines().map(String::from).collect()
}

#[test]
fn generated_land_is_lit_above_and_dark_below_without_a_world() {
    let lines = Folder::new().succeeds("query light --generator flat 0,~0,0 -7.5,9000,3 0,-5,0");
    assert_eq!(Vec::from_iter(lines.lines()), ["15 0 0 0", "15 0 0 0", "0 0 0 0"]);
}

#[test]
fn flames_are_warm_and_fade_by_one_with_each_step() {
    for (name, own, across_the_border) in [
        ("torch", "0 14 12 9", "0 9 7 4"),
        ("wall_torch[facing=east]", "0 14 12 9", "0 9 7 4"),
        ("lantern[hanging=true]", "0 15 13 10", "0 10 8 5"),
    ] {
        let folder = room_with(&format!("set 1,-25,1 {name}"));
        let found = light(&folder, "1,-25,1 -1,-24,-1 16,-25,1");
        assert_eq!(found, [own, across_the_border, "0 0 0 0"], "{name}");
    }
}

#[test]
fn each_lamp_lights_its_own_channel_until_it_is_removed() {
    let folder = room_with("set 1,-25,0 red_lamp\nset 0,-25,2 green_lamp\nset -3,-25,0 blue_lamp");
    assert_eq!(light(&folder, "0,-25,0 1,-25,0"), ["0 14 13 12", "0 15 0 0"]);
    folder.succeeds("edit --world w set 0,-25,2 air");
    assert_eq!(light(&folder, "0,-25,0"), ["0 14 0 12"]);
}

#[test]
fn shaft_lets_the_sky_in_until_a_slab_closes_it() {
    let folder = room_with("fill 0,-19,0 0,-1,0 air");
    assert_eq!(light(&folder, "0,-30,0 -4,-30,0"), ["15 0 0 0", "11 0 0 0"]);
    folder.succeeds("edit --world w set 0,-1,0 stone_slab");
    assert_eq!(light(&folder, "0,-1,0 0,-2,0"), ["15 0 0 0", "0 0 0 0"]);
}

#[test]
fn missing_or_bad_position_is_refused() {
    let folder = Folder::new();
    for positions in ["", "1,2", "0,0,x", "0,9999999999,0"] {
        fails(2, &mut folder.command(&format!("query light {positions}")), &["X,Y,Z"]);
    }
}

#[test]
fn sealed_room_is_dark_unless_light_is_off_by_flag_or_by_file() {
    let folder = room_with("");
    let shot = "shot --world w --out a.png --report r.json --radius 2 --levels 1 --size 48x32 --pos 0,-25,0 \
        --time 12 --quality low";
    std::fs::write(folder.path("word.toml"), "light = \"off\"").unwrap();
    std::fs::write(folder.path("bool.toml"), "light = false").unwrap();
    for (options, is_on) in [
        ("", true),
        ("--light off", false),
        ("--config word.toml", false),
        ("--config bool.toml", false),
        ("--config bool.toml --light on", true),
    ] {
        folder.succeeds(&format!("{shot} {options}"));
        let brightest = folder.png("a.png").1.into_iter().flatten().max().unwrap();
        let ran = folder.report()["stages"]["light"]["ran"].as_u64().unwrap();
        assert_eq!((brightest < 20, ran > 0), (is_on, is_on), "{options}");
    }
    fails(2, &mut folder.command(&format!("{shot} --light dim")), &["on, off"]);
}
