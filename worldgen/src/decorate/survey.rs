//! The base's survey with what the decorators add to it.

use std::sync::Arc;

use farvox::{
    Area, Bounds, Ground, Level, NodePos, Survey, Volume,
    glam::{IVec2, IVec3},
};

use super::{
    Rules,
    caves::Hollows,
    cover,
    land::{Surveyed, WIDEST},
    placed::Placed,
};
use crate::area::widened;

/// The heights that are neither all rock nor all air.
#[derive(Clone, Copy)]
pub(super) struct Heights {
    start: i32,
    end: i32,
}

impl Heights {
    pub fn at(y: i32) -> Self {
        Self { start: y, end: y }
    }

    /// An end that is unbounded stays so.
    pub fn moved(self, start_by: i32, end_by: i32) -> Self {
        let moved =
            |y: i32, by| if y == i32::MIN || y == i32::MAX { y } else { y.saturating_add(by) };
        Self { start: moved(self.start, start_by), end: moved(self.end, end_by) }
    }

    pub fn include(&mut self, other: Self) {
        *self = Self { start: self.start.min(other.start), end: self.end.max(other.end) };
    }
}

pub(super) struct DecoratedSurvey {
    rules: Arc<Rules>,
    near: Surveyed,
    /// One for each of the rules' caves, on level 0.
    hollows: Vec<Hollows>,
    placed: Vec<Placed>,
}

impl DecoratedSurvey {
    pub fn new(rules: Arc<Rules>, area: Area) -> Self {
        let (level, land) = (area.level(), &rules.land);
        let wanted = rules.scatters.iter().map(|it| it.margin(level)).max().unwrap_or(0) as usize;
        let near = land.survey(widened(area, wanted.min(WIDEST.saturating_sub(area.size()) / 2)));
        let caves = rules.caves.iter().filter(|_| level == Level::FULL);
        let hollows = caves.map(|caves| caves.survey(area, &near)).collect();
        let mut placed = Vec::new();
        for (n, scatter) in rules.scatters.iter().enumerate() {
            scatter.place(land, &rules.scatters[n + 1..], &near, area, &mut placed);
        }
        Self { rules, near, hollows, placed }
    }
}

impl Survey for DecoratedSurvey {
    fn bounds(&self, column: Area) -> Bounds {
        let (bounds, level, rules) = (self.near.survey.bounds(column), column.level(), &self.rules);
        // The ground's top lies within these, so what follows the ground moves them.
        let base = Heights { start: bounds.open().start, end: bounds.open().end };
        let mut heights = base;
        if level == Level::FULL {
            let deepest = rules.ores.iter().map(|it| it.0.depths.end).max().unwrap_or(0);
            heights.include(base.moved(-i32::from(deepest), (!rules.covers.is_empty()).into()));
        }
        for (caves, hollows) in rules.caves.iter().zip(&self.hollows) {
            caves.widen(hollows, column, &mut heights);
        }
        for density in rules.scatters.iter().filter_map(|scatter| scatter.density(level)) {
            heights.include(base.moved(-1, density.rise(level)));
        }
        self.placed.iter().for_each(|placed| placed.widen(column, base, &mut heights));
        bounds.solid_below(heights.start, bounds.rock()).air_from(heights.end)
    }

    fn fill(&self, volume: &mut Volume) {
        let Self { rules, near, .. } = self;
        let bounds = near.survey.bounds(volume.area());
        bounds.generate(&*near.survey, volume);
        if volume.level() == Level::FULL {
            rules.caves.iter().zip(&self.hollows).for_each(|(caves, it)| caves.carve(it, volume));
            let under_all_ground = bounds.open().start.saturating_sub(volume.heights().end);
            for (ore, dice) in
                rules.ores.iter().filter(|it| under_all_ground < it.0.depths.end.into())
            {
                ore.paint(*dice, volume, near);
            }
            if under_all_ground < 0 {
                cover::paint(&rules.covers, volume, near);
            }
        }
        for scatter in &rules.scatters {
            let Some(density) = scatter.density(volume.level()) else { continue };
            let around = volume.area().padded();
            if near.holds(around.min(), 0) && near.holds(super::last_column(around), 0) {
                density.paint(volume, scatter, near, &rules.land);
            } else {
                density.paint(volume, scatter, &rules.land.survey(around), &rules.land);
            }
        }
        self.placed.iter().for_each(|placed| placed.paint(volume, near, &rules.land.blocks));
    }

    fn ground(&self, column: IVec2) -> Option<Ground> {
        self.near.survey.ground(column)
    }

    fn lamps(&self, node: NodePos) -> Vec<(IVec3, [u8; 3])> {
        let mut lamps = self.near.survey.lamps(node);
        let is_near = |at: IVec3| (at.y >> 5).abs_diff(node.coords().y) <= 1;
        lamps.extend(self.placed.iter().flat_map(Placed::lamps).filter(|lamp| is_near(lamp.0)));
        lamps
    }

    fn bytes(&self) -> usize {
        let hollows: usize = self.hollows.iter().map(Hollows::bytes).sum();
        size_of::<Self>() + self.near.survey.bytes() + hollows + size_of_val(&*self.placed)
    }
}
