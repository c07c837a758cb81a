//! What one job is given, and what it gives back.

use std::{
    any::Any,
    array::from_fn,
    sync::{Arc, OnceLock},
};

use farvox_jobs::{Context, Handle};

use super::Content;
use crate::{
    light::{LightSummary, Overhead},
    model::{
        BlockId, Blocks, Generator, NodePos, Record,
        voxels::{Neighbourhood, VoxelsRef},
    },
    save::StoredRecord,
};

/// A result that other stages read. Its type is up to the stage that makes it.
pub(crate) type Value = Arc<dyn Any + Send + Sync>;

/// Where a job leaves its [`Value`]. Removing a slot rejects every job that names it.
pub(crate) type Slot = OnceLock<Value>;

pub(crate) enum Product {
    Data(Data),
    Content(Content),
}

pub(crate) struct Data {
    pub value: Value,
    /// The one block that fills the cell, if that is all that other stages need to know.
    pub uniform: Option<BlockId>,
    pub bytes: usize,
    /// Of a chunk, if its job has worked that out.
    pub summary: Option<Box<LightSummary>>,
}

impl Data {
    pub fn chunk(record: Arc<Record>) -> Self {
        let (uniform, bytes) = (record.voxels.uniform(), record.voxels.bytes());
        Self { uniform, bytes, value: record, summary: None }
    }
}

/// One cell that a job reads.
pub(crate) enum Input {
    Uniform(BlockId),
    Slot(Handle<Slot>),
    /// A chunk that has been edited or read from a record. The job keeps the version that it was
    /// submitted with, so that the meshes of one edit are all made from the same voxels.
    Value(Value),
}

/// The cells that a job reads, stage after stage, with y running fastest, then z.
#[derive(Default)]
pub(crate) struct Inputs {
    len: usize,
    pub slots: [Option<Handle<Slot>>; Self::MOST],
    blocks: [BlockId; Self::MOST],
    values: Vec<(usize, Value)>,
    pub records: Vec<(NodePos, StoredRecord)>,
    /// Only light has it.
    pub overhead: Option<Box<Overhead>>,
}

impl Inputs {
    pub const MOST: usize = 32;

    #[inline]
    pub fn push(&mut self, input: Input) {
        match input {
            Input::Uniform(block) => self.blocks[self.len] = block,
            Input::Slot(slot) => self.slots[self.len] = Some(slot),
            Input::Value(value) => self.values.push((self.len, value)),
        }
        self.len += 1;
    }

    /// The block of an input that was known to be uniform.
    #[inline]
    pub(super) fn uniform(&self, index: usize) -> Option<&BlockId> {
        (self.slots[index].is_none() && self.value(index).is_none()).then_some(&self.blocks[index])
    }

    fn value(&self, index: usize) -> Option<&Value> {
        self.values.iter().find(|value| value.0 == index).map(|(_, value)| value)
    }
}

/// A running job.
pub(crate) struct Task<'a> {
    pub context: &'a Context<'a>,
    pub generator: &'a dyn Generator,
    pub blocks: &'a Blocks,
    /// Whether chunks are meshed with their shapes.
    pub shapes: bool,
    pub light: bool,
    pub cell: NodePos,
    pub inputs: &'a Inputs,
    /// The slots of `inputs`, each of them filled.
    pub pinned: [Option<&'a Slot>; Inputs::MOST],
}

impl<'a> Task<'a> {
    /// One of the first 27 inputs, where those are chunks.
    #[inline]
    pub(super) fn chunk(&self, index: usize) -> VoxelsRef<'a> {
        match self.inputs.uniform(index) {
            Some(block) => VoxelsRef::filled(block),
            None => self.input::<Record>(index).voxels.view(),
        }
    }

    #[inline]
    pub(super) fn chunks(&self) -> Neighbourhood<'a> {
        from_fn(|x| from_fn(|z| from_fn(|y| self.chunk(x * 9 + z * 3 + y))))
    }

    /// The value of an input that is not [uniform](Inputs::uniform).
    #[inline]
    pub(super) fn input<T: 'static>(&self, index: usize) -> &'a T {
        let value = self.pinned[index].and_then(Slot::get).or_else(|| self.inputs.value(index));
        value.and_then(|value| value.downcast_ref()).expect("a stage knows the type of its input")
    }
}
