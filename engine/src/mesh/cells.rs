//! What the mesher reads: which voxels are of which kind, and the blocks of the node itself.

use std::ops::Range;

use glam::UVec3;

use super::{
    Quad,
    classes::{Class, Classes, Reading},
    field::{Field, INNER, VoxelSet, X, Z},
};
use crate::model::{
    BlockId, Blocks, Simd, Volume,
    simd::one_turn_at_a_time,
    voxels::{
        AlignedRow, Mask, Neighbourhood, PADDED, SIZE, Table, VoxelsRef,
        planes::{Plane, Row, index_of, slice_y, slice_z},
    },
};

/// Three chunks on top of each other, from the lowest up.
type Stack<'a> = [VoxelsRef<'a>; 3];

/// The columns of a padded volume.
const COLUMNS: usize = PADDED * PADDED;
/// They are read in runs of 32, without regard to its rows.
const RUNS: usize = COLUMNS.div_ceil(SIZE);
/// The runs whose lowest and highest voxels fit in one row.
const BATCH: usize = SIZE / 2;

#[derive(Default)]
pub(super) struct Cells {
    classes: Classes,
    /// In the order that `classes` gives. Any past its count hold stale bits.
    sets: Vec<VoxelSet>,
    /// Block ids, with an entry for every index that the planes can spell, and at least 16.
    palette: Vec<u32>,
    /// The palette indices of the node's own voxels. Only the first `depth` are in use.
    planes: Vec<Field>,
    depth: usize,
    /// For x, y and z: where a voxel's block differs from that of the next one along the axis.
    pub changes: [Field; 3],
    /// From palette indices to sets, for each chunk of a stack. A volume uses the first two.
    tables: [Table; 3],
}

impl Cells {
    /// The voxels of `class`, unless no palette has any or they cannot change the mesh.
    #[inline(always)]
    pub fn set(&self, class: Class) -> Option<&VoxelSet> {
        self.classes.set(class).map(|index| &self.sets[index])
    }

    /// The same, unless the node's own palette has none: then they are all in the padding.
    #[inline(always)]
    pub fn own_set(&self, class: Class) -> Option<&VoxelSet> {
        self.set(class).filter(|_| self.classes.is_own(class))
    }

    /// A set for each bit of the materials of `class`. With none, it has no dividers.
    pub fn materials(&self, class: Class) -> &[VoxelSet] {
        &self.sets[self.classes.material_sets(class)]
    }

    /// Whether a voxel of the liquids may be a waterlogged block.
    pub fn has_waterlogged(&self) -> bool {
        self.classes.has_waterlogged
    }

    #[inline(always)]
    pub fn opaque(&self) -> &VoxelSet {
        &self.sets[0]
    }

    #[inline(always)]
    pub fn palette(&self) -> &[u32] {
        &self.palette
    }

    #[inline(always)]
    pub fn planes(&self) -> &[Field] {
        &self.planes[..self.depth]
    }

    /// Gives each of `quads`, which have no block yet, that of its voxel.
    #[inline(always)]
    pub fn assign_blocks(&self, quads: &mut [Quad]) {
        let (planes, palette) = (self.planes(), self.palette());
        for quad in quads {
            let UVec3 { x, y, z } = quad.voxel();
            let bit = |plane: &Field| plane.row::<1>(x as isize, z as isize)[0] >> y & 1 == 1;
            *quad = quad.with_block(BlockId::new(palette[index_of(planes.iter().map(bit))] as u16));
        }
    }

    #[inline(always)]
    pub fn read_volume(&mut self, simd: Simd, volume: &Volume, blocks: &Blocks, reading: Reading) {
        self.classes.sort(&volume.palette, [], reading, blocks);
        self.start(&volume.palette, volume.planes.len());
        for (out, plane) in self.planes.iter_mut().zip(&volume.planes) {
            for (out, word) in out.row_mut::<COLUMNS>(-1, -1).iter_mut().zip(plane.as_flattened()) {
                *out = (word >> 1) as u32;
            }
        }
        // The planes now hold 32 voxels of each column. The other two are looked up in batches.
        self.set_table(0, &volume.palette);
        self.set_table(1, &volume.palette);
        let [ends, middle, _] = &mut self.tables;
        for first in (0..RUNS).step_by(BATCH) {
            let runs = first..RUNS.min(first + BATCH);
            let ends = ends.look_up(
                simd,
                &volume.planes,
                #[inline(always)]
                |plane| column_ends(plane, runs.clone()),
            );
            for run in runs {
                let z = first_column(run) as isize - 1;
                let rows = middle.look_up(simd, &self.planes, |plane| *plane.row(-1, z));
                for ((out, own), ends) in self.sets.iter_mut().zip(rows).zip(ends) {
                    one_turn_at_a_time();
                    [*out.below.row_mut(-1, z), *out.above.row_mut(-1, z)] =
                        pad([ends, own, ends], run - first, BATCH + run - first);
                }
            }
        }
        self.find_changes();
    }

