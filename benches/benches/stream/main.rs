//! Streams the default view of the full terrain: `settle` loads it from nothing, and `step` then
//! moves the anchor 100 chunks along +X. No contender draws.
//!
//! Every contender gets as many workers as there are cores, and is checked to mesh the same nodes.

mod on_rayon;
mod ours;
mod plan;
mod stock;
mod thread_per_stage;

use std::{cell::LazyCell, time::Duration};

use criterion::{Criterion, SamplingMode};
use farvox_jobs::Pool;

use plan::Plan;

const STEPS: usize = 100;

/// What a contender did in the timed rounds.
struct Run {
    time: Duration,
    /// Nodes with faces.
    meshed: usize,
}

fn stream(criterion: &mut Criterion) {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let plan = LazyCell::new(|| Plan::new(STEPS));
    let pool = LazyCell::new(|| Pool::builder().workers(threads).build().expect("the pool starts"));
    let stock = LazyCell::new(|| stock::Stock::new(&plan, threads));
    for (case, rounds) in [("settle", 0..1), ("step", 1..1 + STEPS)] {
        let mut group = criterion.benchmark_group(format!("stream/{case}"));
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        let expected = LazyCell::new(|| plan.nodes_with_faces(rounds.clone()));
        let on_rayon = LazyCell::new(|| on_rayon::OnRayon::new(&plan, rounds.clone(), threads));
        let contenders: [(_, &dyn Fn() -> Run); 4] = [
            ("farvox", &|| ours::run(&plan, &pool, rounds.clone(), &expected)),
            ("rayon", &|| on_rayon.run()),
            ("thread_per_stage", &|| thread_per_stage::run(&plan, rounds.clone())),
            ("stock", &|| stock.run(rounds.clone())),
        ];
        for (name, run) in contenders {
            group.bench_function(name, |bench| {
                bench.iter_custom(|iterations| {
                    let runs = (0..iterations).map(|_| run());
                    runs.inspect(|run| assert_eq!(run.meshed, expected.len()))
                        .map(|run| run.time)
                        .sum()
                });
            });
        }
    }
    let mut group = criterion.benchmark_group("stream/drop");
    group.sample_size(10).sampling_mode(SamplingMode::Flat).bench_function("farvox", |bench| {
        bench.iter_custom(|iterations| {
            (0..iterations).map(|_| ours::drop_under_load(&plan, threads)).sum()
        });
    });
}

fn main() {
    farvox_benches::keep_the_heap();
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .nresamples(2000)
        .configure_from_args();
    stream(&mut criterion);
    criterion.final_summary();
}
