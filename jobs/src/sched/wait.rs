//! Waiting for jobs, and helping with nothing but those and what they depend on.

use std::sync::PoisonError;
use std::time::{Duration, Instant};

use smallvec::SmallVec;

use super::{Id, Phase, Record, Signal, State};
use crate::sync::{Relaxed, lock, pause, thread, with_stack};
use crate::{Context, Spawner, TimedOut};

/// Looks at a running job before sleeping on it: some tens of microseconds in all.
const SPINS: u32 = if cfg!(loom) { 0 } else { 32 };

pub(crate) struct Waiter<'a> {
    context: Context<'a>,
    deadline: Option<Instant>,
    /// The tag of the group that is waited for, or 0.
    group: u32,
    helps: bool,
}

impl<'a> Waiter<'a> {
    pub fn new(spawner: &'a Spawner, timeout: Option<Duration>, group: u32) -> Self {
        let context = Context::new(spawner);
        // A job may take any time, so a thread with a timeout leaves it to the workers. A worker
        // cannot: it may be the only one.
        let helps = timeout.is_none() || context.worker().is_some();
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        Self { context, deadline, group, helps }
    }

    /// Returns once each of `ids` has ended.
    pub fn wait(&self, ids: &[Id]) -> Result<(), TimedOut> {
        let records = &self.context.seat.scheduler.records;
        let mut unended = ids.iter().filter(|id| !records[id.index()].state().is_past(**id));
        let result = with_stack(|| unended.try_for_each(|&id| self.wait_for(id)));
        self.context.spawner().drain_if_closed();
        result
    }

    /// Follows watches down from `target` to a job that is ready, and runs it; or to one that is
    /// running elsewhere, and sleeps on that. Either way the next step up can then be taken.
    fn wait_for(&self, target: Id) -> Result<(), TimedOut> {
        let scheduler = self.context.seat.scheduler;
        let mut path = SmallVec::<[Id; 16]>::from_slice(&[target]);
        let mut spins = SPINS;
        while let Some(&id) = path.last() {
            let record = &scheduler.records[id.index()];
            let state = record.state();
            if state.is_past(id) {
                path.pop();
                spins = SPINS;
            } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Err(TimedOut);
            } else if !self.helps {
                self.sleep_on(id, record);
            } else if self.help_group() {
                spins = SPINS;
            } else if let Some(job) = scheduler.claim(id, |state| state.band() != State::PROMISED) {
                self.context.run(job, |record| self.is_member(record));
            } else if state.phase() == Phase::Waiting {
                match self.watched_by(id, record) {
                    Some(dependency) => path.push(dependency),
                    // The thread that ended the dependency is about to move the watch on.
                    None => thread::yield_now(),
                }
            } else if spins > 0 {
                spins -= 1;
                (0..2).for_each(|_| pause());
            } else {
                self.sleep_on(id, record);
            }
        }
        Ok(())
    }

    /// The unended dependency that the job `id` watches.
    fn watched_by(&self, id: Id, record: &Record) -> Option<Id> {
        let position = (record.unchecked.load(Relaxed) & !Record::DOOMED).checked_sub(1)?;
        let dependency = record.edge(position)?;
        crate::sync::fence(crate::sync::Acquire);
        let records = &self.context.seat.scheduler.records;
        let unended =
            record.state().is_of(id) && !records[dependency.index()].state().is_past(dependency);
        unended.then_some(dependency)
    }

    #[inline]
    fn is_member(&self, record: &Record) -> bool {
        self.group != 0 && self.deadline.is_none() && record.group.load(Relaxed) == self.group
    }

    /// Runs the group's jobs for as long as one is at the front of a queue. Says whether any was.
    fn help_group(&self) -> bool {
        if self.group == 0 {
            return false;
        }
        let seat = self.context.seat;
        let scheduler = seat.scheduler;
        let is_member =
            |id| scheduler.records.get(Id(id).index()).is_some_and(|job| self.is_member(job));
        let mut helped = false;
        let mut bands = scheduler.signal.flags() & Signal::BANDS;
        while let Some(band) = bands.checked_ilog2().map(|band| band as usize) {
            let mut lanes = std::iter::once(seat.lane).chain(&scheduler.lanes);
            let Some(id) = lanes.find_map(|lane| lane.ready[band].pop_if(is_member)) else {
                bands ^= 1 << band;
                continue;
            };
            if let Some(job) = scheduler.redeem(Id(id), band) {
                self.context.run(job, |record| self.is_member(record));
            }
            helped = true;
            bands = scheduler.signal.flags() & Signal::BANDS;
        }
        helped
    }

    /// Sleeps until the job `id` ends, the deadline passes, or for no reason.
    fn sleep_on(&self, id: Id, record: &Record) {
        let (mutex, ended) = &*self.context.seat.scheduler.waiters;
        self.context.spawner().drain_if_closed();
        // Held from before the flag is set until asleep, and `end` takes it before it notifies.
        let guard = lock(mutex);
        if record.update(|state| (!state.is_past(id)).then(|| state.with(State::AWAITED))).is_ok() {
            match self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())) {
                Some(left) => drop(ended.wait_timeout(guard, left)),
                None => drop(ended.wait(guard).unwrap_or_else(PoisonError::into_inner)),
            }
        }
    }
}
