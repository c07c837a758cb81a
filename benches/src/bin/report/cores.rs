//! Whether streaming can keep many workers busy.

use std::time::{Duration, Instant};

use anyhow::Result;
use farvox::{Stage, Stats, World, glam::DVec3};
use farvox_jobs::Pool;

use crate::{
    frames::{FrameClock, PER_SECOND, quantile, settle_by_frames},
    page::Table,
    routes::LAND,
    sleeper::Sleeper,
};

const WORKERS: [u32; 3] = [4, 16, 64];
/// A job sleeps this many times its real length for each worker, so that all the workers together
/// finish as many jobs as half a real core would.
const SLOWDOWN_PER_WORKER: u32 = 2;
/// In blocks a second, and more than that half of a core can keep up with.
const OVERLOAD_SPEED: f64 = 12_000.0;
const FLIGHT_FRAMES: usize = 180;

pub fn table() -> Result<Table> {
    let pool = Pool::builder().workers(1).build()?;
    let mut world = World::builder(LAND[0].terrain()).build(&pool)?;
    settle_by_frames(&mut world, LAND[0].points([0.0])?[0]);
    let real = world.stats();

    let head = [
        "Workers",
        "Jobs slowed by",
        "Busy while loading (%)",
        "Busy in flight (%)",
        "Full detail in flight, p50 (blocks)",
    ];
    let rows = WORKERS.into_iter().map(|workers| simulate(&real, workers));
    Ok(Table::new("cores", &head, rows.collect::<Result<_>>()?))
}

fn simulate(real: &Stats, workers: u32) -> Result<Vec<String>> {
    let (pool, slowdown) =
        (Pool::builder().workers(workers as usize).build()?, workers * SLOWDOWN_PER_WORKER);
    let mut world = World::builder(Sleeper::new(real, slowdown)).build(&pool)?;
    let start = DVec3::new(0.0, 28.0, 0.0);
    let loading = busy_share(&mut world, workers, |world| settle_by_frames(world, start));
    let mut full_detail = Vec::new();
    let flight = busy_share(&mut world, workers, |world| {
        let mut clock = FrameClock::start();
        for distance in distances(OVERLOAD_SPEED) {
            clock.wait();
            world.update(start + DVec3::X * distance);
            full_detail.push(world.full_detail_distance().unwrap_or(0.0));
        }
    });
    Ok(vec![
        workers.to_string(),
        format!("{slowdown}×"),
        format!("{:.1}", loading * 100.0),
        format!("{:.1}", flight * 100.0),
        format!("{:.0}", quantile(&mut full_detail, 0.5)),
    ])
}

/// How far a flight has come in each of its frames.
pub fn distances(speed: f64) -> impl Iterator<Item = f64> {
    (1..=FLIGHT_FRAMES).map(move |frame| frame as f64 * speed / PER_SECOND)
}

/// The share of the workers' time that they spend in the stages' jobs during `run`.
fn busy_share(world: &mut World, workers: u32, run: impl FnOnce(&mut World)) -> f64 {
    let (before, started) = (stage_time(&world.stats()), Instant::now());
    run(world);
    (stage_time(&world.stats()) - before).div_duration_f64(started.elapsed() * workers)
}

pub fn stage_time(stats: &Stats) -> Duration {
    Stage::ALL.iter().map(|&stage| stats.stage(stage).busy).sum()
}
