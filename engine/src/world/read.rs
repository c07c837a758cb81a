//! Reads the loaded world, with the edits that are still on their way.

use std::sync::Arc;

use glam::IVec3;

use super::World;
use crate::{
    edit::Op,
    live::{Lookup, Ops},
    model::{BlockId, Chunk, Level, NODE_SIZE, NodePos},
    streamer::Loaded,
};

/// The answer needs a chunk that is not loaded.
///
/// A chunk loads once a viewer is near it. [`Probe`](crate::Probe) reads anywhere, by waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the chunk at {} {}", chunk.min_block(), self.cause())]
pub struct NotLoaded {
    chunk: NodePos,
    is_light_off: bool,
}

impl NotLoaded {
    pub(crate) fn new(chunk: NodePos) -> Self {
        Self { chunk, is_light_off: false }
    }

    pub(super) fn unlit(chunk: NodePos, is_light_off: bool) -> Self {
        Self { chunk, is_light_off }
    }

    fn cause(self) -> &'static str {
        match self.is_light_off {
            true => "has no light, since that is off; see `WorldBuilder::light`",
            false => "is not loaded",
        }
    }

    /// The chunk.
    pub fn chunk(self) -> NodePos {
        self.chunk
    }
}

impl World {
    /// The block at `position`. It sees every edit that has been made, at once.
    ///
    /// # Errors
    /// The chunk is not loaded, and no edit that is still under way decides the block.
    pub fn block(&self, position: IVec3) -> Result<BlockId, NotLoaded> {
        let chunk = NodePos::containing(Level::FULL, position);
        match self.edits.look_up(position, self.editor.last_failure()) {
            Lookup::Untouched => {
                let loaded = self.streamer.delivery.chunks.get(chunk);
                loaded.map(|loaded| block_in(loaded, position)).ok_or(NotLoaded::new(chunk))
            }
            Lookup::Written(block) => Ok(block),
            Lookup::Unknown => self.block_after_edits(position),
        }
    }

    #[inline(never)]
    fn block_after_edits(&self, position: IVec3) -> Result<BlockId, NotLoaded> {
        let chunk = NodePos::containing(Level::FULL, position);
        let (loaded, pending) = self.latest(chunk);
        let held = loaded.map(|loaded| block_in(loaded, position));
        Op::block_after(pending, position, held).ok_or(NotLoaded::new(chunk))
    }

    /// The [bytes of the block](crate::Edit::block_bytes) at `position`, with every edit so far. It never waits.
    ///
    /// # Errors
    /// The chunk is not loaded.
    pub fn block_bytes(&self, position: IVec3) -> Result<Vec<u8>, NotLoaded> {
        let chunk = self.chunk(NodePos::containing(Level::FULL, position))?;
        Ok(chunk.block_bytes((position & (NODE_SIZE - 1)).as_uvec3()).to_vec())
    }

    /// A snapshot of the chunk that holds the lowest corner of `node`, with every edit so far.
    ///
    /// # Errors
    /// The chunk is not loaded.
    pub fn chunk(&self, node: NodePos) -> Result<Chunk, NotLoaded> {
        let node = match node.level() {
            Level::FULL => node,
            _ => NodePos::containing(Level::FULL, node.min_block()),
        };
        let (loaded, pending) = self.latest(node);
        let loaded = loaded.ok_or(NotLoaded::new(node))?;
        let record = pending.into_iter().fold(loaded.to_record(), |record, op| {
            op.apply(node, &record, self.editor.blocks())
                .map_or(record, |(changed, _)| Arc::new(changed))
        });
        Ok(Chunk::new(node, record))
    }

    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader { world: self, open: None }
    }

    /// The latest voxels of `chunk`, and the edits that they do not hold yet.
    fn latest(&self, chunk: NodePos) -> (Option<Loaded<'_>>, Ops<'_>) {
        let delivery = &self.streamer.delivery;
        let loaded = self.edits.loaded(chunk, delivery);
        let version = loaded.map(Loaded::version).unwrap_or_default();
        (loaded, self.edits.pending(chunk, version.max(delivery.status.committed)))
    }
}

#[inline]
fn block_in(chunk: Loaded<'_>, position: IVec3) -> BlockId {
    let at = (position & (NODE_SIZE - 1)).as_usizevec3();
    chunk.view().get(at.x, at.y, at.z)
}

/// Reads many blocks, keeping the last chunk at hand.
pub(crate) struct Reader<'a> {
    world: &'a World,
    /// A chunk, and its voxels if it is loaded and holds every edit.
    open: Option<(NodePos, Option<Loaded<'a>>)>,
}

impl<'a> Reader<'a> {
    pub fn block(&mut self, position: IVec3) -> Result<BlockId, NotLoaded> {
        match self.open(NodePos::containing(Level::FULL, position)) {
            Some(loaded) => Ok(block_in(loaded, position)),
            None => self.world.block(position),
        }
    }

    /// The only block of `chunk`, if it is known to have just one.
    pub fn uniform(&mut self, chunk: NodePos) -> Option<BlockId> {
        self.open(chunk)?.view().uniform()
    }

    fn open(&mut self, chunk: NodePos) -> Option<Loaded<'a>> {
        let World { edits, streamer, .. } = self.world;
        self.open.take_if(|open| open.0 != chunk);
        self.open.get_or_insert_with(|| (chunk, edits.up_to_date(chunk, &streamer.delivery))).1
    }
}
