//! `farvox play`: the event loop.

mod game;
mod hands;
mod overlay;
mod pilot;
#[cfg(feature = "shaderc")]
mod reload;
mod spyglass;

use std::{
    panic,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use farvox_render_vk::GpuBuilder;
use winit::{
    application::ApplicationHandler,
    event::{DeviceEvent, DeviceId, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    window::WindowId,
};

use self::game::Game;
use crate::{
    cli::Options,
    files,
    source::{Access, Source},
};

/// How often the world is updated while the window shows nothing.
const HIDDEN_INTERVAL: Duration = Duration::from_millis(50);

struct App {
    options: Options,
    /// Until the game takes it.
    source: Option<Source>,
    gpu: GpuBuilder,
    game: Option<Game>,
    /// When to try again, after a frame that could not be shown.
    retry: Option<Instant>,
    result: Result<()>,
}

fn event_loop() -> Result<EventLoop<()>> {
    // winit panics when the keyboard library of X11 is missing.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| ()));
    let opened = panic::catch_unwind(EventLoop::new);
    panic::set_hook(hook);
    let offscreen = "`farvox shot` and `farvox fly` need none";
    match opened {
        Ok(Ok(event_loop)) => Ok(event_loop),
        Ok(Err(error)) => {
            let error = error.to_string();
            // What comes before is the place in winit's source.
            let cause = error.split_once(": ").map_or(&*error, |(_, cause)| cause);
            Err(anyhow!(
                "no display could be opened ({cause}); set DISPLAY or WAYLAND_DISPLAY. {offscreen}"
            ))
        }
        Err(_) => Err(anyhow!(
            "a library for windows is missing; install it (Debian: libxkbcommon-x11-0, libxcursor1, libxi6). {offscreen}"
        )),
    }
}

pub fn run(options: Options, gpu: GpuBuilder) -> Result<()> {
    let source = Some(Source::open(&options, Access::Create)?);
    let mut app = App { options, source, gpu, game: None, retry: None, result: Ok(()) };
    let ran = event_loop()?.run_app(&mut app);
    app.result?;
    Ok(ran?)
}

impl App {
    fn fail_on(&mut self, result: Result<()>, event_loop: &ActiveEventLoop) {
        if result.is_err() {
            self.result = result;
            event_loop.exit();
        }
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop) {
        let Some(game) = &mut self.game else { return };
        let result = game
            .frame()
            .map(|shown| self.retry = (!shown).then(|| Instant::now() + HIDDEN_INTERVAL));
        self.fail_on(result, event_loop);
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(source) = self.source.take() {
            let started = Game::new(event_loop, self.options.clone(), source, &self.gpu);
            let result = started.map(|game| self.game = Some(game));
            self.fail_on(result, event_loop);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.game) {
            (WindowEvent::Destroyed, _) => event_loop.exit(),
            (WindowEvent::RedrawRequested, _) if !event_loop.exiting() => self.frame(event_loop),
            (event, Some(game)) => {
                game.event(&event);
                if game.wants_to_quit() {
                    event_loop.exit();
                }
            }
            (_, None) => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (DeviceEvent::MouseMotion { delta }, Some(game)) = (event, &mut self.game) {
            game.mouse_moved(delta);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        // A hidden window may never be asked to redraw, so its frames run on a timer.
        if self.retry.is_some_and(|time| time <= Instant::now()) && !event_loop.exiting() {
            self.frame(event_loop);
        }
        event_loop.set_control_flow(self.retry.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        if let (None, Some(game)) = (self.retry, &self.game) {
            game.request_frame();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The swapchain has to go while the display is still open.
        if let Some(game) = self.game.take() {
            let saved = game.save().context("the last changes could not be saved");
            match (&self.result, saved) {
                (Ok(()), saved) => self.result = saved.and(files::print(&game.whereabouts())),
                (Err(_), Err(error)) => log!("error: {error:#}"),
                (Err(_), Ok(())) => {}
            }
        }
    }
}
