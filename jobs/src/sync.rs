//! The primitives that everything else is built from: the standard ones, or in the unit tests
//! loom's, so that the models check the code that ships.

#[cfg(not(test))]
use std as base;

#[cfg(test)]
use loom as base;

pub(crate) use base::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU32, AtomicU64, fence};
pub(crate) use base::sync::{Condvar, Mutex, MutexGuard};
pub(crate) use base::{hint::spin_loop, thread};
#[cfg(test)]
pub(crate) use loom::cell::UnsafeCell;
pub(crate) use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};

/// Locks `mutex`. No update under one of this crate's locks can be left half done, so poison is
/// ignored.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

#[inline]
pub(crate) fn get_mut<T>(mutex: &mut Mutex<T>) -> &mut T {
    mutex.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Lets about a hundred nanoseconds pass without touching shared memory.
#[inline]
pub(crate) fn pause() {
    for _ in 0..4 {
        spin_loop();
    }
}

/// Hints that `items[index]`, if there is one, will soon be read.
#[inline]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 has the instruction.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(index).cast());
    }
}

/// Hints that writing, which has come to `at`, will soon be 2 KiB further on.
#[inline]
#[cfg_attr(any(miri, not(target_arch = "x86_64")), expect(unused_variables))]
pub(crate) fn prefetch_to_write<T>(at: *const T) {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    // SAFETY: a prefetch never faults. An x86-64 since 2006 that lacks this one ignores it.
    unsafe {
        std::arch::asm!("prefetchw [{} + 2048]", in(reg) at, options(nostack, preserves_flags, readonly));
    }
}

/// Calls `f` with at least half a megabyte of stack, taken from the heap if the thread's own is low.
#[inline]
pub(crate) fn with_stack<R>(f: impl FnOnce() -> R) -> R {
    if cfg!(test) { f() } else { stacker::maybe_grow(512 << 10, 8 << 20, f) }
}

/// [`std::cell::UnsafeCell`] with the interface of loom's.
#[cfg(not(test))]
#[derive(Default)]
pub(crate) struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

#[cfg(not(test))]
impl<T> UnsafeCell<T> {
    #[inline]
    pub fn new(value: T) -> Self {
        Self(std::cell::UnsafeCell::new(value))
    }

    #[inline]
    pub fn with<R>(&self, f: impl FnOnce(*const T) -> R) -> R {
        f(self.0.get())
    }

    #[inline]
    pub fn with_mut<R>(&self, f: impl FnOnce(*mut T) -> R) -> R {
        f(self.0.get())
    }
}
