//! The slot map, alone and under jobs.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;

use farvox_jobs::{Handle, Outcome, SlotMap};

use crate::support::*;

#[test]
fn random_operations_match_a_plain_map_and_drop_each_value_once() {
    let (mut random, census) = (fastrand::Rng::with_seed(1), Census::default());
    let map = SlotMap::new();
    let (mut model, mut handles) = (HashMap::new(), vec![]);
    let (mut pins, mut removed) = (Vec::new(), Vec::new());
    for step in 0..50_000 {
        let recent = &handles[handles.len().saturating_sub(50)..];
        match (random.u8(..10), random.choice(recent).copied()) {
            (0..3, Some(handle)) => {
                let value = model.remove(&handle);
                assert_eq!(map.remove(handle), value.is_some());
                removed.extend(value);
            }
            (3..5, Some(handle)) => {
                let pin: Option<farvox_jobs::Pinned<(u32, Token)>> = map.pin(handle);
                assert_eq!(pin.as_ref().map(|pin| pin.0), model.get(&handle).copied());
                assert_eq!(map.contains(handle), pin.is_some());
                pins.extend(pin);
            }
            (5..7, _) if !pins.is_empty() => drop(pins.swap_remove(random.usize(..pins.len()))),
            (7, _) => {
                let unpinned =
                    removed.extract_if(.., |value| pins.iter().all(|pin| pin.0 != *value));
                assert_eq!(map.collect(), unpinned.count());
            }
            _ => {
                handles.push(map.insert((step, census.token())).unwrap());
                assert_eq!(model.insert(handles[handles.len() - 1], step), None);
            }
        }
        assert_eq!((map.len(), map.garbage_len()), (model.len(), removed.len()));
        assert_eq!(census.alive(), model.len() + removed.len());
    }
    drop(pins);
    drop(map);
    assert_eq!(census.alive(), 0);
}

#[test]
fn a_slot_whose_generation_would_wrap_is_retired() {
    let map = SlotMap::bounded(1);
    let first = map.insert(()).unwrap();
    let (mut handle, mut uses) = (Ok(first), 0);
    while let Ok(current) = handle {
        assert!(uses == 0 || !map.contains(first));
        map.remove(current);
        map.collect();
        (handle, uses) = (map.insert(()), uses + 1);
    }
    assert_eq!(uses, (1 << 24) - 1);
}

#[test]
fn a_handle_from_another_map_is_refused() {
    let (pool, one, other) = (pool(1), SlotMap::new(), SlotMap::new());
    let own = one.insert(1).unwrap();
    let foreign: Vec<_> = (0..5000).map(|value| other.insert(value).unwrap()).collect();
    for handle in [foreign[0], foreign[4999]] {
        assert!(one.pin(handle).is_none() && !one.remove(handle) && !one.contains(handle));
        assert_eq!(
            pool.job("lost").with(&one, handle).spawn(|_, _| ()).unwrap().wait(),
            Outcome::Rejected
        );
    }
    assert_eq!((*one.pin(own).unwrap(), size_of::<Option<Handle<u8>>>()), (1, 8));
}

#[test]
fn a_job_gets_each_of_its_slots_or_is_rejected_and_holds_none() {
    let pool = pool(1);
    let (bytes, texts, numbers) = (SlotMap::new(), SlotMap::new(), SlotMap::new());
    let (byte, text) = (bytes.insert(1u8).unwrap(), texts.insert("two".to_string()).unwrap());
    let many: [_; 27] = std::array::from_fn(|n| (n % 2 == 1).then(|| numbers.insert(n).unwrap()));
    let run = || {
        let job = pool.job("three").with(&bytes, byte).with(&texts, text).with_many(&numbers, many);
        job.spawn(|_, byte, text, many| format!("{byte} {text} {:?}", &many[2..4])).unwrap().join()
    };
    assert_eq!(run().unwrap(), "1 two [None, Some(3)]");
    numbers.remove(many[25].unwrap());
    assert_eq!(run(), Err(Outcome::Rejected));
    assert!(bytes.remove(byte) && numbers.remove(many[1].unwrap()));
    assert_eq!((bytes.collect(), numbers.collect()), (1, 2));
}

#[test]
fn a_value_outlives_its_removal_and_its_map_while_a_job_runs_on_it() {
    let (pool, census, map) = (pool(1), Census::default(), SlotMap::new());
    let handle = map.insert(census.token()).unwrap();
    let (meet, met) = mpsc::sync_channel(0);
    let job = pool.job("slow").with(&map, handle).spawn(move |_, _| met.iter().count()).unwrap();
    meet.send(()).unwrap();
    assert!(map.remove(handle));
    assert_eq!(map.collect(), 0);
    drop(map);
    assert_eq!(census.alive(), 1);
    drop(meet);
    assert_eq!((job.join(), census.alive()), (Ok(1), 0));
}

#[test]
fn a_panicking_drop_loses_no_other_value() {
    struct Fragile(#[expect(dead_code, reason = "only dropped")] Token);
    impl Drop for Fragile {
        fn drop(&mut self) {
            fail("fragile");
        }
    }
    let (census, map) = (Census::default(), SlotMap::new());
    (0..3).for_each(|_| _ = map.remove(map.insert(Fragile(census.token())).unwrap()));
    assert!(catch_unwind(AssertUnwindSafe(|| map.collect())).is_err());
    assert_eq!((census.alive(), map.garbage_len()), (0, 0));
}

/// The interface's record has only the first `with`: the documentation hides the rest.
#[test]
fn a_job_can_need_six_things() {
    let (pool, map) = (farvox_jobs::Pool::builder().workers(1).build().unwrap(), SlotMap::new());
    let [a, b, c] = [1, 10, 100].map(|n: u32| map.insert(n).unwrap());
    let job = pool.job("sum").with(&map, a).with(&map, b).with_many(&map, [Some(c), None]);
    let job = job.with(&map, c).with(&map, a).with(&map, a);
    let sum = job.spawn(|_, a, b, [c, _], d, e, f| a + b + c.unwrap() + d + e + f);
    assert_eq!(sum.unwrap().join(), Ok(213));
}
