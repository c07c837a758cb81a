//! Results that flow along edges.

use std::sync::{Arc, mpsc};

use farvox_jobs::{Outcome, SlotMap, SpawnError};

use crate::support::*;

#[test]
fn results_and_slots_arrive_in_the_order_in_which_they_were_named() {
    let (pool, map) = (pool(2), SlotMap::new());
    let (promise, late) = pool.promise("late").unwrap();
    let value = |value: u32| pool.job("value").spawn(move |_| value).unwrap();
    let (early, shared) = (value(1), Arc::new(value(6)));
    early.wait();
    let job = pool.job("all").with_result(early).with(&map, map.insert(2).unwrap());
    let job = job.with_results([value(3), late, value(5)]).with_result_ref(shared);
    let job = job.with_results((0..0).map(value)).with_result(value(7));
    let job = job.spawn(|_, a, b, c, d, e, f| format!("{a} {b} {c:?} {d} {e:?} {f}")).unwrap();
    assert_eq!(job.outcome(), None);
    promise.complete(4);
    assert_eq!(job.join().unwrap(), "1 2 [3, 4, 5] 6 [] 7");
}

#[test]
fn a_long_chain_passes_on_its_result_or_its_failure_without_recursion() {
    let (pool, census) = (pool(1), Census::default());
    for (is_kept, expected) in [(true, Ok(100_000)), (false, Err(Outcome::Skipped))] {
        let (promise, mut last) = pool.promise::<(u32, Token)>("head").unwrap();
        for _ in 0..100_000 {
            last = last.then("link", |_, (count, token)| (count + 1, token)).unwrap();
        }
        is_kept.then(|| promise.complete((0, census.token())));
        assert_eq!((last.join().map(|(count, _)| count), census.alive()), (expected, 0));
    }
}

#[test]
fn however_a_job_ends_its_inputs_and_its_closure_are_dropped_once() {
    let (pool, census, map) = (small_pool(2, 16), Census::default(), SlotMap::new());
    let panicked = Outcome::Panicked("as planned".into());
    for end in [Outcome::Ran, Outcome::Rejected, Outcome::Cancelled, panicked, Outcome::Skipped] {
        let input = || {
            let token = census.token();
            pool.job("input").spawn(|_| token).unwrap()
        };
        let ((promise, head), slot) = (pool.promise("head").unwrap(), map.insert(()).unwrap());
        let (token, panics) = (census.token(), matches!(end, Outcome::Panicked(_)));
        let job = pool.job("user").with_result(input()).with_results([input(), input()]);
        let job = job.with_result_ref(Arc::new(input())).with(&map, slot).with_result(head);
        let job = job.spawn(move |_, _, _, _, _, ()| (panics.then(|| fail("as planned")), token));
        let job = job.unwrap();
        match end {
            Outcome::Rejected => assert!(map.remove(slot)),
            Outcome::Cancelled => assert!(job.cancel()),
            _ => {}
        }
        (end != Outcome::Skipped).then(|| promise.complete(()));
        assert_eq!(outcome(&job), end);
        drop(job);
        eventually(|| census.alive() == 0);
        expect_free_records(&pool, 16);
    }
}

#[test]
fn a_job_whose_input_was_taken_is_rejected() {
    let (pool, census) = (pool(1), Census::default());
    let input = |is_taken: bool| {
        let token = census.token();
        let mut job = pool.job("input").spawn(|_| token).unwrap();
        job.wait();
        is_taken.then(|| job.take());
        job
    };
    let inputs = [false, true, false].map(input);
    let jobs = [
        input(true).then("one", |_, _| ()),
        pool.job("many").with_results(inputs).spawn(|_, _| ()),
        pool.job("shared").with_result_ref(Arc::new(input(true))).spawn(|_, _| ()),
    ];
    assert_eq!(jobs.map(|job| job.unwrap().wait()), [const { Outcome::Rejected }; 3]);
    assert_eq!(census.alive(), 0);
}

#[test]
fn jobs_read_a_shared_result_at_once_and_it_stays_with_its_handle() {
    let (pool, both) = (pool(2), Arc::new(Rendezvous::of(2)));
    let text = Arc::new(pool.job("text").spawn(|_| String::from("shared")).unwrap());
    let readers = [both.clone(), both].map(|both| {
        let reader = pool.job("reader").with_result_ref(text.clone());
        reader.spawn(move |_, text| (both.meet(), text.as_ptr().addr()).1).unwrap()
    });
    let addresses = readers.map(|reader| reader.join().unwrap());
    let text = Arc::into_inner(text).unwrap().join().unwrap();
    assert_eq!(addresses, [text.as_ptr().addr(); 2]);
}

#[test]
fn a_refused_job_drops_its_input_and_its_closure() {
    let (own, other, census) = (small_pool(1, 1), pool(1), Census::default());
    let input = |pool: &farvox_jobs::Pool| {
        let (promise, job) = pool.promise("input").unwrap();
        promise.complete(census.token());
        job
    };
    let [a, b, c] = [(); 3].map(|()| census.token());
    let foreign = other.job("foreign").with_result(input(&own)).spawn(|_, _| a);
    assert_eq!(foreign.err(), Some(SpawnError::Foreign));
    assert_eq!(input(&own).then("full", |_, _| b).err(), Some(SpawnError::Full { capacity: 1 }));
    let last = input(&own);
    drop(own);
    assert_eq!(last.then("closed", |_, _| c).err(), Some(SpawnError::Closed));
    eventually(|| census.alive() == 0);
}

#[test]
fn a_borrowing_result_passes_along_edges_and_out_of_its_scope() {
    let (pool, mut numbers) = (pool(2), [1, 2, 3, 4]);
    let slice = &mut numbers[..];
    let last = pool.scope(|scope| {
        let tail = scope.job("tail").spawn_borrowing(move |_| slice.split_at_mut(2).1).unwrap();
        scope.job("last").with_result(tail).spawn_borrowing(|_, tail| tail.last_mut()).unwrap()
    });
    *last.join().unwrap().unwrap() = 9;
    assert_eq!(numbers, [1, 2, 3, 9]);
}

#[test]
fn an_unwanted_result_that_borrows_is_dropped_before_its_scope_returns() {
    struct Slow<'a>(&'a mut u32, mpsc::Sender<()>);

    impl Drop for Slow<'_> {
        fn drop(&mut self) {
            _ = self.1.send(());
            std::thread::sleep(std::time::Duration::from_millis(10));
            *self.0 += 1;
        }
    }

    let pool = pool(1);
    for has_a_cancelled_user in [false, true] {
        let (mut drops, (sender, receiver)) = (0, mpsc::channel());
        let (result, (promise, head)) = (Slow(&mut drops, sender), pool.promise("head").unwrap());
        pool.scope(|scope| {
            let job = scope.job("unwanted").after(&head).spawn_borrowing(|_| result).unwrap();
            if has_a_cancelled_user {
                assert!(scope.job("user").with_result(job).spawn(|_, _| ()).unwrap().cancel());
            } else {
                drop(job);
            }
            promise.complete(());
            receiver.recv_timeout(PATIENCE).unwrap();
        });
        assert_eq!(drops, 1);
    }
}
