//! Tunnels and halls.

use std::ops::Range;

use farvox::{Area, BlockId, Simd, Volume, WORLD_LIMIT, glam::IVec2};

use super::{Dice, land::Surveyed, survey::Heights};
use crate::{
    Grid, Noise,
    area::{WIDTH, columns},
    math::{max, ramp, reseed, round},
};

/// Blocks of rock that stay between a cave and the ground above it.
const ROOF: i32 = 6;
/// Caves shrink to nothing as the ground rises this far above their highest point, so that the chunks inside a
/// mountain stay plain rock.
const FADES: [f32; 2] = [200.0, 260.0];

/// A layer of winding tunnels that meet in halls. It is on level 0 alone.
///
/// It keeps 6 blocks of roof, and ends where the ground is over 260 blocks above it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Caves {
    heights: Range<i32>,
    lake: Option<(BlockId, i32)>,
    /// Each with its chance, and whether it hangs from the ceiling.
    growths: Vec<(BlockId, f32, bool)>,
}

impl Caves {
    /// Caves within `heights`, of which they use 200 at most. They need about 24 to wind up and down.
    pub fn new(heights: Range<i32>) -> Self {
        let start = heights.start.clamp(-WORLD_LIMIT, WORLD_LIMIT);
        Self {
            heights: start..heights.end.clamp(start, start + 200),
            lake: None,
            growths: Vec::new(),
        }
    }

    /// Fills them with `liquid` below the height `y`.
    pub fn lake(self, liquid: BlockId, y: i32) -> Self {
        Self { lake: Some((liquid, y)), ..self }
    }

    /// Sets `block` on the share `chance` of their dry floor.
    pub fn on_floor(mut self, block: BlockId, chance: f32) -> Self {
        self.growths.push((block, chance, false));
        self
    }

    /// Hangs `block` from the share `chance` of their ceiling.
    pub fn on_ceiling(mut self, block: BlockId, chance: f32) -> Self {
        self.growths.push((block, chance, true));
        self
    }

    pub(super) fn seeded(self, seed: u64) -> Seeded {
        let noise = |n, cell, amplitudes: &[f32]| Noise::new(reseed(seed, n), cell, amplitudes);
        let noises = [
            noise(0, 128, &[1.0, 0.4]),
            noise(1, 64, &[1.0, 0.3]),
            noise(2, 128, &[1.0, 0.3]),
            noise(3, 8, &[1.0]),
        ];
        Seeded { caves: self, dice: Dice::new(seed), noises }
    }
}

#[derive(Clone)]
pub(super) struct Seeded {
    caves: Caves,
    dice: Dice,
    /// Tunnels, halls, height and roughness.
    noises: [Noise; 4],
}

/// The floor and the ceiling of each column of an area, counted from the lowest height.
pub(super) struct Hollows {
    area: Area,
    columns: Box<[[u8; 2]]>,
}

impl Hollows {
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.columns)
    }
}

impl Seeded {
    pub fn survey(&self, area: Area, near: &Surveyed) -> Hollows {
        let grid = Grid::new(area.min(), [area.size(); 2]);
        let [tunnels, halls, heights, roughness] = self.noises.each_ref().map(|noise| {
            let mut values = vec![0.0; grid.samples()];
            noise.fill_2d(Simd::detect(), grid, &mut values);
            values
        });
        let Range { start, end } = self.caves.heights;
        let room = end - start;
        let hollows = columns(area, area).map(|(x, z, i)| {
            let (tunnel, rough) = (tunnels[i], roughness[i]);
            let squared =
                max(9.0 - 2600.0 * tunnel * tunnel, 260.0 * (halls[i] - 0.36)) + 4.0 * rough;
            let column = area.min() + IVec2::new(x as i32, z as i32);
            let Some(ground) = (squared > 1.0).then(|| near.ground(column)).flatten() else {
                return [0; 2];
            };
            let half = squared.sqrt() * ramp((ground.top() - end) as f32, FADES[1], FADES[0]);
            let middle = room as f32 * (0.42 + 0.36 * heights[i]);
            let floor = round(middle - 0.6 * half + 0.6 * rough).clamp(0, room);
            let ceiling = round(middle + 1.2 * half).min(ground.top() - ROOF - start);
            if half < 1.0 { [0; 2] } else { [floor as u8, ceiling.clamp(floor, room) as u8] }
        });
        Hollows { area, columns: hollows.collect() }
    }

    pub fn widen(&self, hollows: &Hollows, column: Area, heights: &mut Heights) {
        let open = columns(column, hollows.area)
            .map(|it| hollows.columns[it.2])
            .filter(|it| it[0] < it[1]);
        if let Some(floor) = open.map(|it| it[0]).min() {
            heights.include(Heights::at(self.caves.heights.start + i32::from(floor)));
        }
    }

    pub fn carve(&self, hollows: &Hollows, volume: &mut Volume) {
        let Caves { heights, lake, growths } = &self.caves;
        if volume.column_bits(heights.clone()) == 0 {
            return;
        }
        let (area, shore) = (volume.area(), lake.map_or(i32::MIN, |lake| lake.1));
        let is_hollow = |[floor, ceiling]: [u8; 2]| floor < ceiling;
        if !columns(area, hollows.area).any(|it| is_hollow(hollows.columns[it.2])) {
            return;
        }
        // Under an overhang or a floating island there is no rock to hollow.
        let air = volume.voxels_of(BlockId::AIR);
        let (mut open, mut any, mut grown) = ([[0; WIDTH]; WIDTH], 0, Vec::new());
        for (x, z, i) in columns(area, hollows.area).filter(|it| is_hollow(hollows.columns[it.2])) {
            let [floor, ceiling] = hollows.columns[i].map(|y| heights.start + i32::from(y));
            open[x][z] = volume.column_bits(floor..ceiling) & !air[x][z];
            any |= open[x][z];
            if open[x][z] != 0 && ceiling - floor >= 3 {
                let dice = self.dice.at(area.min() + IVec2::new(x as i32, z as i32));
                for (&(block, chance, hangs), key) in growths.iter().zip(0..) {
                    let y = if hangs { ceiling - 1 } else { floor };
                    if y >= shore && dice.with(key).share() < chance {
                        grown.push((x, z, volume.column_bits(y..y + 1) & open[x][z], block));
                    }
                }
            }
        }
        if any == 0 {
            return;
        }
        volume.paint(BlockId::AIR, &open);
        let flooded = volume.column_bits(i32::MIN..shore);
        if let Some((liquid, _)) = lake.filter(|_| any & flooded != 0) {
            open.as_flattened_mut().iter_mut().for_each(|bits| *bits &= flooded);
            volume.paint(liquid, &open);
        }
        for (x, z, bit, block) in grown.into_iter().filter(|it| it.2 != 0) {
            volume.paint_column(x, z, bit, block);
        }
    }
}
