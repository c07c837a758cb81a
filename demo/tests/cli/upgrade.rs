//! Worlds of format 1, which the first release wrote: what upgrades them, and what they come through.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::Stdio,
    thread,
    time::Instant,
};

use farvox::{Editor, Save};
use farvox_jobs::Pool;
use farvox_worldgen::Void;

use crate::{
    import::{pillar, region},
    run::*,
};

const NAMES: [&str; 3] = ["terrain", "minecraft", "elevation"];

/// A folder whose world `w` is the old world `name`.
pub fn with_old_world(name: &str) -> Folder {
    let worlds = Path::new(env!("CARGO_MANIFEST_DIR")).join("../worldgen/tests/worldgen/worlds");
    let folder = Folder::new();
    fs::copy(worlds.join(format!("format-1-{name}.farvox")), folder.path("w")).unwrap();
    folder
}

/// SQLite's `user_version`.
pub fn version(folder: &Folder) -> u32 {
    u32::from_be_bytes(folder.read("w").as_chunks().0[15])
}

/// Some blocks from where each of the old worlds was edited, and their attachments.
fn sample(folder: &Folder) -> (String, [Option<Vec<u8>>; 2]) {
    let columns =
        (0..400).flat_map(|y| ["9,Y,9", "-20,Y,0", "5,Y,4", "300,Y,330"].map(|it| (it, y)));
    let positions = Vec::from_iter(columns.map(|(it, y)| it.replace('Y', &y.to_string())));
    let blocks = folder.words(&format!("query block --world w 8,1500,8 {}", positions.join(" ")));
    let save = Save::open_read_only(folder.path("w")).unwrap();
    (blocks, ["note", "long"].map(|name| save.attachment(name).unwrap()))
}

/// Checks that the world is sound and has what `expected` has, before and after a writer finishes its
/// upgrade. A sound world's levels follow from its chunks, so they are those of any other upgrade.
fn assert_recovers(folder: &Folder, expected: &(String, [Option<Vec<u8>>; 2])) {
    folder.succeeds("check --world w");
    assert!(sample(folder) == *expected);
    folder.succeeds("edit --world w set 0,90000,0 air");
    assert_eq!(folder.words("check --repair --world w"), "nodes rebuilt: 0 w is sound");
    assert!(sample(folder) == *expected);
    assert_eq!((version(folder), folder.listing().len()), (2, 1));
}

#[test]
fn commands_that_read_or_are_refused_leave_an_old_world_as_it_is() {
    let folder = with_old_world("terrain");
    let before = folder.read("w");
    for command in
        ["check", "query ground 0,0", "fly --renderer none --seconds 0.1 --radius 1 --levels 2"]
    {
        folder.succeeds(&format!("{command} --world w"));
    }
    ends_with(0, &mut folder.fed("edit --world w -", b"# nothing\n"));
    for command in [
        "edit set 0,0,0 cheese",
        "edit fill 0,0,0 9999,9999,9999 air",
        "import minecraft none",
        "play",
    ] {
        let output = folder.command(&format!("{command} --world w")).output().unwrap();
        assert!(!output.status.success(), "{command}");
    }
    assert!(folder.read("w") == before);
}

#[test]
fn commands_that_write_upgrade_once_and_show_progress() {
    let commands = [
        "edit set 0,0,0 air",
        "edit -",
        "check --repair",
        "import vox a.vox --at 0,0,0",
        "import minecraft r.0.0.mca",
    ];
    for command in commands {
        let folder = with_old_world("minecraft");
        fs::write(folder.path("a.vox"), pillar()).unwrap();
        fs::write(folder.path("r.0.0.mca"), region(1, "a:b")).unwrap();
        let run =
            || ends_with(0, &mut folder.fed(&format!("{command} --world w"), b"set 0,0,0 air"));
        let (out, error) = run();
        assert!(error.contains("upgrading: 100%") && !out.contains("upgrad"), "{command}: {error}");
        assert_eq!(version(&folder), 2);
        assert!(!run().1.contains("upgrad"), "{command}");
        folder.succeeds("check --world w");
    }
}

#[test]
fn repair_counts_the_nodes_of_its_upgrade_as_the_library_does() {
    let (folder, pool) = (with_old_world("minecraft"), Pool::builder().build().unwrap());
    let save = Save::open(folder.path("w")).unwrap();
    let count = Editor::open(Void, Some(save), &pool).unwrap().repair().unwrap();
    assert!(count > 0);
    let out = with_old_world("minecraft").words("check --repair --world w");
    assert_eq!(out, format!("nodes rebuilt: {count} w is sound"));
}

#[test]
fn upgrade_survives_being_killed_at_any_moment() {
    let mut rng = fastrand::Rng::with_seed(15);
    for name in NAMES {
        let expected = sample(&with_old_world(name));
        // Starts a writer, and reads what it says up to `words`.
        let start = |folder: &Folder, words: &str| {
            let mut command = folder.command("check --repair --world w");
            let mut child =
                Running(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
            let mut lines = BufReader::new(child.0.stderr.as_mut().unwrap()).lines();
            lines.find(|line| line.as_ref().unwrap().contains(words));
            child
        };
        // It fits the moments to the machine.
        let started = Instant::now();
        drop(start(&with_old_world(name), "100%"));
        let duration = started.elapsed();
        for round in 0..6 {
            let folder = with_old_world(name);
            for words in ["note: upgrading", "upgrading: "].iter().cycle().skip(round).take(2) {
                let _child = start(&folder, words);
                thread::sleep(duration.mul_f64(rng.f64().powi(2) * 0.5));
            }
            assert_recovers(&folder, &expected);
        }
    }
}

#[cfg(unix)]
#[test]
fn upgrade_on_a_full_disk_is_an_error_and_loses_nothing() {
    for name in NAMES {
        let expected = sample(&with_old_world(name));
        // No room for the journal, and then room for it but not for writing all over the file.
        for kibibytes in [1, 24, 40] {
            let folder = with_old_world(name);
            let script =
                format!("ulimit -f {kibibytes}; exec \"$0\" edit --world w set 0,900,0 air");
            let mut limited = std::process::Command::new("bash");
            limited
                .args(["-c", &script, env!("CARGO_BIN_EXE_farvox")])
                .current_dir(folder.path(""));
            fails(1, &mut limited, &["the upgrade", "disk"]);
            assert_recovers(&folder, &expected);
        }
    }
}
