//! Ridges and gullies that run downhill and branch, as if water had cut them.
//!
//! Each lattice point lays a wave of random phase across the slope, and a sample blends the four
//! waves around it. The sides of one octave's gullies steer the next, finer one. No sample depends
//! on another, so the land needs no simulation and is the same in any area.

use super::tile::{Field, Tile};
use crate::math::{clamp, lerp, triangle};
use crate::noise::lattice::{LANES, Lattice, UNIT, X, component, ends};

/// Heights in blocks, and their slopes along x and z.
pub(super) struct Slopes {
    pub height: Field,
    pub along_x: Field,
    pub along_z: Field,
}

impl Slopes {
    /// Takes the slopes of `height` by central differences. Those on the rim mean nothing.
    #[inline(always)]
    pub fn of(tile: &Tile, height: Field) -> Self {
        let mut slopes = Self { height, along_x: Field::zero(), along_z: Field::zero() };
        let (width, scale) = (tile.width(), 0.5 / tile.voxel());
        let len = tile.len() - 2 * width;
        for (out, reach) in [(&mut slopes.along_x, width), (&mut slopes.along_z, 1)] {
            let before = &slopes.height[width - reach..][..len];
            let after = &slopes.height[width + reach..][..len];
            let out = &mut out[width..][..len];
            for i in 0..len {
                out[i] = (after[i] - before[i]) * scale;
            }
        }
        slopes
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

    /// Cuts the gullies into `land`, whose mean height stays as it is.
    pub fn cut(&self, tile: &Tile, strength: &Field, land: &mut Slopes) {
        tile.simd.run(
            #[inline(always)]
            || self.cut_inline(tile, strength, land),
        );
    }

    #[inline(always)]
    fn cut_inline(&self, tile: &Tile, strength: &Field, land: &mut Slopes) {
        let depth = self.cell() as f32 / 4.0;
        let strength = strength.as_chunks::<LANES>().0;
        let (height, along_x, along_z) =
            (land.height.lanes(), land.along_x.lanes(), land.along_z.lanes());
        self.lattice.sweep(
            tile.grid,
            #[inline(always)]
            |key, zs| {
                let mut phases = [[0.0; LANES]; 2];
                for l in 0..LANES {
                    let [a, b] = ends(key, zs.get(l));
                    (phases[0][l], phases[1][l]) = (component(a, X) * UNIT, component(b, X) * UNIT);
                }
                phases
            },
            #[inline(always)]
            |i, x, zs, before, after| {
                let (mut h, mut dx, mut dz, strength) =
                    (height[i], along_x[i], along_z[i], strength[i]);
                for l in 0..LANES {
                    let z = zs.get(l);
                    // On level ground there is no downhill, so the waves flatten out.
                    let scale = 1.0 / (dx[l] * dx[l] + dz[l] * dz[l] + 0.02).sqrt();
                    let across = [dz[l] * scale, -dx[l] * scale];
                    let phase = x.along * across[0] + z.along * across[1];
                    let phases = [
                        phase + before[0][l],
                        phase + before[1][l] - across[1],
                        phase + after[0][l] - across[0],
                        phase + after[1][l] - across[0] - across[1],
                    ];
                    let crest = wave(phases, 0.0, x.fade, z.fade);
                    let side = wave(phases, 0.25, x.fade, z.fade);
                    // Waves out of step cancel; this gives them back most of their height.
                    let gain = 1.0 / (crest.abs() + side.abs() + 0.25);
                    let sides = strength[l] * self.sides;
                    h[l] += crest * gain * sides * depth;
                    let steer = clamp(side * gain * 1.8, -1.0, 1.0) * sides * 0.8;
                    dx[l] += steer * across[0];
                    dz[l] += steer * across[1];
                }
                (height[i], along_x[i], along_z[i]) = (h, dx, dz);
            },
        );
    }
}

/// The blend of the waves from a cell's four corners, each `lead` of a period on.
#[inline(always)]
fn wave(phases: [f32; 4], lead: f32, x: f32, z: f32) -> f32 {
    let before = lerp(triangle(phases[0] + lead), triangle(phases[1] + lead), z);
    let after = lerp(triangle(phases[2] + lead), triangle(phases[3] + lead), z);
    lerp(before, after, x)
}
