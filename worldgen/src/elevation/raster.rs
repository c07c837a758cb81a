//! A rectangle of heights, and the filling of its voids.

use std::ops::RangeInclusive;

use super::data::HEIGHTS;
use super::page::Window;
use crate::math::{lerp, max, pick, round};

/// Rounds of smoothing over the voids of each layer of the pyramid.
const SWEEPS: usize = 6;

/// Heights row after row. There is at least one, and NaN marks a void.
#[derive(Clone)]
pub(super) struct Raster {
    pub columns: usize,
    pub values: Vec<f32>,
}

/// Whether `value` stands for a void, whatever its file says.
#[inline(always)]
pub(super) fn is_void(value: f32) -> bool {
    value.is_nan() | (value <= -32_767.0) | (value >= 1e30)
}

/// A place between two neighbours along one axis.
#[derive(Clone, Copy)]
pub(super) struct Between {
    pub before: usize,
    pub after: usize,
    pub along: f32,
}

impl Between {
    /// `position` among `len` samples, held within them.
    pub fn new(position: f64, len: usize) -> Self {
        let position = position.clamp(0.0, (len - 1) as f64);
        let before = position as usize;
        Self { before, after: (before + 1).min(len - 1), along: (position - before as f64) as f32 }
    }
}

impl Raster {
    pub fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    pub fn size(&self) -> [usize; 2] {
        [self.columns, self.rows()]
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.columns..][..self.columns]
    }

    pub fn crop(&self, [columns, rows]: &Window) -> Self {
        let lines: Vec<&[f32]> = rows.clone().map(|row| &self.row(row)[columns.clone()]).collect();
        Self { columns: columns.len(), values: lines.concat() }
    }

    /// The part of each row that is in `window`.
    pub fn lines_mut(&mut self, window: &Window) -> impl Iterator<Item = &mut [f32]> {
        let [columns, rows] = window.clone();
        let lines = self.values.chunks_exact_mut(self.columns).take(rows.end).skip(rows.start);
        lines.map(move |line| &mut line[columns.clone()])
    }

    /// Reverses the order of the columns, of the rows, or of both.
    pub fn flip(&mut self, [columns, rows]: [bool; 2]) {
        if rows {
            self.values.reverse();
        }
        if columns != rows {
            self.values.chunks_exact_mut(self.columns).for_each(<[f32]>::reverse);
        }
    }

    /// The column and the row of the first sample at `height`.
    pub fn position(&self, height: f32) -> [usize; 2] {
        let i = self.values.iter().position(|&value| value == height).unwrap_or_default();
        [i % self.columns, i / self.columns]
    }

    /// The most that the land stands above or below the sea along those edges that are true: the
    /// western and the eastern, then the northern and the southern.
    pub fn rim(&self, edges: [[bool; 2]; 2]) -> f32 {
        let [xs, zs] = [0, 1].map(|axis| {
            let ends = [0, self.size()[axis] - 1].into_iter().zip(edges[axis]);
            ends.filter_map(|(line, counts)| counts.then_some(line))
        });
        let sides = xs.flat_map(|x| self.values[x..].iter().step_by(self.columns));
        sides.chain(zs.flat_map(|z| self.row(z))).fold(0.0, |rim, height| max(rim, height.abs()))
    }

    /// The lowest and the highest height; empty if all are void.
    pub fn range(&self) -> RangeInclusive<f32> {
        const LANES: usize = 16;
        let (mut low, mut high) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
        let mut add = |strip: &[f32]| {
            for (l, &value) in strip.iter().enumerate() {
                low[l] = pick(value < low[l], value, low[l]);
                high[l] = pick(value > high[l], value, high[l]);
            }
        };
        let (strips, rest) = self.values.as_chunks::<LANES>();
        strips.iter().for_each(|strip| add(strip));
        add(rest);
        low.into_iter().fold(low[0], f32::min)..=high.into_iter().fold(high[0], f32::max)
    }

    /// Whether every height that is not void fits an `i16`.
    pub fn is_whole(&self) -> bool {
        let whole = |value: f32| (round(value) as i16 as f32 == value) | value.is_nan();
        self.values.chunks(4096).all(|run| run.iter().fold(true, |all, &value| all & whole(value)))
    }

    #[inline(always)]
    pub fn bilinear(&self, x: Between, z: Between) -> f32 {
        let across = |row: &[f32]| lerp(row[x.before], row[x.after], x.along);
        lerp(across(self.row(z.before)), across(self.row(z.after)), z.along)
    }

    /// The mean of each 2 × 2 samples, without their voids. An odd last row or column is repeated.
    pub fn halved(&self) -> Self {
        let mean = |four: [f32; 4]| {
            let [a, b, c, d] = four.map(|value| pick(value.is_nan(), 0.0, value));
            let [e, f, g, h] = four.map(|value| pick(value.is_nan(), 0.0, 1.0));
            ((a + b) + (c + d)) / ((e + f) + (g + h))
        };
        let [columns, rows] = self.size().map(|len| len.div_ceil(2));
        let mut values = Vec::with_capacity(columns * rows);
        for row in 0..rows {
            let [upper, lower] = [2 * row, (2 * row + 1).min(self.rows() - 1)]
                .map(|row| self.row(row).as_chunks::<2>());
            values.extend(upper.0.iter().zip(lower.0).map(|(a, b)| mean([a[0], a[1], b[0], b[1]])));
            values.extend(upper.1.iter().zip(lower.1).map(|(&a, &b)| mean([a, a, b, b])));
        }
        Self { columns, values }
    }

    /// Gives every void `height`, and counts them.
    pub fn level_voids(&mut self, height: f32) -> usize {
        // Adding 0 makes −0 into 0, which is how it comes back from a saved world.
        let voids = self.values.iter_mut().filter(|value| value.is_nan());
        voids.fold(0, |count, void| {
            *void = height + 0.0;
            count + 1
        })
    }

    /// Keeps heights that were worked out within the limits, and rounds them if they came from
    /// `whole` metres, which take less room in the saved world.
    pub fn tidy(&mut self, whole: bool) {
        let (low, high) = HEIGHTS.into_inner();
        for height in &mut self.values {
            let tidy = pick(whole & !height.is_nan(), round(*height) as f32, *height);
            *height = tidy.clamp(low, high);
        }
    }

    /// Stretches a smooth sheet over the voids, and counts them. Some sample must have a height.
    ///
    /// The sheet is found on ever coarser copies first, so a void of any size takes linear time.
    pub fn fill_voids(&mut self) -> usize {
        self.fill_voids_with(|coarse| _ = coarse.fill_voids())
    }

    /// The same, given the `sheet` on the copy that is halved this many times.
    pub fn fill_voids_from(&mut self, sheet: &Self, halvings: usize) {
        match halvings {
            0 => self.clone_from(sheet),
            _ => _ = self.fill_voids_with(|coarse| coarse.fill_voids_from(sheet, halvings - 1)),
        }
    }

    /// `fill_halved` fills the voids of a halved copy.
    fn fill_voids_with(&mut self, fill_halved: impl FnOnce(&mut Self)) -> usize {
        let void = |(i, value): (usize, &f32)| value.is_nan().then_some(i as u32);
        let voids: Vec<u32> = self.values.iter().enumerate().filter_map(void).collect();
        if voids.is_empty() {
            return 0;
        }
        let mut coarse = self.halved();
        fill_halved(&mut coarse);
        let ([columns, rows], coarse_rows) = (self.size(), coarse.rows());
        let places = || {
            voids.iter().map(|&i| [i, i % columns as u32, i / columns as u32].map(|n| n as usize))
        };
        let within = |index: usize, len| Between::new(index as f64 / 2.0 - 0.25, len);
        for [i, x, z] in places() {
            self.values[i] = coarse.bilinear(within(x, coarse.columns), within(z, coarse_rows));
        }
        let values = &mut self.values;
        for _ in 0..SWEEPS {
            for [i, x, z] in places() {
                let north = values[i - usize::from(z > 0) * columns];
                let south = values[i + usize::from(z + 1 < rows) * columns];
                let east = values[i + usize::from(x + 1 < columns)];
                values[i] = (north + south + east + values[i - usize::from(x > 0)]) / 4.0;
            }
        }
        voids.len()
    }
}
