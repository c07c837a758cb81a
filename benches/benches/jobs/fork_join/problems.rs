//! The inputs, and the answers that they must give.

use std::hint::black_box;
use std::time::{Duration, Instant};

use super::steps::Board;

const FIB_OF: u32 = 30;
const FIB: u64 = 832_040;
/// One less than the 31st Fibonacci number.
pub const FIB_JOINS: u64 = 1_346_268;
const KEYS: usize = 1_000_000;
/// The ways to place 13 queens.
const PLACEMENTS: u64 = 73_712;

/// The three recursions, on one contender's threads.
pub trait Solver {
    fn fib(&self, n: u32) -> u64;
    fn quicksort(&self, keys: &mut [u32]);
    fn queens(&self, board: Board) -> u64;
}

pub enum Problem {
    Fib,
    Quicksort { shuffled: Vec<u32>, keys: Vec<u32> },
    Queens,
}

impl Problem {
    pub fn quicksort() -> Self {
        let mut shuffled: Vec<_> = (0..KEYS as u32).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
        Self::Quicksort { keys: shuffled.clone(), shuffled }
    }

    /// The time to solve it so many times, without setting up the input or checking the answer.
    pub fn time(&mut self, solver: &impl Solver, times: u64) -> Duration {
        (0..times).map(|_| self.time_once(solver)).sum()
    }

    fn time_once(&mut self, solver: &impl Solver) -> Duration {
        let (is_right, time) = match self {
            Self::Fib => timed(|| solver.fib(black_box(FIB_OF)) == FIB),
            Self::Quicksort { shuffled, keys } => {
                keys.copy_from_slice(shuffled);
                let ((), time) = timed(|| solver.quicksort(keys));
                (keys.iter().copied().eq(0..KEYS as u32), time)
            }
            Self::Queens => timed(|| solver.queens(black_box(Board::EMPTY)) == PLACEMENTS),
        };
        assert!(is_right, "{} gave a wrong answer", std::any::type_name_of_val(solver));
        time
    }
}

fn timed<R>(run: impl FnOnce() -> R) -> (R, Duration) {
    let started = Instant::now();
    (run(), started.elapsed())
}
