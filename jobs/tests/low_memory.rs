//! Waits for jobs that borrow, on a thread that is short of stack and finds no memory for more.
//!
//! The test runs itself in a child process whose address space is limited. The address sanitizer cannot
//! start under that limit, so this is a program of its own.

// Apple's systems do not enforce the limit, and on other processors a lack of memory aborts. Tracy's own
// threads crash without it.
#![cfg(all(
    unix,
    not(target_vendor = "apple"),
    not(feature = "tracy"),
    any(target_arch = "x86_64", target_arch = "aarch64")
))]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::Duration;

use farvox_jobs::{Context, Pool};

const IN_CHILD: &str = "FARVOX_LOW_MEMORY_CHILD";
const PASSED: &str = "every wait outlasted its jobs";

/// Takes address space until no stack segment fits.
fn exhaust_memory() -> Vec<Vec<u8>> {
    let mut blocks = Vec::with_capacity(1024);
    loop {
        let mut block = Vec::new();
        if block.try_reserve_exact(4 << 20).is_err() {
            return std::hint::black_box(blocks);
        }
        assert!(blocks.len() < blocks.capacity(), "the address space is not limited");
        blocks.push(block);
    }
}

fn until(condition: impl Fn() -> bool) {
    while !condition() {
        thread::sleep(Duration::from_millis(1));
    }
}

#[derive(Default)]
struct Steps {
    has_started: AtomicBool,
    lacks_memory: AtomicBool,
    has_left: AtomicBool,
}

impl Steps {
    /// The job that borrows. It leaves the waiter time to fail, and writes only if that still waits.
    fn write(&self, cx: &Context<'_>, data: &mut [u8]) {
        self.has_started.store(true, SeqCst);
        until(|| self.lacks_memory.load(SeqCst));
        thread::sleep(Duration::from_millis(150));
        assert!(cx.worker().is_some() && !self.has_left.load(SeqCst));
        data.fill(b'X');
    }

    fn exhaust_memory(&self) -> Vec<Vec<u8>> {
        let blocks = exhaust_memory();
        self.lacks_memory.store(true, SeqCst);
        blocks
    }
}

fn in_a_scope(pool: &Pool, steps: &Steps, data: &mut [u8]) {
    let (second, _blocks) = pool.scope(|scope| {
        scope.job("writer").spawn(|cx| steps.write(cx, data)).unwrap();
        until(|| steps.has_started.load(SeqCst));
        (scope.job("second").spawn(|cx| cx.worker()).unwrap(), steps.exhaust_memory())
    });
    assert_eq!(second.join(), Ok(Some(0)), "the waiter had no stack for it");
}

fn in_a_graph(pool: &Pool, steps: &Steps, data: &mut [u8]) {
    let mut graph = pool.graph("graph");
    graph.add("writer", [], |cx, ()| steps.write(cx, data)).unwrap();
    let _blocks = steps.exhaust_memory();
    graph.run(&()).unwrap();
}

fn in_a_join(pool: &Pool, steps: &Steps, data: &mut [u8]) {
    let first = |cx: &Context<'_>| {
        // Each further join wakes a worker that has missed the first.
        until(|| cx.join(|_| steps.has_started.load(SeqCst), |_| ()).0);
        steps.exhaust_memory()
    };
    pool.join(first, |cx| cx.join(|cx| steps.write(cx, data), |_| ()));
}

/// The system may give a thread a larger stack than it asked for, so this uses up what is too much.
fn with_little_stack(body: &mut dyn FnMut()) {
    let frame = std::hint::black_box([0u8; 4096]);
    if stacker::remaining_stack().unwrap() < 400 << 10 {
        body()
    } else {
        with_little_stack(body)
    }
    std::hint::black_box(&frame);
}

fn check(wait: fn(&Pool, &Steps, &mut [u8])) {
    let (steps, mut data) = (Steps::default(), vec![7u8; 64]);
    let pool = Pool::builder().workers(1).build().unwrap();
    // The worker takes its own memory first.
    let warm_up = pool.job("warm up").spawn(|cx| cx.join(|_| vec![1], |_| vec![2])).unwrap();
    until(|| warm_up.is_finished());
    with_little_stack(&mut || {
        let result = catch_unwind(AssertUnwindSafe(|| wait(&pool, &steps, &mut data)));
        steps.has_left.store(true, SeqCst);
        assert!(result.is_ok(), "the wait unwound");
    });
    assert_eq!(data, [b'X'; 64], "the wait returned before its job had ended");
}

#[test]
fn a_waiter_with_no_memory_for_a_stack_outlasts_the_jobs_that_borrow() {
    if std::env::var_os(IN_CHILD).is_some() {
        for wait in [in_a_scope, in_a_graph, in_a_join] {
            // A new thread has no stack segment left from an earlier wait.
            let thread = thread::Builder::new().stack_size(512 << 10).spawn(move || check(wait));
            thread.unwrap().join().unwrap();
        }
        return println!("{PASSED}");
    }
    let child = Command::new("sh")
        .args(["-c", r#"ulimit -v 1000000 && exec "$0" --nocapture"#])
        .arg(std::env::current_exe().unwrap())
        .envs([(IN_CHILD, "1"), ("RUST_BACKTRACE", "0")])
        .output()
        .unwrap();
    let [output, errors] = [&child.stdout, &child.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(
        child.status.success() && output.contains(PASSED),
        "{}\n{output}{errors}",
        child.status
    );
}
