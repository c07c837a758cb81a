//! What a running job is given.

use std::any::Any;
use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use crate::sched::{GroupKey, Seat};
use crate::{Spawner, stack};

/// The first argument of every job, and of the closures of a [`join`](Self::join).
pub struct Context<'a> {
    spawner: &'a Spawner,
    pub(crate) seat: Seat<'a>,
    /// Whether the thread goes on to any job, as a worker's loop does, or only to what it waits for.
    pub(crate) is_free: bool,
    /// A thread that is not free still goes straight on to a dependent that is in this group.
    pub(crate) goes_on_within: GroupKey,
}

thread_local!(static SHELF: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) });

impl<'a> Context<'a> {
    #[inline]
    pub(crate) fn new(spawner: &'a Spawner, is_free: bool) -> Self {
        Self { spawner, seat: spawner.scheduler().seat(), is_free, goes_on_within: GroupKey::NONE }
    }

    /// For spawning more jobs on the same pool.
    #[inline]
    pub fn spawner(&self) -> &'a Spawner {
        self.spawner
    }

    /// The index of the worker that runs this job; `None` if it is a thread that waits for it.
    #[inline]
    pub fn worker(&self) -> Option<usize> {
        self.seat.worker()
    }

    /// Borrows this thread's `T`, which is made on first use and kept until the thread ends.
    ///
    /// It is as the last job left it, even one that panicked. Asking while it is borrowed makes
    /// another.
    ///
    /// ```
    /// # let pool = farvox_jobs::Pool::builder().build()?;
    /// let job = pool.job("sum").spawn(|cx| {
    ///     let mut numbers = cx.scratch::<Vec<u32>>();
    ///     numbers.clear();
    ///     numbers.extend(1..=4);
    ///     numbers.iter().sum::<u32>()
    /// })?;
    /// assert_eq!(job.join(), Ok(10));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn scratch<T: Default + 'static>(&self) -> Scratch<'_, T> {
        let kept = SHELF.try_with(|shelf| {
            let mut shelf = shelf.borrow_mut();
            let position = shelf.iter().rposition(|value| value.is::<T>())?;
            shelf.remove(position).downcast().ok()
        });
        Scratch { value: Some(kept.ok().flatten().unwrap_or_else(make)), thread: PhantomData }
    }
}

impl fmt::Debug for Context<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("worker", &self.worker()).finish_non_exhaustive()
    }
}

/// Apart, so that a large `T` takes stack only when it is made.
#[cold]
#[inline(never)]
fn make<T: Default>() -> Box<T> {
    // `default` may build the value on the stack, and copy it a few times.
    let room = 4 * size_of::<T>() + (1 << 16);
    stack::with_room(room, || std::hint::black_box(Box::default as fn() -> Box<T>)())
        .unwrap_or_else(|_| {
            panic!("there is no memory for the stack on which to make a scratch value")
        })
}

/// A thread's scratch value, borrowed by [`Context::scratch`].
#[must_use]
pub struct Scratch<'a, T: 'static> {
    value: Option<Box<T>>,
    thread: PhantomData<&'a Context<'a>>,
}

impl<T> Deref for Scratch<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value.as_ref().expect("only `drop` takes the value")
    }
}

impl<T> DerefMut for Scratch<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.value.as_mut().expect("only `drop` takes the value")
    }
}

impl<T: fmt::Debug> fmt::Debug for Scratch<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

impl<T> Drop for Scratch<'_, T> {
    fn drop(&mut self) {
        if let Some(value) = self.value.take() {
            _ = SHELF.try_with(|shelf| shelf.borrow_mut().push(value));
        }
    }
}
