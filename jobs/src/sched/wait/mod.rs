//! Waiting for jobs, and helping with nothing but those, what they depend on and what they spawn.

mod blocked;

use std::cell::Cell;
use std::time::{Duration, Instant};

use smallvec::SmallVec;

use super::descendants::Children;
use super::graph::Claim;
use super::{GroupKey, Id, Phase, Record, Scheduler, State};
use crate::sync::{Acquire, pause, thread};
use crate::{Context, Priority, Spawner, TimedOut, stack};

pub(crate) type Ids = SmallVec<[Id; 16]>;

/// Looks at a running job before sleeping on it: some tens of microseconds in all.
const SPINS: u32 = if cfg!(test) { 0 } else { 256 };

/// Of those looks, one in so many is also a search for the job's descendants.
const SPINS_PER_SEARCH: u32 = 8;

/// After a cancel a waiter checks its path again, but no more than this many jobs of it for each step
/// that it has taken. So cancels elsewhere cannot make the wait for a long chain quadratic.
const CHECKS_PER_STEP: usize = 64;

/// All that a wait is for, of which a [`Waiter`] pursues one job at a time.
pub(crate) trait Wanted {
    /// Whether the waiter should return, once it has nothing to help with.
    fn is_distracted(&self) -> bool;

    /// Up to `most` of the jobs that have not ended.
    fn unended(&self, most: usize) -> Ids;
}

/// A wait for one job, which is over as soon as that is cancelled.
struct OneJob<'a>(Id, &'a Record);

impl Wanted for OneJob<'_> {
    fn is_distracted(&self) -> bool {
        let state = self.1.state();
        state.is_past(self.0) || state.has(State::CANCELLED)
    }

    fn unended(&self, _most: usize) -> Ids {
        Ids::from_slice(&[self.0])
    }
}

pub(crate) struct Waiter<'a> {
    context: Context<'a>,
    deadline: Option<Instant>,
    /// The group that it waits for, which wakes its listeners when it distracts them.
    group: GroupKey,
    pub helps: bool,
    /// Which children of a job that runs elsewhere it helps with.
    children: Children,
    /// The thread's stack is large enough for a job as it is.
    has_room: bool,
    /// There was no memory for a larger one at the last try.
    lacks_stack: Cell<bool>,
    blocked: blocked::Blocked,
}

impl<'a> Waiter<'a> {
    #[inline]
    pub fn new(spawner: &'a Spawner, timeout: Option<Duration>, group: GroupKey) -> Self {
        let mut context = Context::new(spawner, false);
        if timeout.is_none() {
            context.goes_on_within = group;
        }
        // A job may take any time, so a thread with a timeout leaves it to the workers. A worker
        // cannot: it may be the only one.
        let helps = timeout.is_none() || context.worker().is_some();
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let has_room = helps && stack::has_room(stack::ROOM);
        let (lacks_stack, blocked) = Default::default();
        // A child with a handle may outlive its parent. A thread from outside is not held up by that.
        let children = if context.worker().is_some() { Children::Kept } else { Children::Joined };
        Self { context, deadline, group, helps, children, has_room, lacks_stack, blocked }
    }

    /// A waiter for the half of a join that was stolen. It leaves that half's background work alone.
    pub(super) fn for_fork(spawner: &'a Spawner) -> Self {
        let mut waiter = Self::new(spawner, None, GroupKey::NONE);
        waiter.children = Children::Joined;
        waiter
    }

