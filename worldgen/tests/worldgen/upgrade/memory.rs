//! A storage that can be looked into, held up and broken.

use std::{
    io,
    sync::{Arc, Mutex, MutexGuard, RwLock},
};

use farvox::{Error, Save, Storage};

use super::Entries;

#[derive(Default)]
pub struct State {
    entries: Entries,
    /// After this many more writes, the disk is full.
    pub writes_left: Option<usize>,
    pub reads_fail: bool,
}

#[derive(Clone, Default)]
pub struct Memory {
    state: Arc<Mutex<State>>,
    /// Reads wait while this is locked for writing.
    pub read_gate: Arc<RwLock<()>>,
}

impl Memory {
    pub fn new(entries: Entries) -> Self {
        let memory = Self::default();
        memory.state().entries = entries;
        memory
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn entries(&self) -> Entries {
        self.state().entries.clone()
    }

    pub fn save(&self) -> Result<Save, Error> {
        Save::with_storage(self.clone())
    }
}

impl Storage for Memory {
    fn get(&mut self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        drop(self.read_gate.read());
        let state = self.state();
        if state.reads_fail {
            return Err(io::ErrorKind::TimedOut.into());
        }
        Ok(state.entries.get(key).cloned())
    }

    fn has_prefix(&mut self, prefix: &[u8]) -> io::Result<bool> {
        Ok(self.state().entries.keys().any(|key| key.starts_with(prefix)))
    }

    fn write(&mut self, batch: &[(Vec<u8>, Option<Vec<u8>>)]) -> io::Result<()> {
        let mut state = self.state();
        if let Some(left) = &mut state.writes_left {
            *left = left.checked_sub(1).ok_or(io::ErrorKind::StorageFull)?;
        }
        for (key, value) in batch {
            state.entries.remove(key);
            state.entries.extend(value.clone().map(|value| (key.clone(), value)));
        }
        Ok(())
    }
}
