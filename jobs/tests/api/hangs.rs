//! Waits that only the waiter can bring to an end.

use std::sync::mpsc;
use std::time::Duration;

use farvox_jobs::{Context, Group, Outcome, Pool, TimedOut};

use crate::support::*;

#[test]
fn a_waiter_behind_a_promise_runs_the_other_dependencies() {
    on_the_only_worker(|spawner| {
        let (promise, promised) = spawner.promise("promised").unwrap();
        let mut last = spawner.job("link").spawn(|_| ()).unwrap();
        for _ in 0..50_000 {
            last = spawner.job("link").after(&last).spawn(|_| ()).unwrap();
        }
        let keeper = spawner.job("keeper").after(&last).spawn(|_| promise.complete(())).unwrap();
        let stranger = spawner.job("stranger").spawn(|_| ()).unwrap();
        let job = spawner.job("wanted").after(&keeper).after(&promised).spawn(|_| ()).unwrap();
        assert_eq!(outcome(&job), Outcome::Ran);
        assert!(!stranger.is_finished());
    });
}

#[test]
fn a_waiter_behind_a_blocked_job_runs_the_other_dependencies() {
    on_the_only_worker(|spawner| {
        let (sender, receiver) = mpsc::channel();
        let blocked = spawner.job("blocked").spawn(move |_| receiver.recv_timeout(PATIENCE));
        let blocked = blocked.unwrap();
        let opener = spawner.job("opener").spawn(move |_| sender.send(())).unwrap();
        let job = spawner.job("wanted").after(&opener).after(&blocked).spawn(|_| ()).unwrap();
        std::thread::scope(|threads| {
            threads.spawn(|| blocked.wait());
            eventually(|| blocked.is_running());
            assert_eq!(outcome(&job), Outcome::Ran);
        });
        assert_eq!(blocked.join(), Ok(Ok(())));
    });
}

#[test]
fn a_groups_waiter_wakes_for_whichever_member_becomes_ready() {
    on_the_only_worker(|spawner| {
        for padding in [0, 100] {
            let group = spawner.group();
            let (inner, inner_job) = spawner.promise("inner").unwrap();
            let (outer, outer_job) = spawner.promise("outer").unwrap();
            let pad = || {
                (0..=padding).for_each(|_| _ = group.job("held").after(&inner_job).spawn(|_| ()))
            };
            pad();
            group.job("keeper").after(&outer_job).spawn(|_| inner.complete(())).unwrap();
            pad();
            std::thread::spawn(|| {
                std::thread::sleep(Duration::from_millis(20));
                outer.complete(())
            });
            assert_eq!(group.wait_timeout(PATIENCE), Ok(()));
        }
    });
}

#[test]
fn a_job_that_a_waiter_runs_can_drop_its_pool_while_a_worker_waits_for_it() {
    for is_nested in [false, true] {
        let (own, other) = (pool(1), pool(1));
        let (_gate, spawner, other) = (occupy(&other), own.spawner(), other.spawner());
        let (sender, receiver) = mpsc::channel::<()>();
        let group = spawner.group();
        let awaited = group.clone();
        let waiter = spawner.job("waiter").spawn(move |_| {
            _ = receiver.recv();
            awaited.wait_timeout(PATIENCE)
        });
        let waiter = waiter.unwrap();
        eventually(|| waiter.is_running());
        let end = move || drop((sender, own));
        let dropper = group.job("dropper").spawn(move |_| match is_nested {
            true => other.job("inner").spawn(|_| end()).unwrap().join().unwrap(),
            false => end(),
        });
        assert_eq!(dropper.unwrap().join(), Ok(()));
        assert_eq!(waiter.join(), Ok(Ok(())));
    }
}

