//! Reads a chunk and the 26 around it. Writes the chunk's mesh, and which of its voxels are opaque.

use std::{array::from_fn, sync::Arc};

use farvox_jobs::Handle;
use glam::IVec3;

use super::{ChunkSlot, Content, Launch, NodeSlot, Submitted};
use crate::{
    mesh::Mesher,
    model::{BlockId, Blocks, Face, Level, Record, voxels::VoxelsRef},
};

/// The 27 chunks, with y running fastest, then z. A chunk known to be uniform needs no slot.
///
/// An edited chunk comes as the record that it had when the job was submitted, so that the meshes of
/// one edit are all made from the same voxels.
#[derive(Default)]
pub(crate) struct Inputs {
    slots: [Option<Handle<ChunkSlot>>; 27],
    blocks: [BlockId; 27],
    records: Vec<(usize, Arc<Record>)>,
}

impl Inputs {
    pub fn set(&mut self, index: usize, uniform: Option<BlockId>, slot: Option<Handle<ChunkSlot>>) {
        match uniform {
            Some(block) => self.blocks[index] = block,
            None => self.slots[index] = slot,
        }
    }

    pub fn set_record(&mut self, index: usize, record: Arc<Record>) {
        self.records.push((index, record));
    }
}

/// The content of a chunk that needs no mesher, given the block of each uniform chunk by its offset.
pub(crate) fn trivial(
    uniform: impl Fn(IVec3) -> Option<BlockId>,
    blocks: &Blocks,
) -> Option<Content> {
    let own = uniform(IVec3::ZERO)?;
    let buried = || Face::ALL.into_iter().all(|face| uniform(face.normal()) == Some(own));
    Content::uniform(own, Level::FULL, blocks, buried)
}

pub(crate) fn submit(
    Launch { job, slots, shared }: Launch<'_>,
    slot: Handle<NodeSlot>,
    Inputs { slots: chunks, blocks, records }: Inputs,
) -> Submitted {
    job.with(&slots.nodes, slot).with_many(&slots.chunks, chunks).spawn(move |cx, slot, chunks| {
        shared.meshing(|shared| {
            let view = |index: usize| match chunks[index] {
                Some(chunk) => chunk.get().expect("the chunk's job has run").view(),
                None => match records.iter().find(|record| record.0 == index) {
                    Some((_, record)) => record.voxels.view(),
                    None => VoxelsRef::filled(&blocks[index]),
                },
            };
            let uniform =
                |offset: IVec3| view((offset + 1).dot(IVec3::new(9, 1, 3)) as usize).uniform();
            trivial(uniform, &shared.blocks).unwrap_or_else(|| {
                let around = from_fn(|x| from_fn(|z| from_fn(|y| view(x * 9 + z * 3 + y))));
                let mut mesher = cx.scratch::<Mesher>();
                let mesh = mesher.mesh_chunk(&around, &shared.blocks);
                shared.meshed(&mesher, mesh, slot)
            })
        })
    })
}
