//! One shape of an edit, and how it is written to a chunk.

use std::sync::Arc;

use glam::IVec3;

use super::{Edit, Patch, catch_panic, draft::Draft, undo::UndoLog};
use crate::model::{
    BlockData, BlockId, Error, Level, NODE_SIZE, NodePos, Place, Record, WORLD_LIMIT,
    voxels::{
        Canvas, SIZE, VoxelsRef,
        planes::{ALL, NONE},
    },
    within,
};

type Function = dyn Fn(IVec3, BlockId) -> BlockId + Send + Sync;

#[derive(Clone)]
pub(super) struct Piece {
    /// The corners, both inside. They saturate at the limits of `i32`. An undo does not use them.
    pub min: IVec3,
    pub max: IVec3,
    pub shape: Shape,
}

#[derive(Clone)]
pub(super) enum Shape {
    Fill(BlockId),
    Sphere {
        radius: f64,
        block: BlockId,
    },
    Paste(Patch),
    Map(Arc<Function>),
    Data(Level, Arc<[u8]>),
    BlockData(Arc<[u8]>),
    Keep,
    /// All of one chunk, with its data, as another world holds it.
    Whole(Arc<Record>),
    Undo(Arc<UndoLog>),
}

/// `block`, if a table of `block_count` blocks has it.
fn check_block(block: BlockId, block_count: usize) -> Result<BlockId, Error> {
    if usize::from(block.index()) < block_count {
        Ok(block)
    } else {
        Err(Error::UnknownBlock { block })
    }
}

pub(super) fn check_in_world(corners: [IVec3; 2]) -> Result<(), Error> {
    let limit = IVec3::splat(WORLD_LIMIT);
    match corners.into_iter().find(|&at| at != at.clamp(-limit, limit)) {
        Some(position) => Err(Error::OutsideWorld { position }),
        None => Ok(()),
    }
}

/// The bits from `low` to `high`, both included, as far as they lie in a word.
fn bits(low: i64, high: i64) -> u32 {
    let below = |y: i64| ((1_u64 << y.clamp(0, 32)) - 1) as u32;
    below(high + 1) & !below(low)
}

impl Piece {
    pub fn validate(&self, block_count: usize) -> Result<(), Error> {
        match &self.shape {
            &Shape::Sphere { radius, .. } if radius.is_nan() || radius < 0.0 => {
                return Err(Error::BadRadius { radius });
            }
            &Shape::Fill(block) | &Shape::Sphere { block, .. } => {
                _ = check_block(block, block_count)?
            }
            Shape::Paste(patch) => {
                patch.blocks().try_for_each(|id| check_block(id, block_count).map(drop))?
            }
            Shape::Data(level, data) => {
                within("the level of a chunk", level.index().into(), 0, 0)?;
                let most = Edit::MAX_CHUNK_BYTES as u64;
                within("the length of a chunk's data", data.len() as u64, 0, most)?;
            }
            Shape::BlockData(data) => {
                let most = BlockData::MAX_LENGTH as u64;
                within("the length of a block's data", data.len() as u64, 0, most)?;
            }
            Shape::Map(_) | Shape::Keep | Shape::Whole(_) | Shape::Undo(_) => {}
        }
        check_in_world([self.min, self.max])
    }

    /// Whether it says in full what it writes.
    pub fn is_plain(&self) -> bool {
        !matches!(self.shape, Shape::Map(_) | Shape::Undo(_) | Shape::Whole(_))
    }

    fn contains(&self, position: IVec3) -> bool {
        position == position.clamp(self.min, self.max)
    }

    /// Whether the piece leaves nothing of the voxels that `chunk` had.
    pub fn replaces(&self, chunk: NodePos) -> bool {
        let corner =
            |n: i32| chunk.min_block() + (IVec3::new(n, n >> 1, n >> 2) & 1) * (NODE_SIZE - 1);
        // Both shapes are convex.
        matches!(self.shape, Shape::Fill(_) | Shape::Sphere { .. })
            && (0..8).all(|n| self.block_after(corner(n), None).is_some())
    }

    /// How far a sphere reaches up and down from its centre at `x`, `z`, if it is there at all.
    fn half_height(&self, radius: f64, x: i32, z: i32) -> Option<i64> {
        let centre = self.centre();
        let [x, z] = [x - centre.x, z - centre.z].map(i64::from);
        let left = (radius * radius) as i64 - x * x - z * z;
        (left >= 0).then(|| (left as f64).sqrt() as i64)
    }

    pub fn centre(&self) -> IVec3 {
        self.min + (self.max - self.min) / 2
    }

