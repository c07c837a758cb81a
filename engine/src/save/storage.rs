//! Where the bytes of a saved world go.

use std::collections::BTreeMap;
use std::io;

/// A map from keys to values that a world is saved in, for [`Save::with_storage`](crate::Save::with_storage).
///
/// A storage only keeps bytes: the engine compresses, checksums and indexes them. Its methods may
/// block, and neither [`World::update`](crate::World::update) nor a worker calls them, unless the
/// generator has an [`AttachmentReader`](crate::AttachmentReader). Keys have at most 300 bytes.
///
/// An error of kind [`InvalidData`](io::ErrorKind::InvalidData) says that the entry is damaged for
/// good. Any other is taken to be temporary.
pub trait Storage: Send + 'static {
    /// The value of `key`, if it has one.
    ///
    /// # Errors
    /// The value cannot be read.
    fn get(&mut self, key: &[u8]) -> io::Result<Option<Vec<u8>>>;

    /// Whether any key starts with `prefix`. It is asked when the world opens, to learn whether
    /// it is new, and to rebuild a damaged index.
    ///
    /// # Errors
    /// The keys cannot be read.
    fn has_prefix(&mut self, prefix: &[u8]) -> io::Result<bool>;

    /// Sets each key to its value, or removes it if it has none. The batch is written whole or not
    /// at all, and is durable once this returns.
    ///
    /// # Errors
    /// The batch could not be written. The same batch is then tried again.
    fn write(&mut self, batch: &[(Vec<u8>, Option<Vec<u8>>)]) -> io::Result<()>;

    /// Describes any damage to the storage's own structure, which its next write should then
    /// repair. By default it finds none.
    ///
    /// # Errors
    /// The storage cannot be read.
    fn check(&mut self) -> io::Result<Vec<String>> {
        Ok(Vec::new())
    }
}

impl<S: Storage + ?Sized> Storage for Box<S> {
    fn get(&mut self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        (**self).get(key)
    }

    fn has_prefix(&mut self, prefix: &[u8]) -> io::Result<bool> {
        (**self).has_prefix(prefix)
    }

    fn write(&mut self, batch: &[(Vec<u8>, Option<Vec<u8>>)]) -> io::Result<()> {
        (**self).write(batch)
    }

    fn check(&mut self) -> io::Result<Vec<String>> {
        (**self).check()
    }
}

/// A [`Storage`] that can be told when reads come in a run, so that they share one lock, and
/// that may be a file.
pub(super) trait Backend: Storage {
    /// Several reads follow at once, and then [`end_reads`](Self::end_reads).
    fn begin_reads(&mut self) {}

    fn end_reads(&mut self) {}

    /// Gives back the space that no entry uses.
    fn compact(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// Builds a new world under another name until it is [revealed](Self::reveal), and discards it
    /// if it never is. Says whether it can.
    fn hide(&mut self) -> io::Result<bool> {
        Ok(false)
    }

    fn reveal(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Any storage, as one that has no use for runs.
impl<S: Storage> Backend for Box<S> {}

/// Keeps a world that is not saved.
#[derive(Default)]
pub(super) struct MemoryStorage(pub BTreeMap<Vec<u8>, Vec<u8>>);

impl Storage for MemoryStorage {
    fn get(&mut self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        Ok(self.0.get(key).cloned())
    }

    fn has_prefix(&mut self, prefix: &[u8]) -> io::Result<bool> {
        Ok(self.0.range(prefix.to_vec()..).next().is_some_and(|(key, _)| key.starts_with(prefix)))
    }

    fn write(&mut self, batch: &[(Vec<u8>, Option<Vec<u8>>)]) -> io::Result<()> {
        for (key, value) in batch {
            match value {
                Some(value) => self.0.insert(key.clone(), value.clone()),
                None => self.0.remove(key),
            };
        }
        Ok(())
    }
}
