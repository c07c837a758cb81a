//! The height of the ground: continents, ranges, hills, tablelands, dunes and rivers.

use bytemuck::Zeroable;
use farvox::Level;

use super::gullies::{Gullies, Slopes};
use super::tile::{Field, Scratch, Tile};
use crate::Noise;
use crate::math::{ease, lerp, max, min, pick, ramp, reseed};

/// The sea is never deeper than this.
const SEA_DEPTH: f32 = 62.0;
/// On levels above this one a voxel is wider than any gully.
const LAST_GULLIED_LEVEL: u8 = 9;
/// The same for knolls, and for dunes.
const LAST_KNOLLED_LEVEL: u8 = 7;
const LAST_DUNED_LEVEL: u8 = 5;

#[derive(Clone, Debug)]
pub(super) struct Relief {
    continents: Noise,
    ranges: Noise,
    uplift: Noise,
    massifs: Noise,
    hills: Noise,
    ruggedness: Noise,
    /// Cut into mountains only.
    valleys: [Gullies; 3],
    /// Cut into every slope, on every level, because they decide where rock and snow lie.
    gullies: [Gullies; 3],
    /// Cut only where a voxel is small enough to show them.
    rills: Gullies,
    knolls: Noise,
    outcrops: Noise,
    tables: Noise,
    dunes: Noise,
    rivers: Noise,
}

/// The ground of one tile.
#[derive(Zeroable)]
pub(super) struct Ground {
    /// In blocks above the sea.
    pub height: Field,
    /// Rise over run, of the features that are wide enough to bare the rock.
    pub steepness: Field,
    /// How far the ground stands out of the slope around it, in blocks; negative in a gully.
    pub exposure: Field,
    /// How much of a tableland each sample is part of, from 0 to 1.
    pub table: Field,
    /// How much of a mountain each sample is part of, from 0 to about 1.
    mountain: Field,
}

impl Relief {
    pub fn new(seed: u64) -> Self {
        let noise = |n, cell, amplitudes: &[f32]| Noise::new(reseed(seed, n), cell, amplitudes);
        let gullies = |(cell, sides)| Gullies::new(reseed(seed, 6), cell, sides);
        Self {
            continents: noise(0, 32768, &[0.7, 0.8, 0.55, 0.35]),
            ranges: noise(1, 16384, &[1.0, 0.55, 0.25]),
            uplift: noise(2, 16384, &[0.8, 0.6]),
            massifs: noise(3, 4096, &[0.9, 0.55]),
            hills: noise(4, 2048, &[0.8, 0.8, 0.45]),
            ruggedness: noise(5, 4096, &[1.0, 0.4]),
            valleys: [(2048, 0.8), (1024, 0.95), (512, 0.9)].map(gullies),
            gullies: [(256, 0.75), (128, 0.65), (64, 0.5)].map(gullies),
            rills: gullies((32, 0.4)),
            knolls: noise(7, 256, &[22.0, 13.0, 6.0, 2.4, 0.9]),
            outcrops: noise(11, 32, &[11.0, 6.0, 2.5]),
            tables: noise(8, 1024, &[0.6, 0.7, 0.5, 0.25, 0.11, 0.045, 0.016]),
            dunes: noise(9, 128, &[1.0, 0.45]),
            rivers: noise(10, 8192, &[1.0, 0.5, 0.25, 0.14, 0.075, 0.03, 0.008]),
        }
    }

    /// The noise that every column of `level` needs.
    pub fn noises(&self, level: Level) -> impl Iterator<Item = &Noise> {
        let Self { continents, ranges, uplift, massifs, hills, ruggedness, rivers, knolls, .. } =
            self;
        let knolls = (level.index() <= LAST_KNOLLED_LEVEL).then_some(knolls);
        [continents, ranges, uplift, massifs, hills, ruggedness, rivers].into_iter().chain(knolls)
    }

    /// Writes `ground`. `aridity` is 0 outside deserts and 1 deep in them.
    #[inline(always)]
    pub fn shape(&self, tile: &Tile, aridity: &Field, ground: &mut Ground, scratch: &mut Scratch) {
        self.outline(tile, aridity, ground, scratch);
        self.erode(tile, ground, scratch);
        self.raise_tables(tile, aridity, ground, &mut scratch[0]);
        self.heap_dunes(tile, aridity, ground, &mut scratch[0]);
        self.flood(tile, ground, scratch);
    }

    /// The smooth shape of the land. It leaves in `table` how fit the country is for tablelands.
    #[inline(always)]
    fn outline(&self, tile: &Tile, aridity: &Field, ground: &mut Ground, scratch: &mut Scratch) {
        let Ground { height, mountain, table, .. } = ground;
        let [uplift, hills, massifs, ruggedness] = scratch;
        tile.noise(&self.continents, height);
        tile.noise(&self.ranges, mountain);
        tile.noise(&self.uplift, uplift);
        for i in 0..tile.len() {
            // A range follows a line along which its noise is zero.
            let belt = max(1.06 - 2.6 * (mountain[i] * mountain[i] + 0.0009).sqrt(), 0.0);
            mountain[i] = belt * belt * ease(uplift[i], -0.3, 0.26) * ease(height[i], -0.31, 0.13);
        }
        tile.noise(&self.hills, hills);
        tile.noise(&self.massifs, massifs);
        tile.noise(&self.ruggedness, ruggedness);
        for i in 0..tile.len() {
            let hilly = 60.0 + 180.0 * ease(ruggedness[i] + mountain[i], -0.15, 0.35);
            let hills = (hills[i] + 0.08) * hilly * ease(height[i], -0.4, -0.04);
            height[i] =
                6.0 + 190.0 * height[i] + hills + mountain[i] * (1500.0 + 2100.0 * massifs[i]);
            let rugged = ramp(ruggedness[i] + 0.3 * aridity[i], 0.12, 0.26);
            table[i] = rugged * ramp(mountain[i], 0.25, 0.08) * ramp(height[i], -30.0, -8.0);
        }
    }

