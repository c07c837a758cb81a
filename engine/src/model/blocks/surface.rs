//! The outside of a shape, as rectangles, and how much of each side of its block it covers.

use std::{array::from_fn, ops::Range};

use super::{Look, ShapeBox};
use crate::model::Face;

const SIDE: usize = 16;
/// The most sixteenths that a shallow rectangle lies from the side that it faces.
const SHALLOW: usize = 3;

/// A part of one side of a block: a bit for each sixteenth along `u` and `v`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct SideMask([u64; 4]);

impl SideMask {
    pub const WHOLE: Self = Self([!0; 4]);

    fn of(min: [u8; 2], max: [u8; 2]) -> Self {
        let (mut words, row) = ([0; 4], (1_u64 << max[0]) - (1 << min[0]));
        (min[1]..max[1]).for_each(|v| words[usize::from(v / 4)] |= row << (v % 4 * 16));
        Self(words)
    }

    /// In 256ths of the side.
    pub fn area(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// Whether it and the side that touches it leave no gap between them.
    pub fn closes_with(self, other: Self) -> bool {
        (0..4).all(|n| self.0[n] | other.0[n] == !0)
    }

    #[inline(always)]
    pub fn covers(&self, other: &Self) -> bool {
        (0..4).fold(0, |bare, n| bare | other.0[n] & !self.0[n]) == 0
    }
}

/// One face of a shape, in sixteenths.
#[derive(Clone, Copy)]
pub(crate) struct Rectangle {
    /// Along the `u` and `v` of its face.
    pub min: [u8; 2],
    pub max: [u8; 2],
    /// Along its normal's axis.
    pub depth: u8,
    pub look: Look,
    pub mask: SideMask,
}

/// All by [`Face::index`].
#[derive(Default)]
pub(crate) struct Surface {
    /// The rectangles that lie on a side of the block.
    pub outer: [Vec<Rectangle>; 6],
    /// Those that lie just within one, as the top of a trodden path does.
    pub shallow: [Vec<Rectangle>; 6],
    pub inner: [Vec<Rectangle>; 6],
    /// What `outer` covers.
    pub sides: [SideMask; 6],
}

impl Surface {
    pub(super) fn of(boxes: &[ShapeBox]) -> Self {
        let mut cells = [[[None::<&ShapeBox>; SIDE]; SIDE]; SIDE];
        for it in boxes {
            let [xs, ys, zs]: [Range<usize>; 3] =
                from_fn(|axis| it.min()[axis].into()..usize::from(it.max()[axis]).min(SIDE));
            for plane in &mut cells[xs] {
                plane[ys.clone()].iter_mut().for_each(|row| row[zs.clone()].fill(Some(it)));
            }
        }
        let mut surface = Self::default();
        for face in Face::ALL {
            let cell = |layer: usize, [u, v]: [usize; 2]| {
                let mut at = [layer; 3];
                (at[face.plane_axes()[0]], at[face.plane_axes()[1]]) = (u, v);
                if layer < SIDE { cells[at[0]][at[1]][at[2]] } else { None }
            };
            let ends = |it: &ShapeBox| if face.is_positive() { it.max() } else { it.min() };
            for layer in 0..SIDE {
                let depth = layer as u8 + u8::from(face.is_positive());
                if boxes.iter().all(|it| ends(it)[face.axis()] != depth) {
                    continue;
                }
                let front = if face.is_positive() { layer + 1 } else { layer.wrapping_sub(1) };
                let seen = |at| cell(layer, at).filter(|_| cell(front, at).is_none());
                let looks = from_fn(|v| from_fn(|u| Some(seen([u, v])?.looks[face.index()])));
                let list = match if face.is_positive() { SIDE - 1 - layer } else { layer } {
                    0 => &mut surface.outer,
                    1..=SHALLOW => &mut surface.shallow,
                    _ => &mut surface.inner,
                };
                merge(looks, depth, &mut list[face.index()]);
            }
            let outer = surface.outer[face.index()].iter();
            surface.sides[face.index()] =
                SideMask(outer.fold([0; 4], |all, it| from_fn(|n| all[n] | it.mask.0[n])));
        }
        surface
    }
}

/// Covers the cells that have a look with rectangles of one look each, greedily.
fn merge(mut looks: [[Option<Look>; SIDE]; SIDE], depth: u8, out: &mut Vec<Rectangle>) {
    for (v, u) in (0..SIDE).flat_map(|v| (0..SIDE).map(move |u| (v, u))) {
        let Some(look) = looks[v][u] else { continue };
        let is_alike = |cell: &Option<Look>| *cell == Some(look);
        let us = u..u + looks[v][u..].iter().take_while(|cell| is_alike(cell)).count();
        let rows = looks[v..].iter().take_while(|row| row[us.clone()].iter().all(is_alike)).count();
        looks[v..v + rows].iter_mut().for_each(|row| row[us.clone()].fill(None));
        let (min, max) = ([u as u8, v as u8], [us.end as u8, (v + rows) as u8]);
        out.push(Rectangle { min, max, depth, look, mask: SideMask::of(min, max) });
    }
}
