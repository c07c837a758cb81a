//! Counters and the timeline.

use std::time::Duration;

use crate::sched::{Phase, Seat, Signal};
use crate::sync::{Acquire, lock};
use crate::{Spawner, profile};

/// Spans that a lane keeps before it drops its oldest.
const KEPT_SPANS: usize = 1 << 14;

/// What a pool has done since it was built. A batch counts its members, and also the few jobs that
/// run them. A join counts as a job only if another thread takes its second half.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Jobs submitted.
    pub spawned: u64,
    /// Jobs whose closure returned.
    pub ran: u64,
    /// Jobs that needed a stale slot.
    pub rejected: u64,
    /// Jobs that were cancelled, counted once their closure is dropped.
    pub cancelled: u64,
    /// Jobs whose closure panicked.
    pub panicked: u64,
    /// Jobs with a dependency that failed.
    pub skipped: u64,
    /// Entries in the ready queues now. A job that was moved or helped leaves one behind for a while.
    pub queued: u64,
}

impl Counters {
    /// Jobs that are waiting, ready or running.
    pub fn pending(&self) -> u64 {
        let ended = self.ran + self.rejected + self.cancelled + self.panicked + self.skipped;
        self.spawned.saturating_sub(ended)
    }
}

/// One run of one job, from [`Spawner::take_timeline`]. Times are those of [`Spawner::clock`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    /// The job's name.
    pub name: &'static str,
    /// The worker that ran it; `None` for a thread that waited for it.
    pub worker: Option<usize>,
    /// When it started.
    pub start: Duration,
    /// When it ended.
    pub end: Duration,
}

impl Spawner {
    /// Adds up the counts that each thread keeps.
    pub fn counters(&self) -> Counters {
        let lanes = &self.scheduler().lanes;
        let sum = |phase: Phase| {
            lanes.iter().map(|lane| lane.own.counts[phase as usize].load(Acquire)).sum()
        };
        Counters {
            ran: sum(Phase::Ran),
            rejected: sum(Phase::Rejected),
            cancelled: sum(Phase::Cancelled),
            panicked: sum(Phase::Panicked),
            skipped: sum(Phase::Skipped),
            // Read last, so that it includes every job that was counted as ended.
            spawned: sum(Phase::Waiting),
            queued: lanes.iter().flat_map(|lane| &lane.ready).map(|queue| queue.len() as u64).sum(),
        }
    }

    /// The time since the pool was built.
    pub fn clock(&self) -> Duration {
        self.scheduler().started.elapsed()
    }

    /// Starts or stops recording a [`Span`] for each job. While off, it costs a job one branch.
    pub fn record_timeline(&self, on: bool) {
        let signal = &self.scheduler().signal;
        if on { signal.raise(Signal::RECORDING) } else { signal.lower(Signal::RECORDING) }
    }

    /// Moves the recorded spans to the end of `spans`. Each worker keeps its latest 16,384.
    pub fn take_timeline(&self, spans: &mut Vec<Span>) {
        for lane in self.scheduler().lanes.iter() {
            spans.extend(lock(&lane.spans).drain(..));
        }
    }
}

/// Whether jobs have to go through [`Seat::observe`], given the pool's flags.
#[inline]
pub(crate) fn is_observed(flags: u32) -> bool {
    profile::ENABLED || flags & Signal::RECORDING != 0
}

impl Seat<'_> {
    /// Runs a job inside its zone and, if `flags` ask for it, its span.
    #[cold]
    #[inline(never)]
    pub(crate) fn observe(
        &self,
        flags: u32,
        name: &'static str,
        run: impl FnOnce() -> Phase,
    ) -> Phase {
        let _zone = profile::zone(name);
        if flags & Signal::RECORDING == 0 {
            return run();
        }
        let start = self.scheduler.started.elapsed();
        let phase = run();
        let span =
            Span { name, worker: self.worker(), start, end: self.scheduler.started.elapsed() };
        let mut spans = lock(&self.lane.spans);
        if spans.len() == KEPT_SPANS {
            spans.pop_front();
        }
        spans.push_back(span);
        phase
    }
}
