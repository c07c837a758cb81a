//! Finding the ready jobs that a running job has spawned, for a waiter to help with.
//!
//! It searches the queues without taking from them, and follows each job's parents upwards. None of it
//! bears on safety: a job that is found is then claimed like any other.

use super::graph::Claim;
use super::lane::Submission;
use super::{GroupKey, Id, Origin, Phase, Scheduler, Seat, State};
use crate::Priority;

/// How many parents up a job's ancestors are looked for.
const DEPTH: usize = 64;

/// How many entries at each end of a queue a quick search looks at.
const WINDOW: usize = 16;

/// How many of its jobs' batches a worker remembers.
const SUBMISSIONS: usize = 256;

/// Which children of a job count as its own work.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Children {
    /// Those that it is bound to wait for: its forks, and the jobs of its scopes.
    Joined,
    /// Also those that have a handle or a group.
    Kept,
}

impl Scheduler {
    /// Whether a job with this `origin` is in `group`, or descends through such `children` alone from a job
    /// that is, or from an ancestor.
    fn descends(
        &self,
        (mut origin, mut is_owned): (Origin, bool),
        children: Children,
        group: GroupKey,
        is_ancestor: impl Fn(Id) -> bool,
    ) -> bool {
        for _ in 0..DEPTH {
            if origin.is_in(group) {
                return true;
            }
            let kind = match origin {
                _ if origin.has(Origin::JOINED) => Children::Joined,
                _ if is_owned || origin.group != GroupKey::NONE => Children::Kept,
                _ => return false,
            };
            let Some(parent) = origin.parent().filter(|_| kind <= children) else { return false };
            if is_ancestor(parent) {
                return true;
            }
            let Some(record) = self.records.get(parent.index()) else { return false };
            origin = record.origin();
            // Read last, as it shows whether the record was reused meanwhile.
            let state = record.state();
            if !state.is_of(parent) || state.phase() >= Phase::Ran {
                return false;
            }
            is_owned = state.has(State::OWNED);
        }
        false
    }

    /// The origin of the job `id` and whether it has a handle, if it is ready.
    fn origin_if_ready(&self, id: Id) -> Option<(Origin, bool)> {
        let record = self.records.get(id.index())?;
        let (origin, state) = (record.origin(), record.state());
        (state.is_of(id) && state.phase() == Phase::Ready)
            .then(|| (origin, state.has(State::OWNED)))
    }

    /// Every queued job that runs a batch of one of the `groups`.
    pub(super) fn queued_runners(&self, groups: &[GroupKey]) -> Vec<Id> {
        let is_wanted = |&id: &Id| {
            self.origin_if_ready(id).is_some_and(|(origin, _)| {
                origin.has(Origin::RUNNER) && groups.contains(&origin.group)
            })
        };
        let queues = (0..Priority::COUNT)
            .rev()
            .flat_map(|band| self.marked(band, 0).map(move |lane| &lane.ready[band]));
        queues.flat_map(|queue| queue.glimpse_ends(usize::MAX)).map(Id).filter(is_wanted).collect()
    }
}

impl<'a> Seat<'a> {
    /// Remembers that the running job submits a batch, if this is a worker.
    pub(crate) fn note_submission(&self, first_runner: Id, group: GroupKey) {
        let Some(by) = self.worker().and(self.lane.own.running.get()) else { return };
        let mut submissions = self.lane.own.submissions.borrow_mut();
        if submissions.len() == SUBMISSIONS {
            submissions.pop_front();
        }
        submissions.push_back(Submission { by, first_runner, group });
    }

    /// The first runners and the groups of the batches submitted by the jobs that this thread is in.
    pub(super) fn own_batches(&self) -> (Vec<Id>, Vec<GroupKey>) {
        let mut submissions = self.lane.own.submissions.borrow_mut();
        submissions.retain(|batch| !self.scheduler.has_ended(batch.by));
        submissions.iter().map(|batch| (batch.first_runner, batch.group)).unzip()
    }

    /// Claims a ready job or steals a fork that [descends](Scheduler::descends) so, if a quick search finds one.
    pub(super) fn claim_descendant(
        &self,
        children: Children,
        group: GroupKey,
        is_ancestor: impl Fn(Id) -> bool,
    ) -> Option<Claim<'a>> {
        let (scheduler, first) = (self.scheduler, self.lane.index() % u64::BITS);
        let is_wanted = |found| scheduler.descends(found, children, group, &is_ancestor);
        let flags = scheduler.signal.flags();
        for band in (0..Priority::COUNT).rev().filter(|band| flags >> band & 1 != 0) {
            for lane in scheduler.marked(band, first) {
                let queue = &lane.ready[band];
                // While every worker is in a wait, nobody else removes the entries of helped jobs.
                while queue.discard_oldest_if(|id| !scheduler.is_ready(Id(id))) {}
                let job = queue
                    .glimpse_ends(WINDOW)
                    .map(Id)
                    .filter(|&id| scheduler.origin_if_ready(id).is_some_and(is_wanted))
                    .find_map(|id| scheduler.claim(id, |state| state.band() < Priority::COUNT))
                    .or_else(|| self.steal_fork(lane, band, |origin| is_wanted((origin, false))));
                if job.is_some() {
                    return job;
                }
            }
        }
        None
    }
}
