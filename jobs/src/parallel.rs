//! Loops over a range of indices, split among the threads as they fall idle.

use std::fmt;
use std::ops::Range;
use std::ptr::{self, NonNull};

use crate::sched::Fork;
use crate::{Context, Priority, SpawnError, Spawner};

/// A range is always split into at least this many parts for each thread. They even out unequal work.
const PARTS_PER_THREAD: usize = 8;

/// The first slice of a part is one in so many of its indices.
const FIRST_SLICE: usize = 32;

/// A parallel loop that is being described, from [`Spawner::parallel`]. The calling thread takes part.
///
/// The range is halved with [`Context::join`] into a few parts for each thread, and what is left of a
/// part is halved again once its thread has nothing on offer. So there is no grain size to choose.
///
/// # Errors
/// Each method gives [`Full`](SpawnError::Full) if the pool's table is, and then nothing has run, or
/// [`Closed`](SpawnError::Closed) if the pool has been dropped.
///
/// # Panics
/// A closure's panic ends its part of the range, and carries on in the caller once all parts have ended.
///
/// ```
/// # use farvox_jobs::Priority;
/// # let pool = farvox_jobs::Pool::builder().build()?;
/// let words = ["one", "three", "two"];
/// let lengths = pool.parallel("lengths").map(0..words.len(), |_, at| words[at].len())?;
/// assert_eq!(lengths, [3, 5, 3]);
///
/// let squares = pool.parallel("squares").priority(Priority::High);
/// assert_eq!(squares.reduce(0..1000, || 0, |_, n| n * n, |a, b| a + b)?, 332_833_500);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
#[must_use = "it does nothing until it is given work"]
pub struct Parallel<'a> {
    spawner: &'a Spawner,
    name: &'static str,
    priority: Priority,
}

