//! An upright box that walks, jumps, climbs steps and swims.

use glam::{DVec3, IVec3};

use super::{Hit, sweep};
use crate::{
    model::{Block, BlockKind, Blocks, Face, clamp_to_world},
    world::{NotLoaded, Reader, World},
};

/// Longer steps are cut into parts of this many seconds.
const TICK: f64 = 1.0 / 60.0;
const FASTEST_FALL: f64 = 80.0;
const FASTEST_WALK: f64 = 10_000.0;
/// Swimming speeds in blocks a second, and the rate per second at which the body approaches them.
const SWIM_UP: f64 = 4.0;
const SINK: f64 = -1.5;
const DRAG: f64 = 8.0;
/// Fractions of the body's height.
const EYE: f64 = 0.9;
const WAIST: f64 = 0.4;
/// The rate per second at which the eye catches up after a step up.
const EYE_EASING: f64 = 14.0;

/// A player or a creature: an upright box with gravity, which [solid](Block::is_solid) blocks stop.
///
/// It slides along walls, climbs steps, swims at half speed, and moves out of a block that is put
/// where it stands.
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
    /// The upward speed, in blocks a second.
    rising: f64,
    /// How far the eye is still below its place after a step up.
    eye_lag: f64,
    on_ground: bool,
    swimming: bool,
    width: f64,
    height: f64,
    gravity: f64,
    jump: f64,
    step: f64,
}

/// `value` clamped to its limits; the lower one for NaN.
fn clamp_or_min(value: f64, min: f64, max: f64) -> f64 {
    value.max(min).min(max)
}

