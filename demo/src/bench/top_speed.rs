//! The highest speed that keeps full detail, for each number of workers. Nothing is drawn.

use std::time::{Duration, Instant};

use anyhow::Result;
use farvox::World;
use serde::Serialize;

use super::{first_deadline, search::Bracket};
use crate::{
    cli::{Flight, Options},
    fly::{self, Path},
    report::{Record, ms, spread},
    scene::{Pace, Scene},
    source::{Access, Source},
};

/// The route runs from here along +X, over the mountains of seed 1 and never over the sea.
const START: &str = "-15500,~20,2000";
const LENGTH: f64 = 16_000.0;
const FIRST_GUESS: f64 = 3_500.0;

#[derive(Serialize)]
pub struct TopSpeed {
    pub workers: u32,
    /// The fastest flight that passed.
    pub blocks_per_second: Option<f64>,
    /// The slowest that failed.
    pub failed_blocks_per_second: Option<f64>,
    /// The rest is of the fastest flight that passed.
    pub busy_share: Option<f64>,
    pub update_cpu_p99_ms: Option<f64>,
}

/// The blocks of full detail that 99 frames in 100 must have: half of what the radius gives at rest.
fn least_detail(options: &Options) -> f64 {
    f64::from(16 * options.radius())
}

/// The powers of two below `most`, and it.
fn worker_counts(most: u32) -> Vec<u32> {
    (0..most.next_power_of_two().ilog2()).map(|power| 1 << power).chain([most]).collect()
}

/// Starts no flight that would last beyond `end`.
pub fn measure(options: &Options, cores: usize, end: Instant) -> Result<Vec<TopSpeed>> {
    let counts = worker_counts(options.threads.unwrap_or((cores as u32 - 1).max(2)));
    let (mut all, mut guess) = (Vec::new(), FIRST_GUESS);
    for (done, &workers) in counts.iter().enumerate() {
        // Fewer workers fly more slowly, and so need more than an equal share of the time.
        let deadline = first_deadline(end, ((counts.len() - done) as f64).sqrt());
        let options = Options {
            threads: Some(workers),
            pos: Some(START.parse().expect("it is a position")),
            ..options.clone()
        };
        let found = search(&options, workers, guess, deadline)?;
        guess = 1.5 * found.blocks_per_second.unwrap_or(guess);
        all.push(found);
    }
    Ok(all)
}

fn search(options: &Options, workers: u32, guess: f64, deadline: Instant) -> Result<TopSpeed> {
    let (mut bracket, mut best) = (Bracket::default(), None);
    while let Some(speed) = bracket.next_speed(guess) {
        if Instant::now() + Duration::from_secs_f64(LENGTH / speed) > deadline {
            break;
        }
        let flown = fly_at(options, speed)?;
        let verdict = if flown.is_some() { "keeps" } else { "loses" };
        log!("--threads {workers} {verdict} full detail at {speed} blocks/s");
        bracket.record(speed, flown.is_some());
        best = flown.or(best);
    }
    let busy_share =
        |record: &Record| Some(record.busy.as_secs_f64() / record.flight?.0 / f64::from(workers));
    let update = |record: &Record| {
        Some(spread(record.samples.iter().map(|sample| ms(sample.update_cpu)))?.p99)
    };
    Ok(TopSpeed {
        workers,
        blocks_per_second: bracket.passed,
        failed_blocks_per_second: bracket.failed,
        busy_share: best.as_ref().and_then(busy_share),
        update_cpu_p99_ms: best.as_ref().and_then(update),
    })
}

/// The flight's record, if it passes. One that can no longer pass is cut short.
fn fly_at(options: &Options, speed: f64) -> Result<Option<Record>> {
    let flight = Flight::undrawn_line(speed, LENGTH / speed);
    let mut scene = Scene::new(options, Source::open(options, Access::Read)?, Pace::RealTime)?;
    let view = scene.view(options)?;
    let path = Path::new(flight.route, view.eye, |point| scene.ground(point));
    scene.stream_until(World::is_idle, path.start(), None)?;

    let (least, frames) = (least_detail(options), flight.seconds * f64::from(flight.fps));
    let mut coarse_frames = 0.0;
    let record = fly::fly(options, &flight, view, path, &mut scene, None, |sample| {
        coarse_frames += f64::from(sample.full_detail < least);
        coarse_frames < frames / 100.0 + 1.0
    })?;
    let detail = spread(record.samples.iter().map(|sample| sample.full_detail));
    Ok(detail.is_some_and(|detail| detail.p01 >= least).then_some(record))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn workers_double_up_to_the_most() {
        assert_eq!(
            [1, 2, 8, 15].map(worker_counts),
            [&[1][..], &[1, 2], &[1, 2, 4, 8], &[1, 2, 4, 8, 15]]
        );
    }
}
