//! Counts every allocation in the process, so it is a program of its own.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use farvox_jobs::{Job, Outcome, Pool, SlotMap};

struct Counting(AtomicUsize);

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(1, SeqCst);
        // SAFETY: the caller's promise is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATIONS: Counting = Counting(AtomicUsize::new(0));

#[test]
fn in_the_steady_state_a_job_allocates_nothing() {
    // The table is small enough for the first rounds to have used each record in each way.
    let pool = Pool::builder().workers(2).capacity(128).build().unwrap();
    let (group, map) = (pool.group(), SlotMap::new());
    let mut jobs = Vec::<Job<usize>>::with_capacity(100);
    let mut round = |helps: bool| {
        let handles = [(); 27].map(|()| map.insert(1).ok());
        let (promise, head) = pool.promise("head").unwrap();
        for _ in 0..100 {
            let job = group.job("single").after(&head).after_all(jobs.iter().rev().take(27));
            let job = job.with_many(&map, handles).spawn(|cx, ones| {
                cx.scratch::<[usize; 9]>()[0] += 1;
                ones.into_iter().flatten().sum()
            });
            jobs.push(job.unwrap());
        }
        promise.complete(());
        let mut batch = group.batch("batch");
        let first = batch.job("first").spawn(|_| ()).unwrap();
        for _ in 0..100 {
            batch.job("member").after(first).with_many(&map, handles).spawn(|_, _| ()).unwrap();
        }
        let submitted = batch.submit().unwrap();
        if helps {
            group.wait()
        } else {
            group.wait_timeout(Duration::from_secs(60)).unwrap()
        }
        assert_eq!(submitted.outcome(first), Some(Outcome::Ran));
        assert!(jobs.drain(..).all(|job| job.join() == Ok(27)));
        handles.into_iter().flatten().for_each(|handle| _ = map.remove(handle));
        map.collect();
    };
    // A thread's queues and scratch are made when it first needs them, which may be late; an
    // allocation for each job, or even each round, would show in every window.
    let mut window = || {
        let before = ALLOCATIONS.0.load(SeqCst);
        (0..200).for_each(|n| round(n % 2 == 0));
        ALLOCATIONS.0.load(SeqCst) - before
    };
    assert!(window() > 0, "the allocator counts");
    assert!((0..20).any(|_| window() == 0), "each window of 40,000 jobs allocated");
}