    #[inline(always)]
    fn erode(&self, tile: &Tile, ground: &mut Ground, scratch: &mut Scratch) {
        let Ground { height, steepness, exposure, mountain, .. } = ground;
        let [along_x, along_z, strength, alpine] = scratch;
        if tile.level.index() > LAST_GULLIED_LEVEL {
            for i in 0..tile.len() {
                (steepness[i], exposure[i]) = (1.3 * mountain[i].sqrt(), 0.0);
            }
            return;
        }
        let mut slopes = Slopes { along_x, along_z };
        slopes.measure(tile, height);
        for i in 0..tile.len() {
            let slope = min(0.7 * slopes.steepness(i) + 0.75 * mountain[i], 0.8);
            strength[i] = slope * ramp(slope, 0.1, 0.28) * ramp(height[i], 0.0, 60.0);
            alpine[i] = strength[i] * ramp(mountain[i], 0.06, 0.35);
        }
        for valleys in &self.valleys {
            valleys.cut(tile, alpine, height, &mut slopes);
        }
        exposure[..tile.len()].fill(0.0);
        for gullies in &self.gullies {
            gullies.cut(tile, strength, exposure, &mut slopes);
        }
        for i in 0..tile.len() {
            height[i] += exposure[i];
            steepness[i] = slopes.steepness(i);
        }
        if self.rills.cell() >= 8 << tile.level.index() {
            self.rills.cut(tile, strength, height, &mut slopes);
            if tile.any(steepness, |steepness| steepness > 0.7) {
                let outcrops = alpine;
                tile.noise(&self.outcrops, outcrops);
                for i in 0..tile.len() {
                    height[i] += outcrops[i] * ramp(steepness[i], 0.7, 1.3);
                }
            }
        }
    }

    /// Flat tops behind cliffs: mesas in the desert, and bluffs and sea stacks in rugged country.
    #[inline(always)]
    fn raise_tables(&self, tile: &Tile, aridity: &Field, ground: &mut Ground, tables: &mut Field) {
        if !tile.any(&ground.table, |country| country > 0.0) {
            return;
        }
        tile.noise(&self.tables, tables);
        for i in 0..tile.len() {
            let table = tables[i] - 0.55 * (1.0 - ground.table[i]);
            let (lower, upper) = (ramp(table, 0.1, 0.135), ramp(table, 0.23, 0.265));
            let apron = ramp(table, -0.02, 0.1);
            let scale = ramp(ground.table[i], 0.0, 0.3) * (1.0 + 0.5 * aridity[i]);
            ground.height[i] += scale * (14.0 * apron * apron + 30.0 * lower + 36.0 * upper);
            let to_cliff = min((table - 0.1175).abs(), (table - 0.2475).abs());
            ground.steepness[i] += scale * 2.0 * ramp(to_cliff, 0.026, 0.014);
            ground.table[i] = scale * apron;
        }
    }

    #[inline(always)]
    fn heap_dunes(&self, tile: &Tile, aridity: &Field, ground: &mut Ground, dunes: &mut Field) {
        if tile.level.index() > LAST_DUNED_LEVEL || !tile.any(aridity, |aridity| aridity > 0.5) {
            return;
        }
        tile.noise(&self.dunes, dunes);
        for i in 0..tile.len() {
            let sand = ramp(aridity[i], 0.5, 0.9) * ramp(ground.table[i], 0.5, 0.0);
            let dune = ramp(dunes[i].abs(), 0.5, 0.0);
            let dry = ramp(ground.height[i], 4.0, 20.0);
            ground.height[i] += sand * dry * 22.0 * (dune * dune - 0.47);
        }
    }

    /// Cuts rivers down to the level of the sea, roughens the land, and levels off the sea bed.
    #[inline(always)]
    fn flood(&self, tile: &Tile, ground: &mut Ground, scratch: &mut Scratch) {
        let [rivers, knolls, ..] = scratch;
        tile.noise(&self.rivers, rivers);
        if tile.level.index() <= LAST_KNOLLED_LEVEL {
            tile.noise(&self.knolls, knolls);
        } else {
            knolls.fill(0.0);
        }
        for i in 0..tile.len() {
            let (height, away) = (ground.height[i], rivers[i].abs());
            let bank = min(away / (0.025 + 0.0003 * max(height, 0.0)), 1.0);
            let lowland = ramp(ground.mountain[i], 0.4, 0.14);
            let kept = lerp(1.0, bank * bank * (3.0 - 2.0 * bank), lowland);
            let bed = 1.5 - 9.0 * ease(away, 0.011, 0.0);
            let roughness = 0.3 + kept * (0.6 + 0.5 * min(ground.steepness[i], 1.0));
            ground.height[i] = min(lerp(bed, height, kept), height) + knolls[i] * roughness;
            ground.steepness[i] *= kept;
        }
        for height in &mut ground.height[..tile.len()] {
            *height =
                pick(*height < 0.0, *height * SEA_DEPTH / (SEA_DEPTH + height.abs()), *height);
        }
    }
}
