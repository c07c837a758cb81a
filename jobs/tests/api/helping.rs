//! What a waiter runs while the job that it waits for is running elsewhere, or is behind promises.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use farvox_jobs::{Context, Outcome, Spawner};

use crate::support::*;

/// Runs `parent` on the only worker, and waits for it. Only the waiter is left to help.
fn beside_a_waiter(parent: fn(&Context<'_>)) {
    let pool = pool(1);
    let parent = pool.job("parent").spawn(parent).unwrap();
    eventually(|| parent.is_running() || parent.is_finished());
    assert_eq!(parent.wait(), Outcome::Ran);
}

/// Returns once so many `threads` are in jobs of one scope.
fn meet_in_a_scope(spawner: &Spawner, threads: usize) {
    let all = Rendezvous::of(threads);
    spawner.scope(|scope| (0..threads).for_each(|_| _ = scope.job("child").spawn(|_| all.meet())));
}

#[test]
fn a_waiter_runs_the_jobs_of_the_running_jobs_scope() {
    beside_a_waiter(|cx| meet_in_a_scope(cx.spawner(), 2));
}

#[test]
fn a_waiter_runs_the_jobs_of_a_scope_many_levels_down() {
    fn nest(spawner: &Spawner, depth: u32) {
        let Some(depth) = depth.checked_sub(1) else { return meet_in_a_scope(spawner, 2) };
        spawner.scope(|scope| scope.job("level").spawn(|cx| nest(cx.spawner(), depth)).unwrap());
    }
    beside_a_waiter(|cx| nest(cx.spawner(), 10));
}

#[test]
fn a_waiter_steals_the_running_jobs_join() {
    beside_a_waiter(|cx| {
        let is_stolen = AtomicBool::new(false);
        let second = |cx: &Context<'_>| (is_stolen.store(true, SeqCst), cx.worker()).1;
        assert_eq!(cx.join(|cx| until_stolen(cx, || is_stolen.load(SeqCst)), second).1, None);
    });
}

#[test]
fn a_waiter_runs_members_of_the_running_jobs_batch() {
    beside_a_waiter(|cx| {
        let both = Rendezvous::of(2);
        cx.spawner().for_each("member", 0..2, |_, _| both.meet()).unwrap();
    });
}

#[test]
fn every_worker_that_waits_for_a_job_runs_one_of_its_children() {
    for workers in [2, 8, 64] {
        let (pool, all_busy) = (pool(workers), Arc::new(Rendezvous::of(workers + 1)));
        let start = all_busy.clone();
        let parent = pool.job("parent").spawn(move |cx| {
            start.meet();
            meet_in_a_scope(cx.spawner(), workers);
        });
        let parent = Arc::new(parent.unwrap());
        let wait = |_| {
            let (start, parent) = (all_busy.clone(), parent.clone());
            pool.job("waiter").spawn(move |_| (start.meet(), parent.wait()).1).unwrap()
        };
        let waiters: Vec<_> = (1..workers).map(wait).collect();
        all_busy.meet();
        assert_eq!(outcome(&parent), Outcome::Ran);
        assert!(waiters.into_iter().all(|waiter| waiter.join() == Ok(Outcome::Ran)));
    }
}

#[test]
fn a_wait_inside_a_job_runs_the_children_that_the_running_job_has_handles_to() {
    let pool = pool(2);
    let (start, both) = (Arc::new(Rendezvous::of(2)), Arc::new(Rendezvous::of(2)));
    let waiter_start = start.clone();
    let parent = pool.job("parent").spawn(move |cx| {
        start.meet();
        let child_side = both.clone();
        let child = cx.spawner().job("child").spawn(move |_| child_side.meet()).unwrap();
        both.meet();
        child.join()
    });
    let parent = parent.unwrap();
    let waiter = pool.job("waiter").spawn(move |_| (waiter_start.meet(), parent.join()).1).unwrap();
    assert_eq!(outcome(&waiter), Outcome::Ran);
    assert_eq!(waiter.join(), Ok(Ok(Ok(()))));
}

#[test]
fn a_waiter_outside_the_pool_leaves_the_children_that_may_outlive_the_running_job() {
    beside_a_waiter(|cx| {
        let child = cx.spawner().job("child").spawn(|_| ()).unwrap();
        // The waiter has then searched the queue that the child is in.
        meet_in_a_scope(cx.spawner(), 2);
        std::thread::sleep(Duration::from_millis(10));
        assert_eq!(child.outcome(), None);
    });
}

#[test]
fn a_groups_waiter_alone_runs_the_jobs_behind_thousands_of_promises_in_any_order() {
    const PROMISES: usize = 8000;

    without_hanging(|| {
        let pool = pool(1);
        let _gate = occupy(&pool);
        for order in ["forwards", "backwards", "shuffled"] {
            let (group, (sender, receiver)) = (pool.group(), mpsc::channel());
            let add = |_| {
                let ((promise, promised), sender) = (pool.promise("read").unwrap(), sender.clone());
                group
                    .job("parse")
                    .after(&promised)
                    .spawn(move |cx| sender.send(cx.worker()))
                    .unwrap();
                promise
            };
            let mut promises: Vec<_> = (0..PROMISES).map(add).collect();
            match order {
                "backwards" => promises.reverse(),
                "shuffled" => fastrand::Rng::with_seed(1).shuffle(&mut promises),
                _ => {}
            }
            // The next thousand are completed only once the waiter has found the jobs of the last.
            let completer = std::thread::spawn(move || {
                while !promises.is_empty() {
                    assert!(promises.drain(..1000).all(|promise| promise.complete(())));
                    (0..1000).for_each(|_| assert_eq!(receiver.recv_timeout(PATIENCE), Ok(None)));
                }
            });
            group.wait();
            completer.join().unwrap();
        }
    });
}

#[test]
fn a_blocked_worker_leaves_other_batches_and_its_own_detached_jobs_alone() {
    let (pool, log) = (pool(1), Log::default());
    let (promise, read) = pool.promise("read").unwrap();
    let inner = log.clone();
    let waiter = pool.job("waiter").spawn(move |cx| {
        let (own, child) = (cx.spawner().group(), inner.clone());
        own.batch("own").submit().unwrap();
        cx.spawner().job("detached").spawn(move |_| child.note(1)).unwrap();
        read.wait();
        inner.note(0);
    });
    let (waiter, group, member) = (waiter.unwrap(), pool.group(), log.clone());
    eventually(|| waiter.is_running());
    let mut batch = group.batch("other");
    batch.job("member").spawn(move |_| member.note(1)).unwrap();
    batch.submit().unwrap();
    std::thread::sleep(Duration::from_millis(30));
    promise.complete(());
    eventually(|| log.entries().len() == 3);
    assert_eq!(log.entries(), [0, 1, 1]);
}

#[test]
fn a_loop_leaves_the_background_jobs_of_its_body_alone() {
    let (pool, is_stolen) = (pool(1), AtomicBool::new(false));
    let group = pool.group();
    let second = |cx: &Context<'_>| {
        if cx.worker().is_some() {
            is_stolen.store(true, SeqCst);
            let job = group.job("background").spawn(|_| ()).unwrap();
            std::thread::sleep(Duration::from_millis(30));
            assert_eq!(job.outcome(), None);
        }
    };
    let first = |cx: &Context<'_>| until_stolen(cx, || is_stolen.load(SeqCst));
    pool.parallel("loop").join(first, second).unwrap();
}
