//! What a waiter does when the job at the end of its path, the *obstacle*, is not one that it can run.
//!
//! It sleeps until that job ends. But the obstacle may itself be waiting for work that no worker is free
//! to do. So behind a promise or a slow job, a waiter also walks every edge of all that it waits for, and
//! runs what is ready. If those jobs are few, it listens to them all. If they are many, listening would
//! cost the threads that end them too much, and it walks again from time to time.

use std::cell::Cell;
use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::{CHECKS_PER_STEP, Ids, Waiter, Wanted};
use crate::sched::{GroupKey, Id, Phase, State};
use crate::sync::Relaxed;

/// The most jobs that a waiter listens to.
const FEW: usize = 64;

/// A running obstacle is slow after this long. No nap is longer either.
const SLOW: Duration = Duration::from_millis(100);

/// The shortest nap behind a running job, whose descendants may come at any time.
const SHORT_NAP: Duration = Duration::from_micros(50);

/// The shortest nap behind a promise, and how long one must hold a waiter up before it walks many jobs.
const LONG_NAP: Duration = Duration::from_millis(1);

/// After a walk over many jobs, a waiter that is not needed rests this many times as long as it took.
const REST_PER_WALK: u32 = 16;

/// What a waiter remembers from one sleep to the next.
#[derive(Default)]
pub(super) struct Blocked {
    /// The obstacle, and when the waiter first slept on it.
    since: Cell<Option<(Id, Instant)>>,
    /// The earliest time for the next walk, once the jobs are known to be many.
    next_walk: Cell<Option<Instant>>,
    /// The last such walk ran a job that no worker was free for.
    is_needed: Cell<bool>,
    /// The thread is a worker, and is counted as blocked.
    is_counted: Cell<bool>,
}

impl Drop for Waiter<'_> {
    #[inline]
    fn drop(&mut self) {
        self.unblock();
    }
}

