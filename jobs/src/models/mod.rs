//! Loom models. In this crate's unit tests `sync` is loom's, so each model drives the shipped code
//! through the interleavings and the stale reads that the C++ memory model allows.
//!
//! A lost wake-up shows as a deadlock, and a missing ordering as a race on a [`Probe`] or a payload.

mod batches;
mod forks;
mod groups;
mod handles;
mod jobs;
mod marks;
mod thread_queues;

use std::sync::Arc;

use loom::cell::UnsafeCell;
use loom::sync::Notify;
use loom::thread;

use crate::sched::{Id, Scheduler};
use crate::store::Queue;
use crate::{Context, Job, JobId, Outcome, Pool, Priority, SlotMap, SpawnError, Spawner};

/// The band of a job with the default priority.
const NORMAL: usize = Priority::Normal as usize;

/// Explores the schedules with at most so many preemptions, unless `LOOM_MAX_PREEMPTIONS` is set.
///
/// Loom prunes by each atomic's last access alone, and so can miss the schedules in which a new thread
/// gets far ahead. Each model is therefore explored from both sides.
fn model(preemptions: usize, body: fn(Start)) {
    for start in [Start::ParentFirst, Start::ChildFirst] {
        let mut builder = loom::model::Builder::new();
        builder.preemption_bound.get_or_insert(preemptions);
        builder.max_branches = 20_000;
        builder.check(move || Start::ParentFirst.spawn(move || body(start)).join().unwrap());
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Start {
    ParentFirst,
    ChildFirst,
}

impl Start {
    fn let_go<T>(self, started: T) -> T {
        (self == Self::ChildFirst).then(thread::yield_now);
        started
    }

    fn spawn<R: Send + 'static>(
        self,
        body: impl FnOnce() -> R + Send + 'static,
    ) -> thread::JoinHandle<R> {
        // Loom's default stack is too small for a scheduler.
        self.let_go(thread::Builder::new().stack_size(1 << 15).spawn(body).unwrap())
    }

    fn pool(self, workers: usize) -> Pool {
        let pool = Pool::builder().workers(workers).capacity(4).build().unwrap();
        (1..workers).for_each(|_| self.let_go(()));
        self.let_go(pool)
    }

    /// A pool whose workers have gone to sleep, by one schedule only.
    fn sleeping_pool(workers: usize) -> Pool {
        loom::stop_exploring();
        let pool = Self::ChildFirst.pool(workers);
        loom::explore();
        pool
    }
}

/// Plain memory: loom fails the model if two accesses to it are not ordered.
#[derive(Clone, Default)]
struct Probe(Arc<Unsynchronised>);

#[derive(Default)]
struct Unsynchronised(UnsafeCell<u32>);

// SAFETY: loom runs one thread at a time, and reports what would have been a race.
unsafe impl Sync for Unsynchronised {}

impl Probe {
    fn bump(&self) -> u32 {
        // SAFETY: see `Unsynchronised`.
        self.0.0.with_mut(|count| unsafe { count.replace(*count + 1) })
    }

    fn get(&self) -> u32 {
        // SAFETY: see `Unsynchronised`.
        self.0.0.with(|count| unsafe { *count })
    }
}

/// Bumps its probe when dropped.
struct Token(Probe);

impl Drop for Token {
    fn drop(&mut self) {
        self.0.bump();
    }
}

/// A scheduler whose jobs are run only by those who wait for them.
fn unmanned(capacity: u32) -> Spawner {
    Spawner { shared: Scheduler::start(1, capacity) }
}

/// Runs `job` if it is ready and goes on to a dependent, as a worker does.
fn run(spawner: &Spawner, job: JobId) {
    if let Some(claim) = spawner.scheduler().claim(job.id, |_| true) {
        Context::new(spawner, true).run(claim);
    }
}

/// Setting a mark has a fence of its own, which would hide the lack of the one that follows a push.
fn mark_own_lane(spawner: &Spawner) {
    let seat = spawner.scheduler().seat();
    seat.scheduler.signal.announce(NORMAL, seat.lane.bit());
}
