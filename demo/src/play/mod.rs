//! `farvox play`: the event loop.

mod game;
mod hands;
mod landing;
mod others;
mod overlay;
mod pacing;
mod pilot;
mod player;
#[cfg(feature = "shaderc")]
mod reload;
mod spyglass;

use std::{panic, process, time::Instant};

use anyhow::{Context, Result, anyhow};
use farvox_render_vk::GpuBuilder;
use winit::{
    application::ApplicationHandler,
    event::{DeviceEvent, DeviceId, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    window::WindowId,
};

use self::{
    game::Game,
    pacing::{Due, Pacing},
};
use crate::{
    cli::Options,
    files,
    signals::{Signal, Signals},
    source::{Access, Source},
};

struct App {
    options: Options,
    /// Until the game takes it.
    source: Option<Source>,
    gpu: GpuBuilder,
    game: Option<Game>,
    pacing: Pacing,
    signals: Signals,
    /// Whether the program ended the event loop, rather than the system.
    has_quit: bool,
    result: Result<()>,
}

fn event_loop() -> Result<EventLoop<()>> {
    // winit panics when the keyboard library of X11 is missing.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| ()));
    let opened = panic::catch_unwind(|| {
        let mut builder = EventLoop::builder();
        // That menu's Cmd-Q would end the process with no chance to stay open after a failed save.
        #[cfg(target_os = "macos")]
        winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
        builder.build()
    });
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
    let (pacing, signals) = (Pacing::new(Instant::now()), Signals::catch()?);
    let mut app =
        App { options, source, gpu, game: None, pacing, signals, has_quit: false, result: Ok(()) };
    let ran = event_loop()?.run_app(&mut app);
    app.result?;
    Ok(ran?)
}

impl App {
    fn quit(&mut self, event_loop: &ActiveEventLoop) {
        self.has_quit = true;
        event_loop.exit();
    }

    fn fail_on(&mut self, result: Result<()>, event_loop: &ActiveEventLoop) {
        if result.is_err() {
            self.result = result;
            self.quit(event_loop);
        }
    }

    fn frame(&mut self, draw: bool, event_loop: &ActiveEventLoop) {
        let Some(game) = self.game.as_mut().filter(|_| !self.has_quit) else { return };
        let result = game.frame(draw).map(|shown| self.pacing.note(draw, shown, Instant::now()));
        self.fail_on(result, event_loop);
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(source) = self.source.take() {
            let started =
                Game::new(event_loop, self.options.clone(), source, &self.gpu, &self.signals);
            let result = started.map(|game| self.game = Some(game));
            self.fail_on(result, event_loop);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.game) {
            (WindowEvent::Destroyed, _) => self.quit(event_loop),
            (WindowEvent::RedrawRequested, _) => self.frame(true, event_loop),
            (event, Some(game)) => {
                game.event(&event);
                if game.wants_to_quit() {
                    self.quit(event_loop);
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
        let Some(game) = self.game.as_mut().filter(|_| !self.has_quit) else { return };
        let signal = self.signals.take();
        if signal == Some(Signal::Interrupt) {
            game.ask_to_quit();
        }
        // Nobody may be there to make room after a failed save, so `Terminate` does not wait for it.
        if game.wants_to_quit() || signal == Some(Signal::Terminate) {
            return self.quit(event_loop);
        }
        if let Some(due) = self.pacing.due(Instant::now()) {
            self.frame(due == Due::Frame, event_loop);
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(self.pacing.deadline()));
        if let Some(game) = self.game.as_ref().filter(|_| self.pacing.wants_redraw()) {
            game.request_frame();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The swapchain has to go while the display is still open.
        if let Some(game) = self.game.take() {
            let saved = game.save().context("the last changes could not be saved");
            game.leave_server();
            match (&self.result, saved) {
                (Ok(()), saved) => self.result = saved.and(files::print(&game.whereabouts())),
                (Err(_), Err(error)) => log!("error: {error:#}"),
                (Err(_), Ok(())) => {}
            }
        }
        // After Quit in the Dock, or at logging out, macOS exits with 0 as soon as this returns.
        if let (Err(error), false) = (&self.result, self.has_quit) {
            log!("error: {error:#}");
            process::exit(1);
        }
    }
}
