//! Pools with little or nothing to do.

use std::sync::mpsc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use criterion::{Criterion, SamplingMode};
use farvox_jobs::Pool;

type Task = Box<dyn FnOnce() + Send>;
type Spawn = Box<dyn Fn(Task)>;

/// The caller takes no part here, so both pools get one worker fewer than the threads in all.
fn each_pool(criterion: &mut Criterion, case: &str, measure: impl Fn(&Spawn, u64) -> Duration) {
    let workers = crate::threads() - 1;
    let ours = Pool::builder().workers(workers).build().unwrap();
    let rayon = rayon::ThreadPoolBuilder::new().num_threads(workers).build().unwrap();
    let pools: [(_, Spawn); 2] = [
        ("farvox", Box::new(move |task| drop(ours.job("tiny").spawn(|_| task()).unwrap()))),
        ("rayon", Box::new(move |task| rayon.spawn(task))),
    ];
    let mut group = criterion.benchmark_group(format!("jobs/{case}"));
    group.sampling_mode(SamplingMode::Flat);
    for (name, spawn) in pools {
        group.bench_function(name, |bencher| bencher.iter_custom(|count| measure(&spawn, count)));
    }
}

/// The time from spawning a job on a sleeping pool until it starts.
pub fn wake(criterion: &mut Criterion) {
    each_pool(criterion, "wake", |spawn, count| {
        let once = |_| {
            let (sender, started) = mpsc::channel();
            sleep(Duration::from_millis(2));
            let spawned = Instant::now();
            spawn(Box::new(move || sender.send(spawned.elapsed()).unwrap()));
            started.recv().unwrap()
        };
        (0..count).map(once).sum()
    });
}

/// The processor time that the whole process takes in 10 ms, so 100 µs is 1% of a core: with no
/// jobs, and with one tiny job in each period.
pub fn cpu(criterion: &mut Criterion) {
    for (case, jobs) in [("idle_cpu", 0), ("trickle_cpu", 1)] {
        each_pool(criterion, case, |spawn, count| {
            let start = ProcessTime::now();
            for _ in 0..count {
                (0..jobs).for_each(|_| spawn(Box::new(|| ())));
                sleep(Duration::from_millis(10));
            }
            start.elapsed()
        });
    }
}
