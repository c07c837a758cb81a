//! Describing one job.

use std::fmt;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use crate::needs::{Append, Need, needs};
use crate::sched::{Body, Id, Origin, Phase, Record, State, drop_contained};
use crate::scope::Guard;
use crate::slot_map::Tether;
use crate::{Context, Group, Handle, Job, Priority, SlotMap, SpawnError, Spawner, ThreadQueueId};

/// A job that is being described. Its closure may borrow for `'env`, and `N` lists the slots and
/// results that it needs.
///
/// The closure takes a [`Context`], and then one argument for each call of [`with`](Self::with),
/// [`with_result`](Self::with_result) and their like, up to six. A builder that is dropped counts as a
/// cancelled job.
#[must_use = "a job does nothing until it is spawned"]
pub struct JobBuilder<'a, 'env, N = ()> {
    draft: Draft<'a, 'env>,
    needs: N,
}

/// A record that is being filled in.
pub(crate) struct Draft<'a, 'env> {
    record: Result<Reserved<'a>, SpawnError>,
    group: Option<&'a Group>,
    guard: Guard<'env>,
    origin: Origin,
    band: u8,
    /// A slot that it needs has been removed.
    is_stale: bool,
    not_send: PhantomData<*const ()>,
}

/// A record that has been opened, and has so many edges.
struct Reserved<'a> {
    spawner: &'a Spawner,
    id: Id,
    record: &'a Record,
    edges: u32,
}

impl Drop for Reserved<'_> {
    #[inline]
    fn drop(&mut self) {
        abandon(self.spawner, self.id, self.edges);
    }
}

/// Its edges hold other records, so a job that is never spawned has to pass through the graph.
#[cold]
fn abandon(spawner: &Spawner, id: Id, edges: u32) {
    let (scheduler, band) = (spawner.scheduler(), Priority::Highest as usize);
    let (job, state) =
        ((id, &scheduler.records[id.index()]), State::new(id, band, State::CANCELLED));
    scheduler.seat().launch(job, state, Origin::default(), edges, || ());
    spawner.drain_if_closed();
}

impl<'a, 'env> JobBuilder<'a, 'env> {
    /// A `guard` for less than `'static` must come with the group that its scope waits for.
    #[inline(always)]
    pub(crate) fn new(
        spawner: &'a Spawner,
        group: Option<&'a Group>,
        guard: Guard<'env>,
        name: &'static str,
    ) -> Self {
        let seat = spawner.scheduler().seat();
        let record = seat.allocate().map(|id| {
            let record = &spawner.scheduler().records[id.index()];
            record.open(id, name);
            Reserved { spawner, id, record, edges: 0 }
        });
        let origin =
            Origin { group: group.map(Group::key).unwrap_or_default(), ..Origin::default() };
        let origin = origin.with_parent(seat.lane.own.running.get());
        let (band, not_send) = (Priority::Normal as u8, PhantomData);
        Self {
            draft: Draft { record, group, guard, origin, band, is_stale: false, not_send },
            needs: (),
        }
    }

    /// Makes `parent` the job's parent, in place of the job that is spawning it.
    #[inline]
    pub(crate) fn joined_by(mut self, parent: Option<Id>) -> Self {
        self.draft.origin = self.draft.origin.joined_by(parent);
        self
    }

    /// The job's id, if `spawn` will succeed.
    pub(crate) fn check(&self) -> Result<Id, SpawnError> {
        self.draft.record.as_ref().map(|reserved| reserved.id).map_err(|error| *error)
    }
}

