//! Reads the generator. Writes its survey of one column of one level, and that column's bounds.
//!
//! The survey takes in the padding, so a LOD job needs no heightmap but its own.

use super::{Product, Ranges, Rules, Task, surveyed::Surveyed};
use crate::model::{Area, Error, Level, Span};

pub(super) struct LodHeightmap;

impl Rules for LodHeightmap {
    fn range(&self, ranges: Ranges, level: Level) -> Option<Span> {
        ranges.has_lod(level).then(|| Span::around(ranges.centre(level), ranges.radius + 1).flat())
    }

    fn run(&self, task: &Task<'_>) -> Result<Product, Error> {
        let area = Area::under(task.cell).padded();
        Ok(Surveyed::make(task, area, 1, |_| area))
    }
}
