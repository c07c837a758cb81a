//! A wait for jobs that each depend on a promise, while another thread completes the promises.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use farvox_jobs::{Outcome, Pool};

use super::{medians, row};
use crate::page::Table;

const PROMISES: usize = 8000;
/// The time for the waiter to find nothing to run, and fall asleep.
const HEAD_START: Duration = Duration::from_millis(10);

pub fn table() -> Result<Table> {
    let pool = Pool::builder().workers(1).build()?;
    let mut rows = Vec::new();
    // With a gap, the waiter has time to react to every promise.
    for (pace, gap) in [("at once", Duration::ZERO), ("50 µs apart", Duration::from_micros(50))] {
        for (order, in_reverse) in [("In order", false), ("In reverse", true)] {
            let [passive, helping] =
                medians([false, true], |helps| measure(&pool, in_reverse, gap, helps))?;
            let label = format!("{order}, {pace}");
            rows.push(row(&[&label, "waiting"], passive[0], helping[0]));
            rows.push(row(&[&label, "completing"], passive[1], helping[1]));
        }
    }
    let head = ["Completed", "Thread", "`wait_timeout`", "`wait`", "Ratio"];
    Ok(Table::new("waits behind promises", &head, rows))
}

/// The times from the first promise until the wait ends, and until the last promise is completed.
fn measure(pool: &Pool, in_reverse: bool, gap: Duration, helps: bool) -> Result<[Duration; 2]> {
    let (group, mut promises, mut jobs) = (pool.group(), Vec::new(), Vec::new());
    for _ in 0..PROMISES {
        let (promise, read) = pool.promise("read")?;
        jobs.push(group.job("use").after(&read).spawn(|_| ())?);
        promises.push(promise);
    }
    if in_reverse {
        promises.reverse();
    }
    let times = thread::scope(|threads| -> Result<_> {
        let completer = threads.spawn(|| {
            thread::sleep(HEAD_START);
            let started = Instant::now();
            for promise in promises {
                let due = Instant::now() + gap;
                while !gap.is_zero() && Instant::now() < due {}
                promise.complete(());
            }
            (started, started.elapsed())
        });
        if helps {
            group.wait();
        } else {
            group.wait_timeout(Duration::from_secs(600))?;
        }
        let ended = Instant::now();
        let (started, completing) = completer.join().expect("completing does not panic");
        Ok([ended - started, completing])
    })?;
    ensure!(jobs.iter().all(|job| job.outcome() == Some(Outcome::Ran)), "a job did not run");
    Ok(times)
}
