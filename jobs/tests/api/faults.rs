//! Faults that users of job systems run into.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc;
use std::time::Duration;

use farvox_jobs::{Job, Outcome, Pool, Priority, SpawnError, Spawner};

use crate::support::*;

const MILLION: usize = 1_000_000;

#[test]
fn a_job_that_waits_does_not_hang_a_one_worker_pool() {
    let pool = pool(1);
    let (promise, promised) = pool.promise("from outside").unwrap();
    let outer = pool.job("outer").spawn(move |cx| {
        let (spawner, group) = (cx.spawner(), cx.spawner().group());
        let input = spawner.job("input").after(&promised).spawn(|_| ()).unwrap();
        let inner = spawner.job("inner").after(&input).spawn(|_| ()).unwrap();
        group.job("member").spawn(|_| ()).unwrap();
        (inner.wait_timeout(PATIENCE), group.wait_timeout(PATIENCE))
    });
    let outer = outer.unwrap();
    eventually(|| pool.counters().spawned == 5);
    promise.complete(());
    outcome(&outer);
    assert_eq!(outer.join(), Ok((Ok(Outcome::Ran), Ok(()))));
}

#[test]
fn nested_waits_do_not_overflow_the_stack() {
    fn descend(spawner: &Spawner, depth: usize) -> usize {
        let below = move |cx: &farvox_jobs::Context<'_>| 1 + descend(cx.spawner(), depth - 1);
        if depth == 0 { 0 } else { spawner.job("descend").spawn(below).unwrap().join().unwrap() }
    }
    assert_eq!(descend(&pool(1), 100_000), 100_000);
}

/// A chain of a million jobs behind `head`. Gives the last.
fn chain(spawner: &Spawner, head: &Job<()>, census: &Census) -> Job<()> {
    let link = |before: &Job<()>| {
        let token = census.token();
        spawner.job("link").after(before).spawn(move |_| drop(token)).unwrap()
    };
    (1..MILLION).fold(link(head), |before, _| link(&before))
}

#[test]
fn a_chain_of_a_million_is_run_helped_cancelled_and_dropped_without_recursion() {
    let (pool, census) = (pool(1), Census::default());
    let gate = occupy(&pool);
    let tail = chain(&pool, &gate.job, &census);
    drop(gate);
    assert_eq!((outcome(&tail), census.alive()), (Outcome::Ran, 0));

    let gate = occupy(&pool);
    let tail = chain(&pool, &pool.job("head").spawn(|_| ()).unwrap(), &census);
    assert_eq!((tail.wait(), census.alive()), (Outcome::Ran, 0));

    let head = pool.job("head").spawn(|_| ()).unwrap();
    let tail = chain(&pool, &head, &census);
    head.cancel();
    drop(gate);
    assert_eq!((outcome(&tail), census.alive()), (Outcome::Skipped, 0));

    let (_promise, head) = pool.promise("head").unwrap();
    drop(chain(&pool, &head, &census));
    drop(pool);
    assert_eq!(census.alive(), 0);
}

#[test]
fn a_batched_chain_of_a_million_is_run_and_cancelled_without_recursion() {
    let (pool, census) = (pool(1), Census::default());
    let (_gate, group) = (occupy(&pool), pool.group());
    for (cancel, expected) in [(false, Outcome::Ran), (true, Outcome::Skipped)] {
        let mut batch = group.batch("chain");
        let tail = (0..MILLION).fold(None, |before, _| {
            let token = census.token();
            batch.job("link").after_all(before).spawn(move |_| drop(token)).ok()
        });
        let submitted = batch.submit().unwrap();
        cancel.then(|| group.cancel());
        group.wait();
        assert_eq!((submitted.outcome(tail.unwrap()), census.alive()), (Some(expected), 0));
    }
}

/// Panics when dropped, with another of its kind. The pool has to forget that one, which leaks
/// nothing, as it has no size.
struct Bomb;

impl Drop for Bomb {
    fn drop(&mut self) {
        resume_unwind(Box::new(Bomb));
    }
}

