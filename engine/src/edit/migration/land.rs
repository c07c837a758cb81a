//! Finds the ground in a column.

use std::{ops::Range, sync::Arc};

use glam::{IVec2, IVec3};
use rustc_hash::FxHashSet;

use crate::edit::generated::GeneratedCache;
use crate::model::{
    Block, BlockId, BlockKind, Blocks, Bounds, Level, NODE_SIZE, NodePos,
    voxels::{SIZE, Voxels},
};

pub(super) const CELLS: usize = SIZE * SIZE;
/// Ground is at least this thick, so a roof or a bridge is not taken for it.
const THICKNESS: i32 = 4;
/// How many blocks of ground move with the surface. What lies deeper stays where it is.
pub(super) const SKIN: i32 = 8;
/// A cell that stands this far above most of those near it is a wall or a tower.
const SPIKE: i32 = 4;

pub(super) fn chunk_at(column: IVec2, y: i32) -> NodePos {
    NodePos::new(Level::FULL, IVec3::new(column.x, y, column.y))
}

/// The x and z of a cell in its column.
pub(super) fn cell_at(cell: usize) -> IVec2 {
    IVec2::new((cell / SIZE) as i32, (cell % SIZE) as i32)
}

/// The cell that holds the blocks at an x and z.
pub(super) fn cell_of(position: IVec2) -> usize {
    let local = (position & (NODE_SIZE - 1)).as_usizevec2();
    local.x * SIZE + local.y
}

/// Puts columns together that share their coarse nodes and their neighbours.
pub(super) fn sort_by_tile(columns: &mut [IVec2]) {
    columns.sort_unstable_by_key(|at| [at.x >> 3, at.y >> 3, at.x, at.y]);
}

/// What a block is to the shape of the land.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Air,
    Ground,
    Tree,
    /// With the level of its seas.
    Liquid(i32),
    /// Such as a flower or a torch.
    Other,
}

pub(super) struct Roles(Vec<Role>);

impl Roles {
    pub fn new(blocks: &Blocks) -> Self {
        let role = |(id, block): (BlockId, &Block)| match block.kind() {
            _ if id == BlockId::AIR => Role::Air,
            BlockKind::Liquid => Role::Liquid(block.sea_level().unwrap_or(0)),
            _ if block.is_ground() => Role::Ground,
            _ if block.is_solid() => Role::Tree,
            _ => Role::Other,
        };
        Self(blocks.iter().map(role).collect())
    }

    pub fn of(&self, block: BlockId) -> Role {
        self.0[usize::from(block.index())]
    }

    pub fn is_ground(&self, block: BlockId) -> bool {
        self.of(block) == Role::Ground
    }
}

/// Chunks that lie on one another.
pub(super) struct Stack {
    /// In blocks.
    pub heights: Range<i32>,
    chunks: Vec<Arc<Voxels>>,
}

impl Stack {
    /// `chunks` go up from the one at the height `first`.
    pub fn new(first: i32, chunks: Vec<Arc<Voxels>>) -> Self {
        Self { heights: first * NODE_SIZE..(first + chunks.len() as i32) * NODE_SIZE, chunks }
    }

    /// The generated chunks from the sky down to one that lies under the ground of every cell.
    pub fn generated(bounds: Bounds, roles: &Roles, chunk: impl Fn(i32) -> Arc<Voxels>) -> Self {
        let (searched, reaches_rock) = bounds.searched_chunks();
        let (mut chunks, mut first, mut is_met) = (Vec::new(), searched.end, [false; CELLS]);
        while first > searched.start - i32::from(reaches_rock) && is_met.contains(&false) {
            first -= 1;
            let voxels = chunk(first);
            if voxels.uniform() != Some(BlockId::AIR) {
                for (cell, is_met) in is_met.iter_mut().enumerate().filter(|it| !*it.1) {
                    let is_ground = |y| roles.is_ground(voxels.get(cell / SIZE, y, cell % SIZE));
                    *is_met = (0..THICKNESS as usize).all(is_ground);
                }
            } else if chunks.is_empty() {
                continue;
            }
            chunks.push(voxels);
        }
        chunks.reverse();
        Self::new(first, chunks)
    }

    pub fn bytes(&self) -> usize {
        self.chunks.iter().map(|voxels| size_of::<Voxels>() + voxels.bytes()).sum()
    }

