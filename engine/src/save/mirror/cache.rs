//! What a client keeps of a server's world between visits.

use std::sync::{Arc, Mutex};

use crate::{
    model::lock,
    save::{Storage, format},
};

/// Checksummed values in a [`Storage`]. Whatever goes wrong with that counts as a value that is missing.
#[derive(Clone, Default)]
pub struct MirrorCache {
    storage: Option<Arc<Mutex<Box<dyn Storage>>>>,
    /// What its keys begin with.
    scope: Vec<u8>,
}

impl MirrorCache {
    /// The default one keeps nothing.
    pub fn new(storage: impl Storage) -> Self {
        Self { storage: Some(Arc::new(Mutex::new(Box::new(storage)))), scope: Vec::new() }
    }

    /// Keeps to the values of the server that is known by `name`, so that no other can reach them.
    pub fn keep_to(&mut self, name: &[u8]) {
        self.scope = name.into();
    }

    /// The value of `key`, if it is there and intact.
    pub fn get(&self, key: &[u8]) -> Option<Vec<u8>> {
        let key = &[&self.scope, key].concat();
        let sealed = lock(self.storage.as_ref()?).get(key).ok()??;
        Some(format::unseal(key, &sealed).ok()?.1)
    }

    /// Sets keys to values, in one write.
    pub fn put(&self, entries: impl IntoIterator<Item = (Vec<u8>, Vec<u8>)>) {
        let Some(storage) = &self.storage else { return };
        let sealed = |(key, value): (Vec<u8>, Vec<u8>)| {
            let key = [&self.scope[..], &key].concat();
            let sealed = format::seal(&key, &value, false).1;
            (key, Some(sealed))
        };
        let batch = Vec::from_iter(entries.into_iter().map(sealed));
        if !batch.is_empty() {
            _ = lock(storage).write(&batch);
        }
    }
}
