//! Creatures that appear in the dark and walk toward the player.

use farvox::{
    BlockId, Body, NotLoaded, World,
    glam::{DVec3, IVec3, ivec3},
};

const MOST: usize = 12;
/// They appear under this brightness, of 15.
const DARK: u8 = 4;

#[derive(Default)]
pub struct Creatures {
    pub bodies: Vec<Body>,
    tries: i32,
}

impl Creatures {
    /// Tries one place around `player`.
    pub fn spawn(&mut self, world: &World, player: IVec3, is_night: bool) -> Result<(), NotLoaded> {
        self.tries = (self.tries + 1) % 1681;
        let offset =
            ivec3(self.tries * 17 % 41 - 20, 4, (self.tries * 5 + self.tries / 41) % 41 - 20);
        let feet = (player + offset).with_y(world.ground(player + offset)?);
        let light = world.light(feet)?;
        let brightness =
            light.colour().into_iter().fold(if is_night { 0 } else { light.sky() }, u8::max);
        let has_room =
            world.block(feet + IVec3::Y)? == BlockId::AIR && feet.distance_squared(player) > 100;
        if brightness < DARK && has_room && self.bodies.len() < MOST {
            self.bodies
                .push(Body::new(feet.as_dvec3() + DVec3::new(0.5, 0.0, 0.5)).with_size(0.7, 1.5));
        }
        Ok(())
    }

    /// Returns how many of them touch the player.
    pub fn walk(&mut self, world: &World, player: DVec3, is_night: bool, seconds: f64) -> usize {
        self.bodies.retain_mut(|body| {
            let way = (player - body.feet()).with_y(0.0).normalize_or_zero();
            let ahead = world.block((body.feet() + way + 0.1 * DVec3::Y).floor().as_ivec3());
            let is_blocked =
                ahead.is_ok_and(|id| world.blocks().get(id).is_some_and(|it| it.is_solid()));
            let in_sun = world
                .light(body.eye().floor().as_ivec3())
                .is_ok_and(|it| it.sky() == 15 && !is_night);
            !in_sun
                && body.feet().distance(player) < 48.0
                && body.advance(world, 2.0 * way, is_blocked, seconds).is_ok()
        });
        self.bodies.iter().filter(|body| body.feet().distance(player) < 1.0).count()
    }
}
