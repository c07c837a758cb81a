//! Whether a point is under the surface of a liquid, as that is drawn.

use glam::{DVec3, FloatExt, IVec3};

use super::World;
use crate::model::BlockId;

impl World {
    /// The liquid at `point`. A chunk that is not loaded counts as dry.
    pub(super) fn liquid_at(&self, point: DVec3) -> Option<BlockId> {
        let position = point.floor().as_ivec3();
        let liquid = self.blocks().liquid_in(self.block(position).ok()?)?;
        if !self.streamer.has_shapes() || self.liquid_height(position) == Some(16) {
            return Some(liquid);
        }
        let within = point - point.floor();
        let [west, east] = [0, 1].map(|x| {
            let [north, south] = [0, 1].map(|z| self.corner_height(position + IVec3::new(x, 0, z)));
            north.lerp(south, within.z)
        });
        (within.y < west.lerp(east, within.x)).then_some(liquid)
    }

    /// In sixteenths. A liquid that a block stands in is drawn full, as is one under another.
    fn liquid_height(&self, position: IVec3) -> Option<u8> {
        let wet = |at| self.block(at).ok().filter(|&id| self.blocks().liquid_in(id).is_some());
        let height = self.blocks().get(wet(position)?)?.liquid_height();
        Some(if height < 16 && wet(position + IVec3::Y).is_none() { height } else { 16 })
    }

    /// By the mesher's rule, at the lowest corner in x and z of `position`. A liquid must touch that corner.
    fn corner_height(&self, position: IVec3) -> f64 {
        let (mut sum, mut count) = (0.0, 0.0);
        for (x, z) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            match self.liquid_height(position - IVec3::new(x, 0, z)) {
                Some(16) => return 1.0,
                Some(height) => (sum, count) = (sum + f64::from(height), count + 1.0),
                None => {}
            }
        }
        sum / count / 16.0
    }
}
