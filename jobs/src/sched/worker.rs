//! The loop that each worker runs.

use super::graph::Claim;
use super::lane::HAUL;
use super::{Id, Seat, Signal};
use crate::sync::{SeqCst, fence, pause, with_stack};
use crate::{Context, Priority, Spawner};

/// Looks for work before sleeping: some tens of microseconds in all.
const SPINS: u32 = if cfg!(test) { 0 } else { 256 };

/// How many times a search starts over while a batch is being built.
const REPRIEVES: u32 = if cfg!(test) { 0 } else { 8 };

/// A worker with work of its own still takes from another lane once in this many jobs, so that jobs
/// that keep spawning jobs starve nothing.
const FAIRNESS: usize = 4 * HAUL;

/// After this many small hauls with no idling, a worker is on the heels of a producer, and each job
/// drags cache lines back and forth. It then lets a few microseconds of jobs gather.
const HOT_STREAK: u32 = 16;

/// Runs jobs as the worker `index` until the pool closes.
pub(crate) fn work(spawner: &Spawner, index: usize) {
    let scheduler = spawner.scheduler();
    let (signal, filled) = (&scheduler.signal, || scheduler.filled(Signal::BANDS));
    scheduler.appoint(Some(index));
    let context = Context::new(spawner, true);
    let mut finder = Finder { seat: context.seat, victim: index, turn: 0, streak: 0 };
    let (mut searching, mut spins, mut reprieves) = (false, 0, 0);
    while !signal.is_closed() {
        if let Some(job) = finder.find() {
            if std::mem::take(&mut searching) {
                signal.end_search(filled);
            }
            context.run(job);
        } else if !searching {
            signal.start_search();
            (searching, spins, reprieves) = (true, SPINS, REPRIEVES);
        } else if spins > 0 {
            spins -= 1;
            finder.streak = finder.streak.saturating_sub(1);
            pause();
        } else if reprieves > 0 && signal.has_notice() {
            (spins, reprieves) = (SPINS, reprieves - 1);
        } else {
            signal.sleep(index, filled);
            spins = SPINS;
        }
    }
    context.drain();
    scheduler.appoint(None);
}

struct Finder<'a> {
    seat: Seat<'a>,
    /// The lane that was last stolen from.
    victim: usize,
    turn: usize,
    /// Rises with each small haul, and falls with idling and with a large one.
    streak: u32,
}

impl<'a> Finder<'a> {
    /// Claims a job of the highest band that has one.
    #[inline]
    fn find(&mut self) -> Option<Claim<'a>> {
        let scheduler = self.seat.scheduler;
        loop {
            let band = (scheduler.signal.flags() & Signal::BANDS).checked_ilog2()? as usize;
            self.turn += 1;
            if self.turn.is_multiple_of(FAIRNESS) && self.seat.lane.ready[band].len() < HAUL {
                self.steal(band, 0);
            }
            if let Some(id) = self.seat.lane.ready[band].pop().or_else(|| self.steal(band, 1)) {
                self.seat.foresee(&self.seat.lane.ready[band]);
                if let Some(job) = scheduler.redeem(Id(id), band) {
                    return Some(job);
                }
            } else {
                scheduler.signal.lower(1 << band);
                if scheduler.filled(1 << band) != 0 {
                    scheduler.signal.raise(1 << band);
                }
            }
        }
    }

    /// Takes a share of another lane's entries, queues all but the first `keep`, and gives the first.
    #[inline(never)]
    fn steal(&mut self, band: usize, keep: usize) -> Option<u64> {
        let scheduler = self.seat.scheduler;
        if self.streak >= HOT_STREAK {
            self.streak = HOT_STREAK - 1;
            (0..32).for_each(|_| pause());
        }
        let mut haul = [0; HAUL];
        for _ in 0..scheduler.lanes.len() {
            self.victim = if self.victim == 0 { scheduler.lanes.len() } else { self.victim } - 1;
            if Some(self.victim) == self.seat.worker {
                continue;
            }
            // Several workers share an outside lane's entries, which keeps them nearly in order.
            let parts = if self.victim < scheduler.workers { 2 } else { scheduler.workers };
            let taken = scheduler.lanes[self.victim].ready[band].take(parts as u64, &mut haul);
            if taken.len() > keep {
                self.seat.enqueue(band, &taken[keep..]);
            }
            if let Some(&first) = taken.first() {
                self.streak = if taken.len() < HAUL { self.streak + 1 } else { 0 };
                return Some(first);
            }
        }
        None
    }
}

impl Context<'_> {
    /// Ends every queued job of a closed pool, and those that this readies, without running them.
    #[cold]
    pub(crate) fn drain(&self) {
        let scheduler = self.seat.scheduler;
        // Pairs with the fence in `announce`: a producer either sees the pool closed, and drains it
        // too, or has its entry seen here.
        fence(SeqCst);
        let pop = |band: usize| scheduler.lanes.iter().find_map(|lane| lane.ready[band].pop());
        with_stack(|| {
            while let Some((id, band)) =
                (0..Priority::COUNT).find_map(|band| Some((pop(band)?, band)))
            {
                if let Some(job) = scheduler.redeem(Id(id), band) {
                    self.run(job);
                }
            }
        });
    }
}
