//! Parallel loops, maps and reductions.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use farvox_jobs::{Context, Priority, SpawnError};

use crate::support::*;

#[test]
fn a_map_and_a_reduction_keep_the_order_of_any_range() {
    let (pool, backwards) = (pool(3), Range { start: 9, end: 3 });
    for range in [0..0, backwards, 5..6, 0..2, 0..33, 7..5000, usize::MAX - 100..usize::MAX] {
        let (parallel, expected) = (pool.parallel("order"), Vec::from_iter(range.clone()));
        assert_eq!(parallel.map(range.clone(), |_, index| index).as_ref(), Ok(&expected));
        assert_eq!(parallel.map(range.clone(), |_, _| ()).map(|all| all.len()), Ok(range.len()));
        let listed =
            parallel.reduce(range, Vec::new, |_, index| vec![index], |a, b| [a, b].concat());
        assert_eq!(listed, Ok(expected));
    }
}

#[test]
fn the_caller_and_a_worker_both_take_part() {
    let (pool, seen) = (pool(1), [(); 2].map(|()| AtomicBool::new(false)));
    let threads = pool.parallel("both").map(0..2, |cx, index| {
        seen[index].store(true, SeqCst);
        until_stolen(cx, || seen[1].load(SeqCst));
        cx.worker()
    });
    assert_eq!(threads, Ok(vec![None, Some(0)]));
}

#[test]
fn a_worker_takes_part_at_the_priority_of_the_loop() {
    for (priority, order) in [(Priority::High, [1, 2]), (Priority::Low, [2, 1])] {
        let (pool, log) = (pool(1), Log::default());
        let (gate, other_log) = (Mutex::new(Some(occupy(&pool))), log.clone());
        pool.job("normal").spawn(move |_| other_log.note(2)).unwrap();
        let work = |cx: &Context<'_>, index| match index {
            0 => {
                gate.lock().unwrap().take();
                until_stolen(cx, || log.entries().len() == 2);
            }
            _ => log.note(index),
        };
        pool.parallel("loop").priority(priority).for_each(0..2, work).unwrap();
        assert_eq!(log.entries(), order);
    }
}

#[test]
fn a_panic_reaches_the_caller_and_each_value_so_far_is_dropped_once() {
    let (pool, census) = (pool(3), Census::default());
    let parallel = pool.parallel("failing");
    for failing in [0, 1, 499, 500, 999] {
        let work = |_: &Context<'_>, index| {
            (index == failing).then(|| fail("work"));
            (index, census.token())
        };
        let identity = || (0, census.token());
        assert_eq!(
            failure(|| parallel.for_each(0..1000, |cx, at| drop(work(cx, at)))),
            Some("work")
        );
        assert_eq!(failure(|| parallel.map(0..1000, work)), Some("work"));
        assert_eq!(failure(|| parallel.reduce(0..1000, identity, work, |_, b| b)), Some("work"));
        let combine = |a, b: (usize, Token)| ((b.0 == failing).then(|| fail("combine")), a).1;
        let work = |_: &Context<'_>, index| (index, census.token());
        assert_eq!(failure(|| parallel.reduce(0..1000, identity, work, combine)), Some("combine"));
        assert_eq!(census.alive(), 0);
    }
    let values = parallel.map(0..1000, |_, _| census.token());
    assert_eq!(census.alive(), 1000);
    drop(values);
    assert_eq!(census.alive(), 0);
}

#[test]
fn a_loop_needs_one_record_and_runs_nothing_without_it() {
    let (pool, log) = (small_pool(2, 1), Log::default());
    let held = pool.promise::<()>("held").unwrap();
    let run = || pool.parallel("loop").for_each(0..1000, |_, index| log.note(index));
    assert_eq!((run(), log.entries().len()), (Err(SpawnError::Full { capacity: 1 }), 0));
    held.0.complete(());
    drop(held.1);
    assert_eq!((run(), log.entries().len()), (Ok(()), 1000));
}

#[test]
fn a_map_whose_pool_is_dropped_meanwhile_fails_and_drops_its_values() {
    without_hanging(|| {
        for dropping in [0, 300, 999] {
            let (pool, census) = (pool(2), Census::default());
            let (spawner, pool) = (pool.spawner(), Mutex::new(Some(pool)));
            let values = spawner.parallel("map").map(0..1000, |_, index| {
                (index == dropping).then(|| pool.lock().unwrap().take());
                census.token()
            });
            assert_eq!((values.err(), census.alive()), (Some(SpawnError::Closed), 0));
            let late = spawner.parallel("late").reduce(0..9, || 0, |_, n| n, usize::max);
            assert_eq!(late, Err(SpawnError::Closed));
        }
    });
}

#[test]
fn the_rest_of_a_part_is_split_once_the_other_threads_have_run_out_of_work() {
    // Of sixteen parts, the first is 0..32. Its second index waits for its last to run elsewhere.
    let (pool, ended) = (pool(1), Mutex::new(Vec::new()));
    let work = |cx: &Context<'_>, index| {
        match index {
            0 => until_stolen(cx, || ended.lock().unwrap().len() >= 512 - 32),
            1 => until_stolen(cx, || ended.lock().unwrap().contains(&31)),
            _ => {}
        }
        ended.lock().unwrap().push(index);
    };
    pool.parallel_for("skewed", 0..512, work).unwrap();
    assert_eq!(ended.lock().unwrap().len(), 512);
}
