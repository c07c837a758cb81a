//! oneTBB, through `onetbb.cpp`.

use std::ffi::c_void;

// The build script links the C++ into the library.
use farvox_benches as _;

use super::problems::{Problem, Solver};
use super::steps::{Board, sort_or_partition};
use crate::suite::Timer;

unsafe extern "C" {
    safe fn solver_start(uses_task_groups: bool, threads: u32) -> *mut c_void;
    fn solver_fib(solver: *mut c_void, n: u32) -> u64;
    fn solver_quicksort(solver: *mut c_void, keys: *mut u32, length: usize);
    fn solver_queens(solver: *mut c_void, board: &Board) -> u64;
    fn solver_stop(solver: *mut c_void);
}

/// Gives the place of the pivot, or `length` if the keys are now sorted.
///
/// # Safety
/// `keys` points to `length` keys, which nothing else uses meanwhile.
// SAFETY: no other symbol has this name.
#[unsafe(no_mangle)]
unsafe extern "C" fn farvox_bench_sort_or_partition(keys: *mut u32, length: usize) -> usize {
    // SAFETY: the caller promises it.
    sort_or_partition(unsafe { std::slice::from_raw_parts_mut(keys, length) }).unwrap_or(length)
}

/// What `solver_start` gave, until it is dropped.
struct OneTbb(*mut c_void);

impl Solver for OneTbb {
    fn fib(&self, n: u32) -> u64 {
        // SAFETY: the solver is running.
        unsafe { solver_fib(self.0, n) }
    }

    fn quicksort(&self, keys: &mut [u32]) {
        // SAFETY: the solver is running. It gives each task its own part of `keys`, and waits for all.
        unsafe { solver_quicksort(self.0, keys.as_mut_ptr(), keys.len()) }
    }

    fn queens(&self, board: Board) -> u64 {
        // SAFETY: the solver is running, and its `Board` has the same layout.
        unsafe { solver_queens(self.0, &board) }
    }
}

impl Drop for OneTbb {
    fn drop(&mut self) {
        // SAFETY: it came from `solver_start`, and is stopped once.
        unsafe { solver_stop(self.0) }
    }
}

/// Forks through `task_group`, or else through `parallel_invoke`.
pub fn start<const TASK_GROUPS: bool>(mut problem: Problem, threads: usize) -> Timer {
    let solver = OneTbb(solver_start(TASK_GROUPS, threads as u32));
    Box::new(move |times| problem.time(&solver, times))
}
