//! Keys and the mouse, turned into movement.

use std::collections::HashSet;

use farvox_render_vk::View;
use glam::DVec3;
use winit::keyboard::KeyCode;

use crate::scene::inside_world;

pub const SPEEDS: std::ops::RangeInclusive<f64> = 1.0..=100_000.0;
const DEGREES_PER_COUNT: f64 = 0.12;
const DAY_SECONDS: f64 = 2400.0;

pub struct Pilot {
    /// Its eye is the viewer's position.
    pub view: View,
    /// Blocks a second.
    pub speed: f64,
    pub sun_moves: bool,
    held: HashSet<KeyCode>,
    /// Keys pressed since the last step, which a slow frame would otherwise miss.
    tapped: HashSet<KeyCode>,
}

impl Pilot {
    pub fn new(view: View) -> Self {
        Self { view, speed: 60.0, sun_moves: true, held: HashSet::new(), tapped: HashSet::new() }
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
        self.view.yaw = (self.view.yaw + right * DEGREES_PER_COUNT).rem_euclid(360.0);
        self.view.pitch = (self.view.pitch - down * DEGREES_PER_COUNT).clamp(-90.0, 90.0);
    }

    pub fn scroll(&mut self, notches: f64) {
        self.speed = (self.speed * 1.25_f64.powf(notches)).clamp(*SPEEDS.start(), *SPEEDS.end());
    }

    pub fn step(&mut self, seconds: f64) {
        use KeyCode::*;
        let is_down = |key: &KeyCode| self.held.contains(key) || self.tapped.contains(key);
        let down = |keys: &[KeyCode]| f64::from(keys.iter().any(is_down));
        let [right, _, forward] = self.view.axes();
        let direction = forward * (down(&[KeyW, ArrowUp]) - down(&[KeyS, ArrowDown]))
            + right * (down(&[KeyD, ArrowRight]) - down(&[KeyA, ArrowLeft]))
            + DVec3::Y * (down(&[Space]) - down(&[ShiftLeft, KeyC]));
        let hours = 3.0 * (down(&[BracketRight]) - down(&[BracketLeft]))
            + f64::from(self.sun_moves) * 24.0 / DAY_SECONDS;
        self.view.eye =
            inside_world(self.view.eye + direction.normalize_or_zero() * self.speed * seconds);
        self.view.hour = (self.view.hour + hours * seconds).rem_euclid(24.0);
        self.view.seconds += seconds;
        self.tapped.clear();
    }
}
