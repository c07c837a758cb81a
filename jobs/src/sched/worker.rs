//! The loop that each worker runs.

use std::time::{Duration, Instant};

use super::graph::Claim;
use super::lane::HAUL;
use super::{Id, Lane, Phase, Seat, Signal};
use crate::sync::{Relaxed, SeqCst, fence, pause};
use crate::{Context, Priority, Spawner, stack};

/// Looks for work before sleeping: some tens of microseconds in all.
const SPINS: u32 = if cfg!(test) { 0 } else { 256 };

/// How many times a search starts over while a batch is being built.
const REPRIEVES: u32 = if cfg!(test) { 0 } else { 8 };

/// A worker with work of its own still takes from another lane once in this many jobs, so that jobs
/// that keep spawning jobs starve nothing.
const FAIRNESS: usize = 4 * HAUL;

/// A worker that runs tiny jobs as fast as they are spawned is on the heels of their producer, and each
/// job drags cache lines back and forth. So it then lets jobs gather for this long.
const GATHERING: Duration = Duration::from_micros(64);

/// It stops sooner if the producer has. It looks after this long, and then at longer intervals, as each
/// look costs the producer a cache miss.
const FIRST_LOOK: Duration = Duration::from_micros(2);
const LONGEST_LOOK: Duration = Duration::from_micros(8);

/// Jobs are tiny if they are spawned and ended faster than this, even while the cache lines are dragged.
const TINY: Duration = Duration::from_nanos(500);

/// How many entries ahead a record is fetched, as another core has written it.
const FETCH_AHEAD: usize = 3;

/// Runs jobs as the worker `index`, which the thread has been appointed, until the pool closes.
pub(crate) fn work(spawner: &Spawner, index: usize) {
    let scheduler = spawner.scheduler();
    let (signal, backlog) = (&scheduler.signal, |enough| scheduler.backlog(enough));
    let context = Context::new(spawner, true);
    let mut finder =
        Finder { seat: &context.seat, victim: index as u32, turn: 0, sample: (0, Instant::now()) };
    let (mut is_counted, mut spins, mut reprieves) = (false, SPINS, REPRIEVES);
    while !signal.is_closed() {
        if let Some(job) = finder.find() {
            if std::mem::take(&mut is_counted) {
                signal.end_search(backlog);
            }
            context.run(job);
            (spins, reprieves) = (SPINS, REPRIEVES);
        } else if !is_counted && signal.has_sleepers() {
            signal.start_search();
            is_counted = true;
        } else if spins > 0 {
            spins -= 1;
            pause();
        } else if reprieves > 0 && signal.has_notice() {
            (spins, reprieves) = (SPINS, reprieves - 1);
        } else {
            scheduler.unmark(signal.flags());
            signal.sleep(index, is_counted, backlog);
            (is_counted, spins) = (true, SPINS);
        }
    }
    context.drain();
}

struct Finder<'s, 'a> {
    seat: &'s Seat<'a>,
    /// The lane that was last stolen from.
    victim: u32,
    turn: usize,
    /// How many jobs the worker had ended when it last looked at the clock, and when that was.
    sample: (u64, Instant),
}

