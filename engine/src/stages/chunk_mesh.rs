//! Reads a chunk and the 26 around it. Writes the chunk's mesh, and which of its voxels are opaque.

use std::array::from_fn;

use farvox_jobs::Handle;
use glam::IVec3;

use super::{Launch, Submitted};
use crate::{
    BlockId, Blocks, Face, Level, Mesher,
    cut::Content,
    stream::{ChunkSlot, NodeSlot},
    voxels::VoxelsRef,
};

/// The 27 chunks, with y running fastest, then z. A chunk known to be uniform needs no slot.
#[derive(Clone, Copy, Default)]
pub(crate) struct Inputs {
    slots: [Option<Handle<ChunkSlot>>; 27],
    blocks: [BlockId; 27],
}

impl Inputs {
    pub fn set(&mut self, index: usize, uniform: Option<BlockId>, slot: Option<Handle<ChunkSlot>>) {
        match uniform {
            Some(block) => self.blocks[index] = block,
            None => self.slots[index] = slot,
        }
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
    Inputs { slots: chunks, blocks }: Inputs,
) -> Submitted {
    job.with(&slots.nodes, slot).with_many(&slots.chunks, chunks).spawn(move |cx, slot, chunks| {
        shared.meshing(|shared| {
            let view = |index: usize| match chunks[index] {
                Some(chunk) => chunk.get().expect("the chunk's job has run").view(),
                None => VoxelsRef::uniform(&blocks[index]),
            };
            let uniform =
                |offset: IVec3| view((offset + 1).dot(IVec3::new(9, 1, 3)) as usize).block();
            trivial(uniform, &shared.blocks).unwrap_or_else(|| {
                let around = from_fn(|x| from_fn(|z| from_fn(|y| view(x * 9 + z * 3 + y))));
                let mut mesher = cx.scratch::<Mesher>();
                let mesh = mesher.mesh_chunk(&around, &shared.blocks);
                shared.meshed(&mesher, mesh, slot)
            })
        })
    })
}
