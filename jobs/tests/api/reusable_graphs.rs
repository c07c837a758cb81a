//! Graphs that are built once and run many times.

use std::sync::Mutex;

use farvox_jobs::{Outcome, Priority, SpawnError};

use crate::support::*;

#[test]
fn each_run_passes_its_input_and_members_keep_their_state() {
    let (pool, log, mut total) = (pool(2), Log::default(), 0);
    let mut graph = pool.graph::<usize>("frame");
    assert_eq!(graph.run(&0), Ok(()));
    let first = graph.add("first", [], |_, input| log.note(*input)).unwrap();
    let sum = graph.add("sum", [first], |_, input| {
        total += input;
        log.note(total);
    });
    let sum = sum.unwrap();
    assert_eq!(graph.outcome(sum), None);
    [1, 10, 100].iter().for_each(|input| graph.run(input).unwrap());
    assert_eq!(graph.outcome(sum), Some(Outcome::Ran));
    drop(graph);
    assert_eq!((log.entries(), total), (vec![1, 1, 10, 11, 100, 111], 111));
}

#[test]
fn every_run_spreads_over_the_workers_and_the_caller() {
    let pool = pool(3);
    let mut graph = pool.graph::<Rendezvous>("wide");
    let members = [(); 4].map(|()| graph.add("member", [], |_, all| all.meet()).unwrap());
    for _ in 0..10 {
        graph.run(&Rendezvous::of(4)).unwrap();
        assert_eq!(members.map(|member| graph.outcome(member)), [const { Some(Outcome::Ran) }; 4]);
    }
}

#[test]
fn a_panic_skips_its_dependents_in_that_run_only() {
    let (pool, log) = (pool(2), Log::default());
    let mut graph = pool.graph::<Option<&'static str>>("frame");
    let failing = graph.add("failing", [], |_, message| _ = message.map(fail)).unwrap();
    let dependent = graph.add("dependent", [failing], |_, _| log.note(0)).unwrap();
    let other = graph.add("other", [], |_, _| ()).unwrap();
    for message in [Some("first"), None, Some("second"), Some("third"), None] {
        assert_eq!(failure(|| graph.run(&message).unwrap()), message);
        let expected = match message {
            Some(message) => [Outcome::Panicked(message.into()), Outcome::Skipped, Outcome::Ran],
            None => [const { Outcome::Ran }; 3],
        };
        assert_eq!([failing, dependent, other].map(|it| graph.outcome(it).unwrap()), expected);
    }
    assert_eq!(log.entries().len(), 2);
}

#[test]
fn a_member_of_another_graph_is_refused_and_closures_are_dropped_once_with_their_graph() {
    let (pool, census) = (pool(1), Census::default());
    let (mut graph, mut other) = (pool.graph("own"), pool.graph::<()>("other"));
    let foreign = other.add("foreign", [], |_, ()| ()).unwrap();
    let mut add = |after: Vec<_>| {
        let token = census.token();
        graph.add("member", after, move |_, ()| _ = std::hint::black_box(&token))
    };
    let first = add(vec![]).unwrap();
    assert_eq!(add(vec![first, foreign]), Err(SpawnError::Foreign));
    let second = add(vec![first]).unwrap();
    (0..3).for_each(|_| graph.run(&()).unwrap());
    assert_eq!([second, foreign].map(|it| graph.outcome(it)), [Some(Outcome::Ran), None]);
    assert_eq!(census.alive(), 2);
    drop(graph);
    assert_eq!(census.alive(), 0);
}

#[test]
fn a_run_needs_one_record_and_runs_nothing_without_it() {
    let (pool, log) = (small_pool(1, 1), Log::default());
    let (_held, mut graph) = (pool.promise::<()>("held").unwrap(), pool.graph("frame"));
    (0..10).for_each(|_| _ = graph.add("member", [], |_, ()| log.note(0)).unwrap());
    assert_eq!((graph.run(&()), log.entries().len()), (Err(SpawnError::Full { capacity: 1 }), 0));
    drop(_held);
    expect_free_records(&pool, 1);
    assert_eq!((graph.run(&()), log.entries().len()), (Ok(()), 10));
}

#[test]
fn a_run_fails_if_the_pool_is_dropped_meanwhile_or_before() {
    without_hanging(|| {
        let (pool, log) = (pool(2), Log::default());
        let (mut graph, pool) = (pool.graph("frame"), Mutex::new(Some(pool)));
        let dropper = graph.add("dropper", [], move |_, ()| drop(pool.lock().unwrap().take()));
        let late = graph.add("late", [dropper.unwrap()], |_, ()| log.note(0)).unwrap();
        assert_eq!([graph.run(&()), graph.run(&())], [Err(SpawnError::Closed); 2]);
        assert_eq!((graph.outcome(late), log.entries()), (Some(Outcome::Cancelled), vec![]));
    });
}

#[test]
fn a_graph_runs_inside_a_member_of_another_on_the_only_worker() {
    on_the_only_worker(|spawner| {
        let log = Log::default();
        let (mut inner, mut outer) = (spawner.graph("inner"), spawner.graph("outer"));
        inner.add("note", [], |_, input: &usize| log.note(*input)).unwrap();
        outer.add("run", [], move |_, input: &usize| inner.run(&(input + 1)).unwrap()).unwrap();
        [10, 20].iter().for_each(|input| outer.run(input).unwrap());
        assert_eq!(log.entries(), [11, 21]);
    });
}

#[test]
fn a_worker_takes_part_at_the_priority_of_the_graph() {
    for (priority, order) in [(Priority::High, [1, 2]), (Priority::Low, [2, 1])] {
        let (pool, log) = (pool(1), Log::default());
        let (mut gate, other_log) = (Some(occupy(&pool)), log.clone());
        pool.job("normal").spawn(move |_| other_log.note(2)).unwrap();
        let mut graph = pool.graph("frame").priority(priority);
        let open = graph.add("open", [], |_, ()| {
            gate.take();
            eventually(|| log.entries().len() == 2);
        });
        open.and(graph.add("note", [], |_, ()| log.note(1))).unwrap();
        graph.run(&()).unwrap();
        assert_eq!(log.entries(), order);
    }
}
