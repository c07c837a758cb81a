//! Handles to jobs, and how jobs end.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use thiserror::Error;

use crate::sched::{Id, Payload, Phase, Record, State, Waiter};
use crate::sync::AcqRel;
use crate::{Priority, Spawner, TimedOut};

/// How a job ended. Each job ends exactly once, and no release will add another way.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum Outcome {
    /// Its closure returned.
    #[error("the job ran")]
    Ran,
    /// A slot that it needs was stale.
    #[error("the job was rejected, as a slot that it needs has been removed")]
    Rejected,
    /// It was cancelled, or its pool dropped, before it started.
    #[error("the job was cancelled")]
    Cancelled,
    /// Its closure panicked with this message.
    #[error("the job panicked: {0}")]
    Panicked(Arc<str>),
    /// A job that it depends on did not run to its end.
    #[error("the job was skipped, as a job that it depends on failed")]
    Skipped,
}

impl Outcome {
    #[inline]
    pub(crate) fn of(phase: Phase, message: impl FnOnce() -> Arc<str>) -> Option<Self> {
        Some(match phase {
            Phase::Waiting | Phase::Ready | Phase::Running => return None,
            Phase::Ran => Self::Ran,
            Phase::Rejected => Self::Rejected,
            Phase::Cancelled => Self::Cancelled,
            Phase::Panicked => Self::Panicked(message()),
            Phase::Skipped => Self::Skipped,
        })
    }
}

/// A copyable name for a job, for [`Spawner::cancel`] and [`Spawner::set_priority`]. It keeps
/// nothing alive, and never comes to mean another job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct JobId {
    pub(crate) pool: u64,
    pub(crate) id: Id,
}

/// The owning handle of a job, which keeps its outcome and its result. Dropping it lets the job
/// carry on unobserved.
pub struct Job<R> {
    pub(crate) spawner: Spawner,
    pub(crate) id: Id,
    taken: bool,
    /// The result is reached only by `&mut`, as in a mutex.
    result: PhantomData<std::sync::Mutex<R>>,
}

impl<R> Job<R> {
    /// # Safety
    /// The job `id` is marked as owned, has no other handle, and its result is an `R`.
    #[inline]
    pub(crate) unsafe fn new(spawner: Spawner, id: Id) -> Self {
        Self { spawner, id, taken: false, result: PhantomData }
    }

    #[inline]
    pub(crate) fn record(&self) -> &Record {
        &self.spawner.scheduler().records[self.id.index()]
    }

    /// The job's copyable id.
    pub fn id(&self) -> JobId {
        JobId { pool: self.spawner.scheduler().identity, id: self.id }
    }

    /// How the job ended, if it has. This is one atomic load, and never blocks.
    #[inline]
    pub fn outcome(&self) -> Option<Outcome> {
        let state = self.record().state();
        let phase = if state.has(State::CANCELLED) { Phase::Cancelled } else { state.phase() };
        // SAFETY: it is asked for only if the job has panicked, and this is its handle.
        Outcome::of(phase, || unsafe { self.record().message() })
    }

    /// Whether the job has an [`outcome`](Self::outcome).
    #[inline]
    pub fn is_finished(&self) -> bool {
        let state = self.record().state();
        state.phase() >= Phase::Ran || state.has(State::CANCELLED)
    }

    /// Whether a thread has started the job and not yet ended it.
    #[inline]
    pub fn is_running(&self) -> bool {
        let state = self.record().state();
        state.phase() == Phase::Running && !state.has(State::CANCELLED)
    }

    /// Takes the result, if the job ran and it has not been taken. Never blocks.
    #[inline]
    pub fn take(&mut self) -> Option<R> {
        if self.taken || self.record().state().phase() != Phase::Ran {
            return None;
        }
        self.taken = true;
        // SAFETY: the job has ended with an `R`, which is still there, and its handle is exclusive.
        Some(unsafe { self.record().payload(|payload| payload.take()) })
    }

    /// See [`Spawner::cancel`]. On success the outcome is `Cancelled` at once; a worker soon drops
    /// the closure, even if the job's dependencies never end.
    pub fn cancel(&self) -> bool {
        self.spawner.cancel(self.id())
    }

    /// See [`Spawner::set_priority`].
    pub fn set_priority(&self, priority: Priority) -> bool {
        self.spawner.set_priority(self.id(), priority)
    }

    /// Blocks until the job ends. Meanwhile this thread may run the job or what it depends on, and
    /// nothing else.
    pub fn wait(&self) -> Outcome {
        self.wait_within(None).expect("a wait without a timeout does not time out")
    }

    /// Blocks until the job ends or `timeout` passes. Only a worker helps meanwhile, and it finishes
    /// any job that it starts.
    ///
    /// # Errors
    /// [`TimedOut`] if the job has no outcome yet. It carries on.
    pub fn wait_timeout(&self, timeout: Duration) -> Result<Outcome, TimedOut> {
        self.wait_within(Some(timeout))
    }

    fn wait_within(&self, timeout: Option<Duration>) -> Result<Outcome, TimedOut> {
        if !self.is_finished() {
            let waiter = Waiter::new(&self.spawner, timeout);
            _ = waiter.wait(self.id, || [self.id], || self.is_finished());
        }
        self.outcome().ok_or(TimedOut)
    }

    /// [Waits](Self::wait), and gives the result.
    ///
    /// # Errors
    /// The outcome, if the job did not run to its end.
    ///
    /// # Panics
    /// The result has been [taken](Self::take).
    pub fn join(mut self) -> Result<R, Outcome> {
        assert!(!self.taken, "the job's result has been taken already");
        let outcome = self.wait();
        self.take().ok_or(outcome)
    }
}

impl<R> Drop for Job<R> {
    #[inline]
    fn drop(&mut self) {
        let record = self.record();
        // Once the job has run, its finisher has seen the handle and nothing races for the record.
        let phase = match record.state().phase() {
            Phase::Ran => Phase::Ran,
            _ => State(record.state.fetch_sub(State::OWNED, AcqRel)).phase(),
        };
        if phase == Phase::Ran && (self.taken || !Payload::must_drop::<R>()) {
            self.spawner.scheduler().seat().free(self.id);
        } else if phase >= Phase::Ran {
            self.spawner.scheduler().seat().release(self.id, record, phase);
        }
    }
}

impl<R> fmt::Debug for Job<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.record().name(self.id).unwrap_or_default();
        f.debug_struct("Job").field("name", &name).field("outcome", &self.outcome()).finish()
    }
}
