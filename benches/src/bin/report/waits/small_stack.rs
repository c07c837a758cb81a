//! Jobs that a waiting thread runs itself, on a small stack and on a large one.

use std::{
    sync::atomic::{AtomicU32, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use farvox_jobs::{Context, Pool};

use super::{medians, row};
use crate::{held::HeldWorkers, page::Table};

const JOBS: u32 = 10_000;

/// The jobs that ran on a thread that is no worker.
static HELPED: AtomicU32 = AtomicU32::new(0);

type Pattern = fn(&Pool) -> Result<()>;

pub fn table() -> Result<Table> {
    let pool = Pool::builder().workers(1).build()?;
    let _held = HeldWorkers::new(&pool)?;
    let patterns = [("One wait for all", one_wait as Pattern), ("A join for each", join_each)];
    let mut rows = Vec::new();
    for (name, pattern) in patterns {
        let times = medians([8 << 20, 512 << 10], |stack| Ok([measure(&pool, stack, pattern)?]))?;
        let [large, small] = times.map(|[time]| time / f64::from(JOBS));
        rows.push(row(&[name], large, small));
    }
    let head = ["10,000 jobs", "A job on 8 MiB", "On 512 KiB", "Ratio"];
    Ok(Table::new("waits on a small stack", &head, rows))
}

fn measure(pool: &Pool, stack: usize, pattern: Pattern) -> Result<Duration> {
    thread::scope(|threads| {
        let waiter = thread::Builder::new().stack_size(stack).spawn_scoped(threads, || {
            // glibc may hand out an ended thread's stack, of up to four times the size. While this
            // thread lives, the next cannot get the same one.
            if own_stack_size().is_some_and(|size| size > stack + stack / 4) {
                return measure(pool, stack, pattern);
            }
            let started = Instant::now();
            pattern(pool)?;
            let time = started.elapsed();
            ensure!(HELPED.swap(0, Relaxed) == JOBS, "the waiting thread did not run every job");
            Ok(time)
        })?;
        waiter.join().expect("waiting does not panic")
    })
}

#[cfg(target_os = "linux")]
fn own_stack_size() -> Option<usize> {
    let (mut attributes, mut size) = (std::mem::MaybeUninit::uninit(), 0);
    // SAFETY: the attributes are read and destroyed only after the first call has filled them in.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        libc::pthread_attr_getstacksize(attributes.as_ptr(), &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    Some(size)
}

#[cfg(not(target_os = "linux"))]
fn own_stack_size() -> Option<usize> {
    None
}

/// One thread runs them all, so the count needs no locked step.
fn job(cx: &Context<'_>) {
    HELPED.store(HELPED.load(Relaxed) + u32::from(cx.worker().is_none()), Relaxed);
}

fn one_wait(pool: &Pool) -> Result<()> {
    let group = pool.group();
    for _ in 0..JOBS {
        group.job("count").spawn(job)?;
    }
    group.wait();
    Ok(())
}

fn join_each(pool: &Pool) -> Result<()> {
    for _ in 0..JOBS {
        pool.job("count").spawn(job)?.join()?;
    }
    Ok(())
}
