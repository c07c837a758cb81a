//! The piece of a survey that is worked out in one go, small enough to stay in the cache.

use std::ops::{Deref, DerefMut};

use bytemuck::Zeroable;
use farvox::glam::IVec2;
use farvox::{Level, Simd};

use crate::noise::lattice::LANES;
use crate::{Grid, Noise};

/// The most samples along a side of a tile, its rim included.
pub(super) const SIDE: usize = 48;
/// The most voxel columns along a side of a tile, without its rim.
pub(super) const INNER: usize = SIDE - 2;
pub(super) const SAMPLES: usize = SIDE * SIDE;

/// One value for each sample of a [`Tile`], row after row, with z along the rows.
#[derive(Zeroable)]
#[repr(align(64))]
pub(super) struct Field<T = f32>([T; SAMPLES]);

/// Fields that each step of a survey uses as it likes. Sharing them keeps them in the cache.
pub(super) type Scratch = [Field; 4];

impl<T> Deref for Field<T> {
    type Target = [T; SAMPLES];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for Field<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// The centres of a rectangle of voxel columns, and a rim of one more for taking slopes.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    pub level: Level,
    pub simd: Simd,
    /// In blocks.
    pub grid: Grid<2>,
}

impl Tile {
    /// The tile of `size` columns, at most [`INNER`] each way, from the voxel `min` on.
    pub fn new(level: Level, simd: Simd, min: IVec2, size: [usize; 2]) -> Self {
        let first = min.to_array().map(|voxel| centre(level, voxel.wrapping_sub(1)));
        let size = [size[0] + 2, (size[1] + 2).next_multiple_of(simd.lanes().max(LANES))];
        Self { level, simd, grid: Grid::new(first, size).with_step([level.voxel_size(); 2]) }
    }

    /// The number of samples, in a form that shows the compiler that a [`Field`] holds them all.
    #[inline(always)]
    pub fn len(&self) -> usize {
        (self.grid.samples() / LANES).min(SAMPLES / LANES) * LANES
    }

    /// Samples in a row.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.grid.size[1].min(SIDE)
    }

    /// The index of the column `x`, `z`, counted from the first inside the rim.
    pub fn index(&self, x: usize, z: usize) -> usize {
        (x + 1) * self.width() + z + 1
    }

    /// The width of a voxel, in blocks.
    #[inline(always)]
    pub fn voxel(&self) -> f32 {
        self.level.voxel_size() as f32
    }

    /// Sets `field` to `noise`, without the octaves that are too fine to show on this level.
    #[inline(always)]
    pub fn noise(&self, noise: &Noise, field: &mut Field) {
        noise.write_2d(self.simd, self.grid, finest_cell(self.level), &mut field[..self.len()]);
    }

    /// Whether `test` holds for any sample of `field`.
    #[inline(always)]
    pub fn any(&self, field: &Field, test: impl Fn(f32) -> bool) -> bool {
        crate::math::any(&field[..self.len()], test)
    }
}

/// The narrowest cells of noise that `level` can show.
#[inline(always)]
pub(super) fn finest_cell(level: Level) -> u32 {
    2 << level.index()
}

/// The block at the centre of `voxel`, along one axis.
#[inline(always)]
pub(super) fn centre(level: Level, voxel: i32) -> i32 {
    (voxel << level.index()) + level.voxel_size() / 2
}
