//! A job as a future.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};

use farvox_jobs::{Job, Outcome, SlotMap};

use crate::support::*;

fn waker(on_wake: impl Fn() + Send + Sync + 'static) -> Waker {
    struct Calls<F>(F);

    impl<F: Fn()> Wake for Calls<F> {
        fn wake(self: Arc<Self>) {
            self.0();
        }
    }

    Waker::from(Arc::new(Calls(on_wake)))
}

/// Notes `entry` when it is woken, and is counted by `census`.
fn noting(log: &Log, entry: usize, census: &Census) -> Waker {
    let (log, token) = (log.clone(), census.token());
    waker(move || (log.note(entry), &token).0)
}

fn poll<R>(job: &mut Job<R>, waker: &Waker) -> Poll<Result<R, Outcome>> {
    Pin::new(job).poll(&mut Context::from_waker(waker))
}

#[test]
fn a_task_is_woken_once_and_gets_what_join_would_however_the_job_ends() {
    let (pool, map, census) = (pool(1), SlotMap::new(), Census::default());
    let panicked = Outcome::Panicked("as planned".into());
    for end in [Outcome::Ran, Outcome::Rejected, Outcome::Cancelled, panicked, Outcome::Skipped] {
        let ((promise, head), slot) = (pool.promise("head").unwrap(), map.insert(7).unwrap());
        let (log, panics) = (Log::default(), matches!(end, Outcome::Panicked(_)));
        let job = pool.job("awaited").after(&head).with(&map, slot);
        let mut job = job.spawn(move |_, n| (panics.then(|| fail("as planned")), *n).1).unwrap();
        assert_eq!(poll(&mut job, &noting(&log, 0, &census)), Poll::Pending);
        match end {
            Outcome::Rejected => assert!(map.remove(slot) && promise.complete(())),
            Outcome::Cancelled => assert!(job.cancel()),
            Outcome::Skipped => assert!(head.cancel()),
            _ => assert!(promise.complete(())),
        }
        eventually(|| census.alive() == 0);
        let expected = if end == Outcome::Ran { Ok(7) } else { Err(end) };
        assert_eq!(
            (log.entries(), poll(&mut job, Waker::noop())),
            (vec![0], Poll::Ready(expected))
        );
    }
}

#[test]
fn polling_runs_no_job_and_dropping_the_future_cancels_none() {
    let (pool, log, census) = (pool(1), Log::default(), Census::default());
    let (gate, token) = (occupy(&pool), census.token());
    let mut job = pool.job("queued").spawn(|_| token).unwrap();
    let dependent = pool.job("dependent").after(&job).spawn(|_| ()).unwrap();
    assert!((0..100).all(|_| poll(&mut job, &noting(&log, 0, &census)).is_pending()));
    drop((job, gate));
    assert_eq!(outcome(&dependent), Outcome::Ran);
    eventually(|| census.alive() == 0);
}

#[test]
fn only_the_last_waker_is_kept_and_woken() {
    let (pool, log, census) = (pool(1), Log::default(), Census::default());
    let (promise, mut job) = pool.promise("promised").unwrap();
    for entry in 0..3 {
        assert_eq!(poll(&mut job, &noting(&log, entry, &census)), Poll::Pending);
        assert_eq!(census.alive(), 1);
    }
    promise.complete(());
    assert_eq!((log.entries(), census.alive()), (vec![2], 0));
}

#[test]
fn a_waker_that_panics_stops_neither_the_worker_nor_the_dependents() {
    let pool = pool(1);
    let (promise, mut head) = pool.promise("head").unwrap();
    let mut job = pool.job("awaited").after(&head).spawn(|_| 7).unwrap();
    let mut cancelled = pool.job("cancelled").after(&head).spawn(|_| 7).unwrap();
    let dependent = pool.job("dependent").after(&job).spawn(|_| ()).unwrap();
    let failing = waker(|| fail("waker"));
    for job in [&mut head, &mut job, &mut cancelled] {
        assert_eq!(poll(job, &failing), Poll::Pending);
    }
    assert!(cancelled.cancel() && promise.complete(7));
    assert_eq!((outcome(&dependent), block_on(job)), (Outcome::Ran, Ok(7)));
    assert_eq!(outcome(&pool.job("later").spawn(|_| ()).unwrap()), Outcome::Ran);
}

#[test]
fn a_waker_may_poll_its_task_and_wait_for_a_dependent_there_and_then() {
    let (pool, log) = (pool(1), Log::default());
    let (gate, group) = (occupy(&pool), pool.group());
    let job = pool.job("awaited").spawn(|_| 7).unwrap();
    group.job("dependent").after(&job).spawn(|_| ()).unwrap();
    let task = Arc::new(Mutex::new(Some(job)));
    let (woken, woken_log) = (task.clone(), log.clone());
    let waker = waker(move || {
        let mut job = woken.lock().unwrap().take().unwrap();
        if let Poll::Ready(Ok(result)) = poll(&mut job, Waker::noop()) {
            group.wait_timeout(PATIENCE).unwrap();
            woken_log.note(result);
        }
    });
    assert_eq!(poll(task.lock().unwrap().as_mut().unwrap(), &waker), Poll::Pending);
    drop(gate);
    eventually(|| log.entries() == [7]);
}

#[test]
fn dropping_the_pool_wakes_the_tasks() {
    let (pool, log, census) = (pool(1), Log::default(), Census::default());
    let (_promise, mut head) = pool.promise::<()>("head").unwrap();
    let mut job = pool.job("awaited").after(&head).spawn(|_| ()).unwrap();
    assert_eq!(poll(&mut head, &noting(&log, 0, &census)), Poll::Pending);
    assert_eq!(poll(&mut job, &noting(&log, 0, &census)), Poll::Pending);
    drop(pool);
    assert_eq!((log.entries().len(), census.alive()), (2, 0));
    assert_eq!([head, job].map(block_on), [Err(Outcome::Cancelled), Err(Outcome::Skipped)]);
}

#[test]
fn polling_after_the_result_was_given_panics() {
    let (pool, census) = (pool(1), Census::default());
    let token = census.token();
    let mut job = pool.job("once").spawn(|_| token).unwrap();
    assert!(block_on(&mut job).is_ok());
    assert!(catch_unwind(AssertUnwindSafe(|| poll(&mut job, Waker::noop()))).is_err());
    drop(job);
    assert_eq!(census.alive(), 0);
}
