//! Reads the loaded world, with the edits that are still on their way.

use std::sync::Arc;

use glam::IVec3;

use super::{Chunk, World};
use crate::{
    edit::Op,
    model::{BlockId, Level, NODE_SIZE, NodePos},
    shells::Loaded,
};

/// The answer needs a chunk that is not loaded.
///
/// A chunk loads once a viewer is near it. [`Probe`](crate::Probe) reads anywhere, by waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the chunk at {} is not loaded", chunk.min_block())]
pub struct NotLoaded {
    chunk: NodePos,
}

impl NotLoaded {
    pub(crate) fn new(chunk: NodePos) -> Self {
        Self { chunk }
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
        self.reader().block(position)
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
        let loaded = self.shells.chunks.loaded(node.coords()).ok_or(NotLoaded::new(node))?;
        let record = self.pending(node).into_iter().fold(loaded.to_record(), |record, op| {
            op.apply(node, &record).map_or(record, |(changed, _)| Arc::new(changed))
        });
        Ok(Chunk { node, record })
    }

    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader { world: self, open: None }
    }

    /// The edits that the shell of `chunk` does not hold yet.
    fn pending(&self, chunk: NodePos) -> Vec<&Op> {
        let (at, journal) = (chunk.coords(), &self.revisions.journal);
        if journal.is_empty() {
            return Vec::new();
        }
        journal.pending(at, self.revisions.version(at, &self.shells))
    }
}

/// Reads many blocks, keeping the last chunk at hand.
pub(crate) struct Reader<'a> {
    world: &'a World,
    open: Option<Open<'a>>,
}

struct Open<'a> {
    chunk: NodePos,
    loaded: Option<Loaded<'a>>,
    pending: Vec<&'a Op>,
}

impl<'a> Reader<'a> {
    pub fn block(&mut self, position: IVec3) -> Result<BlockId, NotLoaded> {
        let chunk = NodePos::containing(Level::FULL, position);
        let Open { loaded, pending, .. } = self.open(chunk);
        let at = (position & (NODE_SIZE - 1)).as_usizevec3();
        let held = loaded.as_ref().map(|loaded| loaded.view().get(at.x, at.y, at.z));
        let block = Op::block_after(pending.iter().copied(), position, held);
        block.ok_or(NotLoaded::new(chunk))
    }

    /// The only block of `chunk`, if it is known to have just one.
    pub fn uniform(&mut self, chunk: NodePos) -> Option<BlockId> {
        let Open { loaded, pending, .. } = self.open(chunk);
        loaded.as_ref().filter(|_| pending.is_empty())?.view().uniform()
    }

    fn open(&mut self, chunk: NodePos) -> &Open<'a> {
        let world = self.world;
        self.open.take_if(|open| open.chunk != chunk);
        self.open.get_or_insert_with(|| {
            let loaded = world.shells.chunks.loaded(chunk.coords());
            Open { chunk, loaded, pending: world.pending(chunk) }
        })
    }
}
