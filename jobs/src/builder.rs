//! Describing one job.

use std::mem::ManuallyDrop;

use crate::needs::{Many, Need, One};
use crate::sched::{Body, Id, Phase, Record, Seat, State};
use crate::sync::Relaxed;
use crate::{Context, Handle, Job, Priority, SlotMap, SpawnError, Spawner};

/// A record that is being filled in.
pub struct Draft<'a> {
    pub(crate) id: Id,
    pub(crate) record: &'a Record,
    pub(crate) edges: u32,
    pub(crate) band: usize,
}

impl Draft<'_> {
    #[inline]
    pub(crate) fn add_edge(&mut self, dependency: Id) {
        self.record.set_edge(self.edges, dependency);
        self.edges += 1;
    }

    #[inline]
    pub(crate) fn seal(&self, flags: u64) {
        self.record.seal(State::new(self.id, self.band, flags), self.edges);
    }
}

/// Where a built job goes.
pub trait Target {
    /// What spawning gives.
    type Handle<R>;

    fn spawner(&self) -> &Spawner;

    /// Sends off a job that will never run, and has no handle.
    fn abandon(&mut self, draft: &Draft<'_>);

    /// # Safety
    /// The draft is this target's own, and holds a closure that gives an `R`.
    unsafe fn launch<R>(&mut self, draft: &Draft<'_>) -> Self::Handle<R>;
}

/// A target whose jobs may borrow for `'env`.
///
/// # Safety
/// Each job that it launches ends within `'env`, or never starts.
pub unsafe trait Within<'env>: Target {
    /// Runs a job's closure.
    fn guard<R, F: Body<R> + 'env>(&self, body: F) -> impl Body<R> + 'env;
}

/// The target of [`Spawner::job`].
pub struct Single<'a> {
    spawner: &'a Spawner,
    seat: Seat<'a>,
}

impl<'a> Single<'a> {
    #[inline]
    pub(crate) fn begin(spawner: &'a Spawner, name: &'static str) -> JobBuilder<'a, Self> {
        let seat = spawner.scheduler().seat();
        JobBuilder::new(Self { spawner, seat }, spawner, seat.allocate(), name, 0)
    }

    #[inline]
    fn send(&self, draft: &Draft<'_>, flags: u64) {
        self.seat.count(Phase::Waiting, 1);
        draft.seal(flags);
        self.seat.launch(draft.id.index(), draft.record);
        self.spawner.drain_if_closed();
    }
}

impl Target for Single<'_> {
    type Handle<R> = Job<R>;

    #[inline]
    fn spawner(&self) -> &Spawner {
        self.spawner
    }

    fn abandon(&mut self, draft: &Draft<'_>) {
        self.send(draft, State::CANCELLED);
    }

    #[inline]
    unsafe fn launch<R>(&mut self, draft: &Draft<'_>) -> Job<R> {
        self.send(draft, State::OWNED);
        // SAFETY: it was just marked as owned, and the caller vouches for `R`.
        unsafe { Job::new(self.spawner, draft.id) }
    }
}

// SAFETY: every job ends within `'static`.
unsafe impl Within<'static> for Single<'_> {
    #[inline]
    fn guard<R, F: Body<R> + 'static>(&self, body: F) -> impl Body<R> + 'static {
        body
    }
}

/// A job that is being described. `T` is where it goes, and `N` the slots that it needs.
///
/// The closure given to `spawn` takes a [`Context`], and then one argument for each call of
/// [`with`](Self::with) or [`with_many`](Self::with_many), up to six. A builder that is dropped
/// counts as a cancelled job.
#[must_use = "a job does nothing until it is spawned"]
pub struct JobBuilder<'a, T: Target = Single<'a>, N = ()> {
    pub(crate) pending: Pending<'a, T>,
    needs: N,
}

pub(crate) struct Pending<'a, T: Target> {
    pub target: T,
    pub draft: Option<Draft<'a>>,
    /// Set whenever there is no draft.
    pub error: Option<SpawnError>,
}

impl<T: Target> Drop for Pending<'_, T> {
    #[inline]
    fn drop(&mut self) {
        if let Some(draft) = &self.draft {
            self.target.abandon(draft);
        }
    }
}

impl<'a, T: Target> JobBuilder<'a, T> {
    #[inline]
    pub(crate) fn new(
        target: T,
        spawner: &'a Spawner,
        id: Result<Id, SpawnError>,
        name: &'static str,
        group: u32,
    ) -> Self {
        let draft = id.ok().map(|id| {
            let record = &spawner.scheduler().records[id.index()];
            record.open(id, name, group);
            Draft { id, record, edges: 0, band: Priority::Normal as usize }
        });
        Self { pending: Pending { target, draft, error: id.err() }, needs: () }
    }
}