impl Spawner {
    /// Begins a parallel loop. Its name shows in profiles, timelines and dumps.
    pub fn parallel(&self, name: &'static str) -> Parallel<'_> {
        Parallel { spawner: self, name, priority: Priority::Normal }
    }

    /// Runs `work` on each index of `range`. It is short for [`Parallel::for_each`].
    ///
    /// # Errors
    /// As for [`Parallel`], whose panics it also shares.
    pub fn parallel_for(
        &self,
        name: &'static str,
        range: Range<usize>,
        work: impl Fn(&Context<'_>, usize) + Sync,
    ) -> Result<(), SpawnError> {
        self.parallel(name).for_each(range, work)
    }
}

#[expect(clippy::missing_errors_doc, reason = "the type has them")]
impl Parallel<'_> {
    /// Sets the priority at which other threads take part.
    pub fn priority(self, priority: Priority) -> Self {
        Self { priority, ..self }
    }

    /// As [`Context::join`], with this name and priority for all the joins inside.
    pub fn join<A: Send, B: Send>(
        self,
        first: impl FnOnce(&Context<'_>) -> A + Send,
        second: impl FnOnce(&Context<'_>) -> B + Send,
    ) -> Result<(A, B), SpawnError> {
        self.run(|context| context.join(first, second))
    }

    /// Runs `work` on each index of `range`.
    pub fn for_each(
        self,
        range: Range<usize>,
        work: impl Fn(&Context<'_>, usize) + Sync,
    ) -> Result<(), SpawnError> {
        self.split(range, |context, part| part.for_each(|index| work(context, index)), |(), ()| ())
    }

    /// Collects what `work` gives for each index of `range`, in order.
    pub fn map<T: Send>(
        self,
        range: Range<usize>,
        work: impl Fn(&Context<'_>, usize) -> T + Sync,
    ) -> Result<Vec<T>, SpawnError> {
        let (mut values, first) = (Vec::with_capacity(range.len()), range.start);
        let memory = &Filled { start: NonNull::from(values.spare_capacity_mut()).cast(), len: 0 };
        let fill = |context: &Context<'_>, part: Range<usize>| {
            // SAFETY: the vector has room for the range, and its parts do not overlap.
            let mut filled = unsafe { memory.empty_at(part.start - first) };
            // SAFETY: as above.
            part.for_each(|index| unsafe { filled.push(work(context, index)) });
            filled
        };
        let all = self.split(range, fill, Filled::append)?;
        // SAFETY: that many values were written from the start, and the vector now owns them.
        unsafe { values.set_len(all.into_len()) };
        Ok(values)
    }

    /// Combines what `work` gives for each index of `range`, in order.
    ///
    /// `combine` must be associative, and `identity` must give a value that it ignores. The grouping
    /// differs from run to run, so a sum of floats can differ in its last bits.
    pub fn reduce<T: Send>(
        self,
        range: Range<usize>,
        identity: impl Fn() -> T + Sync,
        work: impl Fn(&Context<'_>, usize) -> T + Sync,
        combine: impl Fn(T, T) -> T + Sync,
    ) -> Result<T, SpawnError> {
        let fold = |context: &Context<'_>, part: Range<usize>| {
            part.fold(identity(), |so_far, index| combine(so_far, work(context, index)))
        };
        self.split(range, fold, &combine)
    }

    fn split<T: Send>(
        self,
        range: Range<usize>,
        work: impl Fn(&Context<'_>, Range<usize>) -> T + Sync,
        combine: impl Fn(T, T) -> T + Sync,
    ) -> Result<T, SpawnError> {
        let parts = PARTS_PER_THREAD * (self.spawner.workers() + 1);
        self.run(|context| split(context, range, parts, &work, &combine))
    }

    fn run<T: Send>(self, work: impl FnOnce(&Context<'_>) -> T + Send) -> Result<T, SpawnError> {
        let context = Context::new(self.spawner, false);
        let result = Fork::new(work).run_here(&context, self.name, self.priority)?;
        // Parts are left out once the pool is closed.
        if context.seat.scheduler.signal.is_closed() { Err(SpawnError::Closed) } else { Ok(result) }
    }
}

/// Works on `range` in at least so many `parts`, and combines each two that are neighbours.
fn split<T: Send>(
    context: &Context<'_>,
    range: Range<usize>,
    parts: usize,
    work: &(impl Fn(&Context<'_>, Range<usize>) -> T + Sync),
    combine: &(impl Fn(T, T) -> T + Sync),
) -> T {
    if context.seat.scheduler.signal.is_closed() {
        return work(context, range.start..range.start);
    }
    if range.len() < 2 {
        return work(context, range);
    }
    if parts < 2 && context.seat.has_a_fork_on_offer() {
        // It goes in growing slices, so that the rest is split if the other threads run out of work.
        let mut done = range.start + range.len().div_ceil(FIRST_SLICE);
        let mut value = work(context, range.start..done);
        while done < range.end && context.seat.has_a_fork_on_offer() {
            let slice = done..done + (done - range.start).min(range.end - done);
            done = slice.end;
            value = combine(value, work(context, slice));
        }
        return match done < range.end {
            true => combine(value, split(context, done..range.end, 1, work, combine)),
            false => value,
        };
    }
    let (middle, parts) = (range.start + range.len() / 2, parts.div_ceil(2));
    let (left, right) = context.join(
        |context| split(context, range.start..middle, parts, work, combine),
        |context| split(context, middle..range.end, parts, work, combine),
    );
    combine(left, right)
}

/// Values in a row, in a vector's spare room. It owns them, so they are dropped if the loop fails.
struct Filled<T> {
    start: NonNull<T>,
    len: usize,
}

// SAFETY: it owns its values.
unsafe impl<T: Send> Send for Filled<T> {}
// SAFETY: a shared one gives no access to them.
unsafe impl<T> Sync for Filled<T> {}

impl<T> Filled<T> {
    /// # Safety
    /// The room reaches `offset` values beyond the start.
    unsafe fn empty_at(&self, offset: usize) -> Self {
        // SAFETY: the caller's promise is the same.
        Self { start: unsafe { self.start.add(offset) }, len: 0 }
    }

    /// # Safety
    /// There is room for one more, which nothing else writes.
    #[inline]
    unsafe fn push(&mut self, value: T) {
        // SAFETY: the caller's promise is the same.
        unsafe { self.start.add(self.len).write(value) };
        self.len += 1;
    }

    /// Takes over the values of `next` if they come straight after these, and else drops them.
    fn append(mut self, next: Self) -> Self {
        if self.start.as_ptr().wrapping_add(self.len) == next.start.as_ptr() {
            self.len += next.into_len();
        }
        self
    }

    fn into_len(self) -> usize {
        std::mem::ManuallyDrop::new(self).len
    }
}

impl<T> Drop for Filled<T> {
    fn drop(&mut self) {
        // SAFETY: so many values were written, and nothing else owns them.
        unsafe { ptr::slice_from_raw_parts_mut(self.start.as_ptr(), self.len).drop_in_place() };
    }
}

impl fmt::Debug for Parallel<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parallel").field("name", &self.name).finish_non_exhaustive()
    }
}
