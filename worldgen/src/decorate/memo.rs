//! Remembers results that many surveys need.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Mutex, PoisonError},
};

/// It forgets the older half when it is full. A clone starts empty.
pub(super) struct Memo<K, V> {
    half: usize,
    new_and_old: Mutex<[HashMap<K, V>; 2]>,
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub fn new(capacity: usize) -> Self {
        Self { half: capacity / 2, new_and_old: Mutex::default() }
    }

    /// No thread waits for another's `make`, so two may make the same value.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let lock = || self.new_and_old.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = lock().iter().find_map(|map| map.get(&key)) {
            return known.clone();
        }
        let value = make();
        let [new, old] = &mut *lock();
        if new.len() >= self.half {
            *old = std::mem::take(new);
        }
        new.insert(key, value.clone());
        value
    }
}

impl<K: Hash + Eq, V: Clone> Clone for Memo<K, V> {
    fn clone(&self) -> Self {
        Self::new(2 * self.half)
    }
}
