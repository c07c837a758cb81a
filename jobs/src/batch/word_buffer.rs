//! The growable memory of a member list. It is written through a pointer that the writer keeps, so that the
//! address of a store never waits for a load.

use std::mem::MaybeUninit;

use crate::SpawnError;

pub(super) type Word = MaybeUninit<u32>;

/// The most words, and so the most members, that a list can have.
const MAX_WORDS: usize = i32::MAX as usize;

pub(super) struct WordBuffer {
    /// Its length is the buffer's capacity.
    words: Vec<Word>,
    /// The end of the finished entries.
    pub end: *mut Word,
    /// The address at which the capacity ends.
    limit: usize,
}

// SAFETY: `end` points into `words`, which hold numbers and `Send` closures.
unsafe impl Send for WordBuffer {}
// SAFETY: a shared buffer is only read, and each closure by one thread.
unsafe impl Sync for WordBuffer {}

impl Default for WordBuffer {
    fn default() -> Self {
        let mut words = Vec::<Word>::new();
        let end = words.as_mut_ptr();
        Self { words, end, limit: end.addr() }
    }
}

impl WordBuffer {
    pub fn clear(&mut self) {
        self.end = self.words.as_mut_ptr();
    }

    #[inline]
    pub fn start(&self) -> *const Word {
        self.words.as_ptr()
    }

    #[inline]
    pub fn used(&self) -> u32 {
        word_offset(self.start(), self.end)
    }

    /// Makes room for `count` words from `at`, which is in the buffer or at its end. Gives the new address of
    /// `at`, as the buffer may have moved.
    #[inline]
    pub fn reserve(&mut self, at: *mut Word, count: usize) -> Result<*mut Word, SpawnError> {
        if self.limit - at.addr() >= count * size_of::<Word>() {
            return Ok(at);
        }
        self.grow(at, count).ok_or(SpawnError::TooLarge)
    }

    #[cold]
    fn grow(&mut self, at: *mut Word, count: usize) -> Option<*mut Word> {
        let (used, at) = (self.used() as usize, word_offset(self.start(), at) as usize);
        let needed = Some(at + count).filter(|&needed| needed <= MAX_WORDS)?;
        self.words.reserve(needed.max(256) - self.words.len());
        // SAFETY: there is that much room, and a word may hold anything.
        unsafe { self.words.set_len(self.words.capacity().min(MAX_WORDS)) };
        let start = self.words.as_mut_ptr();
        self.end = start.wrapping_add(used);
        self.limit = start.wrapping_add(self.words.len()).addr();
        Some(start.wrapping_add(at))
    }
}

/// How many words `at` lies after `start`.
#[inline]
pub(super) fn word_offset(start: *const Word, at: *const Word) -> u32 {
    ((at.addr() - start.addr()) / size_of::<Word>()) as u32
}
