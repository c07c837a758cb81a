//! `--config`.

use std::fs;

use crate::run::*;

const FLY: &str = "fly --config c.toml --report r.json";
const SETTINGS: &str = "# Small.\nlevels = 2\nrenderer = 'none'\n\n  radius=3 # nodes\nseconds = 0.05\nspeed = 1_000\n\
    generator = \"void\"\nmesh_memory = 0x40\nmin-limits = true\npos = [-5, \"~2\", 1.5]\nsize = \"64x48\"\n\
    focus = [-90, 0, 9]\n";

#[test]
fn file_is_read_however_it_was_saved_and_flags_win() {
    let folder = Folder::new();
    let windows = format!("\u{FEFF}{}", SETTINGS.replace('\n', "\r\n"));
    let reversed = Vec::from_iter(SETTINGS.lines().rev()).join("\n");
    let wide = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [SETTINGS.into(), windows.into_bytes(), reversed.into_bytes(), wide] {
        fs::write(folder.path("c.toml"), bytes).unwrap();
        folder.succeeds(FLY);
        assert_eq!(folder.report()["view_distance_blocks"], 3 * 32 * 4);
        assert_eq!(folder.report()["blocks_flown"], 50.0);
    }
    for arguments in
        [format!("{FLY} --radius 1 --speed 20"), format!("--radius 1 {FLY} --speed 20")]
    {
        folder.succeeds(&arguments);
        assert_eq!(folder.report()["view_distance_blocks"], 32 * 4);
        assert_eq!(folder.report()["blocks_flown"], 1.0);
    }
}

#[test]
fn flag_turns_off_what_the_file_has_turned_on() {
    let folder = Folder::new();
    fs::write(folder.path("c.toml"), "min-limits = true").unwrap();
    let has_timestamps = |flags| {
        folder.succeeds(&format!("info --config c.toml {flags}")).contains("timestamps: yes")
    };
    assert_eq!(
        ["", "--min-limits=false", "--min-limits"].map(has_timestamps),
        [false, true, false]
    );
}

#[test]
fn mistake_is_reported_with_its_line_and_what_was_meant() {
    let folder = Folder::new();
    fails(1, &mut folder.command(FLY), &["cannot read c.toml"]);
    for (line, hint) in [
        ("raduis = 4", "nearest is `radius`"),
        ("Levels = 4", "nearest is `levels`"),
        ("radius = \"4\"", "without quotes"),
        ("radius = 4.5", "whole number from 1 to 64"),
        ("fov = nan", "from 1 to 170"),
        ("view = \"side\"", "shaded, levels, holes"),
        ("view = 3", "string"),
        ("view = levels", "view = \"levels\""),
        ("validate = \"yes\"", "true or false"),
        ("pos = [1, 2]", "X,Y,Z"),
        ("radius\u{A0}= 4", "U+00A0"),
        ("report = 'r.json'", "pass --report"),
        ("[world]", "top level"),
        ("mesh-memory = 8", "once"),
        ("mesh_memory = 8", "twice"),
    ] {
        fs::write(folder.path("c.toml"), format!("mesh-memory = 64\r\n\r\n{line}\r\n")).unwrap();
        fails(2, &mut folder.command(FLY), &["c.toml, line 3", hint]);
    }
}

/// Programs rely on these keys, and `api/` does not list them.
#[test]
fn every_setting_is_a_key() {
    let folder = Folder::new();
    let all = "world='w';seed=1;generator='flat';radius=1;levels=1;slices=1;threads=1;mesh-memory=8;\
        pos='0,1,0';look='0,0';fov=9;size='9x9';view='holes';time=1;quality='low';textures='t';cull='none';\
        gpu=0;validate=false;min-limits=true;route='climb';speed=1;seconds=1;fps=1;renderer='none';\
        cold=true;every=1;fade=0.5";
    fs::write(folder.path("c.toml"), all.replace(';', "\n")).unwrap();
    folder.succeeds("edit --config c.toml set 0,0,0 glass");
    assert!(folder.path("w").exists());
}
