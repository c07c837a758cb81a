//! Locking.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No lock in the engine is held across a half-made change, so a panic elsewhere spoils nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
