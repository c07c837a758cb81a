//! The examples, as `cargo build --examples --features avian` has left them. They have Bevy's defaults, such as its render
//! thread and multisampling.

use std::{
    collections::HashSet,
    env,
    fs::{self, File},
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use bevy::{
    image::{CompressedImageFormats, ImageType},
    prelude::*,
};

/// A sky alone has a few colours, and land has more than this.
const COLOURS_OF_LAND: usize = 1000;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// It runs in `folder`, and logs to a file there.
fn example(name: &str, folder: &Path) -> Command {
    let built = env::current_exe().unwrap().ancestors().nth(2).unwrap().join("examples");
    let mut command = Command::new(built.join(name));
    command.current_dir(folder).stderr(File::create(folder.join("log")).unwrap());
    command
}

fn assert_no_fault_is_logged(folder: &Path) {
    let log = fs::read_to_string(folder.join("log")).unwrap();
    // Bevy 0.19 itself breaks these two rules of Vulkan in a window's first frames. A line of objects follows each message.
    let excused = [
        "VkPresentInfoKHR-pImageIndices-01430",
        "vkAcquireNextImageKHR-semaphore-01286",
        "objects: (",
    ];
    let mut faults = log.lines().filter(|it| it.contains("ERROR") || it.contains("panicked"));
    assert!(faults.all(|line| excused.iter().any(|it| line.contains(it))), "{log}");
}

fn shows_land(pixels: &[u8]) -> bool {
    pixels.chunks(4).collect::<HashSet<_>>().len() > COLOURS_OF_LAND
}

#[test]
fn minimal_has_at_most_thirty_lines() {
    assert!(include_str!("../../examples/minimal.rs").lines().count() <= 30);
}

#[test]
fn shot_saves_land_under_a_sky_and_exits() {
    let folder = tempfile::tempdir().unwrap();
    let status = example("shot", folder.path()).arg("view.png").status().expect("it is built");
    assert_no_fault_is_logged(folder.path());
    assert!(status.success());
    let (png, kind) =
        (fs::read(folder.path().join("view.png")).unwrap(), ImageType::Extension("png"));
    let image =
        Image::from_buffer(&png, kind, CompressedImageFormats::NONE, true, default(), default());
    let pixels = image.unwrap().data.unwrap();
    assert!(pixels[2] > pixels[0] && shows_land(&pixels[pixels.len() / 2..]));
}

#[test]
fn minimal_and_game_show_land_in_a_window() {
    for name in ["minimal", "game"] {
        let folder = tempfile::tempdir().unwrap();
        let mut xvfb = Command::new("Xvfb");
        xvfb.args("-displayfd 1 -nolisten tcp -screen 0 1280x720x24 -fbdir".split(' '));
        xvfb.arg(folder.path()).stderr(Stdio::null()).stdout(Stdio::piped());
        let mut xvfb = Running(xvfb.spawn().expect("Xvfb is needed"));
        let display =
            BufReader::new(xvfb.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let mut command = example(name, folder.path());
        command.env("DISPLAY", format!(":{display}")).env_remove("WAYLAND_DISPLAY");
        let (mut app, start) = (Running(command.spawn().expect("it is built")), Instant::now());
        // The screen's file begins with a header and a table of colours.
        while !shows_land(&fs::read(folder.path().join("Xvfb_screen0")).unwrap()[4096..]) {
            assert_no_fault_is_logged(folder.path());
            assert!(app.0.try_wait().unwrap().is_none(), "{name} has ended");
            assert!(start.elapsed() < Duration::from_secs(300), "{name} never shows land");
            thread::sleep(Duration::from_secs(1));
        }
        assert_no_fault_is_logged(folder.path());
    }
}
