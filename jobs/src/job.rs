//! Handles to jobs, and how jobs end.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::task::{self, Poll};
use std::time::Duration;

use thiserror::Error;

use crate::sched::{
    GroupKey, Id, Payload, Phase, Record, Scheduler, Seat, State, Waiter, drop_handle,
};
use crate::sync::{AcqRel, Relaxed};
use crate::{Priority, SpawnError, Spawner, TimedOut};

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
///
/// It is a future that gives what [`join`](Self::join) does, on any executor. Polling it runs no job.
///
/// ```
/// # async fn example(pool: &farvox_jobs::Pool) -> Result<(), Box<dyn std::error::Error>> {
/// let sum = pool.job("sum").spawn(|_| 1 + 2)?.await?;
/// # Ok(())
/// # }
/// ```
pub struct Job<R> {
    scheduler: NonNull<Scheduler>,
    record: NonNull<Record>,
    id: Id,
    /// The edges to the job that were made in its lane, which are not yet in the record's holds. Only the
    /// thread with that lane writes it, so that takes no locked step.
    own_edges: AtomicU32,
    lane: u16,
    taken: bool,
    result: PhantomData<std::sync::Mutex<R>>,
}

// SAFETY: the scheduler and its records are `Sync`, and the result moves with the handle.
unsafe impl<R> Send for Job<R> where R: Send {}
// SAFETY: a shared handle reaches the result only if that is `Sync` too.
unsafe impl<R> Sync for Job<R> where R: Send {}

/// The result lies in the job's record, and is never pinned.
impl<R> Unpin for Job<R> {}

impl<R> Job<R> {
    /// # Safety
    /// The job `id` is in `record`, is marked as owned, has no other handle, and its result is an `R`.
    /// The caller has a spawner.
    #[inline]
    pub(crate) unsafe fn new(seat: &Seat<'_>, id: Id, record: &Record) -> Self {
        seat.count_handle();
        Self {
            scheduler: seat.scheduler.into(),
            record: record.into(),
            id,
            own_edges: AtomicU32::new(0),
            lane: seat.lane.index() as u16,
            taken: false,
            result: PhantomData,
        }
    }

    #[inline]
    fn scheduler(&self) -> &Scheduler {
        // SAFETY: the scheduler lives for as long as a handle is counted.
        unsafe { self.scheduler.as_ref() }
    }

    #[inline]
    fn record(&self) -> &Record {
        // SAFETY: records stay in place for as long as their scheduler lives.
        unsafe { self.record.as_ref() }
    }

    pub(crate) fn spawner(&self) -> Spawner {
        Spawner::of(&self.scheduler().seat())
    }

    /// Keeps the record for an edge from a job that has so many `edges` already, and gives the id to put
    /// there. A job that has run needs no edge.
    #[inline]
    pub(crate) fn hold_for_edge(
        &self,
        seat: &Seat<'_>,
        edges: u32,
    ) -> Result<Option<Id>, SpawnError> {
        if !ptr::eq(self.scheduler(), seat.scheduler) {
            return Err(SpawnError::Foreign);
        }
        if self.record().state().phase() == Phase::Ran {
            return Ok(None);
        }
        let own_edges = self.own_edges.load(Relaxed);
        if edges.max(own_edges) >= Record::MAX_EDGES {
            return Err(SpawnError::TooLarge);
        }
        // The borrowed handle keeps the record, and dropping it publishes either count.
        if seat.lane.index() == self.lane.into() {
            self.own_edges.store(own_edges + 1, Relaxed);
        } else if self.record().holds.load(Relaxed) < Record::OWN_HOLD + Record::MAX_EDGES {
            self.record().holds.fetch_add(1, Relaxed);
        } else {
            return Err(SpawnError::TooLarge);
        }
        Ok(Some(self.id))
    }

    /// The job's copyable id.
    pub fn id(&self) -> JobId {
        JobId { pool: self.scheduler().identity, id: self.id }
    }