#[test]
fn no_panic_kills_a_worker() {
    let pool = pool(1);
    let (gate, group) = (occupy(&pool), pool.group());
    let formatted =
        pool.job("formatted").spawn(|_| resume_unwind(Box::new(format!("{}", 7)))).unwrap();
    let payload = pool.job("payload").spawn(|_| resume_unwind(Box::new(Bomb))).unwrap();
    drop(pool.job("unwanted result").spawn(|_| Bomb));
    let bomb = Bomb;
    pool.job("cancelled closure").spawn(move |_| drop(bomb)).unwrap().cancel();
    let (mut batch, bomb) = (group.batch("batch"), Bomb);
    let member = batch.job("payload").spawn(|_| resume_unwind(Box::new(Bomb))).unwrap();
    batch.job("skipped closure").after(member).spawn(move |_| drop(bomb)).unwrap();
    batch.submit().unwrap();
    let survivor = pool.job("survivor").priority(Priority::Lowest).spawn(|_| ()).unwrap();
    drop(gate);
    assert_eq!(outcome(&survivor), Outcome::Ran);
    assert_eq!(outcome(&formatted), Outcome::Panicked("7".into()));
    assert!(matches!(outcome(&payload), Outcome::Panicked(_)));
}

#[test]
fn no_panic_leaves_a_scope_while_a_job_borrows() {
    let pool = pool(2);
    for culprit in ["body", "job", "member", "all"] {
        let finished = AtomicUsize::new(0);
        let explode =
            |who| _ = [who, "all"].contains(&culprit).then(|| resume_unwind(Box::new(Bomb)));
        let panic = catch_unwind(AssertUnwindSafe(|| {
            pool.scope(|scope| {
                for _ in 0..4 {
                    let slow = scope.job("slow").spawn(|_| {
                        std::thread::sleep(Duration::from_millis(10));
                        finished.fetch_add(1, SeqCst);
                    });
                    slow.unwrap();
                }
                scope.job("job").spawn(|_| explode("job")).unwrap();
                let mut batch = scope.batch("batch");
                batch.job("member").spawn(|_| explode("member")).unwrap();
                batch.submit().unwrap();
                explode("body");
            });
        }));
        assert_eq!(finished.load(SeqCst), 4, "{culprit}");
        panic.unwrap_err().downcast::<Bomb>().map(std::mem::forget).expect("the original payload");
    }
}

#[test]
fn dropping_the_pool_returns_whether_it_is_fresh_asleep_or_busy() {
    for round in 0..300 {
        let (pool, census) = (pool(1 + round % 4), Census::default());
        let group = pool.group();
        let mut batch = group.batch("batch");
        for _ in 0..round % 3 * 100 {
            let (single, member) = (census.token(), census.token());
            pool.job("pending").spawn(move |_| drop(single)).unwrap();
            batch.job("pending").spawn(move |_| drop(member)).unwrap();
        }
        batch.submit().unwrap();
        std::thread::sleep(Duration::from_micros(round as u64 % 5 * 100));
        drop(pool);
        assert_eq!(census.alive(), 0);
        assert!(group.is_finished());
    }
}

#[test]
fn dropping_the_pool_frees_a_job_that_waits_for_a_promise() {
    let pool = pool(1);
    let (promise, promised) = pool.promise("never kept").unwrap();
    let waiter = pool.job("waiter").spawn(move |_| promised.wait()).unwrap();
    eventually(|| pool.counters().queued == 0 && waiter.is_running());
    std::thread::sleep(Duration::from_millis(5));
    let spawner = pool.spawner();
    drop(pool);
    assert!(matches!(waiter.join(), Ok(Outcome::Cancelled) | Err(Outcome::Cancelled)));
    assert!(!promise.complete(()));
    assert_eq!(spawner.job("late").spawn(|_| ()).err(), Some(SpawnError::Closed));
    assert_eq!(spawner.promise::<()>("late").err(), Some(SpawnError::Closed));
    assert_eq!(spawner.parallel_for("late", 0..9, |_, _| ()), Err(SpawnError::Closed));
}

