//! A finished survey, which is what a region and a LOD heightmap both are.

use std::sync::Arc;

use glam::{IVec2, IVec3, Vec3Swizzles};

use super::{Blank, CellStack, Data, Product, Stage, Task, Upstream};
use crate::model::{Area, Bounds, ColumnPos, NodePos, Survey, Volume};

pub(super) struct Surveyed {
    survey: Box<dyn Survey>,
    /// For each column of nodes, with z running fastest.
    bounds: Box<[Bounds]>,
    /// Columns along a side, a power of two.
    width: i32,
}

/// The bounds of a column of chunks, once its region has ended. One that has failed is taken for empty.
pub(crate) fn chunk_bounds(upstream: &dyn Upstream, column: ColumnPos) -> Option<Bounds> {
    Some(Surveyed::bounds_from(upstream, Stage::Region, column)?.unwrap_or(Bounds::EMPTY))
}

impl Surveyed {
    /// Surveys `area`, and bounds the `width`² columns that `column` gives the areas of.
    pub fn make(
        task: &Task<'_>,
        area: Area,
        width: i32,
        column: impl Fn(IVec2) -> Area,
    ) -> Product {
        let survey = task.generator.survey(area);
        let columns = (0..width * width).map(|n| column(IVec2::new(n / width, n % width)));
        let bounds: Box<[_]> = columns.map(|column| survey.bounds(column)).collect();
        task.blocks.check(bounds.iter().map(|bounds| bounds.rock()));
        let bytes = survey.bytes();
        Product::Data(Data {
            value: Arc::new(Self { survey, bounds, width }),
            uniform: None,
            bytes,
            summary: None,
        })
    }

    /// The plain parts of a run by the survey of `stage` that covers it, once that has ended.
    pub fn blank(
        upstream: &dyn Upstream,
        stage: Stage,
        CellStack { column, heights }: CellStack,
        margin: i32,
    ) -> Option<Blank> {
        let bounds = Self::bounds_from(upstream, stage, column)?;
        Some(bounds.map(|bounds| Blank::within(bounds, heights, margin)).unwrap_or_default())
    }

    /// `None` until the survey has ended, and `Some(None)` if it has failed.
    fn bounds_from(
        upstream: &dyn Upstream,
        stage: Stage,
        column: ColumnPos,
    ) -> Option<Option<Bounds>> {
        let cell = ColumnPos { at: column.at >> stage.rules().cell_shift(), ..column }.node(0);
        let surveyed = upstream.result(stage, cell)?.and_then(|value| value.downcast_ref::<Self>());
        Some(surveyed.map(|surveyed| surveyed.bounds(column.node(0))))
    }

    /// The bounds of the column that holds `node`.
    fn bounds(&self, node: NodePos) -> Bounds {
        let local = node.coords().xz() & (self.width - 1);
        self.bounds[(local.x * self.width + local.y) as usize]
    }

    pub fn lamps(&self, node: NodePos) -> Vec<(IVec3, [u8; 3])> {
        self.survey.lamps(node)
    }

    /// Moves `volume` to `node` and generates it.
    pub fn fill(&self, volume: &mut Volume, node: NodePos) {
        volume.reset(node);
        self.bounds(node).generate(&*self.survey, volume);
    }
}
