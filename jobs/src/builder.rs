//! Describing one job.

use std::fmt;
use std::mem::ManuallyDrop;

use crate::needs::{Need, needs};
use crate::sched::{Body, Id, Phase, Record, Seat, State};
use crate::scope::Guard;
use crate::slot_map::Tether;
use crate::sync::Relaxed;
use crate::{Context, Group, Handle, Job, Priority, SlotMap, SpawnError, Spawner};

/// A job that is being described. Its closure may borrow for `'env`, and `N` lists the slots that
/// it needs.
///
/// The closure takes a [`Context`], and then one argument for each call of [`with`](Self::with) or
/// [`with_many`](Self::with_many), up to six. A builder that is dropped counts as a cancelled job.
#[must_use = "a job does nothing until it is spawned"]
pub struct JobBuilder<'a, 'env, N = ()> {
    draft: Result<Draft<'a, 'env>, SpawnError>,
    needs: N,
}

/// A record that is being filled in.
struct Draft<'a, 'env> {
    spawner: &'a Spawner,
    seat: Seat<'a>,
    group: Option<&'a Group>,
    guard: Guard<'env>,
    id: Id,
    record: &'a Record,
    edges: u32,
    priority: Priority,
}

impl Draft<'_, '_> {
    #[inline]
    fn launch(&self, flags: u64) {
        let state = State::new(self.id, self.priority as usize, flags);
        self.seat.launch(self.id.index(), self.record, state, self.edges);
    }
}

impl Drop for Draft<'_, '_> {
    /// Its edges hold other records, so it has to pass through the graph.
    fn drop(&mut self) {
        self.priority = Priority::Highest;
        self.launch(State::CANCELLED);
        self.spawner.drain_if_closed();
    }
}

impl<'a, 'env> JobBuilder<'a, 'env> {
    /// A `guard` for less than `'static` must come with the group that its scope waits for.
    #[inline]
    pub(crate) fn new(
        spawner: &'a Spawner,
        group: Option<&'a Group>,
        guard: Guard<'env>,
        name: &'static str,
    ) -> Self {
        let seat = spawner.scheduler().seat();
        let draft = seat.allocate().map(|id| {
            let record = &seat.scheduler.records[id.index()];
            record.open(id, name);
            Draft { spawner, seat, group, guard, id, record, edges: 0, priority: Priority::Normal }
        });
        Self { draft, needs: () }
    }

    /// Whether `spawn` will succeed.
    pub(crate) fn check(&self) -> Result<(), SpawnError> {
        self.draft.as_ref().map(|_| ()).map_err(|error| *error)
    }
}

impl<'env, N> JobBuilder<'_, 'env, N> {
    /// Sets the job's priority.
    #[inline]
    pub fn priority(mut self, priority: Priority) -> Self {
        if let Ok(draft) = &mut self.draft {
            draft.priority = priority;
        }
        self
    }

    /// Makes the job wait for `job`, which may be waiting, running or long finished. Unless that one
    /// runs to its end, this one is skipped.
    #[inline]
    pub fn after<R>(self, job: &Job<R>) -> Self {
        self.after_all([job])
    }

    /// Calls [`after`](Self::after) with each of `jobs`. It is cheapest to name last the one that is
    /// likely to end last.
    #[inline]
    pub fn after_all<'j, R: 'j>(mut self, jobs: impl IntoIterator<Item = &'j Job<R>>) -> Self {
        let Ok(draft) = &mut self.draft else { return self };
        for job in jobs {
            if !std::ptr::eq(job.spawner.scheduler(), draft.seat.scheduler) {
                self.draft = Err(SpawnError::Foreign);
                break;
            }
            let dependency = job.record();
            if dependency.state().phase() != Phase::Ran {
                if draft.edges.max(dependency.holds.load(Relaxed)) >= Record::DOOMED - 1 {
                    self.draft = Err(SpawnError::TooLarge);
                    break;
                }
                // The borrowed handle keeps the record, and dropping it publishes this count.
                dependency.holds.fetch_add(1, Relaxed);
                draft.record.set_edge(draft.edges, job.id);
                draft.edges += 1;
            }
        }
        self
    }
}

impl<N> fmt::Debug for JobBuilder<'_, '_, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JobBuilder")
            .field("error", &self.draft.as_ref().err())
            .finish_non_exhaustive()
    }
}

#[inline]
fn reach<D, V>(_draft: &mut D, map: &SlotMap<V>, near: Option<Handle<V>>) -> Tether<V> {
    map.tether(near)
}

#[inline]
fn submit<'env, R>(
    draft: Result<Draft<'_, 'env>, SpawnError>,
    body: impl Body<R> + 'env,
) -> Result<Job<R>, SpawnError> {
    let draft = ManuallyDrop::new(draft?);
    let body = draft.guard.wrap(body);
    // SAFETY: this thread is building the job. Unless `'env` is `'static`, the job joins the group
    // of a scope, which waits for it within `'env`.
    unsafe { draft.record.payload(|payload| payload.put_body(body)) };
    draft.launch(State::OWNED);
    let spawner = match draft.group {
        Some(group) => group.enrol(draft.seat, draft.id),
        None => draft.spawner.clone(),
    };
    draft.spawner.drain_if_closed();
    // SAFETY: it was just marked as owned, and `body` gives an `R`.
    Ok(unsafe { Job::new(spawner, draft.id) })
}

needs! {
    JobBuilder, Tether, submit,
    /// Submits the job. This never blocks, and never runs a job.
    ///
    /// # Errors
    /// [`Closed`](SpawnError::Closed) if the pool has been dropped, [`Full`](SpawnError::Full) if its
    /// table is, [`Foreign`](SpawnError::Foreign) if a dependency is of another pool, and
    /// [`TooLarge`](SpawnError::TooLarge) at 2³¹ edges. The closure is then dropped.
    fn spawn<R>(..) -> Job<R>
}
