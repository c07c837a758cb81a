//! Decides where structures stand.

use std::{fmt, sync::Arc};

use farvox::{Area, BlockId, Level, glam::IVec2};

use super::{
    Dice, Part, Site, Structure,
    density::Density,
    land::{Land, Surveyed},
    last_column,
    memo::Memo,
    placed::{GLOW, Placed},
    points,
};

/// From this spacing, in blocks, a site is decided once for all levels.
const SPARSE: i32 = 128;
/// The level whose ground decides such a site.
const DECIDER: Level = Level::new(2).unwrap();
/// The fewest voxels along a plot for its site to be visited: whatever its size if it is decided once, and else
/// if it is large enough to show.
const FEWEST_VOXELS: [i32; 2] = [16, 2];

type Layout = dyn Fn(&Site<'_>) -> Vec<Part> + Send + Sync;
type Rule = dyn Fn(&Site<'_>) -> bool + Send + Sync;

/// Where structures stand: the land is cut into square plots, each of which has one site at a random place. A site
/// gets its structure if its ground is dry and it passes every rule.
///
/// **Groups, and plots of 128 blocks or more,** are decided once, on the ground of level 2, so all levels agree on
/// them. **Smaller plots** are decided by each level on its own ground. A structure is drawn while it is still a voxel
/// and its plot 2 voxels wide. Beyond that it colours and raises its share of the ground, so a node's cost does not
/// grow with its level. A group is drawn while it reaches 2 voxels, or its plot is 16 wide.
#[derive(Clone)]
#[must_use]
pub struct Scatter {
    structures: Arc<[Structure]>,
    layout: Option<Arc<Layout>>,
    spacing: i32,
    /// The farthest that anything is from its site along x or z, in blocks.
    reach: i32,
    chance: f32,
    on: Vec<BlockId>,
    max_slope: f32,
    rules: Vec<Arc<Rule>>,
}

impl Scatter {
    /// One of `structures`, in any of four turns, for each plot of `spacing` blocks, which counts as at least 2.
    /// Where they fit in a plot they do not overlap.
    pub fn new(structures: impl IntoIterator<Item = Structure>, spacing: u16) -> Self {
        let structures: Arc<[_]> = structures.into_iter().collect();
        Self {
            reach: structures.iter().map(|it| it.0.reach).max().unwrap_or(0),
            structures,
            layout: None,
            spacing: spacing.max(2).into(),
            chance: 1.0,
            on: Vec::new(),
            max_slope: f32::INFINITY,
            rules: Vec::new(),
        }
    }

    /// A group, such as a village, for each plot of `spacing` blocks. `layout` gives its parts, of which later ones
    /// cover earlier ones, or none to leave the site empty. It must give the same each time.
    ///
    /// All of each part must lie within `reach` blocks of the site along x and z; generating it panics otherwise.
    pub fn groups(
        spacing: u16,
        reach: u16,
        layout: impl Fn(&Site<'_>) -> Vec<Part> + Send + Sync + 'static,
    ) -> Self {
        Self { layout: Some(Arc::new(layout)), reach: reach.into(), ..Self::new([], spacing) }
    }

    /// Tries only this share of the plots, from 0 to 1. The default is all.
    pub fn chance(self, chance: f32) -> Self {
        Self { chance, ..self }
    }

    /// Only on these top blocks, which is the simplest way to keep to a biome.
    pub fn on(self, blocks: impl IntoIterator<Item = BlockId>) -> Self {
        Self { on: blocks.into_iter().collect(), ..self }
    }

    /// Only where the ground rises at most this much for each block.
    pub fn max_slope(self, max_slope: f32) -> Self {
        Self { max_slope, ..self }
    }

    /// Only where `rule` holds too, such as in a biome of your own. It must give the same each time.
    pub fn only_where(mut self, rule: impl Fn(&Site<'_>) -> bool + Send + Sync + 'static) -> Self {
        self.rules.push(Arc::new(rule));
        self
    }

    pub(super) fn seeded(self, seed: u64) -> Seeded {
        let density = Density::new(&self.structures, self.chance, self.spacing);
        Seeded { scatter: self, dice: Dice::new(seed), plans: Memo::new(1 << 13), density }
    }
}

impl fmt::Debug for Scatter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scatter").field("spacing", &self.spacing).finish_non_exhaustive()
    }
}

#[derive(Clone)]
pub(super) struct Seeded {
    scatter: Scatter,
    pub dice: Dice,
    /// The parts of each plot that is decided once.
    plans: Memo<IVec2, Arc<[Part]>>,
    density: Density,
}

impl Seeded {
    fn is_decided_once(&self) -> bool {
        self.scatter.layout.is_some() || self.scatter.spacing >= SPARSE
    }

    /// Whether each structure is set at its own site on `level`.
    fn is_stamped(&self, level: Level) -> bool {
        let Scatter { spacing, reach, structures, layout, .. } = &self.scatter;
        let [is_rare, is_affordable] =
            FEWEST_VOXELS.map(|fewest| spacing >> level.index() >= fewest);
        let mut stamps = structures.iter().filter_map(|it| it.0.stamp(level, 0));
        // A stamp may have lamps alone.
        let mut shows = || match layout {
            Some(_) => reach >> level.index() >= 2,
            None => stamps.any(|stamp| !stamp.runs().is_empty() || !self.density.shows()),
        };
        level == Level::FULL || is_rare && self.is_decided_once() || is_affordable && shows()
    }

    /// How the structures show on `level`, if they are not set one by one.
    pub fn density(&self, level: Level) -> Option<&Density> {
        (!self.is_stamped(level) && self.density.shows()).then_some(&self.density)
    }

    /// How many voxels to each side of a site its slope is measured.
    fn span(&self, level: Level) -> i32 {
        (self.scatter.reach.clamp(2, 32) >> level.index()).max(1)
    }

    /// How many voxels around an area of `level` are worth surveying with it.
    pub fn margin(&self, level: Level) -> i32 {
        if !self.is_stamped(level) {
            self.density.shows().into()
        } else if self.is_decided_once() {
            0
        } else {
            (self.scatter.reach >> level.index()) + 1 + self.span(level)
        }
    }

    /// Each plot that is tried and has its site within the block columns from `first` to `last`: the plot and the site.
    fn tried(&self, first: IVec2, last: IVec2) -> impl Iterator<Item = (IVec2, IVec2)> {
        let Scatter { spacing, reach, chance, .. } = self.scatter;
        let [from, to] = [first, last].map(|it| it.div_euclid(IVec2::splat(spacing)));
        // Even structures that are too wide for their plots stand at random, and not in rows.
        let border = if 2 * reach < spacing - 1 { reach } else { spacing / 8 };
        points(from, to).filter_map(move |plot| {
            let dice = self.dice.at(plot);
            let within = |key| border + dice.with(key).below((spacing - 2 * border) as u32) as i32;
            let site = plot * spacing + IVec2::new(within(-1), within(-2));
            let is_inside = site.cmpge(first).all() && site.cmple(last).all();
            (dice.share() < chance && is_inside).then_some((plot, site))
        })
    }

    /// The site at the block column `at`, if it passes the rules on the ground that `near` has.
    pub fn site<'a>(
        &self,
        land: &'a Land,
        near: &Surveyed,
        at: IVec2,
        span: i32,
    ) -> Option<Site<'a>> {
        let Scatter { on, max_slope, rules, .. } = &self.scatter;
        let level = near.area.level();
        let column = at >> level.index();
        let ground = near.ground(column).filter(|it| it.is_dry() && it.is_firm())?;
        if !(on.is_empty() || on.contains(&ground.block())) {
            return None;
        }
        let slope = near.slope(column, span).filter(|slope| slope <= max_slope)?;
        let dice = self.dice.with(-3).at(at);
        let site = Site { land, level, at, ground, slope, dice, last_scan: None.into() };
        rules.iter().all(|rule| rule(&site)).then_some(site)
    }

    /// The site at the block column `at`, by the ground of `level`, which `near` may have.
    fn decide<'a>(
        &self,
        land: &'a Land,
        level: Level,
        near: Option<&Surveyed>,
        at: IVec2,
    ) -> Option<Site<'a>> {
        let (column, span) = (at >> level.index(), self.span(level));
        match near.filter(|near| near.holds(column, span)) {
            Some(near) => self.site(land, near, at, span),
            None => self.site(land, &land.survey_around(level, column, span), at, span),
        }
    }

    /// The structure that the site at `at` gets, if it passes the rules.
    fn single(&self, at: IVec2) -> Option<Part> {
        let (structures, dice) = (&self.scatter.structures, self.dice.with(-5).at(at));
        let structure = structures.get(dice.below(structures.len() as u32) as usize)?;
        Some(Part { turn: dice.with(0).below(4) as usize, ..Part::new(structure, IVec2::ZERO) })
    }

    fn parts(&self, site: &Site<'_>) -> Vec<Part> {
        let (Scatter { layout, reach, .. }, at) = (&self.scatter, site.at);
        let Some(layout) = layout else { return self.single(at).into_iter().collect() };
        let parts = layout(site);
        for part in &parts {
            let far = part.offset.abs().max_element() + part.structure.0.reach;
            assert!(
                far <= *reach,
                "a part reaches {far} blocks from {at}, past its group's {reach}"
            );
        }
        parts
    }

    /// Whether the site at `at` must make way for a structure of the `later` scatters that are decided once.
    fn is_taken(&self, land: &Land, later: &[Self], at: IVec2) -> bool {
        let own = self.scatter.reach;
        later.iter().filter(|it| it.is_decided_once()).any(|other| {
            let far = own + other.scatter.reach;
            other.tried(at - far, at + far).any(|(plot, site)| {
                let is_near = |part: &Part| {
                    (site + part.offset - at).abs().max_element() <= own + part.structure.0.reach
                };
                other.plan(land, plot, site).iter().any(is_near)
            })
        })
    }

    fn plan(&self, land: &Land, plot: IVec2, site: IVec2) -> Arc<[Part]> {
        self.plans.get(plot, || {
            self.decide(land, DECIDER, None, site)
                .map_or_else(Arc::default, |it| self.parts(&it).into())
        })
    }

    /// Appends the structures that show in `area`, which `near` holds.
    pub fn place(
        &self,
        land: &Land,
        later: &[Self],
        near: &Surveyed,
        area: Area,
        placed: &mut Vec<Placed>,
    ) {
        let level = area.level();
        if !self.is_stamped(level) {
            return;
        }
        let shines = |it: &Structure| it.0.stamp(level, 0).is_some_and(|it| !it.lamps.is_empty());
        let voxels = match self.is_decided_once() || self.scatter.structures.iter().any(shines) {
            _ if level == Level::FULL => 0,
            true => 2 + GLOW,
            false => 2,
        };
        let margin = self.scatter.reach + (voxels << level.index());
        let first = (area.min() << level.index()) - margin;
        let last = ((last_column(area) + 1) << level.index()) - 1 + margin;
        for (plot, site) in self.tried(first, last) {
            let place = |part: &Part| Placed::new(part, site, area, near, land);
            if self.is_decided_once() {
                placed.extend(self.plan(land, plot, site).iter().filter_map(place));
            } else if let Some(part) = self.single(site).filter(|it| Placed::shows(it, site, area))
                && self.decide(land, level, Some(near), site).is_some()
                && !self.is_taken(land, later, site)
            {
                placed.extend(place(&part));
            }
        }
    }

    pub fn sites_near(
        &self,
        land: &Land,
        later: &[Self],
        around: IVec2,
        distance: i32,
    ) -> Vec<IVec2> {
        let is_used = |&(plot, site): &(IVec2, IVec2)| match self.is_decided_once() {
            true => !self.plan(land, plot, site).is_empty(),
            false => {
                self.single(site).is_some()
                    && self.decide(land, Level::FULL, None, site).is_some()
                    && !self.is_taken(land, later, site)
            }
        };
        self.tried(around - distance, around + distance).filter(is_used).map(|it| it.1).collect()
    }
}
