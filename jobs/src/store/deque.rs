//! The stack of forks that one thread offers to the others: a deque after Chase and Lev.

use super::Words;
use crate::sync::{Acquire, AtomicU64, Relaxed, Release, SeqCst, fence};

const FIRST_LENGTH: usize = if cfg!(test) { 2 } else { 128 };

/// An entry is two words.
pub(crate) type Entry = [u64; 2];

/// Its owner pushes and pops the newest entry, and any thread may steal the oldest.
///
/// `oldest` and `end` count entries and never wrap. A thief copies an entry and then moves `oldest`
/// past it. The owner lowers `end`, fences, and reads `oldest`; a thief reads `oldest`, fences, and
/// reads `end`. So they can both want only the last entry, and for that the owner too moves `oldest`.
#[derive(Default)]
pub(crate) struct Deque {
    oldest: AtomicU64,
    end: AtomicU64,
    ring: Words,
}

#[inline]
fn cell(ring: &[AtomicU64], position: u64, word: usize) -> &AtomicU64 {
    &ring[(2 * position as usize + word) & (ring.len() - 1)]
}

impl Deque {
    #[inline]
    pub fn len(&self) -> usize {
        self.end.load(Relaxed).saturating_sub(self.oldest.load(Relaxed)) as usize
    }

    /// Gives the entry's position. For the owner only.
    #[inline]
    pub fn push(&self, entry: Entry) -> u64 {
        let (end, mut ring) = (self.end.load(Relaxed), self.ring.get());
        // Acquire: a thief's reads of a cell are over before it is reused.
        if 2 * (end - self.oldest.load(Acquire)) as usize >= ring.len() {
            ring = self.ring.grow(FIRST_LENGTH);
        }
        // SAFETY: the ring is longer than zero by the test above.
        unsafe { std::hint::assert_unchecked(!ring.is_empty()) };
        (0..2).for_each(|word| cell(ring, end, word).store(entry[word], Relaxed));
        // Release: whoever sees this end sees the entry, and what it points to.
        self.end.store(end + 1, Release);
        end
    }

    /// Takes back the newest entry and gives its position, unless it was stolen. For the owner only.
    #[inline]
    pub fn pop(&self) -> Option<u64> {
        let last = self.end.load(Relaxed) - 1;
        self.end.store(last, Release);
        fence(SeqCst);
        let oldest = self.oldest.load(Relaxed);
        (oldest < last || self.pop_only(oldest, last)).then_some(last)
    }

    #[inline(never)]
    fn pop_only(&self, oldest: u64, last: u64) -> bool {
        let has_won =
            oldest == last && self.oldest.compare_exchange(last, last + 1, SeqCst, Relaxed).is_ok();
        self.end.store(last + 1, Release);
        has_won
    }

    /// The position of the oldest entry and a copy of it, which is good only if [`steal`](Self::steal)
    /// succeeds.
    #[inline]
    pub fn peek(&self) -> Option<(u64, Entry)> {
        if self.len() == 0 {
            return None;
        }
        let oldest = self.oldest.load(Acquire);
        fence(SeqCst);
        (oldest < self.end.load(Acquire)).then(|| {
            // Read after `end`, so this ring is at least as new as the entry.
            let ring = self.ring.get();
            (oldest, [0, 1].map(|word| cell(ring, oldest, word).load(Relaxed)))
        })
    }

    pub fn steal(&self, position: u64) -> bool {
        self.oldest.compare_exchange(position, position + 1, SeqCst, Relaxed).is_ok()
    }
}
