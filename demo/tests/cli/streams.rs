//! Standard error and standard output that are closed or full.

use std::{fs, io, process::Stdio};

use crate::{import::region, run::*, upgrade::with_old_world};

/// A pipe whose reader has gone.
fn closed() -> Stdio {
    io::pipe().unwrap().1.into()
}

#[cfg(target_os = "linux")]
fn full() -> Stdio {
    fs::File::options().write(true).open("/dev/full").unwrap().into()
}

#[test]
fn commands_finish_with_their_usual_status_whatever_becomes_of_standard_error() {
    for stream in [
        closed,
        #[cfg(target_os = "linux")]
        full,
    ] {
        // The upgrade and the import both log their progress.
        let folder = with_old_world("minecraft");
        fs::write(folder.path("r.9.9.mca"), region(2, "a:b")).unwrap();
        for (status, command) in [
            (0, "import minecraft r.9.9.mca --world w"),
            (0, "check --repair --world w"),
            (1, "check --world r.9.9.mca"),
            (1, "edit set 0,0,0 cheese --world w"),
            (2, "edit set 0,0 air --world w"),
            (2, "--no-such-option"),
        ] {
            ends_with(status, folder.command(command).stderr(stream()));
        }
        assert_eq!(folder.words("query block 4624,64,4608 --world w"), "a:b");
    }
}
