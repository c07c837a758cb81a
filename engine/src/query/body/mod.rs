//! An upright box that walks, jumps, climbs steps and ladders, and swims.

mod collide;
mod motion;

use glam::{DVec3, IVec3};

use super::{
    sweep::{self, TOUCH_TOLERANCE},
    terrain::{self, Terrain},
};
use crate::{
    model::{Block, clamp_to_world},
    world::{NotLoaded, World},
};

/// Longer steps are cut into parts of this many seconds.
const TICK: f64 = 1.0 / 60.0;
/// Of walking, and of the velocity, in blocks a second along each axis.
const FASTEST: f64 = 10_000.0;
/// Fractions of the body's height.
const EYE: f64 = 0.9;
const WAIST: f64 = 0.4;

/// A player or a creature: an upright box with gravity, which the [collision boxes](Block::collision) of
/// blocks stop.
///
/// It slides along walls, walks up steps, slabs and stairs, climbs [ladders](crate::Preset::Ladder), swims
/// at half speed, and moves out of a block that is put where it stands.
///
/// ```
/// # fn frame(world: &mut farvox::World, seconds: f64) {
/// use farvox::{Body, glam::DVec3};
///
/// let mut player = Body::new(DVec3::new(0.5, 80.0, 0.5));
/// // In each frame. Until the ground has loaded, this fails and the player waits.
/// let waiting = player.advance(world, DVec3::X * 5.0, false, seconds).is_err();
/// let changes = world.update(player.eye());
/// # }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Body {
    feet: DVec3,
    /// In blocks a second, without walking.
    velocity: DVec3,
    /// How far the eye is still below its place after a step up.
    eye_lag: f64,
    on_ground: bool,
    swimming: bool,
    on_ladder: bool,
    width: f64,
    height: f64,
    gravity: f64,
    jump: f64,
    step: f64,
    friction: f64,
}

/// `value` clamped to its limits; the lower one for NaN.
fn clamp_or_min(value: f64, min: f64, max: f64) -> f64 {
    value.max(min).min(max)
}

/// Zero for one that is not finite.
fn limited(velocity: DVec3) -> DVec3 {
    let velocity = if velocity.is_finite() { velocity } else { DVec3::ZERO };
    velocity.clamp(DVec3::splat(-FASTEST), DVec3::splat(FASTEST))
}

impl Body {
    /// A body at rest, with the middle of its underside at `feet`. It keeps within [`WORLD_LIMIT`](crate::WORLD_LIMIT).
    pub fn new(feet: DVec3) -> Self {
        Self {
            feet: clamp_to_world(feet),
            velocity: DVec3::ZERO,
            eye_lag: 0.0,
            on_ground: false,
            swimming: false,
            on_ladder: false,
            width: 0.6,
            height: 1.8,
            gravity: 28.0,
            jump: 1.25,
            step: 1.0,
            friction: 8.0,
        }
    }

    /// Sets the size, each part clamped from 0.01 to 32 blocks. The default is 0.6 by 1.8.
    #[must_use]
    pub fn with_size(self, width: f64, height: f64) -> Self {
        Self {
            width: clamp_or_min(width, 0.01, 32.0),
            height: clamp_or_min(height, 0.01, 32.0),
            ..self
        }
    }

    /// Sets gravity, clamped from 0 to 1,000 blocks a second squared. The default is 28.
    #[must_use]
    pub fn with_gravity(self, gravity: f64) -> Self {
        Self { gravity: clamp_or_min(gravity, 0.0, 1000.0), ..self }
    }

    /// Sets the height of a jump, clamped from 0 to 1,000 blocks. The default is 1.25.
    #[must_use]
    pub fn with_jump(self, height: f64) -> Self {
        Self { jump: clamp_or_min(height, 0.0, 1000.0), ..self }
    }

