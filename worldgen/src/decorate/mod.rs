//! Generators made of parts. `docs/generators.md` describes them.

mod caves;
mod cover;
mod density;
mod land;
mod memo;
mod ore;
mod placed;
mod scan;
mod scatter;
mod site;
mod stamp;
mod structure;
mod survey;

use std::{fmt, sync::Arc};

use farvox::{Area, Blocks, Generator, Identity, Survey, glam::IVec2};

use crate::math::{hash, reseed};
pub use caves::Caves;
pub use cover::Cover;
use land::Land;
pub use ore::Ore;
pub use scatter::Scatter;
pub use site::{Part, Site};
pub use structure::{Structure, StructureBuilder};

/// Any generator, with caves, ores, ground cover and structures added in that order.
///
/// They cross the borders of chunks, keep the bounds right, and need no code for the levels. Where each
/// lies follows from the identity's seed and from how many of its kind were added before it.
///
/// ```
/// use farvox::{Generator, Identity, Patch, Probe, glam::uvec3};
/// use farvox_worldgen::{Cover, Decorated, Flat, Scatter, Structure};
///
/// let blocks = Flat.blocks();
/// let pillar = Patch::from_fn(uvec3(2, 9, 2), |_| blocks.find("bricks"))?;
/// let pillar = Structure::builder(pillar).build(&blocks)?;
/// let land = Decorated::new(Flat, Identity::new("pillars").with_seed(7))
///     .cover(Cover::new(blocks.parse("tall_grass")?, 0.3))
///     .scatter(Scatter::new([pillar], 24));
/// let mut probe = Probe::new(land);
/// assert!((0..24 * 24).any(|n| probe.top(n / 24, n % 24).unwrap() == Some(8)));
/// # Ok::<(), farvox::Error>(())
/// ```
#[derive(Clone)]
pub struct Decorated(Arc<Rules>);

#[derive(Clone)]
struct Rules {
    land: Land,
    identity: Identity,
    caves: Vec<caves::Seeded>,
    ores: Vec<(Ore, Dice)>,
    covers: Vec<cover::Seeded>,
    scatters: Vec<scatter::Seeded>,
}

impl Decorated {
    /// The land of `base`, with nothing added yet. Raise the version of `identity` whenever a part changes.
    pub fn new(base: impl Generator, identity: Identity) -> Self {
        let (caves, ores, covers, scatters) = Default::default();
        let land = Land::new(base.blocks(), Arc::new(base));
        Self(Arc::new(Rules { land, identity, caves, ores, covers, scatters }))
    }

    /// Sets the table of blocks: that of the base, with those of the parts added.
    ///
    /// # Panics
    /// `blocks` does not begin with the blocks of the base.
    #[must_use]
    pub fn with_blocks(mut self, blocks: Blocks) -> Self {
        let base = self.0.land.base.clone();
        for (id, block) in base.blocks().iter() {
            let is_same = blocks.get(id).is_some_and(|it| it.state() == block.state());
            assert!(is_same, "the table lacks `{}` at its place in the base's", block.state());
        }
        Arc::make_mut(&mut self.0).land = Land::new(blocks, base);
        self
    }

    /// Carves `caves`.
    #[must_use]
    pub fn caves(mut self, caves: Caves) -> Self {
        let caves = caves.seeded(self.seed(0, self.0.caves.len()));
        Arc::make_mut(&mut self.0).caves.push(caves);
        self
    }

    /// Adds veins of `ore`.
    #[must_use]
    pub fn ore(mut self, ore: Ore) -> Self {
        let dice = Dice::new(self.seed(1, self.0.ores.len()));
        Arc::make_mut(&mut self.0).ores.push((ore, dice));
        self
    }

    /// Grows `cover` where no earlier one has.
    #[must_use]
    pub fn cover(mut self, cover: Cover) -> Self {
        let cover = cover.seeded(self.seed(2, self.0.covers.len()));
        Arc::make_mut(&mut self.0).covers.push(cover);
        self
    }

    /// Sets structures on the ground of the base. They overwrite those of an earlier call. A group, or a structure on a
    /// plot of 128 blocks or more, removes those on smaller plots that come near it.
    #[must_use]
    pub fn scatter(mut self, scatter: Scatter) -> Self {
        let scatter = scatter.seeded(self.seed(3, self.0.scatters.len()));
        Arc::make_mut(&mut self.0).scatters.push(scatter);
        self
    }

    /// The x and z of the structures or groups within `distance` blocks of `around` along both axes, nearest first.
    /// `scatter` counts the calls of [`scatter`](Self::scatter) from 0. It takes time for each plot in that square.
    /// It knows nothing of edits and migrations.
    ///
    /// # Panics
    /// If there is no such scatter.
    pub fn sites_near(&self, scatter: usize, around: IVec2, distance: u16) -> Vec<IVec2> {
        let Some([scatter, later @ ..]) = self.0.scatters.get(scatter..) else {
            panic!("there is no scatter {scatter}: the land has {}, from 0", self.0.scatters.len())
        };
        let mut sites = scatter.sites_near(&self.0.land, later, around, distance.into());
        sites.sort_by_key(|site| (site - around).as_i64vec2().length_squared());
        sites
    }

    fn seed(&self, kind: u64, number: usize) -> u64 {
        reseed(reseed(self.0.identity.seed(), 1000 + kind), number as u64)
    }
}

impl Generator for Decorated {
    fn blocks(&self) -> Blocks {
        self.0.land.blocks.clone()
    }

    fn survey(&self, area: Area) -> Box<dyn Survey> {
        Box::new(survey::DecoratedSurvey::new(self.0.clone(), area))
    }

    fn identity(&self) -> Identity {
        self.0.identity.clone()
    }
}

impl fmt::Debug for Decorated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decorated").field("identity", &self.0.identity).finish_non_exhaustive()
    }
}

/// Random numbers that follow from a seed and a place.
#[derive(Clone, Copy)]
struct Dice(u32);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(seed as u32)
    }

    #[inline(always)]
    fn with(self, key: i32) -> Self {
        Self(hash(self.0.wrapping_add((key as u32).wrapping_mul(0x9e37_79b1))))
    }

    #[inline(always)]
    fn at(self, column: IVec2) -> Self {
        self.with(column.x).with(column.y)
    }

    /// From 0 up to `count`, which is left out.
    #[inline(always)]
    fn below(self, count: u32) -> u32 {
        ((u64::from(self.0) * u64::from(count)) >> 32) as u32
    }

    /// From 0 up to 1, which is left out.
    #[inline(always)]
    fn share(self) -> f32 {
        (self.0 >> 8) as f32 / (1 << 24) as f32
    }
}

/// Each point of the rectangle from `first` to `last`.
fn points(first: IVec2, last: IVec2) -> impl Iterator<Item = IVec2> {
    (first.x..=last.x).flat_map(move |x| (first.y..=last.y).map(move |z| IVec2::new(x, z)))
}

/// The highest x and z of `area`.
fn last_column(area: Area) -> IVec2 {
    area.min() + (area.size() as i32 - 1)
}