impl<T: Target, N> JobBuilder<'_, T, N> {
    /// Sets the job's band.
    #[inline]
    pub fn priority(mut self, priority: Priority) -> Self {
        if let Some(draft) = &mut self.pending.draft {
            draft.band = priority as usize;
        }
        self
    }

    /// Makes the job wait for `job`, which may be waiting, running or long finished. Unless that one
    /// runs to its end, this one is skipped.
    #[inline]
    pub fn after<R>(mut self, job: &Job<R>) -> Self {
        let Pending { target, draft, error } = &mut self.pending;
        if !std::ptr::eq(job.spawner.scheduler(), target.spawner().scheduler()) {
            *error = Some(SpawnError::Foreign);
        } else if let Some(draft) = draft
            && job.record().state().phase() != Phase::Ran
        {
            // The borrowed handle keeps the record, and dropping it publishes this count.
            job.record().holds.fetch_add(1, Relaxed);
            draft.add_edge(job.id);
        }
        self
    }

    /// Calls [`after`](Self::after) with each of `jobs`.
    #[inline]
    pub fn after_all<'j, R: 'j>(self, jobs: impl IntoIterator<Item = &'j Job<R>>) -> Self {
        jobs.into_iter().fold(self, Self::after)
    }
}

impl<T: Target> Pending<'_, T> {
    #[inline]
    fn spawn<'env, R>(self, body: impl Body<R> + 'env) -> Result<T::Handle<R>, SpawnError>
    where
        T: Within<'env>,
    {
        if let Some(error) = self.error {
            return Err(error);
        }
        // A target only borrows, so it has nothing to drop.
        let Self { target, draft, .. } = &mut *ManuallyDrop::new(self);
        let draft = draft.as_ref().expect("there is a draft or an error");
        let body = target.guard(body);
        // SAFETY: this thread is building the job, which `Within` keeps inside `'env`.
        unsafe {
            draft.record.payload(|payload| payload.put_body(body));
            Ok(target.launch(draft))
        }
    }
}

/// `spawn` for a builder with these needs. Each arity has its own, so that closures need no types.
macro_rules! spawn_with {
    ($(#[$doc:meta])* $($Need:ident $need:ident),*) => {
        impl<T: Target, $($Need: Need),*> JobBuilder<'_, T, ($($Need,)*)> {
            /// Submits the job. This never blocks, and never runs a job.
            $(#[$doc])*
            #[inline]
            pub fn spawn<'env, R, F>(self, work: F) -> Result<T::Handle<R>, SpawnError>
            where
                T: Within<'env>,
                R: Send + 'static,
                F: for<'p> FnOnce(&'p Context<'p>, $($Need::Ref<'p>),*) -> R + Send + 'env,
            {
                let ($($need,)*) = self.needs;
                self.pending.spawn(move |context: &Context<'_>| {
                    $(let $need = $need.pin()?;)*
                    Some(work(context, $($Need::lend(&$need)),*))
                })
            }
        }
    };
}

/// `with` and `with_many` for a builder with these needs, and `spawn` for what they give.
macro_rules! one_more {
    ($(#[$doc:meta])* $($Need:ident $need:ident),*) => {
        impl<'a, T: Target, $($Need),*> JobBuilder<'a, T, ($($Need,)*)> {
            /// Pins a slot for the length of the run, and passes the closure a `&V`. If the handle
            /// is stale by then, the job is rejected.
            $(#[$doc])*
            #[inline]
            pub fn with<V>(self, map: &SlotMap<V>, handle: Handle<V>) -> JobBuilder<'a, T, ($($Need,)* One<V>,)> {
                let ($($need,)*) = self.needs;
                JobBuilder { pending: self.pending, needs: ($($need,)* One::new(map, handle),) }
            }

            /// Pins several slots of one map, and passes the closure a `[Option<&V>; COUNT]` that is
            /// `None` where `handles` is. If a handle is stale by then, the job is rejected.
            $(#[$doc])*
            #[inline]
            pub fn with_many<V, const COUNT: usize>(
                self,
                map: &SlotMap<V>,
                handles: [Option<Handle<V>>; COUNT],
            ) -> JobBuilder<'a, T, ($($Need,)* Many<V, COUNT>,)> {
                let ($($need,)*) = self.needs;
                JobBuilder { pending: self.pending, needs: ($($need,)* Many::new(map, handles),) }
            }
        }
        spawn_with!(#[doc(hidden)] $($Need $need,)* Last last);
    };
}

spawn_with!();
one_more!();
one_more!(#[doc(hidden)] A a);
one_more!(#[doc(hidden)] A a, B b);
one_more!(#[doc(hidden)] A a, B b, C c);
one_more!(#[doc(hidden)] A a, B b, C c, D d);
one_more!(#[doc(hidden)] A a, B b, C c, D d, E e);
