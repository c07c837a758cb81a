//! The files that commands write: whole or not at all, wherever their names lead.

use std::{
    fs::{self, Permissions},
    io::{Read, Seek},
    os::unix::fs::{PermissionsExt, symlink},
    process::Command,
};

use crate::run::*;

const FLY: &str = "fly --renderer none --generator void --radius 1 --levels 0 --seconds 0.01";
const SHOT: &str = "shot --generator flat --radius 1 --levels 0 --size 8x8 --view holes";

/// Runs the binary where no file can hold a byte.
fn with_no_room(folder: &Folder, arguments: &str) -> Command {
    let mut command = Command::new("bash");
    let script = format!("ulimit -f 0; exec \"$0\" {arguments}");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_farvox")]).current_dir(folder.path(""));
    command
}

#[test]
fn full_disk_leaves_no_new_file_and_keeps_an_old_one() {
    let flights = ["report", "plot"].map(|flag| format!("{FLY} --{flag} a"));
    for arguments in flights.into_iter().chain([format!("{SHOT} --out a")]) {
        let folder = Folder::new();
        fails(1, &mut with_no_room(&folder, &arguments), &["cannot write a"]);
        assert!(folder.listing().is_empty());
        fs::write(folder.path("a"), "old").unwrap();
        fails(1, &mut with_no_room(&folder, &arguments), &["cannot write a"]);
        assert!(folder.read("a") == b"old" && folder.listing() == ["a"]);
    }
}

#[test]
fn replaced_file_keeps_its_permissions_and_the_links_to_it() {
    let folder = Folder::new();
    let mode = |name| folder.path(name).metadata().unwrap().permissions().mode() & 0o777;
    fs::create_dir(folder.path("d")).unwrap();
    fs::write(folder.path("r.json"), "old".repeat(9999)).unwrap();
    let usual = mode("r.json");
    fs::set_permissions(folder.path("r.json"), Permissions::from_mode(0o604)).unwrap();
    symlink("../r.json", folder.path("d/link")).unwrap();
    folder.succeeds(&format!("{FLY} --report d/link --plot new"));
    assert!(folder.path("d/link").is_symlink() && folder.report()["frames"].is_u64());
    assert_eq!((mode("r.json"), mode("new"), folder.listing().len()), (0o604, usual, 3));

    // Only root can give a file away; for others the owner must stay all the same.
    _ = std::os::unix::fs::chown(folder.path("r.json"), Some(1234), Some(1234));
    let owner = || std::os::unix::fs::MetadataExt::uid(&folder.path("r.json").metadata().unwrap());
    let before = owner();
    fs::write(folder.path("new"), "old").unwrap();
    fs::hard_link(folder.path("new"), folder.path("twin")).unwrap();
    folder.succeeds(&format!("{FLY} --report r.json --plot new"));
    assert!(owner() == before && folder.read("twin").starts_with(b"<svg"));
}

#[test]
fn picture_goes_to_standard_output_whether_that_is_a_pipe_or_a_file() {
    let folder = Folder::new();
    let mut shot = folder.command(&format!("{SHOT} --out /dev/stdout --depth /dev/null"));
    let (piped, mut filed) = (shot.output().unwrap().stdout, Vec::new());
    let mut file = fs::File::create_new(folder.path("a.png")).unwrap();
    ends_with(0, shot.stdout(file.try_clone().unwrap()));
    file.rewind().and_then(|()| file.read_to_end(&mut filed)).unwrap();
    assert!(piped == filed && folder.png("a.png").0 == (8, 8));
}
