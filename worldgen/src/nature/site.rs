//! The top block and the plants that suit a place.

use super::species::Species;
use crate::Noise;
use crate::blocks::*;
use crate::math::{max, pick, ramp, reseed};

/// The warmth below which snow lies.
pub(crate) const SNOW_LINE: f32 = -1.15;
/// The warmth below which no tree grows.
const TREE_LINE: f32 = -0.92;
/// The aridity from which the land is steppe, and from which it is desert.
const STEPPE: f32 = 0.36;
const DESERT: f32 = 0.5;

/// The noise behind the last three fields of a [`Site`].
#[derive(Clone, Debug)]
pub(crate) struct Patterns {
    pub woods: Noise,
    pub groves: Noise,
    pub patches: Noise,
}

impl Patterns {
    pub fn new(seed: u64) -> Self {
        let noise = |n, cell, amplitudes: &[f32]| Noise::new(reseed(seed, n), cell, amplitudes);
        Self {
            woods: noise(2, 1024, &[0.65, 0.65, 0.6, 0.45, 0.25]),
            groves: noise(4, 512, &[0.8, 0.55, 0.4]),
            patches: noise(3, 256, &[0.7, 0.6, 0.45, 0.35, 0.25, 0.12]),
        }
    }
}

/// What the rules know of one column.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub height: f32,
    pub steepness: f32,
    pub warmth: f32,
    pub aridity: f32,
    /// Noise: where woods stand, which trees they have, and what frays every border.
    pub woods: f32,
    pub grove: f32,
    pub patch: f32,
}

// The choices are made among `i32`s, which are as wide as the conditions that they are picked by.
impl Site {
    /// Soil holds less well where it is cold.
    #[inline(always)]
    pub fn bareness(self) -> f32 {
        self.steepness - (1.3 - 0.4 * ramp(self.warmth, -0.5, -1.1) - 0.25 * self.patch)
    }

    #[inline(always)]
    fn is_bare(self) -> bool {
        self.bareness() > 0.0
    }

    #[inline(always)]
    pub fn block(self, table: f32) -> i32 {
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
    pub fn density(self) -> f32 {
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
    pub fn species(self) -> i32 {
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