impl Body {
    /// A body at rest, with the middle of its underside at `feet`. It keeps within [`WORLD_LIMIT`](crate::WORLD_LIMIT).
    pub fn new(feet: DVec3) -> Self {
        Self {
            feet: clamp_to_world(feet),
            rising: 0.0,
            eye_lag: 0.0,
            on_ground: false,
            swimming: false,
            width: 0.6,
            height: 1.8,
            gravity: 28.0,
            jump: 1.25,
            step: 1.0,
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

    /// Puts it at rest somewhere else.
    pub fn move_to(&mut self, feet: DVec3) {
        let Self { width, height, gravity, jump, step, .. } = *self;
        *self = Self { width, height, gravity, jump, step, ..Self::new(feet) };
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

    /// Whether a block at `position` would be in it.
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
        let terrain = &mut Terrain { reader: world.reader(), blocks: world.blocks() };
        let walk = if walk.is_finite() { walk } else { DVec3::ZERO };
        let walk = walk.map(|speed| clamp_or_min(speed, -FASTEST_WALK, FASTEST_WALK));
        let seconds = clamp_or_min(seconds, 0.0, 1.0);
        let ticks = (seconds / TICK).ceil();
        for _ in 0..ticks as u32 {
            let mut next = self.clone();
            next.tick(terrain, walk, jump, seconds / ticks)?;
            *self = Self { feet: clamp_to_world(next.feet), ..next };
        }
        Ok(())
    }

    fn tick(
        &mut self,
        terrain: &mut Terrain,
        mut walk: DVec3,
        jump: bool,
        seconds: f64,
    ) -> Result<(), NotLoaded> {
        if !self.fits(terrain, self.feet)? {
            return self.escape(terrain);
        }
        self.swimming = terrain.is_liquid(self.feet + DVec3::Y * self.height * WAIST)?;
        if jump && self.on_ground && !self.swimming {
            self.rising = (2.0 * self.gravity * self.jump).sqrt();
        }
        let before = self.rising;
        self.rising = if self.swimming {
            walk /= 2.0;
            let wanted = if jump { SWIM_UP } else { SINK };
            wanted + (before - wanted) * (-DRAG * seconds).exp()
        } else {
            (before - self.gravity * seconds).max(-FASTEST_FALL)
        };
        // The mean of the two speeds makes a jump as high at any frame rate.
        let rise = (before + self.rising) / 2.0 * seconds;
        let stopped;
        (self.feet, stopped) = self.shift(terrain, self.feet, 1, rise)?;
        self.on_ground = stopped && rise < 0.0;
        if stopped {
            self.rising = 0.0;
        }
        self.eye_lag *= (-EYE_EASING * seconds).exp();
        [0, 2].into_iter().try_for_each(|axis| self.walk(terrain, axis, walk[axis] * seconds))
    }

    fn walk(&mut self, terrain: &mut Terrain, axis: usize, by: f64) -> Result<(), NotLoaded> {
        let start = self.feet;
        let stopped;
        (self.feet, stopped) = self.shift(terrain, start, axis, by)?;
        if !(stopped && (self.on_ground || self.swimming)) {
            return Ok(());
        }
        // A swimmer climbs a bank that is a step above the water.
        let step = self.step + if self.swimming { self.height * WAIST } else { 0.0 };
        // Each height in turn, since the highest may pass over a low opening.
        for floor in (start.y.floor() as i32 + 1)..=(start.y + step).floor() as i32 {
            let (lifted, bumped) = self.shift(terrain, start, 1, f64::from(floor) - start.y)?;
            if bumped {
                break;
            }
            let (beyond, _) = self.shift(terrain, lifted, axis, by)?;
            if beyond[axis] != self.feet[axis] {
                self.eye_lag = (self.eye_lag + beyond.y - start.y).min(self.height * (EYE - 0.2));
                self.feet = beyond;
                break;
            }
        }
        Ok(())
    }

    /// Goes to the nearest free place beside it, or else up a block.
    fn escape(&mut self, terrain: &mut Terrain) -> Result<(), NotLoaded> {
        let middle = self.feet.floor() + DVec3::new(0.5, 0.0, 0.5);
        let mut candidates =
            Vec::from_iter(Face::ALL.map(|face| middle + face.normal().as_dvec3()));
        candidates.push(middle);
        candidates.sort_by(|a, b| a.distance(self.feet).total_cmp(&b.distance(self.feet)));
        // Up wins a tie: that is how one builds a pillar.
        let above = self.feet.with_y(middle.y + 1.0);
        let nearer = candidates
            .partition_point(|candidate| candidate.distance(self.feet) < above.y - self.feet.y);
        candidates.insert(nearer, above);
        for candidate in candidates {
            if self.fits(terrain, candidate)? {
                self.move_to(candidate);
                return Ok(());
            }
        }
        self.move_to(above);
        Ok(())
    }

    fn corners(&self, feet: DVec3) -> [DVec3; 2] {
        let half = DVec3::new(self.width, 0.0, self.width) / 2.0;
        [feet - half, feet + half.with_y(self.height)]
    }

    fn fits(&self, terrain: &mut Terrain, feet: DVec3) -> Result<bool, NotLoaded> {
        Ok(terrain.cast(self.corners(feet), DVec3::ZERO)?.is_none())
    }

    /// Where the feet end up after moving along `axis`, and whether something stopped them.
    fn shift(
        &self,
        terrain: &mut Terrain,
        mut feet: DVec3,
        axis: usize,
        by: f64,
    ) -> Result<(DVec3, bool), NotLoaded> {
        let hit = terrain.cast(self.corners(feet), DVec3::AXES[axis] * by)?;
        feet[axis] = match hit.map(|hit| (hit.face, f64::from(hit.position[axis]))) {
            None => feet[axis] + by,
            // From the block's face and not the distance, so that pushing on it moves nothing.
            Some((Some(face), block)) if face.is_positive() => {
                block + 1.0 - self.corners(DVec3::ZERO)[0][axis]
            }
            Some((Some(_), block)) => block - self.corners(DVec3::ZERO)[1][axis],
            Some((None, _)) => feet[axis],
        };
        Ok((feet, hit.is_some()))
    }
}

/// The loaded blocks, and the table that says what its blocks do to a body.
struct Terrain<'a> {
    reader: Reader<'a>,
    blocks: &'a Blocks,
}

impl Terrain<'_> {
    fn cast(&mut self, corners: [DVec3; 2], motion: DVec3) -> Result<Option<Hit>, NotLoaded> {
        let is_solid = |id| self.blocks.get(id).is_some_and(Block::is_solid);
        sweep::cast(&mut self.reader, corners, motion, is_solid)
    }

    fn is_liquid(&mut self, point: DVec3) -> Result<bool, NotLoaded> {
        let block = self.blocks.get(self.reader.block(point.floor().as_ivec3())?);
        Ok(block.is_some_and(|block| block.kind() == BlockKind::Liquid))
    }
}
