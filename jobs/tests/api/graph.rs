//! Edges, priorities, cancelling, results and scratch.

use std::collections::HashSet;
use std::sync::{Arc, Barrier};

use farvox_jobs::{BuildError, Job, Outcome, Pool, Priority, Spawner};

use crate::support::*;

fn logged(spawner: &Spawner, log: &Log, entry: usize, priority: Priority) -> Job<()> {
    let log = log.clone();
    spawner.job("log").priority(priority).spawn(move |_| log.note(entry)).unwrap()
}

#[test]
fn a_job_can_depend_on_finished_running_and_waiting_jobs() {
    let pool = pool(2);
    let finished = pool.job("finished").spawn(|_| "text").unwrap();
    finished.wait();
    let running = occupy(&pool);
    let (promise, promised) = pool.promise::<u8>("promised").unwrap();
    let waiting = pool.job("waiting").after(&promised).spawn(|_| 1.5).unwrap();
    let last = pool
        .job("last")
        .after(&finished)
        .after(&running.job)
        .after(&waiting)
        .spawn(|_| ())
        .unwrap();

    assert!(promise.complete(1));
    assert_eq!(outcome(&waiting), Outcome::Ran);
    assert_eq!(outcome(&pool.job("later").spawn(|_| ()).unwrap()), Outcome::Ran);
    assert_eq!(last.outcome(), None);
    drop(running);
    assert_eq!(outcome(&last), Outcome::Ran);
}

#[test]
fn a_failure_is_remembered_by_its_edges_while_records_are_reused() {
    let pool = pool(1);
    let failed = pool.job("failed").spawn(|_| fail("no")).unwrap();
    assert_eq!(failed.wait(), Outcome::Panicked("no".into()));
    let (promise, promised) = pool.promise("promised").unwrap();
    let dependent = pool.job("dependent").after(&failed).after(&promised).spawn(|_| ()).unwrap();
    drop(failed);
    (0..1000).for_each(|_| pool.job("churn").spawn(|_| ()).unwrap().join().unwrap());
    promise.complete(());
    assert_eq!(outcome(&dependent), Outcome::Skipped);
}

#[test]
fn higher_bands_go_first_and_each_band_keeps_its_order() {
    let (pool, log) = (pool(1), Log::default());
    let gate = occupy(&pool);
    let jobs: Vec<_> = (0..5000).map(|n| logged(&pool, &log, n, Priority::ALL[n % 5])).collect();
    drop(gate);
    jobs.iter().for_each(|job| _ = outcome(job));
    let mut expected: Vec<_> = (0..5000).collect();
    expected.sort_by_key(|n| 4 - n % 5);
    assert_eq!(log.entries(), expected);
}

#[test]
fn a_queued_or_waiting_job_moves_to_another_band() {
    let (pool, log) = (pool(1), Log::default());
    let gate = occupy(&pool);
    let jobs: Vec<_> = (0..3).map(|n| logged(&pool, &log, n, Priority::Normal)).collect();
    let shared = log.clone();
    let waiting = pool.job("waiting").after(&gate.job).spawn(move |_| shared.note(3)).unwrap();
    assert!(jobs[0].set_priority(Priority::Low));
    assert!(pool.set_priority(jobs[2].id(), Priority::High));
    assert!(waiting.set_priority(Priority::Lowest));
    assert!(!gate.job.set_priority(Priority::Low));
    drop(gate);
    outcome(&waiting);
    assert_eq!(log.entries(), [2, 1, 0, 3]);
    assert!(!jobs[0].set_priority(Priority::High));
}

#[test]
fn moving_and_helping_do_not_grow_the_queues() {
    let pool = pool(1);
    let _gate = occupy(&pool);
    let job = pool.job("restless").spawn(|_| ()).unwrap();
    (0..100_000).for_each(|n| assert!(job.set_priority(Priority::ALL[n % 5])));
    assert_eq!(pool.counters().queued, 5);
    (0..100_000).for_each(|_| pool.job("helped").spawn(|_| ()).unwrap().join().unwrap());
    assert!(pool.counters().queued < 1000);
}

#[test]
fn cancelling_one_job_skips_its_dependents_and_no_others() {
    let (pool, census) = (pool(1), Census::default());
    let gate = occupy(&pool);
    let token = census.token();
    let victim = pool.job("victim").spawn(move |_| drop(token)).unwrap();
    let child = pool.job("child").after(&victim).spawn(|_| ()).unwrap();
    let bystander = pool.job("bystander").spawn(|_| ()).unwrap();
    assert!(pool.cancel(victim.id()) && !victim.cancel() && !gate.job.cancel());
    assert_eq!(victim.outcome(), Some(Outcome::Cancelled));
    drop(gate);
    assert_eq!([outcome(&child), outcome(&bystander)], [Outcome::Skipped, Outcome::Ran]);
    assert_eq!(census.alive(), 0);
}

