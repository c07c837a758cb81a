//! A storage that tests can share between worlds, hold up and break.

use std::{
    collections::BTreeMap,
    io,
    ops::Range,
    sync::{Arc, Mutex, RwLock},
    thread::{self, ThreadId},
};

use farvox::{Save, Storage};

#[derive(Default)]
pub struct Platter {
    pub entries: BTreeMap<Vec<u8>, Vec<u8>>,
    pub full: bool,
    /// How many values have been asked for, and which of those reads fail.
    pub reads: usize,
    pub failing_reads: Range<usize>,
    /// The thread of every access.
    pub users: Vec<ThreadId>,
}

#[derive(Clone, Default)]
pub struct Disk {
    pub platter: Arc<Mutex<Platter>>,
    /// Every access waits while one of these is locked for writing.
    pub read_gate: Arc<RwLock<()>>,
    pub write_gate: Arc<RwLock<()>>,
}

impl Disk {
    pub fn save(&self) -> Save {
        Save::with_storage(self.clone()).unwrap()
    }

    fn access<T>(&self, gate: &RwLock<()>, work: impl FnOnce(&mut Platter) -> T) -> T {
        drop(gate.read());
        let mut platter = self.platter.lock().unwrap();
        platter.users.push(thread::current().id());
        work(&mut platter)
    }
}

impl Storage for Disk {
    fn get(&mut self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        self.access(&self.read_gate, |platter| {
            platter.reads += 1;
            match platter.failing_reads.contains(&(platter.reads - 1)) {
                true => Err(io::ErrorKind::TimedOut.into()),
                false => Ok(platter.entries.get(key).cloned()),
            }
        })
    }

    fn has_prefix(&mut self, prefix: &[u8]) -> io::Result<bool> {
        self.access(&self.read_gate, |platter| {
            Ok(platter.entries.keys().any(|key| key.starts_with(prefix)))
        })
    }

    fn write(&mut self, batch: &[(Vec<u8>, Option<Vec<u8>>)]) -> io::Result<()> {
        self.access(&self.write_gate, |platter| match platter.full {
            true => Err(io::ErrorKind::StorageFull.into()),
            false => {
                for (key, value) in batch {
                    platter.entries.remove(key);
                    platter.entries.extend(value.clone().map(|value| (key.clone(), value)));
                }
                Ok(())
            }
        })
    }
}
