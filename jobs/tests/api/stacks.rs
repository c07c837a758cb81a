//! How much stack a job has, on a worker and on a waiter.

use std::hint::black_box;

use farvox_jobs::{Outcome, Pool};

use crate::support::*;

/// Overflows the stack unless so many `bytes` are there.
#[inline(never)]
fn use_stack(bytes: usize) {
    let frame = black_box([0u8; 4096]);
    bytes.checked_sub(frame.len()).into_iter().for_each(use_stack);
    black_box(&frame);
}

/// Runs `body` on a thread of 512 KiB that has under 128 KiB left, even if the system gave it more.
fn with_little_stack(body: fn()) {
    fn descend(body: fn()) {
        let frame = black_box([0u8; 4096]);
        if stacker::remaining_stack().unwrap() < 128 << 10 {
            body()
        } else {
            descend(body)
        }
        black_box(&frame);
    }
    let thread = std::thread::Builder::new().stack_size(512 << 10).spawn(move || descend(body));
    thread.unwrap().join().unwrap();
}

#[test]
fn a_worker_has_the_stack_that_was_asked_for() {
    let pool = Pool::builder().workers(1).stack_size(48 << 20).build().unwrap();
    assert_eq!(outcome(&pool.job("deep").spawn(|_| use_stack(16 << 20)).unwrap()), Outcome::Ran);
}

#[test]
fn a_stack_size_that_is_too_small_is_raised_and_a_worker_with_it_can_help() {
    let pool = Pool::builder().workers(1).stack_size(0).build().unwrap();
    let job = pool.job("parent").spawn(|cx| {
        use_stack(8 << 10);
        cx.spawner().job("deep").spawn(|_| use_stack(200 << 10)).unwrap().join().unwrap();
        stacker::remaining_stack().unwrap()
    });
    let job = job.unwrap();
    assert_eq!(outcome(&job), Outcome::Ran);
    assert!(job.join().unwrap() < 4 << 20, "it has the default stack");
}

#[test]
fn a_waiter_with_little_stack_gives_its_jobs_more_even_after_a_panic() {
    with_little_stack(|| {
        let pool = pool(1);
        let _gate = occupy(&pool);
        let failing = pool.job("failing").spawn(|_| fail("as planned")).unwrap();
        assert_eq!(failing.wait(), Outcome::Panicked("as planned".into()));
        let deep = pool.job("deep").spawn(|cx| (use_stack(200 << 10), cx.worker()).1);
        assert_eq!(deep.unwrap().join(), Ok(None));
        pool.parallel_for("deep", 0..4, |_, _| use_stack(200 << 10)).unwrap();
    });
}

/// A job on a newly mapped segment has a page fault at least.
#[test]
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
fn a_waiter_with_little_stack_does_not_map_a_segment_for_each_job() {
    const JOBS: u64 = 5000;

    fn page_faults_of_thread() -> u64 {
        let status = std::fs::read_to_string("/proc/thread-self/stat").unwrap();
        let after_name = status.rsplit_once(')').unwrap().1;
        after_name.split_whitespace().nth(7).unwrap().parse().unwrap()
    }

    with_little_stack(|| {
        let pool = pool(1);
        let _gate = occupy(&pool);
        let [_warm_up, faults] = [(); 2].map(|()| {
            let before = page_faults_of_thread();
            for _ in 0..JOBS {
                assert_eq!(pool.job("helped").spawn(|cx| cx.worker()).unwrap().join(), Ok(None));
            }
            page_faults_of_thread() - before
        });
        assert!(faults < JOBS / 2, "{faults} page faults");
    });
}
