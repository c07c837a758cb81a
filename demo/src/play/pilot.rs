//! Keys and the mouse, turned into movement.

use std::collections::HashSet;

use farvox::{Body, World, clamp_to_world};
use farvox_render_vk::View;
use glam::DVec3;
use winit::keyboard::KeyCode;

use super::{landing, spyglass::Spyglass};

pub const SPEEDS: std::ops::RangeInclusive<f64> = 1.0..=100_000.0;
const DEGREES_PER_COUNT: f64 = 0.12;
/// Blocks a second on foot.
const WALK: f64 = 5.0;
const RUN: f64 = 9.0;
const DAY_SECONDS: f64 = 2400.0;

pub struct Pilot {
    /// Its eye is the viewer's position.
    pub view: View,
    /// Blocks a second, in flight.
    pub speed: f64,
    /// What carries the eye when it is not flying.
    pub body: Option<Body>,
    /// The body has yet to come down from flight.
    pub is_landing: bool,
    pub sun_moves: bool,
    pub spyglass: Spyglass,
    held: HashSet<KeyCode>,
    /// Keys pressed since the last step, which a slow frame would otherwise miss.
    tapped: HashSet<KeyCode>,
}

impl Pilot {
    pub fn new(view: View) -> Self {
        Self {
            view,
            speed: 60.0,
            body: None,
            is_landing: false,
            sun_moves: true,
            spyglass: Spyglass::default(),
            held: HashSet::new(),
            tapped: HashSet::new(),
        }
    }

    pub fn key(&mut self, key: KeyCode, pressed: bool) {
        if pressed {
            self.held.insert(key);
            self.tapped.insert(key);
        } else {
            self.held.remove(&key);
        }
    }

    pub fn release_keys(&mut self) {
        self.held.clear();
    }

    pub fn turn(&mut self, (right, down): (f64, f64)) {
        let degrees = DEGREES_PER_COUNT / self.spyglass.magnification();
        self.view.yaw = (self.view.yaw + right * degrees).rem_euclid(360.0);
        self.view.pitch = (self.view.pitch - down * degrees).clamp(-90.0, 90.0);
    }

    pub fn holds_spyglass(&self) -> bool {
        self.held.contains(&KeyCode::KeyV)
    }

    /// The view as it is drawn, through the spyglass if that is raised.
    pub fn camera(&self) -> View {
        self.spyglass.zoomed(self.view)
    }

    pub fn scroll(&mut self, notches: f64) {
        self.speed = (self.speed * 1.25_f64.powf(notches)).clamp(*SPEEDS.start(), *SPEEDS.end());
    }

    pub fn walk_or_fly(&mut self) {
        let feet = self.view.eye - Body::new(DVec3::ZERO).eye();
        self.body = self.body.is_none().then(|| Body::new(feet));
        self.is_landing = self.body.is_some();
    }

    pub fn step(&mut self, world: &World, seconds: f64) {
        use KeyCode::*;
        let is_down = |key: &KeyCode| self.held.contains(key) || self.tapped.contains(key);
        let down = |keys: &[KeyCode]| f64::from(keys.iter().any(is_down));
        let [right, _, forward] = self.view.axes();
        let ahead = down(&[KeyW, ArrowUp]) - down(&[KeyS, ArrowDown]);
        let aside = right * (down(&[KeyD, ArrowRight]) - down(&[KeyA, ArrowLeft]));
        self.view.eye = match &mut self.body {
            Some(body) => {
                let direction = (DVec3::Y.cross(right) * ahead + aside).normalize_or_zero();
                let speed = if is_down(&ShiftLeft) { RUN } else { WALK };
                // Where the ground has yet to load, the body waits for it.
                let _ = body.advance(world, direction * speed, is_down(&Space), seconds);
                if self.is_landing && (body.is_on_ground() || body.is_swimming()) {
                    self.is_landing = landing::leave_tree(body, world).is_err();
                }
                body.eye()
            }
            None => {
                let up = DVec3::Y * (down(&[Space]) - down(&[ShiftLeft, KeyC]));
                let direction = (forward * ahead + aside + up).normalize_or_zero();
                clamp_to_world(self.view.eye + direction * self.speed * seconds)
            }
        };
        let hours = 3.0 * (down(&[BracketRight]) - down(&[BracketLeft]))
            + f64::from(self.sun_moves) * 24.0 / DAY_SECONDS;
        self.view.hour = (self.view.hour + hours * seconds).rem_euclid(24.0);
        self.view.seconds += seconds;
        self.spyglass.zoom(self.holds_spyglass(), seconds);
        self.tapped.clear();
    }
}
