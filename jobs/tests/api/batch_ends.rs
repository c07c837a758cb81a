//! Depending on a whole batch, through `Submitted::job` or through a promise.

use farvox_jobs::{Group, Job, Outcome, SpawnError, Submitted};

use crate::support::*;

/// A hundred members that note their positions once `head` has run. The one at `failing` panics instead.
fn submit(group: &Group, head: Option<&Job<()>>, log: &Log, failing: Option<usize>) -> Submitted {
    let (mut batch, log) = (group.batch("batch"), log.clone());
    if let Some(head) = head {
        batch = batch.after(head);
    }
    let note = move |_: &farvox_jobs::Context<'_>, position| match failing == Some(position) {
        true => fail("as planned"),
        false => log.note(position),
    };
    batch.extend("member", 0..100, |_| None, note).unwrap();
    batch.submit().unwrap()
}

#[test]
fn a_promise_that_a_batch_completes_ends_a_wait_on_the_only_worker() {
    on_the_only_worker(|spawner| {
        let (group, (promise, promised)) = (spawner.group(), spawner.promise("batch").unwrap());
        let head = spawner.job("head").spawn(|_| ()).unwrap();
        let mut batch = group.batch("batch").after(&head);
        let members = [(); 100].map(|()| batch.job("member").spawn(|_| ()).unwrap());
        batch.job("last").after_all(members).spawn(|_| _ = promise.complete(7)).unwrap();
        batch.submit().unwrap();
        let dependent = promised.then("dependent", |_, value| value + 1).unwrap();
        assert_eq!(outcome(&dependent), Outcome::Ran);
        assert_eq!(dependent.join(), Ok(8));
    });
}

#[test]
fn a_wait_on_the_only_worker_runs_the_batches_that_its_job_depends_on() {
    on_the_only_worker(|spawner| {
        let (group, log) = (spawner.group(), Log::default());
        let stranger = spawner.job("stranger").spawn(|_| ()).unwrap();
        let first = submit(&group, None, &log, None).job().unwrap();
        let second = submit(&group, Some(&first), &log, None).job().unwrap();
        let count = second.then("count", move |_, ()| log.entries().len()).unwrap();
        assert_eq!((count.join(), stranger.outcome()), (Ok(200), None));
    });
}

#[test]
fn a_waiter_outside_the_pool_runs_the_batch_behind_an_end_job() {
    without_hanging(|| {
        let (pool, log) = (pool(1), Log::default());
        let _gate = occupy(&pool);
        assert_eq!(submit(&pool.group(), None, &log, None).job().unwrap().join(), Ok(()));
        assert_eq!(log.entries().len(), 100);
    });
}

#[test]
fn a_dependent_starts_after_the_last_member_and_does_not_wait_for_the_rest_of_the_group() {
    let (pool, log) = (pool(2), Log::default());
    let (group, (promise, head)) = (pool.group(), pool.promise("head").unwrap());
    let (_unkept, never) = pool.promise::<()>("unkept").unwrap();
    group.job("other").after(&never).spawn(|_| ()).unwrap();
    let submitted = submit(&group, Some(&head), &log, None);
    let early = submitted.job().unwrap();
    let count = pool.job("count").after(&early).spawn(move |_| log.entries().len()).unwrap();
    assert_eq!(early.outcome(), None);
    promise.complete(());
    assert_eq!((outcome(&count), early.outcome()), (Outcome::Ran, Some(Outcome::Ran)));
    assert_eq!(count.join(), Ok(100));
    assert_eq!(submitted.job().unwrap().outcome(), Some(Outcome::Ran));
}

#[test]
fn a_member_that_panics_skips_the_end_job_but_not_that_of_the_next_batch() {
    let pool = pool(2);
    let group = pool.group();
    for failing in [Some(0), None, Some(50), Some(99), None] {
        let log = Log::default();
        let submitted = submit(&group, None, &log, failing);
        let dependent = submitted.job().unwrap().then("dependent", |_, ()| ()).unwrap();
        let expected = if failing.is_some() { Outcome::Skipped } else { Outcome::Ran };
        assert_eq!(outcome(&dependent), expected);
        assert_eq!(log.entries().len(), 100 - failing.iter().len());
        assert_eq!(submitted.job().unwrap().outcome(), Some(expected));
        group.wait();
    }
}

#[test]
fn the_end_job_is_skipped_if_the_batch_is_cancelled_or_its_dependency_fails() {
    let (pool, log) = (pool(1), Log::default());
    for cancels_the_group in [true, false] {
        let (group, (_promise, head)) = (pool.group(), pool.promise("head").unwrap());
        let end = submit(&group, Some(&head), &log, None).job().unwrap();
        if cancels_the_group {
            group.cancel()
        } else {
            assert!(head.cancel())
        }
        assert_eq!((outcome(&end), log.entries()), (Outcome::Skipped, vec![]));
    }
}

#[test]
fn cancelling_an_end_job_leaves_the_batch_and_its_other_end_jobs_alone() {
    let pool = small_pool(1, 8);
    for _ in 0..20 {
        let (log, (promise, head)) = (Log::default(), pool.promise("head").unwrap());
        let submitted = submit(&pool.group(), Some(&head), &log, None);
        let [cancelled, kept] = [(); 2].map(|()| submitted.job().unwrap());
        assert!(cancelled.cancel());
        assert_eq!(outcome(&cancelled.then("dependent", |_, ()| ()).unwrap()), Outcome::Skipped);
        promise.complete(());
        assert_eq!((outcome(&kept), log.entries().len()), (Outcome::Ran, 100));
        drop((head, kept));
        expect_free_records(&pool, 8);
    }
}

#[test]
fn the_end_job_of_an_empty_batch_runs_and_passes_on_the_batchs_dependency() {
    let pool = pool(1);
    let group = pool.group();
    assert_eq!(outcome(&group.batch("empty").submit().unwrap().job().unwrap()), Outcome::Ran);

    let (promise, head) = pool.promise("head").unwrap();
    let end = group.batch("empty").after(&head).submit().unwrap().job().unwrap();
    assert_eq!(end.outcome(), None);
    promise.complete(());
    assert_eq!(outcome(&end), Outcome::Ran);
}

#[test]
fn the_end_job_of_an_empty_batch_is_skipped_if_the_batchs_dependency_fails() {
    let pool = pool(1);
    let (group, (promise, head)) = (pool.group(), pool.promise::<()>("head").unwrap());
    let end = group.batch("empty").after(&head).submit().unwrap().job().unwrap();
    drop(promise);
    assert_eq!(outcome(&end), Outcome::Skipped);
}

#[test]
fn an_end_job_needs_a_record_and_ends_when_the_pool_is_dropped() {
    let (pool, log) = (small_pool(1, 3), Log::default());
    let (_promise, head) = pool.promise("head").unwrap();
    let submitted = submit(&pool.group(), Some(&head), &log, None);
    let end = submitted.job().unwrap();
    assert_eq!(submitted.job().err(), Some(SpawnError::Full { capacity: 3 }));
    drop(pool);
    assert_eq!((end.outcome(), log.entries()), (Some(Outcome::Skipped), vec![]));
    assert_eq!(submitted.job().err(), Some(SpawnError::Closed));
}
