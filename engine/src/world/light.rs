//! Reads the light of the loaded world.

use glam::{DVec3, IVec3, Vec3Swizzles};

use super::{NotLoaded, World};
use crate::model::{Level, Light, NODE_SIZE, NodePos};

/// The depth of liquid that takes 1 off the sky, for an eye that is in it.
const BLOCKS_A_STEP: i32 = 8;

impl World {
    /// The light at `position`, as of the last update. It changes in the update that shows an edit, and not at once
    /// as the [block](Self::block) does.
    ///
    /// # Errors
    /// The chunk is not lit yet, or is out of range, or [light](crate::WorldBuilder::light) is off.
    /// [`Probe::light`](crate::Probe::light) answers in all those cases.
    pub fn light(&self, position: IVec3) -> Result<Light, NotLoaded> {
        let chunk = NodePos::containing(Level::FULL, position);
        let column = self.streamer.delivery.lights.get(&chunk.coords().xz());
        let light = column.and_then(|it| it.get(chunk.coords().y, position & (NODE_SIZE - 1)));
        light.ok_or(NotLoaded::new(chunk))
    }

    pub(super) fn light_for_eye(&self, eye: DVec3, is_submerged: bool) -> Light {
        let eye = eye.floor().as_ivec3();
        let Ok(own) = self.light(eye) else { return Light::OPEN };
        let mut reader = self.reader();
        let mut is_dry = |&up: &i32| {
            let block = reader.block(eye + IVec3::Y * up).ok();
            block.and_then(|block| self.blocks().liquid_in(block)).is_none()
        };
        let depth = (1..15 * BLOCKS_A_STEP).take_while(|_| is_submerged).find(&mut is_dry);
        let from_above = depth.and_then(|depth| {
            let surface = self.light(eye + IVec3::Y * depth).ok()?;
            Some(surface.sky().saturating_sub((depth / BLOCKS_A_STEP) as u8))
        });
        Light::new(own.sky().max(from_above.unwrap_or(0)), own.colour())
    }
}
