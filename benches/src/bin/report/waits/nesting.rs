//! Leaves that sleep, reached by halving and as flat work. Sleeping lets a few cores run 64 threads.

use std::{
    sync::atomic::{AtomicU32, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use farvox_jobs::{Context, Pool, Spawner};

use super::{medians, row};
use crate::page::Table;

const THREADS: usize = 64;
const LEAF: Duration = Duration::from_millis(20);

static LEAVES_RUN: AtomicU32 = AtomicU32::new(0);

/// Runs so many leaves, which is a power of two.
type Pattern = fn(&Spawner, u32);

pub fn table() -> Result<Table> {
    let pool = Pool::builder().workers(THREADS - 1).build()?;
    let patterns: [Pattern; 4] = [flat, by_scope, by_handle, by_join_from_outside];
    let mut rows = Vec::new();
    for leaves in [64, 256] {
        let [[flat], nested @ ..] = medians(patterns, |pattern| measure(&pool, pattern, leaves))?;
        for (name, [time]) in ["`scope`", "`Job::join`", "`Context::join`"].into_iter().zip(nested)
        {
            rows.push(row(&[name, &leaves.to_string()], flat, time));
        }
    }
    Ok(Table::new("nested waits", &["Nested by", "Leaves", "Flat", "Nested", "Ratio"], rows))
}

fn measure(pool: &Pool, pattern: Pattern, leaves: u32) -> Result<[Duration; 1]> {
    // Each pattern starts with every worker asleep.
    thread::sleep(LEAF);
    let started = Instant::now();
    pattern(pool, leaves);
    let time = started.elapsed();
    ensure!(LEAVES_RUN.swap(0, Relaxed) == leaves, "not every leaf ran once");
    Ok([time])
}

fn leaf() {
    thread::sleep(LEAF);
    LEAVES_RUN.fetch_add(1, Relaxed);
}

fn flat(spawner: &Spawner, leaves: u32) {
    spawner.scope(|scope| {
        for _ in 0..leaves {
            scope.job("leaf").spawn(|_| leaf()).expect("the pool has room");
        }
    });
}

fn by_scope(spawner: &Spawner, leaves: u32) {
    if leaves == 1 {
        return leaf();
    }
    spawner.scope(|scope| {
        for _ in 0..2 {
            let half = scope.job("half").spawn(move |cx| by_scope(cx.spawner(), leaves / 2));
            half.expect("the pool has room");
        }
    });
}

fn by_handle(spawner: &Spawner, leaves: u32) {
    if leaves == 1 {
        return leaf();
    }
    let half = spawner.job("half").spawn(move |cx| by_handle(cx.spawner(), leaves / 2));
    by_handle(spawner, leaves / 2);
    half.expect("the pool has room").join().expect("nothing cancels a half");
}

fn by_join_from_outside(spawner: &Spawner, leaves: u32) {
    spawner.join(|cx| by_join(cx, leaves / 2), |cx| by_join(cx, leaves / 2));
}

fn by_join(cx: &Context<'_>, leaves: u32) {
    if leaves == 1 {
        return leaf();
    }
    cx.join(|cx| by_join(cx, leaves / 2), |cx| by_join(cx, leaves / 2));
}
