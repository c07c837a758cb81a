//! The shape of the land at any blocks: a curve through the samples, and a pyramid of their means.

use std::borrow::Cow;

use super::Error;
use super::data::{Data, Heights};
use super::paged::OVERVIEW_LAYER;
use super::raster::{Between, Raster};
use crate::math::{clamp, max, min, pick};

/// The blocks at which each axis is sampled. Results list their pairs, with z running fastest.
pub(super) type Points = [Vec<i32>; 2];

pub(super) struct Relief {
    data: Data,
    /// Each has half the columns and rows of the one before, down to one sample. The first
    /// is half of the samples, or of the overview if they are paged.
    pyramid: Vec<Raster>,
    /// The most that the land stands above or below the sea along its edge.
    pub rim: f32,
}

/// A step of the pyramid: 0 is the samples themselves.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Layer(usize);

/// Places among samples, with the samples that are needed there.
pub(super) struct Patch<'a> {
    pub raster: Cow<'a, Raster>,
    pub places: [Vec<Between>; 2],
}

impl Relief {
    pub fn new(data: Data) -> Self {
        let finest = match &data.heights {
            Heights::Held(raster) => raster,
            Heights::Paged(paged) => &paged.overview,
        };
        let mut pyramid: Vec<Raster> = Vec::new();
        while pyramid.last().unwrap_or(finest).values.len() > 1 {
            pyramid.push(pyramid.last().unwrap_or(finest).halved());
        }
        Self { rim: data.heights.rim(), data, pyramid }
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

    /// The samples that the smooth surface at `places` depends on.
    pub fn surface(&self, places: &[Vec<Between>; 2]) -> Result<Patch<'_>, Error> {
        self.patch(Layer(0), places.clone(), neighbours)
    }

    /// `places` in `layer`, with the samples that `needs` lists for each, given their number.
    fn patch<const N: usize>(
        &self,
        Layer(n): Layer,
        mut places: [Vec<Between>; 2],
        needs: impl Fn(Between, usize) -> [usize; N],
    ) -> Result<Patch<'_>, Error> {
        let (finest, above) = match &self.data.heights {
            Heights::Held(raster) => (raster, n),
            Heights::Paged(paged) if n >= OVERVIEW_LAYER => (&paged.overview, n - OVERVIEW_LAYER),
            Heights::Paged(paged) => {
                // Leaving out the lines between keeps each needed sample beside its neighbours.
                let lines = [0, 1].map(|axis| {
                    let len = paged.paging.0[axis].div_ceil(1 << n);
                    let mut lines =
                        Vec::from_iter(places[axis].iter().flat_map(|&at| needs(at, len)));
                    lines.sort_unstable();
                    lines.dedup();
                    for at in &mut places[axis] {
                        let before = lines.partition_point(|&line| line < at.before);
                        (at.before, at.after) = (before, before + at.after - at.before);
                    }
                    lines
                });
                return Ok(Patch { raster: Cow::Owned(paged.gather(n, &lines)?), places });
            }
        };
        let raster = above.checked_sub(1).map_or(finest, |n| &self.pyramid[n]);
        Ok(Patch { raster: Cow::Borrowed(raster), places })
    }

    /// The finest layer whose samples are at least `blocks` apart, or else the last.
    pub fn layer(&self, blocks: f64) -> Layer {
        let spacing = self.data.spacing[0].max(self.data.spacing[1]);
        let [columns, rows] = self.data.heights.size();
        let layers = columns.max(rows).next_power_of_two().ilog2() as usize;
        Layer((0..layers).find(|&n| spacing * f64::from(1 << n) >= blocks).unwrap_or(layers))
    }

    /// The heights of `layer` at `points`, moved by `shift` of its samples.
    #[inline(always)]
    pub fn means(
        &self,
        Layer(n): Layer,
        points: &Points,
        shift: [f64; 2],
    ) -> Result<Vec<f32>, Error> {
        let places = [0, 1].map(|axis| -> Vec<Between> {
            let (len, end) = (self.data.heights.size()[axis].div_ceil(1 << n), self.end(axis));
            let locate = |&block: &i32| {
                let sample = f64::from(block.clamp(0, end)) / self.data.spacing[axis];
                Between::new((sample + 0.5) / f64::from(1 << n) - 0.5 + shift[axis], len)
            };
            points[axis].iter().map(locate).collect()
        });
        let Patch { raster, places: [xs, zs] } =
            self.patch(Layer(n), places, |at, _| [at.before, at.after])?;
        let raster = &*raster;
        let mut means = Vec::with_capacity(xs.len() * zs.len());
        for &x in &xs {
            means.extend(zs.iter().map(|&z| raster.bilinear(x, z)));
        }
        Ok(means)
    }

    /// The rise over run of `layer` at `points`, and its height there.
    #[inline(always)]
    pub fn slopes(&self, layer: Layer, points: &Points) -> Result<[Vec<f32>; 2], Error> {
        let [west, east, north, south] = [[-0.5, 0.0], [0.5, 0.0], [0.0, -0.5], [0.0, 0.5]]
            .map(|shift| self.means(layer, points, shift));
        let [mut slopes, mut heights, north, south] = [west?, east?, north?, south?];
        let runs = self.data.spacing.map(|spacing| (spacing * f64::from(1 << layer.0)) as f32);
        for i in 0..slopes.len() {
            let (west, east) = (slopes[i], heights[i]);
            let (x, z) = ((east - west) / runs[0], (south[i] - north[i]) / runs[1]);
            slopes[i] = (x * x + z * z).sqrt();
            heights[i] = (west + east + north[i] + south[i]) / 4.0;
        }
        Ok([slopes, heights])
    }
}

impl Patch<'_> {
    /// The heights of a smooth surface through the samples.
    #[inline(always)]
    pub fn heights(&self) -> Vec<f32> {
        let (raster, rows, [xs, zs]) = (&*self.raster, self.raster.rows(), &self.places);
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