    #[inline(always)]
    pub fn read_chunks(
        &mut self,
        simd: Simd,
        chunks: &Neighbourhood<'_>,
        blocks: &Blocks,
        reading: Reading,
    ) {
        let own = chunks[1][1][1];
        let palettes = chunks.as_flattened().as_flattened().iter().map(|chunk| chunk.palette);
        self.classes.sort(own.palette, palettes, reading, blocks);
        self.start(own.palette, own.planes.len());
        for (stacks, x) in [(&chunks[0], -1), (&chunks[2], 32)] {
            self.read_corner(simd, &stacks[0], x, -1);
            self.read_x_side(simd, &stacks[1], x);
            self.read_corner(simd, &stacks[2], x, 32);
        }
        for (stack, z) in [(&chunks[1][0], -1), (&chunks[1][2], 32)] {
            self.read_z_side(simd, stack, z);
        }
        self.read_middle(simd, &chunks[1][1]);
        for (out, plane) in self.planes.iter_mut().zip(own.planes) {
            for (x, words) in plane.iter().enumerate() {
                *out.row_mut(x as isize, 0) = *words;
            }
        }
        self.find_changes();
    }

    /// Reads the node's own columns. Of the chunks below and above, it reads one layer each.
    #[inline(always)]
    fn read_middle(&mut self, simd: Simd, stack: &Stack<'_>) {
        self.set_tables(stack);
        let [lower, middle, upper] = &mut self.tables;
        let floor = lower.look_up(
            simd,
            stack[0].planes,
            #[inline(always)]
            |plane| slice_y(plane, SIZE - 1),
        );
        let ceiling = upper.look_up(
            simd,
            stack[2].planes,
            #[inline(always)]
            |plane| slice_y(plane, 0),
        );
        for x in 0..SIZE {
            let rows = middle.look_up(simd, stack[1].planes, |plane| plane[x]);
            for (n, (out, own)) in self.sets.iter_mut().zip(rows).enumerate() {
                one_turn_at_a_time();
                [*out.below.row_mut(x as isize, 0), *out.above.row_mut(x as isize, 0)] =
                    pad([&floor[n], own, &ceiling[n]], x, x);
            }
        }
    }

    /// Reads the row of padding at `x`.
    #[inline(always)]
    fn read_x_side(&mut self, simd: Simd, stack: &Stack<'_>, x: isize) {
        self.set_tables(stack);
        let [lower, middle, upper] =
            look_up_stack(&mut self.tables, simd, stack, |plane| plane[x as usize % SIZE]);
        for (n, (out, own)) in self.sets.iter_mut().zip(middle).enumerate() {
            one_turn_at_a_time();
            [*out.below.row_mut(x, 0), *out.above.row_mut(x, 0)] =
                pad([&lower[n], own, &upper[n]], SIZE - 1, 0);
        }
    }

    /// Reads the column of padding at `z` in each of the node's rows.
    #[inline(always)]
    fn read_z_side(&mut self, simd: Simd, stack: &Stack<'_>, z: isize) {
        self.set_tables(stack);
        let [lower, middle, upper] =
            look_up_stack(&mut self.tables, simd, stack, |plane| slice_z(plane, z as usize % SIZE));
        for (n, (out, own)) in self.sets.iter_mut().zip(middle).enumerate() {
            let [below, above] = pad([&lower[n], own, &upper[n]], SIZE - 1, 0);
            for x in 0..SIZE {
                one_turn_at_a_time();
                *out.below.row_mut(x as isize, z) = [below[x]];
                *out.above.row_mut(x as isize, z) = [above[x]];
            }
        }
    }

