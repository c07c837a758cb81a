//! What a client keeps of a server's world between visits.

use std::sync::{Arc, Mutex};

use crate::{
    model::lock,
    save::{Storage, format},
};

/// Checksummed values in a [`Storage`]. Whatever goes wrong with that counts as a value that is missing.
#[derive(Clone, Default)]
pub struct MirrorCache(Option<Arc<Mutex<Box<dyn Storage>>>>);

impl MirrorCache {
    /// The default one keeps nothing.
    pub fn new(storage: impl Storage) -> Self {
        Self(Some(Arc::new(Mutex::new(Box::new(storage)))))
    }

    /// The value of `key`, if it is there and intact.
    pub fn get(&self, key: &[u8]) -> Option<Vec<u8>> {
        let sealed = lock(self.0.as_ref()?).get(key).ok()??;
        Some(format::unseal(key, &sealed).ok()?.1)
    }

    /// Sets keys to values, in one write.
    pub fn put(&self, entries: impl IntoIterator<Item = (Vec<u8>, Vec<u8>)>) {
        let Some(storage) = &self.0 else { return };
        let sealed = |(key, value): (Vec<u8>, Vec<u8>)| {
            let sealed = format::seal(&key, &value, false).1;
            (key, Some(sealed))
        };
        let batch = Vec::from_iter(entries.into_iter().map(sealed));
        if !batch.is_empty() {
            _ = lock(storage).write(&batch);
        }
    }
}
