//! What covers the ground: its top block and its plants. The rules are the same on every level.

use bytemuck::Zeroable;

use super::climate::Climate;
use super::relief::Ground;
use super::species::Species;
use super::tile::{Field, Scratch, Tile};
use crate::Noise;
use crate::blocks::*;
use crate::math::{max, pick, ramp, reseed, round};

/// The warmth that is lost with each block of height.
const LAPSE: f32 = 1.0 / 700.0;
/// The warmth below which snow lies.
const SNOW_LINE: f32 = -1.15;
/// The warmth below which no tree grows.
const TREE_LINE: f32 = -0.92;
/// The aridity from which the land is steppe, and from which it is desert.
const STEPPE: f32 = 0.36;
const DESERT: f32 = 0.5;

#[derive(Clone, Debug)]
pub(super) struct Cover {
    warmth: Climate,
    rain: Climate,
    woods: Noise,
    patches: Noise,
    groves: Noise,
}

/// The climate of one tile, at sea level.
#[derive(Zeroable)]
pub(super) struct Weather {
    warmth: Field,
    rain: Field,
    /// 0 in green country and 1 deep in the desert.
    pub aridity: Field,
}

/// The cover of one tile.
#[derive(Zeroable)]
pub(super) struct Surface {
    pub block: Field<u8>,
    /// The share of the plots that have a plant, out of 255.
    pub density: Field<u8>,
    pub species: Field<u8>,
    /// How much steeper the ground is than soil could stand.
    pub bareness: Field,
}

/// What the rules know of one column.
#[derive(Clone, Copy)]
struct Site {
    height: f32,
    steepness: f32,
    warmth: f32,
    aridity: f32,
    /// Noise: where woods stand, which trees they have, and what frays every border.
    woods: f32,
    grove: f32,
    patch: f32,
}

impl Cover {
    pub fn new(seed: u64) -> Self {
        let noise = |n, cell, amplitudes: &[f32]| Noise::new(reseed(seed, n), cell, amplitudes);
        Self {
            warmth: Climate::new(reseed(seed, 0), 26_000.0),
            rain: Climate::new(reseed(seed, 1), 17_000.0),
            woods: noise(2, 1024, &[0.65, 0.65, 0.6, 0.45, 0.25]),
            patches: noise(3, 256, &[0.7, 0.6, 0.45, 0.35, 0.25, 0.12]),
            groves: noise(4, 512, &[0.8, 0.55, 0.4]),
        }
    }

    /// The noise that every column needs.
    pub fn noises(&self) -> [&Noise; 5] {
        [&self.warmth.fringe, &self.rain.fringe, &self.woods, &self.patches, &self.groves]
    }

    #[inline(always)]
    pub fn weather(&self, tile: &Tile, weather: &mut Weather) {
        self.warmth.write(tile, &mut weather.warmth);
        self.rain.write(tile, &mut weather.rain);
        for i in 0..tile.len() {
            weather.aridity[i] = ramp(0.7 * (weather.warmth[i] - weather.rain[i]), 0.14, 0.66);
        }
    }

    #[inline(always)]
    pub fn surface(
        &self,
        tile: &Tile,
        weather: &Weather,
        ground: &Ground,
        surface: &mut Surface,
        scratch: &mut Scratch,
    ) {
        let [woods, patches, groves, _] = scratch;
        tile.noise(&self.woods, woods);
        tile.noise(&self.patches, patches);
        tile.noise(&self.groves, groves);
        for i in 0..tile.len() {
            let (height, exposure, patch) = (ground.height[i], ground.exposure[i], patches[i]);
            let site = Site {
                height,
                // Soil and snow gather in gullies and leave the ribs bare.
                steepness: ground.steepness[i] * (1.0 + 0.014 * exposure),
                warmth: 0.55 * weather.warmth[i] - (height - 2.5 * exposure) * LAPSE + 0.2 * patch,
                aridity: weather.aridity[i] * ramp(height, 600.0, 250.0) * ramp(height, -8.0, 22.0)
                    + 0.16 * patch,
                woods: woods[i] + 0.16 * weather.rain[i] - 0.003 * exposure,
                grove: groves[i],
                patch,
            };
            surface.block[i] = site.block(ground.table[i]) as u8;
            surface.density[i] = round(site.density() * 255.0) as u8;
            surface.bareness[i] = site.bareness();
            surface.species[i] = site.species() as u8;
        }
    }
}

