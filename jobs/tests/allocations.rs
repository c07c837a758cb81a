//! Counts every allocation in the process, so it is a program of its own.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use farvox_jobs::{Context, Job, Outcome, Pool, SlotMap};

struct Counting(AtomicUsize);

thread_local!(static BYTES_OF_THREAD: Cell<u64> = const { Cell::new(0) });

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(1, SeqCst);
        BYTES_OF_THREAD.set(BYTES_OF_THREAD.get() + layout.size() as u64);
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

/// Keeps the other tests out of the count.
fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A thread's queues and scratch are made when it first needs them, which may be late; an
/// allocation for each job, or even each round, would show in every window.
fn expect_a_steady_state(mut round: impl FnMut(usize)) {
    let mut window = || {
        let before = ALLOCATIONS.0.load(SeqCst);
        (0..200).for_each(&mut round);
        ALLOCATIONS.0.load(SeqCst) - before
    };
    assert!(window() > 0, "the allocator counts");
    assert!((0..20).any(|_| window() == 0), "each window of 200 rounds allocated");
}

#[test]
fn in_the_steady_state_a_job_allocates_nothing() {
    let _alone = alone();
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
    expect_a_steady_state(|n| round(n % 2 == 0));
}

#[test]
fn in_the_steady_state_a_run_of_a_graph_allocates_nothing() {
    let _alone = alone();
    let pool = Pool::builder().workers(2).capacity(128).build().unwrap();
    let (calls, mut members) = (AtomicUsize::new(0), Vec::new());
    let mut graph = pool.graph::<usize>("grid");
    for cell in 0..400usize {
        let neighbours = [cell.checked_sub(20), cell.checked_sub(1).filter(|_| cell % 20 > 0)];
        let after = neighbours.into_iter().flatten().map(|cell| members[cell]);
        let member = graph.add("cell", after, |_, _| _ = calls.fetch_add(1, SeqCst));
        members.push(member.unwrap());
    }
    expect_a_steady_state(|n| {
        graph.run(&n).unwrap();
        assert_eq!(calls.swap(0, SeqCst), 400);
    });
}

#[test]
fn in_the_steady_state_a_join_allocates_nothing_even_if_it_is_stolen() {
    fn leaves(cx: &Context<'_>, depth: u32) -> u32 {
        let Some(depth) = depth.checked_sub(1) else { return 1 };
        let (left, right) = cx.join(|cx| leaves(cx, depth), |cx| leaves(cx, depth));
        left + right
    }

    let _alone = alone();
    let pool = Pool::builder().workers(2).capacity(128).build().unwrap();
    expect_a_steady_state(|n| {
        let started = AtomicUsize::new(0);
        let first = |cx: &Context<'_>| {
            // Each further join wakes a worker that has missed the first.
            while n % 20 == 0 && cx.join(|_| started.load(SeqCst), |_| ()).0 == 0 {
                std::thread::yield_now();
            }
            leaves(cx, 8)
        };
        let second = |cx: &Context<'_>| {
            started.store(1, SeqCst);
            leaves(cx, 8)
        };
        assert_eq!(pool.join(first, second), (256, 256));
    });
}

/// A waiter allocates lists of the jobs that it walks, so its bytes count the steps of its walks.
#[test]
fn a_groups_waiter_does_not_walk_all_its_jobs_for_each_promise() {
    const PROMISES: u64 = 4000;

    let _alone = alone();
    let pool = Pool::builder().workers(1).build().unwrap();
    let bytes_of_a_wait = || {
        let (group, (sender, receiver)) = (pool.group(), mpsc::channel());
        let add = |_| {
            let ((promise, promised), sender) = (pool.promise("read").unwrap(), sender.clone());
            group.job("parse").after(&promised).spawn(move |_| sender.send(())).unwrap();
            promise
        };
        let promises: Vec<_> = (0..PROMISES).map(add).collect();
        // One at a time, so that the waiter is held up by each.
        let completer = std::thread::spawn(move || {
            promises.into_iter().all(|promise| promise.complete(()) && receiver.recv().is_ok())
        });
        let before = BYTES_OF_THREAD.get();
        group.wait();
        assert!(completer.join().unwrap());
        BYTES_OF_THREAD.get() - before
    };
    // It may walk when the completing thread is held up, as on a busy machine, hence the tries.
    assert!((0..5).any(|_| dbg!(bytes_of_a_wait()) < 4 * PROMISES * PROMISES));
}
