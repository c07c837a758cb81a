//! Procedural terrain. `docs/terrain.md` describes how it works.

mod climate;
mod columns;
mod cover;
mod fill;
mod forest;
mod gullies;
mod hollows;
mod relief;
mod spawn;
mod survey;
mod tile;
mod window;

use std::fmt;
use std::sync::Arc;

use farvox::{Area, Blocks, Generator, Identity, Level, Simd, Survey};

use crate::math::reseed;
pub use spawn::Spawn;

/// Endless land: seas, rivers, plains, woods, deserts, mountain ranges, cliffs and caves.
///
/// The sea fills exactly the open voxels below y = 0. Each voxel depends only on the seed, its
/// level and its position, and is the same on every processor. Clones share their tables.
#[derive(Clone)]
pub struct Terrain {
    seed: u64,
    simd: Simd,
    rules: Arc<Rules>,
}

/// All that the seed decides.
struct Rules {
    relief: relief::Relief,
    cover: cover::Cover,
    hollows: hollows::Hollows,
    forest: forest::Forest,
}

impl Terrain {
    /// The terrain of `seed`. It is the same in every release, since a saved world holds only what
    /// differs from it.
    pub fn new(seed: u64) -> Self {
        let rules = Rules {
            relief: relief::Relief::new(reseed(seed, 0)),
            cover: cover::Cover::new(reseed(seed, 1)),
            hollows: hollows::Hollows::new(reseed(seed, 2)),
            forest: forest::Forest::new(reseed(seed, 3)),
        };
        Self { seed, simd: Simd::detect(), rules: Arc::new(rules) }
    }

    /// Uses `simd` in place of the widest instruction set. The voxels stay the same.
    #[must_use]
    pub fn with_simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// The octaves of 2D noise that every column of `level` takes, for benchmarks to match.
    /// Gullies, tablelands, dunes and caves take more, where they are.
    #[doc(hidden)]
    pub fn octaves(&self, level: Level) -> usize {
        let Rules { relief, cover, hollows, .. } = &*self.rules;
        let noises = relief.noises(level).chain(cover.noises()).chain(hollows.noises(level));
        noises.map(|noise| noise.octaves_to(tile::finest_cell(level))).sum()
    }

    /// Searches the land near the origin for a shore with a view of snowy mountains, and with
    /// mostly land to its +X.
    pub fn spawn(&self) -> Spawn {
        spawn::find(&self.rules, self.simd)
    }
}

impl Generator for Terrain {
    fn blocks(&self) -> Blocks {
        crate::blocks()
    }

    fn survey(&self, area: Area) -> Box<dyn Survey> {
        Box::new(survey::TerrainSurvey::new(Arc::clone(&self.rules), self.simd, area))
    }

    fn identity(&self) -> Identity {
        Identity::new("terrain").with_seed(self.seed)
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Terrain").field("seed", &self.seed).field("simd", &self.simd).finish()
    }
}
