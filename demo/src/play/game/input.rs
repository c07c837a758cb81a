//! What the keys and the mouse do.

use anyhow::Result;
use farvox_render_vk::Mode;
use winit::{
    dpi::PhysicalPosition,
    event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent},
    keyboard::{Key, KeyCode, PhysicalKey},
    window::{CursorGrabMode, Fullscreen},
};

use super::Game;
use crate::play::hands::Action;

impl Game {
    pub(super) fn look(&mut self, on: bool) {
        self.hands.release();
        self.overlay.search.take_if(|_| on);
        self.looking = on;
        self.window.set_cursor_visible(!on);
        if on {
            // A locked cursor stays where it is, which may be over another program. Wayland refuses
            // this, and locks only a cursor that is over the window.
            let size = self.window.inner_size();
            let middle = PhysicalPosition::new(size.width / 2, size.height / 2);
            let _ = self.window.set_cursor_position(middle);
        }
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
                self.look(focused && !self.overlay.shows_panels && self.overlay.search.is_none());
                self.pilot.release_keys();
            }
            WindowEvent::ModifiersChanged(held) => self.holds_super = held.state().super_key(),
            // By its letter, wherever the layout puts that.
            WindowEvent::KeyboardInput {
                event:
                    KeyEvent { logical_key: Key::Character(ref letter), state, repeat: false, .. },
                is_synthetic: false,
                ..
            } if self.holds_super && letter == "q" && state.is_pressed() => self.ask_to_quit(),
            WindowEvent::Occluded(covered) => self.covered = covered,
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, repeat: false, .. },
                is_synthetic: false,
                ..
            } => {
                let pressed = state.is_pressed() && !taken;
                self.pilot.key(key, pressed);
                if pressed || (state.is_pressed() && matches!(key, KeyCode::Escape | KeyCode::F10))
                {
                    self.command(key);
                }
            }
            WindowEvent::MouseInput { state, .. } if !state.is_pressed() => self.hands.release(),
            WindowEvent::MouseInput { button, .. } if self.looking => {
                let outcome = self.click(button);
                self.mention(outcome);
            }
            // The click that takes the mouse changes no block.
            WindowEvent::MouseInput { button: MouseButton::Left, .. } if !taken => self.look(true),
            WindowEvent::CloseRequested => self.ask_to_quit(),
            WindowEvent::MouseWheel { delta, .. } if !taken && self.overlay.search.is_none() => {
                self.pilot.scroll(match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines.into(),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / 50.0,
                })
            }
            _ => {}
        }
    }

    fn command(&mut self, key: KeyCode) {
        let view = &mut self.pilot.view;
        match key {
            KeyCode::Escape => {
                self.overlay.trouble = None;
                self.look(self.overlay.search.is_some());
            }
            KeyCode::KeyE => {
                self.overlay.search = Some(String::new());
                self.look(false);
            }
            KeyCode::KeyF => self.pilot.walk_or_fly(),
            KeyCode::KeyB => self.hands.is_round ^= true,
            KeyCode::Minus | KeyCode::NumpadSubtract => self.hands.resize(-1),
            KeyCode::Equal | KeyCode::NumpadAdd => self.hands.resize(1),
            KeyCode::KeyY => {
                let outcome = self.hands.redo(&mut self.scene.world);
                self.mention(outcome);
            }
            KeyCode::KeyZ => {
                let outcome = self.hands.undo(&mut self.scene.world);
                self.mention(outcome);
            }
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
            KeyCode::F10 => self.ask_to_quit(),
            _ => {}
        }
    }

    fn click(&mut self, button: MouseButton) -> Result<()> {
        let (world, pilot) = (&mut self.scene.world, &self.pilot);
        match button {
            MouseButton::Left => self.hands.press(Action::Break, world, pilot)?,
            MouseButton::Right => self.hands.press(Action::Place, world, pilot)?,
            MouseButton::Middle => self.hands.pick(world, pilot),
            _ => {}
        }
        Ok(())
    }
}
