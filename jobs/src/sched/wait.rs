//! Waiting for jobs, and helping with nothing but those and what they depend on.

use std::collections::HashSet;
use std::sync::PoisonError;
use std::time::{Duration, Instant};

use smallvec::SmallVec;

use super::{Id, Phase, Record, Scheduler, State};
use crate::sync::{Acquire, MutexGuard, lock, pause, thread, with_stack};
use crate::{Context, Spawner, TimedOut};

/// Looks at a running job before sleeping on it: some tens of microseconds in all.
const SPINS: u32 = if cfg!(test) { 0 } else { 256 };

/// How long a helper sleeps on a running job before it suspects that job of waiting for other work.
/// A model must not depend on the clock.
const NAP: Duration = if cfg!(test) { Duration::MAX } else { Duration::from_millis(100) };

/// After a cancel a waiter checks its path again, but no more than this many jobs of it for each step
/// that it has taken. So cancels elsewhere cannot make the wait for a long chain quadratic.
const CHECKS_PER_STEP: usize = 64;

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
        self.context.seat.scheduler.as_helper(|| with_stack(|| self.context.run(job)));
        self.context.spawner().drain_if_closed();
        true
    }

    /// Returns once `target` has ended, or once there is nothing to help with and `distracted` holds.
    /// Whoever makes that hold calls [`Scheduler::wake_waiters`].
    ///
    /// It follows watches down from `target` to a job that is ready, and runs it; or to one that is
    /// running elsewhere, and sleeps on that. Either way the next step up can then be taken.
    ///
    /// If that way ends at a promise or a slow job, it turns to all else that the `wanted` jobs need.
    /// `target` is one of them.
    pub fn wait<W: AsRef<[Id]>>(
        &self,
        target: Id,
        wanted: impl Fn() -> W,
        distracted: impl Fn() -> bool,
    ) -> Result<(), TimedOut> {
        let mut path = SmallVec::<[Id; 16]>::from_slice(&[target]);
        let (mut spins, mut slow) = (SPINS, None);
        let scheduler = self.context.seat.scheduler;
        let (mut cuts, mut steps) = (self.cuts(), 0);
        while let Some(&id) = path.last() {
            let must_wake = || distracted() || self.cuts() != cuts;
            steps += 1;
            let record = &scheduler.records[id.index()];
            let state = record.state();
            if id != target && !self.is_waiting(target) {
                path.truncate(1);
            } else if self.cuts() != cuts && (spins == 0 || steps * CHECKS_PER_STEP >= path.len()) {
                (cuts, steps) = (self.cuts(), 0);
                let waiting = path.iter().take_while(|&&id| self.is_waiting(id)).count();
                path.truncate(waiting + 1);
            } else if state.is_past(id) || self.help(id) {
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
            } else if !self.helps {
                self.sleep_on(id, record, None, must_wake);
            } else if state.band() != State::PROMISED
                && let Some(nap) = nap_left(&mut slow, id)
            {
                self.sleep_on(id, record, Some(nap), must_wake);
            } else if id == target && wanted().as_ref() == [id] {
                self.sleep_on(id, record, None, must_wake);
            } else {
                self.help_widely(id, target, wanted().as_ref(), must_wake);
            }
        }
        Ok(())
    }

    fn cuts(&self) -> u32 {
        self.context.seat.scheduler.cuts.load(Acquire)
    }

    /// A job that is cancelled stops waiting, whatever its dependencies do.
    fn is_waiting(&self, id: Id) -> bool {
        let state = self.context.seat.scheduler.records[id.index()].state();
        state.is_of(id) && state.phase() == Phase::Waiting
    }

    /// The unended dependency that the job `id` watches.
    fn watched_by(&self, id: Id, record: &Record) -> Option<Id> {
        let position = (record.unchecked.load(Acquire) & !Record::DOOMED).checked_sub(1)?;
        let dependency = record.edge(position)?;
        let unended =
            record.state().is_of(id) && !self.context.seat.scheduler.has_ended(dependency);
        unended.then_some(dependency)
    }

    /// Sleeps until the job `id` ends, the deadline passes, `nap` is over, or for no reason.
    fn sleep_on(
        &self,
        id: Id,
        record: &Record,
        nap: Option<Duration>,
        distracted: impl Fn() -> bool,
    ) {
        let sleepers = lock(&self.context.seat.scheduler.waiters.0);
        let flag = |state: State| {
            (!state.is_past(id) && !self.can_run(state)).then(|| state.with(State::AWAITED))
        };
        if !distracted() && record.update(flag).is_ok() {
            self.sleep(sleepers, nap);
        }
    }

    /// Runs what it can of `wanted` and of all that they depend on. If none of those is ready, it
    /// sleeps until one is or ends, unless `obstacle` or `target` has ended.
    #[cold]
    fn help_widely(&self, obstacle: Id, target: Id, wanted: &[Id], distracted: impl Fn() -> bool) {
        let scheduler = self.context.seat.scheduler;
        let sleepers = lock(&scheduler.waiters.0);
        let cuts = self.cuts();
        let (mut seen, mut order, mut any_ready) = (HashSet::new(), Vec::new(), false);
        // A job is met again, as `true`, after its dependencies. So one pass runs a whole chain.
        let mut stack: Vec<_> = wanted.iter().chain([&obstacle]).map(|&id| (id, false)).collect();
        while let Some((id, is_expanded)) = stack.pop() {
            if is_expanded {
                order.push(id);
                continue;
            }
            let record = &scheduler.records[id.index()];
            let flag = |state: State| (!state.is_past(id)).then(|| state.with(State::AWAITED));
            let Some(Ok(state)) = seen.insert(id).then(|| record.update(flag)) else { continue };
            any_ready |= self.can_run(state);
            stack.push((id, true));
            if state.phase() == Phase::Waiting {
                let edges = (0..record.edge_count.load(Acquire)).map_while(|at| record.edge(at));
                stack.extend(edges.take_while(|_| record.state().is_of(id)).map(|id| (id, false)));
            }
        }
        if any_ready {
            drop(sleepers);
            let mut steps = 0;
            for &id in &order {
                steps += usize::from(self.help(id));
                // After a cancel, the rest may no longer be wanted.
                if steps * CHECKS_PER_STEP >= order.len() && self.cuts() != cuts {
                    break;
                }
            }
        } else if !distracted() && !scheduler.has_ended(obstacle) && !scheduler.has_ended(target) {
            self.sleep(sleepers, None);
        }
    }

    /// `sleepers` is held from before any flag is set, and a waker takes it before it notifies.
    fn sleep(&self, mut sleepers: MutexGuard<'_, usize>, nap: Option<Duration>) {
        let woken = &self.context.seat.scheduler.waiters.1;
        *sleepers += 1;
        let left = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        sleepers = match left.into_iter().chain(nap).min() {
            Some(left) => {
                woken.wait_timeout(sleepers, left).unwrap_or_else(PoisonError::into_inner).0
            }
            None => woken.wait(sleepers).unwrap_or_else(PoisonError::into_inner),
        };
        *sleepers -= 1;
    }
}

/// What remains of the [`NAP`] on the job `id`. `slow` keeps its start, as sleepers often wake early.
fn nap_left(slow: &mut Option<(Id, Instant)>, id: Id) -> Option<Duration> {
    slow.take_if(|(other, _)| *other != id);
    NAP.checked_sub(slow.get_or_insert_with(|| (id, Instant::now())).1.elapsed())
}
