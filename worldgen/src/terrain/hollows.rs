//! Caves and overhangs: where the ground is more than a height.
//!
//! The survey finds where they can be, which keeps the bounds tight. Three-dimensional noise then
//! shapes them, and is worked out only there.

use std::ops::Range;

use bytemuck::Zeroable;
use farvox::{Level, Mask, Simd, Volume};

use super::relief::Ground;
use super::tile::{Field, Scratch, Tile, centre};
use super::window::{COLUMNS, Window};
use crate::area::WIDTH;
use crate::math::{clamp, ease, max, min, pick, ramp, reseed, round};
use crate::noise::lattice::LANES;
use crate::{Grid, Noise};

/// Cliffs overhang on this level and the finer ones. Only level 0 has caves.
const LAST_CRAGGY_LEVEL: u8 = 1;
/// The most that noise adds to or takes from a cave's girth.
const CAVE_ROUGHNESS: f32 = 10.0;
/// The girth of a column without a cave.
pub(super) const NO_CAVE: i8 = -(CAVE_ROUGHNESS as i8);

#[derive(Clone, Debug)]
pub(super) struct Hollows {
    karst: Noise,
    tunnels: Noise,
    depths: Noise,
    halls: Noise,
    rock: Noise,
}

/// The caves of one tile.
#[derive(Zeroable)]
pub(super) struct Caves {
    /// The height of the cave's middle.
    pub middle: Field<i16>,
    /// The square of its half height.
    pub girth: Field<i8>,
}

/// The heights that a column's cave can take, if it has one.
#[inline(always)]
pub(super) fn cave_heights(middle: i16, girth: i8) -> Range<i16> {
    let reach = round(max(f32::from(girth) + CAVE_ROUGHNESS, 0.0).sqrt()) as i16;
    let cave = girth > NO_CAVE;
    pick(cave, middle.wrapping_sub(reach), i16::MAX)
        ..pick(cave, middle.wrapping_add(reach).wrapping_add(1), i16::MIN)
}

impl Hollows {
    pub fn new(seed: u64) -> Self {
        let noise = |n, cell, amplitudes: &[f32]| Noise::new(reseed(seed, n), cell, amplitudes);
        Self {
            karst: noise(0, 512, &[1.0, 0.4]),
            tunnels: noise(1, 128, &[1.0, 0.5, 0.12]),
            depths: noise(2, 128, &[45.0, 18.0]),
            halls: noise(3, 64, &[1.0]),
            rock: noise(4, 32, &[2.2, 1.3]),
        }
    }

    /// The noise that every column of `level` needs.
    pub fn noises(&self, level: Level) -> Option<&Noise> {
        (level == Level::FULL).then_some(&self.karst)
    }

    /// Writes how many voxels the noise may raise or lower each column, unless none may move.
    #[inline(always)]
    pub fn crags(tile: &Tile, bareness: &Field, crags: &mut Field<u8>) -> bool {
        if tile.level.index() > LAST_CRAGGY_LEVEL || !tile.any(bareness, |bare| bare > 0.0) {
            return false;
        }
        let most = 9.0 / tile.voxel();
        for i in 0..tile.len() {
            crags[i] = round(most * ramp(bareness[i], 0.0, 0.6)) as u8;
        }
        true
    }

    /// Writes `caves`, unless the tile has none.
    ///
    /// Tunnels follow the lines along which one noise is zero, and widen into halls by another.
    #[inline(always)]
    pub fn caves(
        &self,
        tile: &Tile,
        ground: &Ground,
        caves: &mut Caves,
        scratch: &mut Scratch,
    ) -> bool {
        if tile.level.index() > 0 {
            return false;
        }
        let [karst, tunnels, depths, halls] = scratch;
        tile.noise(&self.karst, karst);
        for i in 0..tile.len() {
            let dry = ramp(ground.height[i], 6.0, 20.0) * ramp(ground.steepness[i], 1.4, 0.9);
            karst[i] = min(ramp(karst[i], -0.07, 0.03), dry);
        }
        if !tile.any(karst, |karst| karst > 0.0) {
            return false;
        }
        tile.noise(&self.tunnels, tunnels);
        tile.noise(&self.depths, depths);
        tile.noise(&self.halls, halls);
        for i in 0..tile.len() {
            let hall = ease(halls[i], 0.05, 0.4) * ramp(depths[i], -6.0, 2.0);
            let across = tunnels[i] / (0.032 + 0.09 * hall);
            let girth = (13.0 + 50.0 * hall) * (2.0 * karst[i] - 1.0 - across * across);
            caves.girth[i] = round(max(girth, -CAVE_ROUGHNESS)) as i8;
            // A tunnel that nears the surface climbs out steeply, and so has a mouth, not a trench.
            let depth = clamp(min(17.0 + depths[i], 42.0 + 4.0 * depths[i]), -12.0, 27.0);
            caves.middle[i] = round(ground.height[i] - depth) as i16;
        }
        true
    }

