//! All that a batch's runners share. It is freed whole, or reused by the group's next batch.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use super::Member;
use super::chain::UNENDED;
use super::completion::Completion;
use super::member_list::MemberList;
use super::runners::Runners;
use crate::sched::Phase;
use crate::sync::{Acquire, AtomicU8, AtomicU32, Mutex, get_mut, lock};
use crate::{Outcome, Priority};

#[derive(Default)]
pub(crate) struct Plan {
    pub(super) members: MemberList,
    /// How each member ended, or [`UNENDED`].
    pub(super) phases: Vec<AtomicU8>,
    /// For each member, the head of the list of chains that are parked on it: an index plus one, or 0.
    pub(super) parked: Vec<AtomicU32>,
    pub(super) messages: Mutex<HashMap<u32, Arc<str>>>,
    /// The slot maps that members name, kept until all have ended.
    pub(super) maps: Mutex<Vec<Arc<dyn Send + Sync>>>,
    pub(super) name: &'static str,
    pub(super) priority: Priority,
    /// How often the group had been cancelled when the batch was submitted.
    pub(super) cancellations: u32,
    /// For how long one runner may execute the members in order before others join in.
    pub(super) time_in_order: Option<Duration>,
    pub(super) runners: Runners,
    pub(super) completion: Completion,
}

impl Plan {
    /// Empties a plan whose members have all ended, and keeps its memory.
    pub(super) fn reset(&mut self, name: &'static str) {
        self.members.reset();
        get_mut(&mut self.maps).clear();
        (self.name, self.priority) = (name, Priority::Normal);
    }

    /// Makes the members ready to be executed by at most `threads` runners.
    pub(super) fn seal(&mut self, cancellations: u32, threads: usize) {
        let count = self.members.len();
        get_mut(&mut self.messages).clear();
        self.completion.reset();
        self.phases.clear();
        self.phases.resize_with(count as usize, || AtomicU8::new(UNENDED));
        // An earlier batch has left every list empty.
        self.parked.resize_with(count as usize, || AtomicU32::new(0));
        self.runners.reset(threads, count, self.members.chains.len() as u32);
        (self.members.is_sealed, self.cancellations) = (true, cancellations);
    }

    pub(super) fn outcome(&self, member: Member) -> Option<Outcome> {
        let index = self.members.index_of(member)?;
        let end = Phase::from_bits(self.phases.get(index as usize)?.load(Acquire).into());
        Outcome::of(end, || lock(&self.messages)[&index].clone())
    }
}
