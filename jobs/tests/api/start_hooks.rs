//! The hook that each worker calls when it starts.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use farvox_jobs::{BuildError, Outcome, Pool};

use crate::support::*;

#[test]
fn each_worker_calls_the_hook_once_before_build_returns() {
    thread_local!(static INDEX: Cell<Option<usize>> = const { Cell::new(None) });

    let (log, all) = (Log::default(), Rendezvous::of(4));
    let hook_log = log.clone();
    let builder = Pool::builder().workers(4).on_start(move |index| {
        all.meet();
        INDEX.set(Some(index));
        hook_log.note(index);
    });
    let (pool, mut indices) = (builder.build().unwrap(), log.entries());
    indices.sort();
    assert_eq!(indices, [0, 1, 2, 3]);

    let all = Arc::new(Rendezvous::of(4));
    let jobs = [(); 4].map(|()| {
        let all = all.clone();
        let check = pool.job("check").spawn(move |cx| {
            all.meet();
            assert_eq!(INDEX.get(), cx.worker());
        });
        check.unwrap()
    });
    assert_eq!(jobs.map(|job| outcome(&job)), [const { Outcome::Ran }; 4]);
}

#[test]
fn a_hook_that_panics_fails_the_build_and_leaves_no_thread() {
    thread_local!(static UNTIL_EXIT: RefCell<Option<Token>> = const { RefCell::new(None) });

    for failing in [0..1, 3..4, 0..4] {
        let threads = Arc::new(Census::default());
        let census = threads.clone();
        let builder = Pool::builder().workers(4).on_start(move |index| {
            UNTIL_EXIT.set(Some(census.token()));
            failing.contains(&index).then(|| fail("no such core"));
        });
        let error = builder.build().unwrap_err();
        assert!(matches!(&error, BuildError::Start(message) if &**message == "no such core"));
        assert_eq!((threads.alive(), Arc::strong_count(&threads)), (0, 1));
    }
}
