//! A `World` at its default settings. It alone also keeps shells and a cut, and reports changes.

use std::{
    ops::Range,
    thread,
    time::{Duration, Instant},
};

use farvox::{NodePos, Stage, World, glam::DVec3};
use farvox_jobs::Pool;

use crate::{
    Run,
    plan::{Lists, Nodes, Plan, has_faces},
};

/// The time between updates, during which the workers have the cores.
const POLL: Duration = Duration::from_micros(250);
/// The viewer takes its next step when fewer meshes than this are due for each worker.
const LOW_WATER: usize = 64;
/// A world with work still to submit has at least this many jobs pending for each worker.
const FULL_LOAD: usize = 48;
/// A step takes this many updates, so that the viewer is too slow for the anchor to aim ahead of it.
const UPDATES_PER_STEP: u32 = 4;

/// `expected` holds the nodes with faces that `rounds` bring into range.
pub fn run(plan: &Plan, pool: &Pool, rounds: Range<usize>, expected: &Nodes) -> Run {
    let settled = (rounds.start > 0).then(|| settled_world(plan, pool, rounds.start - 1));
    let entering = |round: usize| {
        meshes(&plan.rounds[round].enter).filter(|node| expected.contains(node)).count()
    };
    let (entering, mut out_of_range) =
        (Vec::from_iter(rounds.clone().map(entering)), expected.len());
    let (missing, started) = (expected.clone(), Instant::now());
    let world = settled.unwrap_or_else(|| new_world(plan, pool));
    let mut flight = Flight { world, missing, meshed: 0 };
    for (round, entering) in rounds.clone().zip(entering) {
        flight.step(plan, round, out_of_range, pool.workers());
        out_of_range -= entering;
    }
    flight.wait_until(plan, rounds.end - 1, |flight| flight.world.is_idle());
    let time = started.elapsed();
    assert!(flight.missing.is_empty(), "{} nodes were not meshed", flight.missing.len());
    if flight.meshed > expected.len() {
        eprintln!("farvox made {} meshes more than its peers", flight.meshed - expected.len());
    }
    Run { time, meshed: expected.len() }
}

fn meshes(lists: &Lists) -> impl Iterator<Item = &NodePos> {
    [Stage::ChunkMesh, Stage::LodMesh].into_iter().flat_map(|stage| &lists[stage as usize])
}

fn new_world(plan: &Plan, pool: &Pool) -> World {
    World::builder(plan.terrain.clone()).build(pool).expect("the defaults hold")
}

fn settled_world(plan: &Plan, pool: &Pool, round: usize) -> World {
    let mut world = new_world(plan, pool);
    while world.settle(plan.viewer(round)).expect("the terrain loads").is_some() {}
    world
}

struct Flight {
    world: World,
    /// The expected nodes that have not been uploaded yet.
    missing: Nodes,
    /// Uploads with faces.
    meshed: usize,
}

impl Flight {
    /// Moves the viewer to its place in `round`, as soon as the workers run low and no node would
    /// leave range before its turn. `out_of_range` of the missing nodes have yet to enter range.
    fn step(&mut self, plan: &Plan, round: usize, out_of_range: usize, workers: usize) {
        let Some(before) = round.checked_sub(1) else { return };
        let (from, to) = (plan.viewer(before), plan.viewer(round));
        let leaving = || meshes(&plan.rounds[round].leave);
        self.wait_until(plan, before, |Self { world, missing, .. }| {
            missing.len() < out_of_range + LOW_WATER * workers
                && !leaving().any(|node| missing.contains(node))
                || world.is_idle()
        });
        for part in 1..=UPDATES_PER_STEP {
            self.update(from.lerp(to, f64::from(part) / f64::from(UPDATES_PER_STEP)));
        }
    }

    /// Updates with the viewer at rest at its place in `round`.
    fn wait_until(&mut self, plan: &Plan, round: usize, done: impl Fn(&Self) -> bool) {
        self.update(plan.viewer(round));
        while !done(self) {
            thread::sleep(POLL);
            self.update(plan.viewer(round));
        }
    }

    fn update(&mut self, viewer: DVec3) {
        let uploads = self.world.update(viewer).uploads();
        for upload in uploads.iter().filter(|upload| has_faces(&upload.mesh)) {
            self.missing.remove(&upload.node);
            self.meshed += 1;
        }
    }
}

/// The time to drop a world that has a full load of jobs, and then its pool.
pub fn drop_under_load(plan: &Plan, threads: usize) -> Duration {
    let pool = Pool::builder().workers(threads).build().expect("the pool starts");
    let (mut world, far) = (settled_world(plan, &pool, 0), plan.viewer(10_000));
    while world.stats().jobs_pending < FULL_LOAD * threads {
        thread::sleep(POLL);
        world.update(far);
        assert!(!world.is_idle(), "the world never had a full load of jobs");
    }
    let started = Instant::now();
    drop(world);
    drop(pool);
    started.elapsed()
}
