//! Gradient noise on regular grids.

mod grid;
pub(crate) mod lattice;
mod octave;

use farvox::Simd;
use farvox::glam::{IVec2, IVec3};

pub use grid::Grid;
use lattice::{LANES, Lattice, with_strip};
use octave::Octave;

/// Fractal gradient noise at integer positions, in two and three dimensions.
///
/// Each octave has cells half as wide as the one before. It has a mean of 0 and a standard
/// deviation near 0.18 of its amplitude. A grid gives exactly the bits that its positions give one by one, on any
/// instruction set, and is far faster.
///
/// ```
/// use farvox::{Simd, glam::IVec2};
/// use farvox_worldgen::{Grid, Noise};
///
/// let noise = Noise::new(7, 64, &[1.0, 0.5, 0.25, 0.125]);
/// let mut samples = [0.0; 32 * 32];
/// noise.fill_2d(Simd::detect(), Grid::new([100, -50], [32, 32]), &mut samples);
/// assert_eq!(samples[2 * 32 + 5], noise.sample_2d(IVec2::new(102, -45)));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Noise {
    octaves: Box<[Octave]>,
}

impl Noise {
    /// Noise with an octave for each of `amplitudes`, the first of which has cells `cell` wide.
    ///
    /// # Panics
    /// `cell` is not a power of two up to 2²⁴, or the last octave's cells would be under 2 wide.
    pub fn new(seed: u64, cell: u32, amplitudes: &[f32]) -> Self {
        assert!(
            cell.is_power_of_two() && cell <= 1 << 24,
            "a noise cell is {cell} wide; use a power of two up to 2^24"
        );
        let (shift, count) = (cell.ilog2(), amplitudes.len());
        assert!(count <= shift as usize, "cells {cell} wide allow {shift} octaves, not {count}");
        let octave = |(&amplitude, n)| Octave { lattice: Lattice::new(seed, shift - n), amplitude };
        Self { octaves: amplitudes.iter().zip(0..).map(octave).collect() }
    }

    /// The noise at one x and z.
    pub fn sample_2d(&self, at: IVec2) -> f32 {
        self.octaves.iter().fold(0.0, |sum, octave| sum + octave.sample_2d(at.x, at.y))
    }

    /// The noise at one position.
    pub fn sample_3d(&self, at: IVec3) -> f32 {
        self.octaves.iter().fold(0.0, |sum, octave| sum + octave.sample_3d(at.x, at.y, at.z))
    }

    /// Writes the noise at each position of `grid`. Sizes along z that 8 divides are the fastest.
    ///
    /// # Panics
    /// `out` does not have one entry for each position.
    pub fn fill_2d(&self, simd: Simd, grid: Grid<2>, out: &mut [f32]) {
        in_whole_strips(grid, out, |grid, out| self.write_2d(simd, grid, 0, out));
    }

    /// Writes the noise at each position of `grid`. Sizes along z that 8 divides are the fastest.
    ///
    /// # Panics
    /// `out` does not have one entry for each position.
    pub fn fill_3d(&self, simd: Simd, grid: Grid<3>, out: &mut [f32]) {
        in_whole_strips(grid, out, |grid, out| {
            out.fill(0.0);
            let len = 4 * grid.layer().samples();
            let mut scratch = vec![0.0; len + 16];
            let aligned = scratch.as_ptr().align_offset(64).min(16);
            let scratch = &mut scratch[aligned..][..len];
            simd.run(
                #[inline(always)]
                || {
                    for octave in &self.octaves {
                        with_strip!(grid.size[2], W => octave.add_3d::<W>(grid, scratch, out));
                    }
                },
            );
        });
    }

    /// The number of octaves down to cells `finest` wide. The first always counts.
    pub(crate) fn octaves_to(&self, finest: u32) -> usize {
        let wide = self.octaves.partition_point(|octave| octave.lattice.cell() >= finest);
        wide.max(1).min(self.octaves.len())
    }

    /// Writes the sum of the [`octaves_to`](Self::octaves_to) `finest`.
    pub(crate) fn write_2d(&self, simd: Simd, grid: Grid<2>, finest: u32, out: &mut [f32]) {
        let octaves = &self.octaves[..self.octaves_to(finest)];
        let Some((first, others)) = octaves.split_first() else { return out.fill(0.0) };
        simd.run(
            #[inline(always)]
            || {
                with_strip!(grid.size[1], W => {
                    first.add_2d::<W, true>(grid, out);
                    for octave in others {
                        octave.add_2d::<W, false>(grid, out);
                    }
                });
            },
        );
    }
}

/// Lets `write` fill `grid`, widened if need be to a multiple of [`LANES`].
fn in_whole_strips<const N: usize>(
    grid: Grid<N>,
    out: &mut [f32],
    write: impl FnOnce(Grid<N>, &mut [f32]),
) {
    let (samples, width) = (grid.samples(), grid.size[N - 1]);
    assert!(out.len() == samples, "the grid has {samples} samples, the output {}", out.len());
    if samples == 0 {
        return;
    }
    if width.is_multiple_of(LANES) {
        return write(grid, out);
    }
    let mut wide = grid;
    wide.size[N - 1] = width.next_multiple_of(LANES);
    let mut rows = vec![0.0; wide.samples()];
    write(wide, &mut rows);
    for (out, row) in out.chunks_exact_mut(width).zip(rows.chunks_exact(wide.size[N - 1])) {
        out.copy_from_slice(&row[..width]);
    }
}
