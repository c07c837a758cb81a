//! Tells pools and slot maps apart.

use std::sync::atomic::{AtomicU64, Ordering};

/// A number that no earlier call returned. It is only ever compared.
pub(crate) fn fresh() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
