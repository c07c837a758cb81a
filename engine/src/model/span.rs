//! Boxes and columns of nodes.

use std::ops::Range;

use glam::{IVec2, IVec3, Vec3Swizzles};

use super::{BlockBox, Level, NodePos};

/// A vertical column of the nodes of one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ColumnPos {
    pub level: Level,
    /// Its x and z, in nodes.
    pub at: IVec2,
}

impl ColumnPos {
    #[inline]
    pub fn of(node: NodePos) -> Self {
        Self { level: node.level(), at: node.coords().xz() }
    }

    #[inline]
    pub fn node(self, y: i32) -> NodePos {
        NodePos::new(self.level, IVec3::new(self.at.x, y, self.at.y))
    }

    /// The cells of the column at `heights`.
    #[inline]
    pub fn span(self, heights: Range<i32>) -> Span {
        let IVec2 { x, y: z } = self.at;
        Span { min: IVec3::new(x, heights.start, z), max: IVec3::new(x + 1, heights.end, z + 1) }
    }

    #[inline]
    pub fn parent(self) -> Self {
        Self::of(self.node(0).parent())
    }

    /// The four columns one level down. A column of chunks has none.
    #[inline]
    pub fn children(self) -> Option<[Self; 4]> {
        let Self { level, at } = Self::of(self.node(0).first_child()?);
        Some([IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|by| Self { level, at: at + by }))
    }

    /// The four columns that share a side with this one.
    #[inline]
    pub fn neighbours(self) -> [Self; 4] {
        [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y].map(|by| Self { at: self.at + by, ..self })
    }
}

/// A box of grid cells, with its lowest corner inside it and its highest just outside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub min: IVec3,
    pub max: IVec3,
}

impl Span {
    #[inline]
    pub fn around(centre: IVec3, radius: i32) -> Self {
        Self { min: centre - radius, max: centre + radius + 1 }
    }

    pub fn contains(self, cell: IVec3) -> bool {
        cell.cmpge(self.min).all() && cell.cmplt(self.max).all()
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// The smallest span that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn heights(self) -> Range<i32> {
        self.min.y..self.max.y
    }

    /// The heights that the span has in the column at `at`: `0..0` if it misses that column.
    #[inline]
    pub fn heights_at(self, at: IVec2) -> Range<i32> {
        let inside = at.cmpge(self.min.xz()).all() && at.cmplt(self.max.xz()).all();
        if inside { self.heights() } else { 0..0 }
    }

    /// Its columns, with z running fastest.
    #[inline]
    pub fn columns(self, level: Level) -> impl Iterator<Item = ColumnPos> {
        let Self { min, max } = self;
        let row = move |x| (min.z..max.z).map(move |z| ColumnPos { level, at: IVec2::new(x, z) });
        (min.x..max.x).flat_map(row)
    }

    /// Its cells, with y running fastest, then z.
    pub fn nodes(self, level: Level) -> impl Iterator<Item = NodePos> {
        self.columns(level).flat_map(move |column| self.heights().map(move |y| column.node(y)))
    }

    #[must_use]
    pub fn padded(self) -> Self {
        Self { min: self.min - 1, max: self.max + 1 }
    }

    /// The span rounded out to whole families of eight.
    #[must_use]
    pub fn whole_families(self) -> Self {
        Self { min: self.min & !1, max: (self.max + 1) & !1 }
    }

    /// The same columns, with only the cell at height 0 in each.
    #[must_use]
    pub fn flat(self) -> Self {
        Self { min: self.min.with_y(0), max: self.max.with_y(1) }
    }

    /// The space that the cells take, as nodes of `level`.
    pub fn blocks(self, level: Level) -> BlockBox {
        BlockBox::new(self.min * level.node_size(), self.max * level.node_size())
    }
}
