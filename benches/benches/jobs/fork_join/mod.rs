//! The cases that fork and join.

#[cfg(feature = "cpp-peers")]
mod onetbb;
mod problems;
mod rust;
mod steps;

use problems::Problem;

use crate::suite::{Case, Suite, Timer};

/// A name, and a way to start the contender on a problem, with so many threads in all.
type Contender = (&'static str, fn(Problem, usize) -> Timer);

const CONTENDERS: &[Contender] = &[
    ("farvox", rust::farvox),
    ("rayon", rust::rayon),
    #[cfg(feature = "cpp-peers")]
    ("onetbb_invoke", onetbb::start::<false>),
    #[cfg(feature = "cpp-peers")]
    ("onetbb_tasks", onetbb::start::<true>),
];

pub fn cases(suite: &mut Suite) {
    let cases = [
        (Case::new("fib", problems::FIB_JOINS), (|| Problem::Fib) as fn() -> Problem),
        (Case::new("quicksort", 1), Problem::quicksort),
        (Case::new("nqueens", 1), || Problem::Queens),
    ];
    for (case, problem) in cases {
        suite.run(&case, CONTENDERS, |_, start| {
            let mut timer = start(problem(), crate::threads());
            // Every run checks its result, so this one fails before any is timed.
            timer(1);
            timer
        });
    }
}
