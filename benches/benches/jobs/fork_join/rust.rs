//! Farvox and rayon, which run the same recursions with their own `join`.

use farvox_jobs::Context;

use super::problems::{Problem, Solver};
use super::steps::{Board, sort_or_partition};
use crate::suite::Timer;

trait Join {
    type Context<'a>;

    fn join<R: Send>(
        cx: &Self::Context<'_>,
        a: impl FnOnce(&Self::Context<'_>) -> R + Send,
        b: impl FnOnce(&Self::Context<'_>) -> R + Send,
    ) -> (R, R);
}

struct Farvox;

impl Join for Farvox {
    type Context<'a> = Context<'a>;

    #[inline(always)]
    fn join<R: Send>(
        cx: &Context<'_>,
        a: impl FnOnce(&Self::Context<'_>) -> R + Send,
        b: impl FnOnce(&Self::Context<'_>) -> R + Send,
    ) -> (R, R) {
        cx.join(a, b)
    }
}

struct Rayon;

impl Join for Rayon {
    type Context<'a> = ();

    #[inline(always)]
    fn join<R: Send>(
        (): &(),
        a: impl FnOnce(&Self::Context<'_>) -> R + Send,
        b: impl FnOnce(&Self::Context<'_>) -> R + Send,
    ) -> (R, R) {
        rayon::join(|| a(&()), || b(&()))
    }
}

fn fib<J: Join>(cx: &J::Context<'_>, n: u32) -> u64 {
    if n < 2 {
        return n.into();
    }
    let (a, b) = J::join(cx, move |cx| fib::<J>(cx, n - 1), move |cx| fib::<J>(cx, n - 2));
    a + b
}

fn quicksort<J: Join>(cx: &J::Context<'_>, keys: &mut [u32]) {
    let Some(pivot) = sort_or_partition(keys) else { return };
    let (low, high) = keys.split_at_mut(pivot);
    J::join(cx, |cx| quicksort::<J>(cx, low), |cx| quicksort::<J>(cx, &mut high[1..]));
}

fn queens<J: Join>(cx: &J::Context<'_>, mut board: Board) -> u64 {
    let mut other = board;
    if !board.split(&mut other) {
        return board.count_placements();
    }
    let (a, b) = J::join(cx, move |cx| queens::<J>(cx, board), move |cx| queens::<J>(cx, other));
    a + b
}

/// A thread that is inside the pool.
struct Inside<'a, 'cx, J: Join>(&'a J::Context<'cx>);

impl<J: Join> Solver for Inside<'_, '_, J> {
    fn fib(&self, n: u32) -> u64 {
        fib::<J>(self.0, n)
    }

    fn quicksort(&self, keys: &mut [u32]) {
        quicksort::<J>(self.0, keys);
    }

    fn queens(&self, board: Board) -> u64 {
        queens::<J>(self.0, board)
    }
}

/// The calling thread takes part, so it counts as one of the threads.
pub fn farvox(mut problem: Problem, threads: usize) -> Timer {
    let pool = crate::ours::pool(threads);
    Box::new(move |times| pool.join(|cx| problem.time(&Inside::<Farvox>(cx), times), |_| ()).0)
}

/// Only its own threads run tasks, so the clock is read on one of them.
pub fn rayon(mut problem: Problem, threads: usize) -> Timer {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    Box::new(move |times| pool.install(|| problem.time(&Inside::<Rayon>(&()), times)))
}
