//! Taking records and giving them back.
//!
//! A thread keeps its latest free records in a private cache, which takes no locked step. The rest go
//! to its lane's queue, a haul at a time, where any thread can take them.

use std::cell::Cell;
use std::sync::atomic::AtomicUsize;

use crossbeam_utils::CachePadded;

use super::{HAUL, Id, MAX_RECORDS, Seat};
use crate::SpawnError;
use crate::sync::{AtomicU64, Relaxed};

const CACHED: usize = 2 * HAUL;

/// Below this capacity no thread caches records, so that the table is full at exactly its capacity.
const ROOMY: u32 = 1 << 16;

/// How many allocations ahead a record is fetched, as another core may have it.
const FETCH_AHEAD: usize = 6;

pub(super) struct FreeRecords {
    capacity: u32,
    /// How many records a lane may cache.
    cache_size: usize,
    /// The lanes whose queues may hold records. It is a hint: all are searched before a spawn fails.
    marks: CachePadded<AtomicU64>,
}

impl FreeRecords {
    pub fn new(capacity: u32) -> Self {
        let cache_size = if capacity >= ROOMY { CACHED } else { 0 };
        Self { capacity, cache_size, marks: CachePadded::default() }
    }

    /// The capacity, and spare records to stand in for those that lie in other threads' caches.
    pub fn table_size(&self) -> u32 {
        (self.capacity + 2048 * self.cache_size as u32).min(MAX_RECORDS)
    }
}

/// A stack of the ids that free records will have next.
pub(crate) struct Cache {
    /// Other threads read it only when the table is about full.
    len: AtomicUsize,
    ids: [Cell<u64>; CACHED],
}

impl Default for Cache {
    fn default() -> Self {
        Self { len: AtomicUsize::new(0), ids: [const { Cell::new(0) }; CACHED] }
    }
}

impl Seat<'_> {
    /// Takes a free record.
    #[inline]
    pub fn allocate(&self) -> Result<Id, SpawnError> {
        if self.scheduler.signal.is_closed() {
            return Err(SpawnError::Closed);
        }
        let cache = &self.lane.own.cache;
        let top = cache.len.load(Relaxed).wrapping_sub(1);
        let Some(id) = cache.ids.get(top) else { return self.allocate_uncached() };
        cache.len.store(top, Relaxed);
        if let Some(soon) = cache.ids.get(top.wrapping_sub(FETCH_AHEAD)) {
            self.prefetch_free(soon.get());
        }
        Ok(Id(id.get()))
    }

    #[inline]
    fn prefetch_free(&self, id: u64) {
        if let Some(record) = self.scheduler.records.get(Id(id).index()) {
            record.prefetch();
            record.prefetch_rest();
        }
    }

    #[inline(never)]
    fn allocate_uncached(&self) -> Result<Id, SpawnError> {
        let caches = self.scheduler.free.cache_size > 0;
        if !caches && let Some(id) = self.lane.free.pop() {
            return Ok(Id(id));
        }
        let mut haul = [0; HAUL];
        let count = self.take_haul(&mut haul)?;
        let (cache, rest) = (&self.lane.own.cache, &haul[1..count]);
        if caches {
            rest.iter().take(FETCH_AHEAD).for_each(|&id| self.prefetch_free(id));
            cache.ids.iter().zip(rest.iter().rev()).for_each(|(cell, &id)| cell.set(id));
            cache.len.store(rest.len(), Relaxed);
        } else {
            self.share(rest);
        }
        Ok(Id(haul[0]))
    }

    /// Takes at least one free record, and says how many.
    fn take_haul(&self, out: &mut [u64; HAUL]) -> Result<usize, SpawnError> {
        let (lanes, free) = (&self.scheduler.lanes, &self.scheduler.free);
        let marks = free.marks.load(Relaxed);
        for lane in std::iter::once(self.lane).chain(lanes.among(marks, 0)) {
            if let taken @ [_, ..] = lane.free.take(1, out) {
                return Ok(taken.len());
            }
        }
        if marks != 0 {
            free.marks.fetch_and(!marks, Relaxed);
        }
        let take_unused = |limit: u32, out: &mut [u64; HAUL]| {
            let unused = self.scheduler.records.extend_below(HAUL as u32, limit);
            out.iter_mut().zip(unused).map(|(id, index)| *id = Id::first(index).0).count()
        };
        let some = |count: usize| (count > 0).then_some(count);
        let cached =
            || lanes.iter().map(|lane| lane.own.cache.len.load(Relaxed) as u32).sum::<u32>();
        some(take_unused(free.capacity, out))
            .or_else(|| lanes.iter().find_map(|lane| some(lane.free.take(1, out).len())))
            .or_else(|| some(take_unused(free.capacity + cached(), out)))
            .ok_or(SpawnError::Full { capacity: free.capacity as usize })
    }

    /// Frees the record of `id`, or retires it if its generation would wrap.
    #[inline]
    pub fn free(&self, id: Id) {
        if let Some(next) = id.next() {
            self.give_back(next);
        }
    }

    /// Returns an id that no job has had.
    #[inline]
    pub fn give_back(&self, id: Id) {
        let cache = &self.lane.own.cache;
        let len = cache.len.load(Relaxed);
        if len >= self.scheduler.free.cache_size {
            return self.spill(id);
        }
        cache.ids[len % CACHED].set(id.0);
        cache.len.store(len + 1, Relaxed);
    }

    /// Shares the older half of a full cache, and keeps `id`.
    #[inline(never)]
    fn spill(&self, id: Id) {
        if self.scheduler.free.cache_size == 0 {
            return self.share(&[id.0]);
        }
        let cache = &self.lane.own.cache;
        let (older, newer) = cache.ids.split_at(HAUL);
        self.share(&std::array::from_fn::<_, HAUL, _>(|at| older[at].replace(newer[at].get())));
        newer[0].set(id.0);
        cache.len.store(HAUL + 1, Relaxed);
    }

    pub(super) fn empty_cache(&self) {
        let cache = &self.lane.own.cache;
        cache.ids[..cache.len.swap(0, Relaxed)].iter().for_each(|id| self.share(&[id.get()]));
    }

    fn share(&self, ids: &[u64]) {
        self.lane.free.push(ids);
        let marks = &self.scheduler.free.marks;
        if marks.load(Relaxed) & self.lane.bit() == 0 {
            marks.fetch_or(self.lane.bit(), Relaxed);
        }
    }
}
