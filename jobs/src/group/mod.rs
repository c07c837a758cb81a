//! Jobs that are waited for together.

mod roster;

use std::any::Any;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use roster::Roster;

use crate::batch::Plan;
use crate::sched::{GroupKey, Id, Ids, Key, Seat, Waiter, Wanted, message_of};
use crate::scope::Guard;
use crate::sync::{AtomicBool, AtomicU32, Mutex, NoUnwinding, Relaxed, fence_after_update, lock};
use crate::{Batch, JobBuilder, Spawner, TimedOut};

type Panic = Box<dyn Any + Send>;

/// Jobs that a waiter copies out under one hold of a lock.
const CHUNK: usize = if cfg!(test) { 2 } else { 64 };

/// A set of jobs that can be waited for or cancelled together. It can be used again and again, from
/// any thread, and its clones are the same group. Dropping it lets its jobs carry on.
///
/// ```
/// # let pool = farvox_jobs::Pool::builder().build()?;
/// let group = pool.group();
/// let squares: Vec<_> = (0..4).map(|n| group.job("square").spawn(move |_| n * n)).collect();
/// group.wait();
/// assert!(squares.iter().flatten().all(|job| job.is_finished()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Group(Arc<Shared>);

struct Shared {
    spawner: Spawner,
    roster: Roster,
    /// A waiter has nothing to help with, and wants to hear of the next job.
    hungry: AtomicBool,
    /// How often the group has been cancelled.
    cancellations: AtomicU32,
    /// The latest batch, whose memory the next one uses if it is free by then.
    spare_plan: Mutex<Option<Arc<Plan>>>,
    /// For the group of a scope.
    first_panic: Option<Mutex<Option<Panic>>>,
}

/// A wait for a group.
struct Members<'a> {
    group: &'a Group,
    helps: bool,
}

impl Wanted for Members<'_> {
    fn is_distracted(&self) -> bool {
        self.helps && !self.group.0.hungry.load(Relaxed)
    }

    fn unended(&self, most: usize) -> Ids {
        let (scheduler, mut unended) = (self.group.spawner().scheduler(), Ids::new());
        for list in self.group.0.roster.lists() {
            let (jobs, room) = (list.lock(scheduler), most - unended.len());
            unended
                .extend(jobs.ids.iter().copied().filter(|&id| !scheduler.has_ended(id)).take(room));
        }
        unended
    }
}

impl Spawner {
    /// An empty group.
    pub fn group(&self) -> Group {
        Group::new(self, false)
    }
}

impl Group {
    pub(crate) fn new(spawner: &Spawner, keeps_a_panic: bool) -> Self {
        let seat = spawner.scheduler().seat();
        Self(Arc::new(Shared {
            spawner: Spawner::of(&seat),
            roster: Roster::new(&seat),
            hungry: AtomicBool::new(false),
            cancellations: AtomicU32::new(0),
            spare_plan: Mutex::new(None),
            first_panic: keeps_a_panic.then(Mutex::default),
        }))
    }

    /// Begins a job in this group.
    #[inline(always)]
    pub fn job(&self, name: &'static str) -> JobBuilder<'_, 'static> {
        JobBuilder::new(self.spawner(), Some(self), Guard::NONE, name)
    }

    /// Begins a batch of jobs in this group.
    pub fn batch(&self, name: &'static str) -> Batch<'_, 'static> {
        Batch::new(self, self.job(name), name)
    }

    /// Blocks until every job in the group has ended, those that they add included. Meanwhile this
    /// thread helps with them, as in [`Job::wait`](crate::Job::wait).
    pub fn wait(&self) {
        self.wait_within(None).expect("a wait without a timeout does not time out");
    }

    /// Blocks until every job in the group has ended or `timeout` passes. Only a worker helps
    /// meanwhile, and it finishes any job or batch that it starts.
    ///
    /// # Errors
    /// [`TimedOut`] if a job is left. The jobs carry on.
    pub fn wait_timeout(&self, timeout: Duration) -> Result<(), TimedOut> {
        self.wait_within(Some(timeout))
    }

    /// Whether every job in the group has ended. It neither waits for a job nor runs one.
    pub fn is_finished(&self) -> bool {
        self.exhaust(|_| Err(TimedOut)).is_ok()
    }

    /// Cancels each job of the group that has not started, those in batches included.
    pub fn cancel(&self) {
        self.0.cancellations.fetch_add(1, Relaxed);
        let seat = self.spawner().scheduler().seat();
        seat.scheduler.signal.stir();
        for list in self.0.roster.lists() {
            // Copied, as a cancel can run the waker of a task.
            let ids = Ids::from_iter(list.lock(seat.scheduler).ids.iter().copied());
            // Latest first, so that a dependent is cancelled before it can be skipped.
            ids.iter().rev().for_each(|&id| _ = seat.cancel(id));
        }
        self.spawner().drain_if_closed();
    }

