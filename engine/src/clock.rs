//! The time budget of one update.

use std::time::{Duration, Instant};

/// Units of work, each about a tenth of a microsecond, between two readings of the time.
const QUANTUM: u32 = 48;

/// Tells each phase of an update when its share of the budget is spent.
///
/// A phase always gets one quantum of work, so that even a budget of zero makes progress.
pub(crate) struct Clock {
    started: Instant,
    budget: Duration,
    allowed: Duration,
    work: u32,
    /// Work that this phase may still do, whatever the time.
    owed: u32,
    up: bool,
}

impl Clock {
    pub fn start(budget: Duration) -> Self {
        Self { started: Instant::now(), budget, allowed: budget, work: 0, owed: 0, up: false }
    }

    pub fn started(&self) -> Instant {
        self.started
    }

    /// Begins a phase that may go on until `eighths` of the budget are spent.
    pub fn phase(&mut self, eighths: u32) -> &mut Self {
        (self.allowed, self.work, self.up) = (self.budget / 8 * eighths, 0, false);
        self.owe(0)
    }

    /// Gives the phase this many more quanta that it always gets.
    pub fn owe(&mut self, quanta: u32) -> &mut Self {
        self.owed = quanta.saturating_mul(QUANTUM);
        self
    }

    /// Notes work done, and reads the time if that completes a quantum.
    #[inline]
    pub fn tick(&mut self, work: u32) -> &mut Self {
        self.work += work;
        if self.work >= QUANTUM { self.read() } else { self }
    }

    pub fn read(&mut self) -> &mut Self {
        let is_owed = self.owed > 0;
        self.owed = self.owed.saturating_sub(self.work);
        (self.work, self.up) = (0, !is_owed && self.started.elapsed() >= self.allowed);
        self
    }

    #[inline]
    pub fn is_up(&self) -> bool {
        self.up
    }
}
