//! Reads blocks anywhere, on the calling thread.

use std::{
    fmt,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use glam::IVec3;

use super::{EditQueue, GeneratedCache, Patch, Surroundings, catch_panic};
use crate::light::{Cover, Lighter, NodeLight, Overhead};
use crate::model::{
    Block, BlockId, BlockKind, Blocks, Chunk, EditId, Error, Generator, Level, Light, NODE_SIZE,
    NodePos, Place, Record, WORLD_LIMIT,
    voxels::{Voxels, VoxelsRef},
};

/// The budget of a probe's cache of generated nodes.
const GENERATED_CACHE_BYTES: usize = 1 << 20;

/// Reads blocks wherever they are, loaded or not, on the calling thread.
///
/// The probe of an [`Editor`](crate::Editor) or a world sees its edits: each read waits until all
/// that were accepted before it are applied, and may wait for the disk. One from [`new`](Self::new)
/// reads only a generator. Positions are clamped to within a chunk of the [`WORLD_LIMIT`].
pub struct Probe {
    generated_cache: GeneratedCache,
    queue: Option<Arc<EditQueue>>,
    blocks: Arc<Blocks>,
    /// The last node that was read, as of `version`: the last edit, and the other commits.
    last: Option<(NodePos, Arc<Voxels>)>,
    version: (EditId, u64),
    /// The same of the last chunk that was lit.
    last_lit: Option<(NodePos, NodeLight)>,
    lighter: Option<Box<Lighter>>,
}

impl Probe {
    /// A probe of `generator`, with no edits.
    pub fn new(generator: impl Generator) -> Self {
        let blocks = Arc::new(generator.blocks());
        let generated_cache =
            GeneratedCache::new(Arc::new(generator), blocks.clone(), GENERATED_CACHE_BYTES);
        Self::with(generated_cache, None, blocks)
    }

    pub(super) fn of(queue: Arc<EditQueue>) -> Self {
        let (generated_cache, blocks) =
            (queue.generated_cache.with_own_cache(GENERATED_CACHE_BYTES), Arc::default());
        Self::with(generated_cache, Some(queue), blocks)
    }

    fn with(
        generated_cache: GeneratedCache,
        queue: Option<Arc<EditQueue>>,
        blocks: Arc<Blocks>,
    ) -> Self {
        let (last, last_lit, lighter) = Default::default();
        Self { generated_cache, queue, blocks, last, version: (EditId::NONE, 0), last_lit, lighter }
    }

    /// The block at `position`.
    ///
    /// # Errors
    /// [`Error::Save`] if the chunk is damaged or cannot be read; [`Error::Panicked`] if the
    /// generator panics.
    pub fn block(&mut self, position: IVec3) -> Result<BlockId, Error> {
        self.voxel_at_block(Level::FULL, position)
    }

    /// The voxel of `level` that holds the block at `position`: what is seen there from afar.
    ///
    /// # Errors
    /// As for [`block`](Self::block).
    pub fn voxel_at_block(&mut self, level: Level, position: IVec3) -> Result<BlockId, Error> {
        self.catch_up();
        let position = clamp_near_world(position);
        let at = (position >> level.index() & (NODE_SIZE - 1)).as_usizevec3();
        catch_panic(|| Ok(self.voxels(NodePos::containing(level, position))?.get(at.x, at.y, at.z)))
    }

    /// The [bytes](crate::Edit::chunk_bytes) that are saved with `chunk`, if any.
    ///
    /// # Errors
    /// [`Error::Save`] if the chunk is damaged or cannot be read.
    pub fn chunk_bytes(&mut self, chunk: NodePos) -> Result<Vec<u8>, Error> {
        self.catch_up();
        Ok(self.record(chunk)?.map(|record| record.data.to_vec()).unwrap_or_default())
    }

    /// The [bytes](crate::Edit::block_bytes) that are saved with the block at `position`, if any.
    ///
    /// # Errors
    /// [`Error::Save`] if the chunk is damaged or cannot be read.
    pub fn block_bytes(&mut self, position: IVec3) -> Result<Vec<u8>, Error> {
        self.catch_up();
        let position = clamp_near_world(position);
        let record = self.record(NodePos::containing(Level::FULL, position))?;
        Ok(record
            .map(|it| it.block_data.get(Place::in_chunk(position)).to_vec())
            .unwrap_or_default())
    }

    /// A snapshot of the chunk that holds the lowest corner of `node`.
    ///
    /// # Errors
    /// As for [`block`](Self::block).
    pub fn chunk(&mut self, node: NodePos) -> Result<Chunk, Error> {
        self.catch_up();
        let corner = node.coords().saturating_mul(IVec3::splat(node.level().node_size()));
        let node = NodePos::containing(Level::FULL, clamp_near_world(corner));
        let generated =
            || Ok(Record::chunk(self.generated_cache.node(node), Box::default()).into());
        Ok(Chunk::new(node, self.record(node)?.map_or_else(|| catch_panic(generated), Ok)?))
    }

    /// The blocks between two corners, both included, with air as a block like any other. Their
    /// [bytes](Self::block_bytes) are not part of it.
    ///
    /// # Errors
    /// [`Error::OutsideWorld`]; [`Error::OutOfRange`] if the box has over 2³⁰ blocks; or as for
    /// [`block`](Self::block).
    pub fn read_box(&mut self, corner: IVec3, opposite: IVec3) -> Result<Patch, Error> {
        super::piece::check_in_world([corner, opposite])?;
        self.catch_up();
        let (min, max) = (corner.min(opposite), corner.max(opposite));
        catch_panic(|| Patch::from_chunks(min, max, |chunk| self.voxels(chunk).cloned()))
    }

    /// The chunks that have a record: those that differ from the generated ones, have bytes, or are
    /// [kept](crate::Edit::keep). They are sorted by x, then z, then y. It reads only the index.
    ///
    /// # Errors
    /// [`Error::Save`] if the index cannot be read, or has lost track of some.
    pub fn edited_chunks(&mut self) -> Result<Vec<NodePos>, Error> {
        self.edited_chunks_in(IVec3::MIN, IVec3::MAX)
    }

    /// Those of the [`edited_chunks`](Self::edited_chunks) that the box between two blocks touches. The
    /// cost follows their number, and not the size of the box or of the world.
    ///
    /// # Errors
    /// As for `edited_chunks`, within the box.
    pub fn edited_chunks_in(
        &mut self,
        corner: IVec3,
        opposite: IVec3,
    ) -> Result<Vec<NodePos>, Error> {
        self.catch_up();
        let Some(queue) = &self.queue else { return Ok(Vec::new()) };
        let [min, max] = [corner.min(opposite), corner.max(opposite)]
            .map(|at| NodePos::containing(Level::FULL, at).coords());
        queue.archive.sorted_nodes_in(Level::FULL, min, max + 1)
    }

    /// The y of the highest block at `x`, `z` that is not [empty](BlockKind::Empty) or has a shape, if there is one.
    ///
    /// Edits are found at any height. Of generated terrain that the bounds leave open it searches
    /// 131,072 blocks down from the upper bound. If a bound is missing it searches 8,192, from
    /// y = 4,096 if that is the upper one.
    ///
    /// # Errors
    /// As for [`block`](Self::block), for each chunk down to the answer.
    pub fn top(&mut self, x: i32, z: i32) -> Result<Option<i32>, Error> {
        let is_seen = |it: &Block| it.stand_in() != BlockKind::Empty || it.shape().is_some();
        catch_panic(|| self.highest(x, z, is_seen))
    }

    /// The y just above the highest block at `x`, `z` that [is solid](Block::is_solid) and not
    /// [vegetation](Block::is_vegetation), if there is one. It searches as [`top`](Self::top) does.
    ///
    /// # Errors
    /// As for [`block`](Self::block), for each chunk down to the answer.
    pub fn ground(&mut self, x: i32, z: i32) -> Result<Option<i32>, Error> {
        Ok(catch_panic(|| self.highest(x, z, Block::is_ground))?.map(|y| y + 1))
    }

    /// The light at `position`. It works out that of the whole chunk and keeps it, so ask chunk by chunk.
    ///
    /// It finds what is overhead as far up as [`top`](Self::top) searches.
    ///
    /// # Errors
    /// As for [`block`](Self::block), for the 27 chunks around it and for those over them.
    pub fn light(&mut self, position: IVec3) -> Result<Light, Error> {
        self.catch_up();
        let position = clamp_near_world(position);
        let chunk = NodePos::containing(Level::FULL, position);
        let light = match self.last_lit.take() {
            Some((last, light)) if last == chunk => light,
            _ => catch_panic(|| self.chunk_light(chunk))?,
        };
        Ok(self.last_lit.insert((chunk, light)).1.get(position & (NODE_SIZE - 1)))
    }

    fn chunk_light(&mut self, chunk: NodePos) -> Result<NodeLight, Error> {
        let surroundings = self.surroundings(chunk)?;
        Ok(surroundings.light(self.lighter.get_or_insert_default()))
    }

    pub(super) fn surroundings(&mut self, chunk: NodePos) -> Result<Surroundings, Error> {
        self.catch_up();
        let (mut chunks, mut overhead) = (Vec::new(), Overhead::default());
        let (own, blocks) = (chunk.coords().y, self.blocks.clone());
        for (n, cover) in (0..).zip(overhead.as_flattened_mut()) {
            let at = |y| chunk.offset(IVec3::new(n / 3 - 1, y - own, n % 3 - 1));
            for y in own - 1..=own + 1 {
                chunks.push(self.voxels(at(y))?.clone());
            }
            let covers = |id| Cover::of(VoxelsRef::filled(&id), &blocks) == Cover::ALL;
            for y in self.heights_to_search(at(own), covers)?.take_while(|&y| y > own + 1) {
                *cover = *cover | Cover::of(self.voxels(at(y))?.view(), &blocks);
                if *cover == Cover::ALL {
                    break;
                }
            }
        }
        Ok(Surroundings { chunks, overhead, blocks })
    }

    fn highest(
        &mut self,
        x: i32,
        z: i32,
        test: impl Fn(&Block) -> bool,
    ) -> Result<Option<i32>, Error> {
        self.catch_up();
        let position = clamp_near_world(IVec3::new(x, 0, z));
        let (column, at) = (NodePos::containing(Level::FULL, position), position & (NODE_SIZE - 1));
        let blocks = self.blocks.clone();
        let wanted = |id: BlockId| blocks.get(id).is_some_and(&test);
        for y in self.heights_to_search(column, wanted)? {
            let voxels = self.voxels(column.offset(IVec3::Y * y))?.view();
            let blocks = voxels.column(at.x as usize, at.z as usize);
            if let Some(n) = blocks.into_iter().rposition(wanted) {
                return Ok(Some(y * NODE_SIZE + n as i32));
            }
        }
        Ok(None)
    }

    /// From the top down, the heights of the chunks over and under `column` that may hold a `wanted` block:
    /// generated ones, and edited ones.
    fn heights_to_search<F: Fn(BlockId) -> bool>(
        &self,
        column: NodePos,
        wanted: F,
    ) -> Result<impl Iterator<Item = i32> + use<F>, Error> {
        let bounds = self.generated_cache.bounds(column);
        let (floor, sky) = (-WORLD_LIMIT / NODE_SIZE, WORLD_LIMIT / NODE_SIZE);
        let (searched, reaches_rock) = bounds.searched_chunks();
        let bottom = if reaches_rock && wanted(bounds.rock()) { floor } else { searched.start };
        let mut generated = (bottom..searched.end).rev().peekable();
        let mut edited = Vec::new();
        if let Some(queue) = &self.queue {
            let [min, max] = [column.coords().with_y(floor), (column.coords() + 1).with_y(sky + 1)];
            edited.extend(
                queue.archive.nodes_in(Level::FULL, min, max)?.iter().map(|it| it.coords().y),
            );
            edited.sort_unstable();
        }
        Ok(std::iter::from_fn(move || {
            let y = generated.peek().max(edited.last()).copied()?;
            generated.next_if_eq(&y);
            edited.pop_if(|edited| *edited == y);
            Some(y)
        }))
    }

    fn catch_up(&mut self) {
        let Some(queue) = &self.queue else { return };
        let state = queue.catch_up();
        let version = (state.committed, queue.other_commits.load(Relaxed));
        if std::mem::replace(&mut self.version, version) != version {
            (self.last, self.last_lit) = (None, None);
        }
        if !Arc::ptr_eq(&self.blocks, &state.blocks) {
            (self.blocks, self.last_lit) = (state.blocks.clone(), None);
        }
    }

    fn record(&self, node: NodePos) -> Result<Option<Arc<Record>>, Error> {
        self.queue.as_ref().map_or(Ok(None), |queue| queue.archive.read(node))
    }

    fn voxels(&mut self, node: NodePos) -> Result<&Arc<Voxels>, Error> {
        let voxels = match self.last.take() {
            Some((last, voxels)) if last == node => voxels,
            _ => self
                .record(node)?
                .map_or_else(|| self.generated_cache.node(node), |it| it.voxels.clone()),
        };
        Ok(&self.last.insert((node, voxels)).1)
    }
}

impl fmt::Debug for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Probe").field("sees_edits", &self.queue.is_some()).finish_non_exhaustive()
    }
}

fn clamp_near_world(position: IVec3) -> IVec3 {
    let limit = IVec3::splat(WORLD_LIMIT + NODE_SIZE);
    position.clamp(-limit, limit)
}