    #[inline]
    fn scheduler(&self) -> &'a Scheduler {
        self.context.seat.scheduler
    }

    #[inline]
    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    #[inline]
    fn can_run(&self, record: &Record, state: State) -> bool {
        self.helps
            && state.phase() == Phase::Ready
            && (state.band() < Priority::COUNT
                || state.band() == State::PINNED && self.scheduler().is_pinned_here(record))
    }

    /// Runs the job `id` if it is ready, and says whether it did.
    #[inline]
    pub fn help(&self, id: Id) -> bool {
        let record = &self.scheduler().records[id.index()];
        let state = record.state();
        // A ready job moves only to bands that any thread may run.
        state.is_of(id)
            && self.can_run(record, state)
            && self.run(|| self.scheduler().claim(id, |_| true))
    }

    /// Runs what `claim` gives. The stack is found first, so that no job is claimed and then left.
    #[inline]
    fn run(&self, claim: impl FnOnce() -> Option<Claim<'a>>) -> bool {
        let run = || {
            let Some(job) = claim() else { return false };
            self.unblock();
            self.context.run_nested(job);
            true
        };
        if self.is_late() {
            return false;
        }
        if self.has_room {
            return run();
        }
        let has_run = stack::on_segment(stack::ROOM, run).ok();
        self.lacks_stack.set(has_run.is_none());
        has_run == Some(true)
    }

    /// Runs a queued job that descends from the `running` one, or is of the group or descends from one of
    /// those, and says whether it did.
    fn help_descendant(&self, running: Id) -> bool {
        let seat = &self.context.seat;
        self.run(|| seat.claim_descendant(self.children, self.group, |id| id == running))
    }

    /// Returns once the job `id` has ended or is cancelled, or the deadline has passed.
    pub fn wait_for_job(&self, id: Id) {
        _ = self.wait(id, &OneJob(id, &self.scheduler().records[id.index()]));
    }

    /// Returns once `target` has ended, or once there is nothing to help with and the waiter is distracted.
    ///
    /// It follows watches down from `target` to a job that is ready, and runs it; or to one that is
    /// running elsewhere, and helps with its descendants or sleeps. Either way the next step up can then
    /// be taken.
    pub fn wait(&self, target: Id, wanted: &dyn Wanted) -> Result<(), TimedOut> {
        let (scheduler, mut path) = (self.scheduler(), Ids::from_slice(&[target]));
        let (mut spins, mut cuts, mut steps) = (SPINS, self.cuts(), 0);
        while let Some(&id) = path.last() {
            steps += 1;
            let record = &scheduler.records[id.index()];
            let state = record.state();
            if id != target && !self.is_waiting(target) {
                path.truncate(1);
            } else if self.cuts() != cuts && (spins == 0 || steps * CHECKS_PER_STEP >= path.len()) {
                (cuts, steps) = (self.cuts(), 0);
                self.cut(&mut path);
            } else if state.is_past(id) || self.help(id) {
                path.pop();
                spins = SPINS;
            } else if self.is_late() {
                return Err(TimedOut);
            } else if self.helps && state.phase() == Phase::Waiting {
                match self.unended_dependency(id, record) {
                    Some(dependency) => path.push(dependency),
                    // The thread that ended the dependency is about to move the watch on.
                    None => thread::yield_now(),
                }
            } else if wanted.is_distracted() {
                break;
            } else if self.helps
                && state.phase() == Phase::Running
                && spins.is_multiple_of(SPINS_PER_SEARCH)
                && self.help_descendant(id)
            {
                spins = SPINS;
            } else if spins > 0 {
                spins -= 1;
                pause();
            } else {
                self.block(&mut path, state, wanted);
            }
        }
        Ok(())
    }

    fn cuts(&self) -> u32 {
        self.scheduler().cuts.load(Acquire)
    }

    /// Ends `path` at its first job that no longer waits.
    fn cut(&self, path: &mut Ids) {
        path.truncate(path.iter().take_while(|&&id| self.is_waiting(id)).count() + 1);
    }

    /// A job that is cancelled stops waiting, whatever its dependencies do.
    fn is_waiting(&self, id: Id) -> bool {
        let state = self.scheduler().records[id.index()].state();
        state.is_of(id) && state.phase() == Phase::Waiting
    }

    /// The last unended dependency of the job `id`, which is the one that it watches or is about to.
    fn unended_dependency(&self, id: Id, record: &Record) -> Option<Id> {
        let mut edges = record.unchecked_edges().rev().take_while(|_| record.state().is_of(id));
        edges.find(|&dependency| !self.scheduler().has_ended(dependency))
    }
}