    /// How the job ended, if it has. This is one atomic load, and never blocks.
    #[inline]
    pub fn outcome(&self) -> Option<Outcome> {
        let state = self.record().state();
        let phase = if state.has(State::CANCELLED) { Phase::Cancelled } else { state.phase() };
        // SAFETY: it is asked for only if the job has panicked and left its message, and this is its handle.
        Outcome::of(phase, || unsafe { self.record().result::<Arc<str>>().clone() })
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

    /// The result, if the job ran and it has not been taken.
    #[inline]
    pub(crate) fn result(&self) -> Option<&R>
    where
        R: Sync,
    {
        let is_there = !self.taken && self.record().state().phase() == Phase::Ran;
        // SAFETY: the job has ended with an `R`, which only an exclusive handle can take.
        is_there.then(|| unsafe { self.record().result() })
    }

    /// See [`Spawner::cancel`]. On success the outcome is `Cancelled` at once; a worker soon drops
    /// the closure, even if the job's dependencies never end.
    pub fn cancel(&self) -> bool {
        self.spawner().cancel(self.id())
    }

    /// See [`Spawner::set_priority`].
    pub fn set_priority(&self, priority: Priority) -> bool {
        let has_moved = self.scheduler().seat().set_priority(self.id, priority);
        if self.scheduler().signal.is_closed() {
            self.spawner().drain_if_closed();
        }
        has_moved
    }

    /// Blocks until the job ends. Meanwhile this thread may run the job, what it depends on, or the
    /// work that those are waiting for. A worker may also run the children that they keep handles to and,
    /// once every worker is blocked, the batches that its own job has submitted.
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
            Waiter::new(&self.spawner(), timeout, GroupKey::NONE).wait_for_job(self.id);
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

impl<R> Future for Job<R> {
    type Output = Result<R, Outcome>;

    /// # Panics
    /// The result has been [taken](Self::take), or given by an earlier poll.
    fn poll(mut self: Pin<&mut Self>, context: &mut task::Context<'_>) -> Poll<Self::Output> {
        assert!(!self.taken, "the job's result has been taken already");
        if !self.is_finished() {
            self.scheduler().listen_as_task(self.id, context.waker());
        }
        // It may have ended just before the task began to listen.
        self.outcome().map_or(Poll::Pending, |outcome| Poll::Ready(self.take().ok_or(outcome)))
    }
}

impl<R> Drop for Job<R> {
    /// One call with plain values, so that a new handle can stay in registers.
    #[inline(always)]
    fn drop(&mut self) {
        let is_empty = self.taken || !Payload::must_drop::<R>();
        // SAFETY: they are this handle's, which is gone after this.
        unsafe { let_go(self.scheduler, self.record, self.id, *self.own_edges.get_mut(), is_empty) }
    }
}

/// Drops a handle. A job that ran `is_empty` if it has no result to drop.
///
/// # Safety
/// The arguments are the fields of a handle, which is not used again.
#[inline(never)]
unsafe fn let_go(
    scheduler: NonNull<Scheduler>,
    record: NonNull<Record>,
    id: Id,
    own_edges: u32,
    is_empty: bool,
) {
    let finish = |seat: &Seat<'_>| {
        // SAFETY: the handle is still counted.
        let record = unsafe { record.as_ref() };
        // Once the job has ended, its finisher has seen the handle and nothing races for the record.
        match record.state().phase() {
            Phase::Ran if is_empty => seat.free(id),
            Phase::Rejected if own_edges == 0 => seat.release_hold(id, record, Record::OWN_HOLD),
            phase => disown(seat, id, record, phase, own_edges),
        }
    };
    // SAFETY: the caller's promise is the same.
    unsafe { drop_handle(scheduler, finish) };
}

/// Gives up the handle of a job that was just seen in `phase`.
#[inline(never)]
fn disown(seat: &Seat<'_>, id: Id, record: &Record, mut phase: Phase, own_edges: u32) {
    if own_edges > 0 && phase != Phase::Ran {
        record.holds.fetch_add(own_edges, Relaxed);
    }
    if phase < Phase::Ran {
        phase = State(record.state.fetch_sub(State::OWNED, AcqRel)).phase();
    }
    if phase >= Phase::Ran {
        seat.release(id, record, phase);
    }
}

impl<R> fmt::Debug for Job<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.record().name(self.id).unwrap_or_default();
        f.debug_struct("Job").field("name", &name).field("outcome", &self.outcome()).finish()
    }
}
