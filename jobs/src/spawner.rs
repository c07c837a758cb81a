//! The handle through which jobs enter a pool.

use std::fmt;

use crate::sched::{Scheduler, SchedulerRef, Seat};
use crate::scope::Guard;
use crate::{Context, JobBuilder, JobId, Priority};

/// Spawns jobs on a [`Pool`](crate::Pool). It is cheap to clone and does not keep the threads alive.
#[derive(Clone)]
pub struct Spawner {
    pub(crate) shared: SchedulerRef,
}

impl Spawner {
    /// A spawner whose clones count on the cache line of this thread, if it is a worker.
    #[inline]
    pub(crate) fn of(seat: &Seat<'_>) -> Self {
        Self { shared: seat.scheduler.counted(seat.worker()) }
    }

    #[inline]
    pub(crate) fn scheduler(&self) -> &Scheduler {
        &self.shared
    }

    /// Follows every push from outside a worker's loop: the workers may have left already.
    #[inline]
    pub(crate) fn drain_if_closed(&self) {
        if self.shared.signal.is_closed() {
            self.drain();
        }
    }

    #[cold]
    fn drain(&self) {
        Context::new(self, false).drain();
    }

    /// How many workers the pool was built with.
    pub fn workers(&self) -> usize {
        self.shared.workers
    }

    /// Begins a job. Its name shows in profiles, timelines and dumps.
    #[inline]
    pub fn job(&self, name: &'static str) -> JobBuilder<'_, 'static> {
        JobBuilder::new(self, None, Guard::NONE, name)
    }

    /// Cancels a job that has not started, in constant time. Its dependents will be skipped.
    ///
    /// Gives `false` if it has started, ended or been cancelled already, or is another pool's.
    pub fn cancel(&self, job: JobId) -> bool {
        let done = job.pool == self.shared.identity && self.shared.seat().cancel(job.id);
        self.drain_if_closed();
        done
    }

    /// Moves a job that has not started to another priority, in constant time.
    ///
    /// Gives `false` if it has started, ended or been cancelled, or is another pool's. A promise and a
    /// job for a thread queue have no priority, and give `false` too.
    pub fn set_priority(&self, job: JobId, priority: Priority) -> bool {
        let done =
            job.pool == self.shared.identity && self.shared.seat().set_priority(job.id, priority);
        self.drain_if_closed();
        done
    }
}

impl fmt::Debug for Spawner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spawner").field("workers", &self.workers()).finish_non_exhaustive()
    }
}