    /// It is air outside the stack.
    pub fn get(&self, cell: usize, y: i32) -> BlockId {
        if !self.heights.contains(&y) {
            return BlockId::AIR;
        }
        let y = (y - self.heights.start) as usize;
        self.chunks[y / SIZE].get(cell / SIZE, y % SIZE, cell % SIZE)
    }

    /// The blocks of `cell`, from the bottom up.
    pub fn blocks(&self, cell: usize) -> impl DoubleEndedIterator<Item = BlockId> {
        self.chunks.iter().flat_map(move |voxels| voxels.view().column(cell / SIZE, cell % SIZE))
    }

    /// The y just above the highest ground of `cell` that is thick enough or reaches the bottom.
    pub fn ground(&self, cell: usize, roles: &Roles) -> Option<i32> {
        let mut thickness = 0;
        for (y, block) in self.heights.clone().rev().zip(self.blocks(cell).rev()) {
            thickness = if roles.is_ground(block) { thickness + 1 } else { 0 };
            if thickness == THICKNESS {
                return Some(y + THICKNESS);
            }
        }
        (thickness > 0).then_some(self.heights.start + thickness)
    }

    /// The highest ground block of `cell`, however thin, and the y just above it.
    pub fn cover(&self, cell: usize, roles: &Roles) -> Option<(i32, BlockId)> {
        let mut blocks = self.heights.clone().rev().zip(self.blocks(cell).rev());
        blocks.find(|it| roles.is_ground(it.1)).map(|(y, block)| (y + 1, block))
    }

    /// The y just above the highest block of `cell` that is not air, or else the bottom.
    pub fn top(&self, cell: usize) -> i32 {
        self.heights.end
            - self.blocks(cell).rev().take_while(|&it| it == BlockId::AIR).count() as i32
    }
}

/// The heights of a column's cells, with walls and towers lowered to the ground around them.
pub(super) fn without_spikes(heights: &[i32]) -> Vec<i32> {
    const REACH: usize = 5;
    let mut near = Vec::new();
    let lowered = |(cell, &height): (usize, &i32)| {
        let around = |at: usize| at.saturating_sub(REACH)..(at + REACH + 1).min(SIZE);
        near.clear();
        for x in around(cell / SIZE) {
            near.extend_from_slice(&heights[x * SIZE..][around(cell % SIZE)]);
        }
        let middle = near.len() / 2;
        if near.iter().filter(|&&other| other <= height - SPIKE).count() <= middle {
            return height;
        }
        // On a steep hillside some neighbour is nearly as high, and some a little lower.
        let is_hillside = (1..SPIKE).any(|drop| near.contains(&(height - drop)));
        if is_hillside { height } else { *near.select_nth_unstable(middle).1 }
    };
    heights.iter().enumerate().map(lowered).collect()
}

/// For each cell of `column`, the y just above the ground of the generated `stack`. Both worlds are measured by
/// this, so the same land never differs. What the generator tells comes first, as that knows nothing of buildings.
pub(super) fn natural_ground(
    generator: &GeneratedCache,
    column: IVec2,
    stack: &Stack,
    roles: &Roles,
) -> Vec<Option<i32>> {
    let mut ground = Vec::from_iter((0..CELLS).map(|cell| stack.ground(cell, roles)));
    if let Some(heights) = ground.iter().copied().collect::<Option<Vec<_>>>() {
        ground = under_buildings(stack, &heights, roles).into_iter().map(Some).collect();
    }
    for (cell, found) in ground.iter_mut().enumerate() {
        *found = generator.told_ground(column * NODE_SIZE + cell_at(cell)).or(*found);
    }
    ground
}

/// The ground of each cell, without walls and roofs. A crag or the thin roof of a cave counts as
/// ground, and is told from them by having the blocks of the land around it.
fn under_buildings(stack: &Stack, thick_ground: &[i32], roles: &Roles) -> Vec<i32> {
    let ground = without_spikes(thick_ground);
    let covers =
        Vec::from_iter((0..CELLS).map(|cell| stack.cover(cell, roles).unwrap_or_default()));
    let open = (0..CELLS).filter(|&cell| covers[cell].0 == ground[cell]);
    let natural = FxHashSet::from_iter(open.map(|cell| covers[cell].1));
    let choose = |(ground, (top, block))| if natural.contains(&block) { top } else { ground };
    ground.into_iter().zip(covers).map(choose).collect()
}
