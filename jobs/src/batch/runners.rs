//! How a batch's chains are shared among its runners.
//!
//! A batch has a fixed number of queues of chains, and each runner owns one. Only the owner pushes to a
//! queue. It releases the queue only once that is empty and every chain has been claimed. So each chain
//! that is not parked has a runner in the group, and waiting for the group is waiting for the batch.

use std::ops::Range;

use crossbeam_utils::CachePadded;

use crate::sched::HAUL;
use crate::store::Queue;
use crate::sync::{
    Acquire, AtomicBool, AtomicU32, AtomicU64, Relaxed, Release, SeqCst, fence, pause,
};

/// How often a runner tries to steal before it releases its queue: some tens of microseconds in all.
const SPINS: u32 = if cfg!(test) { 0 } else { 24 };

/// The most chains that a runner claims or steals at once.
pub(super) const MAX_CHAINS: usize = 4 * HAUL;

#[derive(Default)]
pub(super) struct Runners {
    pub queues: Vec<Queue>,
    /// For each queue, how many members its owner has ended.
    pub progress: Vec<CachePadded<AtomicU32>>,
    chains: u32,
    /// How many chains have been claimed. They go in the order in which they were added, so the first
    /// member of one never depends on an unclaimed chain.
    claimed: CachePadded<AtomicU32>,
    /// A bit for each queue that no runner owns.
    unowned: CachePadded<AtomicU64>,
    /// A merged run may be in progress. This affects only speed.
    pub is_merging: AtomicBool,
    /// A runner has begun to execute the plan in order, so any other only watches.
    pub in_order_has_begun: AtomicBool,
    /// An upper bound on the members that have not ended: a runner subtracts its own when it has no work.
    pub unended: CachePadded<AtomicU32>,
}

impl Runners {
    /// Prepares for a new batch, in which only the first queue has an owner.
    pub fn reset(&mut self, threads: usize, members: u32, chains: u32) {
        let queue_count = threads.min(u64::BITS as usize);
        self.queues.resize_with(queue_count, Queue::default);
        self.progress.resize_with(queue_count, CachePadded::default);
        self.chains = chains;
        self.claimed.store(0, Relaxed);
        self.is_merging.store(false, Relaxed);
        self.in_order_has_begun.store(false, Relaxed);
        self.unowned.store(u64::MAX >> (u64::BITS as usize - queue_count) & !1, Relaxed);
        self.unended.store(members, Relaxed);
    }

    /// The lowest index of a queue that has an owner. That runner is the *leader*.
    pub fn leader(&self) -> u32 {
        self.unowned.load(Relaxed).trailing_ones()
    }

    /// Whether at least this many `chains` are queued or unclaimed.
    fn has_available_chains(&self, chains: usize) -> bool {
        let mut available = (self.chains - self.claimed.load(Relaxed)) as usize;
        available >= chains
            || self.queues.iter().any(|queue| {
                available += queue.len();
                available >= chains
            })
    }

    /// Acquires a queue for a new runner, if this many `chains` are queued or unclaimed. This must follow
    /// each push.
    #[inline]
    pub fn acquire_queue_for(&self, chains: usize) -> Option<u32> {
        // Pairs with the fence in `steal_or_release`: this sees the released queue, or the runner that
        // released it sees the push.
        fence(SeqCst);
        let unowned = self.unowned.load(Relaxed);
        let queue_index = unowned.trailing_zeros();
        (unowned != 0 && self.has_available_chains(chains) && self.acquire_queue(queue_index))
            .then_some(queue_index)
    }

    fn acquire_queue(&self, queue_index: u32) -> bool {
        // Acquire: pairs with `release_queue`, so the queue has one producer at a time.
        self.unowned.fetch_and(!(1 << queue_index), Acquire) >> queue_index & 1 != 0
    }

    pub fn release_queue(&self, queue_index: u32) {
        self.unowned.fetch_or(1 << queue_index, Release);
    }

    /// Claims up to `wanted` chains that no runner has had, and no more than an even share of those left.
    pub fn claim_chains(&self, wanted: u32) -> Option<Range<u32>> {
        let queue_count = self.queues.len() as u32;
        let end = |start: u32| start + (self.chains - start).div_ceil(queue_count).min(wanted);
        let advance = |start| (start < self.chains).then(|| end(start));
        self.claimed.fetch_update(Relaxed, Relaxed, advance).ok().map(|start| start..end(start))
    }

    pub fn claim_all_chains(&self) -> Option<Range<u32>> {
        Some(self.claimed.swap(self.chains, Relaxed)..self.chains).filter(|all| !all.is_empty())
    }

    /// Moves half of another queue's chains to the queue at `queue_index`, and says whether it found any.
    pub fn steal(&self, queue_index: u32) -> bool {
        let (before, after) = self.queues.split_at(queue_index as usize);
        after[1..].iter().chain(before).filter(|queue| queue.len() > 0).any(|queue| {
            let mut stolen = [0; MAX_CHAINS];
            let taken = queue.take(2, &mut stolen);
            after[0].push(taken);
            !taken.is_empty()
        })
    }

    /// Tries to steal for a short while, and else releases the queue unless every member has ended. Says
    /// whether the runner should go on.
    pub fn steal_or_release(&self, queue_index: u32) -> bool {
        for spin in 0..=SPINS {
            if self.steal(queue_index) {
                return true;
            }
            if self.unended.load(Relaxed) == 0 {
                return false;
            }
            (0..spin).for_each(|_| pause());
        }
        self.release_queue(queue_index);
        fence(SeqCst);
        self.has_available_chains(1) && self.acquire_queue(queue_index)
    }
}
