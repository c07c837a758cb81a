//! The real window, under Xvfb and a window manager, driven with keys and the mouse.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use crate::run::*;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Desktop {
    game: Running,
    _manager: Running,
    _server: Running,
    display: String,
    window: String,
    folder: Folder,
}

impl Desktop {
    fn open(folder: Folder, arguments: &str) -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args([
            "-displayfd",
            "1",
            "-screen",
            "0",
            "704x480x24",
            "-nolisten",
            "tcp",
            "-noreset",
        ]);
        xvfb.arg("-fbdir").arg(folder.path(""));
        let mut server = Running(
            xvfb.stderr(Stdio::null()).stdout(Stdio::piped()).spawn().expect("Xvfb is needed"),
        );
        let number =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");

        let mut openbox = Command::new("openbox");
        openbox.arg("--sm-disable");
        let manager = Running(
            openbox
                .env("DISPLAY", &display)
                .stdout(Stdio::null())
                .spawn()
                .expect("openbox is needed"),
        );

        let mut game =
            folder.command(&format!("play --validate --radius 2 --levels 3 {arguments}"));
        game.stdout(File::create(folder.path("out")).unwrap())
            .stderr(File::create(folder.path("log")).unwrap());
        let game = Running(game.env("DISPLAY", &display).spawn().unwrap());
        let mut desktop = Self {
            game,
            _manager: manager,
            _server: server,
            display,
            window: String::new(),
            folder,
        };
        desktop.until("the window manager", |d| !d.xdotool("get_num_desktops").is_empty());
        desktop.until("the first frames", |d| !d.xdotool("search --name Farvox.*pos").is_empty());
        desktop.window = desktop.xdotool("search --name Farvox.*pos");
        desktop.xdotool("windowactivate --sync WINDOW");
        desktop
    }

    fn xdotool(&self, arguments: &str) -> String {
        let mut command = Command::new("xdotool");

        command
            .args(arguments.replace("WINDOW", &self.window).split(' '))
            .env("DISPLAY", &self.display);
        String::from_utf8(command.output().expect("xdotool is needed").stdout)
            .unwrap()
            .trim()
            .into()
    }

    fn log(&self) -> String {
        String::from_utf8(self.folder.read("log")).unwrap()
    }

    fn until(&self, what: &str, done: impl Fn(&Self) -> bool) {
        assert!(soon(|| done(self)), "waited in vain for {what}:\n{}", self.log());
    }

    /// The title's numbers: the speed, x, y, z, yaw, pitch and the hour.
    fn title(&self) -> [f64; 7] {
        let title = self.xdotool("getwindowname WINDOW");
        let numbers = Vec::from_iter(title.split([' ', ',']).filter_map(|word| word.parse().ok()));
        numbers.try_into().unwrap_or_else(|_| panic!("the title is {title:?}:\n{}", self.log()))
    }

    /// Waits for two more titles, and so for frames, while W is held.
    fn goes_on(&self) {
        for _ in 0..2 {
            let before = self.title();
            self.until("another frame", |d| d.title() != before);
        }
    }

    /// Takes screenshot `number`, and returns its size and pixels.
    fn screenshot(&self, number: u32) -> ((u32, u32), Vec<[u8; 3]>) {
        let name = format!("farvox-{number:03}.png");
        self.xdotool("key F2");
        self.until("a screenshot", |d| d.log().contains(&name));
        self.folder.png(&name)
    }

    /// How many pixels of the whole screen pass `test`. Xvfb keeps them in a file of the XWD format.
    fn count_on_screen(&self, test: impl Fn([u8; 3]) -> bool) -> usize {
        let file = self.folder.read("Xvfb_screen0");
        let pixels = file[file.len() - 704 * 480 * 4..].as_chunks().0;
        pixels.iter().filter(|&&[blue, green, red, _]| test([red, green, blue])).count()
    }

    fn close(mut self, keys: &str) {
        self.xdotool(keys);
        assert!(soon(|| self.game.0.try_wait().unwrap().is_some()), "it does not close");
        assert!(self.game.0.wait().unwrap().success(), "{}", self.log());
        assert!(fs::read_to_string(self.folder.path("out")).unwrap().starts_with("--pos "));
    }
}

fn soon(mut done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !done() {
        if start.elapsed().as_secs() > 60 {
            return false;
        }
        thread::sleep(Duration::from_millis(40));
    }
    true
}

