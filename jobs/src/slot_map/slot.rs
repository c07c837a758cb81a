//! One slot: a value, and the word that says who may reach it.

use std::fmt;
use std::ops::Deref;

use crate::sync::{Acquire, AtomicU32, AtomicU64, Relaxed, Release, UnsafeCell};

const PINS: u64 = (1 << 32) - 1;
const LIVE: u64 = 1 << 32;
const GENERATION_SHIFT: u32 = 33;

pub(super) struct Slot<T> {
    /// From the top: the generation, whether it is live, and the number of pins.
    word: AtomicU64,
    /// The next link of the list that the slot is on.
    pub next: AtomicU32,
    value: UnsafeCell<Option<T>>,
}

// SAFETY: pins share the value between threads, and any thread may drop it.
unsafe impl<T: Send + Sync> Sync for Slot<T> {}

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self { word: AtomicU64::new(0), next: AtomicU32::new(0), value: UnsafeCell::default() }
    }
}

#[inline]
fn live(generation: u32) -> u64 {
    u64::from(generation) << GENERATION_SHIFT | LIVE
}

impl<T> Slot<T> {
    pub fn generation(&self) -> u32 {
        (self.word.load(Relaxed) >> GENERATION_SHIFT) as u32
    }

    /// # Safety
    /// The caller took the slot from the free list, and it has never had `generation`.
    pub unsafe fn fill(&self, generation: u32, value: T) {
        // SAFETY: a free slot has no pins and can gain none.
        self.value.with_mut(|cell| unsafe { *cell = Some(value) });
        // Release: pairs with `pin`, so a reader that sees this generation sees the value.
        self.word.store(live(generation), Release);
    }

    #[inline]
    pub fn is_live(&self, generation: u32) -> bool {
        self.word.load(Relaxed) & !PINS == live(generation)
    }

    #[inline]
    pub fn pin(&self, generation: u32) -> Option<Pinned<'_, T>> {
        // A count that is full, which takes leaked pins, refuses more.
        let pin = |word: u64| (word.wrapping_sub(live(generation)) < PINS).then(|| word + 1);
        self.word.fetch_update(Acquire, Relaxed, pin).ok().map(|_| Pinned { slot: self })
    }

    /// Ends `generation`, if it is the live one.
    pub fn kill(&self, generation: u32) -> bool {
        let kill = |word: u64| (word & !PINS == live(generation)).then(|| word - LIVE);
        self.word.fetch_update(Relaxed, Relaxed, kill).is_ok()
    }

    /// Takes the value, unless it is pinned.
    ///
    /// # Safety
    /// The caller took the slot from the delete queue.
    pub unsafe fn reap(&self) -> Option<T> {
        // Acquire: pairs with each unpin, so every reader is done.
        let unpinned = self.word.load(Acquire) & PINS == 0;
        // SAFETY: the slot is dead, so with no pins now it will have none.
        unpinned.then(|| self.value.with_mut(|cell| unsafe { (*cell).take() }))?
    }
}

/// A shared reference to a value in a [`SlotMap`](crate::SlotMap). The value outlives it, even if
/// it is removed meanwhile.
#[must_use = "the value is pinned only until this is dropped"]
pub struct Pinned<'a, T> {
    slot: &'a Slot<T>,
}

impl<T> Deref for Pinned<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: a slot is filled before it can be pinned, and is left alone while it is.
        self.slot.value.with(|cell| unsafe { (*cell).as_ref().unwrap_unchecked() })
    }
}

impl<T> Drop for Pinned<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.slot.word.fetch_sub(1, Release);
    }
}

impl<T: fmt::Debug> fmt::Debug for Pinned<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}
