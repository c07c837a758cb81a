//! Ridges and gullies that run downhill and branch, as if water had cut them.
//!
//! Each lattice point lays a wave of random phase across the slope, and a sample blends the four
//! waves around it. The sides of one octave's gullies steer the next, finer one. No sample depends
//! on another, so the land needs no simulation and is the same in any area.

use super::tile::{Field, Tile};
use crate::math::{clamp, round};
use crate::noise::lattice::{Lattice, Place, Places, UNIT, ends, with_strip};

/// Rise over run, along x and z.
pub(super) struct Slopes<'a> {
    pub along_x: &'a mut Field,
    pub along_z: &'a mut Field,
}

impl Slopes<'_> {
    /// Takes the slopes of `height` by central differences. Those on the rim mean nothing.
    #[inline(always)]
    pub fn measure(&mut self, tile: &Tile, height: &Field) {
        let (width, scale) = (tile.width(), 0.5 / tile.voxel());
        let len = tile.len() - 2 * width;
        for (out, reach) in [(&mut *self.along_x, width), (&mut *self.along_z, 1)] {
            let (before, after) =
                (&height[width - reach..][..len], &height[width + reach..][..len]);
            let out = &mut out[width..][..len];
            for i in 0..len {
                out[i] = (after[i] - before[i]) * scale;
            }
        }
    }

    #[inline(always)]
    pub fn steepness(&self, i: usize) -> f32 {
        (self.along_x[i] * self.along_x[i] + self.along_z[i] * self.along_z[i]).sqrt()
    }
}

/// One octave of gullies, about a cell apart.
#[derive(Clone, Debug)]
pub(super) struct Gullies {
    lattice: Lattice,
    /// The slope of a gully's sides, where the strength is 1.
    sides: f32,
}

impl Gullies {
    pub fn new(seed: u64, cell: u32, sides: f32) -> Self {
        Self { lattice: Lattice::new(seed, cell.ilog2()), sides }
    }

    pub fn cell(&self) -> u32 {
        self.lattice.cell()
    }

    /// Cuts the gullies into `height`, whose mean stays as it is, and adds their sides to `slopes`.
    pub fn cut(&self, tile: &Tile, strength: &Field, height: &mut Field, slopes: &mut Slopes) {
        tile.simd.run(
            #[inline(always)]
            || with_strip!(tile.width(), W => self.cut_strips::<W>(tile, strength, height, slopes)),
        );
    }

    #[inline(always)]
    fn cut_strips<const W: usize>(
        &self,
        tile: &Tile,
        strength: &Field,
        height: &mut Field,
        slopes: &mut Slopes,
    ) {
        let (strength, height) = (strength.as_chunks::<W>().0, height.as_chunks_mut::<W>().0);
        let along_x = slopes.along_x.as_chunks_mut::<W>().0;
        let along_z = slopes.along_z.as_chunks_mut::<W>().0;
        self.lattice.sweep::<W, _>(
            tile.grid,
            #[inline(always)]
            |key, zs| {
                let mut phases = [[0; W]; 2];
                for l in 0..W {
                    let [a, b] = ends(key, zs.get(l));
                    (phases[0][l], phases[1][l]) = (a as i32, b as i32);
                }
                phases
            },
            #[inline(always)]
            |i, x, zs, before, after| {
                if strength[i].iter().fold(0, |any, strength| any | strength.to_bits()) << 1 != 0 {
                    let land = [&mut height[i], &mut along_x[i], &mut along_z[i]];
                    self.cut_row(x, zs, [before, after], &strength[i], land);
                }
            },
        );
    }

    /// Short loops keep the processor busier than one long chain of dependent steps.
    #[inline(always)]
    fn cut_row<const W: usize>(
        &self,
        x: Place,
        zs: &Places<W>,
        [before, after]: [&[[i32; W]; 2]; 2],
        strength: &[f32; W],
        [height, along_x, along_z]: [&mut [f32; W]; 3],
    ) {
        let [mut across_x, mut across_z, mut sides, mut crest, mut side] = [[0.0; W]; 5];
        let steep = self.sides;
        for l in 0..W {
            // Where the ground levels off, downhill swings round quickly. The waves stretch and
            // fade there, or they would bunch into needles.
            let slope = along_x[l] * along_x[l] + along_z[l] * along_z[l];
            let scale = 1.0 / (slope + 0.05).sqrt();
            (across_x[l], across_z[l]) = (along_z[l] * scale, -along_x[l] * scale);
            sides[l] = strength[l] * steep * (0.15 + slope * scale * scale);
        }
        let x_weights = [(1.0 - x.fade) * (2.0 * UNIT), x.fade * (2.0 * UNIT)];
        for l in 0..W {
            let z = zs.get(l);
            let here = phase(x.along * across_x[l] + z.along * across_z[l]);
            let (next_x, next_z) = (phase(across_x[l]), phase(across_z[l]));
            let phases = [
                here.wrapping_add(before[0][l]),
                here.wrapping_add(before[1][l]).wrapping_sub(next_z),
                here.wrapping_sub(next_x).wrapping_add(after[0][l]),
                here.wrapping_sub(next_x).wrapping_add(after[1][l]).wrapping_sub(next_z),
            ];
            let (near, far) = (1.0 - z.fade, z.fade);
            let weights =
                [x_weights[0] * near, x_weights[0] * far, x_weights[1] * near, x_weights[1] * far];
            crest[l] = wave(phases, 0, weights);
            side[l] = wave(phases, 1 << 30, weights);
        }
        let depth = self.cell() as f32 / 4.0;
        for l in 0..W {
            // Waves out of step cancel; this gives them back most of their height.
            let gain = 1.0 / (crest[l].abs() + side[l].abs() + 0.25);
            height[l] += crest[l] * gain * sides[l] * depth;
            side[l] = clamp(side[l] * gain * 1.6, -1.0, 1.0) * sides[l] * 0.8;
        }
        for l in 0..W {
            along_x[l] += side[l] * across_x[l];
        }
        for l in 0..W {
            along_z[l] += side[l] * across_z[l];
        }
    }
}

/// A number of periods as an integer that wraps once a period.
#[inline(always)]
fn phase(periods: f32) -> i32 {
    round(periods * 65536.0) << 16
}

/// The blend of the triangle waves from a cell's four corners, each `lead` further on.
#[inline(always)]
fn wave(phases: [i32; 4], lead: i32, weights: [f32; 4]) -> f32 {
    let drop = |n: usize| (phases[n].wrapping_add(lead) as f32).abs() * weights[n];
    1.0 - ((drop(0) + drop(1)) + (drop(2) + drop(3)))
}
