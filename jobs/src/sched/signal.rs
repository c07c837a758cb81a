//! Tells workers where work is, and puts them to sleep when there is none.
//!
//! A worker is *busy*, *searching* or *asleep*. A producer pushes, fences, and wakes a worker if
//! none is searching. A worker that stops searching, whether to run a job or to sleep, says so,
//! fences, and looks at the queues once more. One of the two fences comes first, so either the
//! producer sees that the search has ended or the worker sees the entry: no job is left unnoticed.
//! A search is counted only while some worker sleeps, as only then does a producer care.
//!
//! Workers look only at the lanes that are *marked* in a band. A producer marks its lane after its fence,
//! unless it finds the mark set. A worker that clears marks fences, looks at those lanes, and marks again
//! any that has work. Marks are left set while workers search, so a shallow queue does not write them.

use std::sync::OnceLock;

use crossbeam_utils::CachePadded;

use crate::Priority;
use crate::sync::{
    AcqRel, Acquire, AtomicBool, AtomicU32, AtomicU64, Mutex, Relaxed, Release, SeqCst, fence,
    lock, thread,
};

const SEARCHING: u32 = 1;
const ASLEEP: u32 = 1 << 16;

/// The most sleepers that a worker wakes when it finds work. They do the same, so the number doubles.
const WAKES: usize = 2;

pub(crate) struct Signal {
    board: CachePadded<Board>,
    /// Counts of the searching and of the sleeping workers.
    idle: CachePadded<AtomicU32>,
    /// How many batches are being built. It is read only on the way to sleep.
    building: CachePadded<AtomicU32>,
    /// The sleeping workers. The last to fall asleep is the first to be woken, as its caches are warmest.
    sleepers: Mutex<Vec<usize>>,
    beds: Box<[Bed]>,
}

/// Read for every job, but written only when a lane gets work after a pause, or a band is found empty.
#[derive(Default)]
struct Board {
    flags: AtomicU32,
    /// For each band, the set of lanes that may have work. Unless it is empty, the band's flag is up.
    marks: [AtomicU64; Priority::COUNT],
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
        let (board, idle, building) = Default::default();
        Self { board, idle, building, sleepers: Mutex::new(Vec::with_capacity(workers)), beds }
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
        self.board.flags.load(Relaxed)
    }

    /// The flags themselves, for a loop that stops at any change.
    #[inline]
    pub fn word(&self) -> &AtomicU32 {
        &self.board.flags
    }

    /// Changes the flags in bits that mean nothing. Whoever acquires them sees the caller's writes.
    pub fn stir(&self) {
        self.board.flags.fetch_add(Self::RECORDING << 1, Release);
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
        self.board.flags.fetch_or(flags, AcqRel);
    }

    pub fn lower(&self, flags: u32) {
        self.board.flags.fetch_and(!flags, AcqRel);
    }

    #[inline]
    pub fn marks(&self, band: usize) -> u64 {
        self.board.marks[band].load(Acquire)
    }

    /// Clears the flag and the marks of `band`, and gives the lanes that the caller must now look at.
    pub fn take_marks(&self, band: usize) -> u64 {
        // The flag goes down first and up last, so it cannot stay down over a mark.
        self.lower(1 << band);
        let lanes = self.board.marks[band].swap(0, AcqRel);
        fence(SeqCst);
        lanes
    }

    /// Puts back the marks of `lanes` that have work. A worker may have missed them and gone to sleep.
    pub fn mark_again(&self, band: usize, lanes: u64) {
        self.mark(band, lanes);
        self.wake_unless_searched();
    }

    #[cold]
    fn mark(&self, band: usize, lanes: u64) {
        self.board.marks[band].fetch_or(lanes, AcqRel);
        self.raise(1 << band);
        fence(SeqCst);
    }

    /// Announces entries that were just pushed to `band`, in the lane with this bit.
    #[inline]
    pub fn announce(&self, band: usize, lane: u64) {
        fence(SeqCst);
        self.notify(band, lane);
    }

    /// As [`announce`](Self::announce), but a worker that is just falling asleep may miss it.
    #[inline]
    pub fn notify(&self, band: usize, lane: u64) {
        if self.board.marks[band].load(Relaxed) & lane == 0 {
            self.mark(band, lane);
        }
        self.wake_unless_searched();
    }

    #[inline]
    fn wake_unless_searched(&self) {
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
        let worker = lock(&self.sleepers).pop().expect("a sleeper is listed before it is counted");
        self.beds[worker].occupied.store(false, Release);
        self.beds[worker].thread.get().inspect(|thread| thread.unpark());
        true
    }

    #[inline]
    pub fn has_sleepers(&self) -> bool {
        self.idle.load(Relaxed) >= ASLEEP
    }

    pub fn start_search(&self) {
        self.idle.fetch_add(SEARCHING, Relaxed);
    }

    /// Ends a counted search that found work. `backlog` counts what else is queued, up to its argument.
    pub fn end_search(&self, backlog: impl FnOnce(usize) -> usize) {
        self.idle.fetch_sub(SEARCHING, Relaxed);
        self.hand_over(backlog);
    }

    /// Ends a search that found nothing, and returns once the worker is searching again, and counted.
    pub fn sleep(&self, worker: usize, is_counted: bool, backlog: impl FnOnce(usize) -> usize) {
        let bed = &self.beds[worker];
        bed.thread.get_or_init(thread::current);
        let mut sleepers = lock(&self.sleepers);
        bed.occupied.store(true, Relaxed);
        sleepers.push(worker);
        // Under the lock, so that no waker takes this worker before it is counted.
        self.idle.fetch_add(ASLEEP - if is_counted { SEARCHING } else { 0 }, AcqRel);
        drop(sleepers);
        self.hand_over(backlog);
        if self.is_closed() {
            self.wake_all();
        }
        while bed.occupied.load(Acquire) {
            thread::park();
        }
    }

    /// Wakes sleepers for the entries that outnumber the searchers.
    fn hand_over(&self, backlog: impl FnOnce(usize) -> usize) {
        fence(SeqCst);
        let idle = self.idle.load(Relaxed);
        if idle >= ASLEEP {
            let searching = (idle % ASLEEP) as usize;
            (searching..backlog(searching + WAKES)).for_each(|_| _ = self.wake_unless(|_| false));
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
