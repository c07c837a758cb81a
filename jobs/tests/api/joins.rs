//! `join`, with its second half stolen and not.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::Duration;

use farvox_jobs::{Context, Outcome, Priority, SpawnError};

use crate::support::*;

fn leaves(cx: &Context<'_>, depth: u32) -> u32 {
    let Some(depth) = depth.checked_sub(1) else { return 1 };
    let (left, right) = cx.join(|cx| leaves(cx, depth), |cx| leaves(cx, depth));
    left + right
}

#[test]
fn with_no_free_worker_the_caller_runs_both_halves_in_order() {
    let (pool, log) = (pool(1), Log::default());
    let _gate = occupy(&pool);
    let half = |cx: &Context<'_>, entry| (log.note(entry), cx.worker()).1;
    assert_eq!(pool.join(|cx| half(cx, 1), |cx| half(cx, 2)), (None, None));
    assert_eq!(log.entries(), [1, 2]);
}

#[test]
fn a_free_worker_steals_the_second_half_and_both_may_borrow() {
    let (pool, is_stolen) = (pool(1), AtomicBool::new(false));
    let mut threads = [None, None];
    let [first, second] = &mut threads;
    pool.join(
        |cx| *first = (until_stolen(cx, || is_stolen.load(SeqCst)), Some(cx.worker())).1,
        |cx| *second = (is_stolen.store(true, SeqCst), Some(cx.worker())).1,
    );
    assert_eq!(threads, [Some(None), Some(Some(0))]);
}

#[test]
fn the_first_panic_is_resumed_once_both_halves_have_ended_and_all_is_dropped_once() {
    let (pool, census) = (pool(1), Census::default());
    for is_stolen in [false, true] {
        let _gate = (!is_stolen).then(|| occupy(&pool));
        for panics in [[None, None], [Some("a"), None], [None, Some("b")], [Some("a"), Some("b")]] {
            let [has_started, has_ended] = [(); 2].map(|()| AtomicBool::new(false));
            let (first_token, second_token) = (census.token(), census.token());
            let first = |cx: &Context<'_>| {
                until_stolen(cx, || !is_stolen || has_started.load(SeqCst));
                panics[0].into_iter().for_each(fail);
                first_token
            };
            let second = |_: &Context<'_>| {
                has_started.store(true, SeqCst);
                thread::sleep(Duration::from_millis(5));
                has_ended.store(true, SeqCst);
                panics[1].into_iter().for_each(fail);
                second_token
            };
            assert_eq!(failure(|| pool.join(first, second)), panics[0].or(panics[1]));
            assert_eq!((has_ended.load(SeqCst), census.alive()), (true, 0));
        }
    }
}

#[test]
fn a_panic_in_a_join_is_the_outcome_of_its_job() {
    let pool = pool(2);
    let job = pool.job("parent").spawn(|cx| cx.join(|cx| leaves(cx, 10), |_| fail("as planned")));
    assert_eq!(outcome(&job.unwrap()), Outcome::Panicked("as planned".into()));
}

#[test]
fn a_thousand_nested_joins_are_on_offer_at_once() {
    fn sum(cx: &Context<'_>, last: u64) -> u64 {
        let Some(before) = last.checked_sub(1) else { return 0 };
        let (rest, last) = cx.join(|cx| sum(cx, before), |_| last);
        rest + last
    }
    let pool = pool(2);
    let job = pool.job("sum").spawn(|cx| sum(cx, 1000)).unwrap();
    assert_eq!(outcome(&job), Outcome::Ran);
    assert_eq!(job.join(), Ok(500_500));
}

#[test]
fn a_join_needs_no_record_and_no_pool() {
    let pool = small_pool(2, 1);
    let (spawner, _held) = (pool.spawner(), pool.promise::<()>("held").unwrap());
    let both = || spawner.join(|cx| leaves(cx, 14), |cx| (leaves(cx, 14), cx.worker()));
    assert_eq!(both(), (1 << 14, (1 << 14, None)));
    drop(pool);
    assert_eq!(both(), (1 << 14, (1 << 14, None)));
}

#[test]
fn a_named_join_that_is_refused_drops_both_closures_and_runs_neither() {
    let (pool, census, log) = (small_pool(1, 1), Census::default(), Log::default());
    let (spawner, _held) = (pool.spawner(), pool.promise::<()>("held").unwrap());
    let half = || {
        let (token, log) = (census.token(), &log);
        move |_: &Context<'_>| (log.note(0), token).1
    };
    let join = || spawner.parallel("refused").join(half(), half()).err();
    assert_eq!(join(), Some(SpawnError::Full { capacity: 1 }));
    drop(pool);
    assert_eq!(join(), Some(SpawnError::Closed));
    assert_eq!((census.alive(), log.entries()), (0, vec![]));
}

#[test]
fn the_second_half_is_stolen_at_the_priority_of_its_job_or_of_its_named_join() {
    for (priority, order) in [(Priority::High, [1, 0]), (Priority::Low, [0, 1])] {
        for is_named in [false, true] {
            let (pool, log) = (pool(1), Log::default());
            let (gate, other_log) = (occupy(&pool), log.clone());
            pool.job("normal").spawn(move |_| other_log.note(0)).unwrap();
            let first = |cx: &Context<'_>| {
                drop(gate);
                until_stolen(cx, || log.entries().len() == 2);
            };
            let second = |_: &Context<'_>| log.note(1);
            if is_named {
                pool.parallel("named").priority(priority).join(first, second).unwrap();
            } else {
                pool.scope(|scope| {
                    let job = scope.job("parent").priority(priority);
                    job.spawn(|cx| cx.join(first, second)).unwrap().wait()
                });
            }
            assert_eq!(log.entries(), order, "{priority:?}");
        }
    }
}

#[test]
fn joins_of_two_pools_nest() {
    let (outer, inner) = (pool(2), pool(2));
    let half =
        |cx: &Context<'_>| inner.join(|cx| leaves(cx, 10), |cx| leaves(cx, 10)).1 + leaves(cx, 10);
    for _ in 0..50 {
        assert_eq!(outer.join(half, half), (2048, 2048));
    }
}

#[cfg(all(unix, any(target_arch = "x86_64", target_arch = "aarch64")))]
#[test]
fn coroutines_that_end_their_joins_out_of_order_abort_before_a_fork_dangles() {
    use corosensei::{Coroutine, Yielder};

    const IN_CHILD: &str = "FARVOX_TEST_COROUTINES";
    if std::env::var_os(IN_CHILD).is_some() {
        let pool = pool(1);
        let _gate = occupy(&pool);
        let [mut first, mut second] = [pool.spawner(), pool.spawner()].map(|spawner| {
            Coroutine::new(move |yielder: &Yielder<(), ()>, ()| {
                spawner.join(|_| yielder.suspend(()), |_| ());
            })
        });
        first.resume(());
        second.resume(());
        first.resume(());
        return;
    }
    let child = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["coroutines_that_end_their_joins", "--nocapture"])
        .envs([(IN_CHILD, "1"), ("RUST_BACKTRACE", "0")])
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&child.stderr);
    assert!(child.status.code().is_none() && errors.contains("out of order"), "{errors}");
}