#[test]
fn a_promise_that_is_dropped_or_cancelled_skips_its_dependents() {
    let pool = pool(1);
    let (dropped, first) = pool.promise::<()>("dropped").unwrap();
    let (cancelled, second) = pool.promise("cancelled").unwrap();
    let children = [&first, &second].map(|job| pool.job("child").after(job).spawn(|_| ()).unwrap());
    assert!(!second.set_priority(Priority::High) && second.cancel() && !cancelled.complete(()));
    drop(dropped);
    assert_eq!(children.each_ref().map(outcome), [Outcome::Skipped, Outcome::Skipped]);
}

#[test]
fn closures_and_results_of_any_size_and_alignment_arrive_whole_and_are_dropped_once() {
    #[repr(align(256))]
    struct Aligned(u8);

    fn check<T: Send + 'static>(make: impl Fn() -> T, is_whole: fn(&T) -> bool) {
        let (pool, census) = (pool(1), Census::default());
        let spawn = || {
            let value = (make(), census.token());
            pool.job("carry").spawn(move |_| value).unwrap()
        };
        let gate = occupy(&pool);
        let (mut taken, kept, cancelled) = (spawn(), spawn(), spawn());
        drop(spawn());
        assert!(taken.take().is_none() && cancelled.cancel());
        drop(gate);
        eventually(|| pool.counters().pending() == 0 && kept.is_finished());
        assert!(is_whole(&taken.take().unwrap().0) && taken.take().is_none());
        drop((kept, pool));
        assert_eq!(census.alive(), 0);
    }
    check(|| 7u8, |value| *value == 7);
    check(|| [7u8; 300], |value| *value == [7; 300]);
    check(|| [7u8; 9000], |value| *value == [7; 9000]);
    check(|| Aligned(7), |value| value.0 == 7);
}

#[test]
fn jobs_that_keep_spawning_jobs_do_not_starve_others() {
    fn forever(spawner: &Spawner) {
        _ = spawner.job("again").spawn(|cx| forever(cx.spawner()));
    }
    let pool = pool(1);
    forever(&pool);
    eventually(|| pool.counters().ran > 100);
    assert_eq!(outcome(&pool.job("other").spawn(|_| ()).unwrap()), Outcome::Ran);
}

#[test]
fn every_worker_is_woken_for_a_burst_and_has_its_name() {
    let pool = Pool::builder().workers(8).name("crew").build().unwrap();
    let barrier = Arc::new(Barrier::new(8));
    let mut threads = HashSet::new();
    for _ in 0..50 {
        let meet = |barrier: Arc<Barrier>| {
            pool.job("meet").spawn(move |cx| {
                barrier.wait();
                let thread = std::thread::current();
                assert_eq!(thread.name().unwrap(), format!("crew-{}", cx.worker().unwrap()));
                thread.id()
            })
        };
        for mut job in [(); 8].map(|()| meet(barrier.clone()).unwrap()) {
            assert_eq!(outcome(&job), Outcome::Ran);
            threads.extend(job.take());
        }
    }
    assert_eq!(threads.len(), 8);
}

#[test]
fn scratch_is_kept_by_type_survives_a_panic_and_may_be_huge() {
    struct Huge([u8; 20 << 20]);
    impl Default for Huge {
        fn default() -> Self {
            Self([0; 20 << 20])
        }
    }
    let pool = pool(1);
    let first = pool.job("first").spawn(|cx| {
        let (mut number, mut huge) = (cx.scratch::<u32>(), cx.scratch::<Huge>());
        (*number, huge.0[9]) = (7, 8);
        assert_eq!(*cx.scratch::<u32>(), 0);
        fail("while borrowed");
    });
    assert_eq!(outcome(&first.unwrap()), Outcome::Panicked("while borrowed".into()));
    let second =
        pool.job("second").spawn(|cx| (*cx.scratch::<u32>(), cx.scratch::<Huge>().0[9])).unwrap();
    outcome(&second);
    assert_eq!(second.join(), Ok((7, 8)));
}

#[test]
fn bad_settings_are_errors() {
    for workers in [0, usize::MAX] {
        assert!(matches!(Pool::builder().workers(workers).build(), Err(BuildError::Workers(_))));
        assert!(matches!(Pool::builder().capacity(workers).build(), Err(BuildError::Capacity(_))));
    }
    assert!(matches!(Pool::builder().name("a\0b").build(), Err(BuildError::Name)));
}
