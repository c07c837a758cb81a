//! One octave's lattice, and the walk over a grid that visits each of its lines once.

use super::Grid;
use crate::math::{hash, reseed};

/// The width of a grid that is swept is a multiple of this.
pub(crate) const LANES: usize = 8;

/// Evaluates `$body` with the constant `$strip` set to the widest strip that divides `$width`.
///
/// A strip of constant width becomes straight-line vector code, and a wide one has enough
/// independent work to hide the latency of the hash.
macro_rules! with_strip {
    ($width:expr, $strip:ident => $body:expr) => {
        with_strip!($width, $strip => $body, 48 40 32)
    };
    ($width:expr, $strip:ident => $body:expr, $($wide:literal)*) => {
        $(if $width.is_multiple_of($wide) {
            const $strip: usize = $wide;
            $body
        } else)* {
            const $strip: usize = $crate::noise::lattice::LANES;
            $body
        }
    };
}
pub(crate) use with_strip;

pub(crate) const X: usize = 0;
pub(crate) const Y: usize = 1;
pub(crate) const Z: usize = 2;

/// What one cell along each axis adds to a lattice point's key.
const STRIDES: [u32; 3] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f];
/// Rows whose places are worked out in one go.
const BATCH: usize = 48;

/// A lattice of cubic cells, 2^`shift` wide, displaced so that no two lattices share their points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lattice {
    shift: u32,
    scale: f32,
    offsets: [i32; 3],
    seed: u32,
}

/// Where a coordinate lies along one axis of a [`Lattice`].
#[derive(Clone, Copy)]
pub(crate) struct Place {
    /// The key of the lattice point before it.
    pub key: u32,
    /// The way through the cell, from 0 to 1.
    pub along: f32,
    /// The weight of the lattice point after it.
    pub fade: f32,
}

/// The places of `N` evenly spaced coordinates.
pub(crate) struct Places<const N: usize> {
    key: [u32; N],
    along: [f32; N],
    fade: [f32; N],
}

impl<const N: usize> Places<N> {
    #[inline(always)]
    pub fn get(&self, i: usize) -> Place {
        Place { key: self.key[i], along: self.along[i], fade: self.fade[i] }
    }
}

impl Lattice {
    pub fn new(seed: u64, shift: u32) -> Self {
        let seed = reseed(seed, shift.into());
        let offset = |axis: u32| (hash(((seed >> 32) as u32) ^ axis) & ((1 << shift) - 1)) as i32;
        let scale = 1.0 / (1_u32 << shift) as f32;
        Self { shift, scale, offsets: [0, 1, 2].map(offset), seed: seed as u32 }
    }

    /// The width of a cell.
    pub fn cell(&self) -> u32 {
        1 << self.shift
    }

    /// The cell comes from integer arithmetic alone, so it is as exact at 2³⁰ as at 0.
    #[inline(always)]
    pub fn place(&self, axis: usize, coordinate: i32) -> Place {
        let at = coordinate.wrapping_add(self.offsets[axis]);
        let t = (at & ((1 << self.shift) - 1)) as f32 * self.scale;
        let seed = if axis == X { self.seed } else { 0 };
        Place {
            key: ((at >> self.shift) as u32).wrapping_mul(STRIDES[axis]).wrapping_add(seed),
            along: t,
            fade: t * t * t * (t * (t * 6.0 - 15.0) + 10.0),
        }
    }

    #[inline(always)]
    fn places<const N: usize>(&self, axis: usize, first: i32, step: i32) -> Places<N> {
        let mut places = Places { key: [0; N], along: [0.0; N], fade: [0.0; N] };
        for i in 0..N {
            let place = self.place(axis, first.wrapping_add(step.wrapping_mul(i as i32)));
            (places.key[i], places.along[i], places.fade[i]) = (place.key, place.along, place.fade);
        }
        places
    }

    /// Walks `grid`, whose width is a multiple of `W`, in strips `W` wide.
    ///
    /// `line` works out what a strip needs from the lattice line with some x key. `row` then gets
    /// each row of the strip: its index in runs of `W` samples, its places along x and z, and
    /// the lines before and after it.
    #[inline(always)]
    pub fn sweep<const W: usize, L: Copy>(
        &self,
        grid: Grid<2>,
        line: impl Fn(u32, &Places<W>) -> L,
        mut row: impl FnMut(usize, Place, &Places<W>, &L, &L),
    ) {
        let [rows, strips] = [grid.size[0], grid.size[1] / W];
        for first in (0..rows).step_by(BATCH) {
            let count = BATCH.min(rows - first);
            let xs = self.places::<BATCH>(X, grid.coordinate(0, first), grid.step[0]);
            for strip in 0..strips {
                let zs: Places<W> = self.places(Z, grid.coordinate(1, strip * W), grid.step[1]);
                let (mut x, mut index) = (0, first * strips + strip);
                while x < count {
                    let mut key = xs.key[x];
                    let mut before = line(key, &zs);
                    while x < count && xs.key[x] == key {
                        let after = line(next(X, key), &zs);
                        while x < count && xs.key[x] == key {
                            row(index, xs.get(x), &zs, &before, &after);
                            (x, index) = (x + 1, index + strips);
                        }
                        (key, before) = (next(X, key), after);
                    }
                }
            }
        }
    }
}

/// The key of the lattice point after the one with `key`.
#[inline(always)]
pub(crate) fn next(axis: usize, key: u32) -> u32 {
    key.wrapping_add(STRIDES[axis])
}

/// The random bits of the lattice points before and after `z` on the line with `key`.
#[inline(always)]
pub(crate) fn ends(key: u32, z: Place) -> [u32; 2] {
    [hash(key ^ z.key), hash(key ^ next(Z, z.key))]
}

/// What brings a [`component`] to between −1 and 1.
pub(crate) const UNIT: f32 = 1.0 / (1_u32 << 31) as f32;

/// One component of the gradient that `bits` stand for.
#[inline(always)]
pub(crate) fn component(bits: u32, axis: usize) -> f32 {
    (bits << (11 * axis)) as i32 as f32
}
