//! Each thread's share of the scheduler: its ready jobs, its free records and its counts.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ops::Index;
use std::sync::atomic::AtomicU32 as PlainU32;

use crossbeam_utils::CachePadded;

use super::free::Cache;
use super::wakers::Parker;
use super::{GroupKey, Id, Phase, Scheduler, Seat, Signal};
use crate::store::{Deque, Pages, Queue};
use crate::sync::{AtomicU64, Mutex, Relaxed, Release, lock};
use crate::{Priority, Span};

/// The most entries that move from one lane to another at once.
pub(crate) const HAUL: usize = if cfg!(test) { 2 } else { 64 };

/// The most threads that can have used one pool and still be running.
const MAX_LANES: u32 = if cfg!(test) { 6 } else { 1 << 16 };

/// Only the thread that has a lane pushes to its queues and changes its counts.
#[derive(Default)]
pub(crate) struct Lane {
    pub ready: [Queue; Priority::COUNT],
    /// The second halves of the joins that the thread is inside.
    pub forks: [CachePadded<Deque>; Priority::COUNT],
    /// The ids that free records will have next, for any thread to take.
    pub free: Queue,
    pub own: CachePadded<Own>,
    pub parker: Parker,
    pub spans: Mutex<VecDeque<Span>>,
}

/// What the lane's thread writes for every job, and other threads seldom read.
#[derive(Default)]
pub(crate) struct Own {
    index: PlainU32,
    /// The innermost job that the thread is in.
    pub running: Cell<Option<Id>>,
    /// The band of that job's forks.
    pub band: Cell<Priority>,
    /// Handles made less handles dropped, wrapping.
    pub handles: AtomicU64,
    /// The key of the group that the thread last added to, and the address of its list there.
    pub last_group: Cell<(GroupKey, usize)>,
    /// How many groups the lane has made.
    pub groups: Cell<u64>,
    /// Jobs by [`Phase`]: those spawned under `Waiting`, and those ended under how they ended.
    pub counts: [AtomicU64; 8],
    pub cache: Cache,
    /// The latest batches that jobs on this worker have submitted.
    pub submissions: RefCell<VecDeque<Submission>>,
}

/// A batch that a job has submitted.
#[derive(Clone, Copy)]
pub(crate) struct Submission {
    pub by: Id,
    pub first_runner: Id,
    pub group: GroupKey,
}

// SAFETY: the cells are reached only through a `Seat`, by the one thread that has the lane.
unsafe impl Sync for Own {}

impl Lane {
    #[inline]
    pub fn index(&self) -> u32 {
        self.own.index.load(Relaxed)
    }

    /// Its bit in a set of lanes. Lanes that are 64 apart share one.
    #[inline]
    pub fn bit(&self) -> u64 {
        1 << (self.index() % u64::BITS)
    }

    /// How many entries and forks it has in `band`.
    #[inline]
    pub fn backlog(&self, band: usize) -> usize {
        self.ready[band].len() + self.forks[band].len()
    }
}

/// One lane for each worker, and then one for each other thread that uses the pool.
pub(crate) struct Lanes {
    all: Pages<Lane, { if cfg!(test) { 1 } else { 8 } }>,
    /// Those whose threads have ended.
    vacant: Mutex<Vec<u32>>,
}

impl Lanes {
    pub fn new(workers: usize) -> Self {
        let lanes = Self { all: Pages::new(MAX_LANES), vacant: Mutex::default() };
        (0..workers).for_each(|_| _ = lanes.add());
        lanes
    }

    fn add(&self) -> &Lane {
        let index = self.all.extend(1).next().expect("over 65,536 running threads use one pool");
        self.all[index].own.index.store(index, Relaxed);
        &self.all[index]
    }

    /// A lane that no thread has.
    pub fn occupy(&self) -> &Lane {
        let vacant = lock(&self.vacant).pop();
        vacant.map_or_else(|| self.add(), |index| &self.all[index])
    }

    pub fn vacate(&self, lane: &Lane) {
        lock(&self.vacant).push(lane.index());
    }

