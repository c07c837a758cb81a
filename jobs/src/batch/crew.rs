//! How a batch's strands are shared out.
//!
//! A crew has a fixed number of *posts*, each with a queue of strands. Only the holder of a post pushes
//! to its queue. It gives up the post only once that is empty and every strand has been dealt, so each
//! strand that is not parked has a job in the group: waiting for the group is waiting for the batch.

use std::ops::Range;

use crossbeam_utils::CachePadded;

use crate::sched::HAUL;
use crate::store::Queue;
use crate::sync::{
    Acquire, AtomicBool, AtomicU32, AtomicU64, Relaxed, Release, SeqCst, fence, pause,
};

/// Looks for strands before giving up a post: some tens of microseconds in all.
const SPINS: u32 = if cfg!(test) { 0 } else { 24 };

/// The most strands that a post takes at once.
pub(super) const MOST: usize = 4 * HAUL;

#[derive(Default)]
pub(super) struct Crew {
    pub queues: Vec<Queue>,
    /// For each post, how many members its holder has ended.
    pub pulses: Vec<CachePadded<AtomicU32>>,
    strands: u32,
    /// Strands are dealt in the order in which they were added, in which none has to wait for a later one.
    dealt: CachePadded<AtomicU32>,
    /// A bit for each post that nobody holds.
    vacant: CachePadded<AtomicU64>,
    /// A sweep may be under way. It bears only on speed.
    pub has_swept: AtomicBool,
    /// At least the members that have not ended: a hand reports when it runs out of work.
    pub unended: CachePadded<AtomicU32>,
}

impl Crew {
    /// Leaves all posts vacant but the first.
    pub fn reset(&mut self, threads: usize, members: u32, strands: u32) {
        let posts = threads.min(u64::BITS as usize);
        self.queues.resize_with(posts, Queue::default);
        self.pulses.resize_with(posts, CachePadded::default);
        self.strands = strands;
        self.dealt.store(0, Relaxed);
        self.has_swept.store(false, Relaxed);
        self.vacant.store(u64::MAX >> (u64::BITS as usize - posts) & !1, Relaxed);
        self.unended.store(members, Relaxed);
    }

    /// The lowest post that is held.
    pub fn leader(&self) -> u32 {
        self.vacant.load(Relaxed).trailing_ones()
    }

    /// Whether so many `strands` are queued or not yet dealt.
    fn has_spare_work(&self, strands: usize) -> bool {
        let mut spare = (self.strands - self.dealt.load(Relaxed)) as usize;
        spare >= strands
            || self.queues.iter().any(|queue| {
                spare += queue.len();
                spare >= strands
            })
    }

    /// Takes a vacant post, if so many `strands` are spare. This must follow each push.
    #[inline]
    pub fn open_post(&self, strands: usize) -> Option<u32> {
        // Pairs with the fence in `linger`: this sees the vacancy, or the leaver sees the push.
        fence(SeqCst);
        let vacant = self.vacant.load(Relaxed);
        let post = vacant.trailing_zeros();
        (vacant != 0 && self.has_spare_work(strands) && self.occupy(post)).then_some(post)
    }

    fn occupy(&self, post: u32) -> bool {
        // Acquire: pairs with `vacate`, so the queue has one producer at a time.
        self.vacant.fetch_and(!(1 << post), Acquire) >> post & 1 != 0
    }

    pub fn vacate(&self, post: u32) {
        self.vacant.fetch_or(1 << post, Release);
    }

    /// Takes up to `wanted` new strands, and no more than the share of one post.
    pub fn deal(&self, wanted: u32) -> Option<Range<u32>> {
        let posts = self.queues.len() as u32;
        let end = |start: u32| start + (self.strands - start).div_ceil(posts).min(wanted);
        let advance = |start| (start < self.strands).then(|| end(start));
        self.dealt.fetch_update(Relaxed, Relaxed, advance).ok().map(|start| start..end(start))
    }

    /// Moves half of another post's strands to the queue of `post`.
    pub fn steal(&self, post: u32) -> bool {
        let (before, after) = self.queues.split_at(post as usize);
        after[1..].iter().chain(before).filter(|queue| queue.len() > 0).any(|queue| {
            let mut haul = [0; MOST];
            let taken = queue.take(2, &mut haul);
            after[0].push(taken);
            !taken.is_empty()
        })
    }

    /// Waits a little for strands to steal, and says whether `post` is still held.
    pub fn linger(&self, post: u32) -> bool {
        for spin in 0..=SPINS {
            if self.steal(post) {
                return true;
            }
            if self.unended.load(Relaxed) == 0 {
                return false;
            }
            (0..spin).for_each(|_| pause());
        }
        self.vacate(post);
        fence(SeqCst);
        self.has_spare_work(1) && self.occupy(post)
    }
}
