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

/// A `SeqCst` fence that follows an atomic read-modify-write, which on x86 is such a fence already.
#[inline]
pub(crate) fn fence_after_update() {
    if cfg!(all(any(target_arch = "x86", target_arch = "x86_64"), not(test), not(miri))) {
        std::sync::atomic::compiler_fence(SeqCst);
    } else {
        fence(SeqCst);
    }
}

/// Hints that the cache line `OFFSET` bytes after `at` will soon be written.
#[inline]
#[cfg_attr(any(miri, not(target_arch = "x86_64")), expect(unused_variables))]
pub(crate) fn prefetch_to_write<const OFFSET: usize, T>(at: *const T) {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    // SAFETY: a prefetch never faults. An x86-64 since 2006 that lacks this one ignores it.
    unsafe {
        std::arch::asm!("prefetchw [{} + {}]", in(reg) at, const OFFSET, options(nostack, preserves_flags, readonly));
    }
}

/// Ends the process if it is dropped. It guards a wait for jobs that borrow from the caller: no panic is
/// expected there, and one must not free what they use.
#[must_use]
pub(crate) struct NoUnwinding;

impl NoUnwinding {
    #[inline]
    pub fn disarm(self) {
        std::mem::forget(self);
    }
}

impl Drop for NoUnwinding {
    #[cold]
    fn drop(&mut self) {
        // A model that fails must be able to report it.
        if !cfg!(test) {
            std::process::abort();
        }
    }
}

/// A thread-local with a constant first value.
macro_rules! constant_thread_local {
    (static $name:ident: $Type:ty = $value:expr) => {
        #[cfg(not(test))]
        std::thread_local!(static $name: $Type = const { $value });
        #[cfg(test)]
        loom::thread_local!(static $name: $Type = $value);
    };
}
pub(crate) use constant_thread_local;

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