impl Waiter<'_> {
    #[inline]
    pub(super) fn unblock(&self) {
        if self.blocked.is_counted.replace(false) {
            self.scheduler().blocked_workers.fetch_sub(1, Relaxed);
        }
    }

    /// Runs something, or sleeps for a while. `state` is that of the obstacle.
    #[cold]
    pub(super) fn block(&self, path: &mut Ids, state: State, wanted: &dyn Wanted) {
        let Some(&obstacle) = path.last() else { return };
        if !self.helps {
            return self.sleep(path, &[], wanted, None);
        }
        if self.context.worker().is_some() && !self.blocked.is_counted.replace(true) {
            self.scheduler().blocked_workers.fetch_add(1, Relaxed);
        }
        let (waited, is_running) = (self.time_behind(obstacle), state.phase() == Phase::Running);
        let mut others = Vec::new();
        if !is_running || waited >= SLOW {
            if self.blocked.next_walk.get().is_none() {
                others = self.walk(&wanted.unended(FEW + 1), FEW + 1);
                if others.len() > FEW {
                    others.clear();
                    self.blocked.next_walk.set(Some(Instant::now()));
                }
            }
            let has_run = match self.blocked.next_walk.get() {
                None => self.help_in_order(&others) || self.help_blocked_pool(obstacle),
                Some(next)
                    if self.blocked.is_needed.get()
                        || waited >= LONG_NAP && Instant::now() >= next =>
                {
                    self.help_with_many(wanted) || self.help_blocked_pool(obstacle)
                }
                Some(_) => false,
            };
            if has_run {
                return;
            }
        }
        let nap = (waited / 2).clamp(if is_running { SHORT_NAP } else { LONG_NAP }, SLOW);
        self.sleep(path, &others, wanted, Some(nap));
    }

    fn time_behind(&self, obstacle: Id) -> Duration {
        match self.blocked.since.get() {
            // A model must not depend on the clock.
            Some((id, since)) if id == obstacle && !cfg!(test) => since.elapsed(),
            _ => {
                self.blocked.since.set(Some((obstacle, Instant::now())));
                Duration::ZERO
            }
        }
    }

    /// The unended jobs among `roots` and all that they depend on, each after its dependencies. So one pass
    /// runs a whole chain. It stops once it has found `most`.
    fn walk(&self, roots: &[Id], most: usize) -> Vec<Id> {
        let (mut seen, mut order) = (HashSet::new(), Vec::new());
        // A job is met again, as `true`, after its dependencies.
        let mut stack: Vec<_> = roots.iter().map(|&id| (id, false)).collect();
        while let Some((id, is_expanded)) = stack.pop() {
            let record = &self.scheduler().records[id.index()];
            let state = record.state();
            if is_expanded {
                order.push(id);
            } else if !state.is_past(id) && seen.insert(id) {
                if seen.len() == most {
                    return seen.into_iter().collect();
                }
                stack.push((id, true));
                if state.phase() == Phase::Waiting {
                    let edges = record.unchecked_edges().take_while(|_| record.state().is_of(id));
                    stack.extend(edges.map(|id| (id, false)));
                }
            }
        }
        order
    }

    /// Runs those of `jobs` that are ready, and says whether there was one.
    fn help_in_order(&self, jobs: &[Id]) -> bool {
        let (cuts, mut steps) = (self.cuts(), 0);
        for &id in jobs {
            steps += usize::from(self.help(id));
            // After a cancel, the rest may no longer be wanted.
            if steps * CHECKS_PER_STEP >= jobs.len() && self.cuts() != cuts {
                break;
            }
        }
        steps > 0
    }

    /// Walks all of many jobs, and says whether it ran one.
    fn help_with_many(&self, wanted: &dyn Wanted) -> bool {
        let (start, is_alone) = (Instant::now(), self.is_pool_blocked());
        let jobs = self.walk(&wanted.unended(usize::MAX), usize::MAX);
        self.blocked.next_walk.set(Some(start + REST_PER_WALK * start.elapsed()));
        let has_run = self.help_in_order(&jobs);
        self.blocked.is_needed.set(has_run && is_alone);
        has_run
    }

    /// Whether this is a worker, and every worker is blocked.
    fn is_pool_blocked(&self) -> bool {
        let scheduler = self.scheduler();
        self.blocked.is_counted.get()
            && scheduler.blocked_workers.load(Relaxed) as usize >= scheduler.workers
    }

    /// If every worker is blocked, nothing that is queued will run, though it may be what keeps a promise.
    /// So a worker then runs the batches that its own jobs have submitted, and what those depend on.
    fn help_blocked_pool(&self, obstacle: Id) -> bool {
        let scheduler = self.scheduler();
        if !self.is_pool_blocked() {
            return false;
        }
        let (first_runners, groups) = self.context.seat.own_batches();
        if groups.is_empty() {
            return false;
        }
        let mut jobs = self.walk(&first_runners, usize::MAX);
        jobs.extend(scheduler.queued_runners(&groups));
        let still_needed = jobs.into_iter().take_while(|_| !scheduler.has_ended(obstacle));
        still_needed.filter(|&id| self.help(id)).count() > 0
    }

    /// Sleeps until a job of `path` or of `others` is ready, is cancelled or ends, the waiter is distracted,
    /// its deadline passes, `nap` is over, or for no reason.
    fn sleep(&self, path: &mut Ids, others: &[Id], wanted: &dyn Wanted, nap: Option<Duration>) {
        let (scheduler, lane) = (self.scheduler(), self.context.seat.lane);
        let Some((&obstacle, above)) = path.split_last() else { return };
        let listen = |id: Id| {
            let can_run = |state| self.can_run(&scheduler.records[id.index()], state);
            scheduler.listen(id, lane).map(|state| can_run(state) && !self.lacks_stack.get())
        };
        // A cancel further down a long path is noticed after the nap.
        let is_waiting = |&id: &Id| {
            scheduler.listen(id, lane).is_some_and(|state| state.phase() == Phase::Waiting)
        };
        if !above.iter().take(FEW).all(is_waiting) {
            return self.cut(path);
        }
        if listen(obstacle) != Some(false) || others.iter().any(|&id| listen(id) == Some(true)) {
            return;
        }
        let group = Some(self.group).filter(|&group| self.helps && group != GroupKey::NONE);
        group.inspect(|&key| scheduler.wakers.listen_to_group(key, lane));
        if !wanted.is_distracted() {
            let left = self.deadline.map(|end| end.saturating_duration_since(Instant::now()));
            lane.parker.park(left.into_iter().chain(nap).min());
        }
        group.inspect(|&key| scheduler.wakers.stop_listening_to_group(key, lane));
    }
}