    /// Sets the highest step that it walks up, clamped from 0 to 32 blocks. The default is 1.
    #[must_use]
    pub fn with_step(self, height: f64) -> Self {
        Self { step: clamp_or_min(height, 0.0, 32.0), ..self }
    }

    /// Sets the rate per second at which its level [velocity](Self::velocity) dies away on the ground,
    /// clamped from 0 to 1,000. It slides its speed ÷ `friction` blocks. The default is 8, and in the air a
    /// sixteenth of it acts.
    #[must_use]
    pub fn with_friction(self, friction: f64) -> Self {
        Self { friction: clamp_or_min(friction, 0.0, 1000.0), ..self }
    }

    /// How fast it falls, rises or slides, in blocks a second. Walking comes on top of this, and is no
    /// part of it.
    pub fn velocity(&self) -> DVec3 {
        self.velocity
    }

    /// Sets the [velocity](Self::velocity), clamped to 10,000 along each axis; one that is not finite counts
    /// as zero. Gravity and friction then act on it, and what the body runs into stops it along that axis.
    pub fn set_velocity(&mut self, velocity: DVec3) {
        self.velocity = limited(velocity);
    }

    /// Adds `change` to the velocity, as a blow or a spring does, within the limits of
    /// [`set_velocity`](Self::set_velocity).
    pub fn add_impulse(&mut self, change: DVec3) {
        self.set_velocity(self.velocity + limited(change));
    }

    /// Puts it at rest somewhere else.
    pub fn move_to(&mut self, feet: DVec3) {
        let Self { width, height, gravity, jump, step, friction, .. } = *self;
        *self = Self { width, height, gravity, jump, step, friction, ..Self::new(feet) };
    }

    /// The middle of its underside.
    pub fn feet(&self) -> DVec3 {
        self.feet
    }

    /// Where a camera goes: at nine tenths of the height, and eased over steps.
    pub fn eye(&self) -> DVec3 {
        self.feet + DVec3::Y * (self.height * EYE - self.eye_lag)
    }

    /// Whether it stands on something.
    pub fn is_on_ground(&self) -> bool {
        self.on_ground
    }

    /// Whether it is in a liquid up to its waist.
    pub fn is_swimming(&self) -> bool {
        self.swimming
    }

    /// Whether its feet are on a ladder. It climbs while it jumps or walks against something, and otherwise
    /// slides down.
    pub fn is_on_ladder(&self) -> bool {
        self.on_ladder
    }

    /// Whether a collision box of `block` would be in it, were that at `position`.
    pub fn collides_with(&self, block: &Block, position: IVec3) -> bool {
        let [min, max] = self.corners(self.feet);
        let mut parts = block.collision().iter().map(|part| terrain::corners(position, part));
        parts.any(|[low, high]| (max - low).min(high - min).min_element() > TOUCH_TOLERANCE)
    }

    /// Whether a cube at `position` would be in it.
    pub fn overlaps(&self, position: IVec3) -> bool {
        let [min, max] = self.corners(self.feet);
        let (low, high) = sweep::overlapped(min, max);
        position.cmpge(low).all() && position.cmple(high).all()
    }

    /// Moves on by `seconds`, at most 1. It walks by the x and z of `walk`, in blocks a second, and
    /// jumps or swims up if `jump` is set.
    ///
    /// # Errors
    /// It has come to a chunk that is not loaded, and holds still until that has loaded.
    pub fn advance(
        &mut self,
        world: &World,
        walk: DVec3,
        jump: bool,
        seconds: f64,
    ) -> Result<(), NotLoaded> {
        let (terrain, walk) = (&mut Terrain::of(world), limited(walk));
        let seconds = clamp_or_min(seconds, 0.0, 1.0);
        let ticks = (seconds / TICK).ceil();
        for _ in 0..ticks as u32 {
            let mut next = self.clone();
            next.tick(terrain, walk, jump, seconds / ticks)?;
            *self = Self { feet: clamp_to_world(next.feet), ..next };
        }
        Ok(())
    }
}
