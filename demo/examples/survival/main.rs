//! A small survival game, which `docs/tutorial.md` explains.
//!
//! W A S D and Space move. The left button mines or strikes. The right one opens a door, fills or empties a chest, or
//! builds what 1 to 4 choose. Esc quits, and `survival.farvox` keeps the world.
#![forbid(unsafe_code)]

mod creatures;
mod game;
mod land;
#[cfg(test)]
mod play_through;
mod saves;
mod screen;
mod water;

use std::{collections::HashSet, sync::Arc, time::Instant};

use anyhow::{Context, Result};
use farvox::{glam::DVec3, jobs::Pool};
use winit::{
    application::ApplicationHandler,
    event::{DeviceEvent, DeviceId, MouseButton, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop},
    keyboard::{KeyCode, PhysicalKey},
    window::{CursorGrabMode, Window, WindowId},
};

use crate::{game::Game, screen::Screen};

struct App {
    game: Game,
    screen: Option<Screen>,
    keys: HashSet<KeyCode>,
    held: &'static str,
    clock: Instant,
    outcome: Result<()>,
}

fn main() -> Result<()> {
    let pool = Pool::builder().build()?;
    let world = saves::open("survival.farvox".as_ref(), land::VERSION, 5, &pool)?;
    let ground = world.editor().probe().top(0, 0)?.context("there is no ground")?;
    let game = Game::new(world, DVec3::new(0.5, f64::from(ground + 1), 0.5));
    let (screen, keys, clock) = (None, HashSet::new(), Instant::now());
    let mut app = App { game, screen, keys, held: "planks", clock, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.game.world.flush()?;
    app.outcome
}

impl App {
    fn handle(&mut self, events: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        let Some(screen) = &mut self.screen else { return Ok(()) };
        let [right, _, look] = screen.view.axes();
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Focused(focused) => {
                let grab = |mode| screen.window.set_cursor_grab(mode).is_ok();
                // Each platform has only one of the two.
                let is_held =
                    focused && (grab(CursorGrabMode::Confined) || grab(CursorGrabMode::Locked));
                screen.window.set_cursor_visible(!is_held);
                if !is_held {
                    grab(CursorGrabMode::None);
                    self.keys.clear();
                }
            }
            WindowEvent::KeyboardInput { event, .. } => match event.physical_key {
                PhysicalKey::Code(KeyCode::Escape) => events.exit(),
                PhysicalKey::Code(KeyCode::Digit1) => self.held = "planks",
                PhysicalKey::Code(KeyCode::Digit2) => self.held = "torch",
                PhysicalKey::Code(KeyCode::Digit3) => self.held = "door",
                PhysicalKey::Code(KeyCode::Digit4) => self.held = "chest",
                PhysicalKey::Code(key) if event.state.is_pressed() => _ = self.keys.insert(key),
                PhysicalKey::Code(key) => _ = self.keys.remove(&key),
                PhysicalKey::Unidentified(_) => {}
            },
            WindowEvent::MouseInput { state, button, .. } if state.is_pressed() => match button {
                MouseButton::Left => self.game.strike(look)?,
                _ => self.game.use_on(look, self.held)?,
            },
            WindowEvent::RedrawRequested => {
                let down = |key| f64::from(self.keys.contains(&key));
                let way = DVec3::Y.cross(right) * (down(KeyCode::KeyW) - down(KeyCode::KeyS))
                    + right * (down(KeyCode::KeyD) - down(KeyCode::KeyA));
                let seconds =
                    std::mem::replace(&mut self.clock, Instant::now()).elapsed().as_secs_f64();
                self.game.step(
                    5.0 * way.normalize_or_zero(),
                    down(KeyCode::Space) > 0.0,
                    seconds.min(0.25),
                )?;
                screen.draw(&mut self.game, seconds)?;
                let Game { health, materials, .. } = self.game;
                screen.window.set_title(&format!(
                    "Health {health:.0}, materials {materials}, holding {}",
                    self.held
                ));
                screen.window.request_redraw();
            }
            _ => {}
        }
        Ok(())
    }

    fn end_on_error(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() {
            self.outcome = result;
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let open = || {
            Screen::new(Arc::new(events.create_window(Window::default_attributes())?), &self.game)
        };
        let result = open().map(|screen| self.screen = Some(screen));
        self.end_on_error(events, result);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let result = self.handle(events, event);
        self.end_on_error(events, result);
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (x, y) } = event
            && let Some(Screen { view, .. }) =
                self.screen.as_mut().filter(|it| it.window.has_focus())
        {
            (view.yaw, view.pitch) =
                (view.yaw + 0.12 * x, (view.pitch - 0.12 * y).clamp(-90.0, 90.0));
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
    }
}
