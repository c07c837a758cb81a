//! Reads a generator directly.

use glam::{IVec3, Vec3Swizzles};

use crate::{
    Area, BlockId, BlockKind, Blocks, Bounds, Generator, Level, NODE_SIZE, NodePos, Survey, Volume,
    WORLD_LIMIT,
};

/// Chunks that [`Probe::top`] searches where the generator gives no bounds: 8,192 blocks.
const DEEPEST_SEARCH: i32 = 256;

/// Reads blocks straight from a generator, on the calling thread, with no world.
///
/// It keeps the last column and the last chunk that it generated. Positions are held within a chunk
/// of the [`WORLD_LIMIT`].
pub struct Probe {
    generator: Box<dyn Generator>,
    blocks: Blocks,
    column: Option<(Area, Box<dyn Survey>, Bounds)>,
    chunk: Option<Volume>,
}

impl Probe {
    /// A probe of `generator`.
    pub fn new(generator: impl Generator) -> Self {
        Self {
            blocks: generator.blocks(),
            generator: Box::new(generator),
            column: None,
            chunk: None,
        }
    }

    /// The block at `position`.
    pub fn block(&mut self, position: IVec3) -> BlockId {
        let position = within_reach(position);
        let chunk = NodePos::containing(Level::FULL, position);
        if let Some(block) = self.survey(chunk).1.uniform(position.y..position.y + 1) {
            return block;
        }
        let volume =
            self.chunk.take().filter(|volume| volume.node() == chunk).unwrap_or_else(|| {
                let mut volume = Volume::new(chunk);
                self.survey(chunk).0.fill(&mut volume);
                volume
            });
        let local = (position - chunk.min_block()).as_usizevec3();
        self.chunk.insert(volume).get(local.x, local.y, local.z)
    }

    /// The y of the highest block at `x`, `z` that is not air, if there is one.
    ///
    /// It searches 8,192 blocks down from the generator's upper bound, or from y = 4,096 if it has none.
    pub fn top(&mut self, x: i32, z: i32) -> Option<i32> {
        let chunk = NodePos::containing(Level::FULL, within_reach(IVec3::new(x, 0, z)));
        let depth = DEEPEST_SEARCH * NODE_SIZE;
        let ceiling = match self.survey(chunk).1.open().end {
            i32::MAX => depth / 2,
            ceiling => ceiling.min(WORLD_LIMIT),
        };
        (ceiling.saturating_sub(depth).max(-WORLD_LIMIT)..ceiling).rev().find(|&y| {
            let block = self.block(IVec3::new(x, y, z));
            self.blocks.get(block).is_some_and(|block| block.kind() != BlockKind::Empty)
        })
    }

    fn survey(&mut self, chunk: NodePos) -> (&dyn Survey, Bounds) {
        self.column.take_if(|(area, ..)| area.min() != chunk.min_voxel().xz());
        let (_, survey, bounds) = self.column.get_or_insert_with(|| {
            let area = Area::under(chunk);
            let survey = self.generator.survey(area);
            let bounds = survey.bounds(area);
            (area, survey, bounds)
        });
        (&**survey, *bounds)
    }
}

fn within_reach(position: IVec3) -> IVec3 {
    let limit = IVec3::splat(WORLD_LIMIT + NODE_SIZE);
    position.clamp(-limit, limit)
}
