//! The height of the ground: continents, ranges, hills, tablelands, dunes and rivers.

use super::gullies::{Gullies, Slopes};
use super::tile::{Field, Tile};
use crate::Noise;
use crate::math::{ease, lerp, max, min, pick, ramp, reseed};

/// The sea is never deeper than this.
const SEA_DEPTH: f32 = 62.0;
/// Gullies this wide and wider decide where rock shows, so that it shows alike on every level.
const ROCK_GULLIES: u32 = 64;
/// On levels above this one a voxel is wider than any gully.
const LAST_GULLIED_LEVEL: u8 = 9;

#[derive(Clone, Debug)]
pub(super) struct Relief {
    continents: Noise,
    ranges: Noise,
    uplift: Noise,
    massifs: Noise,
    hills: Noise,
    ruggedness: Noise,
    gullies: [Gullies; 6],
    knolls: Noise,
    tables: Noise,
    dunes: Noise,
    rivers: Noise,
}

/// The ground of one tile.
pub(super) struct Ground {
    /// In blocks above the sea.
    pub height: Field,
    /// Rise over run, of the features that are wide enough to bare the rock.
    pub steepness: Field,
    /// How much of a tableland each sample is part of, from 0 to 1.
    pub table: Field,
}

impl Relief {
    pub fn new(seed: u64) -> Self {
        let noise = |n, cell, amplitudes: &[f32]| Noise::new(reseed(seed, n), cell, amplitudes);
        let gullies = [(1024, 0.8), (512, 0.75), (256, 0.65), (128, 0.6), (64, 0.5), (32, 0.4)];
        Self {
            continents: noise(0, 32768, &[0.7, 0.8, 0.55, 0.35, 0.2]),
            ranges: noise(1, 16384, &[1.0, 0.5, 0.2]),
            uplift: noise(2, 16384, &[0.8, 0.6]),
            massifs: noise(3, 4096, &[0.8, 0.75]),
            hills: noise(4, 2048, &[0.7, 0.8, 0.4]),
            ruggedness: noise(5, 4096, &[1.0, 0.4]),
            gullies: gullies.map(|(cell, sides)| Gullies::new(reseed(seed, 6), cell, sides)),
            knolls: noise(7, 256, &[20.0, 11.0, 5.0, 2.2, 0.9]),
            tables: noise(8, 1024, &[0.7, 0.7, 0.45, 0.22, 0.1, 0.04, 0.015]),
            dunes: noise(9, 128, &[1.0, 0.45]),
            rivers: noise(10, 8192, &[1.0, 0.5, 0.25, 0.14, 0.075, 0.03, 0.008]),
        }
    }

    /// `aridity` is 0 outside deserts and 1 deep in them.
    #[inline(always)]
    pub fn ground(&self, tile: &Tile, aridity: &Field) -> Ground {
        let ruggedness = tile.noise(&self.ruggedness);
        let (height, mountain) = self.outline(tile, &ruggedness);
        let mut ground = self.erode(tile, height, &mountain);
        self.raise_tables(tile, aridity, &ruggedness, &mountain, &mut ground);
        self.heap_dunes(tile, aridity, &mut ground);
        self.flood(tile, &mountain, &mut ground);
        ground
    }

    /// The smooth shape of the land, and how much of a mountain each sample is, from 0 to 1.
    #[inline(always)]
    fn outline(&self, tile: &Tile, ruggedness: &Field) -> (Field, Field) {
        let (mut height, mut mountain) = (tile.noise(&self.continents), tile.noise(&self.ranges));
        let (uplift, hills) = (tile.noise(&self.uplift), tile.noise(&self.hills));
        let massifs = tile.noise(&self.massifs);
        for i in 0..tile.len() {
            let inland = height[i] + 0.09;
            // A range follows a line along which its noise is zero.
            let belt = max(1.0 - mountain[i] * mountain[i] * 22.0, 0.0);
            let range = belt * belt * ease(uplift[i], -0.2, 0.16) * ease(inland, -0.14, 0.16);
            let crest = 1.0 - 2.3 * (massifs[i] * massifs[i] + 0.001).sqrt();
            let hilly = 45.0 + 190.0 * ease(ruggedness[i] + belt * 0.2, -0.1, 0.4);
            let hills = (hills[i] + 0.1) * hilly * ease(inland, -0.3, 0.05);
            height[i] = inland * 210.0 + hills + range * (650.0 + 1150.0 * crest * crest.abs());
            mountain[i] = range;
        }
        (height, mountain)
    }

