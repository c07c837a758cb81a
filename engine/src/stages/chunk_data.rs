//! Reads a region. Writes one chunk's packed voxels.

use farvox_jobs::Handle;

use super::{ChunkSlot, Launch, Output, Submitted, SurveySlot};
use crate::model::{BlockId, Bounds, NODE_SIZE, NodePos, Volume, voxels::Voxels};

struct Scratch(Volume);

impl Default for Scratch {
    fn default() -> Self {
        Self(Volume::new(NodePos::default()))
    }
}

/// The block that fills `node`, if its column's bounds say so.
pub(crate) fn uniform(bounds: Bounds, node: NodePos) -> Option<BlockId> {
    bounds.uniform(node.min_voxel().y..node.min_voxel().y + NODE_SIZE)
}

pub(crate) fn submit(
    Launch { job, slots, shared }: Launch<'_>,
    slot: Handle<ChunkSlot>,
    chunk: NodePos,
    region: Handle<SurveySlot>,
) -> Submitted {
    job.with(&slots.chunks, slot).with(&slots.surveys, region).spawn(move |cx, slot, region| {
        shared.timed(|shared| {
            let region = region.get().expect("the region's job has run");
            let volume = &mut cx.scratch::<Scratch>().0;
            region.fill(volume, chunk);
            let voxels = Voxels::pack(volume);
            shared.blocks.check(voxels.view().palette.iter().copied());
            let output = Output::Chunk(voxels.uniform());
            _ = slot.set(shared.voxels.add(voxels.bytes(), voxels));
            output
        })
    })
}
