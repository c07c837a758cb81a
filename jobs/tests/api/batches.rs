//! Batches. `random` checks their outcomes against the model.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Barrier};

use farvox_jobs::{Context, Outcome, Pool, Priority, SlotMap, SpawnError};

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
fn a_batch_yields_to_a_higher_priority() {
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
fn a_chain_that_is_parked_on_the_middle_of_another_runs_beside_the_rest_of_it() {
    let pool = pool(2);
    let (group, barrier) = (pool.group(), Arc::new(Barrier::new(2)));
    // Member 50 of a chain and a branch from member 49 can only end together.
    for _ in 0..200 {
        let (mut batch, barrier) = (group.batch("branch"), barrier.clone());
        let after = |&member: &u32| if member == 51 { Some(49) } else { member.checked_sub(1) };
        let meet = move |_: &Context<'_>, member| _ = (member >= 50).then(|| barrier.wait());
        batch.extend("link", 0..52, after, meet).unwrap();
        batch.submit().unwrap();
        group.wait_timeout(PATIENCE).unwrap();
    }
}

#[test]
fn heavy_members_after_many_tiny_ones_still_spread() {
    let pool = pool(4);
    let (group, barrier) = (pool.group(), Arc::new(Barrier::new(4)));
    for reach in [1, 3, 100, u32::MAX] {
        let (mut batch, barrier) = (group.batch("uneven"), barrier.clone());
        let tiny = batch.extend("tiny", 0..50_000u32, |n| n.checked_sub(reach), |_, _| ()).unwrap();
        batch.extend("heavy", 0..4, |_| [tiny.end - 1], move |_, _| _ = barrier.wait()).unwrap();
        batch.submit().unwrap();
        group.wait_timeout(PATIENCE).unwrap();
    }
}

#[test]
fn tiny_members_with_few_edges_and_panics_run_once_and_in_order_or_are_skipped() {
    const MEMBERS: u32 = 30_000;
    for (seed, workers) in (0..30).zip([1, 2, 8].into_iter().cycle()) {
        let (pool, mut random) = (pool(workers), fastrand::Rng::with_seed(seed));
        let node = |member: u32| {
            let reach = random.choice([1, 1, 7, 900]).unwrap();
            (member.checked_sub(reach).filter(|_| random.u8(..4) == 0), random.u32(..500) == 0)
        };
        // A member holds plain references, so that it stays tiny.
        let nodes = for_ever((0..MEMBERS).map(node));
        let calls = for_ever((0..MEMBERS).map(|_| AtomicU8::new(0)));
        let work = move |_: &Context<'_>, member: usize| {
            let (before, panics) = nodes[member];
            assert!(before.is_none_or(|before| calls[before as usize].load(Relaxed) == 1));
            calls[member].fetch_add(1, Relaxed);
            panics.then(|| fail("as planned"));
        };
        let group = pool.group();
        let mut batch = group.batch("tiny");
        batch.extend("tiny", 0..nodes.len(), |&member| nodes[member].0, work).unwrap();
        let members: Vec<_> = (0..MEMBERS).flat_map(|position| batch.member(position)).collect();
        let submitted = batch.submit().unwrap();
        group.wait();
        let mut model = Vec::new();
        for (member, &(before, panics)) in nodes.iter().enumerate() {
            let expected = match before {
                Some(before) if model[before as usize] != Outcome::Ran => Outcome::Skipped,
                _ if panics => Outcome::Panicked("as planned".into()),
                _ => Outcome::Ran,
            };
            assert_eq!(calls[member].load(Relaxed), u8::from(expected != Outcome::Skipped));
            assert_eq!(submitted.outcome(members[member]).as_ref(), Some(&expected));
            model.push(expected);
        }
    }
}

#[test]
fn a_chain_of_one_kind_stops_at_a_cancellation_a_panic_or_a_higher_priority() {
    let (pool, log) = (pool(1), Log::default());
    let group = pool.group();
    let (same, urgent) = (group.clone(), log.clone());
    type Event = Arc<dyn Fn(&Context<'_>) + Send + Sync>;
    let cases: [(Event, _, &[usize]); 3] = [
        (Arc::new(move |_| same.cancel()), [Outcome::Ran, Outcome::Cancelled], &[0, 1]),
        (Arc::new(|_| fail("x")), [Outcome::Panicked("x".into()), Outcome::Skipped], &[0, 1]),
        (
            Arc::new(move |cx| {
                let log = urgent.clone();
                cx.spawner().job("urgent").spawn(move |_| log.note(9)).unwrap();
            }),
            [Outcome::Ran, Outcome::Ran],
            &[0, 1, 9, 2, 3],
        ),
    ];
    for (event, outcomes, entries) in cases {
        let (mut batch, before) =
            (group.batch("chain").priority(Priority::Low), log.entries().len());
        let shared = log.clone();
        let work = move |cx: &Context<'_>, link: u32| {
            shared.note(link as usize);
            (link == 1).then(|| event(cx));
        };
        batch.extend("link", 0..4, |link| link.checked_sub(1), work).unwrap();
        let members = [1, 2].map(|position| batch.member(position).unwrap());
        let submitted = batch.submit().unwrap();
        group.wait_timeout(PATIENCE).unwrap();
        assert_eq!(members.map(|member| submitted.outcome(member).unwrap()), outcomes);
        assert_eq!(log.entries()[before..], *entries);
    }
}

#[test]
fn a_position_that_is_not_earlier_is_refused_and_the_members_before_it_stay() {
    let (pool, census, log) = (pool(1), Census::default(), Log::default());
    let group = pool.group();
    let (mut batch, shared) = (group.batch("batch"), log.clone());
    for (wrong, kept) in [(0, 0), (2, 2), (u32::MAX, 4)] {
        let (items, log) = ((0..5).map(|n| (n, census.token())), shared.clone());
        let after = |(n, _): &(usize, Token)| (wrong == 0 || *n == 2).then_some(wrong);
        let added = batch.extend("item", items, after, move |_, (n, _token)| log.note(n));
        assert_eq!(
            (added, census.alive(), batch.member(kept)),
            (Err(SpawnError::Foreign), kept as usize, None)
        );
    }
    let fourth = batch.member(3).unwrap();
    let last = batch.job("last").after(fourth).spawn(move |_| shared.note(7)).unwrap();
    assert_eq!(last.position(), 4);
    batch.submit().unwrap();
    group.wait_timeout(PATIENCE).unwrap();
    assert_eq!((log.entries(), census.alive()), (vec![0, 1, 0, 1, 7], 0));
}

#[test]
fn a_batch_needs_only_one_record() {
    let pool = Pool::builder().workers(4).capacity(1).build().unwrap();
    let log = Log::default();
    pool.for_each("item", 0..1000, |_, item| log.note(item)).unwrap();
    assert_eq!(log.entries(), Vec::from_iter(0..1000));
}
