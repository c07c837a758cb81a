//! Meshes what is not a cube: shapes, and liquids that do not fill their voxels.
//!
//! Such voxels are few, so they are visited one by one. The passes over cubes learn only which
//! of their faces these hide.

mod covers;
mod faces;
mod liquids;
mod models;
mod occlusion;
mod quad;

use std::{ops::Range, sync::Arc};

pub(super) use covers::Covers;
use models::Models;
pub use quad::ShapedQuad;

use super::{QuadGroup, cells::Cells, classes::Class, field::VoxelSet};
use crate::model::{
    BlockId, Blocks, Face, Simd,
    voxels::{PADDED, SIZE, planes::ones},
};

/// Every side of every voxel. A chunk whose shapes have more faces draws each as the box around it.
const MOST_QUADS: usize = 6 * SIZE.pow(3);

/// The shaped quads of one chunk, group after group.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct ShapedMesh {
    pub quads: Vec<ShapedQuad>,
    starts: [u32; QuadGroup::COUNT + 1],
}

impl ShapedMesh {
    pub fn range(&self, group: QuadGroup) -> Range<usize> {
        self.starts[group.index()] as usize..self.starts[group.index() + 1] as usize
    }
}

/// A voxel's place in the padded chunk, with y running fastest.
#[derive(Clone, Copy)]
struct Cell(usize);

impl Cell {
    /// The coordinates run from −1 to 32.
    #[inline(always)]
    fn at(x: isize, y: isize, z: isize) -> Self {
        Self(0).offset([x + 1, y + 1, z + 1])
    }

    #[inline(always)]
    fn offset(self, [x, y, z]: [isize; 3]) -> Self {
        Self(self.0.wrapping_add_signed((x * PADDED as isize + z) * PADDED as isize + y))
    }
}

#[inline(always)]
fn step(face: Face) -> [isize; 3] {
    let normal = face.normal();
    [normal.x as isize, normal.y as isize, normal.z as isize]
}

/// The quads so far.
#[derive(Default)]
struct Output {
    groups: [Vec<ShapedQuad>; QuadGroup::COUNT],
    /// A bit for each height that has a quad, caps aside.
    heights: u32,
}

/// The scratch memory for shapes. A mesher makes it for the first chunk that has any.
pub(super) struct ShapeMesher {
    models: Models,
    /// By [`Cell`], the number of a model. Only the voxels of [`Class::Shaped`] are up to date.
    grid: Vec<u16>,
    /// The chunk's own columns that have shaped voxels: x, z and a bit for each voxel.
    columns: Vec<(u8, u8, u32)>,
    pub covers: Covers,
    output: Output,
}

impl Default for ShapeMesher {
    fn default() -> Self {
        let (models, columns, covers, output) = Default::default();
        Self { models, grid: vec![0; PADDED.pow(3)], columns, covers, output }
    }
}

impl ShapeMesher {
    /// Looks up the block of each shaped voxel of the padded chunk, whose coordinates start at 0 in the padding.
    #[inline(always)]
    pub fn read(
        &mut self,
        shaped: &VoxelSet,
        blocks: &Blocks,
        block_at: impl Fn([usize; 3]) -> BlockId,
    ) {
        self.models.start_chunk();
        self.covers.clear();
        self.columns.clear();
        for x in -1..=SIZE as isize {
            for (z, column) in shaped.occupied_columns(x) {
                let own = (column >> 1) as u32;
                if (x as usize).max(z as usize) < SIZE && own != 0 {
                    self.columns.push((x as u8, z as u8, own));
                }
                for y in ones(column) {
                    let block = block_at([(x + 1) as usize, y as usize, (z + 1) as usize]);
                    let number = self.models.number(block, blocks);
                    self.grid[Cell::at(x, y as isize - 1, z).0] = number;
                    self.covers.add(self.models.get(number), x, z, 1 << y);
                }
            }
        }
    }

    /// The quads of the voxels that were [read](Self::read), and a bit for each height that has any.
    pub fn mesh(
        &mut self,
        simd: Simd,
        cells: &Cells,
        occluders: &VoxelSet,
    ) -> (Option<Arc<ShapedMesh>>, u32) {
        let Some(shaped) = cells.own_set(Class::Shaped) else { return (None, 0) };
        while !simd.run(
            #[inline(always)]
            || self.write(cells, shaped, occluders),
        ) {
            self.models.simplify();
        }
        let Output { groups, heights } = &self.output;
        let mut starts = [0; QuadGroup::COUNT + 1];
        (0..groups.len()).for_each(|n| starts[n + 1] = starts[n] + groups[n].len() as u32);
        let mesh = ShapedMesh { quads: groups.concat(), starts };
        ((!mesh.quads.is_empty()).then(|| Arc::new(mesh)), *heights)
    }

    /// Gives up, and returns false, once there are too many quads. Boxes never make too many.
    #[inline(always)]
    fn write(&mut self, cells: &Cells, shaped: &VoxelSet, occluders: &VoxelSet) -> bool {
        let Self { models, grid, columns, output, .. } = self;
        output.groups.iter_mut().for_each(Vec::clear);
        output.heights = 0;
        let scene = Scene { cells, shaped, occluders, models, grid };
        for run in columns.chunks(SIZE) {
            for &(x, z, voxels) in run {
                scene.column(x.into(), z.into(), voxels, output);
            }
            if output.groups.iter().map(Vec::len).sum::<usize>() > MOST_QUADS {
                return false;
            }
        }
        true
    }
}

/// What the quads of a chunk are made from.
#[derive(Clone, Copy)]
struct Scene<'a> {
    cells: &'a Cells,
    shaped: &'a VoxelSet,
    occluders: &'a VoxelSet,
    models: &'a Models,
    grid: &'a [u16],
}
