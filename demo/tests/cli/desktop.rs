//! A window under Xvfb and a window manager, driven with keys and the mouse.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use crate::run::*;

pub struct Desktop {
    game: Running,
    _manager: Running,
    _server: Running,
    display: String,
    window: String,
    pub folder: Folder,
}

impl Desktop {
    pub fn open(folder: Folder, arguments: &str) -> Self {
        let game = folder.command(&format!("play --validate --radius 2 --levels 3 {arguments}"));
        let desktop = Self::run(folder, game, "Farvox.*pos");
        // A key that is sent during the first frame can be lost.
        desktop.goes_on();
        desktop
    }

    /// Waits until the game's window has a title that matches `title`.
    pub fn run(folder: Folder, mut game: Command, title: &str) -> Self {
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

        // A window that opens before the manager is not given the focus.
        let desktops = || xdotool(&display, "get_num_desktops").parse().unwrap_or(0);
        assert!(soon(|| desktops() > 0), "openbox does not start");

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
        let search = format!("search --name {title}");
        desktop.until("the first frames", |d| !d.xdotool(&search).is_empty());
        desktop.window = desktop.xdotool(&search);
        desktop.xdotool("windowactivate --sync WINDOW");
        desktop
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        xdotool(&self.display, &arguments.replace("WINDOW", &self.window))
    }

    /// Makes the game's writes fail past `bytes` into a file, as they do on a full disk.
    pub fn limit_files(&self, bytes: libc::rlim_t) {
        let limit = libc::rlimit { rlim_cur: bytes, rlim_max: libc::RLIM_INFINITY };
        let (game, nowhere) = (self.game.0.id() as libc::pid_t, std::ptr::null_mut());
        // SAFETY: the call only reads `limit`.
        assert_eq!(unsafe { libc::prlimit(game, libc::RLIMIT_FSIZE, &limit, nowhere) }, 0);
    }

    /// Another `farvox` on this display.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.folder.command(arguments);
        command.env("DISPLAY", &self.display);
        command
    }

    pub fn log(&self) -> String {
        String::from_utf8(self.folder.read("log")).unwrap()
    }

    pub fn until(&self, what: &str, done: impl Fn(&Self) -> bool) {
        assert!(soon(|| done(self)), "waited in vain for {what}:\n{}", self.log());
    }

    /// The title's numbers: the speed, x, y, z, yaw, pitch and the hour.
    pub fn title(&self) -> [f64; 7] {
        self.numbers()
    }

    pub fn numbers<const N: usize>(&self) -> [f64; N] {
        let title = self.xdotool("getwindowname WINDOW");
        let numbers =
            Vec::from_iter(title.split([' ', ',', '[', ']']).filter_map(|word| word.parse().ok()));
        numbers.try_into().unwrap_or_else(|_| panic!("the title is {title:?}:\n{}", self.log()))
    }

    /// Waits for two more titles, and so for frames. The hour in the title moves on by itself.
    pub fn goes_on(&self) {
        for _ in 0..2 {
            let before = self.title();
            self.until("another frame", |d| d.title() != before);
        }
    }

    /// Takes screenshot `number`, and returns its size and pixels.
    pub fn screenshot(&self, number: u32) -> ((u32, u32), Vec<[u8; 3]>) {
        let name = format!("farvox-{number:03}.png");
        self.xdotool("key F2");
        self.until("a screenshot", |d| d.log().contains(&name));
        self.folder.png(&name)
    }

    /// Xvfb keeps its pixels in a file of the XWD format.
    fn screen(&self) -> Vec<[u8; 3]> {
        let file = self.folder.read("Xvfb_screen0");
        let pixels = file[file.len() - 704 * 480 * 4..].as_chunks().0;
        pixels.iter().map(|&[blue, green, red, _]| [red, green, blue]).collect()
    }

    /// How many pixels of the whole screen pass `test`.
    pub fn count_on_screen(&self, test: impl Fn([u8; 3]) -> bool) -> usize {
        self.screen().into_iter().filter(|&pixel| test(pixel)).count()
    }

    /// The rows of the screen that a window of this size covers. It moves the pointer.
    pub fn window_pixels(&self, width: usize, height: usize) -> Vec<Vec<[u8; 3]>> {
        let place = self.xdotool("mousemove --window WINDOW 0 100 getmouselocation");
        let mut numbers = place.split([' ', ':']).filter_map(|word| word.parse::<usize>().ok());
        let (x, y) = (numbers.next().unwrap(), numbers.next().unwrap() - 100);
        self.screen().chunks(704).skip(y).take(height).map(|row| row[x..][..width].into()).collect()
    }

    pub fn signal(&self, signal: libc::c_int) {
        self.game.signal(signal);
    }

    pub fn ends_with(&mut self, status: i32, keys: &str) {
        self.xdotool(keys);
        assert!(soon(|| self.game.0.try_wait().unwrap().is_some()), "it does not close");
        assert_eq!(self.game.0.wait().unwrap().code(), Some(status), "{}", self.log());
    }

    pub fn close(mut self, keys: &str) -> Folder {
        self.ends_with(0, keys);
        assert!(fs::read_to_string(self.folder.path("out")).unwrap().starts_with("--pos "));
        self.folder
    }
}

fn xdotool(display: &str, arguments: &str) -> String {
    let mut command = Command::new("xdotool");
    command.args(arguments.split(' ')).env("DISPLAY", display);
    String::from_utf8(command.output().expect("xdotool is needed").stdout).unwrap().trim().into()
}

pub fn soon(mut done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !done() {
        if start.elapsed().as_secs() > 60 {
            return false;
        }
        thread::sleep(Duration::from_millis(40));
    }
    true
}