// The choices are made among `i32`s, which are as wide as the conditions that they are picked by.
impl Site {
    /// Soil holds less well where it is cold.
    #[inline(always)]
    fn bareness(self) -> f32 {
        self.steepness - (1.3 - 0.4 * ramp(self.warmth, -0.5, -1.1) - 0.25 * self.patch)
    }

    #[inline(always)]
    fn is_bare(self) -> bool {
        self.bareness() > 0.0
    }

    #[inline(always)]
    fn block(self, table: f32) -> i32 {
        let Self { height, warmth, aridity, woods, patch, .. } = self;
        let mut block = i32::from(GRASS);
        let mut lay = |condition: bool, cover: u8| block = pick(condition, cover.into(), block);
        let lushness = 0.7 * woods + 0.45 * patch - aridity;
        lay(lushness > 0.07, LUSH_GRASS);
        lay(lushness < -0.2, MEADOW_GRASS);
        lay(aridity > 0.2, DRY_GRASS);
        lay(aridity > STEPPE, STEPPE_GRASS);
        lay(warmth < TREE_LINE + 0.2, ALPINE_GRASS);
        lay(aridity > DESERT, SAND);
        lay((aridity > DESERT) & (table + 0.5 * patch > 0.4), RED_SAND);
        lay(warmth < SNOW_LINE + 0.06, GRAVEL);
        lay(height < 1.6 + 2.0 * max(patch + woods, -0.5), SAND);
        lay(self.is_bare(), STONE);
        lay(self.is_bare() & (self.grove + patch > 0.1), SLATE);
        lay(self.is_bare() & (aridity > STEPPE), SANDSTONE);
        let snow_holds = 0.8 + 0.55 * ramp(warmth, SNOW_LINE, SNOW_LINE - 0.7);
        lay((warmth < SNOW_LINE) & (self.steepness < snow_holds), SNOW);
        lay(height < -14.0, SILT);
        block
    }

    #[inline(always)]
    fn density(self) -> f32 {
        let Self { height, warmth, aridity, .. } = self;
        let cold =
            0.16 * ramp(warmth, -0.1, -0.45) - 0.45 * ramp(warmth, TREE_LINE + 0.2, TREE_LINE);
        let wooded = self.woods - 0.9 * max(aridity, 0.0) + cold;
        let lone = 0.012 + 0.05 * ramp(wooded, -0.1, 0.03) + 0.02 * ramp(aridity, 0.1, 0.3);
        let density = pick(aridity > DESERT, 0.012, max(ramp(wooded, 0.02, 0.17), lone));
        let density = pick(warmth < TREE_LINE, 0.03, density);
        pick(self.is_bare() | (height < 3.0) | (warmth < SNOW_LINE), 0.0, density)
    }

    #[inline(always)]
    fn species(self) -> i32 {
        let Self { warmth, aridity, grove, patch, .. } = self;
        let mut species = Species::Oak as i32;
        let mut sow =
            |condition: bool, kind: Species| species = pick(condition, kind as i32, species);
        sow(grove + 0.4 * patch > 0.08, Species::Birch);
        sow(grove - 0.2 * warmth > 0.4, Species::Maple);
        sow((grove - 0.2 * warmth > 0.36) & (patch < -0.03), Species::Aspen);
        sow(grove - 0.5 * patch < -0.5, Species::Cherry);
        sow(warmth + 0.7 * grove + 0.3 * patch < -0.3, Species::Spruce);
        sow(warmth - 0.7 * grove < -0.75, Species::Larch);
        sow(aridity > 0.2, Species::Acacia);
        sow(aridity > DESERT, Species::Cactus);
        sow(warmth < TREE_LINE, Species::Boulder);
        species
    }
}
