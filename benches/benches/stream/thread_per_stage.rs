//! Our generator and mesher, run by a thread that is spawned for each stage in each update.
//!
//! An update does one of the eight slices of a step. A stage works one step behind its inputs, so
//! all five run at once without locks.

use std::{collections::HashMap, hint::black_box, ops::Range, time::Instant};

use farvox::{Area, Blocks, Bounds, Generator, Mesher, NodePos, Stage, Survey, Volume};

use crate::{
    Run,
    plan::{Plan, has_faces, needs_mesh, padded_area_of, survey_of},
};

const SLICES: usize = 8;
/// How many steps each stage is behind the first.
const LAG: [usize; 5] = [0, 1, 2, 0, 1];

#[derive(Default)]
struct State {
    surveys: HashMap<NodePos, Box<dyn Survey>>,
    /// Padded, so that meshing one takes no neighbours.
    chunks: HashMap<NodePos, Volume>,
    meshers: [Mesher; 2],
}

pub fn run(plan: &Plan, rounds: Range<usize>) -> Run {
    let (mut state, blocks) = (State::default(), plan.terrain.blocks());
    state.stream(plan, &blocks, 0..rounds.start);
    let started = Instant::now();
    let meshed = state.stream(plan, &blocks, rounds);
    Run { time: started.elapsed(), meshed }
}

impl State {
    fn stream(&mut self, plan: &Plan, blocks: &Blocks, rounds: Range<usize>) -> usize {
        let mut meshed = 0;
        for tick in rounds.start..rounds.end + 2 {
            let round = |lag| {
                tick.checked_sub(lag)
                    .filter(|round| rounds.contains(round))
                    .map(|round| &plan.rounds[round])
            };
            for slice in 0..SLICES {
                let work = std::array::from_fn(|stage| {
                    let all = round(LAG[stage]).map_or(&[][..], |round| &round.enter[stage]);
                    &all[all.len() * slice / SLICES..all.len() * (slice + 1) / SLICES]
                });
                meshed += self.update(plan, blocks, work);
            }
            if let Some(round) = round(2) {
                let surveys =
                    [Stage::Region, Stage::LodHeightmap].map(|stage| &round.leave[stage as usize]);
                surveys.into_iter().flatten().for_each(|shell| _ = self.surveys.remove(shell));
                round.leave[Stage::ChunkData as usize]
                    .iter()
                    .for_each(|shell| _ = self.chunks.remove(shell));
            }
        }
        meshed
    }

    fn update(&mut self, plan: &Plan, blocks: &Blocks, work: [&[NodePos]; 5]) -> usize {
        let Self { surveys, chunks, meshers: [chunk_mesher, lod_mesher] } = self;
        let [regions, chunk_data, chunk_meshes, heightmaps, lod_meshes] = work;
        let survey = |shells: &[NodePos]| -> Vec<_> {
            shells
                .iter()
                .map(|&shell| (shell, plan.terrain.survey(padded_area_of(shell))))
                .collect()
        };
        let mesh = |mesher: &mut Mesher, volume: &Volume| {
            usize::from(has_faces(&black_box(mesher.mesh(volume, blocks))))
        };
        let (new_surveys, new_chunks, meshed) = std::thread::scope(|scope| {
            let regions = scope.spawn(|| survey(regions));
            let heightmaps = scope.spawn(|| survey(heightmaps));
            let chunk_data = scope.spawn(|| {
                let mut made = Vec::new();
                fill_each(surveys, chunk_data, |volume| made.push((volume.node(), volume.clone())));
                made
            });
            let chunk_meshes = scope.spawn(|| {
                chunk_meshes
                    .iter()
                    .filter_map(|node| chunks.get(node))
                    .map(|volume| mesh(chunk_mesher, volume))
                    .sum::<usize>()
            });
            let lod_meshes = scope.spawn(|| {
                let mut meshed = 0;
                fill_each(surveys, lod_meshes, |volume| meshed += mesh(lod_mesher, volume));
                meshed
            });
            let surveys = [regions, heightmaps].map(|stage| stage.join().unwrap());
            (
                surveys,
                chunk_data.join().unwrap(),
                chunk_meshes.join().unwrap() + lod_meshes.join().unwrap(),
            )
        });
        surveys.extend(new_surveys.into_iter().flatten());
        chunks.extend(new_chunks);
        meshed
    }
}

/// Generates those of `nodes` that their bounds leave open. Nodes of one column come together.
fn fill_each(
    surveys: &HashMap<NodePos, Box<dyn Survey>>,
    nodes: &[NodePos],
    mut take: impl FnMut(&Volume),
) {
    let mut volume = Volume::padded(NodePos::default());
    for column in nodes.chunk_by(|a, b| Area::under(*a) == Area::under(*b)) {
        let survey = &surveys[&survey_of(column[0])];
        let bounds: Bounds = survey.bounds(Area::under(column[0]).padded());
        for &node in column.iter().filter(|&&node| needs_mesh(bounds, node)) {
            volume.reset(node);
            survey.fill(&mut volume);
            take(&volume);
        }
    }
}
