//! Keeps a scheduler alive for as long as it has a spawner or a job's handle.
//!
//! Spawners are counted, on a separate cache line for each worker. Handles are too many for that, so
//! each lane adds up those that its thread makes and drops, with plain stores. The sum over the lanes
//! matters only once the last spawner is gone, and from then on it can only fall.

use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::{Arc, Weak};

use crossbeam_utils::CachePadded;

use super::{Scheduler, Seat, Signal};
use crate::sync::{AcqRel, Acquire, AtomicU64, Mutex, Relaxed, Release, lock};

pub(super) struct Users {
    /// The [`SchedulerRef`]s that each worker made, and lastly those of all other threads.
    counts: Box<[CachePadded<AtomicU64>]>,
    /// How many of those counts are above zero.
    counts_in_use: AtomicU64,
    this: Weak<Scheduler>,
    /// The scheduler owns itself until it has no users.
    owner: Mutex<Option<Arc<Scheduler>>>,
}

impl Users {
    pub fn new(this: Weak<Scheduler>, workers: usize) -> Self {
        let counts = (0..=workers).map(|_| CachePadded::default()).collect();
        Self { counts, counts_in_use: AtomicU64::new(0), this, owner: Mutex::new(None) }
    }
}

/// A counted reference to a scheduler.
pub(crate) struct SchedulerRef {
    scheduler: NonNull<Scheduler>,
    count: NonNull<AtomicU64>,
}

// SAFETY: it is a shared reference to a scheduler, which is `Sync`, and its count is atomic.
unsafe impl Send for SchedulerRef where Scheduler: Send + Sync {}
// SAFETY: as above.
unsafe impl Sync for SchedulerRef where Scheduler: Send + Sync {}

impl SchedulerRef {
    pub(super) fn first(scheduler: Arc<Scheduler>) -> Self {
        *lock(&scheduler.users.owner) = Some(scheduler.clone());
        scheduler.counted(None)
    }

    #[inline]
    fn count(&self) -> &AtomicU64 {
        // SAFETY: the count is part of the scheduler, which this keeps alive.
        unsafe { self.count.as_ref() }
    }
}

impl Deref for SchedulerRef {
    type Target = Scheduler;

    #[inline]
    fn deref(&self) -> &Scheduler {
        // SAFETY: the scheduler owns itself while any count is above zero.
        unsafe { self.scheduler.as_ref() }
    }
}

impl Clone for SchedulerRef {
    #[inline]
    fn clone(&self) -> Self {
        self.count().fetch_add(1, Relaxed);
        Self { ..*self }
    }
}

impl Drop for SchedulerRef {
    #[inline]
    fn drop(&mut self) {
        // AcqRel: whoever frees the scheduler has seen all that its users did.
        if self.count().fetch_sub(1, AcqRel) == 1 {
            // `counts_in_use` still includes this count, and so keeps the scheduler.
            let scheduler = self.strong();
            if scheduler.users.counts_in_use.fetch_sub(1, AcqRel) == 1 {
                scheduler.signal.raise(Signal::CLOSED);
                scheduler.release_if_unused();
            }
        }
    }
}

impl Scheduler {
    /// A reference that counts on the cache line of `worker`. The caller has another, or a handle.
    pub fn counted(&self, worker: Option<usize>) -> SchedulerRef {
        let count = &*self.users.counts[worker.unwrap_or(self.workers)];
        if count.fetch_add(1, AcqRel) == 0 {
            self.users.counts_in_use.fetch_add(1, AcqRel);
        }
        SchedulerRef { scheduler: self.into(), count: count.into() }
    }

    pub(super) fn weak(&self) -> Weak<Self> {
        self.users.this.clone()
    }

    #[cold]
    fn strong(&self) -> Arc<Self> {
        self.users.this.upgrade().expect("a scheduler that is borrowed is alive")
    }

    /// The caller has an `Arc`, so the scheduler is freed only after this returns.
    #[cold]
    fn release_if_unused(self: &Arc<Self>) {
        let mut owner = lock(&self.users.owner);
        let has_no_spawner = || self.users.counts_in_use.load(Acquire) == 0;
        let handles = self.lanes.iter().map(|lane| lane.own.handles.load(Acquire));
        // A handle can be turned into a spawner during the sum, hence the second look.
        if has_no_spawner() && handles.fold(0, u64::wrapping_add) == 0 && has_no_spawner() {
            *owner = None;
        }
    }
}

impl Seat<'_> {
    #[inline]
    pub fn count_handle(&self) {
        let handles = &self.lane.own.handles;
        handles.store(handles.load(Relaxed).wrapping_add(1), Relaxed);
    }
}

/// Counts a handle as dropped, after calling `finish` with the thread's seat.
///
/// The pool may be closed and lose its last spawner between the look at its flags and the store. Then
/// nobody sees the sum reach zero, and its memory is leaked; it is never freed early.
///
/// # Safety
/// The caller has a handle that was counted on `scheduler`, and uses neither again.
#[inline]
pub(crate) unsafe fn drop_handle(scheduler: NonNull<Scheduler>, finish: impl FnOnce(&Seat<'_>)) {
    // SAFETY: the handle keeps it alive until the store below, or else `strong` does.
    let seat = unsafe { scheduler.as_ref() }.seat();
    finish(&seat);
    let may_be_last = seat.is_borrowed || seat.scheduler.signal.is_closed();
    let strong = may_be_last.then(|| seat.scheduler.strong());
    let handles = &seat.lane.own.handles;
    // Release: whoever frees the scheduler has seen this thread finish with it.
    handles.store(handles.load(Relaxed).wrapping_sub(1), Release);
    match strong {
        Some(scheduler) => {
            drop(seat);
            scheduler.release_if_unused();
        }
        None => std::mem::forget(seat),
    }
}
