//! Veins in the rock.

use std::ops::Range;

use farvox::{
    BlockId, Volume,
    glam::{IVec3, Vec3, Vec3Swizzles},
};

use super::{Dice, land::Surveyed, last_column, points};
use crate::area::WIDTH;

/// Lumps of one block in another. They are on level 0 alone.
#[derive(Clone, Debug)]
#[must_use]
pub struct Ore {
    block: BlockId,
    rock: BlockId,
    pub(super) depths: Range<u16>,
    spacing: i32,
    radius: f32,
}

impl Ore {
    /// `block` in place of `rock`, at `depths` in blocks under the ground, where the top block has depth 0.
    ///
    /// Every chunk down to that depth has to be generated, while plain rock costs nothing.
    pub fn new(block: BlockId, rock: BlockId, depths: Range<u16>) -> Self {
        Self { block, rock, depths, spacing: 16, radius: 1.8 }
    }

    /// One lump in each cube of this many blocks along a side, which counts as at least 4. The default is 16.
    pub fn spacing(self, spacing: u16) -> Self {
        Self { spacing: spacing.max(4).into(), ..self }
    }

    /// The radius of the largest lumps, from 1 to 16 blocks. The default is 1.8.
    pub fn radius(self, radius: f32) -> Self {
        Self { radius: if radius > 1.0 { radius.min(16.0) } else { 1.0 }, ..self }
    }

    pub(super) fn paint(&self, dice: Dice, volume: &mut Volume, near: &Surveyed) {
        if !volume.palette().contains(&self.rock) {
            return;
        }
        let (area, reach) = (volume.area(), self.radius as i32);
        let cell = |at: IVec3| at.div_euclid(IVec3::splat(self.spacing));
        let (first, last) =
            (cell(volume.min() - reach), cell(volume.min() + area.size() as i32 + reach));
        let (mut mask, mut any) = ([[0; WIDTH]; WIDTH], 0);
        for (plot, y) in
            points(first.xz(), last.xz()).flat_map(|it| (first.y..=last.y).map(move |y| (it, y)))
        {
            let dice = dice.at(plot).with(y);
            let within = [0, 1, 2].map(|key| dice.with(key).below(self.spacing as u32) as i32);
            let centre = IVec3::new(plot.x, y, plot.y) * self.spacing + IVec3::from(within);
            if volume.column_bits(centre.y - reach..centre.y + reach + 1) == 0 {
                continue;
            }
            let (from, to) = (centre.xz() - reach, centre.xz() + reach);
            if from.cmpgt(last_column(area)).any() || to.cmplt(area.min()).any() {
                continue;
            }
            let radii =
                Vec3::from([3, 4, 5].map(|key| 0.6 + 0.4 * dice.with(key).share())) * self.radius;
            for column in points(from.max(area.min()), to.min(last_column(area))) {
                let left = 1.0 - ((column - centre.xz()).as_vec2() / radii.xz()).length_squared();
                let Some(ground) = (left > 0.0).then(|| near.ground(column)).flatten() else {
                    continue;
                };
                let half = (left.sqrt() * radii.y) as i32;
                let [end, bottom] =
                    [self.depths.start, self.depths.end].map(|it| ground.top() - i32::from(it));
                let [x, z] = (column - area.min()).as_usizevec2().to_array();
                mask[x][z] |=
                    volume.column_bits(bottom.max(centre.y - half)..end.min(centre.y + half + 1));
                any |= mask[x][z];
            }
        }
        if any != 0 {
            let rock = volume.voxels_of(self.rock);
            mask.as_flattened_mut().iter_mut().zip(rock.as_flattened()).for_each(|(a, b)| *a &= b);
            volume.paint(self.block, &mask);
        }
    }
}