impl<'a> Finder<'_, 'a> {
    /// Claims a job of the highest band that has one.
    #[inline]
    fn find(&mut self) -> Option<Claim<'a>> {
        let (scheduler, ready) = (self.seat.scheduler, &self.seat.lane.ready);
        let mut has_unmarked = false;
        loop {
            let bands = scheduler.signal.flags() & Signal::BANDS;
            let band = bands.checked_ilog2()? as usize;
            self.turn += 1;
            if self.turn.is_multiple_of(FAIRNESS) && ready[band].len() < HAUL {
                self.steal(band, 0);
            }
            if let Some(id) = ready[band].pop().or_else(|| self.steal(band, 1)) {
                // A model would only have more loads to explore.
                if !cfg!(test)
                    && let Some(soon) = ready[band].glimpse(FETCH_AHEAD)
                {
                    scheduler.prefetch(Id(soon));
                }
                if let Some(job) = scheduler.redeem(Id(id), band) {
                    return Some(job);
                }
            } else if let Some(job) = self.steal_fork(band) {
                return Some(job);
            } else if bands.is_power_of_two() && !has_unmarked || scheduler.signal.is_closed() {
                // The only band in use stays marked, as its next job is likely to come soon.
                return None;
            } else {
                scheduler.unmark(1 << band);
                has_unmarked = true;
            }
        }
    }

    /// The other lanes that may have work in `band`, beginning after the last victim.
    fn victims(&self, band: usize) -> impl Iterator<Item = &'a Lane> + use<'a> {
        let own = self.seat.lane;
        let lanes = self.seat.scheduler.marked(band, (self.victim + 1) % u64::BITS);
        lanes.filter(move |lane| !std::ptr::eq(*lane, own))
    }

    /// Takes a share of another lane's entries, queues all but the first `keep`, and gives the first.
    #[inline(never)]
    fn steal(&mut self, band: usize, keep: usize) -> Option<u64> {
        let scheduler = self.seat.scheduler;
        // A model must not depend on the clock.
        if keep > 0 && !cfg!(test) {
            self.let_tiny_jobs_gather();
        }
        self.victims(band).filter(|lane| lane.ready[band].len() > 0).find_map(|lane| {
            // Several workers share an outside lane's entries, which keeps them nearly in order.
            let is_worker = (lane.index() as usize) < scheduler.workers;
            let (parts, mut haul) = (if is_worker { 2 } else { scheduler.workers }, [0; HAUL]);
            let taken = lane.ready[band].take(parts as u64, &mut haul);
            taken.iter().take(FETCH_AHEAD + 2).for_each(|&id| scheduler.prefetch(Id(id)));
            if taken.len() > keep {
                self.seat.enqueue(band, &taken[keep..]);
            }
            let first = *taken.first()?;
            self.victim = lane.index();
            Some(first)
        })
    }

    /// If the last haul's worth of jobs were tiny and few are queued, waits while their producer goes on,
    /// for [`GATHERING`] at most, or until the flags change.
    fn let_tiny_jobs_gather(&mut self) {
        let (scheduler, counts) = (self.seat.scheduler, &self.seat.lane.own.counts);
        let ended = counts[Phase::Ran as usize..].iter().map(|count| count.load(Relaxed)).sum();
        if ended - self.sample.0 < HAUL as u64 {
            return;
        }
        let (now, flags) = (Instant::now(), scheduler.signal.flags());
        let (ended_before, then) = std::mem::replace(&mut self.sample, (ended, now));
        let were_tiny = is_fast(ended - ended_before, now - then);
        if !were_tiny || scheduler.backlog(2 * HAUL) == 2 * HAUL {
            return;
        }
        let spawned = &scheduler.lanes[self.victim].own.counts[Phase::Waiting as usize];
        let (mut seen, mut interval, mut until) = (spawned.load(Relaxed), FIRST_LOOK, FIRST_LOOK);
        while until <= GATHERING {
            while now.elapsed() < until {
                if scheduler.signal.flags() != flags {
                    return;
                }
                pause();
            }
            let before = std::mem::replace(&mut seen, spawned.load(Relaxed));
            if !is_fast(seen - before, interval) {
                return;
            }
            (interval, until) = (until.min(LONGEST_LOOK), until + until.min(LONGEST_LOOK));
        }
    }

    #[inline(never)]
    fn steal_fork(&mut self, band: usize) -> Option<Claim<'a>> {
        self.victims(band).find_map(|lane| self.seat.steal_fork(lane, band, |_| true))
    }
}

fn is_fast(jobs: u64, time: Duration) -> bool {
    time.as_nanos() < TINY.as_nanos() * u128::from(jobs)
}

impl Context<'_> {
    /// Ends every queued job of a closed pool, and those that this readies, without running them.
    #[cold]
    pub(crate) fn drain(&self) {
        let (scheduler, running) = (self.seat.scheduler, &self.seat.lane.own.running);
        // Pairs with the fence in `announce`: a producer either sees the pool closed, and drains it
        // too, or has its entry seen here.
        fence(SeqCst);
        // Its own lane comes first, as that is where the jobs that it readies go.
        let lanes = || std::iter::once(self.seat.lane).chain(scheduler.lanes.iter());
        let pop = |lane: &Lane| {
            (0..Priority::COUNT).find_map(|band| Some((lane.ready[band].pop()?, band)))
        };
        let outer = (running.get(), self.seat.lane.own.band.get());
        stack::with_room_if_possible(|| {
            while let Some((id, band)) = lanes().find_map(pop) {
                if let Some(job) = scheduler.redeem(Id(id), band) {
                    self.run(job);
                }
            }
        });
        self.seat.resume(outer);
    }
}
