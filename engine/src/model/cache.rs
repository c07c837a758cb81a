//! A cache with a budget of bytes.

use std::hash::Hash;

use hashlink::LruCache;
use rustc_hash::FxBuildHasher;

/// What an entry takes besides its value's own bytes.
const OVERHEAD: usize = 160;

/// Evicts the least recently used values once the budget is exceeded. The newest always stays.
pub(crate) struct Cache<K, T> {
    values: LruCache<K, (T, usize), FxBuildHasher>,
    bytes: usize,
    budget: usize,
}

impl<K: Copy + Eq + Hash, T> Cache<K, T> {
    pub fn new(budget: usize) -> Self {
        Self { values: LruCache::with_hasher(usize::MAX, FxBuildHasher), bytes: 0, budget }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn contains(&self, key: K) -> bool {
        self.values.contains_key(&key)
    }

    pub fn get(&mut self, key: K) -> Option<&T> {
        self.values.get(&key).map(|(value, _)| value)
    }

    pub fn insert(&mut self, key: K, value: T, bytes: usize) {
        self.remove(key);
        self.bytes += OVERHEAD + bytes;
        while self.bytes > self.budget
            && let Some((_, (_, bytes))) = self.values.remove_lru()
        {
            self.bytes -= bytes;
        }
        self.values.insert(key, (value, OVERHEAD + bytes));
    }

    pub fn remove(&mut self, key: K) {
        self.bytes -= self.values.remove(&key).map_or(0, |(_, bytes)| bytes);
    }
}
