//! An array of atomic words that one thread grows while others read it.

use std::ptr;

use crate::sync::{Acquire, AtomicPtr, AtomicU64, Relaxed, Release};

/// Outgrown blocks are kept for late readers. Each is at most half the next, so together they take
/// less room than the current one.
pub(crate) struct Words(AtomicPtr<Block>);

struct Block {
    words: Box<[AtomicU64]>,
    outgrown: *mut Block,
}

impl Default for Words {
    fn default() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }
}

impl Words {
    #[inline]
    pub fn get(&self) -> &[AtomicU64] {
        // SAFETY: blocks are published whole and live as long as `self`.
        unsafe { self.0.load(Acquire).as_ref() }.map_or(&[], |block| &block.words)
    }

    /// Doubles the array, or starts it with `first` words. Both halves are copies of the old array,
    /// which keeps an index valid whether it is used as it is or modulo the length.
    ///
    /// Two threads that grow it at once leak a block.
    #[cold]
    pub fn grow(&self, first: usize) -> &[AtomicU64] {
        let old = self.get();
        let words = match old {
            [] => (0..first).map(|_| AtomicU64::new(0)).collect(),
            _ => old.iter().chain(old).map(|word| AtomicU64::new(word.load(Relaxed))).collect(),
        };
        let block = Block { words, outgrown: self.0.load(Relaxed) };
        self.0.store(Box::into_raw(Box::new(block)), Release);
        self.get()
    }
}

impl Drop for Words {
    fn drop(&mut self) {
        let mut block = self.0.load(Relaxed);
        while !block.is_null() {
            // SAFETY: each block came from a box, is in the list once, and is no longer borrowed.
            block = unsafe { Box::from_raw(block) }.outgrown;
        }
    }
}
