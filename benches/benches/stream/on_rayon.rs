//! Our generator and mesher on rayon, with as little around them as there can be.
//!
//! It gets every step at once, sorted by survey and by column. One task makes a survey, and its
//! columns then fill and mesh their nodes while it is in the cache. A chunk is generated with its
//! padding, so no task waits for a neighbour, and neither voxels nor meshes are kept.

use std::{cell::RefCell, cmp::Reverse, hint::black_box, ops::Range, time::Instant};

use farvox::{Area, Blocks, Generator, Mesher, NodePos, Stage, Survey, Volume};
use farvox_worldgen::Terrain;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{
    Run,
    plan::{Nodes, Plan, has_faces, needs_mesh, padded_area_of, survey_of},
};

/// What the timed rounds do with a node.
enum Work {
    /// A chunk beyond the range of meshes.
    Fill,
    FillAndMesh,
    /// A chunk that an earlier round has filled.
    Mesh(Box<Volume>),
}

type Column = Vec<(NodePos, Work)>;

struct Task {
    area: Area,
    /// The survey, if an earlier round has made it.
    earlier: Option<Box<dyn Survey>>,
    columns: Vec<Column>,
}

pub struct OnRayon {
    pool: rayon::ThreadPool,
    terrain: Terrain,
    blocks: Blocks,
    tasks: Vec<Task>,
}

impl OnRayon {
    pub fn new(plan: &Plan, rounds: Range<usize>, threads: usize) -> Self {
        let entering = |stages: &[Stage]| -> Nodes {
            let lists =
                |round: usize| stages.iter().map(move |&it| &plan.rounds[round].enter[it as usize]);
            rounds.clone().flat_map(lists).flatten().copied().collect()
        };
        let surveyed = entering(&[Stage::Region, Stage::LodHeightmap]);
        let filled = entering(&[Stage::ChunkData, Stage::LodMesh]);
        let meshed = entering(&[Stage::ChunkMesh, Stage::LodMesh]);

        let mut surveys: FxHashMap<_, FxHashMap<Area, Vec<NodePos>>> =
            surveyed.iter().map(|&shell| (shell, FxHashMap::default())).collect();
        for &node in filled.union(&meshed) {
            let columns = surveys.entry(survey_of(node)).or_default();
            columns.entry(Area::under(node)).or_default().push(node);
        }
        let task = |(shell, columns): (NodePos, FxHashMap<_, Vec<NodePos>>)| {
            let area = padded_area_of(shell);
            let earlier = (!surveyed.contains(&shell)).then(|| plan.terrain.survey(area));
            let work = |node| match (filled.contains(&node), meshed.contains(&node)) {
                (true, false) => Work::Fill,
                (true, true) => Work::FillAndMesh,
                (false, _) => {
                    let mut volume = Box::new(Volume::padded(node));
                    earlier.as_ref().expect("it was filled from this survey").fill(&mut volume);
                    Work::Mesh(volume)
                }
            };
            let column = |nodes: Vec<_>| nodes.into_iter().map(|node| (node, work(node))).collect();
            let columns = columns.into_values().map(column).collect();
            Task { area, earlier, columns }
        };
        let mut tasks: Vec<_> = surveys.into_iter().map(task).collect();
        tasks.sort_by_key(|task| {
            (Reverse(task.columns.len()), task.area.level(), task.area.min().to_array())
        });
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("the pool starts");
        Self { pool, terrain: plan.terrain.clone(), blocks: plan.terrain.blocks(), tasks }
    }

    pub fn run(&self) -> Run {
        let started = Instant::now();
        let tasks = self.tasks.par_iter().with_max_len(1);
        let meshed = self.pool.install(|| tasks.map(|task| self.task(task)).sum());
        Run { time: started.elapsed(), meshed }
    }

    fn task(&self, task: &Task) -> usize {
        let made;
        let survey = match &task.earlier {
            Some(survey) => survey,
            None => {
                made = black_box(self.terrain.survey(task.area));
                &made
            }
        };
        task.columns.par_iter().map(|column| self.column(&**survey, column)).sum()
    }

    /// Gives the number of nodes with faces.
    fn column(&self, survey: &dyn Survey, column: &Column) -> usize {
        thread_local! {
            static SCRATCH: RefCell<(Mesher, Volume)> =
                RefCell::new((Mesher::new(), Volume::padded(NodePos::default())));
        }
        let bounds = survey.bounds(Area::under(column[0].0).padded());
        SCRATCH.with_borrow_mut(|(mesher, scratch)| {
            let mut meshed = 0;
            for (node, work) in column.iter().filter(|&&(node, _)| needs_mesh(bounds, node)) {
                let volume = if let Work::Mesh(volume) = work {
                    &**volume
                } else {
                    scratch.reset(*node);
                    survey.fill(scratch);
                    black_box(&*scratch)
                };
                if !matches!(work, Work::Fill) {
                    meshed += usize::from(has_faces(&black_box(mesher.mesh(volume, &self.blocks))));
                }
            }
            meshed
        })
    }
}