impl<'env, N> JobBuilder<'_, 'env, N> {
    /// Sets the job's priority.
    #[inline]
    pub fn priority(mut self, priority: Priority) -> Self {
        if usize::from(self.draft.band) != State::PINNED {
            self.draft.band = priority as u8;
        }
        self
    }

    /// Keeps the job for the thread of a [`ThreadQueue`](crate::ThreadQueue). If it is cancelled or
    /// skipped, another thread may drop its closure.
    pub fn on(mut self, queue: ThreadQueueId) -> Self {
        let draft = &mut self.draft;
        if draft.record.as_ref().is_ok_and(|it| it.spawner.scheduler().identity != queue.pool) {
            draft.record = Err(SpawnError::Foreign);
        }
        (draft.band, draft.origin) = (State::PINNED as u8, draft.origin.pinned_to(queue.key));
        self
    }

    /// Makes the job wait for `job`, which may be waiting, running or long finished. Unless that one
    /// runs to its end, this one is skipped.
    #[inline(always)]
    pub fn after<R>(self, job: &Job<R>) -> Self {
        self.after_all([job])
    }

    /// Calls [`after`](Self::after) with each of `jobs`. It is cheapest to name last the one that is
    /// likely to end last.
    #[inline(always)]
    pub fn after_all<'j, R: 'j>(mut self, jobs: impl IntoIterator<Item = &'j Job<R>>) -> Self {
        let Ok(reserved) = &mut self.draft.record else { return self };
        let seat = reserved.spawner.scheduler().seat();
        for job in jobs {
            match job.hold_for_edge(&seat, reserved.edges) {
                Ok(None) => {}
                Ok(Some(dependency)) => {
                    reserved.record.set_edge(reserved.edges, dependency);
                    reserved.edges += 1;
                }
                Err(error) => {
                    self.draft.record = Err(error);
                    break;
                }
            }
        }
        self
    }

    /// Adds [`Origin`]'s `flags`.
    #[inline]
    pub(crate) fn flagged(mut self, flags: u64) -> Self {
        self.draft.origin = self.draft.origin.with(flags);
        self
    }
}

impl<'a, 'env, N> JobBuilder<'a, 'env, N> {
    #[inline]
    pub(crate) fn needing<Next: 'env>(self, next: Next) -> JobBuilder<'a, 'env, N::Longer>
    where
        N: Append<Next>,
    {
        JobBuilder { draft: self.draft, needs: self.needs.append(next) }
    }

    #[inline]
    pub(crate) fn into_parts(self) -> (Draft<'a, 'env>, N) {
        (self.draft, self.needs)
    }
}

impl<N> fmt::Debug for JobBuilder<'_, '_, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JobBuilder")
            .field("error", &self.draft.record.as_ref().err())
            .finish_non_exhaustive()
    }
}

#[inline(always)]
fn reach<V>(draft: &mut Draft<'_, '_>, map: &SlotMap<V>, near: Option<Handle<V>>) -> Tether<V> {
    // A handle that is stale stays so.
    draft.is_stale |= near.is_some_and(|handle| !map.contains(handle));
    if draft.is_stale { Tether::STALE } else { map.tether(near) }
}

/// # Safety
/// What `body` borrows outlives `'env`. So does what its result borrows, and if that is anything, the
/// draft has the flag [`Origin::BORROWS`].
#[inline(always)]
pub(crate) unsafe fn submit<R>(
    draft: Draft<'_, '_>,
    body: impl Body<R>,
) -> Result<Job<R>, SpawnError> {
    let Draft { record, group, guard, origin, band, is_stale, .. } = draft;
    let Reserved { spawner, id, record, edges } = *ManuallyDrop::new(record?);
    let (seat, body) = (spawner.scheduler().seat(), guard.wrap(body));
    let state = State::new(id, band.into(), State::OWNED);
    // With an edge, whether it is rejected or skipped is still to be seen.
    if is_stale && edges == 0 {
        drop_contained(body);
        seat.count(Phase::Waiting, 1);
        seat.count(Phase::Rejected, 1);
        record.seal(state.with_phase(Phase::Rejected), origin, 0);
    } else {
        // SAFETY: this thread is building the job. Unless `'env` is `'static`, the job joins the group
        // of a scope, which waits for it within `'env`.
        unsafe { record.payload(|payload| payload.put_body(body)) };
        seat.launch((id, record), state, origin, edges, || {
            group.iter().for_each(|it| it.add(&seat, id))
        });
        group.inspect(|group| group.tell_waiters());
        spawner.drain_if_closed();
    }
    // SAFETY: it was just marked as owned, and `body` gives an `R`.
    Ok(unsafe { Job::new(&seat, id, record) })
}

needs! {
    JobBuilder, Tether, submit,
    /// Submits the job. This never blocks, and never runs a job. If a slot that it needs is already
    /// stale, it may be rejected here, and its closure dropped.
    ///
    /// # Errors
    /// [`Closed`](SpawnError::Closed) if the pool has been dropped, [`Full`](SpawnError::Full) if its
    /// table is, [`Foreign`](SpawnError::Foreign) if a dependency or queue is of another pool, and
    /// [`TooLarge`](SpawnError::TooLarge) at 2³⁰ edges. The closure is then dropped.
    fn spawn<R>(..) -> Job<R>
}
