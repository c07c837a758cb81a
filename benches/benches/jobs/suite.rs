//! Measures the contenders of a case in turns, and hands the samples to Criterion.
//!
//! Criterion finishes one benchmark before it starts the next, so a machine that slows down meanwhile
//! would change their ratio. Here a case's first benchmark measures every selected contender, and
//! each benchmark then replays its own samples.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

use criterion::{Criterion, SamplingMode, Throughput};

/// Runs a contender so many times, and gives the time that counts.
pub type Timer = Box<dyn FnMut(u64) -> Duration>;

/// Long enough for the threads of every pool to stop spinning.
const PAUSE: Duration = Duration::from_millis(3);
/// A run that takes longer than this gains nothing from a warm-up.
const LONG_RUN: Duration = Duration::from_millis(100);

/// With one of these options Criterion runs the contenders itself, one after the other.
const OWN_SAMPLING: [&str; 6] = [
    "--test",
    "--profile-time",
    "--quick",
    "--sample-size",
    "--measurement-time",
    "--warm-up-time",
];

pub struct Case {
    pub name: String,
    /// What the report divides the time of a run by.
    pub elements: u64,
    /// In each round, each contender takes one turn and gives one sample.
    pub rounds: usize,
    /// A turn has as many runs as fill this time, and at least one.
    pub turn: Duration,
}

impl Case {
    pub fn new(name: &str, elements: u64) -> Self {
        Self { name: name.into(), elements, rounds: 25, turn: Duration::from_millis(20) }
    }
}

pub struct Suite {
    criterion: Criterion,
    interleaves: bool,
    /// The ids that pass the command line's filter.
    selected: LazyCell<HashSet<String>>,
}

impl Suite {
    pub fn from_args() -> Self {
        let criterion = Criterion::default()
            .sample_size(20)
            .warm_up_time(Duration::from_millis(300))
            .measurement_time(Duration::from_millis(1500))
            .nresamples(2000)
            .configure_from_args();
        let has = |option: &str| env::args().any(|it| it.split('=').next() == Some(option));
        let interleaves = has("--bench") && !OWN_SAMPLING.into_iter().any(has);
        Self { criterion, interleaves, selected: LazyCell::new(list_selected) }
    }

    /// Benchmarks `jobs/CASE/CONTENDER` for each of `contenders`. `start` is called for those that
    /// the filter selects, and checks the contender's result.
    pub fn run<C>(
        &mut self,
        case: &Case,
        contenders: &[(&str, C)],
        start: impl Fn(&str, &C) -> Timer,
    ) {
        let id = format!("jobs/{}", case.name);
        let mut group = self.criterion.benchmark_group(&id);
        group.throughput(Throughput::Elements(case.elements)).sampling_mode(SamplingMode::Flat);
        if !self.interleaves {
            for (name, contender) in contenders {
                let mut timer = LazyCell::new(|| start(name, contender));
                group.bench_function(*name, |bencher| bencher.iter_custom(&mut *timer));
            }
            return;
        }

        let measured = LazyCell::new(|| {
            let is_selected = |name| self.selected.contains(&format!("{id}/{name}"));
            let selected = contenders.iter().filter(|(name, _)| is_selected(name));
            let started = selected.map(|(name, it)| Contender::new(name, start(name, it), case));
            interleave(started.collect(), case.rounds)
        });
        // Criterion warms up with one call or a few, and then makes one for each sample. The replay
        // goes round, so those last calls give each sample once.
        group.sample_size(case.rounds).warm_up_time(Duration::from_nanos(1));
        group.measurement_time(Duration::from_millis(10));
        for (name, _) in contenders {
            let mut replay = LazyCell::new(|| {
                let own = measured.iter().find(|(measured, _)| measured == name);
                own.expect("`--list` names every benchmark that runs").1.iter().cycle()
            });
            group.bench_function(*name, |bencher| {
                let seconds = replay.next().expect("a case has rounds");
                bencher.iter_custom(|times| Duration::from_secs_f64(seconds * times as f64));
            });
        }
    }

    pub fn finish(self) {
        self.criterion.final_summary();
    }
}

/// Criterion keeps its filter to itself, so this runs the program again with `--list`.
fn list_selected() -> HashSet<String> {
    let mut command = Command::new(env::current_exe().expect("this program has a path"));
    command.arg("--list").args(env::args_os().skip(1)).env_remove("CARGO_CRITERION_PORT");
    let output = command.output().expect("this program can start itself");
    assert!(output.status.success(), "--list failed: {}", String::from_utf8_lossy(&output.stderr));
    let list = String::from_utf8_lossy(&output.stdout);
    list.lines().filter_map(|line| line.strip_suffix(": benchmark")).map(String::from).collect()
}

struct Contender<'a> {
    name: &'a str,
    timer: Timer,
    warm_ups: u64,
    runs: u64,
    /// The seconds for one run, in each turn so far.
    samples: Vec<f64>,
}

impl<'a> Contender<'a> {
    /// Finds how many runs fill a turn.
    fn new(name: &'a str, mut timer: Timer, case: &Case) -> Self {
        let mut runs = 1;
        let one_run = loop {
            let started = Instant::now();
            timer(runs.into());
            let elapsed = started.elapsed();
            if elapsed >= case.turn / 2 {
                break elapsed / runs;
            }
            runs *= 2;
        };
        let runs = (case.turn.div_duration_f64(one_run).round() as u64).max(1);
        let warm_ups = if one_run < LONG_RUN { runs.div_ceil(4) } else { 0 };
        Self { name, timer, warm_ups, runs, samples: Vec::new() }
    }

    fn take_turn(&mut self) {
        thread::sleep(PAUSE);
        if self.warm_ups > 0 {
            (self.timer)(self.warm_ups);
        }
        self.samples.push((self.timer)(self.runs).as_secs_f64() / self.runs as f64);
    }
}

/// Gives each contender's samples. The order changes in each round, so that none always finds the
/// heap and the caches as the same other one left them.
fn interleave(mut contenders: Vec<Contender<'_>>, rounds: usize) -> Vec<(&str, Vec<f64>)> {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..rounds {
        random.shuffle(&mut contenders);
        contenders.iter_mut().for_each(Contender::take_turn);
    }
    contenders.into_iter().map(|contender| (contender.name, contender.samples)).collect()
}
