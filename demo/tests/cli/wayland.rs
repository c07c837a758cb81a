//! The window under Weston, a Wayland compositor.

use std::{
    fs::File,
    process::{Command, Stdio},
};

use crate::{desktop::soon, run::*};

#[test]
#[ignore = "needs Weston; `scripts/test --all` runs it"]
fn window_opens_with_a_title_shows_frames_and_saves() {
    let folder = Folder::new();
    let mut weston = Command::new("weston");
    weston.args(["--backend=headless-backend.so", "--use-pixman", "--no-config", "--socket=test"]);
    weston.env("XDG_RUNTIME_DIR", folder.path("")).stderr(Stdio::null());
    let _weston = Running(weston.spawn().expect("weston is needed"));
    assert!(soon(|| folder.path("test").exists()), "weston does not start");

    let mut game = folder.command("play --validate --world w --radius 2 --levels 3 --size 320x200");
    game.env("XDG_RUNTIME_DIR", folder.path("")).env("WAYLAND_DISPLAY", "test");
    // libwayland then prints each request.
    game.env("WAYLAND_DEBUG", "client").stderr(File::create(folder.path("log")).unwrap());
    let mut game = Running(game.stdout(File::create(folder.path("out")).unwrap()).spawn().unwrap());
    let log = || String::from_utf8_lossy(&folder.read("log")).into_owned();
    let titles = || log().matches("set_title(\"Farvox  ").count();
    assert!(soon(|| titles() > 4 && log().matches(".attach(wl_buffer").count() > 30), "{}", log());
    // Weston, like GNOME, draws no frame, so the title bar is a surface of the window's own.
    assert!(log().contains("get_subsurface") && log().contains(", 320, 200, "));

    game.signal(libc::SIGTERM);
    assert!(soon(|| game.0.try_wait().unwrap().is_some()), "it does not close");
    assert_eq!(game.0.wait().unwrap().code(), Some(0), "{}", log());
    assert!(folder.read("out").starts_with(b"--pos "));
    folder.succeeds("check --world w");
}
