//! How much a hand takes at once, and when it does better to stand back. None of it bears on safety.
//!
//! Handing a strand to another core costs as much as dozens of tiny members. So where members are tiny
//! and entangled, one hand alone is fastest. A *round* is the time between two refills of a hand's queue.

use std::time::{Duration, Instant};

use super::crew::{Crew, MOST};
use crate::sync::{Relaxed, pause};

/// Members are tiny if a hand ends them faster than this.
const TINY: Duration = Duration::from_nanos(200);

/// The fewest strands that are worth a sweep.
pub(super) const SWEEP: u32 = if cfg!(test) { 2 } else { 32 };

/// How many tiny members it takes to repay a steal or a parking.
const TOLL: u32 = 32;

/// What a round may take beyond the cost of its parkings and of tiny members. A hand whose round took
/// longer has heavy members of its own, and is of use.
const SLACK: Duration = Duration::from_micros(4);

/// A hand that stands back looks at the leader's pace this often, and so many times at most.
const PAUSES: u32 = 24;
const LOOKS: u32 = 128;

/// It has *rested* after this many looks, and only then makes way for jobs of its own band. Those may
/// be hands of the same crew, which would otherwise take turns at getting in the way.
const REST: u32 = 16;

#[derive(Default)]
pub(super) struct Pace {
    /// Strands that were parked in this round.
    pub parked: u32,
    ended: u32,
    /// Members that have ended in all rounds.
    pulse: u32,
    has_stolen: bool,
    appetite: u32,
    /// When this round began.
    began: Option<Instant>,
    /// The leader's pulse when it was last read.
    sample: Option<(u32, Instant)>,
}

impl Pace {
    /// Counts `members` that have ended at `post`.
    #[inline]
    pub fn count(&mut self, crew: &Crew, post: u32, members: u32) {
        self.ended += members;
        self.pulse += members;
        crew.pulses[post as usize].store(self.pulse, Relaxed);
    }

    /// Times the round that begins, unless the hand can neither stand back nor sweep after it.
    #[inline]
    pub fn start_clock(&mut self, post: u32) {
        // A model must not depend on the clock.
        self.began = ((post > 0 || self.appetite() >= SWEEP) && !cfg!(test)).then(Instant::now);
    }

    /// Whether this round was light and did not repay its tolls, while the leader ran tiny members.
    pub fn is_in_the_way(&mut self, crew: &Crew, post: u32) -> bool {
        let tolls = self.parked + u32::from(self.has_stolen);
        let is_light = |began: Instant| began.elapsed() < SLACK + TINY * (self.ended + 2 * tolls);
        self.ended / TOLL < tolls
            && self.began.is_some_and(is_light)
            && self.leader_is_brisk(crew, post)
    }

    /// Leaves the work to the leader for as long as that is brisk, up to some hundreds of microseconds,
    /// unless the thread `is_wanted` elsewhere. That is told whether the hand has rested.
    pub fn stand_back(&mut self, crew: &Crew, post: u32, mut is_wanted: impl FnMut(bool) -> bool) {
        self.appetite = 0;
        for look in 0..LOOKS {
            (0..PAUSES).for_each(|_| pause());
            if is_wanted(look >= REST) || !self.leader_is_brisk(crew, post) {
                return;
            }
        }
    }

    fn leader_is_brisk(&mut self, crew: &Crew, post: u32) -> bool {
        let leader = crew.leader();
        leader < post && {
            let (pulse, now) = (crew.pulses[leader as usize].load(Relaxed), Instant::now());
            let before = self.sample.replace((pulse, now));
            before.is_some_and(|(old, then)| TINY * pulse.saturating_sub(old) > now - then)
        }
    }

    /// Whether this round's strands were dealt, none was parked, and their members were tiny.
    pub fn may_sweep(&self) -> bool {
        let were_tiny = |began: Instant| began.elapsed() < TINY * self.ended;
        self.parked == 0
            && !self.has_stolen
            && self.appetite() >= SWEEP
            && (cfg!(test) || self.began.is_some_and(were_tiny))
    }

    /// Begins a round, and says whether a strand was parked in the last.
    pub fn next_round(&mut self, post: u32) -> bool {
        self.start_clock(post);
        (self.ended, self.has_stolen) = (0, true);
        std::mem::take(&mut self.parked) > 0
    }

    /// How many new strands to ask for: few at first, as the later ones may well depend on them.
    pub fn appetite(&self) -> u32 {
        (2 * self.appetite).clamp(1, MOST as u32)
    }

    pub fn was_dealt(&mut self) {
        (self.appetite, self.has_stolen) = (self.appetite(), false);
    }
}
