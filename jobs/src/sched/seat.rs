//! Which lane a thread has in each pool.
//!
//! A thread is given a lane when it first uses a pool, and keeps it until it ends. So every thread is
//! the only producer of its queues, and needs no lock to spawn.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::ptr;
use std::sync::Weak;

use super::{Lane, Scheduler};
use crate::sync::constant_thread_local;

/// The identity of a pool, and the thread's lane there.
type Found = (u64, *const Lane);

const NONE: Found = (u64::MAX, ptr::null());

constant_thread_local!(static LAST_USED: Cell<Found> = Cell::new(NONE));
constant_thread_local!(static LEASES: Leases = Leases(RefCell::new(Vec::new())));

/// Gives the lanes back when the thread ends.
struct Leases(RefCell<Vec<(Found, Weak<Scheduler>)>>);

impl Drop for Leases {
    fn drop(&mut self) {
        _ = LAST_USED.try_with(|last| last.set(NONE));
        for ((_, lane), scheduler) in self.0.take() {
            if let Some(scheduler) = scheduler.upgrade() {
                // SAFETY: the lane is this scheduler's, which is alive.
                scheduler.seat_at(unsafe { &*lane }, false).leave();
            }
        }
    }
}

/// A thread's right to its lane. It stays on that thread, and lasts no longer than one call.
pub(crate) struct Seat<'a> {
    pub scheduler: &'a Scheduler,
    pub lane: &'a Lane,
    /// The thread is ending and has given its lanes back, so this one is only borrowed.
    pub is_borrowed: bool,
    not_send: PhantomData<*const ()>,
}

impl Scheduler {
    #[inline]
    pub fn seat(&self) -> Seat<'_> {
        let (identity, lane) = LAST_USED.try_with(Cell::get).unwrap_or(NONE);
        if identity == self.identity {
            // SAFETY: identities are never reused, so the lane is this scheduler's.
            return self.seat_at(unsafe { &*lane }, false);
        }
        let (lane, is_borrowed) = self.find_lane(|| self.lanes.occupy());
        self.seat_at(lane, is_borrowed)
    }

    /// Makes a new thread the worker `index`.
    pub fn appoint(&self, index: usize) {
        self.find_lane(|| &self.lanes[index as u32]);
    }

    #[inline]
    fn seat_at<'a>(&'a self, lane: &'a Lane, is_borrowed: bool) -> Seat<'a> {
        Seat { scheduler: self, lane, is_borrowed, not_send: PhantomData }
    }

    #[cold]
    fn find_lane<'a>(&'a self, new_lane: impl Fn() -> &'a Lane) -> (&'a Lane, bool) {
        let found = LEASES.try_with(|leases| {
            let mut leases = leases.0.borrow_mut();
            let known = leases.iter().map(|lease| lease.0).find(|found| found.0 == self.identity);
            known.unwrap_or_else(|| {
                let found = (self.identity, ptr::from_ref(new_lane()));
                leases.retain(|(_, scheduler)| scheduler.strong_count() > 0);
                leases.push((found, self.weak()));
                found
            })
        });
        let Ok(found) = found else { return (new_lane(), true) };
        _ = LAST_USED.try_with(|last| last.set(found));
        // SAFETY: the lane is this scheduler's.
        (unsafe { &*found.1 }, false)
    }
}

impl Seat<'_> {
    /// The thread's index among the pool's workers, if it is one.
    #[inline]
    pub fn worker(&self) -> Option<usize> {
        Some(self.lane.index() as usize).filter(|&index| index < self.scheduler.workers)
    }

    /// Whether the thread is one of the pool's workers, or inside one of its jobs at any depth.
    pub fn is_inside_the_pool(&self) -> bool {
        self.worker().is_some() || self.lane.own.running.get().is_some()
    }

    /// Gives up the lane. Its queued jobs stay there for the workers to take.
    #[cold]
    fn leave(&self) {
        self.empty_cache();
        if self.worker().is_none() {
            self.scheduler.lanes.vacate(self.lane);
        }
    }
}

impl Drop for Seat<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.is_borrowed {
            self.scheduler.leave_borrowed(self.lane);
        }
    }
}

impl Scheduler {
    /// Takes no reference to the seat, so that a seat can stay in registers.
    #[cold]
    #[inline(never)]
    fn leave_borrowed(&self, lane: &Lane) {
        self.seat_at(lane, false).leave();
    }
}
