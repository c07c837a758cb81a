//! The ids of a group's jobs, in one list for each thread that has added some.
//!
//! A thread adds to its own list through a small ring, with no locked step. Whoever wants to read the
//! list takes its lock and first moves the ring's ids over, as the thread does itself when that is full.
//! A job that ends touches no list.

use std::collections::VecDeque;
use std::ptr;

use crossbeam_utils::CachePadded;

use crate::sched::{GroupKey, Id, Scheduler, Seat};
use crate::sync::{Acquire, AtomicPtr, AtomicU64, Mutex, MutexGuard, Relaxed, Release, lock};

const RING: usize = if cfg!(test) { 2 } else { 32 };

pub(super) struct Roster {
    pub key: GroupKey,
    /// That of the thread that made the group. The others are linked to it.
    first: List,
}

pub(super) struct List {
    lane: u32,
    next: AtomicPtr<CachePadded<List>>,
    /// How many ids were ever put in the ring.
    added: AtomicU64,
    ring: [AtomicU64; RING],
    jobs: Mutex<Jobs>,
}

#[derive(Default)]
pub(super) struct Jobs {
    /// Oldest first: every job that has not ended, and some that have.
    pub ids: VecDeque<Id>,
    /// How many ids have come from the ring.
    pub moved: u64,
}

impl Roster {
    pub fn new(seat: &Seat<'_>) -> Self {
        let groups = &seat.lane.own.groups;
        groups.set(groups.get() + 1);
        Self {
            key: GroupKey(groups.get() << 16 | u64::from(seat.lane.index())),
            first: List::new(seat),
        }
    }

    pub fn lists(&self) -> impl Iterator<Item = &List> {
        // SAFETY: a list is linked whole, and lives as long as the roster.
        let next = |list: &&List| unsafe { list.next.load(Acquire).as_ref() }.map(|list| &**list);
        std::iter::successors(Some(&self.first), next)
    }

    /// How many jobs were ever added.
    pub fn added(&self) -> u64 {
        self.lists().map(|list| list.added.load(Acquire)).sum()
    }

    #[inline]
    pub fn add(&self, seat: &Seat<'_>, id: Id) {
        let list = match seat.lane.own.last_group.get() {
            _ if seat.lane.index() == self.first.lane => &self.first,
            // SAFETY: keys are never reused, so it is a list of this roster.
            (key, list) if key == self.key => unsafe { &*ptr::with_exposed_provenance(list) },
            _ => self.find_list(seat),
        };
        let added = list.added.load(Relaxed);
        if added.is_multiple_of(RING as u64) && added > 0 {
            drop(list.lock(seat.scheduler));
        }
        list.ring[added as usize % RING].store(id.0, Relaxed);
        // Release: whoever sees the count sees the id, and the job's record.
        list.added.store(added + 1, Release);
    }

    #[cold]
    fn find_list(&self, seat: &Seat<'_>) -> &List {
        let list = self.lists().find(|list| list.lane == seat.lane.index()).unwrap_or_else(|| {
            let new = Box::into_raw(Box::new(CachePadded::new(List::new(seat))));
            // SAFETY: only `drop` frees it.
            let list: &List = unsafe { &*new };
            _ = self.first.next.fetch_update(Release, Acquire, |next| {
                list.next.store(next, Relaxed);
                Some(new)
            });
            list
        });
        seat.lane.own.last_group.set((self.key, ptr::from_ref(list).expose_provenance()));
        list
    }
}

impl List {
    fn new(seat: &Seat<'_>) -> Self {
        Self {
            lane: seat.lane.index(),
            next: AtomicPtr::new(ptr::null_mut()),
            added: AtomicU64::new(0),
            ring: std::array::from_fn(|_| AtomicU64::new(0)),
            jobs: Mutex::default(),
        }
    }

    /// All the jobs that were added so far. The list grows only with those that have not ended.
    #[inline(never)]
    pub fn lock(&self, scheduler: &Scheduler) -> MutexGuard<'_, Jobs> {
        let mut jobs = lock(&self.jobs);
        let (Jobs { ids, moved }, added) = (&mut *jobs, self.added.load(Acquire));
        if ids.len() + (added - *moved) as usize > ids.capacity() {
            ids.retain(|&id| !scheduler.has_ended(id));
            ids.reserve(ids.len());
        }
        ids.extend((*moved..added).map(|at| Id(self.ring[at as usize % RING].load(Relaxed))));
        *moved = added;
        jobs
    }
}

impl Drop for Roster {
    fn drop(&mut self) {
        let mut next = self.first.next.load(Acquire);
        while !next.is_null() {
            // SAFETY: each list came from a box, is linked once, and is no longer borrowed.
            next = unsafe { Box::from_raw(next) }.next.load(Acquire);
        }
    }
}
