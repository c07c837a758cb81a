//! Where plants stand, and the canopy that takes their place on coarse levels.

use std::ops::Range;

use farvox::glam::{IVec2, UVec2};
use farvox::{Area, Level, Mask, Volume};

use super::columns::Columns;
use super::tile::{Field, Tile, centre};
use crate::blocks::id;
use crate::math::{any, pick};
use crate::nature::plots::{PLOT_SHIFT, Plots, grows, mix, variant};
use crate::nature::species::{MARGINS, REACH, SHAPED_LEVELS, Shape, Species};
use crate::noise::lattice::LANES;

#[derive(Debug)]
pub(super) struct Forest {
    plots: Plots,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Plant {
    /// The trunk's block, counted from the survey's corner.
    at: [i16; 2],
    /// The first voxel above the ground.
    foot: i16,
    species: u8,
    variant: u8,
}

/// The voxels around an area of `level` in which a plant that reaches into it can stand.
pub(super) fn margin(level: Level) -> usize {
    MARGINS.get(usize::from(level.index())).map_or(0, |&margin| margin as usize)
}

impl Forest {
    pub fn new(seed: u64) -> Self {
        Self { plots: Plots::new(seed) }
    }

    /// The plants that stand in `columns`, placed relative to `area`.
    #[inline(always)]
    pub fn plants(&self, area: Area, columns: &Columns) -> Box<[Plant]> {
        let level = area.level().index();
        if usize::from(level) >= SHAPED_LEVELS || !any(&columns.density, |density| density > 0) {
            return Box::default();
        }
        let (min, size) = (columns.area.min(), columns.area.size());
        let [first, last] = [min, min + size as i32 - 1].map(|v| v >> (PLOT_SHIFT - level));
        let mut plants = vec![Plant::default(); (last - first + 1).element_product() as usize];
        let mut count = 0;
        for x in first.x..=last.x {
            for z in first.y..=last.y {
                let dice = self.plots.dice(x, z);
                let jitter = |bits: u32| 1 + ((bits & 31) * 6 / 32) as i32;
                let block =
                    (IVec2::new(x, z) << PLOT_SHIFT) + IVec2::new(jitter(dice), jitter(dice >> 5));
                let voxel = ((block >> level) - min).as_uvec2();
                // Whether a plant grows is a toss, so each is written and only some are kept.
                let inside = voxel.max_element() < size as u32;
                let voxel = pick(inside, voxel, UVec2::ZERO);
                let i = voxel.x as usize * size + voxel.y as usize;
                plants[count] = Plant {
                    at: (block - (area.min() << level)).as_i16vec2().to_array(),
                    foot: columns.top[i],
                    species: mix(dice, columns.species[i]),
                    variant: variant(dice),
                };
                count += usize::from(inside & grows(dice, columns.density[i]));
            }
        }
        plants[..count].into()
    }

    /// Writes the dice of the plot at each sample.
    #[inline(always)]
    pub fn throw_dice(&self, tile: &Tile, dice: &mut Field<u32>) {
        for (x, row) in dice[..tile.len()].chunks_exact_mut(tile.width()).enumerate() {
            let x = tile.grid.coordinate(0, x) >> PLOT_SHIFT;
            for (strip, lanes) in row.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                for l in 0..LANES {
                    lanes[l] = self
                        .plots
                        .dice(x, tile.grid.coordinate(1, strip * LANES + l) >> PLOT_SHIFT);
                }
            }
        }
    }

    fn shape(&self, plant: Plant) -> &Shape {
        self.plots.shape(plant.species, plant.variant)
    }

    /// The heights that `plant` takes, in voxels of `level`.
    fn heights(&self, plant: Plant, level: Level) -> Range<i32> {
        let height = (self.shape(plant).height + level.voxel_size() / 2) >> level.index();
        i32::from(plant.foot)..i32::from(plant.foot) + height.max(1)
    }

    /// The height above all of `plants` that reach `area`, which is relative to their survey.
    pub fn top(&self, plants: &[Plant], area: Area) -> i32 {
        let tops = near(plants, area).map(|plant| self.heights(plant, area.level()).end);
        tops.max().unwrap_or(i32::MIN)
    }

