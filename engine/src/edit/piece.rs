//! One shape of an edit, and how it is written to a chunk.

use std::sync::Arc;

use glam::IVec3;

use super::{Edit, Patch, catch_panic, undo::UndoLog};
use crate::model::{
    BlockId, Error, Level, NODE_SIZE, NodePos, Record, WORLD_LIMIT,
    voxels::{Canvas, SIZE, VoxelsRef, planes::NONE},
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
    Sphere { radius: f64, block: BlockId },
    Paste(Patch),
    Map(Arc<Function>),
    Data(Level, Arc<[u8]>),
    Undo(Arc<UndoLog>),
}

/// A chunk that is being edited.
pub(super) struct Draft {
    pub chunk: NodePos,
    pub canvas: Canvas,
    pub data: Box<[u8]>,
}

impl Draft {
    pub fn record(&self) -> Record {
        Record::chunk(self.canvas.pack().into(), self.data.clone())
    }

    pub fn set_data(&mut self, data: &[u8]) -> bool {
        *std::mem::replace(&mut self.data, data.into()) != *data
    }
}

/// `block`, if a table of `block_count` blocks has it.
fn check_block(block: BlockId, block_count: usize) -> Result<BlockId, Error> {
    if usize::from(block.index()) < block_count {
        Ok(block)
    } else {
        Err(Error::UnknownBlock { block })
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
            Shape::Map(_) | Shape::Undo(_) => {}
        }
        let limit = IVec3::splat(WORLD_LIMIT);
        match [self.min, self.max].into_iter().find(|&at| at != at.clamp(-limit, limit)) {
            Some(position) => Err(Error::OutsideWorld { position }),
            None => Ok(()),
        }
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

    fn centre(&self) -> IVec3 {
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
            Shape::Data(..) | Shape::Undo(_) => before,
        }
    }

    /// Writes the piece to a chunk that its box reaches, and says whether that changed anything.
    pub fn write(&self, draft: &mut Draft, block_count: usize) -> Result<bool, Error> {
        let (origin, canvas) = (draft.chunk.min_block(), &mut draft.canvas);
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
            &Shape::Fill(block) | &Shape::Sphere { block, .. } if self.replaces(draft.chunk) => {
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
            Shape::Data(_, data) => draft.set_data(data),
            Shape::Undo(undo_log) => undo_log.restore(draft),
        })
    }
}
