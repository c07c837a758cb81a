//! Each thread's share of the scheduler: its ready jobs, its free records and its counts.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ptr;

use crossbeam_utils::CachePadded;

use super::{Id, Phase, Scheduler, State};
use crate::store::Queue;
use crate::sync::{AtomicU64, Mutex, Relaxed, Release, lock};
use crate::{Priority, Span, SpawnError};

/// The most entries that move from one lane to another at once.
pub(crate) const HAUL: usize = if cfg!(test) { 2 } else { 64 };

#[derive(Default)]
pub(crate) struct Lane {
    pub ready: [Queue; Priority::COUNT],
    /// The ids that free records will have next.
    free: Queue,
    /// Makes the threads that share an outside lane one producer. Workers never take it.
    producer: CachePadded<Mutex<()>>,
    /// Jobs by [`Phase`]: those spawned under `Waiting`, and those ended under how they ended.
    pub counts: CachePadded<[AtomicU64; 8]>,
    pub spans: Mutex<VecDeque<Span>>,
}

#[cfg(not(test))]
thread_local!(static WORKER: Cell<(*const Scheduler, usize)> = const { Cell::new((ptr::null(), 0)) });
#[cfg(test)]
loom::thread_local!(static WORKER: Cell<(*const Scheduler, usize)> = Cell::new((ptr::null(), 0)));

/// A thread's right to push to its lane. It stays on that thread.
#[derive(Clone, Copy)]
pub(crate) struct Seat<'a> {
    pub scheduler: &'a Scheduler,
    pub lane: &'a Lane,
    pub lane_index: usize,
    pub worker: Option<usize>,
    not_send: std::marker::PhantomData<*const ()>,
}

impl Scheduler {
    /// Makes the calling thread the worker `index`, or with `None` an outside thread again.
    pub fn appoint(&self, index: Option<usize>) {
        WORKER.with(|worker| worker.set(index.map_or((ptr::null(), 0), |index| (self, index))));
    }

    #[inline]
    pub fn seat(&self) -> Seat<'_> {
        let ((scheduler, index), address) =
            WORKER.with(|cell| (cell.get(), ptr::from_ref(cell).addr()));
        let worker = ptr::eq(scheduler, self).then_some(index);
        let lane = worker.unwrap_or_else(|| {
            let hash = (address as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
            self.workers + ((hash * (self.lanes.len() - self.workers) as u64) >> 32) as usize
        });
        Seat {
            scheduler: self,
            lane: &self.lanes[lane],
            lane_index: lane,
            worker,
            not_send: std::marker::PhantomData,
        }
    }

    /// Those of `bands` in which some lane has an entry.
    pub fn filled(&self, bands: u32) -> u32 {
        let filled = |band: &usize| self.lanes.iter().any(|lane| lane.ready[*band].len() > 0);
        let asked = (0..Priority::COUNT).filter(|band| bands >> band & 1 != 0);
        asked.filter(filled).map(|band| 1 << band).sum()
    }
}

impl Seat<'_> {
    #[inline]
    fn produce<R>(self, f: impl FnOnce() -> R) -> R {
        let _shared = self.worker.is_none().then(|| lock(&self.lane.producer));
        f()
    }

    #[inline]
    pub fn count(self, phase: Phase, jobs: u64) {
        let count = &self.lane.counts[phase as usize];
        match self.worker {
            Some(_) => count.store(count.load(Relaxed) + jobs, Release),
            None => _ = count.fetch_add(jobs, Release),
        }
    }

    /// Queues ready jobs of one band and tells the workers.
    #[inline]
    pub fn enqueue(self, band: usize, ids: &[u64]) {
        self.produce(|| {
            let queue = &self.lane.ready[band];
            if !queue.has_room(ids.len()) {
                self.weed(queue);
            }
            queue.push(ids);
        });
        self.scheduler.signal.announce(1 << band);
    }

    /// Makes sure that this lane has some of the entries of `band`, if any lane does. A worker then
    /// comes to those before a job that it queues next.
    #[cold]
    pub fn gather(self, band: usize) {
        let mut haul = [0; HAUL];
        for lane in &self.scheduler.lanes {
            if self.lane.ready[band].len() > 0 {
                return;
            }
            match lane.ready[band].take(2, &mut haul) {
                [] => {}
                taken => return self.enqueue(band, taken),
            }
        }
    }

    /// Drops the entries of jobs that were started some other way, so that a queue grows only with
    /// the jobs that are really in it. Leaves it at most half full, so the cost is constant per push.
    #[cold]
    fn weed(self, queue: &Queue) {
        for id in (0..queue.len()).map_while(|_| queue.pop()).map(Id) {
            let state: State = self.scheduler.records[id.index()].state();
            if state.is_of(id) && state.phase() == Phase::Ready {
                queue.push(&[id.0]);
            }
        }
        queue.reserve(queue.len());
    }

    /// Takes a free record.
    #[inline]
    pub fn allocate(self) -> Result<Id, SpawnError> {
        if !self.scheduler.signal.is_closed()
            && let Some(id) = self.lane.free.pop()
        {
            self.foresee(&self.lane.free);
            return Ok(Id(id));
        }
        let mut haul = [0; HAUL];
        let count = self.allocate_many(&mut haul)?;
        self.give_back(&haul[1..count]);
        Ok(Id(haul[0]))
    }

    /// Starts to fetch a record that `queue` will soon give, which another core may have.
    #[inline]
    pub fn foresee(self, queue: &Queue) {
        // A model would only have more loads to explore.
        if !cfg!(test)
            && let Some(record) =
                queue.glimpse(2).and_then(|id| self.scheduler.records.get(Id(id).index()))
        {
            record.prefetch();
        }
    }

    /// Takes at least one free record, and says how many.
    fn allocate_many(self, out: &mut [u64; HAUL]) -> Result<usize, SpawnError> {
        let Scheduler { lanes, records, signal, .. } = self.scheduler;
        if signal.is_closed() {
            return Err(SpawnError::Closed);
        }
        let mut lanes = std::iter::once(self.lane).chain(lanes);
        if let Some(count) =
            lanes.find_map(|lane| Some(lane.free.take(1, out).len()).filter(|&n| n > 0))
        {
            return Ok(count);
        }
        let fresh = records.extend(HAUL as u32);
        for (id, index) in out.iter_mut().zip(fresh.clone()) {
            *id = Id::first(index).0;
        }
        match fresh.len() {
            0 => Err(SpawnError::Full { capacity: records.capacity() as usize }),
            count => Ok(count),
        }
    }

    /// Returns ids that no job has had.
    #[inline]
    pub fn give_back(self, ids: &[u64]) {
        self.produce(|| self.lane.free.push(ids));
    }

    /// Frees the record of `id`, or retires it if its generation would wrap.
    #[inline]
    pub fn free(self, id: Id) {
        if let Some(next) = id.next() {
            self.give_back(&[next.0]);
        }
    }
}
