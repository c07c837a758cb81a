//! Handles that outlive their pool, or are dropped as their thread ends.

use std::any::Any;
use std::cell::RefCell;
use std::sync::mpsc;
use std::thread;

use farvox_jobs::{Outcome, Priority, Spawner};

use crate::support::*;

thread_local!(static UNTIL_EXIT: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) });

/// Has a thread drop what `make` gives in a thread-local's destructor. Destructors run in the order of
/// first use or in its reverse, so `is_used_first` decides whether the pool's own have run by then.
fn drop_at_exit<T: 'static>(is_used_first: bool, make: impl FnOnce() -> T + Send + 'static) {
    let thread = thread::spawn(move || {
        is_used_first.then(|| UNTIL_EXIT.take());
        let value = Box::new(make());
        UNTIL_EXIT.with_borrow_mut(|values| values.push(value));
    });
    thread.join().unwrap();
}

#[test]
fn a_handle_outlives_its_pool_with_its_outcome_and_its_result() {
    let (pool, census) = (pool(2), Census::default());
    let [joined, awaited, dropped] = [(); 3].map(|()| {
        let token = census.token();
        let job = pool.job("ran").spawn(|_| token).unwrap();
        assert_eq!(outcome(&job), Outcome::Ran);
        job
    });
    let failed = pool.job("failed").spawn(|_| fail("as planned")).unwrap();
    failed.wait();
    let (promise, unkept) = pool.promise::<()>("unkept").unwrap();
    drop((pool, promise));

    assert_eq!(census.alive(), 3);
    assert!(!joined.cancel() && !joined.set_priority(Priority::High));
    assert!(joined.join().is_ok() && block_on(awaited).is_ok());
    assert_eq!(failed.join(), Err(Outcome::Panicked("as planned".into())));
    assert_eq!(unkept.join(), Err(Outcome::Cancelled));
    thread::spawn(|| drop(dropped)).join().unwrap();
    assert_eq!(census.alive(), 0);
}

#[test]
fn a_handle_that_is_dropped_as_its_thread_ends_frees_its_result_and_its_record() {
    let (pool, census) = (small_pool(1, 4), Census::default());
    for is_used_first in [false, true] {
        let (spawner, [ended, waiting]) = (pool.spawner(), [(); 2].map(|()| census.token()));
        let (promise, head) = pool.promise("head").unwrap();
        drop_at_exit(is_used_first, move || {
            let ended = spawner.job("ended").spawn(|_| ended).unwrap();
            ended.wait();
            (ended, head.then("waiting", |_, ()| waiting).unwrap())
        });
        assert_eq!(census.alive(), 1);
        promise.complete(());
        eventually(|| census.alive() == 0);
        expect_free_records(&pool, 4);
    }
}

#[test]
fn a_pool_and_its_last_handle_can_be_dropped_as_their_thread_ends() {
    let census = Census::default();
    for is_used_first in [false, true] {
        let [ended, pending] = [(); 2].map(|()| census.token());
        drop_at_exit(is_used_first, move || {
            let pool = pool(1);
            let (queue, job) = (pool.thread_queue(), pool.job("ended").spawn(|_| ended).unwrap());
            pool.job("pending").on(queue.id()).spawn(|_| pending).unwrap();
            job.wait();
            (queue, pool, job)
        });
        assert_eq!(census.alive(), 0);
    }
}

#[test]
fn a_thread_that_is_ending_can_still_spawn_wait_and_join() {
    struct Works(Spawner, mpsc::Sender<(u32, u32)>);

    impl Drop for Works {
        fn drop(&mut self) {
            let job = self.0.job("late").spawn(|cx| cx.join(|_| 1, |_| 2)).unwrap();
            let (a, b) = job.join().unwrap();
            _ = self.1.send(self.0.join(|_| a + 10, |cx| cx.join(|_| b, |_| ()).0 + 10));
        }
    }

    let pool = pool(1);
    let _gate = occupy(&pool);
    for is_used_first in [false, true] {
        let (spawner, (sender, receiver)) = (pool.spawner(), mpsc::channel());
        drop_at_exit(is_used_first, move || {
            spawner.job("early").spawn(|_| ()).unwrap().wait();
            Works(spawner, sender)
        });
        assert_eq!(receiver.try_recv(), Ok((11, 12)));
    }
}
