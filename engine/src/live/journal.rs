//! Edits by the places that they touch.

use std::sync::Arc;

use glam::IVec3;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{
    edit::Op,
    model::{BlockId, EditId, Level, NodePos},
};

pub(crate) type Ops<'a> = SmallVec<[&'a Op; 4]>;

/// What is known of one block.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lookup {
    Untouched,
    Written(BlockId),
    /// It has to be worked out from the edits that touch its chunk.
    Unknown,
}

/// Every list is oldest first.
#[derive(Default)]
pub(super) struct Journal {
    all: Vec<Arc<Op>>,
    first: EditId,
    /// The light ones, under each chunk that they may touch.
    light: FxHashMap<NodePos, SmallVec<[Arc<Op>; 2]>>,
    heavy: Vec<Arc<Op>>,
    /// For the edits that [list their blocks](Op::listed_blocks): the last to write each position, by
    /// its place in `all`, and what it wrote.
    written: FxHashMap<IVec3, (u32, BlockId)>,
    /// For the other edits: the last light one in each chunk, and all the heavy ones.
    unlisted_light: FxHashMap<NodePos, u32>,
    unlisted_heavy: Vec<u32>,
}

fn after(ops: &[Arc<Op>], version: EditId) -> impl Iterator<Item = &Op> {
    ops[ops.partition_point(|op| op.id() <= version)..].iter().map(|op| &**op)
}

impl Journal {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn last(&self) -> EditId {
        self.all.last().map_or(EditId::NONE, |op| op.id())
    }

    pub fn push(&mut self, op: Arc<Op>) {
        let index = self.all.len() as u32;
        if index == 0 {
            self.first = op.id();
        }
        match op.listed_blocks() {
            Some(blocks) => self.written.extend(blocks.map(|(at, block)| (at, (index, block)))),
            None if op.is_light() => self.unlisted_light.extend(op.chunks().map(|it| (it, index))),
            None => self.unlisted_heavy.push(index),
        }
        if op.is_light() {
            op.chunks().for_each(|chunk| self.light.entry(chunk).or_default().push(op.clone()));
        } else {
            self.heavy.push(op.clone());
        }
        self.all.push(op);
    }

    /// The edits after `version` that may touch `chunk`: the light ones, then the others.
    pub fn touching(&self, chunk: NodePos, version: EditId) -> impl Iterator<Item = &Op> {
        let light = self.light.get(&chunk).into_iter().flat_map(move |ops| after(ops, version));
        light.chain(after(&self.heavy, version).filter(move |op| op.touches(chunk)))
    }

    /// `last_failure` spares a look at the outcome of each edit after it.
    #[inline]
    pub fn look_up(&self, position: IVec3, last_failure: EditId) -> Lookup {
        let written = self.written.get(&position).copied();
        if !(self.unlisted_light.is_empty() && self.unlisted_heavy.is_empty()) {
            let chunk = NodePos::containing(Level::FULL, position);
            let is_later = |&index: &u32| written.is_none_or(|(own, _)| index > own);
            let mut heavy = self.unlisted_heavy.iter().rev().take_while(|index| is_later(index));
            if self.unlisted_light.get(&chunk).is_some_and(is_later)
                || heavy.any(|&index| self.all[index as usize].touches(chunk))
            {
                return Lookup::Unknown;
            }
        }
        match written {
            None => Lookup::Untouched,
            Some((index, _))
                if last_failure >= self.first && self.all[index as usize].has_failed() =>
            {
                Lookup::Unknown
            }
            Some((_, block)) => Lookup::Written(block),
        }
    }
}
