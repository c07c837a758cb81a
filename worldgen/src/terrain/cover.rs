//! What covers the ground: its top block and its plants. The rules are the same on every level.

use bytemuck::Zeroable;

use super::climate::Climate;
use super::relief::Ground;
use super::tile::{Field, Scratch, Tile};
use crate::Noise;
use crate::math::{ramp, reseed, round};
use crate::nature::site::{Patterns, Site};

/// The warmth that is lost with each block of height.
const LAPSE: f32 = 1.0 / 700.0;

#[derive(Clone, Debug)]
pub(super) struct Cover {
    warmth: Climate,
    rain: Climate,
    patterns: Patterns,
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

impl Cover {
    pub fn new(seed: u64) -> Self {
        Self {
            warmth: Climate::new(reseed(seed, 0), 26_000.0),
            rain: Climate::new(reseed(seed, 1), 17_000.0),
            patterns: Patterns::new(seed),
        }
    }

    /// The noise that every column needs.
    pub fn noises(&self) -> [&Noise; 5] {
        let Patterns { woods, groves, patches } = &self.patterns;
        [&self.warmth.fringe, &self.rain.fringe, woods, patches, groves]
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
        tile.noise(&self.patterns.woods, woods);
        tile.noise(&self.patterns.patches, patches);
        tile.noise(&self.patterns.groves, groves);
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
