//! The height of the land between the old surface and the new one.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::land::{CELLS, cell_at};
use crate::model::NODE_SIZE;

/// A slope's contours wander over these distances, in blocks, so that they do not follow the chunks.
const WANDER_PERIODS: [i32; 3] = [256, 72, 20];
/// How much a dike falls with each block to its side.
const DIKE_SLOPE: f32 = 0.5;

/// A cell on the border of the old surface.
#[derive(Clone, Copy)]
pub(super) struct BorderCell {
    pub position: IVec2,
    pub ground: i32,
    /// It is dry although it lies under the level of the sea.
    pub needs_dike: bool,
    /// The sea lies on it.
    pub is_wet: bool,
}

/// One side of a column of the old surface, where new land lies next to it.
pub(super) struct Edge {
    pub cells: Vec<BorderCell>,
    /// How far the slope reaches, in blocks.
    pub width: f32,
    /// Its band meets a *basin*: new land that is dry under the level of the old sea.
    pub meets_basin: bool,
}

impl Edge {
    /// The width that a difference in height needs, for a slope of about 1 at its steepest.
    pub fn width_for(difference: i32) -> f32 {
        (16 + 5 * difference / 2).min(8 * difference) as f32
    }

    /// Each column that it reaches, or comes within `margin` blocks of.
    pub fn columns(&self, margin: i32) -> impl Iterator<Item = IVec2> + use<> {
        let ends = [0, self.cells.len() - 1].map(|n| self.cells[n].position);
        let (low, high) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        let reach = self.width as i32 + margin;
        let (first, last): (IVec2, IVec2) = ((low - reach) >> 5, (high + reach) >> 5);
        let row = move |x| (first.y..=last.y).map(move |z| IVec2::new(x, z));
        (first.x..=last.x).flat_map(row).filter(move |&column| {
            let corner = column * NODE_SIZE;
            let gap = (corner - high).max(low - corner - NODE_SIZE).max(IVec2::ZERO);
            gap.length_squared() <= reach * reach
        })
    }
}

/// What the edges nearby ask of one cell.
#[derive(Clone, Copy)]
pub(super) struct Pull {
    /// Their height, with the nearest counting most.
    height: f32,
    /// How far across the band the cell is, from 0 at an edge to 1.
    across: f32,
    width: f32,
    /// The share of them that need a dike.
    dike: f32,
    /// The share of them that meet a basin.
    basin: f32,
}

/// Whether the sea covers ground that lies under its level.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flood {
    Never,
    /// Unless the new land is a basin there.
    AsGenerated,
    Always,
}

impl Pull {
    /// The height of the ground where the new land has it at `own`.
    pub fn apply(self, own: i32, sea_level: Option<i32>) -> (i32, Flood) {
        if self.across >= 1.0 {
            return (own, Flood::AsGenerated);
        }
        let own = own as f32;
        let mut height = self.height + (own - self.height) * ease(self.across);
        let Some(level) = sea_level else { return (height.round() as i32, Flood::AsGenerated) };
        let crest = level as f32 + 1.0;
        let from_crest = ((self.across - 0.5).abs() * self.width - 2.0).max(0.0);
        // A dike is at its full height wherever it holds water back.
        height += (crest - from_crest * DIKE_SLOPE - height).max(0.0) * (self.dike * 2.0).min(1.0);

        // The old sea ends at a shore halfway across. Behind that no ground sinks under the sea's level.
        let (shore, is_inside) = (crest.max((self.height + own) / 2.0), self.across <= 0.5);
        let end = if is_inside { self.height } else { own };
        let with_shore = shore + (end - shore) * ease((2.0 * self.across - 1.0).abs());
        height += (with_shore - height) * (self.basin * 2.0).min(1.0);
        let flood = match is_inside {
            true if self.dike >= 0.5 => Flood::Never,
            true if self.basin >= 0.5 => Flood::Always,
            _ => Flood::AsGenerated,
        };
        (height.round() as i32, flood)
    }

    fn lerp(self, other: Self, share: f32) -> Self {
        let mix = |a: f32, b: f32| a + (b - a) * share;
        Self {
            height: mix(self.height, other.height),
            across: mix(self.across, other.across),
            width: mix(self.width, other.width),
            dike: mix(self.dike, other.dike),
            basin: mix(self.basin, other.basin),
        }
    }
}