#[test]
fn keys_mouse_wheel_and_sliders_drive_the_window() {
    let desktop =
        Desktop::open(Folder::new(), "--generator flat --size 640x400 --pos 0,20,0 --look 0,0");
    desktop.xdotool("keydown w");
    desktop.until("W to move toward -Z", |d| d.title()[3] < -5.0);
    desktop.xdotool("keyup w keydown d keydown space");
    desktop
        .until("D and Space to move right and up", |d| d.title()[1] > 5.0 && d.title()[2] > 25.0);
    desktop.xdotool("keyup d keyup space mousemove_relative 100 50");
    desktop.until("the mouse to turn right and down", |d| {
        (5.0..90.0).contains(&d.title()[4]) && d.title()[5] < -2.0
    });
    desktop.xdotool("click 4");
    desktop.until("the wheel to add speed", |d| d.title()[0] > 60.0);

    let (size, shaded) = desktop.screenshot(1);
    desktop.xdotool("key 3");
    let (_, holes) = desktop.screenshot(2);
    assert!(size == (640, 400) && holes[0] == [255, 0, 255] && !shaded.contains(&holes[0]));

    desktop.xdotool("key 2 key 4 key 5 key F3 sleep 1");
    desktop.until("the radius slider to make a new world", |d| {
        d.xdotool("mousemove --window WINDOW 460 24 mousedown 1 sleep 0.7 mouseup 1 sleep 0.3");
        d.log().contains("now --radius")
    });
    desktop.xdotool("key F1");
    desktop.close("key F10");
}

#[test]
fn the_screen_shows_what_a_screenshot_has_and_then_the_overlay() {
    let camera = "--size 640x400 --pos 0,20,0 --look 0,-20";
    let desktop = Desktop::open(Folder::new(), &format!("--generator flat --view holes {camera}"));
    let mut number = 0;
    let shown = soon(|| {
        number += 1;
        let (_, pixels) = desktop.screenshot(number);
        let (sky, ground) = (pixels[0], pixels[pixels.len() - 1]);
        // The mouse's cursor covers a few hundred pixels of the screen.
        let same = |colour| {
            let count = pixels.iter().filter(|&&pixel| pixel == colour).count();
            count > 10_000
                && desktop.count_on_screen(|pixel| pixel == colour).abs_diff(count) < 1_000
        };
        sky != ground && same(sky) && same(ground)
    });
    assert!(shown, "the screen differs from every screenshot");

    let dark =
        |desktop: &Desktop| desktop.count_on_screen(|pixel| pixel.iter().all(|&value| value < 60));
    let before = dark(&desktop);
    desktop.xdotool("key 1 key F3");
    desktop.until("the overlay's dark panels", |d| dark(d) > before + 20_000);
    desktop.close("key F10");
}

#[test]
fn window_is_resized_minimised_restored_and_closed_while_the_world_streams() {
    let desktop = Desktop::open(Folder::new(), "--size 200x150 --pos 0,~30,0 --look 90,0 ");
    desktop.xdotool("keydown w");
    for (number, (width, height)) in (1..).zip([(333, 211), (1, 1), (160, 240)]) {
        desktop.xdotool(&format!("windowsize --sync WINDOW {width} {height}"));
        desktop.goes_on();
        assert_eq!(desktop.screenshot(number).0, (width, height));
    }
    desktop.xdotool("keyup w windowminimize --sync WINDOW sleep 0.5 windowactivate --sync WINDOW keydown w key F11");
    desktop.until("full screen", |d| d.xdotool("getwindowgeometry WINDOW").contains("704x480"));
    desktop.xdotool("key F11");
    desktop.goes_on();
    desktop.close("keyup w key alt+F4");
}

#[cfg(feature = "shaderc")]
#[test]
fn saved_shader_is_reloaded_and_a_broken_one_leaves_the_old() {
    let folder = Folder::new();
    for entry in fs::read_dir(farvox_shaders::Sources::FOLDER).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), folder.path("").join(entry.file_name())).unwrap();
    }
    let desktop = Desktop::open(folder, "--generator void --view holes --size 64x64 --shaders .");
    let path = desktop.folder.path("shade.frag");
    let green = fs::read_to_string(&path).unwrap().replace("vec3(1, 0, 1)", "vec3(0, 1, 0)");
    fs::write(&path, &green).unwrap();
    desktop.until("the reload", |d| d.log().contains("reloaded"));
    assert_eq!(desktop.screenshot(1).1[0], [0, 255, 0]);
    fs::write(&path, green + "nonsense").unwrap();
    desktop.until("the error", |d| d.log().contains("shade.frag:"));
    assert_eq!(desktop.screenshot(2).1[0], [0, 255, 0]);
    desktop.close("key F10");
}
