//! The box of voxels that a generator fills.

use std::ops::Range;

use glam::{IVec3, Vec3Swizzles};

use super::{
    PADDED, SIZE, Table, Voxels,
    overlay::Overlap,
    planes::{Palette, depth, index_of},
};
use crate::model::{Area, BlockId, Level, NodePos, Simd};

/// One bit for each voxel of a [`Volume`]: bit `y` of `mask[x][z]`.
///
/// Bits and columns past the volume's size are ignored.
pub type Mask = [[u64; PADDED]; PADDED];

pub(super) const EMPTY: Mask = [[0; PADDED]; PADDED];

/// The voxels of one node while they are written: 32³, or 34³ with one voxel of padding all round.
///
/// Voxels are kept as bit planes of palette indices, a word to a vertical column, so writing a
/// column costs what writing one voxel does. The fastest way to fill a volume is one
/// [`paint`](Self::paint) for each block; later writes cover earlier ones.
///
/// Positions are local, from 0 to [`size`](Self::size), unless a method says otherwise.
#[derive(Clone, Debug)]
pub struct Volume {
    node: NodePos,
    padding: i32,
    pub(super) simd: Simd,
    pub(crate) palette: Vec<BlockId>,
    /// Plane `n` holds bit `n` of each voxel's palette index.
    pub(crate) planes: Vec<Mask>,
    /// Scratch for [`overlay`](Self::overlay): from a record's palette indices to the volume's.
    table: Table,
}

impl Volume {
    /// The voxels of `node`, all air.
    pub fn new(node: NodePos) -> Self {
        let simd = Simd::detect();
        let (palette, table) = (vec![BlockId::AIR], Table::default());
        Self { node, padding: 0, simd, palette, planes: Vec::new(), table }
    }

    /// The voxels of `node` and those that touch it, all air.
    pub fn padded(node: NodePos) -> Self {
        Self { padding: 1, ..Self::new(node) }
    }

    /// Uses `simd` in place of the widest instruction set.
    #[must_use]
    pub fn with_simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// Moves the volume to `node` and makes it all air, keeping its memory and its padding.
    pub fn reset(&mut self, node: NodePos) {
        self.node = node;
        self.fill(BlockId::AIR);
    }

    /// The node that the volume holds.
    pub fn node(&self) -> NodePos {
        self.node
    }

    /// The level of the voxels.
    pub fn level(&self) -> Level {
        self.node.level()
    }

    /// The lowest corner, padding included, in voxels of the volume's level.
    pub fn min(&self) -> IVec3 {
        self.node.min_voxel() - self.padding
    }

    /// Voxels along each edge: 32, or 34 with padding.
    pub fn size(&self) -> usize {
        SIZE + 2 * self.padding as usize
    }

    /// The ground that the volume stands on.
    pub fn area(&self) -> Area {
        Area::new(self.level(), self.min().xz(), self.size())
    }

    /// The heights that the volume spans, in voxels of its level.
    pub fn heights(&self) -> Range<i32> {
        self.min().y..self.min().y + self.size() as i32
    }

    /// The bits of a column that lie at `heights`, which are not local and may reach outside.
    #[inline(always)]
    pub fn column_bits(&self, heights: Range<i32>) -> u64 {
        let below = |y: i32| (1 << y.saturating_sub(self.min().y).clamp(0, PADDED as i32)) - 1_u64;
        below(heights.end) & !below(heights.start)
    }

    /// Makes every voxel `block`.
    pub fn fill(&mut self, block: BlockId) {
        self.palette.clear();
        self.palette.push(block);
        self.planes.clear();
    }

    /// Writes `block` to the voxels of `mask`.
    pub fn paint(&mut self, block: BlockId, mask: &Mask) {
        let index = self.palette_index(block);
        let planes = &mut self.planes;
        self.simd.run(
            #[inline(always)]
            || {
                for (n, plane) in planes.iter_mut().enumerate() {
                    let value = spread(index, n);
                    for (word, bits) in plane.as_flattened_mut().iter_mut().zip(mask.as_flattened())
                    {
                        *word = *word & !bits | value & bits;
                    }
                }
            },
        );
    }

    /// Writes `block` to the voxels of column `x`, `z` whose `bits` are set.
    ///
    /// # Panics
    /// The column is outside the volume.
    #[inline]
    pub fn paint_column(&mut self, x: usize, z: usize, bits: u64, block: BlockId) {
        assert!(x < self.size() && z < self.size(), "column {x},{z} is outside the volume");
        let index = self.palette_index(block);
        self.write_column(x, z, bits, index);
    }

