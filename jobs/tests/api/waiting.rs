//! Waits, groups and scopes.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use farvox_jobs::{Outcome, Priority, Scope, TimedOut};

use crate::support::*;

#[test]
fn a_waiter_helps_with_what_it_waits_for_and_nothing_else() {
    let pool = pool(1);
    let _gate = occupy(&pool);
    let group = pool.group();
    let mut strangers =
        vec![pool.job("stranger").priority(Priority::Highest).spawn(|_| ()).unwrap()];
    let input = pool.job("input").spawn(|_| ()).unwrap();
    strangers.push(pool.job("other dependent").after(&input).spawn(|_| ()).unwrap());
    let wanted = pool.job("wanted").after(&input).spawn(|cx| cx.worker()).unwrap();
    let outside = pool.job("outside the group").spawn(|_| ()).unwrap();
    let member = group.job("member").after(&outside).spawn(|_| ()).unwrap();
    strangers.push(pool.job("after the member").after(&member).spawn(|_| ()).unwrap());

    assert_eq!(wanted.join(), Ok(None));
    assert!(!outside.is_finished() && !group.is_finished());
    group.wait();
    assert!(member.is_finished() && group.is_finished());
    assert!(strangers.iter().all(|job| !job.is_finished()));
}

#[test]
fn a_waiter_alone_finishes_a_group_wherever_its_ready_and_ended_jobs_lie() {
    let pool = pool(1);
    let (_gate, group) = (occupy(&pool), pool.group());
    for (before, after) in (0..150).flat_map(|after| [(0, after), (after, 0), (70, after)]) {
        let root = pool.job("root").spawn(|_| ()).unwrap();
        let add =
            |count| (0..count).for_each(|_| drop(group.job("waiting").after(&root).spawn(|_| ())));
        add(before);
        group.job("ended").spawn(|_| ()).unwrap().wait();
        add(after + 1);
        group.wait();
        assert!(root.is_finished());
    }
}

#[test]
fn a_wait_times_out_and_the_job_carries_on() {
    let pool = pool(1);
    let (gate, group) = (occupy(&pool), pool.group());
    let job = group.job("late").spawn(|_| ()).unwrap();
    for timeout in [Duration::ZERO, Duration::from_millis(5)] {
        assert_eq!(job.wait_timeout(timeout), Err(TimedOut));
        assert_eq!(group.wait_timeout(timeout), Err(TimedOut));
    }
    drop(gate);
    assert_eq!(group.wait_timeout(Duration::MAX), Ok(()));
    assert_eq!(job.wait_timeout(Duration::ZERO), Ok(Outcome::Ran));
}

#[test]
fn cancelling_a_job_frees_its_waiter_though_its_dependency_never_ends() {
    let pool = pool(1);
    let (_promise, promised) = pool.promise::<()>("never kept").unwrap();
    let job = pool.job("stuck").after(&promised).spawn(|_| ()).unwrap();
    std::thread::scope(|threads| {
        let waiters = [threads.spawn(|| job.wait()), threads.spawn(|| outcome(&job))];
        std::thread::sleep(Duration::from_millis(10));
        assert!(job.cancel());
        assert!(waiters.into_iter().all(|waiter| waiter.join().unwrap() == Outcome::Cancelled));
    });
}

#[test]
fn cancelling_a_group_spares_other_jobs_and_later_ones() {
    let pool = pool(1);
    let (gate, group) = (occupy(&pool), pool.group());
    let first = group.job("first").spawn(|_| ()).unwrap();
    let second = group.job("second").after(&first).spawn(|_| ()).unwrap();
    let other = pool.job("other").spawn(|_| ()).unwrap();
    group.cancel();
    let later = group.job("later").spawn(|_| ()).unwrap();
    drop(gate);
    let expected = [Outcome::Cancelled, Outcome::Cancelled, Outcome::Ran, Outcome::Ran];
    assert_eq!([&first, &second, &other, &later].map(outcome), expected);
}

#[test]
fn a_scope_waits_for_the_jobs_that_its_jobs_spawn() {
    fn branch<'s>(scope: &'s Scope<'s, '_>, depth: u32, leaves: &'s AtomicUsize) {
        for _ in 0..2 {
            let grow = move |_: &farvox_jobs::Context<'_>| match depth {
                0 => _ = leaves.fetch_add(1, SeqCst),
                _ => branch(scope, depth - 1, leaves),
            };
            scope.job("branch").spawn(grow).unwrap();
        }
    }
    for workers in [1, 2, 8] {
        let pool = pool(workers);
        for depth in (0..200).map(|round| round % 10) {
            let leaves = AtomicUsize::new(0);
            pool.scope(|scope| branch(scope, depth, &leaves));
            assert_eq!(leaves.into_inner(), 2 << depth);
        }
    }
}

#[test]
fn a_parallel_for_visits_each_index_once() {
    let pool = pool(3);
    for range in [0..0, 5..6, 0..31, 7..10_000, usize::MAX - 100..usize::MAX] {
        let visits: Vec<_> = range.clone().map(|_| AtomicUsize::new(0)).collect();
        let visit = |index: usize| visits[index - range.start].fetch_add(1, SeqCst);
        pool.parallel_for("visit", range.clone(), |_, index| _ = visit(index)).unwrap();
        assert!(visits.iter().all(|visits| visits.load(SeqCst) == 1), "{range:?}");
    }
}

#[test]
fn parallel_fors_nest() {
    let (pool, sum) = (pool(2), AtomicUsize::new(0));
    pool.parallel_for("rows", 0..100, |cx, row| {
        let add = |column| sum.fetch_add(row * 100 + column, SeqCst);
        cx.spawner().parallel_for("columns", 0..100, |_, column| _ = add(column)).unwrap();
    })
    .unwrap();
    assert_eq!(sum.into_inner(), (0..10_000).sum());
}
