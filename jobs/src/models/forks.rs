//! Models of `join` and of its deque.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::*;
use crate::store::Deque;

#[test]
fn pop_against_steal_takes_each_fork_once_while_the_deque_grows() {
    model(3, |start| {
        let (deque, probes) = (Arc::new(Deque::default()), [(); 3].map(|()| Probe::default()));
        let (victim, seen) = (deque.clone(), probes.clone());
        let thief = start.spawn(move || {
            let steal = |_| {
                let (_, [entry, copy]) = victim.peek().filter(|&(at, _)| victim.steal(at))?;
                assert_eq!((copy, seen[entry as usize].get()), (entry, 1));
                Some(entry)
            };
            Vec::from_iter((0..2).filter_map(steal))
        });
        for entry in [1, 2] {
            probes[entry as usize].bump();
            deque.push([entry; 2]);
        }
        start.let_go(());
        let mut taken = Vec::from_iter([2, 1].into_iter().filter(|_| deque.pop().is_some()));
        taken.extend(thief.join().unwrap());
        taken.sort_unstable();
        assert_eq!((taken, deque.len()), (vec![1, 2], 0));
    });
}

#[test]
fn a_join_whose_second_half_is_stolen_runs_it_once_and_shows_its_result() {
    static WAS_STOLEN: AtomicBool = AtomicBool::new(false);
    model(2, |start| {
        let (pool, probe) = (Start::sleeping_pool(1), Probe::default());
        probe.bump();
        let ((), (before, worker)) =
            pool.join(|_| start.let_go(()), |cx| (probe.bump(), cx.worker()));
        assert_eq!((before, probe.get()), (1, 2));
        WAS_STOLEN.fetch_or(worker.is_some(), Relaxed);
        loom::stop_exploring();
    });
    assert!(WAS_STOLEN.load(Relaxed));
}
