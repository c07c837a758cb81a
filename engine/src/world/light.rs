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
        light.ok_or(NotLoaded::unlit(chunk, !self.settings.light))
    }

    pub(super) fn light_for_eye(&self, eye: DVec3, is_submerged: bool) -> Light {
        let eye = eye.floor().as_ivec3();
        let Ok(own) = self.light(eye) else { return Light::OPEN };
        let mut reader = self.reader();
        // Several columns are tried, so that one block overhead does not put out the sea.
        let columns =
            (0..25).filter(|_| is_submerged).map(|n| eye + IVec3::new(n / 5 - 2, 0, n % 5 - 2) * 5);
        let mut sky = own.sky();
        for foot in [eye].into_iter().filter(|_| is_submerged).chain(columns) {
            let mut is_dry =
                |at| reader.block(at).ok().and_then(|id| self.blocks().liquid_in(id)).is_none();
            let mut way = (1..=10).map(|n| eye + (foot - eye) * n / 10);
            if way.any(&mut is_dry) {
                continue;
            }
            let Some(depth) = (1..15 * BLOCKS_A_STEP).find(|&up| is_dry(foot + IVec3::Y * up))
            else {
                continue;
            };
            let surface = self.light(foot + IVec3::Y * depth).map_or(0, Light::sky);
            sky = sky.max(surface.saturating_sub((depth / BLOCKS_A_STEP) as u8));
            if surface == 15 {
                break;
            }
        }
        Light::new(sky, own.colour())
    }
}
