//! The saved world.
#![allow(dead_code, unused_imports, missing_docs)]

mod error;
mod identity;
mod storage;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use glam::IVec3;

use crate::voxels::Voxels;
use crate::{Blocks, Error, Level, NodePos};
pub use error::{SaveError, SaveErrorKind};
pub use identity::Identity;
pub use storage::Storage;

/// The place of an edit in the order of all edits. They count from 1 each time a world is opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EditId(pub(crate) u64);

impl EditId {
    /// Comes before every edit.
    pub const NONE: Self = Self(0);

    /// The edit's number: how many there were up to and with it.
    pub const fn get(self) -> u64 {
        self.0
    }

    pub(crate) const fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Record {
    pub voxels: Arc<Voxels>,
    pub data: Box<[u8]>,
}

impl Record {
    pub const MAX_DATA: usize = 16 << 20;
}

#[derive(Debug)]
pub struct Save(HashMap<String, Vec<u8>>);

impl Save {
    pub fn open(_: impl AsRef<Path>) -> Result<Self, Error> {
        Err(SaveError::new(SaveErrorKind::Io, "world files are not supported yet").into())
    }
    pub fn open_read_only(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open(path)
    }
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open(path)
    }
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open(path)
    }
    pub fn with_storage(_: impl Storage) -> Result<Self, Error> {
        Ok(Self(HashMap::new()))
    }
    pub fn identity(&self) -> Option<&Identity> {
        None
    }
    pub fn is_read_only(&self) -> bool {
        false
    }
    pub fn attachment(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        Ok(self.0.get(name).cloned())
    }
    pub fn set_attachment(&mut self, name: &str, bytes: impl Into<Vec<u8>>) -> Result<(), Error> {
        self.0.insert(name.into(), bytes.into());
        Ok(())
    }
}

#[derive(Debug)]
pub(crate) enum Peek<T> {
    Ready(T),
    Loading,
    Damaged(Error),
}

#[derive(Default)]
struct State {
    version: EditId,
    records: HashMap<NodePos, Arc<Record>>,
    attachments: HashMap<String, Vec<u8>>,
}

#[derive(Clone)]
pub(crate) struct Archive(Arc<Mutex<State>>);

impl Archive {
    pub fn open(_: Option<Save>, _: Identity, _: &mut Blocks) -> Result<Self, Error> {
        Ok(Self(Arc::default()))
    }
    pub fn writable(&self) -> Result<(), Error> {
        Ok(())
    }
    pub fn set_blocks(&self, _: Arc<Blocks>) {}
    pub fn attachment(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        Ok(self.0.lock().unwrap().attachments.get(name).cloned())
    }
    pub fn set_attachment(&self, name: &str, bytes: Vec<u8>) -> Result<(), Error> {
        self.0.lock().unwrap().attachments.insert(name.into(), bytes);
        Ok(())
    }
    pub fn try_view(&self) -> Option<View<'_>> {
        self.0.try_lock().ok().map(View)
    }
    pub fn read(&self, node: NodePos) -> Result<Option<Arc<Record>>, Error> {
        Ok(self.0.lock().unwrap().records.get(&node).cloned())
    }
    pub fn nodes(&self, level: Level) -> Result<Vec<NodePos>, Error> {
        Ok(self.0.lock().unwrap().records.keys().copied().filter(|n| n.level() == level).collect())
    }
    pub fn nodes_in(&self, level: Level, min: IVec3, max: IVec3) -> Result<Vec<NodePos>, Error> {
        let inside = |n: &NodePos| n.coords().cmpge(min).all() && n.coords().cmplt(max).all();
        Ok(self.nodes(level)?.into_iter().filter(inside).collect())
    }
    pub fn verify(&self) -> Result<Vec<Error>, Error> {
        Ok(Vec::new())
    }
    pub fn mend(&self) -> Result<(), Error> {
        Ok(())
    }
    pub fn commit(&self, version: EditId, changes: Vec<(NodePos, Option<Arc<Record>>)>) {
        let mut state = self.0.lock().unwrap();
        state.version = version;
        for (node, record) in changes {
            match record {
                Some(record) => state.records.insert(node, record),
                None => state.records.remove(&node),
            };
        }
    }
    pub fn saved(&self) -> EditId {
        self.0.lock().unwrap().version
    }
    pub fn wait_saved(&self, _: EditId) -> Result<(), Error> {
        Ok(())
    }
    pub fn take_errors(&self) -> Vec<Error> {
        Vec::new()
    }
    pub fn unsaved_bytes(&self) -> usize {
        0
    }
}

pub(crate) struct View<'a>(MutexGuard<'a, State>);

impl View<'_> {
    pub fn version(&self) -> EditId {
        self.0.version
    }
    pub fn is_blank(&self, level: Level) -> bool {
        !self.0.records.keys().any(|node| node.level() == level)
    }
    pub fn any(&mut self, level: Level, min: IVec3, max: IVec3) -> Peek<bool> {
        let inside = |at: IVec3| at.cmpge(min).all() && at.cmplt(max).all();
        Peek::Ready(self.0.records.keys().any(|n| n.level() == level && inside(n.coords())))
    }
    pub fn record(&mut self, node: NodePos) -> Peek<Option<Arc<Record>>> {
        Peek::Ready(self.0.records.get(&node).cloned())
    }
}
