//! How much a hand takes at once, and when it does better to stand back. None of it bears on safety.
//!
//! Handing a strand to another core costs as much as dozens of tiny members. So where members are tiny
//! and entangled, one hand alone is fastest. A *round* is the time between two refills of a hand's queue.

use std::time::{Duration, Instant};

use super::crew::{Crew, MOST};
use crate::sync::{Relaxed, pause};

/// Members are tiny if a hand ends them faster than this.
const TINY: Duration = Duration::from_nanos(200);

/// How many tiny members it takes to repay a steal or a parking.
const TOLL: u32 = 32;

/// A hand that stands back looks at the leader's pace this often, and so many times at most.
const PAUSES: u32 = 24;
const LOOKS: u32 = 128;

#[derive(Default)]
pub(super) struct Pace {
    /// Strands that were parked in this round.
    pub parked: u32,
    ended: u32,
    /// Members that have ended in all rounds.
    pulse: u32,
    has_stolen: bool,
    appetite: u32,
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

    /// Whether this round did not repay its tolls, while the leader ran tiny members.
    pub fn is_in_the_way(&mut self, crew: &Crew, post: u32) -> bool {
        let tolls = self.parked + u32::from(self.has_stolen);
        // A model must not depend on the clock.
        !cfg!(test) && self.ended / TOLL < tolls && self.leader_is_brisk(crew, post)
    }

    /// Leaves the work to the leader for as long as that is brisk, up to some hundreds of microseconds,
    /// unless the thread `is_wanted` elsewhere.
    pub fn stand_back(&mut self, crew: &Crew, post: u32, is_wanted: impl Fn() -> bool) {
        self.appetite = 0;
        for _ in 0..LOOKS {
            (0..PAUSES).for_each(|_| pause());
            if is_wanted() || !self.leader_is_brisk(crew, post) {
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

    /// Begins a round, and says whether a strand was parked in the last.
    pub fn next_round(&mut self) -> bool {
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