    #[inline(always)]
    fn write_column(&mut self, x: usize, z: usize, bits: u64, index: usize) {
        for (n, plane) in self.planes.iter_mut().enumerate() {
            plane[x][z] = plane[x][z] & !bits | spread(index, n) & bits;
        }
    }

    /// Writes every voxel from a function of its position in the world, in voxels of the level.
    pub fn fill_with(&mut self, mut block_at: impl FnMut(IVec3) -> BlockId) {
        let (min, size) = (self.min(), self.size() as i32);
        let mut blocks = Vec::with_capacity(self.size().pow(3));
        for x in 0..size {
            for z in 0..size {
                blocks.extend((0..size).map(|y| block_at(min + IVec3::new(x, y, z))));
            }
        }
        self.load(&blocks);
    }

    /// Writes every voxel from an array in which y runs fastest, then z, then x.
    ///
    /// # Panics
    /// `blocks` does not hold exactly [`size`](Self::size)³ entries.
    pub fn load(&mut self, blocks: &[BlockId]) {
        let size = self.size();
        assert!(blocks.len() == size.pow(3), "a volume {size} wide takes {size}³ blocks");
        #[cfg(target_arch = "x86_64")]
        if super::dense::load(self, blocks) {
            return;
        }
        self.fill(BlockId::AIR);
        let mut palette = Palette::new(&self.palette);
        for (n, column) in blocks.chunks_exact(size).enumerate() {
            let mut y = 0;
            for run in column.chunk_by(|a, b| a == b) {
                let index = palette.index(run[0]);
                if index == self.palette.len() {
                    self.grow_palette(run[0]);
                }
                self.write_column(n / size, n % size, ((1 << run.len()) - 1) << y, index);
                y += run.len();
            }
        }
    }

    /// The block at a local position.
    ///
    /// # Panics
    /// The position is outside the volume.
    pub fn get(&self, x: usize, y: usize, z: usize) -> BlockId {
        assert!(x.max(y).max(z) < self.size(), "voxel {x},{y},{z} is outside the volume");
        self.palette[index_of(self.planes.iter().map(|plane| plane[x][z] >> y & 1 == 1))]
    }

    /// Every block that has been written since the last [`fill`](Self::fill). Later writes may have covered some.
    pub fn palette(&self) -> &[BlockId] {
        &self.palette
    }

    /// The voxels that are `block`. The bits outside the volume are anything.
    pub fn voxels_of(&self, block: BlockId) -> Mask {
        let Some(index) = self.palette.iter().position(|&known| known == block) else {
            return EMPTY;
        };
        let mut mask = [[!0; PADDED]; PADDED];
        for (n, plane) in self.planes.iter().enumerate() {
            let words = mask.as_flattened_mut().iter_mut().zip(plane.as_flattened());
            words.for_each(|(like, word)| *like &= word ^ !spread(index, n));
        }
        mask
    }

    /// Writes the part of `node`, which is of the volume's level, that lies in the volume.
    pub(crate) fn overlay(&mut self, node: NodePos, voxels: &Voxels) {
        debug_assert_eq!(node.level(), self.level());
        let Some(overlap) = Overlap::new(node.min_voxel() - self.min(), self.size()) else {
            return;
        };
        let voxels = voxels.view();
        self.adopt_palette(voxels.palette);
        self.simd.run(
            #[inline(always)]
            || overlap.copy(self.simd, &mut self.table, voxels.planes, &mut self.planes),
        );
    }

    /// Adds the new ones of `blocks` to the palette, and sets `table` to the index of each.
    fn adopt_palette(&mut self, blocks: &[BlockId]) {
        let mut palette = Palette::from(std::mem::take(&mut self.palette));
        let indices = palette.indices(blocks);
        self.palette = palette.into();
        self.planes.resize(depth(self.palette.len()).max(self.planes.len()), EMPTY);
        self.table.set(indices.into_iter(), self.planes.len());
    }

    /// The index of `block`, which joins the palette if it is new.
    #[inline]
    fn palette_index(&mut self, block: BlockId) -> usize {
        match self.palette.iter().position(|&known| known == block) {
            Some(index) => index,
            None => self.grow_palette(block),
        }
    }

    #[cold]
    fn grow_palette(&mut self, block: BlockId) -> usize {
        let index = self.palette.len();
        self.palette.push(block);
        if index.is_power_of_two() {
            self.planes.push(EMPTY);
        }
        index
    }
}

/// Bit `n` of `index`, in every bit of a word.
#[inline(always)]
fn spread(index: usize, n: usize) -> u64 {
    (index as u64 >> n & 1).wrapping_neg()
}
