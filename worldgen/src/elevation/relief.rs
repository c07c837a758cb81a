//! The shape of the land at any blocks: a curve through the samples, and a pyramid of their means.

use super::data::Data;
use super::raster::{Between, Raster};
use crate::math::{clamp, max, min, pick};

/// The blocks at which each axis is sampled. Results list their pairs, with z running fastest.
pub(super) type Points = [Vec<i32>; 2];

pub(super) struct Relief {
    data: Data,
    /// Each has half the columns and rows of the one before, down to one sample.
    pyramid: Vec<Raster>,
    /// The most that the land stands above or below the sea along its edge.
    pub rim: f32,
}

/// A step of the pyramid: 0 is the samples themselves.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Layer(usize);

impl Relief {
    pub fn new(data: Data) -> Self {
        let mut pyramid: Vec<Raster> = Vec::new();
        while pyramid.last().unwrap_or(&data.heights).values.len() > 1 {
            pyramid.push(pyramid.last().unwrap_or(&data.heights).halved());
        }
        let (heights, [columns, rows]) = (&data.heights, data.heights.size());
        let sides = (0..rows).flat_map(|row| [0, columns - 1].map(|x| &heights.row(row)[x]));
        let edge = sides.chain(heights.row(0)).chain(heights.row(rows - 1));
        let rim = edge.fold(0.0, |rim, height| max(rim, height.abs()));
        Self { data, pyramid, rim }
    }

    pub fn data(&self) -> &Data {
        &self.data
    }

    /// The block that the sample numbered `index` lies in, along `axis`.
    pub fn place(&self, axis: usize, index: usize) -> i32 {
        (index as f64 * self.data.spacing[axis]) as i32
    }

    /// The block of the last sample along `axis`.
    pub fn end(&self, axis: usize) -> i32 {
        self.place(axis, self.data.heights.size()[axis] - 1)
    }

    /// Where each of `points` lies among the samples. One beyond the edge lies on it.
    pub fn locate(&self, points: &Points) -> [Vec<Between>; 2] {
        [0, 1].map(|axis| {
            let (last, end) = (self.data.heights.size()[axis] - 1, self.end(axis));
            let locate = |&block: &i32| {
                let block = block.clamp(0, end);
                // The last sample in or before the block. Rounding can put the guess one too far.
                let mut before =
                    last.min((f64::from(block + 1) / self.data.spacing[axis]) as usize + 1);
                while self.place(axis, before) > block {
                    before -= 1;
                }
                let after = last.min(before + 1);
                let [from, to] = [before, after].map(|index| self.place(axis, index));
                Between { before, after, along: (block - from) as f32 / (to - from).max(1) as f32 }
            };
            points[axis].iter().map(locate).collect()
        })
    }

    /// The heights of a smooth surface through the samples.
    #[inline(always)]
    pub fn heights(&self, [xs, zs]: &[Vec<Between>; 2]) -> Vec<f32> {
        let (raster, rows) = (&self.data.heights, self.data.heights.rows());
        let mut heights = vec![0.0; xs.len() * zs.len()];
        // The four rows around a point differ in their lowest two bits.
        let mut lines: [(Option<usize>, Vec<f32>); 4] = Default::default();
        let mut blended = vec![0.0; xs.len()];
        for (n, &z) in zs.iter().enumerate() {
            let around = neighbours(z, rows);
            for row in around {
                let ((held, line), samples) = (&mut lines[row % 4], raster.row(row));
                if held.replace(row) != Some(row) {
                    line.clear();
                    line.extend(xs.iter().map(|&x| {
                        let around = neighbours(x, raster.columns);
                        curve(around, around.map(|column| samples[column]), x.along)
                    }));
                }
            }
            let [a, b, c, d] = around.map(|row| &lines[row % 4].1[..xs.len()]);
            for x in 0..xs.len() {
                blended[x] = curve(around, [a[x], b[x], c[x], d[x]], z.along);
            }
            heights[n..].iter_mut().step_by(zs.len()).zip(&blended).for_each(|(to, &h)| *to = h);
        }
        heights
    }

    /// The finest layer whose samples are at least `blocks` apart, or else the last.
    pub fn layer(&self, blocks: f64) -> Layer {
        let spacing = self.data.spacing[0].max(self.data.spacing[1]);
        let layers = self.pyramid.len();
        Layer((0..layers).find(|&n| spacing * f64::from(1 << n) >= blocks).unwrap_or(layers))
    }

    /// The heights of `layer` at `points`, moved by `shift` of its samples.
    #[inline(always)]
    pub fn means(&self, Layer(n): Layer, points: &Points, shift: [f64; 2]) -> Vec<f32> {
        let raster = n.checked_sub(1).map_or(&self.data.heights, |n| &self.pyramid[n]);
        let [xs, zs] = [0, 1].map(|axis| -> Vec<Between> {
            let (len, end) = (raster.size()[axis], self.end(axis));
            let locate = |&block: &i32| {
                let sample = f64::from(block.clamp(0, end)) / self.data.spacing[axis];
                Between::new((sample + 0.5) / f64::from(1 << n) - 0.5 + shift[axis], len)
            };
            points[axis].iter().map(locate).collect()
        });
        let mut means = Vec::with_capacity(xs.len() * zs.len());
        for &x in &xs {
            means.extend(zs.iter().map(|&z| raster.bilinear(x, z)));
        }
        means
    }

    /// The rise over run of `layer` at `points`, and its height there.
    #[inline(always)]
    pub fn slopes(&self, layer: Layer, points: &Points) -> [Vec<f32>; 2] {
        let [mut slopes, mut heights, north, south] =
            [[-0.5, 0.0], [0.5, 0.0], [0.0, -0.5], [0.0, 0.5]]
                .map(|shift| self.means(layer, points, shift));
        let runs = self.data.spacing.map(|spacing| (spacing * f64::from(1 << layer.0)) as f32);
        for i in 0..slopes.len() {
            let (west, east) = (slopes[i], heights[i]);
            let (x, z) = ((east - west) / runs[0], (south[i] - north[i]) / runs[1]);
            slopes[i] = (x * x + z * z).sqrt();
            heights[i] = (west + east + north[i] + south[i]) / 4.0;
        }
        [slopes, heights]
    }
}

/// The two samples before a point and the two after it. The first and the last are repeated.
#[inline(always)]
fn neighbours(at: Between, len: usize) -> [usize; 4] {
    [at.before.saturating_sub(1), at.before, at.after, (at.after + 1).min(len - 1)]
}

/// The cubic from `b` to `c` whose slopes follow `a` and `d` as far as it can without overshooting,
/// so that lakes stay level and no point is higher than a summit's sample.
#[inline(always)]
fn curve(indices: [usize; 4], [a, b, c, d]: [f32; 4], along: f32) -> f32 {
    let rise = c - b;
    let slope = |is_edge: bool, beside: f32| {
        let beside = pick(is_edge, rise, beside);
        let (low, high) = (min(max(beside, rise), 0.0), max(min(beside, rise), 0.0));
        clamp((beside + rise) / 2.0, 3.0 * low, 3.0 * high)
    };
    let [start, end] =
        [slope(indices[0] == indices[1], b - a), slope(indices[2] == indices[3], d - c)];
    b + along
        * (start + along * (3.0 * rise - 2.0 * start - end + along * (start + end - 2.0 * rise)))
}
