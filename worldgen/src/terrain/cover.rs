//! What covers the ground: its top block and its plants. The rules are the same on every level.

use super::climate::Climate;
use super::relief::Ground;
use super::species::Species;
use super::tile::{Field, Tile};
use crate::Noise;
use crate::blocks::*;
use crate::math::{max, pick, ramp, reseed, round};

/// The steepness from which the ground is bare rock, at the most.
pub(super) const CLIFF: f32 = 1.25;
/// The warmth that is lost with each block of height.
const LAPSE: f32 = 1.0 / 620.0;
/// The warmth below which snow lies.
const SNOW_LINE: f32 = -1.15;
/// The warmth below which no tree grows.
const TREE_LINE: f32 = -0.8;

#[derive(Clone, Debug)]
pub(super) struct Cover {
    warmth: Climate,
    rain: Climate,
    woods: Noise,
    patches: Noise,
    groves: Noise,
}

/// The climate of one tile, at sea level.
pub(super) struct Weather {
    warmth: Field,
    rain: Field,
    /// 0 in green country and 1 deep in the desert, which starts at 0.5.
    pub aridity: Field,
}

/// The cover of one tile.
pub(super) struct Surface {
    pub block: Field<u8>,
    /// The share of the places for a plant that have one, out of 255.
    pub density: Field<u8>,
    pub species: Field<u8>,
}

impl Cover {
    pub fn new(seed: u64) -> Self {
        let noise = |n, cell, amplitudes: &[f32]| Noise::new(reseed(seed, n), cell, amplitudes);
        Self {
            warmth: Climate::new(reseed(seed, 0), 26_000.0),
            rain: Climate::new(reseed(seed, 1), 17_000.0),
            woods: noise(2, 1024, &[0.8, 0.7, 0.5, 0.3, 0.15]),
            patches: noise(3, 256, &[0.7, 0.6, 0.45, 0.35, 0.25, 0.12]),
            groves: noise(4, 1024, &[0.8, 0.5, 0.4, 0.3, 0.25, 0.25, 0.25]),
        }
    }

    #[inline(always)]
    pub fn weather(&self, tile: &Tile) -> Weather {
        let (warmth, rain) = (self.warmth.field(tile), self.rain.field(tile));
        let mut aridity = Field::zero();
        for i in 0..tile.len() {
            aridity[i] = ramp(0.7 * (warmth[i] - rain[i]), 0.1, 0.62);
        }
        Weather { warmth, rain, aridity }
    }

    #[inline(always)]
    pub fn surface(&self, tile: &Tile, weather: &Weather, ground: &Ground) -> Surface {
        let (woods, patches) = (tile.noise(&self.woods), tile.noise(&self.patches));
        let groves = tile.noise(&self.groves);
        let mut surface =
            Surface { block: Field::zero(), density: Field::zero(), species: Field::zero() };
        for i in 0..tile.len() {
            let (height, patch, grove) = (ground.height[i], patches[i], groves[i]);
            let warmth = 0.6 * weather.warmth[i] - height * LAPSE + 0.22 * patch;
            let arid = weather.aridity[i] * ramp(height, 600.0, 250.0) + 0.1 * patch;
            let steepness = ground.steepness[i];

            let lushness = 0.25 * weather.rain[i] + 0.7 * woods[i] + 0.45 * patch - arid;
            let mut block = pick(lushness > 0.13, LUSH_GRASS as i32, GRASS as i32);
            block = pick(lushness < -0.13, MEADOW_GRASS as i32, block);
            block = pick(arid > 0.2, DRY_GRASS as i32, block);
            block = pick(arid > 0.37, STEPPE_GRASS as i32, block);
            block = pick(warmth < TREE_LINE + 0.12, ALPINE_GRASS as i32, block);
            let desert = arid > 0.5;
            let mesa = ground.table[i] + 0.5 * patch > 0.4;
            block = pick(desert, pick(mesa, RED_SAND as i32, SAND as i32), block);
            block = pick(warmth < SNOW_LINE + 0.1, GRAVEL as i32, block);

            // Soil holds to less of a slope where it is cold, and snow to more.
            let holds = CLIFF - 0.45 * ramp(warmth, -0.4, -1.0) - 0.25 * ramp(patch, -0.4, 0.4);
            let rock = pick(grove + patch > 0.1, SLATE as i32, STONE as i32);
            let bare = steepness > holds;
            block = pick(bare, pick(arid > 0.37, SANDSTONE as i32, rock), block);
            let snow_holds = 0.6 + 0.65 * ramp(warmth, SNOW_LINE, SNOW_LINE - 0.7);
            block = pick((warmth < SNOW_LINE) & (steepness < snow_holds), SNOW as i32, block);

            let shore = height < 1.0 + 2.0 * max(patch + woods[i], -0.3);
            block = pick(shore & !bare, SAND as i32, block);
            block = pick(height < -14.0, SILT as i32, block);
            surface.block[i] = block as u8;

            let cold = ramp(warmth, -0.1, -0.45);
            let wooded = woods[i] + 0.18 * weather.rain[i] - 0.9 * arid + 0.14 * cold
                - 0.5 * ramp(warmth, TREE_LINE + 0.25, TREE_LINE);
            let lone = 0.012 + 0.05 * ramp(wooded, -0.12, 0.0) + 0.03 * ramp(arid, 0.1, 0.3);
            let density = pick(desert, 0.012, max(ramp(wooded, 0.0, 0.1), lone));
            let barren = bare | (height < 2.5) | (warmth < TREE_LINE);
            surface.density[i] = round(pick(barren, 0.0, density) * 255.0) as u8;

            let mut species = pick(grove > 0.12, Species::Birch as i32, Species::Oak as i32);
            let autumn = pick(patch > 0.0, Species::Maple as i32, Species::Aspen as i32);
            species = pick(grove - 0.25 * weather.warmth[i] > 0.42, autumn, species);
            species = pick((grove < -0.48) & (patch > 0.1), Species::Cherry as i32, species);
            species = pick(warmth + 0.5 * grove < -0.25, Species::Spruce as i32, species);
            species = pick(arid > 0.2, Species::Acacia as i32, species);
            surface.species[i] = pick(desert, Species::Cactus as i32, species) as u8;
        }
        surface
    }
}
