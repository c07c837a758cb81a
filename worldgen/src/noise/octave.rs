//! One octave of gradient noise, by the sample and by the grid.
//!
//! The noise is interpolated one axis at a time: z, then x, then y. Both forms call the same two
//! functions, [`Octave::line`] and [`blend`], in the same order, so they agree bit for bit. The
//! grid form is fast because only the last blend is done for every sample.

use super::Grid;
use super::lattice::{Lattice, Place, Places, UNIT, X, Y, Z, component, ends, next};
use crate::math::lerp;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Octave {
    pub lattice: Lattice,
    pub amplitude: f32,
}

/// The noise between two lattice points, given the value and the slope along the axis at each.
#[inline(always)]
fn blend(before: [f32; 2], after: [f32; 2], at: Place) -> f32 {
    let rise = (after[0] - after[1] - before[0]) + (after[1] - before[1]) * at.along;
    (before[0] + before[1] * at.along) + rise * at.fade
}

impl Octave {
    /// The value, and the slopes along x and y, at `z` on the lattice line with `key`.
    #[inline(always)]
    fn line(&self, key: u32, z: Place) -> [f32; 3] {
        let [a, b] = ends(key, z);
        let scale = self.amplitude * UNIT;
        [
            lerp(component(a, Z) * z.along, component(b, Z) * (z.along - 1.0), z.fade) * scale,
            lerp(component(a, X), component(b, X), z.fade) * scale,
            lerp(component(a, Y), component(b, Y), z.fade) * scale,
        ]
    }

    #[inline(always)]
    fn lines<const W: usize, const N: usize>(&self, key: u32, zs: &Places<W>) -> [[f32; W]; N] {
        let mut lines = [[0.0; W]; N];
        for lane in 0..W {
            let line = self.line(key, zs.get(lane));
            for n in 0..N {
                lines[n][lane] = line[n];
            }
        }
        lines
    }

    /// The value and the slope along y at `x`, `z` on the lattice plane with `key`.
    fn plane(&self, key: u32, x: i32, z: i32) -> [f32; 2] {
        let (x, z) = (self.lattice.place(X, x), self.lattice.place(Z, z));
        let [a, b] = [x.key, next(X, x.key)].map(|line| self.line(line.wrapping_add(key), z));
        [blend([a[0], a[1]], [b[0], b[1]], x), lerp(a[2], b[2], x.fade)]
    }

    pub fn sample_2d(&self, x: i32, z: i32) -> f32 {
        self.plane(0, x, z)[0]
    }

    pub fn sample_3d(&self, x: i32, y: i32, z: i32) -> f32 {
        let y = self.lattice.place(Y, y);
        blend(self.plane(y.key, x, z), self.plane(next(Y, y.key), x, z), y)
    }

    /// The `FIRST` octave takes `out` to be all zeros, whatever it holds.
    #[inline(always)]
    pub fn add_2d<const W: usize, const FIRST: bool>(&self, grid: Grid<2>, out: &mut [f32]) {
        let out = out.as_chunks_mut::<W>().0;
        self.lattice.sweep(
            grid,
            #[inline(always)]
            |key, zs| self.lines::<W, 2>(key, zs),
            #[inline(always)]
            |index, x, _, a, b| {
                let sum = &mut out[index];
                for l in 0..W {
                    sum[l] = if FIRST { 0.0 } else { sum[l] }
                        + blend([a[0][l], a[1][l]], [b[0][l], b[1][l]], x);
                }
            },
        );
    }

    /// Writes [`plane`](Self::plane) for each sample of `grid`: all the values, then all the slopes.
    #[inline(always)]
    fn planes<const W: usize>(&self, key: u32, grid: Grid<2>, out: &mut [f32]) {
        let out = out.as_chunks_mut::<W>().0;
        let (values, slopes) = out.split_at_mut(out.len() / 2);
        self.lattice.sweep(
            grid,
            #[inline(always)]
            |line, zs| self.lines::<W, 3>(line.wrapping_add(key), zs),
            #[inline(always)]
            |index, x, _, a, b| {
                let (value, slope) = (&mut values[index], &mut slopes[index]);
                for l in 0..W {
                    value[l] = blend([a[0][l], a[1][l]], [b[0][l], b[1][l]], x);
                    slope[l] = lerp(a[2][l], b[2][l], x.fade);
                }
            },
        );
    }

    /// `scratch` has room for four layers of `grid`.
    #[inline(always)]
    pub fn add_3d<const W: usize>(&self, grid: Grid<3>, scratch: &mut [f32], out: &mut [f32]) {
        let (layer, len) = (grid.layer(), grid.layer().samples());
        let (mut below, mut above) = scratch.split_at_mut(2 * len);
        let mut held = None;
        for (y, out) in out.chunks_exact_mut(len).enumerate() {
            let y = self.lattice.place(Y, grid.coordinate(Y, y));
            if held != Some(y.key) {
                let reused = held.is_some_and(|key| next(Y, key) == y.key);
                for key in [y.key, next(Y, y.key)].into_iter().skip(reused.into()) {
                    std::mem::swap(&mut below, &mut above);
                    self.planes::<W>(key, layer, above);
                }
                held = Some(y.key);
            }
            add_layer(below, above, y, out);
        }
    }
}

#[inline(always)]
fn add_layer(below: &[f32], above: &[f32], y: Place, out: &mut [f32]) {
    let len = out.len();
    let (a, b) = ([&below[..len], &below[len..][..len]], [&above[..len], &above[len..][..len]]);
    for i in 0..len {
        out[i] += blend([a[0][i], a[1][i]], [b[0][i], b[1][i]], y);
    }
}