    #[inline(always)]
    fn erode(&self, tile: &Tile, height: Field, mountain: &Field) -> Ground {
        let mut land = Slopes::of(tile, height);
        let (mut wide, mut narrow) = (Field::zero(), Field::zero());
        for i in 0..tile.len() {
            let slope = min(land.steepness(i) + 0.3 * mountain[i], 0.8);
            narrow[i] = slope * ramp(slope, 0.06, 0.25) * ramp(land.height[i], 0.0, 50.0);
            wide[i] = narrow[i] * ramp(mountain[i], 0.02, 0.3);
        }

        let mut steepness = Field::zero();
        let gullied = tile.level.index() <= LAST_GULLIED_LEVEL;
        let cuts = [&wide, &narrow].map(|strength| gullied && tile.any(strength, |s| s > 0.0));
        for gullies in &self.gullies {
            let cell = gullies.cell();
            let (strength, cuts) = if cell > 256 { (&wide, cuts[0]) } else { (&narrow, cuts[1]) };
            if cuts && (cell >= ROCK_GULLIES || cell >= 4 << tile.level.index()) {
                gullies.cut(tile, strength, &mut land);
            }
            if cell == ROCK_GULLIES {
                let uncut = if gullied { 0.0 } else { 1.1 };
                for i in 0..tile.len() {
                    steepness[i] = max(land.steepness(i), mountain[i] * uncut);
                }
            }
        }

        if tile.level.index() < 7 {
            let knolls = tile.noise(&self.knolls);
            for i in 0..tile.len() {
                land.height[i] += knolls[i] * (0.8 + narrow[i]);
            }
        }
        Ground { height: land.height, steepness, table: Field::zero() }
    }

    /// Flat tops behind cliffs: mesas in the desert, and bluffs and sea stacks in rugged country.
    #[inline(always)]
    fn raise_tables(
        &self,
        tile: &Tile,
        aridity: &Field,
        ruggedness: &Field,
        mountain: &Field,
        ground: &mut Ground,
    ) {
        let mut country = Field::zero();
        for i in 0..tile.len() {
            let rugged = ramp(ruggedness[i] + 0.3 * aridity[i], 0.17, 0.3);
            country[i] =
                rugged * ramp(mountain[i], 0.2, 0.04) * ramp(ground.height[i], -30.0, -8.0);
        }
        if !tile.any(&country, |country| country > 0.0) {
            return;
        }
        let tables = tile.noise(&self.tables);
        for i in 0..tile.len() {
            let table = tables[i] - 0.55 * (1.0 - country[i]);
            let (lower, upper) = (ramp(table, 0.1, 0.125), ramp(table, 0.23, 0.255));
            let apron = ramp(table, -0.02, 0.1);
            let scale = ramp(country[i], 0.0, 0.3) * (1.0 + 0.5 * aridity[i]);
            ground.height[i] += scale * (14.0 * apron * apron + 30.0 * lower + 36.0 * upper);
            let cliff = max(lower * (1.0 - lower), upper * (1.0 - upper));
            ground.steepness[i] += scale * min(cliff * 16.0, 2.0);
            ground.table[i] = scale * apron;
        }
    }

    #[inline(always)]
    fn heap_dunes(&self, tile: &Tile, aridity: &Field, ground: &mut Ground) {
        if tile.level.index() > 5 || !tile.any(aridity, |aridity| aridity > 0.5) {
            return;
        }
        let dunes = tile.noise(&self.dunes);
        for i in 0..tile.len() {
            let sand = ramp(aridity[i], 0.5, 0.9) * ramp(ground.table[i], 0.5, 0.0);
            let dune = ramp(dunes[i].abs(), 0.5, 0.0);
            ground.height[i] +=
                sand * ramp(ground.height[i], 2.0, 20.0) * 15.0 * (dune * dune - 0.47);
        }
    }

    /// Cuts rivers down to the level of the sea, and levels off the sea bed.
    #[inline(always)]
    fn flood(&self, tile: &Tile, mountain: &Field, ground: &mut Ground) {
        let rivers = tile.noise(&self.rivers);
        for i in 0..tile.len() {
            let (height, away) = (ground.height[i], rivers[i].abs());
            let bank = min(away / (0.03 + 0.0003 * max(height, 0.0)), 1.0);
            let kept = lerp(1.0, bank * bank * (3.0 - 2.0 * bank), ramp(mountain[i], 0.45, 0.12));
            let bed = 8.0 * ease(away, 0.009, 0.0) - 1.5;
            let height = min(lerp(-bed, height, kept), height);
            let sunk = height * SEA_DEPTH / (SEA_DEPTH + height.abs());
            ground.height[i] = pick(height < 0.0, sunk, height);
            ground.steepness[i] *= kept;
        }
    }
}
