//! `farvox edit`, `query` and `--world`.

use std::{
    collections::HashMap,
    fs,
    io::{Write, pipe},
    thread,
};

use crate::run::*;

const FLAT: &str = "edit --world w --generator flat";

#[test]
fn set_fill_and_sphere_are_read_back_wherever_the_options_stand() {
    let folder = Folder::new();
    assert_eq!(
        folder.words("query block --generator flat -5,-1,-9 -5,-2,0 0,~0,0"),
        "grass stone air"
    );
    folder.succeeds(&format!("{FLAT} fill -30,5,-30 -33,0,-33 sand"));
    folder.succeeds("edit sphere -100,0,7 3 air --world w");
    folder.succeeds("--world w edit set -33,~0,-33 oak_log");
    folder.succeeds("edit --world w set 1073741823,900000,-1073741824 glass");
    let corners = "-30,5,-30 -33,0,-33 -29,5,-30 -33,0,-34 -30,6,-30";
    assert_eq!(folder.words(&format!("query block {corners} --world w")), "sand sand air air air");
    assert_eq!(
        folder.words(
            "query --world w block -100,-3,7 -100,-4,7 -98,-2,7 -98,-3,7 -33,6,-33 -33,~-1,-33"
        ),
        "air stone air stone oak_log oak_log"
    );
    assert_eq!(
        folder.words("query ground -33,-33 -100,7 -0.5,0 1073741823,-1073741824 --world w"),
        "6 -3 0 900001"
    );
    assert_eq!(folder.words("query ground 0,0 --generator void"), "none");
    folder.succeeds("check --world w");
    assert_eq!(folder.listing(), ["w"]);

    fs::create_dir(folder.path("d")).unwrap();
    fs::write(folder.path("d/c.toml"), "world = \"../w\"").unwrap();
    assert_eq!(folder.words("query block -31,1,-31 --config d/c.toml"), "sand");
}

#[test]
fn world_remembers_its_generator_and_its_seed() {
    let folder = Folder::new();
    let ground = |options| folder.words(&format!("query ground 0,0 -900,400 5000,70 {options}"));
    folder.succeeds("edit --world w --seed 7 set 9,900,9 stone");
    assert_eq!(ground("--world w"), ground("--seed 7"));
    assert_eq!(ground("--world w --seed 7 --generator terrain"), ground("--seed 7"));
    assert_ne!(ground("--world w"), ground(""));

    folder.succeeds("edit --world f --generator flat --seed 7 set 0,0,0 stone");
    folder.succeeds("check --world f --seed 7");
    fails(1, &mut folder.command("check --world f --seed 1"), &["seed is 7"]);
}

#[test]
fn lines_are_read_in_any_encoding_and_with_any_ends() {
    let text =
        "\u{FEFF}set 0,0,0 sand\r\n\r\n  # a note\nSET\t0, ~0, 0  dirt \rfill 1,0,0 1,1,0 snow";
    let wide = |bytes: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(bytes));
    for input in [text.into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
        let folder = Folder::new();
        let (out, _) = ends_with(0, &mut folder.fed(&format!("{FLAT} -"), &input));
        assert_eq!(out.lines().last(), Some("saved 5"));
        assert_eq!(folder.words("query block 0,0,0 0,1,0 1,1,0 --world w"), "sand dirt snow");
    }
}

#[test]
fn bad_line_is_named_and_only_those_before_it_are_saved() {
    for (line, complaint) in [
        (&b"set 1,0,0 stoen"[..], "`stone`"),
        (b"set 1 0 0 stone", "set X,Y,Z BLOCK"),
        (b"dig 1,0,0", "\"dig\""),
        (b"set 1,NaN,0 stone", "1,NaN,0"),
        (b"sphere 1,0,0 -1 stone", "radius"),
        (b"fill 1,0,0 999999,999999,999999 stone", "chunks"),
        (b"sphere 1073741824,0,0 5 stone", "outside the world"),
        (b"set 1,0,0 st\xF6ne", "UTF-8"),
    ] {
        for feed in [Folder::fed, Folder::piped] {
            let folder = Folder::new();
            let input = [b"set 0,0,0 sand\n\n", line, b"\nset 2,0,0 sand\nnonsense"].concat();
            let (out, error) = ends_with(1, &mut feed(&folder, &format!("{FLAT} -"), &input));
            assert!(error.contains("line 3") && error.contains(complaint), "{error}");
            assert_eq!(out.lines().last(), Some("saved 2"));
            assert_eq!(folder.words("query block 0,0,0 1,0,0 2,0,0 --world w"), "sand air air");
        }
    }

    let (folder, (reader, mut writer)) = (Folder::new(), pipe().unwrap());
    let endless = thread::spawn(move || while writer.write_all(&[b'x'; 4096]).is_ok() {});
    fails(1, folder.command(&format!("{FLAT} -")).stdin(reader), &["line 1", "4096"]);
    endless.join().unwrap();
    assert!(folder.listing().is_empty());
}

