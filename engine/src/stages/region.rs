//! Reads the generator. Writes its survey of 4×4 chunk columns, and the bounds of each.

use glam::Vec3Swizzles;

use super::{Product, Ranges, Rules, Task, surveyed::Surveyed};
use crate::model::{Area, Error, Level, NODE_SIZE, Span, voxels::SIZE};

/// Chunk columns along the side of a region, as a power of two.
pub(super) const SHIFT: u32 = 2;

pub(super) struct Region;

impl Rules for Region {
    /// It reaches at least a chunk past the chunk data.
    fn range(&self, ranges: Ranges, level: Level) -> Option<Span> {
        let radius = ((ranges.radius + 2) >> SHIFT) + 1;
        (level == Level::FULL).then(|| Span::around(ranges.anchor.coords() >> SHIFT, radius).flat())
    }

    fn cell_shift(&self) -> u32 {
        SHIFT
    }

    fn run(&self, task: &Task<'_>) -> Result<Product, Error> {
        let min = task.cell.min_voxel().xz() << SHIFT;
        let column = |local| Area::new(Level::FULL, min + local * NODE_SIZE, SIZE);
        Ok(Surveyed::make(task, Area::new(Level::FULL, min, SIZE << SHIFT), 1 << SHIFT, column))
    }
}
