//! A rectangle of columns.

use std::ops::Range;

use glam::{IVec2, UVec2};

use crate::model::voxels::{Plane, SIZE};

/// The columns from `min` up to but not including `max`. The two coordinates are x and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rect {
    pub min: IVec2,
    pub max: IVec2,
}

impl Rect {
    /// It adds nothing to a [`union`](Self::union), and must not be moved or grown.
    pub const EMPTY: Self = Self { min: IVec2::MAX, max: IVec2::MIN };
    pub const NODE: Self = Self::square(SIZE);

    pub const fn square(side: usize) -> Self {
        Self { min: IVec2::ZERO, max: IVec2::splat(side as i32) }
    }

    pub fn column(x: usize, z: usize) -> Self {
        Self::square(1).moved(IVec2::new(x as i32, z as i32))
    }

    /// The smallest that holds every column whose word is not zero.
    #[inline(always)]
    pub fn around<const N: usize>(words: &[[u32; N]; N]) -> Self {
        let (mut xs, mut zs, mut any) = (0_u32, 0_u32, [0; N]);
        for x in 0..N {
            let mut row = 0;
            for z in 0..N {
                row |= words[x][z];
                any[z] |= words[x][z];
            }
            xs |= u32::from(row != 0) << x;
        }
        for z in 0..N {
            zs |= u32::from(any[z] != 0) << z;
        }
        match xs {
            0 => Self::EMPTY,
            _ => Self {
                min: UVec2::new(xs.trailing_zeros(), zs.trailing_zeros()).as_ivec2(),
                max: UVec2::new(xs.ilog2(), zs.ilog2()).as_ivec2() + 1,
            },
        }
    }

    pub fn is_empty(self) -> bool {
        self.min.cmpge(self.max).any()
    }

    pub fn contains(self, x: usize, z: usize) -> bool {
        !self.within(Self::column(x, z)).is_empty()
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn within(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn moved(self, by: IVec2) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    pub fn grown(self, by: usize) -> Self {
        Self { min: self.min - by as i32, max: self.max + by as i32 }
    }

    /// The squares of 2^`shift` columns that it overlaps.
    pub fn coarser(self, shift: i32) -> Self {
        Self { min: self.min >> shift, max: ((self.max - 1) >> shift) + 1 }
    }

    /// Its columns, which must not be negative.
    #[inline(always)]
    pub fn ranges(self) -> [Range<usize>; 2] {
        [self.min.x as usize..self.max.x as usize, self.min.y as usize..self.max.y as usize]
    }

    /// Every x and z in it, with z running fastest.
    pub fn cells(self) -> impl Iterator<Item = IVec2> {
        let Self { min, max } = self;
        (min.x..max.x).flat_map(move |x| (min.y..max.y).map(move |z| IVec2::new(x, z)))
    }

    /// Sets `bits` in its columns of `plane`.
    pub fn mark(self, plane: &mut Plane, bits: u32) {
        let [xs, zs] = self.ranges();
        for row in &mut plane[xs] {
            row[zs.clone()].iter_mut().for_each(|word| *word |= bits);
        }
    }
}