#[test]
fn lines_of_a_file_and_of_a_pipe_are_applied_in_order() {
    let (mut rng, mut text) = (fastrand::Rng::with_seed(2), String::new());
    let mut model = HashMap::new();
    for _ in 0..150 {
        let name = ["sand", "snow", "air"][rng.usize(..3)];
        let [x, y, z] = [rng.i32(-2..2), rng.i32(0..40), rng.i32(-2..2)];
        let column = model.iter().filter(|&(&(a, _, c), &it)| (a, c) == (x, z) && it != "air");
        let top = column.map(|(at, _)| at.1 + 1).max().unwrap_or(0);
        let (line, heights) = match rng.u8(..8) {
            0 => (format!("set {x},~0,{z} {name}\n"), top..top + 1),
            1 => ("# a note\n".into(), 0..0),
            2..5 => (format!("set {x},{y},{z} {name}\n"), y..y + 1),
            _ => (format!("fill {x},{},{z} {x},{y},{z} {name}\n", y + 9), y..y + 10),
        };
        text += &line;
        model.extend(heights.map(|y| ((x, y, z), name)));
    }
    let places = Vec::from_iter(model.keys().map(|(x, y, z)| format!("{x},{y},{z}"))).join(" ");
    for feed in [Folder::fed, Folder::piped] {
        let folder = Folder::new();
        let (out, _) = ends_with(0, &mut feed(&folder, &format!("{FLAT} -"), text.as_bytes()));
        assert_eq!(out.lines().last(), Some("saved 150"));
        let names = folder.succeeds(&format!("query block --world w {places}"));
        assert!(names.lines().eq(model.values().copied()));
    }
}

#[test]
fn lines_of_a_file_are_saved_together_unless_they_reach_too_far_for_one_edit() {
    let folder = Folder::new();
    let edit = |text: String| {
        ends_with(0, &mut folder.fed("edit --world w --generator void -", text.as_bytes())).0
    };
    let sets = (0..20_000).map(|n| format!("set {},{},0 stone\n", n % 200, n / 200));
    assert_eq!(edit(sets.collect()), "saved 20000\n");
    // Each of these has 15,625 chunks.
    let fills = (1..=9).map(|n| format!("fill {},0,0 {},799,799 air\n", 800 * n, 800 * n + 799));
    let out = edit(String::from_iter(fills) + "set 900,0,0 stone");
    assert_eq!(out.lines().last(), Some("saved 10"));
    assert_eq!(folder.words("query block --world w 199,99,0 900,0,0"), "stone stone");
}

#[test]
fn refused_command_neither_makes_nor_changes_a_file() {
    let folder = Folder::new();
    let edits = [
        (1, "edit set 0,0,0 cheese", "cheese"),
        (1, "edit sphere 0,0,0 1000000 air", "chunks"),
        (1, "edit fill -1e9,-1e9,-1e9 1e9,1e9,1e9 air", "over 10^19 chunks"),
        (2, "edit set 0,0 stone", "X,Y,Z"),
        (2, "edit set 0,0,2000000000 stone", "inside the world"),
        (2, "edit fill 0,0,0 stone", "fill X,Y,Z X,Y,Z BLOCK"),
        (1, "play", "no display"),
    ];
    let refuse = |cases: &[(i32, &str, &str)]| {
        for &(status, command, word) in cases {
            fails(status, &mut folder.command(&format!("{command} --world w")), &[word]);
        }
    };
    refuse(&edits);
    let readers = ["query block 0,0,0", "check", "check --repair", "shot --out a", "fly"];
    refuse(&readers.map(|command| (1, command, "w")));
    fails(2, &mut folder.command("edit set 0,0,0 stone"), &["--world"]);
    assert!(folder.listing().is_empty());

    folder.succeeds("edit --world w --seed 7 set 0,900,0 stone");
    let before = folder.read("w");
    refuse(&edits);
    refuse(&[
        (1, "edit --seed 1 set 0,0,0 stone", "seed is 7"),
        (1, "query block 0,0,0 --seed 8", "seed is 7"),
        (1, "play --generator flat", "generator is terrain"),
        (2, "shot --out ./w", "the world itself"),
    ]);
    folder.succeeds("check --world w");
    folder.succeeds("fly --world w --renderer none --radius 1 --levels 1 --seconds 0.01");
    assert!(folder.read("w") == before && folder.listing() == ["w"]);

    fs::write(folder.path("w"), "a shopping list\n".repeat(99)).unwrap();
    refuse(
        &["edit set 0,0,0 stone", "check --repair", "play"].map(|command| (1, command, "not a")),
    );
    assert!(
        folder.read("w") == "a shopping list\n".repeat(99).as_bytes() && folder.listing() == ["w"]
    );
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_and_options() {
    let folder = Folder::new();
    let script = folder.succeeds("completions bash")
        + "COMP_WORDS=(farvox check --re); COMP_CWORD=2; _farvox farvox --re check; echo ${COMPREPLY[@]}";
    fs::write(folder.path("script"), script).unwrap();
    assert_eq!(
        ends_with(0, std::process::Command::new("bash").arg(folder.path("script"))).0,
        "--repair\n"
    );
}
