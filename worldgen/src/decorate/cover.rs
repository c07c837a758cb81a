//! Grass and flowers.

use farvox::{Area, BlockId, Mask, Simd, Volume, glam::IVec2};

use super::{Dice, land::Surveyed};
use crate::{
    Grid, Noise,
    area::{WIDTH, columns},
    math::{any, pick, ramp},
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

/// One value for each column of a volume, in the layout of a mask.
type Columns<T> = [T; WIDTH * WIDTH];

/// Where the covers of one volume can still grow.
struct Places {
    /// The voxel above the ground, if it is free.
    bits: Columns<u64>,
    grounds: Columns<u16>,
    dice: Columns<u32>,
}

impl Seeded {
    /// Takes its share of `places`.
    #[inline(always)]
    fn take(&self, simd: Simd, area: Area, places: &mut Places) -> Option<Mask> {
        let mut is_suited = [self.cover.on.is_empty(); WIDTH * WIDTH];
        for block in self.cover.on.iter().map(|block| block.index()) {
            is_suited
                .iter_mut()
                .zip(&places.grounds)
                .for_each(|(it, &ground)| *it |= ground == block);
        }
        if !any(&is_suited, |it| it) {
            return None;
        }
        let mut patches = [1.0; WIDTH * WIDTH];
        if let Some(noise) = &self.patches {
            noise.fill_2d(simd, Grid::new(area.min(), [WIDTH; 2]), &mut patches);
        }
        let (mut mask, mut all) = ([[0; WIDTH]; WIDTH], 0);
        for (i, bits) in mask.as_flattened_mut().iter_mut().enumerate() {
            let share = self.dice.with(places.dice[i] as i32).share();
            let grows = is_suited[i] & (share < self.cover.chance * ramp(patches[i], 0.1, 0.45));
            *bits = pick(grows, places.bits[i], 0);
            places.bits[i] ^= *bits;
            all |= *bits;
        }
        (all != 0).then_some(mask)
    }
}

pub(super) fn paint(covers: &[Seeded], volume: &mut Volume, near: &Surveyed) {
    if covers.is_empty() || !volume.palette().contains(&BlockId::AIR) {
        return;
    }
    let (area, air, simd) = (volume.area(), volume.voxels_of(BlockId::AIR), Simd::detect());
    let mut places = Places { bits: [0; _], grounds: [0; _], dice: [0; _] };
    columns(area, area).for_each(|(x, z, _)| {
        let (column, i) = (area.min() + IVec2::new(x as i32, z as i32), x * WIDTH + z);
        if let Some(ground) = near.ground(column).filter(|it| it.is_dry() && it.is_firm()) {
            places.bits[i] = volume.column_bits(ground.top()..ground.top() + 1) & air[x][z];
            (places.grounds[i], places.dice[i]) =
                (ground.block().index(), Dice::new(0).at(column).0);
        }
    });
    if any(&places.bits, |bits| bits != 0) {
        for cover in covers {
            let mask = simd.run(
                #[inline(always)]
                || cover.take(simd, area, &mut places),
            );
            mask.inspect(|mask| volume.paint(cover.cover.block, mask));
        }
    }
}
