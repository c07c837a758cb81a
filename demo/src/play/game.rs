//! The open window: its input and its frames.

use std::{
    path::PathBuf,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use farvox_render_vk::{DeviceKind, GpuBuilder, Mode, Quality, Renderer};
use winit::{
    dpi::PhysicalSize,
    event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent},
    event_loop::ActiveEventLoop,
    keyboard::{KeyCode, PhysicalKey},
    window::{CursorGrabMode, Fullscreen, Window},
};

use super::{
    overlay::{Overlay, Subject},
    pilot::Pilot,
};
use crate::{
    cli::Options,
    files, graphics,
    scene::{Land, Pace, Scene},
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
    options: Options,
    pace: Pace,
    /// Whether the mouse turns the camera.
    looking: bool,
    covered: bool,
    quit: bool,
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
        eprintln!(
            "note: {device} is a software device, so the defaults are lowered to {}",
            lowered.join(" ")
        );
    }
}

impl Game {
    pub fn new(
        event_loop: &ActiveEventLoop,
        mut options: Options,
        gpu: &GpuBuilder,
    ) -> Result<Self> {
        let size = PhysicalSize::<u32>::from(options.size());
        let window = event_loop
            .create_window(Window::default_attributes().with_title("Farvox").with_inner_size(size));
        let window = Arc::new(window.context("cannot open a window; `farvox shot` needs none")?);
        let gpu = gpu.build_for_window(window.clone())?;
        let pace =
            if gpu.info().kind == DeviceKind::Software { Pace::Eager } else { Pace::RealTime };
        if pace == Pace::Eager {
            lower_defaults(&mut options, &gpu.info().name);
            // The size that the window manager grants is read at each frame.
            let _ = window.request_inner_size(PhysicalSize::<u32>::from(options.size()));
        }
        graphics::fit_mesh_memory(&mut options, &gpu);
        let mut land = Land::new(&options)?;
        let mut game = Self {
            pilot: Pilot::new(land.view(&options)?),
            renderer: graphics::renderer(&options, &gpu, &land.blocks)?,
            overlay: Overlay::new(&gpu, &window, gpu.window_format().expect("it has a window"))?,
            scene: Scene::new(&options, land, pace)?,
            #[cfg(feature = "shaderc")]
            watcher: super::reload::Watcher::new(options.shaders.clone())?,
            window,
            options,
            pace,
            looking: false,
            covered: false,
            quit: false,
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

    fn look(&mut self, on: bool) {
        self.looking = on;
        self.window.set_cursor_visible(!on);
        // X11 can only confine and macOS only lock. Where neither works, the mouse still turns.
        let modes = if on {
            &[CursorGrabMode::Locked, CursorGrabMode::Confined][..]
        } else {
            &[CursorGrabMode::None]
        };
        modes.iter().any(|&mode| self.window.set_cursor_grab(mode).is_ok());
    }

    pub fn mouse_moved(&mut self, delta: (f64, f64)) {
        if self.looking {
            self.pilot.turn(delta);
        }
    }

    pub fn event(&mut self, event: &WindowEvent) {
        let taken = self.overlay.event(&self.window, event, self.looking);
        match *event {
            // Raw motion goes on arriving without the focus.
            WindowEvent::Focused(focused) => {
                self.look(focused && !self.overlay.shows_panels);
                self.pilot.release_keys();
            }
            WindowEvent::Occluded(covered) => self.covered = covered,
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, repeat: false, .. },
                is_synthetic: false,
                ..
            } => {
                let pressed = state.is_pressed() && !taken;
                self.pilot.key(key, pressed);
                if pressed {
                    self.command(key);
                }
            }
            WindowEvent::MouseInput { state, button: MouseButton::Left, .. }
                if state.is_pressed() && !taken =>
            {
                self.look(true)
            }
            WindowEvent::MouseWheel { delta, .. } if !taken => self.pilot.scroll(match delta {
                MouseScrollDelta::LineDelta(_, lines) => lines.into(),
                MouseScrollDelta::PixelDelta(pixels) => pixels.y / 50.0,
            }),
            _ => {}
        }
    }

    fn command(&mut self, key: KeyCode) {
        let view = &mut self.pilot.view;
        match key {
            KeyCode::Escape => self.look(false),
            KeyCode::F1 | KeyCode::KeyH => self.overlay.shows_help ^= true,
            KeyCode::F3 | KeyCode::KeyO => {
                self.overlay.shows_panels ^= true;
                self.scene.pool.record_timeline(self.overlay.shows_panels);
                self.look(!self.overlay.shows_panels);
            }
            KeyCode::Digit1 => view.mode = Mode::Shaded,
            KeyCode::Digit2 => view.mode = Mode::Levels,
            KeyCode::Digit3 => view.mode = Mode::Holes,
            KeyCode::Digit4 => view.wireframe ^= true,
            KeyCode::Digit5 => view.frozen_culling ^= true,
            KeyCode::KeyT => self.pilot.sun_moves ^= true,
            KeyCode::F2 | KeyCode::KeyP => match self.screenshot() {
                Ok(path) => self.overlay.tell(format!("saved {}", path.display())),
                Err(error) => self.overlay.tell(format!("no screenshot: {error:#}")),
            },
            KeyCode::F11 => {
                self.window.set_fullscreen(
                    self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)),
                );
            }
            KeyCode::F10 => self.quit = true,
            _ => {}
        }
    }

    fn screenshot(&mut self) -> Result<PathBuf> {
        let mut names = (1..).map(|number| PathBuf::from(format!("farvox-{number:03}.png")));
        let path = names.find(|path| !path.exists()).expect("there is no last number");
        self.scene.update(self.pilot.view.eye, Some(&mut self.renderer))?;
        self.renderer.draw(&self.scene.framed(self.pilot.view), self.window.inner_size().into())?;
        files::write_png(&path, &self.renderer.capture()?, png::Compression::Balanced)?;
        Ok(path)
    }

    /// Moves, streams and draws. Returns whether the window showed the frame.
    pub fn frame(&mut self) -> Result<bool> {
        let interval = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.pilot.step(interval.min(LONGEST_STEP).as_secs_f64());
        let viewer = self.pilot.view.eye;
        let sample = self.scene.update(viewer, Some(&mut self.renderer))?;
        // Slow frames would starve the workers, so streaming gets a share of each one's time.
        while self.pace == Pace::Eager
            && !self.scene.world.is_idle()
            && self.last_frame.elapsed() < interval.min(LONGEST_STEP) / 2
        {
            thread::sleep(Duration::from_millis(1));
            self.scene.update(viewer, Some(&mut self.renderer))?;
        }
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
        if self.covered || size.contains(&0) || self.window.is_minimized() == Some(true) {
            return Ok(false);
        }

        let view = self.scene.framed(self.pilot.view);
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
            options: &self.options,
            arena_bytes,
        };
        let wanted = self.overlay.lay_out(&self.window, subject)?;
        self.window.pre_present_notify();
        let mut painted = Ok(());
        let shown = self.renderer.present_with(&view, size, |commands, extent| {
            painted = self.overlay.paint(commands, extent);
        })?;
        painted?;
        farvox_jobs::profile::frame_mark();

        if let Some(wanted) = wanted {
            match self.scene.rebuild(&wanted, self.pace) {
                Ok(()) => {
                    self.renderer.clear();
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
