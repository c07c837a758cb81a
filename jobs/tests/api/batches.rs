//! Batches. `random` checks their outcomes against the model.

use std::sync::{Arc, Barrier};

use farvox_jobs::{Outcome, Pool, Priority, SlotMap, SpawnError};

use crate::support::*;

#[test]
fn a_batch_spreads_over_every_worker() {
    let pool = pool(6);
    let (group, barrier) = (pool.group(), Arc::new(Barrier::new(6)));
    for _ in 0..50 {
        let mut batch = group.batch("meeting");
        let mut before = Vec::new();
        for _round in 0..3 {
            let meet = |barrier: Arc<Barrier>| {
                batch
                    .job("meet")
                    .after_all(before.iter().copied())
                    .spawn(move |_| _ = barrier.wait())
                    .unwrap()
            };
            before = vec![barrier.clone(); 6].into_iter().map(meet).collect();
        }
        batch.submit().unwrap();
        group.wait_timeout(PATIENCE).unwrap();
    }
}

#[test]
fn a_batch_steps_aside_for_a_higher_band() {
    let (pool, log) = (pool(1), Log::default());
    let group = pool.group();
    let mut batch = group.batch("background").priority(Priority::Low);
    let (first, second) = (log.clone(), log.clone());
    let spawning = batch.job("first").spawn(move |cx| {
        cx.spawner().job("urgent").spawn(move |_| first.note(1)).unwrap();
    });
    batch.job("second").after(spawning.unwrap()).spawn(move |_| second.note(2)).unwrap();
    batch.submit().unwrap();
    group.wait_timeout(PATIENCE).unwrap();
    assert_eq!(log.entries(), [1, 2]);
}

#[test]
fn a_batch_waits_for_its_dependency_and_does_not_run_if_that_fails() {
    let pool = pool(2);
    let group = pool.group();
    for (keep, expected) in [(true, Outcome::Ran), (false, Outcome::Cancelled)] {
        let (promise, promised) = pool.promise("input").unwrap();
        let mut batch = group.batch("batch").after(&promised);
        let member = batch.job("member").spawn(|_| ()).unwrap();
        let submitted = batch.submit().unwrap();
        assert_eq!(submitted.outcome(member), None);
        assert_eq!(
            Some(promise).filter(|_| keep).map(|promise| promise.complete(())).is_some(),
            keep
        );
        group.wait();
        assert_eq!(submitted.outcome(member), Some(expected));
    }
}

#[test]
fn cancelling_the_group_stops_a_running_batch() {
    let pool = pool(1);
    let group = pool.group();
    let (mut batch, same) = (group.batch("batch"), group.clone());
    let first = batch.job("first").spawn(move |_| same.cancel()).unwrap();
    let second = batch.job("second").after(first).spawn(|_| ()).unwrap();
    let submitted = batch.submit().unwrap();
    group.wait();
    let outcomes = [first, second].map(|member| submitted.outcome(member).unwrap());
    assert_eq!(outcomes, [Outcome::Ran, Outcome::Cancelled]);
}

#[test]
fn an_unsubmitted_batch_drops_its_closures_and_runs_none() {
    let (pool, census, log) = (pool(1), Census::default(), Log::default());
    let group = pool.group();
    let mut batch = group.batch("batch");
    for _ in 0..100 {
        let (token, log) = (census.token(), log.clone());
        batch.job("member").spawn(move |_| log.note(size_of_val(&token))).unwrap();
    }
    assert_eq!(census.alive(), 100);
    drop(batch);
    group.wait();
    assert_eq!((census.alive(), log.entries()), (0, vec![]));
}

#[test]
fn a_member_of_another_batch_is_refused() {
    let pool = pool(1);
    let group = pool.group();
    let (mut one, mut other) = (group.batch("one"), group.batch("other"));
    let stranger = other.job("stranger").spawn(|_| ()).unwrap();
    let own = one.job("own").spawn(|_| ()).unwrap();
    assert_eq!(one.job("bad").after(stranger).after(own).spawn(|_| ()), Err(SpawnError::Foreign));
    let next = one.job("next").after(own).spawn(|_| ()).unwrap();
    let submitted = one.submit().unwrap();
    group.wait();
    assert_eq!(
        [next, stranger].map(|member| submitted.outcome(member)),
        [Some(Outcome::Ran), None]
    );
}

#[test]
fn a_batch_keeps_its_maps_until_it_ends_and_no_longer() {
    let (pool, census) = (pool(1), Census::default());
    let (_gate, group) = (occupy(&pool), pool.group());
    let mut batch = group.batch("batch");
    let members = [(); 20].map(|()| {
        let map = SlotMap::bounded(1);
        batch
            .job("member")
            .with(&map, map.insert(census.token()).unwrap())
            .spawn(|_, _| ())
            .unwrap()
    });
    let submitted = batch.submit().unwrap();
    assert_eq!(census.alive(), 20);
    group.wait();
    assert!(members.iter().all(|&member| submitted.outcome(member) == Some(Outcome::Ran)));
    assert_eq!(census.alive(), 0);
}

#[test]
fn a_batch_needs_only_one_record() {
    let pool = Pool::builder().workers(4).capacity(1).build().unwrap();
    let log = Log::default();
    pool.for_each("item", 0..1000, |_, item| log.note(item)).unwrap();
    assert_eq!(log.entries(), Vec::from_iter(0..1000));
}
