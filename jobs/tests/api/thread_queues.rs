//! Jobs that only one thread may run.

use std::thread;
use std::time::Duration;

use farvox_jobs::{Job, Outcome, Priority, SpawnError, Spawner, ThreadQueueId, TimedOut};

use crate::support::*;

fn noting(spawner: &Spawner, queue: ThreadQueueId, log: &Log, entry: usize) -> Job<()> {
    let log = log.clone();
    spawner.job("noting").on(queue).spawn(move |_| log.note(entry)).unwrap()
}

#[test]
fn a_queue_runs_its_own_jobs_oldest_first_and_only_when_asked() {
    let (pool, log) = (pool(2), Log::default());
    let (queue, other) = (pool.thread_queue(), pool.thread_queue());
    let jobs = [0, 1, 2, 3].map(|entry| noting(&pool, queue.id(), &log, entry));
    noting(&pool, other.id(), &log, 9);
    assert_eq!(jobs[0].wait_timeout(Duration::from_millis(10)), Err(TimedOut));
    assert!(jobs[0].cancel());
    assert_eq!((queue.run_one(), log.entries()), (true, vec![1]));
    assert_eq!((queue.run_ready(), log.entries()), (2, vec![1, 2, 3]));
    assert_eq!((queue.run_one(), queue.run_ready(), other.run_ready()), (false, 0, 1));
}

#[test]
fn a_job_that_becomes_ready_meanwhile_is_left_for_the_next_call() {
    let pool = pool(1);
    let queue = pool.thread_queue();
    let first = pool.job("first").on(queue.id()).spawn(|_| ()).unwrap();
    let second = pool.job("second").on(queue.id()).after(&first).spawn(|_| ()).unwrap();
    let ordinary = pool.job("ordinary").after(&second).spawn(|cx| cx.worker()).unwrap();
    assert_eq!((queue.run_ready(), second.outcome()), (1, None));
    assert_eq!((queue.run_ready(), outcome(&ordinary)), (1, Outcome::Ran));
    assert_eq!(ordinary.join(), Ok(Some(0)));
}

#[test]
fn no_priority_and_no_other_waiter_takes_a_job_from_its_thread() {
    let pool = pool(2);
    let (queue, group) = (pool.thread_queue(), pool.group());
    let (promise, head) = pool.promise("head").unwrap();
    let before = group.job("before").after(&head).spawn(|_| ()).unwrap();
    let job = group.job("kept").priority(Priority::Low).on(queue.id()).priority(Priority::High);
    let job = job.after(&before).spawn(|_| thread::current().id()).unwrap();
    assert!(!job.set_priority(Priority::Highest));
    let waited = group.clone();
    let waiter = pool.job("waiter").spawn(move |_| waited.wait()).unwrap();
    thread::scope(|threads| {
        threads.spawn(|| group.wait());
        promise.complete(());
        assert_eq!(outcome(&before), Outcome::Ran);
        assert!(!job.set_priority(Priority::Highest));
        assert_eq!(job.wait_timeout(Duration::from_millis(20)), Err(TimedOut));
        eventually(|| queue.run_one());
    });
    assert_eq!((job.join(), outcome(&waiter)), (Ok(thread::current().id()), Outcome::Ran));
}

#[test]
fn the_thread_runs_a_job_when_it_waits_for_it_for_a_dependent_or_for_its_scope() {
    without_hanging(|| {
        let (pool, log) = (pool(1), Log::default());
        let queue = pool.thread_queue();
        let [_stranger, awaited, input] = [0, 1, 2].map(|n| noting(&pool, queue.id(), &log, n));
        assert_eq!(awaited.join(), Ok(()));
        assert_eq!(input.then("dependent", |_, ()| 7).unwrap().join(), Ok(7));
        pool.scope(|scope| scope.job("borrows").on(queue.id()).spawn(|_| log.note(3))).unwrap();
        assert_eq!((log.entries(), queue.run_ready()), (vec![1, 2, 3], 1));
    });
}

#[test]
fn a_job_of_a_queue_can_panic_join_and_loop() {
    let pool = pool(2);
    let queue = pool.thread_queue();
    let failing = pool.job("failing").on(queue.id()).spawn(|_| fail("as planned")).unwrap();
    let skipped = pool.job("skipped").on(queue.id()).after(&failing).spawn(|_| ()).unwrap();
    let splitting = pool
        .job("splitting")
        .on(queue.id())
        .spawn(|cx| cx.join(|_| 1, |cx| cx.spawner().parallel("map").map(0..3, |_, index| index)));
    assert_eq!(queue.run_ready(), 2);
    assert_eq!(failing.outcome(), Some(Outcome::Panicked("as planned".into())));
    assert_eq!(outcome(&skipped), Outcome::Skipped);
    assert_eq!(splitting.unwrap().join(), Ok((1, Ok(vec![0, 1, 2]))));
}

#[test]
fn dropping_the_queue_cancels_its_ready_waiting_and_later_jobs() {
    let (pool, census) = (small_pool(1, 8), Census::default());
    let (queue, (promise, head)) = (pool.thread_queue(), pool.promise("head").unwrap());
    let id = queue.id();
    let spawn = |after: Option<&Job<()>>| {
        let token = census.token();
        pool.job("pending").on(id).after_all(after).spawn(|_| drop(token)).unwrap()
    };
    let (ready, waiting) = (spawn(None), spawn(Some(&head)));
    let dependent = pool.job("dependent").after(&ready).spawn(|_| ()).unwrap();
    drop(queue);
    let (next_queue, later) = (pool.thread_queue(), spawn(None));
    promise.complete(());
    assert_eq!(next_queue.run_ready(), 0);
    assert_eq!([ready, waiting, later].map(|job| outcome(&job)), [const { Outcome::Cancelled }; 3]);
    assert_eq!(outcome(&dependent), Outcome::Skipped);
    eventually(|| census.alive() == 0);
    drop((head, dependent));
    expect_free_records(&pool, 8);
}

#[test]
fn dropping_the_pool_cancels_the_jobs_of_a_queue_and_frees_their_waiters() {
    without_hanging(|| {
        let (pool, census) = (pool(1), Census::default());
        let (queue, token) = (pool.thread_queue(), census.token());
        let job = pool.job("pending").on(queue.id()).spawn(|_| drop(token)).unwrap();
        let waiter = pool.job("waiter").spawn(|_| job.join()).unwrap();
        eventually(|| waiter.is_running());
        drop(pool);
        assert_eq!((queue.run_ready(), census.alive()), (0, 0));
        assert_eq!(waiter.join(), Ok(Err(Outcome::Cancelled)));
    });
}

#[test]
fn a_queue_of_another_pool_is_refused() {
    let (own, other) = (small_pool(1, 1), pool(1));
    let (_own_queue, queue) = (own.thread_queue(), other.thread_queue());
    assert_eq!(own.job("foreign").on(queue.id()).spawn(|_| ()).err(), Some(SpawnError::Foreign));
    expect_free_records(&own, 1);
}