#[test]
fn the_drop_of_an_unwanted_result_can_wait_for_a_dependent() {
    struct Waits(Group, mpsc::Sender<Result<(), TimedOut>>);

    impl Drop for Waits {
        fn drop(&mut self) {
            _ = self.1.send(self.0.wait_timeout(PATIENCE));
        }
    }

    for workers in [1, 2] {
        let pool = pool(workers);
        let (group, (sender, receiver)) = (pool.group(), mpsc::channel());
        let (promise, head) = pool.promise("head").unwrap();
        let result = Waits(group.clone(), sender);
        let first = pool.job("first").after(&head).spawn(|_| result).unwrap();
        group.job("dependent").after(&first).spawn(|_| ()).unwrap();
        drop(first);
        promise.complete(());
        assert_eq!(receiver.recv(), Ok(Ok(())));
    }
}

#[test]
fn a_cancelled_job_ends_behind_an_unkept_promise_and_its_record_is_freed_after_that() {
    let (pool, census) =
        (Pool::builder().workers(1).capacity(3).build().unwrap(), Census::default());
    for is_kept in [false, true, false, true] {
        let (group, token) = (pool.group(), census.token());
        let (promise, promised) = pool.promise::<()>("late").unwrap();
        let job = group.job("behind").after(&promised).spawn(|_| drop(token)).unwrap();
        let dependent = pool.job("dependent").after(&job).spawn(|_| ()).unwrap();
        group.cancel();
        assert_eq!(group.wait_timeout(PATIENCE), Ok(()));
        assert_eq!((job.outcome(), census.alive()), (Some(Outcome::Cancelled), 0));
        assert_eq!(outcome(&dependent), Outcome::Skipped);
        assert_eq!(promised.outcome(), None);
        drop((job, dependent, promised));
        if is_kept {
            assert!(promise.complete(()))
        } else {
            drop(promise)
        }
        eventually(|| [(); 3].map(|()| pool.promise::<()>("spare")).iter().all(Result::is_ok));
        eventually(|| pool.counters().pending() == 0);
    }
}

#[test]
fn a_waiter_that_sleeps_on_an_unkept_promise_leaves_when_what_it_waits_for_is_cancelled() {
    let pool = pool(1);
    let (group, (_promise, promised)) = (pool.group(), pool.promise::<()>("unkept").unwrap());
    let middle = pool.job("middle").after(&promised).spawn(|_| ()).unwrap();
    let last = group.job("last").after(&middle).spawn(|_| ()).unwrap();
    let mut batch = group.batch("batch").after(&promised);
    let member = batch.job("member").spawn(|_| ()).unwrap();
    let submitted = batch.submit().unwrap();
    let waited = group.clone();
    let waiter = pool.job("waiter").spawn(move |_| waited.wait()).unwrap();
    eventually(|| waiter.is_running());
    assert!(middle.cancel());
    assert_eq!(outcome(&last), Outcome::Skipped);
    group.cancel();
    assert_eq!(outcome(&waiter), Outcome::Ran);
    assert_eq!(submitted.outcome(member), Some(Outcome::Cancelled));
}

#[test]
fn a_waiter_leaves_the_dependencies_of_a_job_that_is_cancelled_on_its_path() {
    on_the_only_worker(|spawner| {
        // Behind a promise the waiter walks every edge, and otherwise it follows the watches.
        for is_behind_a_promise in [false, true] {
            let (sender, receiver) = mpsc::channel();
            let (_promise, promised) = spawner.promise::<()>("unkept").unwrap();
            let cancel = move |cx: &Context<'_>| cx.spawner().cancel(receiver.recv().unwrap());
            let first = spawner.job("first").spawn(cancel).unwrap();
            let unwanted = spawner.job("unwanted").after(&first).spawn(|_| ()).unwrap();
            let obstacle = is_behind_a_promise.then_some(&promised);
            let middle = spawner.job("middle").after(&unwanted).after_all(obstacle);
            let middle = middle.spawn(|_| ()).unwrap();
            let last = spawner.job("last").after(&middle).spawn(|_| ()).unwrap();
            sender.send(middle.id()).unwrap();
            assert_eq!((outcome(&last), unwanted.outcome()), (Outcome::Skipped, None));
        }
    });
}
