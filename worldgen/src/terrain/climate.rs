//! Warmth and rain: slow fields from the `noise` crate, on a coarse lattice.

use noise::{NoiseFn, Perlin};

use super::tile::{Field, SIDE, Tile};
use crate::Noise;
use crate::math::{lerp, reseed};

/// The lattice has a point every 2^this blocks, or every four voxels if those are further apart.
const SHIFT: u8 = 12;
/// The most lattice points along a side of a tile.
const POINTS: usize = SIDE / 4 + 2;

/// One field of the climate, from about −1 to 1.
#[derive(Clone, Debug)]
pub(super) struct Climate {
    zones: Perlin,
    /// The cosine and the sine of the zones' bearing, over their width in blocks.
    axis: [f64; 2],
    origin: [f64; 2],
    /// Frays the borders of the zones.
    pub fringe: Noise,
}

impl Climate {
    pub fn new(seed: u64, zone_width: f64) -> Self {
        Self {
            zones: Perlin::new(seed as u32),
            axis: [0.8 / zone_width, 0.6 / zone_width],
            origin: [1, 2].map(|n| f64::from(reseed(seed, n) as u16) / 256.0),
            fringe: Noise::new(seed, 2048, &[0.3, 0.2, 0.13]),
        }
    }

    fn zone(&self, x: i32, z: i32, shift: u8) -> f32 {
        let [x, z] = [x, z].map(|point| (i64::from(point) << shift) as f64);
        let ([cos, sin], [u, v]) = (self.axis, self.origin);
        self.zones.get([u + x * cos + z * sin, v + z * cos - x * sin]) as f32
    }

    #[inline(always)]
    pub fn write(&self, tile: &Tile, field: &mut Field) {
        let shift = SHIFT.max(tile.level.index() + 2);
        let scale = 1.0 / (1 << shift) as f32;
        let first = tile.grid.first.map(|block| block >> shift);
        // The lattice point before a sample, counted from `first`, and the way on to the next.
        let place = |axis: usize, index: usize| {
            let blocks = tile.grid.coordinate(axis, index).wrapping_sub(first[axis] << shift);
            ((blocks >> shift) as usize, (blocks & ((1 << shift) - 1)) as f32 * scale)
        };
        let (rows, width) = (tile.grid.size[0], tile.width());

        let mut lines = [[0.0; SIDE]; POINTS];
        for x in 0..place(0, rows - 1).0 + 2 {
            let mut points = [0.0; POINTS];
            for z in 0..place(1, width - 1).0 + 2 {
                points[z] = self.zone(first[0] + x as i32, first[1] + z as i32, shift);
            }
            for z in 0..width {
                let (point, along) = place(1, z);
                lines[x][z] = lerp(points[point], points[point + 1], along);
            }
        }

        tile.noise(&self.fringe, field);
        for (x, row) in field[..rows * width].chunks_exact_mut(width).enumerate() {
            let (line, along) = place(0, x);
            for z in 0..width {
                row[z] += lerp(lines[line][z], lines[line + 1][z], along);
            }
        }
    }
}