    /// Reshapes `solid`, the ground under the tops of `window`.
    #[inline(always)]
    pub fn carve(&self, simd: Simd, window: &Window, volume: &Volume, solid: &mut Mask) {
        const STRIP: usize = WIDTH * LANES;
        let (level, corner, size) = (volume.level(), volume.min(), volume.size());
        let [mut lows, mut highs] = [[0; COLUMNS]; 2];
        for i in 0..COLUMNS {
            let (height, reach) = (window.top[i], i16::from(window.crag[i]));
            let cave = cave_heights(window.cave_middle[i], window.cave_girth[i]);
            lows[i] = cave.start.min(pick(reach > 0, height.wrapping_sub(reach), i16::MAX));
            highs[i] = cave.end.max(pick(reach > 0, height.wrapping_add(reach), i16::MIN));
        }
        let (mut low, mut high) = ([i16::MAX; WIDTH], [i16::MIN; WIDTH]);
        for x in 0..size {
            for z in 0..WIDTH {
                low[z] = low[z].min(lows[x * WIDTH + z]);
                high[z] = high[z].max(highs[x * WIDTH + z]);
            }
        }
        let mut samples = Vec::new();
        for first in (0..size).step_by(LANES) {
            // The last strip of a padded volume overlaps the one before.
            let first = first.min(size - LANES);
            let low = low[first..][..LANES].iter().fold(i16::MAX, |a, &b| a.min(b));
            let high = high[first..][..LANES].iter().fold(i16::MIN, |a, &b| a.max(b));
            let heights = corner.y.max(low.into())..volume.heights().end.min(high.into());
            if heights.is_empty() {
                continue;
            }
            let [mut top, mut crag, mut middle, mut girth] = [[0.0_f32; STRIP]; 4];
            for x in 0..size {
                for l in 0..LANES {
                    let (from, to) = (x * WIDTH + first + l, x * LANES + l);
                    (top[to], crag[to]) =
                        (f32::from(window.top[from]) - 0.5, window.crag[from].into());
                    middle[to] = window.cave_middle[from].into();
                    girth[to] = window.cave_girth[from].into();
                }
            }

            // Noise that is squeezed along y makes ledges.
            let [x, y, z] =
                [corner.x, heights.start, corner.z + first as i32].map(|v| centre(level, v));
            let step = level.voxel_size();
            let grid = Grid::new([x, 2 * y, z], [size, heights.len(), LANES]);
            samples.resize(grid.samples(), 0.0);
            self.rock.fill_3d(simd, grid.with_step([step, 2 * step, step]), &mut samples);

            let mut bits = [0_u64; STRIP];
            for (y, layer) in heights.clone().zip(samples.chunks_exact(size * LANES)) {
                let (bit, y) = (1 << (y - corner.y), y as f32);
                for i in 0..layer.len().min(STRIP) {
                    let (noise, off) = (clamp(layer[i], -1.0, 1.0), y - middle[i]);
                    let ground = y < top[i] + crag[i] * noise;
                    let cave = off * off < girth[i] + CAVE_ROUGHNESS * noise;
                    bits[i] |= pick(ground & !cave, bit, 0);
                }
            }
            let kept = !volume.column_bits(heights);
            for x in 0..size {
                for l in 0..LANES {
                    solid[x][first + l] = solid[x][first + l] & kept | bits[x * LANES + l];
                }
            }
        }
    }
}
