//! The shells that enter and leave range at each step, which the peers are handed for free.

use std::{collections::HashMap, ops::Range, time::Duration};

use farvox::{
    Area, Bounds, Face, Generator, Level, Mesh, Mesher, NodePos, QuadGroup, Stage, Volume, World,
    glam::{DVec3, IVec3},
};
use farvox_jobs::Pool;
use farvox_worldgen::{Terrain, Void};
use rustc_hash::FxHashSet;

/// One to move the viewer, and three at rest, after which no anchor is ahead of it.
const UPDATES_PER_STOP: usize = 4;

pub type Nodes = FxHashSet<NodePos>;

/// For each stage, in the order of [`Stage::ALL`].
pub type Lists = [Vec<NodePos>; 5];

/// Round 0 loads the first view, and each later round is one step.
#[derive(Default)]
pub struct Round {
    pub enter: Lists,
    pub leave: Lists,
}

pub struct Plan {
    pub terrain: Terrain,
    start: DVec3,
    pub rounds: Vec<Round>,
}

impl Plan {
    pub fn new(steps: usize) -> Self {
        let terrain = Terrain::new(1);
        let spawn = NodePos::containing(Level::FULL, terrain.spawn().position().as_ivec3());
        let mut plan =
            Self { terrain, start: (spawn.min_block() + 16).as_dvec3(), rounds: Vec::new() };
        let pool = Pool::builder().workers(1).build().expect("the pool starts");
        let mut world = World::builder(Void)
            .inline_streamer()
            .update_budget(Duration::MAX)
            .build(&pool)
            .expect("the defaults hold");
        let mut before: [Nodes; 5] = Default::default();
        for round in 0..=steps {
            (0..UPDATES_PER_STOP).for_each(|_| _ = world.update(plan.viewer(round)));
            let mut changes = Round::default();
            for (n, stage) in Stage::ALL.iter().copied().enumerate() {
                let shells = world.shells(stage);
                changes.enter[n] =
                    shells.iter().filter(|shell| !before[n].remove(shell)).copied().collect();
                changes.leave[n] = std::mem::replace(&mut before[n], shells.into_iter().collect())
                    .into_iter()
                    .collect();
            }
            plan.rounds.push(changes);
        }
        plan
    }

    pub fn viewer(&self, round: usize) -> DVec3 {
        self.start + DVec3::X * 32.0 * round as f64
    }

    /// Calls `visit` with the padded voxels of each node of `round` that has anything to mesh.
    pub fn for_each_volume(&self, round: usize, mut visit: impl FnMut(&Volume)) {
        let mut columns = HashMap::<_, Vec<_>>::new();
        for stage in [Stage::ChunkMesh, Stage::LodMesh] {
            for &node in &self.rounds[round].enter[stage as usize] {
                columns.entry(Area::under(node).padded()).or_default().push(node);
            }
        }
        for (area, nodes) in columns {
            let survey = self.terrain.survey(area);
            let bounds = survey.bounds(area);
            for node in nodes.into_iter().filter(|&node| needs_mesh(bounds, node)) {
                let mut volume = Volume::padded(node);
                survey.fill(&mut volume);
                visit(&volume);
            }
        }
    }

    pub fn nodes_with_faces(&self, rounds: Range<usize>) -> Nodes {
        let (mut mesher, blocks, mut nodes) =
            (Mesher::new(), self.terrain.blocks(), Nodes::default());
        for round in rounds {
            self.for_each_volume(round, |volume| {
                nodes.extend(has_faces(&mesher.mesh(volume, &blocks)).then(|| volume.node()));
            });
        }
        nodes
    }
}

/// The shell of the region or heightmap that covers `node`.
pub fn survey_of(node: NodePos) -> NodePos {
    let mask = if node.level() == Level::FULL { !3 } else { !0 };
    NodePos::new(node.level(), node.coords() & IVec3::new(mask, 0, mask))
}

/// The ground that the shell of a region or of a heightmap covers.
pub fn area_of(survey: NodePos) -> Area {
    let area = Area::under(survey);
    if survey.level() == Level::FULL {
        Area::new(Level::FULL, area.min(), 128)
    } else {
        area.padded()
    }
}

/// The same with a region padded as a heightmap is, for a peer that generates chunks with padding.
pub fn padded_area_of(survey: NodePos) -> Area {
    if survey.level() == Level::FULL { area_of(survey).padded() } else { area_of(survey) }
}

/// Whether the bounds of its padded column leave `node` anything to show.
pub fn needs_mesh(bounds: Bounds, node: NodePos) -> bool {
    let bottom = node.min_voxel().y;
    bottom < bounds.open().end && bottom + 33 > bounds.open().start
}

pub fn has_faces(mesh: &Mesh) -> bool {
    Face::ALL.map(|face| mesh.range(QuadGroup::Cap(face)).len()).iter().sum::<usize>()
        < mesh.quads().len()
}
