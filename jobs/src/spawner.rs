//! The handle through which jobs enter a pool.

use std::fmt;
use std::sync::Arc;

use crossbeam_utils::CachePadded;

use crate::sched::Scheduler;
use crate::scope::Guard;
use crate::{Context, JobBuilder, JobId, Priority};

/// Spawns jobs on a [`Pool`](crate::Pool). It is cheap to clone and does not keep the threads alive.
#[derive(Clone)]
pub struct Spawner {
    /// Each worker has its own outer `Arc`, so the handles that it makes count on its own cache line.
    scheduler: Arc<CachePadded<Arc<Scheduler>>>,
}

impl Spawner {
    pub(crate) fn new(scheduler: Arc<Scheduler>) -> Self {
        Self { scheduler: Arc::new(CachePadded::new(scheduler)) }
    }

    /// A spawner for the same pool, whose clones count on another cache line.
    #[cold]
    pub(crate) fn apart(&self) -> Self {
        Self::new(Arc::clone(&**self.scheduler))
    }

    #[cfg(test)]
    pub(crate) fn shares_a_count_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.scheduler, &other.scheduler)
    }

    #[inline]
    pub(crate) fn scheduler(&self) -> &Scheduler {
        &self.scheduler
    }

    /// Follows every push from outside a worker's loop: the workers may have left already.
    #[inline]
    pub(crate) fn drain_if_closed(&self) {
        if self.scheduler.signal.is_closed() {
            Context::new(self, false).drain();
        }
    }

    /// How many workers the pool was built with.
    pub fn workers(&self) -> usize {
        self.scheduler.workers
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
        let done = job.pool == self.scheduler.identity && self.scheduler.seat().cancel(job.id);
        self.drain_if_closed();
        done
    }

    /// Moves a job that has not started to another priority, in constant time.
    ///
    /// Gives `false` if it has started, ended or been cancelled, or is another pool's.
    pub fn set_priority(&self, job: JobId, priority: Priority) -> bool {
        let done = job.pool == self.scheduler.identity
            && self.scheduler.seat().set_priority(job.id, priority);
        self.drain_if_closed();
        done
    }
}

impl fmt::Debug for Spawner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spawner").field("workers", &self.workers()).finish_non_exhaustive()
    }
}
