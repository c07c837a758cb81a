//! The open window: how it starts, and its frames.

mod input;
mod saving;

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use farvox_render_vk::{DeviceKind, GpuBuilder, Quality, Renderer};
use winit::{
    dpi::{LogicalSize, PhysicalSize, Size},
    event_loop::ActiveEventLoop,
    window::Window,
};

use super::{
    hands::Hands,
    others::Others,
    overlay::{Overlay, Subject},
    pilot::Pilot,
    player::Player,
};
use crate::{
    cli::Options,
    files, graphics,
    scene::{Pace, Scene},
    signals::Signals,
    source::{NewFile, Source},
    upgrade,
};

/// A stall, as when the window is dragged, must not throw the camera across the world.
const LONGEST_STEP: Duration = Duration::from_millis(250);
const TITLE_INTERVAL: Duration = Duration::from_millis(250);

pub struct Game {
    // The renderer waits for the device as it drops, so it comes before the overlay.
    renderer: Renderer,
    overlay: Overlay,
    window: Arc<Window>,
    scene: Scene,
    pilot: Pilot,
    hands: Hands,
    others: Option<Others>,
    options: Options,
    /// Whether the mouse turns the camera.
    looking: bool,
    /// Whether the Command or the Windows key is down.
    holds_super: bool,
    covered: bool,
    quit: bool,
    /// Saving has failed, and has yet to catch up.
    behind: bool,
    /// The player has been told that quitting would lose edits.
    warned: bool,
    last_frame: Instant,
    titled: Instant,
    #[cfg(feature = "shaderc")]
    watcher: super::reload::Watcher,
}

/// Lowers what the user has left at its default.
fn lower_defaults(options: &mut Options, device: &str) {
    let mut lowered = Vec::new();
    if options.radius.is_none() {
        options.radius = Some(3);
        lowered.push("--radius 3");
    }
    if options.size.is_none() {
        options.size = Some([768, 432]);
        lowered.push("--size 768x432");
    }
    if options.quality.is_none() {
        options.quality = Some(Quality::Low);
        lowered.push("--quality low");
    }
    if !lowered.is_empty() {
        log!(
            "note: {device} is a software device, so the defaults are lowered to {}",
            lowered.join(" ")
        );
    }
}

impl Game {
    pub fn new(
        event_loop: &ActiveEventLoop,
        mut options: Options,
        source: Source,
        gpu: &GpuBuilder,
        signals: &Signals,
    ) -> Result<Self> {
        // `--size` is in pixels. A default grows with the display's scale, as the overlay does.
        let is_in_pixels = options.size.is_some();
        let size = |options: &Options| match is_in_pixels {
            true => Size::from(PhysicalSize::<u32>::from(options.size())),
            false => Size::from(LogicalSize::<u32>::from(options.size())),
        };
        let window = Window::default_attributes().with_title("Farvox");
        let window = event_loop.create_window(window.with_inner_size(size(&options)));
        let window = Arc::new(window.context("cannot open a window; `farvox shot` needs none")?);
        let gpu = gpu.build_for_window(window.clone())?;
        let pace =
            if gpu.info().kind == DeviceKind::Software { Pace::Eager } else { Pace::RealTime };
        if pace == Pace::Eager {
            lower_defaults(&mut options, &gpu.info().name);
            // The size that the window manager grants is read at each frame.
            let _ = window.request_inner_size(size(&options));
        }
        graphics::fit_mesh_memory(&mut options, &gpu);
        #[cfg(feature = "shaderc")]
        let watcher = super::reload::Watcher::new(options.shaders.clone())?;
        let (is_new, player) = (source.is_new(), Player::load(source.save.as_ref()));
        let mut scene = Scene::new(&options, source, pace)?;
        scene.add_building_blocks();
        let new = NewFile::find(&options).filter(|_| is_new);
        let mut prepare = || {
            let renderer = graphics::renderer(&options, &gpu, scene.world.blocks())?;
            anyhow::Ok((scene.view(&options)?, renderer))
        };
        let (view, mut renderer) = match (prepare(), new) {
            (Err(error), Some(new)) => {
                drop(scene);
                new.discard();
                return Err(error);
            }
            (prepared, _) => prepared?,
        };
        // An upgrade can be long, and resumes after it is killed.
        signals.killing_during(|| upgrade::if_needed(scene.world.editor()))?;
        scene.troubles = Some(Vec::new());
        let (mut pilot, mut hands) = (Pilot::new(view), Hands::new(&scene.world));
        if let Some(player) = player {
            player.restore(&mut pilot, &mut hands, scene.world.blocks(), &options);
        }
        let mut game = Self {
            pilot,
            hands,
            others: scene.joined.as_ref().map(|_| Others::new(&mut renderer)).transpose()?,
            renderer,
            overlay: Overlay::new(&gpu, &window, gpu.window_format().expect("it has a window"))?,
            scene,
            #[cfg(feature = "shaderc")]
            watcher,
            window,
            options,
            looking: false,
            holds_super: false,
            covered: false,
            quit: false,
            behind: false,
            warned: false,
            last_frame: Instant::now(),
            titled: Instant::now(),
        };
        game.look(true);
        Ok(game)
    }