    pub fn iter(&self) -> impl Iterator<Item = &Lane> {
        self.all.iter().map(|(_, lane)| lane)
    }

    /// The lanes whose [bits](Lane::bit) are in `set`, from the bit `first` on and round.
    #[inline]
    pub fn among(&self, set: u64, first: u32) -> impl Iterator<Item = &Lane> {
        let (mut rest, count, mut index) = (set.rotate_right(first), self.all.len(), u32::MAX);
        std::iter::from_fn(move || {
            loop {
                if index < count {
                    index += u64::BITS;
                    if let Some(lane) = self.all.get(index - u64::BITS) {
                        return Some(lane);
                    }
                } else if rest == 0 {
                    return None;
                } else {
                    index = (rest.trailing_zeros() + first) % u64::BITS;
                    rest &= rest - 1;
                }
            }
        })
    }
}

impl Index<u32> for Lanes {
    type Output = Lane;

    fn index(&self, index: u32) -> &Lane {
        &self.all[index]
    }
}

impl Scheduler {
    /// The lanes that may have work in `band`.
    #[inline]
    pub fn marked(&self, band: usize, first: u32) -> impl Iterator<Item = &Lane> {
        self.lanes.among(self.signal.marks(band), first)
    }

    /// Counts the entries and forks in all lanes, up to `enough`.
    pub fn backlog(&self, enough: usize) -> usize {
        let mut count = 0;
        for band in 0..Priority::COUNT {
            for backlog in self.marked(band, 0).map(|lane| lane.backlog(band)).filter(|&n| n > 0) {
                // Whoever marked the lane may not have come to the band's flag yet.
                if self.signal.flags() & 1 << band == 0 {
                    self.signal.raise(1 << band);
                }
                count += backlog;
                if count >= enough {
                    return enough;
                }
            }
        }
        count
    }

    /// Clears the flags and the marks of those `bands` that have no work.
    #[cold]
    pub fn unmark(&self, bands: u32) {
        for band in (0..Priority::COUNT).filter(|band| (bands & Signal::BANDS) >> band & 1 != 0) {
            let lanes = self.lanes.among(self.signal.take_marks(band), 0);
            match lanes.filter(|lane| lane.backlog(band) > 0).fold(0, |set, lane| set | lane.bit())
            {
                0 => {}
                set => self.signal.mark_again(band, set),
            }
        }
    }
}

impl Seat<'_> {
    #[inline]
    pub fn count(&self, phase: Phase, jobs: u64) {
        let count = &self.lane.own.counts[phase as usize];
        count.store(count.load(Relaxed) + jobs, Release);
    }

    /// Queues ready jobs of one band and tells the workers.
    #[inline(never)]
    pub fn enqueue(&self, band: usize, ids: &[u64]) {
        let queue = &self.lane.ready[band];
        if !queue.has_room(ids.len()) {
            self.weed(queue);
        }
        queue.push(ids);
        self.scheduler.signal.announce(band, self.lane.bit());
    }

    #[inline]
    pub fn enqueue_one(&self, band: usize, id: Id) {
        if self.lane.ready[band].try_push(id.0) {
            self.scheduler.signal.announce(band, self.lane.bit());
        } else {
            self.enqueue(band, &[id.0]);
        }
    }

    /// Makes sure that this lane has some of the entries of `band`, if any lane does. A worker then
    /// comes to those before a job that it queues next.
    #[cold]
    pub fn gather(&self, band: usize) {
        let mut haul = [0; HAUL];
        for lane in self.scheduler.marked(band, 0) {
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
    fn weed(&self, queue: &Queue) {
        let (mut haul, mut left) = ([0; HAUL], queue.len());
        while let taken @ [_, ..] = queue.take(1, &mut haul[..left.clamp(1, HAUL)]) {
            let is_ready = |id: &&u64| self.scheduler.is_ready(Id(**id));
            taken.iter().filter(is_ready).for_each(|id| queue.push(&[*id]));
            left = left.saturating_sub(taken.len());
            if left == 0 {
                break;
            }
        }
        queue.reserve(queue.len());
    }
}
