//! How many chains a runner claims, when it merges them, and when it backs off. None of it affects safety.
//!
//! Moving a chain to another core costs as much as dozens of tiny members. So where members are tiny and
//! have many edges between chains, one runner alone is fastest, and the others *back off*: they spin
//! and leave the work to the leader. A *round* is the time between two refills of a runner's queue.

use std::time::{Duration, Instant};

use super::runners::{MAX_CHAINS, Runners};
use crate::sync::{Relaxed, pause};

/// Members are tiny if a runner ends them faster than this.
const TINY: Duration = Duration::from_nanos(200);

/// The fewest chains that are worth a merged run.
pub(super) const MIN_MERGED: u32 = if cfg!(test) { 2 } else { 32 };

/// A *transfer* is a steal or the parking of a chain. It costs about as much as this many tiny members.
const TRANSFER_COST: u32 = 32;

/// What a round may take beyond the cost of its transfers and of tiny members. A runner whose round took
/// longer has slow members of its own, and does not back off.
const SLACK: Duration = Duration::from_micros(4);

/// A runner that backs off checks the leader's speed after this many pauses, and at most `MAX_CHECKS` times.
const PAUSES_PER_CHECK: u32 = 24;
const MAX_CHECKS: u32 = 128;

/// Only after this many checks does it yield to jobs of its own priority. Those may be runners of the same
/// batch, which would otherwise take turns at slowing the leader down.
const CHECKS_BEFORE_YIELD: u32 = 16;

#[derive(Default)]
pub(super) struct Tuning {
    /// Chains that were parked in this round.
    pub parked_chains: u32,
    /// Members that have ended in this round.
    ended: u32,
    /// Members that have ended in all rounds.
    progress: u32,
    has_stolen: bool,
    last_claim_size: u32,
    /// When this round began.
    began: Option<Instant>,
    /// The leader's progress when it was last read, and the time of that.
    leader_sample: Option<(u32, Instant)>,
}

impl Tuning {
    /// Counts `members` that this runner has ended, and publishes its progress.
    #[inline]
    pub fn count(&mut self, runners: &Runners, queue_index: u32, members: u32) {
        self.ended += members;
        self.progress += members;
        runners.progress[queue_index as usize].store(self.progress, Relaxed);
    }

    /// Times the round that begins, unless the runner can neither back off nor merge chains after it.
    #[inline]
    pub fn start_clock(&mut self, queue_index: u32) {
        // A model must not depend on the clock.
        self.began = ((queue_index > 0 || self.next_claim_size() >= MIN_MERGED) && !cfg!(test))
            .then(Instant::now);
    }

    /// Whether this round was short and ended too few members to be worth its transfers, while the leader
    /// was ending tiny members.
    pub fn should_back_off(&mut self, runners: &Runners, queue_index: u32) -> bool {
        let transfers = self.parked_chains + u32::from(self.has_stolen);
        let is_short =
            |began: Instant| began.elapsed() < SLACK + TINY * (self.ended + 2 * transfers);
        self.ended / TRANSFER_COST < transfers
            && self.began.is_some_and(is_short)
            && self.leader_is_fast(runners, queue_index)
    }

    /// Spins for as long as the leader ends tiny members, up to some hundreds of microseconds, unless the
    /// thread `is_wanted` elsewhere. That closure is told whether [`CHECKS_BEFORE_YIELD`] have passed.
    pub fn back_off(
        &mut self,
        runners: &Runners,
        queue_index: u32,
        mut is_wanted: impl FnMut(bool) -> bool,
    ) {
        self.last_claim_size = 0;
        for check in 0..MAX_CHECKS {
            (0..PAUSES_PER_CHECK).for_each(|_| pause());
            if is_wanted(check >= CHECKS_BEFORE_YIELD) || !self.leader_is_fast(runners, queue_index)
            {
                return;
            }
        }
    }

    /// Whether another runner is the leader, and has ended members at the rate of tiny ones since the last call.
    fn leader_is_fast(&mut self, runners: &Runners, queue_index: u32) -> bool {
        let leader = runners.leader();
        leader < queue_index && {
            let (progress, now) = (runners.progress[leader as usize].load(Relaxed), Instant::now());
            let before = self.leader_sample.replace((progress, now));
            before.is_some_and(|(old, then)| TINY * progress.saturating_sub(old) > now - then)
        }
    }

    /// Whether this round's chains were claimed and not stolen, none was parked, and their members were tiny.
    pub fn may_merge(&self) -> bool {
        let were_tiny = |began: Instant| began.elapsed() < TINY * self.ended;
        self.parked_chains == 0
            && !self.has_stolen
            && self.next_claim_size() >= MIN_MERGED
            && (cfg!(test) || self.began.is_some_and(were_tiny))
    }

    /// Begins a round, and says whether a chain was parked in the last.
    pub fn next_round(&mut self, queue_index: u32) -> bool {
        self.start_clock(queue_index);
        (self.ended, self.has_stolen) = (0, true);
        std::mem::take(&mut self.parked_chains) > 0
    }

    /// How many chains to claim next: few at first, as the later ones may well depend on them.
    pub fn next_claim_size(&self) -> u32 {
        (2 * self.last_claim_size).clamp(1, MAX_CHAINS as u32)
    }

    pub fn note_claim(&mut self) {
        (self.last_claim_size, self.has_stolen) = (self.next_claim_size(), false);
    }
}

/// Members that take less than this each are fastest on one thread, whatever their edges.
const TOO_SMALL_TO_SHARE: Duration = Duration::from_nanos(50);

/// The most members that a graph runs in order. This bounds how long the runner that watches spins.
const MAX_IN_ORDER: u32 = 4096;

/// How many runs of a graph pass before it tries again to run in order, after that took too long.
const RUNS_BEFORE_RETRY: u32 = 32;

/// What a [`Graph`](crate::Graph) has learned from its runs.
#[derive(Default)]
pub(super) struct History {
    was_tiny: bool,
    /// The last run took longer than one in order may.
    was_late: bool,
    runs_before_retry: u32,
}

impl History {
    /// For how long the next run may execute its `members` in order, if at all.
    pub fn time_in_order(&self, members: u32) -> Option<Duration> {
        let time = if cfg!(test) { Duration::ZERO } else { SLACK + TOO_SMALL_TO_SHARE * members };
        (self.was_tiny && self.runs_before_retry == 0 && members <= MAX_IN_ORDER).then_some(time)
    }

    pub fn note_run(&mut self, members: u32, time: Duration) {
        self.runs_before_retry = match self.time_in_order(members) {
            // One long run may only have lost its core, and a slow one ends `was_tiny`.
            Some(allowed) if time > allowed && self.was_late => RUNS_BEFORE_RETRY,
            _ => self.runs_before_retry.saturating_sub(1),
        };
        self.was_late = time > SLACK + TOO_SMALL_TO_SHARE * members;
        // A model must not depend on the clock.
        self.was_tiny = time < SLACK + TINY * members || cfg!(test);
    }
}