    fn wait_within(&self, timeout: Option<Duration>) -> Result<(), TimedOut> {
        let (waiter, hungry) = (Waiter::new(self.spawner(), timeout, self.key()), &self.0.hungry);
        self.exhaust(|ids| {
            // Latest first, as the workers take the oldest. Failing that the oldest, in the order in which
            // each may make the next ready.
            let ((oldest, latest), help) =
                (ids.split_at(ids.len() / 2), |id: &&Id| waiter.help(**id));
            if latest.iter().rev().filter(help).count() > 0
                || oldest.iter().filter(help).count() > 0
            {
                return Ok(());
            }
            // On becoming hungry, look once more: a job that is added after that look sees the flag.
            if waiter.helps && !hungry.load(Relaxed) {
                hungry.swap(true, Relaxed);
                fence_after_update();
                return Ok(());
            }
            waiter.wait(ids[0], &Members { group: self, helps: waiter.helps })
        })
    }

    /// Calls `spawn`, which adds jobs that borrow, and waits for them. Nothing unwinds out of this.
    pub(crate) fn wait_for_borrowers<R>(&self, spawn: impl FnOnce() -> R) -> R {
        let guard = NoUnwinding;
        let result = spawn();
        self.wait();
        guard.disarm();
        result
    }

    /// Shows `advance` the oldest and the latest jobs, the first of them unended, until all have ended.
    ///
    /// A job may add to a list that was just seen empty and then end. So this stops only after a pass that
    /// finds every list empty, if nothing has been added since.
    fn exhaust(&self, advance: impl Fn(&[Id]) -> Result<(), TimedOut>) -> Result<(), TimedOut> {
        let (scheduler, mut chunk) = (self.spawner().scheduler(), [Id(0); CHUNK]);
        loop {
            let (mut count, mut seen) = (0, 0);
            for list in self.0.roster.lists() {
                let mut jobs = list.lock(scheduler);
                seen += jobs.moved;
                let ids = &mut jobs.ids;
                while ids.pop_front_if(|id| scheduler.has_ended(*id)).is_some() {}
                while ids.pop_back_if(|id| scheduler.has_ended(*id)).is_some() {}
                let oldest = ids.len().min(CHUNK / 2);
                let latest = oldest.max(ids.len().saturating_sub(CHUNK / 2));
                let ends = ids.range(..oldest).chain(ids.range(latest..));
                count += chunk[count..].iter_mut().zip(ends).map(|(to, id)| *to = *id).count();
                if count == CHUNK {
                    break;
                }
            }
            if count > 0 {
                advance(&chunk[..count])?;
            } else if self.0.roster.added() == seen {
                return Ok(());
            }
        }
    }

    #[inline]
    pub(crate) fn spawner(&self) -> &Spawner {
        &self.0.spawner
    }

    #[inline]
    pub(crate) fn key(&self) -> GroupKey {
        self.0.roster.key
    }

    /// Adds a job. The caller must then fence, and [tell the waiters](Self::tell_waiters).
    #[inline]
    pub(crate) fn add(&self, seat: &Seat<'_>, id: Id) {
        self.0.roster.add(seat, id);
    }

    #[inline]
    pub(crate) fn tell_waiters(&self) {
        if self.0.hungry.load(Relaxed) && self.0.hungry.swap(false, Relaxed) {
            self.spawner().scheduler().wake_threads(Key::Group(self.key()));
        }
    }

    #[inline]
    pub(crate) fn cancellations(&self) -> u32 {
        self.0.cancellations.load(Relaxed)
    }

    pub(crate) fn swap_spare_plan(&self, plan: Option<Arc<Plan>>) -> Option<Arc<Plan>> {
        std::mem::replace(&mut lock(&self.0.spare_plan), plan)
    }

    /// Keeps a scope's first panic for the scope. Gives back a payload with the same message.
    #[cold]
    pub(crate) fn keep_first(&self, panic: Panic) -> Panic {
        let first = self.0.first_panic.as_ref().map(lock).filter(|first| first.is_none());
        let Some(mut first) = first else { return panic };
        let message = Box::new(message_of(&*panic).to_string());
        *first = Some(panic);
        message
    }

    pub(crate) fn take_first_panic(&self) -> Option<Panic> {
        lock(self.0.first_panic.as_ref()?).take()
    }
}

impl fmt::Debug for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Group").finish_non_exhaustive()
    }
}
