//! The same octaves from the `noise` crate and the same voxels through block-mesh, on rayon.
//!
//! It is timed for less than a real one would do. Its voxels are made beforehand, so shaping the
//! land, planting it and filling nodes are free; so are the octaves that only some columns take,
//! and all 3D noise. It gets every step at once, with no order to keep.

use std::{cell::RefCell, hint::black_box, ops::Range, time::Instant};

use farvox::{Area, BlockKind, Generator, Level, Stage};
use farvox_benches::{BlockMesh, Byte, dense};
use noise::{NoiseFn, Perlin};
use rayon::prelude::*;

use crate::{
    Run,
    plan::{Plan, area_of},
};

#[derive(Default)]
struct Round {
    /// Each with its number of octaves.
    areas: Vec<(Area, usize)>,
    nodes: Vec<Vec<Byte>>,
}

pub struct Stock {
    pool: rayon::ThreadPool,
    noise: Perlin,
    rounds: Vec<Round>,
}

impl Stock {
    pub fn new(plan: &Plan, threads: usize) -> Self {
        let blocks = plan.terrain.blocks();
        let round = |index: usize| {
            let mut round = Round::default();
            let surveys = [Stage::Region, Stage::LodHeightmap]
                .map(|stage| &plan.rounds[index].enter[stage as usize]);
            round.areas.extend(
                surveys
                    .into_iter()
                    .flatten()
                    .map(|&shell| (area_of(shell), plan.terrain.octaves(shell.level()))),
            );
            plan.for_each_volume(index, |volume| {
                let byte = |id| {
                    let see_through = match blocks.get(id).expect("the terrain's own block").kind()
                    {
                        BlockKind::Empty | BlockKind::Opaque => false,
                        BlockKind::Cutout => volume.level() == Level::FULL,
                        _ => true,
                    };
                    Byte::new(id, see_through)
                };
                round.nodes.push(dense(volume).into_iter().map(byte).collect());
            });
            round
        };
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("the pool starts");
        Self { pool, noise: Perlin::new(1), rounds: (0..plan.rounds.len()).map(round).collect() }
    }

    pub fn run(&self, rounds: Range<usize>) -> Run {
        thread_local!(static MESHER: RefCell<BlockMesh> = RefCell::default());
        let (rounds, started) = (&self.rounds[rounds], Instant::now());
        let meshed = self.pool.install(|| {
            let areas = rounds.par_iter().flat_map(|round| &round.areas);
            areas.for_each(|&(area, octaves)| drop(black_box(self.survey(area, octaves))));
            let nodes = rounds.par_iter().flat_map(|round| &round.nodes);
            nodes
                .filter(|voxels| {
                    MESHER.with_borrow_mut(|mesher| mesher.mesh(voxels).num_quads() > 0)
                })
                .count()
        });
        Run { time: started.elapsed(), meshed }
    }

    fn survey(&self, area: Area, octaves: usize) -> Vec<f64> {
        let scale = f64::from(area.level().voxel_size());
        let frequencies: Vec<_> =
            (0..octaves).map(|octave| scale / f64::from(8 << (octave % 10))).collect();
        let column = |n: usize| {
            let at = area.min().as_dvec2()
                + farvox::glam::DVec2::new((n / area.size()) as f64, (n % area.size()) as f64);
            frequencies.iter().map(|&frequency| self.noise.get((at * frequency).to_array())).sum()
        };
        (0..area.size().pow(2)).map(column).collect()
    }
}
