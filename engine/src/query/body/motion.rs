//! One tick of a body: gravity, swimming, ladders and friction.

use glam::{DVec3, IVec3};

use super::{Body, WAIST};
use crate::{
    model::Preset,
    query::{sweep::TOUCH_TOLERANCE, terrain::Terrain},
    world::NotLoaded,
};

const FASTEST_FALL: f64 = 80.0;
/// Swimming speeds in blocks a second, and the rate per second at which the body approaches them.
const SWIM_UP: f64 = 4.0;
const SINK: f64 = -1.5;
const DRAG: f64 = 8.0;
/// Speeds on a ladder, in blocks a second.
const CLIMB: f64 = 3.0;
const SLIDE: f64 = -3.0;
/// A body this near to what it walks toward leans on it.
const LEANING: f64 = 1.0 / 64.0;
/// The share of its friction that slows a body in the air.
const AIR_FRICTION: f64 = 1.0 / 16.0;
/// A slower drift stops, in blocks a second.
const SLOWEST_DRIFT: f64 = 0.001;
/// The rate per second at which the eye catches up after a step up.
const EYE_EASING: f64 = 14.0;

impl Body {
    pub(super) fn tick(
        &mut self,
        terrain: &mut Terrain,
        mut walk: DVec3,
        jump: bool,
        seconds: f64,
    ) -> Result<(), NotLoaded> {
        if self.cast(terrain, self.feet, DVec3::ZERO)?.is_some() {
            return self.escape(terrain);
        }
        self.swimming = terrain.is_liquid(self.feet + DVec3::Y * self.height * WAIST)?;
        self.on_ladder = terrain.blocks.has_shapes() && self.finds_ladder(terrain)?;
        if jump && self.on_ground && !self.swimming {
            self.velocity.y = self.velocity.y.max((2.0 * self.gravity * self.jump).sqrt());
        }
        let before = self.velocity.y;
        self.velocity.y = if self.swimming {
            walk /= 2.0;
            let wanted = if jump { SWIM_UP } else { SINK };
            wanted + (before - wanted) * (-DRAG * seconds).exp()
        } else {
            (before - self.gravity * seconds).max(-FASTEST_FALL)
        };
        if self.on_ladder {
            let lean = walk.with_y(0.0).normalize_or_zero() * LEANING;
            let climbs = jump || self.cast(terrain, self.feet, lean)?.is_some();
            self.velocity.y = self.velocity.y.max(if climbs { CLIMB } else { SLIDE });
        }
        // The mean of the two speeds makes a jump as high at any frame rate.
        let rise = (before + self.velocity.y) / 2.0 * seconds;
        let obstacle;
        (self.feet, obstacle) = self.shift(terrain, self.feet, 1, rise)?;
        self.on_ground = obstacle.is_some() && rise < 0.0;
        if obstacle.is_some() {
            self.velocity.y = 0.0;
        }
        self.eye_lag *= (-EYE_EASING * seconds).exp();
        for axis in [0, 2] {
            let by = walk[axis] * seconds + self.drift(axis, seconds);
            if self.walk(terrain, axis, by)? && by * self.velocity[axis] > 0.0 {
                self.velocity[axis] = 0.0;
            }
        }
        Ok(())
    }

    /// An open trapdoor that carries on from a ladder is its last rung.
    fn finds_ladder(&self, terrain: &mut Terrain) -> Result<bool, NotLoaded> {
        let position = (self.feet + DVec3::Y * TOUCH_TOLERANCE).floor().as_ivec3();
        let Some(block) = terrain.block(position)? else { return Ok(false) };
        Ok(match block.preset() {
            Some(Preset::Trapdoor) if block.property("open") == Some("true") => {
                terrain.block(position - IVec3::Y)?.is_some_and(|below| {
                    below.preset() == Some(Preset::Ladder)
                        && below.property("facing") == block.property("facing")
                })
            }
            preset => preset == Some(Preset::Ladder),
        })
    }

    /// Slows the body along `axis`, and returns how far it drifts meanwhile. That is the exact integral,
    /// so an impulse carries it as far at any frame rate.
    fn drift(&mut self, axis: usize, seconds: f64) -> f64 {
        let speed = self.velocity[axis];
        if speed == 0.0 {
            return 0.0;
        }
        let rate = match (self.swimming, self.on_ground || self.on_ladder) {
            (true, _) => DRAG,
            (false, true) => self.friction,
            (false, false) => self.friction * AIR_FRICTION,
        };
        let decay = rate * seconds;
        let lost = -(-decay).exp_m1();
        self.velocity[axis] = if speed.abs() < SLOWEST_DRIFT { 0.0 } else { speed * (1.0 - lost) };
        speed * seconds * if decay > 0.0 { lost / decay } else { 1.0 }
    }
}
