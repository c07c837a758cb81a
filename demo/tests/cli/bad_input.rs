//! Each mistake ends with its cause and its remedy.

use std::{fs, thread};

use crate::run::*;

#[test]
fn every_number_refuses_nan_zero_and_huge_values() {
    let folder = Folder::new();
    let check = |option: &str, values: &[&str]| {
        let command = |value| folder.command(&format!("fly --renderer none {option} {value}"));
        // Side by side, since a build with Tracy is slow to start.
        thread::scope(|scope| {
            for mut command in values.iter().map(command) {
                scope.spawn(move || fails(2, &mut command, &[option, "give "]));
            }
        });
    };
    let positive = [
        "--radius",
        "--slices",
        "--threads",
        "--mesh-memory",
        "--fov",
        "--speed",
        "--seconds",
        "--fps",
        "--every",
    ];
    for option in positive.into_iter().chain(["--seed", "--levels", "--time", "--fade"]) {
        check(option, &["NaN", "inf", "-1", "1e300", "99999999999999999999999", "many"]);
    }
    positive.iter().for_each(|option| check(option, &["0"]));
    for (option, values) in [
        ("--size", &["0x0", "64x0", "100000x100000", "64", "NaNx4"][..]),
        ("--pos", &["NaN,0,0", "0,~inf,0", "1073741825,0,0", "0,0,-1e30", "1,2", "~1,2,3"]),
        ("--look", &["NaN,0", "0,91", "1e99,0", "5"]),
    ] {
        check(option, values);
    }
    fails(2, &mut folder.command("shot --out a.png --view sideways"), &["shaded, levels, holes"]);
    fails(2, &mut folder.command("fly --renderer none --frames f"), &["--frames"]);
}

#[test]
fn unwritable_output_fails_before_any_device_is_opened_and_harms_no_file() {
    let folder = Folder::new();
    fs::write(folder.path("old.png"), "old").unwrap();
    for arguments in [
        "shot --out missing/a.png",
        "shot --out .",
        "shot --out old.png --depth missing/a.pfm",
        "shot --out new.png --report old.png/r.json",
        "fly --report missing/r.json",
        "fly --plot missing/p.svg",
        "fly --frames old.png/frames",
    ] {
        let path = arguments.rsplit(' ').next().unwrap();
        fails(1, without_drivers(&mut folder.command(arguments)), &["cannot", path]);
    }
    fails(2, &mut folder.command("shot --out a --depth a"), &["rename one"]);
    assert_eq!(
        (folder.read("old.png"), fs::read_dir(folder.path("")).unwrap().count()),
        (b"old".to_vec(), 1)
    );
}

#[test]
fn what_the_machine_lacks_is_named_with_its_remedy() {
    let folder = Folder::new();
    fails(1, &mut folder.command(""), &["no display", "DISPLAY", "farvox shot"]);
    fails(1, without_drivers(&mut folder.command("shot --out a.png")), &["no suitable", "driver"]);
    fails(1, &mut folder.command("shot --out a.png --gpu abacus"), &["abacus", "choose", "0 "]);
    let mut no_layer = folder.command("shot --out a.png --validate");
    fails(
        1,
        no_layer.env("VK_LAYER_PATH", folder.path("")),
        &["validation layer is missing", "install"],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn missing_loader_full_disk_and_too_little_memory_are_named() {
    let folder = Folder::new();
    let mut limited = std::process::Command::new("sh");
    let script = "ulimit -v 2000000; exec \"$0\" fly --renderer none --radius 64 --levels 16";
    fails(
        1,
        limited.args(["-c", script, env!("CARGO_BIN_EXE_farvox")]),
        &["1.9 GiB", "lower --radius"],
    );

    let tiny = "--renderer none --generator void --radius 1 --levels 0 --seconds 0.01";
    fails(
        1,
        &mut folder.command(&format!("fly {tiny} --report /dev/full")),
        &["cannot write", "space"],
    );
    fs::write(folder.path("libvulkan.so.1"), "").unwrap();
    let others = std::env::var("LD_LIBRARY_PATH").unwrap_or_default();
    let libraries = format!("{}:{others}", folder.path("").display());
    fails(1, folder.command("info").env("LD_LIBRARY_PATH", &libraries), &["loader", "libvulkan1"]);
    ends_with(0, folder.command(&format!("fly {tiny}")).env("LD_LIBRARY_PATH", &libraries));
}

#[test]
fn two_spellings_of_one_output_are_refused() {
    let folder = Folder::new();
    fails(2, &mut folder.command("shot --out x.png --depth ./x.png"), &["two outputs", "x.png"]);
    assert!(!folder.path("x.png").exists());
}