    /// Reads the column of padding at `x`, `z`.
    #[inline(always)]
    fn read_corner(&mut self, simd: Simd, stack: &Stack<'_>, x: isize, z: isize) {
        let (row, column) = (x as usize % SIZE, z as usize % SIZE);
        let lower = self.classes.membership(stack[0].get(row, SIZE - 1, column));
        let upper = self.classes.membership(stack[2].get(row, 0, column));
        self.set_table(1, stack[1].palette);
        let middle = self.tables[1].look_up(simd, stack[1].planes, |plane| plane[row]);
        for (n, (out, middle)) in self.sets.iter_mut().zip(middle).enumerate() {
            one_turn_at_a_time();
            let own = middle.0[column];
            *out.below.row_mut(x, z) = [own << 1 | lower >> n & 1];
            *out.above.row_mut(x, z) = [own >> 1 | upper >> n << 31];
        }
    }

    fn set_tables(&mut self, stack: &Stack<'_>) {
        for (index, chunk) in stack.iter().enumerate() {
            self.set_table(index, chunk.palette);
        }
    }

    fn set_table(&mut self, index: usize, palette: &[BlockId]) {
        let values = palette.iter().map(|&block| self.classes.membership(block));
        self.tables[index].set(values, self.classes.set_count());
    }

    /// Takes the node's palette, and makes room for its planes and for the sets.
    fn start(&mut self, palette: &[BlockId], depth: usize) {
        self.palette.clear();
        self.palette.extend(palette.iter().map(|block| u32::from(block.index())));
        self.palette.resize(1 << depth.max(4), 0);
        self.depth = depth;
        self.planes.resize_with(self.planes.len().max(depth), Field::default);
        self.sets.resize_with(self.sets.len().max(self.classes.set_count()), VoxelSet::default);
    }

    #[inline(always)]
    fn find_changes(&mut self) {
        const RUN: usize = 16;
        for first in (0..INNER).step_by(RUN) {
            let mut changes = [[0; RUN]; 3];
            for plane in &self.planes[..self.depth] {
                let (here, next_x) =
                    (&plane.inner(0)[first..][..RUN], &plane.inner(X)[first..][..RUN]);
                let next_z = &plane.inner(Z)[first..][..RUN];
                for i in 0..RUN {
                    changes[0][i] |= here[i] ^ next_x[i];
                    changes[1][i] |= here[i] ^ here[i] >> 1;
                    changes[2][i] |= here[i] ^ next_z[i];
                }
            }
            for (out, changes) in self.changes.iter_mut().zip(&changes) {
                out.inner_mut()[first..][..RUN].copy_from_slice(changes);
            }
        }
    }
}

/// Where a run of a volume's columns starts. The last run overlaps the one before.
#[inline(always)]
fn first_column(run: usize) -> usize {
    (run * SIZE).min(COLUMNS - SIZE)
}

/// The padding under and over the columns of `runs`: bits `n` and `BATCH + n` for the nth of them.
#[inline(always)]
fn column_ends(plane: &Mask, runs: Range<usize>) -> Row {
    const TOP: usize = PADDED - 1;
    let mut ends = [0_u64; SIZE];
    for run in runs.rev() {
        one_turn_at_a_time();
        let columns = &plane.as_flattened()[first_column(run)..][..SIZE];
        for i in 0..SIZE {
            ends[i] = ends[i] << 1 | columns[i] & (1 << TOP | 1);
        }
    }
    let mut row = [0; SIZE];
    for i in 0..SIZE {
        row[i] = (ends[i] | ends[i] >> (TOP - BATCH)) as u32;
    }
    row
}

/// For each chunk of `stack` and each set, the voxels of the row that `row_of` picks.
#[inline(always)]
fn look_up_stack<'a>(
    [lower, middle, upper]: &'a mut [Table; 3],
    simd: Simd,
    stack: &Stack<'_>,
    row_of: impl Fn(&Plane) -> Row + Copy,
) -> [&'a [AlignedRow]; 3] {
    [
        lower.look_up(simd, stack[0].planes, row_of),
        middle.look_up(simd, stack[1].planes, row_of),
        upper.look_up(simd, stack[2].planes, row_of),
    ]
}

/// The two words of a [`VoxelSet`] for each column of `own`. The voxel under it is `lower_bit` of
/// `lower`, and the one over it is `upper_bit` of `upper`.
#[inline(always)]
fn pad([lower, own, upper]: [&AlignedRow; 3], lower_bit: usize, upper_bit: usize) -> [Row; 2] {
    let (mut below, mut above) = ([0; SIZE], [0; SIZE]);
    for i in 0..SIZE {
        below[i] = own.0[i] << 1 | lower.0[i] >> lower_bit & 1;
        above[i] = own.0[i] >> 1 | upper.0[i] >> upper_bit << 31;
    }
    [below, above]
}
