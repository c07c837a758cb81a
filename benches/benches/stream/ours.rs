//! A `World`. It alone also keeps shells and a cut, and reports changes.

use std::{
    ops::Range,
    time::{Duration, Instant},
};

use farvox::{Stage, World};
use farvox_jobs::Pool;

use crate::{
    Run,
    plan::{Plan, has_faces},
};

/// The time between updates, during which the workers have the cores.
const FRAME: Duration = Duration::from_millis(1);
/// The viewer takes its next step when fewer jobs than this are pending for each worker.
const LOW_WATER: usize = 128;
/// And when fewer surveys than this are: each stands for jobs that cannot be submitted yet.
const SURVEYS: usize = 16;

pub fn run(plan: &Plan, pool: &Pool, rounds: Range<usize>) -> Run {
    let world = || {
        let builder = World::builder(plan.terrain.clone()).update_budget(Duration::from_millis(4));
        builder.build(pool).expect("the defaults hold")
    };
    let settled = (rounds.start > 0).then(|| {
        let mut world = world();
        fly(&mut world, plan, pool, 0..rounds.start);
        world
    });
    let started = Instant::now();
    let mut world = settled.unwrap_or_else(world);
    let meshed = fly(&mut world, plan, pool, rounds);
    Run { time: started.elapsed(), meshed }
}

fn fly(world: &mut World, plan: &Plan, pool: &Pool, mut rounds: Range<usize>) -> usize {
    let (mut viewer, mut meshed) = (plan.viewer(rounds.start), 0);
    let has_room = |world: &World| {
        let stats = world.stats();
        let surveys =
            stats.stage(Stage::Region).pending * 16 + stats.stage(Stage::LodHeightmap).pending;
        stats.jobs_pending < LOW_WATER * pool.workers() && surveys < SURVEYS * pool.workers()
    };
    loop {
        if has_room(world) {
            viewer = rounds.next().map_or(viewer, |round| plan.viewer(round));
        }
        meshed +=
            world.update(viewer).uploads().iter().filter(|upload| has_faces(&upload.mesh)).count();
        if rounds.is_empty() && world.is_idle() {
            return meshed;
        }
        std::thread::sleep(if has_room(world) { FRAME / 4 } else { FRAME });
    }
}

/// The time to drop a world that has as many jobs as it may, and then its pool.
pub fn drop_under_load(plan: &Plan, threads: usize) -> Duration {
    let pool = Pool::builder().workers(threads).build().expect("the pool starts");
    let builder = World::builder(plan.terrain.clone()).update_budget(Duration::MAX);
    let mut world = builder.build(&pool).expect("the defaults hold");
    fly(&mut world, plan, &pool, 0..1);
    world.update(plan.viewer(10_000));
    assert!(world.stats().jobs_pending >= LOW_WATER * threads);
    let started = Instant::now();
    drop(world);
    drop(pool);
    started.elapsed()
}
