//! Tells workers where work is, and puts them to sleep when there is none.
//!
//! A worker is *busy*, *searching* or *asleep*. A producer pushes, fences, and wakes a worker if
//! none is searching. A worker that stops searching, whether to run a job or to sleep, says so,
//! fences, and looks at every queue once more. One of the two fences comes first, so either the
//! producer sees that the search has ended or the worker sees the entry: no job is left unnoticed.

use std::sync::OnceLock;

use crossbeam_utils::CachePadded;

use crate::Priority;
use crate::sync::{
    AcqRel, Acquire, AtomicBool, AtomicU32, Relaxed, Release, SeqCst, fence, thread,
};

const SEARCHING: u32 = 1;
const ASLEEP: u32 = 1 << 16;

pub(crate) struct Signal {
    /// Read before every job, but written only when a band fills or runs dry.
    flags: CachePadded<AtomicU32>,
    /// Counts of the searching and of the sleeping workers.
    idle: CachePadded<AtomicU32>,
    /// How many batches are being built. It is read only on the way to sleep.
    building: CachePadded<AtomicU32>,
    beds: Box<[Bed]>,
}

/// Keeps searching workers awake a little longer, as work is about to come.
pub(crate) struct Notice<'a>(&'a AtomicU32);

impl Drop for Notice<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

#[derive(Default)]
struct Bed {
    occupied: AtomicBool,
    thread: OnceLock<thread::Thread>,
}

impl Signal {
    /// One flag for each band that may hold entries.
    pub const BANDS: u32 = (1 << Priority::COUNT) - 1;
    pub const CLOSED: u32 = 1 << 8;
    pub const RECORDING: u32 = 1 << 9;

    pub fn new(workers: usize) -> Self {
        let beds = (0..workers).map(|_| Bed::default()).collect();
        let (flags, idle, building) = Default::default();
        Self { flags, idle, building, beds }
    }

    pub fn give_notice(&self) -> Notice<'_> {
        self.building.fetch_add(1, Relaxed);
        Notice(&self.building)
    }

    pub fn has_notice(&self) -> bool {
        self.building.load(Relaxed) > 0
    }

    #[inline]
    pub fn flags(&self) -> u32 {
        self.flags.load(Relaxed)
    }

    /// The flags themselves, for a loop that stops at any change.
    #[inline]
    pub fn word(&self) -> &AtomicU32 {
        &self.flags
    }

    /// Changes the flags in bits that mean nothing. Whoever acquires them sees the caller's writes.
    pub fn stir(&self) {
        self.flags.fetch_add(Self::RECORDING << 1, Release);
    }

    #[inline]
    pub fn is_closed(&self) -> bool {
        self.flags() & Self::CLOSED != 0
    }

    /// Whether `flags` show work in a band above `band`.
    #[inline]
    pub fn outranks(flags: u32, band: usize) -> bool {
        (flags & Self::BANDS) >> band > 1
    }

    pub fn raise(&self, flags: u32) {
        self.flags.fetch_or(flags, Relaxed);
    }

    /// Clears `flags`. If they are bands, the caller must then look at those once more.
    pub fn lower(&self, flags: u32) {
        self.flags.fetch_and(!flags, Relaxed);
        fence(SeqCst);
    }

    /// Announces entries that were just pushed to `bands`.
    #[inline]
    pub fn announce(&self, bands: u32) {
        fence(SeqCst);
        if self.flags() & bands != bands {
            self.raise(bands);
        }
        let idle = self.idle.load(Relaxed);
        if idle >= ASLEEP && idle.is_multiple_of(ASLEEP) {
            self.wake_unless(|idle| !idle.is_multiple_of(ASLEEP));
        }
    }

    /// Wakes one sleeper, as a searcher. Says whether it did.
    #[cold]
    fn wake_unless(&self, needless: impl Fn(u32) -> bool) -> bool {
        let wake = |idle| (idle >= ASLEEP && !needless(idle)).then(|| idle - ASLEEP + SEARCHING);
        if self.idle.fetch_update(AcqRel, Relaxed, wake).is_err() {
            return false;
        }
        // A bed is occupied before it is counted, so there is one for each waker that gets here.
        let claim =
            |bed: &&Bed| bed.occupied.compare_exchange(true, false, AcqRel, Relaxed).is_ok();
        if let Some(thread) = self.beds.iter().cycle().find(claim).and_then(|bed| bed.thread.get())
        {
            thread.unpark();
        }
        true
    }

    pub fn start_search(&self) {
        self.idle.fetch_add(SEARCHING, Relaxed);
    }

    /// Ends a search that found work. `filled` gives the bands that hold more.
    pub fn end_search(&self, filled: impl FnOnce() -> u32) {
        let idle = self.idle.fetch_sub(SEARCHING, Relaxed);
        if idle % ASLEEP == SEARCHING {
            self.hand_over(filled);
        }
    }

    /// Ends a search that found nothing, and returns once the worker is searching again.
    pub fn sleep(&self, worker: usize, filled: impl FnOnce() -> u32) {
        let bed = &self.beds[worker];
        bed.thread.get_or_init(thread::current);
        bed.occupied.store(true, Release);
        self.idle.fetch_add(ASLEEP - SEARCHING, AcqRel);
        self.hand_over(filled);
        if self.is_closed() {
            self.wake_all();
        }
        while bed.occupied.load(Acquire) {
            thread::park();
        }
    }

    fn hand_over(&self, filled: impl FnOnce() -> u32) {
        fence(SeqCst);
        match filled() {
            0 => {}
            bands => self.announce(bands),
        }
    }

    pub fn close(&self) {
        self.raise(Self::CLOSED);
        fence(SeqCst);
        self.wake_all();
    }

    fn wake_all(&self) {
        while self.wake_unless(|_| false) {}
    }
}
