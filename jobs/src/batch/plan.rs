//! All that a batch's crew shares. It is freed whole, or reused by the group's next batch.

use std::collections::HashMap;
use std::sync::Arc;

use super::Member;
use super::crew::Crew;
use super::ending::Ending;
use super::strand::UNENDED;
use super::tape::Tape;
use crate::sched::Phase;
use crate::sync::{Acquire, AtomicU8, AtomicU32, Mutex, get_mut, lock};
use crate::{Outcome, Priority};

#[derive(Default)]
pub(crate) struct Plan {
    pub(super) tape: Tape,
    /// How each member ended.
    pub(super) ends: Vec<AtomicU8>,
    /// For each member, the first link of the list of strands that are parked behind it.
    pub(super) watchers: Vec<AtomicU32>,
    pub(super) messages: Mutex<HashMap<u32, Arc<str>>>,
    /// The slot maps that members name, kept until all have ended.
    pub(super) maps: Mutex<Vec<Arc<dyn Send + Sync>>>,
    pub(super) name: &'static str,
    pub(super) priority: Priority,
    /// The group's count when the batch was submitted.
    pub(super) cancellations: u32,
    pub(super) crew: Crew,
    pub(super) ending: Ending,
}

impl Plan {
    /// Empties a plan whose members have all ended, and keeps its memory.
    pub(super) fn reset(&mut self, name: &'static str) {
        self.tape.reset();
        get_mut(&mut self.maps).clear();
        (self.name, self.priority) = (name, Priority::Normal);
    }

    /// Hands the members over to a crew of at most `threads`.
    pub(super) fn seal(&mut self, cancellations: u32, threads: usize) {
        let members = self.tape.len();
        get_mut(&mut self.messages).clear();
        self.ending.reset();
        self.ends.clear();
        self.ends.resize_with(members as usize, || AtomicU8::new(UNENDED));
        // An earlier batch has left every list empty.
        self.watchers.resize_with(members as usize, || AtomicU32::new(0));
        self.crew.reset(threads, members, self.tape.strands.len() as u32);
        (self.tape.is_sealed, self.cancellations) = (true, cancellations);
    }

    pub(super) fn outcome(&self, member: Member) -> Option<Outcome> {
        let index = self.tape.index_of(member)?;
        let end = Phase::from_bits(self.ends.get(index as usize)?.load(Acquire).into());
        Outcome::of(end, || lock(&self.messages)[&index].clone())
    }
}