#[derive(Default)]
pub(super) struct Slope {
    edges: Vec<Edge>,
    /// For each column of the band, the edges that reach it.
    reaching: FxHashMap<IVec2, Vec<u32>>,
}

impl Slope {
    /// The band takes in `margin` more blocks than the edges reach.
    pub fn new(edges: Vec<Edge>, margin: i32) -> Self {
        let mut reaching = FxHashMap::<_, Vec<_>>::default();
        for (n, edge) in (0..).zip(&edges) {
            edge.columns(margin).for_each(|column| reaching.entry(column).or_default().push(n));
        }
        Self { edges, reaching }
    }

    pub fn columns(&self) -> impl Iterator<Item = IVec2> {
        self.reaching.keys().copied()
    }

    /// One for each cell of a column of the band. Unless the column `is_beside` an edge, the slope is
    /// smooth, and is worked out only at every fourth cell.
    pub fn pulls(&self, column: IVec2, is_beside: bool) -> Option<Vec<Pull>> {
        let (edges, corner) = (self.reaching.get(&column)?, column * NODE_SIZE);
        if is_beside {
            return Some((0..CELLS).map(|cell| self.pull(edges, corner + cell_at(cell))).collect());
        }
        const STEP: i32 = 4;
        const SIDE: i32 = NODE_SIZE / STEP + 1;
        let points = (0..SIDE * SIDE).map(|n| corner + IVec2::new(n / SIDE, n % SIDE) * STEP);
        let grid = Vec::from_iter(points.map(|position| self.pull(edges, position)));
        let between = |cell| {
            let (at, share) =
                (cell_at(cell) / STEP, (cell_at(cell) % STEP).as_vec2() / STEP as f32);
            let row = |x: i32| {
                let first = (x * SIDE + at.y) as usize;
                grid[first].lerp(grid[first + 1], share.y)
            };
            row(at.x).lerp(row(at.x + 1), share.x)
        };
        Some((0..CELLS).map(between).collect())
    }

    fn pull(&self, edges: &[u32], position: IVec2) -> Pull {
        let (mut sums, mut total, mut nearest) = ([0.0; 4], 0.0, f32::MAX);
        for Edge { cells, width, meets_basin } in edges.iter().map(|&n| &self.edges[n as usize]) {
            for cell in cells {
                let squared = ((position - cell.position).length_squared() as f32).max(1.0);
                let across = (squared.sqrt() - 1.0) / width;
                nearest = nearest.min(across);
                // Edges out of reach count a little, so that the height is defined at the band's rim.
                let weight = f64::from((1.0 - across).max(1e-4) / squared).powi(2);
                let [dike, basin] = [cell.needs_dike, *meets_basin].map(f64::from);
                let values = [cell.ground.into(), (*width).into(), dike, basin];
                sums.iter_mut()
                    .zip(values)
                    .for_each(|(sum, value): (_, f64)| *sum += weight * value);
                total += weight;
            }
        }
        let [height, width, dike, basin] = sums.map(|sum| (sum / total) as f32);
        // Short waves are kept small on a wide slope, where they would be steep.
        let wave = |period| noise(position, period) * (0.3 * period as f32 / width).min(0.25);
        let wander: f32 = WANDER_PERIODS.map(wave).iter().sum();
        Pull { height, across: nearest * (1.0 + wander), width, dike, basin }
    }
}

/// Rises from 0 to 1, and is level at both ends.
fn ease(share: f32) -> f32 {
    share * share * (3.0 - 2.0 * share)
}

/// Smooth values from 0 to 1, which vary over `period` blocks.
fn noise(position: IVec2, period: i32) -> f32 {
    let period = IVec2::splat(period);
    let corner = position.div_euclid(period);
    let share: Vec2 = (position.rem_euclid(period).as_vec2() / period.as_vec2()).map(ease);
    let value = |x: i32, z: i32| {
        let key = u64::from((corner.x + x) as u32) << 32 | u64::from((corner.y + z) as u32);
        (twox_hash::XxHash64::oneshot(period.x as u64, &key.to_le_bytes()) >> 48) as f32 / 65_536.0
    };
    let row = |x| value(x, 0) + (value(x, 1) - value(x, 0)) * share.y;
    row(0) + (row(1) - row(0)) * share.x
}
