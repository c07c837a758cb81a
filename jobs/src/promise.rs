//! Jobs that are completed from outside the pool.

use std::fmt;
use std::marker::PhantomData;

use crate::sched::{Id, Origin, Phase, State};
use crate::sync::{SeqCst, fence};
use crate::{Job, SpawnError, Spawner};

/// The right to end a job that no worker runs, such as a read on an I/O thread. Dropping it cancels
/// the job.
#[must_use = "dropping a promise cancels its job"]
pub struct Promise<R> {
    spawner: Spawner,
    id: Id,
    result: PhantomData<fn(R) -> R>,
}

impl Spawner {
    /// A job that ends when the [`Promise`] is completed. Other jobs can depend on it as on any.
    ///
    /// # Errors
    /// [`Closed`](SpawnError::Closed) if the pool has been dropped, and [`Full`](SpawnError::Full) if
    /// its table is.
    ///
    /// ```
    /// # let pool = farvox_jobs::Pool::builder().build()?;
    /// let (promise, read) = pool.promise("read")?;
    /// let parse = pool.job("parse").after(&read).spawn(|_| ())?;
    /// std::thread::spawn(move || promise.complete(vec![1, 2, 3]));
    /// parse.join()?;
    /// assert_eq!(read.join()?, [1, 2, 3]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn promise<R: Send + 'static>(
        &self,
        name: &'static str,
    ) -> Result<(Promise<R>, Job<R>), SpawnError> {
        let seat = self.scheduler().seat();
        let id = seat.allocate()?;
        let record = &seat.scheduler.records[id.index()];
        record.open(id, name);
        seat.count(Phase::Waiting, 1);
        let state = State::new(id, State::PROMISED, State::OWNED).with_phase(Phase::Ready);
        record.seal(state, Origin::default(), 0);
        // SAFETY: it was just marked as owned, and only `complete` gives it a result.
        let job = unsafe { Job::new(&seat, id, record) };
        // Pairs with the fence in `close`: either the closing pool finds the promise, or this does.
        fence(SeqCst);
        if seat.scheduler.signal.is_closed() {
            job.cancel();
        }
        Ok((Promise { spawner: self.clone(), id, result: PhantomData }, job))
    }
}

impl<R: Send + 'static> Promise<R> {
    /// Ends the job with `result`. Gives `false` if the job was cancelled or its pool dropped.
    pub fn complete(self, result: R) -> bool {
        let scheduler = self.spawner.scheduler();
        let Some(job) = scheduler.claim(self.id, |state| state.band() == State::PROMISED) else {
            return false;
        };
        // SAFETY: this thread has claimed the job.
        unsafe { job.record.payload(|payload| payload.put_result(result)) };
        _ = scheduler.seat().end(job, Phase::Ran, |_| false);
        self.spawner.drain_if_closed();
        true
    }
}

impl<R> Drop for Promise<R> {
    fn drop(&mut self) {
        self.spawner.scheduler().seat().cancel(self.id);
        self.spawner.drain_if_closed();
    }
}

impl<R> fmt::Debug for Promise<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Promise").finish_non_exhaustive()
    }
}
