//! The generator under the decorators, and its ground.

use std::sync::Arc;

use farvox::{
    Area, Blocks, Generator, Ground, Level, NODE_SIZE, NodePos, Survey,
    glam::{IVec2, ivec3},
};

use super::{last_column, memo::Memo, points, scan::Scan};
use crate::area::{index_in, widened};

/// The widest area that a generator is asked to survey.
pub(super) const WIDEST: usize = 128;

#[derive(Clone)]
pub(super) struct Land {
    pub base: Arc<dyn Generator>,
    pub blocks: Blocks,
    scans: Memo<NodePos, Arc<Scan>>,
}

impl Land {
    pub fn new(blocks: Blocks, base: Arc<dyn Generator>) -> Self {
        Self { base, blocks, scans: Memo::new(256) }
    }

    /// The scan that holds `column`.
    pub fn scan(&self, level: Level, column: IVec2) -> Arc<Scan> {
        let cell = column.div_euclid(IVec2::splat(NODE_SIZE));
        let node = NodePos::new(level, ivec3(cell.x, 0, cell.y));
        self.scans.get(node, || Arc::new(Scan::new(&*self.base, &self.blocks, node)))
    }

    pub fn survey(&self, area: Area) -> Surveyed {
        let survey = self.base.survey(area);
        let scans = survey.ground(area.min()).is_none().then(|| {
            let [first, last] = [area.min(), last_column(area)].map(|it| it >> NODE_SIZE.ilog2());
            points(first, last).map(|cell| self.scan(area.level(), cell * NODE_SIZE)).collect()
        });
        Surveyed { area, survey, scans }
    }

    /// The columns up to `margin` from `column`.
    pub fn survey_around(&self, level: Level, column: IVec2, margin: i32) -> Surveyed {
        self.survey(widened(Area::new(level, column, 1), margin as usize))
    }
}

/// A survey of the base that knows its ground.
pub(super) struct Surveyed {
    pub area: Area,
    pub survey: Box<dyn Survey>,
    /// Where the survey itself does not.
    scans: Option<Vec<Arc<Scan>>>,
}

impl Surveyed {
    /// Whether it has the columns up to `margin` from `column`.
    pub fn holds(&self, column: IVec2, margin: i32) -> bool {
        [column - margin, column + margin].iter().all(|&it| index_in(self.area, it).is_some())
    }

    #[inline]
    pub fn ground(&self, column: IVec2) -> Option<Ground> {
        match &self.scans {
            None => self.survey.ground(column),
            Some(scans) => scans.iter().find(|scan| scan.holds(column))?.ground(column),
        }
    }

    /// The steepest rise for each step along x or z, between the columns `span` to each side of `column`.
    pub fn slope(&self, column: IVec2, span: i32) -> Option<f32> {
        let top = |by: IVec2| Some(self.ground(column + by * span)?.top());
        let rise = |axis: IVec2| Some(top(axis)?.abs_diff(top(-axis)?));
        Some(rise(IVec2::X)?.max(rise(IVec2::Y)?) as f32 / (2 * span) as f32)
    }
}
