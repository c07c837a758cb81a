//! Pools with little or nothing to do.

use std::sync::mpsc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use farvox_jobs::Pool;

use crate::suite::{Case, Suite};

type Task = Box<dyn FnOnce() + Send>;
type Spawn = Box<dyn Fn(Task)>;

fn ours(workers: usize) -> Spawn {
    let pool = Pool::builder().workers(workers).build().unwrap();
    Box::new(move |task| drop(pool.job("tiny").spawn(|_| task()).unwrap()))
}

fn rayon(workers: usize) -> Spawn {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(workers).build().unwrap();
    Box::new(move |task| pool.spawn(task))
}

/// The caller takes no part here, so both pools get one worker fewer than the threads in all.
fn each_pool(suite: &mut Suite, name: &str, measure: fn(&Spawn, u64) -> Duration) {
    let case = Case { turn: Duration::from_millis(80), ..Case::new(name, 1) };
    let pools = [("farvox", ours as fn(usize) -> Spawn), ("rayon", rayon)];
    suite.run(&case, &pools, |_, &start| {
        // A pool lasts for one sample, so that the process's time includes no other pool's.
        Box::new(move |count| {
            let spawn = start(crate::threads() - 1);
            time_wake(&spawn);
            sleep(Duration::from_millis(3));
            measure(&spawn, count)
        })
    });
}

fn time_wake(spawn: &Spawn) -> Duration {
    let (sender, started) = mpsc::channel();
    sleep(Duration::from_millis(2));
    let spawned = Instant::now();
    spawn(Box::new(move || sender.send(spawned.elapsed()).unwrap()));
    started.recv().unwrap()
}

fn time_periods<const JOBS: usize>(spawn: &Spawn, periods: u64) -> Duration {
    let start = ProcessTime::now();
    for _ in 0..periods {
        (0..JOBS).for_each(|_| spawn(Box::new(|| ())));
        sleep(Duration::from_millis(10));
    }
    start.elapsed()
}

/// The time from spawning a job on a sleeping pool until it starts.
pub fn wake(suite: &mut Suite) {
    each_pool(suite, "wake", |spawn, count| (0..count).map(|_| time_wake(spawn)).sum());
}

/// The processor time that the whole process takes in 10 ms, so 100 µs is 1% of a core: with no
/// jobs, and with one tiny job in each period.
pub fn cpu(suite: &mut Suite) {
    each_pool(suite, "idle_cpu", time_periods::<0>);
    each_pool(suite, "trickle_cpu", time_periods::<1>);
}
