//! Which shells are in range of an anchor.

use std::ops::Range;

use glam::{IVec2, IVec3, Vec3Swizzles};

use crate::{
    model::{BlockBox, Level, NodePos},
    stages::REGION_SHIFT,
};

/// A box of grid cells, with its lowest corner inside it and its highest just outside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub min: IVec3,
    pub max: IVec3,
}

impl Span {
    pub fn around(centre: IVec3, radius: i32) -> Self {
        Self { min: centre - radius, max: centre + radius + 1 }
    }

    pub fn size(self) -> IVec3 {
        self.max - self.min
    }

    pub fn contains(self, cell: IVec3) -> bool {
        cell.cmpge(self.min).all() && cell.cmplt(self.max).all()
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn cells(self) -> impl Iterator<Item = IVec3> {
        let Self { min, max } = self;
        let columns = (min.x..max.x).flat_map(move |x| (min.z..max.z).map(move |z| (x, z)));
        columns.flat_map(move |(x, z)| (min.y..max.y).map(move |y| IVec3::new(x, y, z)))
    }

    /// The cells that are not in `other`.
    pub fn outside(self, other: Self) -> impl Iterator<Item = IVec3> {
        let columns = self.flat().cells();
        columns.flat_map(move |column| other.beyond(column.xz(), self.min.y..self.max.y))
    }

    /// The cells at `heights` of one column that are not in the span.
    #[inline]
    pub fn beyond(self, column: IVec2, heights: Range<i32>) -> impl Iterator<Item = IVec3> {
        let Range { start: bottom, end: top } = heights;
        let at = move |y| IVec3::new(column.x, y, column.y);
        let gap = if self.contains(at(self.min.y)) { [self.min.y, self.max.y] } else { [top; 2] };
        (bottom..gap[0].min(top)).chain(gap[1].max(bottom)..top).map(at)
    }

    /// The layer of cells that is `index` from the lowest x.
    pub fn slab(self, index: i32) -> Self {
        let x = self.min.x + index;
        Self { min: self.min.with_x(x), max: self.max.with_x(x + 1) }
    }

    #[must_use]
    pub fn padded(self) -> Self {
        Self { min: self.min - 1, max: self.max + 1 }
    }

    /// The space that the cells take, as nodes of `level`.
    pub fn blocks(self, level: Level) -> BlockBox {
        BlockBox::new(self.min * level.node_size(), self.max * level.node_size())
    }

    fn flat(self) -> Self {
        Self { min: self.min.with_y(0), max: self.max.with_y(1) }
    }
}

/// The ranges of every stage around one anchor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ranges {
    pub anchor: NodePos,
    pub top: Level,
    pub radius: i32,
    /// How much the mesh budget has taken off the radius: first below the top level, then on it.
    pub squeeze: i32,
}

impl Ranges {
    /// The squeeze that leaves a radius of one on every level.
    pub fn most_squeeze(self) -> i32 {
        2 * (self.radius - 1)
    }

    /// The anchor's node on `level`.
    pub fn centre(self, level: Level) -> IVec3 {
        self.anchor.ancestor(level).coords()
    }

    pub fn mesh_radius(self, level: Level) -> i32 {
        if level == self.top {
            self.radius - (self.squeeze - (self.radius - 1)).max(0)
        } else {
            (self.radius - self.squeeze).max(1)
        }
    }

    /// Nodes with meshes. Below the top level they come in whole families of eight.
    pub fn nodes(self, level: Level) -> Span {
        let span = Span::around(self.centre(level), self.mesh_radius(level));
        if level == self.top { span } else { Span { min: span.min & !1, max: (span.max + 1) & !1 } }
    }

    pub fn chunks(self) -> Span {
        Span::around(self.anchor.coords(), self.radius + 2)
    }

    /// Regions on level 0, reaching at least a chunk past the chunk data; heightmaps above.
    pub fn surveys(self, level: Level) -> Span {
        let span = if level == Level::FULL {
            let radius = ((self.radius + 2) >> REGION_SHIFT) + 1;
            Span::around(self.anchor.coords() >> REGION_SHIFT, radius)
        } else {
            Span::around(self.centre(level), self.radius + 1)
        };
        span.flat()
    }

    /// The family of eight that holds the anchor on `level`. Refining there comes first.
    pub fn family(self, level: Level) -> Span {
        let min = self.centre(level) & !1;
        Span { min, max: min + 2 }
    }
}
