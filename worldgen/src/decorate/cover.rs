//! Grass and flowers.

use farvox::{BlockId, Volume, glam::IVec2};

use super::{Dice, land::Surveyed};
use crate::{
    Noise,
    area::{WIDTH, columns},
    math::ramp,
};

/// One block on top of dry, open ground, such as grass or a flower. It is on level 0 alone.
#[derive(Clone, Debug)]
#[must_use]
pub struct Cover {
    block: BlockId,
    chance: f32,
    on: Vec<BlockId>,
    patch_width: Option<u16>,
}

impl Cover {
    /// `block` on the share `chance` of the ground, from 0 to 1.
    pub fn new(block: BlockId, chance: f32) -> Self {
        Self { block, chance, on: Vec::new(), patch_width: None }
    }

    /// Only on these top blocks.
    pub fn on(self, blocks: impl IntoIterator<Item = BlockId>) -> Self {
        Self { on: blocks.into_iter().collect(), ..self }
    }

    /// Only in patches that are about `width` blocks wide, and thin out toward their edges.
    pub fn in_patches(self, width: u16) -> Self {
        Self { patch_width: Some(width), ..self }
    }

    pub(super) fn seeded(self, seed: u64) -> Seeded {
        let noise =
            |width: u16| Noise::new(seed, u32::from(width.max(2)).next_power_of_two(), &[1.0]);
        Seeded { patches: self.patch_width.map(noise), dice: Dice::new(seed), cover: self }
    }
}

#[derive(Clone)]
pub(super) struct Seeded {
    cover: Cover,
    dice: Dice,
    patches: Option<Noise>,
}

impl Seeded {
    fn grows(&self, column: IVec2, ground: BlockId) -> bool {
        let (Cover { chance, on, .. }, share) = (&self.cover, self.dice.at(column).share());
        let is_in_patch = |noise: &Noise| share < chance * ramp(noise.sample_2d(column), 0.1, 0.45);
        share < *chance
            && (on.is_empty() || on.contains(&ground))
            && self.patches.as_ref().is_none_or(is_in_patch)
    }
}

pub(super) fn paint(covers: &[Seeded], volume: &mut Volume, near: &Surveyed) {
    if covers.is_empty() || !volume.palette().contains(&BlockId::AIR) {
        return;
    }
    let (area, air) = (volume.area(), volume.voxels_of(BlockId::AIR));
    let mut masks = vec![None; covers.len()];
    for (x, z, _) in columns(area, area) {
        let column = area.min() + IVec2::new(x as i32, z as i32);
        let Some(ground) = near.ground(column).filter(|it| it.is_dry() && it.is_firm()) else {
            continue;
        };
        let bit = volume.column_bits(ground.top()..ground.top() + 1) & air[x][z];
        if bit != 0
            && let Some(n) = covers.iter().position(|cover| cover.grows(column, ground.block()))
        {
            masks[n].get_or_insert_with(|| Box::new([[0; WIDTH]; WIDTH]))[x][z] = bit;
        }
    }
    for (cover, mask) in covers.iter().zip(masks) {
        mask.inspect(|mask| volume.paint(cover.cover.block, mask));
    }
}
