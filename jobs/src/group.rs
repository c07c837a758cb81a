//! Jobs that are waited for together.

use std::any::Any;
use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crossbeam_utils::CachePadded;
use smallvec::SmallVec;

use crate::batch::Plan;
use crate::sched::{Id, Seat, Waiter, message_of};
use crate::scope::Guard;
use crate::sync::{AtomicBool, AtomicU32, Mutex, Relaxed, lock};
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
    /// One for each lane. A job that ends touches none of them.
    rolls: Box<[CachePadded<Mutex<Roll>>]>,
    /// A waiter has nothing to help with, and wants to hear of the next job.
    hungry: AtomicBool,
    /// How often the group has been cancelled.
    cancellations: AtomicU32,
    /// The latest batch, whose memory the next one uses if it is free by then.
    spare_plan: Mutex<Option<Arc<Plan>>>,
    /// For the group of a scope.
    first_panic: Option<Mutex<Option<Panic>>>,
}

#[derive(Default)]
struct Roll {
    /// Every job that has not ended, and some that have.
    jobs: VecDeque<Id>,
    /// How many were ever added.
    added: u64,
    /// For the handles of this lane's jobs, so that lanes share no reference count.
    spawner: Option<Spawner>,
}

impl Spawner {
    /// An empty group.
    pub fn group(&self) -> Group {
        Group::new(self, false)
    }
}

impl Group {
    pub(crate) fn new(spawner: &Spawner, keeps_a_panic: bool) -> Self {
        Self(Arc::new(Shared {
            spawner: spawner.clone(),
            rolls: spawner.scheduler().lanes.iter().map(|_| CachePadded::default()).collect(),
            hungry: AtomicBool::new(false),
            cancellations: AtomicU32::new(0),
            spare_plan: Mutex::new(None),
            first_panic: keeps_a_panic.then(Mutex::default),
        }))
    }

    /// Begins a job in this group.
    #[inline]
    pub fn job(&self, name: &'static str) -> JobBuilder<'_, 'static> {
        JobBuilder::new(self.spawner(), Some(self), Guard::NONE, name)
    }

    /// Begins a batch of jobs in this group.
    pub fn batch(&self, name: &'static str) -> Batch<'_, 'static> {
        Batch::new(self, self.job(name), name)
    }

    /// Blocks until every job in the group has ended, those that they add included. Meanwhile this
    /// thread runs those jobs and what they depend on, and nothing else.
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
        for roll in &self.0.rolls {
            // Latest first, so that a dependent is cancelled before it can be skipped.
            lock(roll).jobs.iter().rev().for_each(|&id| _ = seat.cancel(id));
        }
        self.spawner().drain_if_closed();
    }

    fn wait_within(&self, timeout: Option<Duration>) -> Result<(), TimedOut> {
        let (waiter, hungry) = (Waiter::new(self.spawner(), timeout), &self.0.hungry);
        self.exhaust(|ids| {
            // Latest first, as the workers take the oldest.
            if ids.iter().rev().filter(|&&id| waiter.help(id)).count() > 0 {
                return Ok(());
            }
            // On becoming hungry, look once more: a job that is added after that look sees the flag.
            if waiter.helps && !hungry.swap(true, Relaxed) {
                return Ok(());
            }
            waiter.wait(ids[0], || self.members(), || waiter.helps && !hungry.load(Relaxed))
        })
    }

    /// Every job that has not ended, and some that have.
    fn members(&self) -> SmallVec<[Id; 16]> {
        let mut members = SmallVec::new();
        self.0.rolls.iter().for_each(|roll| members.extend(lock(roll).jobs.iter().copied()));
        members
    }

    /// Shows `advance` the oldest and the latest jobs, the first of them unended, until all have ended.
    ///
    /// A job may add to a roll that was just seen empty and then end, so this stops only after two
    /// passes that find every roll empty, with nothing added between them.
    fn exhaust(&self, advance: impl Fn(&[Id]) -> Result<(), TimedOut>) -> Result<(), TimedOut> {
        let scheduler = self.spawner().scheduler();
        let (mut chunk, mut last_added) = ([Id(0); CHUNK], None);
        loop {
            let (mut count, mut added) = (0, 0);
            for roll in &self.0.rolls {
                let mut roll = lock(roll);
                while roll.jobs.pop_front_if(|id| scheduler.has_ended(*id)).is_some() {}
                while roll.jobs.pop_back_if(|id| scheduler.has_ended(*id)).is_some() {}
                let oldest = roll.jobs.len().min(CHUNK / 2);
                let latest = oldest.max(roll.jobs.len().saturating_sub(CHUNK / 2));
                let ends = roll.jobs.range(..oldest).chain(roll.jobs.range(latest..));
                count += chunk[count..].iter_mut().zip(ends).map(|(to, id)| *to = *id).count();
                added += roll.added;
            }
            if count > 0 {
                last_added = None;
                advance(&chunk[..count])?;
            } else if last_added.replace(added) == Some(added) {
                return Ok(());
            }
        }
    }

    #[inline]
    pub(crate) fn spawner(&self) -> &Spawner {
        &self.0.spawner
    }

    /// Adds a job, and gives the spawner for its handle.
    pub(crate) fn enrol(&self, seat: Seat<'_>, id: Id) -> Spawner {
        let mut roll = lock(&self.0.rolls[seat.lane_index]);
        let Roll { jobs, added, spawner } = &mut *roll;
        if jobs.len() == jobs.capacity() {
            jobs.retain(|&id| !seat.scheduler.has_ended(id));
            jobs.reserve(jobs.len());
        }
        jobs.push_back(id);
        *added += 1;
        let spawner = spawner.get_or_insert_with(|| self.spawner().apart()).clone();
        drop(roll);
        if self.0.hungry.load(Relaxed) && self.0.hungry.swap(false, Relaxed) {
            seat.scheduler.wake_waiters();
        }
        spawner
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
