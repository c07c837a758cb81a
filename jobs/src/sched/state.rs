//! The one word that holds all of a job's state that threads race on.

use crate::Priority;

/// The most records a pool can have: an index plus one fits 24 bits.
pub(crate) const MAX_RECORDS: u32 = (1 << 24) - 1;

const WATCHERS: u64 = (1 << 24) - 1;
const PHASE_SHIFT: u32 = 24;
const BAND_SHIFT: u32 = 27;
const QUEUED_SHIFT: u32 = 30;
const GENERATION_SHIFT: u32 = 38;

/// A record's index and generation. A fresh record is in generation 0, which no job has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Id(pub u64);

impl Id {
    #[inline]
    pub fn first(index: u32) -> Self {
        Self(1 << GENERATION_SHIFT | u64::from(index))
    }

    #[inline]
    pub fn index(self) -> u32 {
        self.0 as u32
    }

    /// Whether it can be a job's.
    #[inline]
    pub fn has_generation(self) -> bool {
        self.0 >> GENERATION_SHIFT != 0
    }

    /// The id of the record's next job, unless the generation would wrap.
    #[inline]
    pub fn next(self) -> Option<Self> {
        self.0.checked_add(1 << GENERATION_SHIFT).map(Self)
    }
}

/// Phases only move forward. The last five are the ways to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    Waiting,
    Ready,
    Running,
    Ran,
    Rejected,
    Cancelled,
    Panicked,
    Skipped,
}

impl Phase {
    #[inline]
    pub fn from_bits(bits: u32) -> Self {
        match bits & 7 {
            0 => Self::Waiting,
            1 => Self::Ready,
            2 => Self::Running,
            3 => Self::Ran,
            4 => Self::Rejected,
            5 => Self::Cancelled,
            6 => Self::Panicked,
            _ => Self::Skipped,
        }
    }
}

/// From the top: generation (26 bits), three flags, the bands that hold a queue entry for the job
/// (5), its band (3), its phase (3), and the first of the jobs that watch it (24).
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct State(pub u64);

impl State {
    /// A [`Job`](crate::Job) keeps the record.
    pub const OWNED: u64 = 1 << 35;
    /// Cancelled before it started.
    pub const CANCELLED: u64 = 1 << 36;
    /// A thread or a task may sleep until the job is ready or ends.
    pub const AWAITED: u64 = 1 << 37;
    /// Beside `CANCELLED`: the job left `Waiting` while it was a watcher, and neither its watch nor its
    /// end has let go of the record. A cancelled job has no use for the lowest band's flag.
    pub const ADRIFT: u64 = 1 << QUEUED_SHIFT;
    /// The band of a promise. No queue has it, so no worker takes the job.
    pub const PROMISED: usize = Priority::COUNT;
    /// The band of a job that is still being built.
    pub const DRAFT: usize = Self::PROMISED + 1;
    /// The band of a job that only one thread may run.
    pub const PINNED: usize = Self::DRAFT + 1;

    #[inline]
    pub fn new(id: Id, band: usize, flags: u64) -> Self {
        Self(id.0 >> GENERATION_SHIFT << GENERATION_SHIFT | flags).with_band(band)
    }

    /// The id of the job that the record at `index` holds in this state.
    #[inline]
    pub fn id(self, index: u32) -> Id {
        Id(self.0 >> GENERATION_SHIFT << GENERATION_SHIFT | u64::from(index))
    }

    #[inline]
    pub fn is_of(self, id: Id) -> bool {
        (self.0 ^ id.0) >> GENERATION_SHIFT == 0
    }

    /// Whether the job `id` has ended, be its record reused or not.
    #[inline]
    pub fn is_past(self, id: Id) -> bool {
        !self.is_of(id) || self.phase() >= Phase::Ran
    }

    #[inline]
    pub fn has(self, flag: u64) -> bool {
        self.0 & flag != 0
    }

    #[inline]
    pub fn with(self, flag: u64) -> Self {
        Self(self.0 | flag)
    }

    #[inline]
    pub fn without(self, flag: u64) -> Self {
        Self(self.0 & !flag)
    }

    /// The flag that says that a queue of `band` holds an entry for the job. Only priorities have one.
    #[inline]
    pub fn queued(band: usize) -> u64 {
        (1 << band & ((1 << Priority::COUNT) - 1)) << QUEUED_SHIFT
    }

    #[inline]
    pub fn phase(self) -> Phase {
        Phase::from_bits((self.0 >> PHASE_SHIFT) as u32)
    }

    #[inline]
    pub fn with_phase(self, phase: Phase) -> Self {
        Self(self.0 & !(7 << PHASE_SHIFT) | (phase as u64) << PHASE_SHIFT)
    }

    /// Ready, with an entry in a queue of `band`.
    #[inline]
    pub fn ready_in(self, band: usize) -> Self {
        self.with_phase(Phase::Ready).with_band(band).with(Self::queued(band))
    }

    /// What to add to a running job's word to end it as `end`.
    #[inline]
    pub fn step_to(end: Phase) -> u64 {
        (end as u64 - Phase::Running as u64) << PHASE_SHIFT
    }

    #[inline]
    pub fn band(self) -> usize {
        (self.0 >> BAND_SHIFT & 7) as usize
    }

    #[inline]
    pub fn with_band(self, band: usize) -> Self {
        Self(self.0 & !(7 << BAND_SHIFT) | (band as u64) << BAND_SHIFT)
    }

    /// The first link of the list of watchers: a record's index plus one, or 0 for none.
    #[inline]
    pub fn watchers(self) -> u32 {
        (self.0 & WATCHERS) as u32
    }

    #[inline]
    pub fn with_watcher(self, index: u32) -> Self {
        Self(self.0 & !WATCHERS | u64::from(index + 1))
    }
}