    /// Paints `plants` into `volume`, whose corner is `corner` voxels from that of their survey.
    #[inline(always)]
    pub fn paint(&self, plants: &[Plant], corner: IVec2, volume: &mut Volume, mask: &mut Mask) {
        let (level, heights) = (volume.level(), volume.heights());
        let (all, mut plants) = (plants, Vec::with_capacity(plants.len().min(64)));
        plants.extend(near(all, Area::new(level, corner, volume.size())).filter(|&plant| {
            let own = self.heights(plant, level);
            own.start < heights.end && own.end > heights.start
        }));
        let present = plants.iter().fold(0_u32, |set, plant| set | 1 << plant.species);
        for plant in &mut plants {
            plant.at = (IVec2::from(plant.at.map(i32::from)) - (corner << level.index()))
                .as_i16vec2()
                .to_array();
        }

        for species in Species::ALL.into_iter().filter(|&s| present >> s as u8 & 1 == 1) {
            mask.as_flattened_mut().fill(0);
            for &plant in plants.iter().filter(|plant| plant.species == species as u8) {
                self.stamp(plant, volume, mask);
            }
            volume.paint(id(species.crown()), mask);
        }
        if usize::from(level.index()) + 1 < SHAPED_LEVELS {
            for plant in plants {
                let at = IVec2::from(plant.at.map(i32::from)) >> level.index();
                let foot = i32::from(plant.foot);
                let bits =
                    volume.column_bits(foot..foot + (self.shape(plant).trunk >> level.index()));
                if bits != 0 && at.as_uvec2().max_element() < volume.size() as u32 {
                    let log = Species::ALL[usize::from(plant.species)].trunk();
                    volume.paint_column(at.x as usize, at.y as usize, bits, id(log));
                }
            }
        }
    }

    /// Adds the crown of `plant`, which is placed relative to `volume`, to `mask`.
    #[inline(always)]
    fn stamp(&self, plant: Plant, volume: &Volume, mask: &mut Mask) {
        let level = volume.level();
        let crown = &self.shape(plant).crown[usize::from(level.index())];
        let rise = i32::from(plant.foot) - volume.min().y;
        let (up, down) = (rise.max(0), (-rise).max(0));
        // Along one axis: the voxels whose centres the crown can cover, and its column at the first.
        let [(xs, first_x), (zs, first_z)] = plant.at.map(|at| {
            let edge = i32::from(at) - REACH - centre(level, 0);
            let start =
                ((edge + level.voxel_size() - 1) >> level.index()).clamp(0, volume.size() as i32);
            let end = (((edge + 2 * REACH) >> level.index()) + 1).min(volume.size() as i32);
            (start as usize..end.max(start) as usize, ((start << level.index()) - edge) as usize)
        });
        for (n, x) in xs.enumerate() {
            let row = &crown[first_x + (n << level.index())];
            // Most rows are whole, and a loop of a fixed length becomes a few vectors.
            if let Ok(whole) =
                <&mut [u64; 2 * REACH as usize + 1]>::try_from(&mut mask[x][zs.clone()])
            {
                whole
                    .iter_mut()
                    .zip(row)
                    .for_each(|(to, &bits)| *to |= u64::from(bits) << up >> down);
                continue;
            }
            for (n, z) in zs.clone().enumerate() {
                mask[x][z] |= u64::from(row[first_z + (n << level.index())]) << up >> down;
            }
        }
    }
}

/// Those of `plants` that may reach `area`, which is relative to their survey.
fn near(plants: &[Plant], area: Area) -> impl Iterator<Item = Plant> {
    let level = area.level().index();
    let min = (area.min() << level) - REACH;
    let max = ((area.min() + area.size() as i32) << level) + REACH;
    // Plants are in the order of their plots' rows.
    let row = 1 << PLOT_SHIFT;
    let start = plants.partition_point(|plant| i32::from(plant.at[0]) < min.x - row);
    let rows = plants[start..].iter().take_while(move |p| i32::from(p.at[0]) < max.x + row);
    rows.copied().filter(move |plant| {
        let at = IVec2::from(plant.at.map(i32::from));
        at.cmpge(min).all() & at.cmplt(max).all()
    })
}