    pub fn request_frame(&self) {
        self.window.request_redraw();
    }

    pub fn wants_to_quit(&self) -> bool {
        self.quit
    }

    /// The options that lead back to this view.
    pub fn whereabouts(&self) -> String {
        let view = &self.pilot.view;
        let (x, y, z) = view.eye.into();
        format!(
            "--pos {x:.1},{y:.1},{z:.1} --look {:.1},{:.1} --time {:.2}",
            view.yaw, view.pitch, view.hour
        )
    }

    fn mention(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.overlay.tell(format!("{error:#}"));
        }
    }

    fn screenshot(&mut self) -> Result<PathBuf> {
        let mut names = (1..).map(|number| PathBuf::from(format!("farvox-{number:03}.png")));
        let path = names.find(|path| !path.exists()).expect("there is no last number");
        self.scene.update(self.pilot.view.eye, Some(&mut self.renderer))?;
        self.renderer
            .draw(&self.scene.framed(self.pilot.camera()), self.window.inner_size().into())?;
        files::write_png(&path, &self.renderer.capture()?, png::Compression::Balanced)?;
        Ok(path)
    }

    /// Moves and streams, and draws if that is wanted. Returns whether the window showed the frame.
    pub fn frame(&mut self, draw: bool) -> Result<bool> {
        let interval = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.pilot.step(&self.scene.world, interval.min(LONGEST_STEP).as_secs_f64());
        let outcome = self.hands.step(&mut self.scene.world, &self.pilot);
        self.mention(outcome);
        if self.pilot.holds_spyglass() {
            let Pilot { spyglass, view, .. } = &mut self.pilot;
            spyglass.aim(&mut self.scene.world, view, self.options.radius())?;
        }
        let viewer = self.pilot.view.eye;
        if let (Some(others), Some(joined)) = (&mut self.others, &self.scene.joined) {
            others.step(&joined.connection, &mut self.pilot, interval.as_secs_f64());
            others.draw(&mut self.renderer, viewer)?;
        }
        let sample = self.scene.update(viewer, Some(&mut self.renderer))?;
        self.show_troubles();
        #[cfg(feature = "shaderc")]
        if let Some(outcome) = self.watcher.poll(&mut self.renderer) {
            self.overlay.shaders_reloaded(outcome);
        }
        if self.titled.elapsed() >= TITLE_INTERVAL {
            self.titled = Instant::now();
            self.window.set_title(&format!(
                "Farvox  {:.0} blocks/s  {}",
                self.pilot.speed,
                self.whereabouts()
            ));
        }
        let size: [u32; 2] = self.window.inner_size().into();
        let is_hidden = self.covered || self.window.is_minimized() == Some(true);
        if !draw || is_hidden || size.contains(&0) {
            return Ok(false);
        }

        let view = self.scene.framed(self.pilot.camera());
        self.overlay.history.note(
            interval,
            &sample,
            self.renderer.take_stats().last(),
            &self.scene,
        );
        let arena_bytes = self.renderer.arena_bytes();
        let subject = Subject {
            scene: &self.scene,
            pilot: &mut self.pilot,
            hands: &mut self.hands,
            others: self.others.as_ref(),
            options: &self.options,
            arena_bytes,
            looking: self.looking,
        };
        let was_choosing = self.overlay.search.is_some();
        let wanted = self.overlay.lay_out(&self.window, subject)?;
        if was_choosing && self.overlay.search.is_none() {
            self.look(true);
        }
        self.window.pre_present_notify();
        let mut painted = Ok(());
        let shown = self.renderer.present_with(&view, size, |commands, extent| {
            painted = self.overlay.paint(commands, extent);
        })?;
        painted?;
        farvox_jobs::profile::frame_mark();

        if let Some(wanted) = wanted {
            match self.scene.rebuild(&wanted) {
                Ok(()) => {
                    self.overlay.tell(format!(
                        "now --radius {} --levels {} --slices {}",
                        wanted.radius(),
                        wanted.levels(),
                        wanted.slices
                    ));
                    self.options = wanted;
                }
                Err(error) => self.overlay.tell(format!("{error:#}")),
            }
        }
        Ok(shown)
    }
}