    /// The block at `position` once the piece is written; `None` if that is not known. An undo is
    /// for the caller to work out.
    pub fn block_after(&self, position: IVec3, before: Option<BlockId>) -> Option<BlockId> {
        match &self.shape {
            _ if !self.contains(position) => before,
            &Shape::Fill(block) => Some(block),
            &Shape::Sphere { radius, block } => {
                let rise = i64::from(position.y - self.centre().y).abs();
                let half = self.half_height(radius, position.x, position.z);
                if half.is_some_and(|half| rise <= half) { Some(block) } else { before }
            }
            Shape::Paste(patch) => patch.get((position - self.min).as_uvec3()).or(before),
            Shape::Map(function) => before
                .map(|before| catch_panic(|| Ok(function(position, before))).unwrap_or(before)),
            Shape::Whole(record) => {
                let [x, y, z] = Place::in_chunk(position).coords();
                Some(record.voxels.get(x, y, z))
            }
            Shape::Data(..) | Shape::BlockData(_) | Shape::Keep | Shape::Undo(_) => before,
        }
    }

    /// Writes the piece to a chunk that its box reaches, and says whether that changed a block or data.
    pub fn write(&self, draft: &mut Draft, block_count: usize) -> Result<bool, Error> {
        match &self.shape {
            Shape::Data(_, data) => Ok(draft.set_data(data)),
            Shape::BlockData(data) => draft.block_data.set(Place::in_chunk(self.min), data),
            Shape::Keep => {
                draft.is_kept = true;
                Ok(false)
            }
            Shape::Whole(record) => {
                let old = std::mem::replace(&mut draft.block_data, record.block_data.clone());
                let voxels = draft.canvas.copy(record.voxels.view(), &ALL, 0..SIZE);
                Ok(voxels | draft.set_data(&record.data) | (old != record.block_data))
            }
            Shape::Undo(undo_log) => undo_log.restore(draft),
            _ => {
                let (chunk, origin) = (draft.chunk, draft.chunk.min_block());
                let place = |at: IVec3| Place::in_chunk(at.clamp(origin, origin + (NODE_SIZE - 1)));
                let paint = |canvas: &mut Canvas| self.paint(chunk, canvas, block_count);
                draft.write_blocks(place(self.min)..=place(self.max), paint)
            }
        }
    }

    fn paint(
        &self,
        chunk: NodePos,
        canvas: &mut Canvas,
        block_count: usize,
    ) -> Result<bool, Error> {
        let origin = chunk.min_block();
        let local = |at: IVec3| at.clamp(origin, origin + (NODE_SIZE - 1)) - origin;
        let (low, high) = (local(self.min), local(self.max));
        let [xs, ys, zs] = [0, 1, 2].map(|axis| low[axis] as usize..high[axis] as usize + 1);
        let column = bits(low.y.into(), high.y.into());
        let boxed = || {
            let (mut mask, mut row) = (NONE, [0; SIZE]);
            row[zs.clone()].fill(column);
            mask[xs.clone()].fill(row);
            mask
        };
        Ok(match &self.shape {
            &Shape::Fill(block) if xs.len() * zs.len() == 1 => {
                canvas.paint_column(xs.start, zs.start, column, block)
            }
            &Shape::Fill(block) | &Shape::Sphere { block, .. } if self.replaces(chunk) => {
                canvas.fill(block)
            }
            Shape::Fill(block) => canvas.copy(VoxelsRef::filled(block), &boxed(), xs),
            Shape::Sphere { radius, block } => {
                let (mut mask, middle) = (NONE, i64::from(self.centre().y - origin.y));
                for x in xs.clone() {
                    for z in zs.clone() {
                        let half =
                            self.half_height(*radius, origin.x + x as i32, origin.z + z as i32);
                        mask[x][z] =
                            column & half.map_or(0, |half| bits(middle - half, middle + half));
                    }
                }
                canvas.copy(VoxelsRef::filled(block), &mask, xs)
            }
            Shape::Paste(patch) => patch.paste(canvas, origin - self.min, &mut boxed(), [xs, zs]),
            Shape::Map(function) => {
                let mut changed = false;
                for (x, z) in xs.flat_map(|x| zs.clone().map(move |z| (x, z))) {
                    let mut blocks = canvas.view().column(x, z);
                    for y in ys.clone() {
                        let position = origin + IVec3::new(x as i32, y as i32, z as i32);
                        blocks[y] = function(position, blocks[y]);
                    }
                    let mut y = ys.start as i64;
                    for run in blocks[ys.clone()].chunk_by(|a, b| a == b) {
                        let run_bits = bits(y, y + run.len() as i64 - 1);
                        changed |=
                            canvas.paint_column(x, z, run_bits, check_block(run[0], block_count)?);
                        y += run.len() as i64;
                    }
                }
                changed
            }
            _ => false,
        })
    }
}
