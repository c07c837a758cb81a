//! The ground and what covers it, at the one block that each voxel column samples.
//!
//! Nothing here depends on the level, so a coarse column is exactly one of the columns of level 0.

use farvox::{Area, Simd};

use super::relief::Points;
use super::{Error, Land};
use crate::Grid;
use crate::math::{ease, lerp, max, pick, ramp, round};
use crate::nature::site::{Patterns, SNOW_LINE, Site};
use crate::sampling::sampled_block;

/// Slopes are measured over at least this many blocks, which hides the steps of 8-bit pictures.
const SLOPE_RUN: f64 = 12.0;
/// Ribs and gullies are what stands out of the mean over at least this many blocks.
const SURROUNDINGS: f64 = 250.0;
/// The bed of the sea beyond the data, and where the data gives only the sea's surface.
const SEA_BED: f32 = -40.0;

/// Each list has an entry for every column, with z running fastest.
pub(super) struct Cover {
    pub points: Points,
    /// The y just above the highest solid block.
    pub ground: Vec<i32>,
    /// The same under any water, which is solid where the two differ.
    pub bed: Vec<i32>,
    pub block: Vec<u8>,
    /// The share of the plots that have a plant, out of 255.
    pub density: Vec<u8>,
    pub species: Vec<u8>,
}

impl Cover {
    pub fn new(land: &Land, area: Area) -> Result<Self, Error> {
        let simd = Simd::detect();
        simd.run(
            #[inline(always)]
            || Self::with_simd(land, area, simd),
        )
    }

    #[inline(always)]
    fn with_simd(land: &Land, area: Area, simd: Simd) -> Result<Self, Error> {
        let (relief, size, len) = (&land.relief, area.size(), area.size().pow(2));
        let points: Points = area.min().to_array().map(|first| {
            (0..size as i32).map(|n| sampled_block(area.level(), first + n)).collect()
        });
        let grid = Grid::new([points[0][0], points[1][0]], [size; 2]);
        let Patterns { woods, groves, patches } = &land.patterns;
        let [woods, groves, patches] = [woods, groves, patches].map(|noise| {
            let mut samples = vec![0.0; len];
            noise.fill_2d(simd, grid.with_step([area.level().voxel_size(); 2]), &mut samples);
            samples
        });

        let places = relief.locate(&points);
        let surface = relief.surface(&places)?;
        let mut heights = surface.heights();
        let [mut slopes, mut exposures] = relief.slopes(relief.layer(SLOPE_RUN), &points)?;
        let surroundings = relief.means(relief.layer(SURROUNDINGS), &points, [0.0; 2])?;
        let beyond = [0, 1].map(|axis| -> Vec<f32> {
            let end = relief.end(axis);
            points[axis].iter().map(|&block| block.abs_diff(block.clamp(0, end)) as f32).collect()
        });
        let coast = 300.0 + 4.0 * relief.rim;
        let (mut ground, mut snow_lines) = (vec![0; len], vec![0.0; len]);
        let data = relief.data();
        for (n, x) in surface.places[0].iter().enumerate() {
            for (m, z) in places[1].iter().enumerate() {
                let i = n * size + m;
                let is_surface = heights[i].abs() < 0.5 && {
                    let z = surface.places[1][m];
                    let rows = [z.before, z.after].map(|row| surface.raster.row(row));
                    let corners = rows.map(|row| [row[x.before], row[x.after]]);
                    corners.as_flattened().iter().filter(|&&height| height == 0.0).count() > 1
                };
                exposures[i] -= surroundings[i];
                snow_lines[i] = lerp(data.snow_lines[z.before], data.snow_lines[z.after], z.along);
                let (away_x, away_z) = (beyond[0][n], beyond[1][m]);
                if away_x + away_z > 0.0 {
                    // The edge's profile would run on as streaks, so its detail fades first.
                    let away = (away_x * away_x + away_z * away_z).sqrt() / coast;
                    let detail = ease(away, 0.2, 0.0);
                    let sunk = ease(away * (1.0 + 0.15 * woods[i]), 0.0, 1.0);
                    let height = lerp(lerp(surroundings[i], heights[i], detail), SEA_BED, sunk);
                    heights[i] = pick(is_surface, SEA_BED, height);
                    (slopes[i], exposures[i]) = (slopes[i] * detail, exposures[i] * detail);
                }
                ground[i] = heights[i].round() as i32;
                heights[i] = pick(is_surface, SEA_BED, heights[i]);
            }
        }

        let [mut block, mut density, mut species] = [(); 3].map(|()| vec![0; len]);
        let mut bed = vec![0; len];
        for i in 0..len {
            let (height, exposure, patch) = (heights[i], exposures[i], patches[i]);
            let below_snow = snow_lines[i] - height + 2.0 * exposure;
            let site = Site {
                height,
                // Samples miss the crags between them, which only snow evens out.
                steepness: slopes[i] * (1.4 - 0.3 * ramp(below_snow, 100.0, -200.0)),
                warmth: SNOW_LINE + below_snow / max(0.7 * snow_lines[i], 700.0) + 0.1 * patch,
                aridity: 0.0,
                // Level land is often cleared, and slopes seldom are.
                woods: 0.6 * woods[i] + 0.3 * groves[i] + 0.02 + 0.3 * ramp(slopes[i], 0.0, 0.35),
                grove: 0.8 * groves[i] + 0.04,
                patch,
            };
            bed[i] = height.round() as i32;
            block[i] = site.block(0.0) as u8;
            density[i] = round(site.density() * 255.0) as u8;
            species[i] = site.species() as u8;
        }
        Ok(Self { points, ground, bed, block, density, species })
    }
}
