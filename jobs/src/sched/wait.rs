//! Waiting for jobs, and helping with nothing but those and what they depend on.

use std::sync::PoisonError;
use std::time::{Duration, Instant};

use smallvec::SmallVec;

use super::{Id, Phase, Record, Scheduler, State};
use crate::sync::{Acquire, lock, pause, thread, with_stack};
use crate::{Context, Spawner, TimedOut};

/// Looks at a running job before sleeping on it: some tens of microseconds in all.
const SPINS: u32 = if cfg!(test) { 0 } else { 256 };

pub(crate) struct Waiter<'a> {
    context: Context<'a>,
    deadline: Option<Instant>,
    pub helps: bool,
}

impl Scheduler {
    /// Makes every sleeping waiter look again.
    #[cold]
    pub fn wake_waiters(&self) {
        let (sleepers, woken) = &*self.waiters;
        if *lock(sleepers) > 0 {
            woken.notify_all();
        }
    }
}

impl<'a> Waiter<'a> {
    pub fn new(spawner: &'a Spawner, timeout: Option<Duration>) -> Self {
        let context = Context::new(spawner, false);
        // A job may take any time, so a thread with a timeout leaves it to the workers. A worker
        // cannot: it may be the only one.
        let helps = timeout.is_none() || context.worker().is_some();
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        Self { context, deadline, helps }
    }

    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn can_run(&self, state: State) -> bool {
        self.helps && state.phase() == Phase::Ready && state.band() != State::PROMISED
    }

    /// Runs the job `id` if it is ready, and says whether it did.
    #[inline]
    pub fn help(&self, id: Id) -> bool {
        let allowed = |state| self.can_run(state) && !self.is_late();
        let Some(job) = self.context.seat.scheduler.claim(id, allowed) else { return false };
        with_stack(|| self.context.run(job));
        self.context.spawner().drain_if_closed();
        true
    }

    /// Returns once `target` has ended, or once there is nothing to help with and `distracted` holds.
    /// Whoever makes that hold calls [`Scheduler::wake_waiters`].
    ///
    /// It follows watches down from `target` to a job that is ready, and runs it; or to one that is
    /// running elsewhere, and sleeps on that. Either way the next step up can then be taken.
    pub fn wait(&self, target: Id, distracted: impl Fn() -> bool) -> Result<(), TimedOut> {
        let mut path = SmallVec::<[Id; 16]>::from_slice(&[target]);
        let mut spins = SPINS;
        while let Some(&id) = path.last() {
            let record = &self.context.seat.scheduler.records[id.index()];
            let state = record.state();
            if state.is_past(id) || self.help(id) {
                path.pop();
                spins = SPINS;
            } else if self.is_late() {
                return Err(TimedOut);
            } else if self.helps && state.phase() == Phase::Waiting {
                match self.watched_by(id, record) {
                    Some(dependency) => path.push(dependency),
                    // The thread that ended the dependency is about to move the watch on.
                    None => thread::yield_now(),
                }
            } else if distracted() {
                break;
            } else if spins > 0 {
                spins -= 1;
                pause();
            } else {
                self.sleep_on(id, record, &distracted);
            }
        }
        Ok(())
    }

    /// The unended dependency that the job `id` watches.
    fn watched_by(&self, id: Id, record: &Record) -> Option<Id> {
        let position = (record.unchecked.load(Acquire) & !Record::DOOMED).checked_sub(1)?;
        let dependency = record.edge(position)?;
        let unended =
            record.state().is_of(id) && !self.context.seat.scheduler.has_ended(dependency);
        unended.then_some(dependency)
    }

    /// Sleeps until the job `id` ends, the deadline passes, or for no reason.
    fn sleep_on(&self, id: Id, record: &Record, distracted: impl Fn() -> bool) {
        let (sleepers, woken) = &*self.context.seat.scheduler.waiters;
        // Held from before the flag is set until asleep, and a waker takes it before it notifies.
        let mut sleepers = lock(sleepers);
        let flag = |state: State| {
            (!state.is_past(id) && !self.can_run(state)).then(|| state.with(State::AWAITED))
        };
        if distracted() || record.update(flag).is_err() {
            return;
        }
        *sleepers += 1;
        let left = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        sleepers = match left {
            Some(left) => {
                woken.wait_timeout(sleepers, left).unwrap_or_else(PoisonError::into_inner).0
            }
            None => woken.wait(sleepers).unwrap_or_else(PoisonError::into_inner),
        };
        *sleepers -= 1;
    }
}
