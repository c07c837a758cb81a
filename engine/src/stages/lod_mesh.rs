//! Reads a heightmap, and the records of a node and its neighbours. Generates the padded node, lays
//! the records over it, and writes its mesh and which voxels are opaque.

use std::sync::Arc;

use farvox_jobs::Handle;

use super::{Content, Launch, NodeSlot, Submitted, SurveySlot, chunk_data};
use crate::{
    mesh::Mesher,
    model::{Blocks, Bounds, NODE_SIZE, NodePos, Record, Volume},
};

/// The edited ones among a node and the 26 around it.
pub(crate) type Overlay = Vec<(NodePos, Arc<Record>)>;

struct Scratch(Volume);

impl Default for Scratch {
    fn default() -> Self {
        Self(Volume::padded(NodePos::default()))
    }
}

/// The content of `node`, if the bounds of its padded column leave nothing to generate.
pub(crate) fn trivial(bounds: Bounds, node: NodePos, blocks: &Blocks) -> Option<Content> {
    let (own, bottom) = (chunk_data::uniform(bounds, node)?, node.min_voxel().y);
    let buried = || bounds.uniform(bottom - 1..bottom + NODE_SIZE + 1) == Some(own);
    Content::uniform(own, node.level(), blocks, buried)
}

pub(crate) fn submit(
    Launch { job, slots, shared }: Launch<'_>,
    slot: Handle<NodeSlot>,
    node: NodePos,
    heightmap: Handle<SurveySlot>,
    overlay: Overlay,
) -> Submitted {
    job.with(&slots.nodes, slot).with(&slots.surveys, heightmap).spawn(
        move |cx, slot, heightmap| {
            shared.meshing(|shared| {
                let heightmap = heightmap.get().expect("the heightmap's job has run");
                let plain = trivial(heightmap.bounds(node), node, &shared.blocks);
                plain.filter(|_| overlay.is_empty()).unwrap_or_else(|| {
                    let volume = &mut cx.scratch::<Scratch>().0;
                    heightmap.fill(volume, node);
                    for (edited, record) in &overlay {
                        volume.overlay(*edited, &record.voxels);
                    }
                    let mut mesher = cx.scratch::<Mesher>();
                    let mesh = mesher.mesh(volume, &shared.blocks);
                    shared.meshed(&mesher, mesh, slot)
                })
            })
        },
    )
}
