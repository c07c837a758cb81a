//! Running two closures at once.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::sched::{Fork, drop_quietly};
use crate::{Context, Spawner};

impl Context<'_> {
    /// Runs `first` on this thread while `second` is on offer to the others, and gives both results. If
    /// no thread has taken `second` by then, this one runs it too. Both may borrow.
    ///
    /// It needs no record and cannot fail, and is cheap enough for every step of a recursion. `second`
    /// has the priority of the job that calls this. Neither may wait for the other. If coroutines on one
    /// thread suspend inside joins and end them out of order, the process aborts.
    ///
    /// # Panics
    /// With the panic of `first`, or else of `second`, once both have ended.
    ///
    /// ```
    /// use farvox_jobs::{Context, Pool};
    ///
    /// fn sum(cx: &Context<'_>, numbers: &[u64]) -> u64 {
    ///     if numbers.len() <= 100 {
    ///         return numbers.iter().sum();
    ///     }
    ///     let (left, right) = numbers.split_at(numbers.len() / 2);
    ///     let (left, right) = cx.join(|cx| sum(cx, left), |cx| sum(cx, right));
    ///     left + right
    /// }
    ///
    /// let pool = Pool::builder().build()?;
    /// let total = pool.job("sum").spawn(|cx| sum(cx, &[1; 10_000]))?;
    /// assert_eq!(total.join(), Ok(10_000));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn join<A, B: Send>(
        &self,
        first: impl FnOnce(&Context<'_>) -> A,
        second: impl FnOnce(&Context<'_>) -> B + Send,
    ) -> (A, B) {
        let fork = Fork::new(second);
        match fork.offer_during(self, || catch_unwind(AssertUnwindSafe(|| first(self)))) {
            Ok(first) => (first, fork.finish(self)),
            Err(panic) => finish_and_resume(&|| drop(fork.finish(self)), panic),
        }
    }
}

#[cold]
fn finish_and_resume(finish: &dyn Fn(), panic: Box<dyn std::any::Any + Send>) -> ! {
    _ = catch_unwind(AssertUnwindSafe(finish)).map_err(drop_quietly);
    resume_unwind(panic)
}

impl Spawner {
    /// As [`Context::join`], from any thread. On a pool that has been dropped, the caller runs both.
    ///
    /// ```
    /// # let pool = farvox_jobs::Pool::builder().build()?;
    /// let (mut left, mut right) = ([3, 1, 2], [9, 8, 7]);
    /// pool.join(|_| left.sort(), |_| right.sort());
    /// assert_eq!((left, right), ([1, 2, 3], [7, 8, 9]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn join<A, B: Send>(
        &self,
        first: impl FnOnce(&Context<'_>) -> A,
        second: impl FnOnce(&Context<'_>) -> B + Send,
    ) -> (A, B) {
        Context::new(self, false).join(first, second)
    }
}
