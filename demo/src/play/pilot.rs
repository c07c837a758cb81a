//! Keys and the mouse, turned into movement.

use std::collections::HashSet;

use farvox::{Body, World, clamp_to_world};
use farvox_render_vk::View;
use glam::DVec3;
use winit::keyboard::KeyCode;

use super::{landing, spyglass::Spyglass};
use crate::presence::HOURS_A_SECOND;

pub const SPEEDS: std::ops::RangeInclusive<f64> = 1.0..=100_000.0;
const DEGREES_PER_COUNT: f64 = 0.12;
/// Blocks a second on foot.
const WALK: f64 = 5.0;
const RUN: f64 = 9.0;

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

    pub fn holds_control(&self) -> bool {
        self.held.contains(&KeyCode::ControlLeft) || self.held.contains(&KeyCode::ControlRight)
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
            + f64::from(self.sun_moves) * HOURS_A_SECOND;
        self.view.hour = (self.view.hour + hours * seconds).rem_euclid(24.0);
        self.view.seconds += seconds;
        self.spyglass.zoom(self.holds_spyglass(), seconds);
        self.tapped.clear();
    }
}

#[cfg(test)]
mod tests {
    use farvox::Probe;
    use farvox_jobs::Pool;
    use farvox_worldgen::Terrain;
    use glam::ivec3;

    use super::*;

    #[test]
    fn walking_starts_on_the_ground_wherever_it_starts_over_a_wood() {
        let wood = ivec3(2944, 0, 55_808);
        let (pool, mut probe) = (Pool::builder().build().unwrap(), Probe::new(Terrain::new(1)));
        let mut world = World::builder(Terrain::new(1)).radius(2).levels(0).build(&pool).unwrap();
        let height = probe.ground(wood.x, wood.z).unwrap().unwrap() + 30;
        while world.settle(wood.with_y(height).as_dvec3()).unwrap().is_some() {}
        let mut over_trees = 0;
        for start in (0..100).map(|n| wood + ivec3(n % 10 * 3, height, n / 10 * 3)) {
            let [top, ground] = [Probe::top, Probe::ground]
                .map(|find| find(&mut probe, start.x, start.z).unwrap().unwrap());
            over_trees += u32::from(top > ground + 2);
            let mut pilot = Pilot::new(View::new(start.as_dvec3() + 0.5));
            pilot.walk_or_fly();
            (0..16).for_each(|_| pilot.step(&world, 0.25));
            let feet = pilot.body.unwrap().feet().floor().as_ivec3();
            assert_eq!(probe.ground(feet.x, feet.z), Ok(Some(feet.y)), "from {start}");
        }
        assert!(over_trees > 20, "{over_trees}");
    }
}
