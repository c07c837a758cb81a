//! Counts memory that is made on one thread and freed on another.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

/// The total size of the live values that were [added](Self::add) to it.
#[derive(Default)]
pub(crate) struct Meter(Arc<AtomicUsize>);

impl Meter {
    pub fn add<T>(&self, bytes: usize, value: T) -> Metered<T> {
        self.0.fetch_add(bytes, Relaxed);
        Metered { value, charge: Charge { total: self.0.clone(), bytes } }
    }

    pub fn bytes(&self) -> usize {
        self.0.load(Relaxed)
    }
}

/// A value that counts toward a [`Meter`] for as long as it is wrapped.
pub(crate) struct Metered<T> {
    value: T,
    charge: Charge,
}

impl<T> Metered<T> {
    pub fn into_inner(self) -> T {
        drop(self.charge);
        self.value
    }
}

impl<T> std::ops::Deref for Metered<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

struct Charge {
    total: Arc<AtomicUsize>,
    bytes: usize,
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.total.fetch_sub(self.bytes, Relaxed);
    }
}
