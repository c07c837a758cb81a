//! The first-in, first-out ring that holds ready jobs and free records.

use crossbeam_utils::CachePadded;

use super::Words;
use crate::sync::{AcqRel, Acquire, AtomicU64, Relaxed, Release};

const FIRST_LENGTH: usize = if cfg!(test) { 2 } else { 256 };

/// A growing queue with one producer at a time and any number of consumers.
///
/// `head` and `tail` count entries and never wrap. A consumer copies entries out and then moves
/// `head` past them; if that succeeds, the producer cannot yet have overwritten them.
#[derive(Default)]
pub(crate) struct Queue {
    head: CachePadded<AtomicU64>,
    back: CachePadded<Back>,
}

#[derive(Default)]
struct Back {
    tail: AtomicU64,
    /// The producer's last sight of `head`, which spares it the consumers' cache line.
    seen_head: AtomicU64,
    ring: Words,
}

impl Queue {
    #[inline]
    pub fn len(&self) -> usize {
        let head = self.head.load(Relaxed);
        self.back.tail.load(Relaxed).saturating_sub(head) as usize
    }

    /// Whether `count` more entries fit without growing. For the producer only.
    #[inline]
    pub fn has_room(&self, count: usize) -> bool {
        let Back { tail, seen_head, ring } = &*self.back;
        let fits = |head| (tail.load(Relaxed) - head) as usize + count <= ring.get().len();
        fits(seen_head.load(Relaxed)) || {
            // Acquire: pairs with `take`, whose reads must be over before their cells are reused.
            let head = self.head.load(Acquire);
            seen_head.store(head, Relaxed);
            fits(head)
        }
    }

    /// Makes room for `count` more entries. For the producer only.
    #[inline]
    pub fn reserve(&self, count: usize) {
        while !self.has_room(count) {
            self.back.ring.grow(FIRST_LENGTH);
        }
    }

    /// Appends `entries`. For the producer only.
    #[inline]
    pub fn push(&self, entries: &[u64]) {
        self.extend(entries.iter().copied());
    }

    /// Appends `entry` if there is known to be room. For the producer only.
    #[inline]
    pub fn try_push(&self, entry: u64) -> bool {
        let Back { tail, seen_head, ring } = &*self.back;
        let (at, ring) = (tail.load(Relaxed), ring.get());
        let fits = ((at - seen_head.load(Relaxed)) as usize) < ring.len();
        if fits {
            ring[at as usize & (ring.len() - 1)].store(entry, Relaxed);
            // Release: as in `extend`.
            tail.store(at + 1, Release);
        }
        fits
    }

    /// As [`push`](Self::push).
    #[inline]
    pub fn extend(&self, entries: impl ExactSizeIterator<Item = u64>) {
        let count = entries.len();
        self.reserve(count);
        let ring = self.back.ring.get();
        let tail = self.back.tail.load(Relaxed);
        for (at, entry) in (tail..).zip(entries) {
            ring[at as usize & (ring.len() - 1)].store(entry, Relaxed);
        }
        // Release: whoever sees this tail sees the entries, and the records that they name.
        self.back.tail.store(tail + count as u64, Release);
    }

    /// A guess at the entry that `pop` will give after `skip` others.
    #[inline]
    pub fn glimpse(&self, skip: usize) -> Option<u64> {
        let (at, ring) = (self.head.load(Relaxed) + skip as u64, self.back.ring.get());
        let entry = ring.get(at as usize & ring.len().wrapping_sub(1));
        entry.filter(|_| at < self.back.tail.load(Relaxed)).map(|entry| entry.load(Relaxed))
    }

    /// A guess at the oldest and the newest `count` entries. It may hold numbers that were never pushed.
    pub fn glimpse_ends(&self, count: usize) -> impl Iterator<Item = u64> {
        let (head, tail) = (self.head.load(Acquire), self.back.tail.load(Acquire));
        let oldest = head.saturating_add(count as u64).min(tail);
        let newest = tail.saturating_sub(count as u64).max(oldest);
        let ring = self.back.ring.get();
        let entry = move |at: u64| ring[at as usize & (ring.len() - 1)].load(Relaxed);
        (head..oldest).chain(newest..tail).map(entry)
    }

    /// Removes the oldest entry if it is `unwanted`, which may be shown one that was taken meanwhile.
    pub fn discard_oldest_if(&self, unwanted: impl FnOnce(u64) -> bool) -> bool {
        let head = self.head.load(Acquire);
        head < self.back.tail.load(Acquire) && {
            let ring = self.back.ring.get();
            unwanted(ring[head as usize & (ring.len() - 1)].load(Relaxed))
                && self.head.compare_exchange(head, head + 1, AcqRel, Relaxed).is_ok()
        }
    }

    #[inline]
    pub fn pop(&self) -> Option<u64> {
        self.take(1, &mut [0]).first().copied()
    }

    /// Takes the oldest entries: one part in `parts` rounded up, and at most what `out` holds.
    #[inline]
    pub fn take<'a>(&self, parts: u64, out: &'a mut [u64]) -> &'a [u64] {
        let mut head = self.head.load(Acquire);
        loop {
            let len = self.back.tail.load(Acquire) - head;
            if len == 0 {
                return &[];
            }
            let count = out.len().min(len.div_ceil(parts) as usize);
            // Read after `tail`, so this ring is at least as new as the entries.
            let ring = self.back.ring.get();
            for (at, entry) in (head..).zip(&mut out[..count]) {
                *entry = ring[at as usize & (ring.len() - 1)].load(Relaxed);
            }
            match self.head.compare_exchange(head, head + count as u64, AcqRel, Acquire) {
                Ok(_) => return &out[..count],
                Err(moved) => head = moved,
            }
        }
    }
}