#[test]
fn a_job_can_drop_its_own_pool() {
    let (pool, (sender, receiver)) = (pool(2), mpsc::channel::<Pool>());
    let job = pool.job("last").spawn(move |_| drop(receiver.recv())).unwrap();
    sender.send(pool).unwrap();
    assert_eq!(outcome(&job), Outcome::Ran);
}

#[test]
fn a_full_table_is_an_error_and_every_record_comes_back() {
    let pool = Pool::builder().workers(2).capacity(100).build().unwrap();
    for round in 0..20 {
        let (promise, head) = pool.promise("head").unwrap();
        let spawn = || pool.job("filler").after(&head).after(&head).spawn(|_| ());
        let mut jobs = Vec::new();
        // A worker frees a record just after it ends the job, so the last round's may be on their way.
        let start = std::time::Instant::now();
        while jobs.len() < 99 && start.elapsed() < PATIENCE {
            jobs.extend(spawn());
        }
        assert_eq!((jobs.len(), spawn().err()), (99, Some(SpawnError::Full { capacity: 100 })));
        assert_eq!(
            pool.for_each("more", [()], |_, ()| ()),
            Err(SpawnError::Full { capacity: 100 })
        );
        jobs.truncate(50);
        Some(promise).filter(|_| round % 2 == 0).map(|promise| promise.complete(()));
        jobs.iter().for_each(|job| _ = outcome(job));
        drop(jobs);
        drop(pool.job("abandoned").after(&head));
    }
}

#[test]
fn an_empty_group_scope_and_batch_finish() {
    let pool = pool(1);
    let (_gate, group) = (occupy(&pool), pool.group());
    assert!(group.is_finished());
    assert_eq!(group.wait_timeout(Duration::ZERO), Ok(()));
    group.batch("empty").submit().unwrap();
    group.wait();
    assert_eq!(pool.scope(|_| 7), 7);
}

#[test]
fn an_old_id_does_not_reach_the_job_that_reuses_its_record() {
    let pool = Pool::builder().workers(1).capacity(2).build().unwrap();
    let _gate = occupy(&pool);
    let first = pool.job("first").spawn(|_| ()).unwrap();
    let old = first.id();
    first.join().unwrap();
    let second = pool.job("second").spawn(|_| ()).unwrap();
    assert!(!pool.cancel(old) && !pool.set_priority(old, Priority::Low));
    assert_eq!(second.join(), Ok(()));
}

#[test]
fn a_handle_from_another_pool_is_refused() {
    let pools = [pool(1), pool(1)];
    let [(_one, own), (_other, foreign)] =
        pools.each_ref().map(|pool| pool.promise::<()>("twin").unwrap());
    assert!(!pools[0].cancel(foreign.id()) && !pools[0].set_priority(foreign.id(), Priority::Low));
    assert_eq!(pools[0].job("edge").after(&foreign).spawn(|_| ()).err(), Some(SpawnError::Foreign));
    assert_eq!([own.outcome(), foreign.outcome()], [None, None]);
}

#[test]
fn a_dropped_builder_gives_its_record_back_from_any_band() {
    let pool = Pool::builder().workers(1).capacity(1).build().unwrap();
    for priority in Priority::ALL {
        drop(pool.job("dropped").priority(priority));
        eventually(|| pool.promise::<()>("spare").is_ok_and(|(promise, _)| promise.complete(())));
    }
}

#[test]
fn handles_and_errors_can_cross_threads() {
    use farvox_jobs::*;
    fn shared<T: Send + Sync + std::fmt::Debug>() {}
    shared::<(Pool, PoolBuilder, Spawner, Group, Submitted, Member, Scope<'_, '_>)>();
    shared::<(Job<std::cell::Cell<u8>>, JobId, Promise<u8>, SlotMap<u8>, Handle<u8>, Pinned<'_, u8>)>(
    );
    shared::<(Outcome, BuildError, SpawnError, TimedOut, MapFull, Counters, Span)>();
}
