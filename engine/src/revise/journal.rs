//! The edits that have been submitted and whose commits have not been taken in.

use std::{
    collections::{VecDeque, hash_map::Entry},
    sync::Arc,
};

use glam::IVec3;
use rustc_hash::FxHashMap;

use crate::{
    clock::Clock,
    edit::Op,
    model::{EditId, Level, NodePos},
};

/// Oldest first.
type Ops = VecDeque<Arc<Op>>;

#[derive(Default)]
pub(crate) struct Journal {
    all: Ops,
    /// The light ones, under each chunk that they may touch.
    light: FxHashMap<IVec3, Ops>,
    heavy: Ops,
    committed: EditId,
    /// Edits to be freed off the frame thread.
    pub spent: Vec<Arc<Op>>,
}

fn after(ops: &Ops, version: EditId) -> impl Iterator<Item = &Op> {
    ops.range(ops.partition_point(|op| op.id() <= version)..).map(|op| &**op)
}

impl Journal {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The last edit of the last commit that has been taken in whole.
    pub fn committed(&self) -> EditId {
        self.committed
    }

    pub fn push(&mut self, op: Arc<Op>) {
        if op.is_light() {
            for chunk in op.chunks() {
                self.light.entry(chunk.coords()).or_default().push_back(op.clone());
            }
        } else {
            self.heavy.push_back(op.clone());
        }
        self.all.push_back(op);
    }

    pub fn get(&self, id: EditId) -> Option<&Op> {
        Some(&self.all[self.all.binary_search_by_key(&id, |op| op.id()).ok()?])
    }

    /// The edits after `version` that may touch the chunk at `at`: the light ones, then the others.
    fn touching(&self, at: IVec3, version: EditId) -> impl Iterator<Item = &Op> {
        let chunk = NodePos::new(Level::FULL, at);
        let light = self.light.get(&at).into_iter().flat_map(move |ops| after(ops, version));
        light.chain(after(&self.heavy, version).filter(move |op| op.touches(chunk)))
    }

    pub fn has_pending(&self, at: IVec3, version: EditId) -> bool {
        self.touching(at, version).next().is_some()
    }

    /// Those of them that have not failed, oldest first.
    pub fn pending(&self, at: IVec3, version: EditId) -> Vec<&Op> {
        let mut ops: Vec<_> = self.touching(at, version).filter(|op| !op.has_failed()).collect();
        ops.sort_by_key(|op| op.id());
        ops
    }

    pub fn commit(&mut self, version: EditId) {
        self.committed = version;
    }

    /// Forgets committed edits, until time is up. Returns whether it got to the end.
    pub fn retire(&mut self, clock: &mut Clock) -> bool {
        while let Some(op) = self.all.pop_front_if(|op| op.id() <= self.committed) {
            if op.is_light() {
                for chunk in op.chunks() {
                    if let Entry::Occupied(mut ops) = self.light.entry(chunk.coords()) {
                        ops.get_mut().pop_front();
                        if ops.get().is_empty() {
                            ops.remove();
                        }
                    }
                }
            } else {
                self.heavy.pop_front();
            }
            self.spent.push(op);
            if clock.tick(1).is_up() {
                return false;
            }
        }
        true
    }
}
