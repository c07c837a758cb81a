//! The voxels of a node while they are edited.

use std::ops::Range;

use super::{
    AlignedRow, Mapping, SIZE, Voxels, VoxelsRef,
    planes::{ALL, FEW, NONE, Palette, Plane, Row, depth, indices, matching, spread, union},
};
use crate::model::{BlockId, Simd, simd::one_turn_at_a_time};

/// A copy of some [`Voxels`] to write on. Each write says whether it changed anything.
pub(crate) struct Canvas {
    simd: Simd,
    palette: Palette,
    planes: Vec<Plane>,
    changed: Plane,
}

impl Canvas {
    pub fn new(voxels: VoxelsRef<'_>) -> Self {
        let (palette, planes) = (Palette::new(voxels.palette), voxels.planes.to_vec());
        Self { simd: Simd::detect(), palette, planes, changed: NONE }
    }

    /// The voxels in which `a` and `b` differ.
    pub fn difference(a: VoxelsRef<'_>, b: VoxelsRef<'_>) -> Plane {
        let (long, short) = if a.palette.len() > b.palette.len() { (a, b) } else { (b, a) };
        if let Some(block) = short.uniform() {
            let mut unlike = ALL;
            if let Some(index) = long.palette.iter().position(|&known| known == block) {
                for (x, row) in unlike.iter_mut().enumerate() {
                    let like = matching(long.planes, x, index);
                    row.iter_mut().zip(like).for_each(|(word, like)| *word = !like);
                }
            }
            return unlike;
        }
        let mut canvas = Self::new(long);
        canvas.copy(short, &ALL, 0..SIZE);
        canvas.changed
    }

    /// The voxels that differ from the `start` that this canvas was made from, and never filled over.
    pub fn difference_from(&self, start: VoxelsRef<'_>) -> Plane {
        let mut unlike = NONE;
        self.simd.run(
            #[inline(always)]
            || {
                for (n, plane) in self.planes.iter().enumerate() {
                    let words = plane
                        .as_flattened()
                        .iter()
                        .zip(start.planes.get(n).unwrap_or(&NONE).as_flattened());
                    unlike
                        .as_flattened_mut()
                        .iter_mut()
                        .zip(words)
                        .for_each(|(out, (a, b))| *out |= a ^ b);
                }
            },
        );
        unlike
    }

    pub fn view(&self) -> VoxelsRef<'_> {
        VoxelsRef { palette: self.palette.blocks(), planes: &self.planes }
    }

    /// The voxels that any write has changed.
    pub fn changed(&self) -> &Plane {
        &self.changed
    }

    /// Writes `block` to the voxels of column `x`, `z` whose `bits` are set.
    #[inline]
    pub fn paint_column(&mut self, x: usize, z: usize, bits: u32, block: BlockId) -> bool {
        let (index, mut changed) = (self.palette.index(block), 0);
        self.deepen();
        for (n, plane) in self.planes.iter_mut().enumerate() {
            let flips = (plane[x][z] ^ spread(index, n)) & bits;
            plane[x][z] ^= flips;
            changed |= flips;
        }
        self.changed[x][z] |= changed;
        changed != 0
    }

    /// Writes `block` to a square of columns that starts at `x`, `z`. `rows` gives the bits for each of its rows.
    #[inline(always)]
    pub fn paint_square<const N: usize>(
        &mut self,
        [x, z]: [usize; 2],
        rows: impl Fn(usize) -> [u32; N],
        block: BlockId,
    ) {
        let index = self.palette.index(block);
        self.deepen();
        for n in 0..N {
            let (bits, mut changed) = (rows(n), [0; N]);
            for (bit, plane) in self.planes.iter_mut().enumerate() {
                one_turn_at_a_time();
                let words = &mut plane[x + n][z..][..N];
                for i in 0..N {
                    let flips = (words[i] ^ spread(index, bit)) & bits[i];
                    (words[i], changed[i]) = (words[i] ^ flips, changed[i] | flips);
                }
            }
            self.changed[x + n][z..].iter_mut().zip(changed).for_each(|(all, new)| *all |= new);
        }
    }

    /// Writes `block` to every voxel.
    pub fn fill(&mut self, block: BlockId) -> bool {
        let filled = VoxelsRef::filled(&block);
        let (changed, mut any) = (Self::difference(self.view(), filled), 0);
        for (all, new) in self.changed.as_flattened_mut().iter_mut().zip(changed.as_flattened()) {
            *all |= new;
            any |= new;
        }
        self.palette = Palette::new(filled.palette);
        self.planes.clear();
        any != 0
    }

    /// Writes the voxels of `from` that are in `mask` and in the rows `xs`. Its palette may repeat
    /// a block.
    pub fn copy(&mut self, from: VoxelsRef<'_>, mask: &Plane, xs: Range<usize>) -> bool {
        let indices = self.palette.indices(from.palette);
        self.deepen();
        let mut mapping = Mapping::new(&indices, self.planes.len());
        self.simd.run(
            #[inline(always)]
            || {
                let mut any = 0;
                for x in xs {
                    let rows = mapping.row(self.simd, from.planes, x);
                    let mut changed: Row = [0; SIZE];
                    for (plane, AlignedRow(new)) in self.planes.iter_mut().zip(rows) {
                        let mut row = plane[x];
                        for z in 0..SIZE {
                            let flips = (row[z] ^ new[z]) & mask[x][z];
                            row[z] ^= flips;
                            changed[z] |= flips;
                        }
                        plane[x] = row;
                    }
                    for z in 0..SIZE {
                        self.changed[x][z] |= changed[z];
                    }
                    any |= union(&changed);
                }
                any != 0
            },
        )
    }

    /// The voxels, with only the blocks that are left in their palette.
    pub fn pack(&self) -> Voxels {
        self.simd.run(
            #[inline(always)]
            || {
                let (mut palette, mut table) = (Vec::new(), Vec::new());
                for (&block, used) in self.palette.blocks().iter().zip(self.used()) {
                    table.push(if used { palette.len() as u32 } else { 0 });
                    palette.extend(used.then_some(block));
                }
                let depth = depth(palette.len());
                if palette == self.palette.blocks()[..palette.len()] {
                    return Voxels::new(palette.into(), self.planes[..depth].into());
                }
                let (mut planes, mut mapping) = (vec![NONE; depth], Mapping::new(&table, depth));
                for x in 0..SIZE {
                    let rows = mapping.row(self.simd, &self.planes, x);
                    planes.iter_mut().zip(rows).for_each(|(plane, row)| plane[x] = row.0);
                }
                Voxels::new(palette.into(), planes.into())
            },
        )
    }

    /// For each entry of the palette, whether any voxel has it.
    #[inline(always)]
    pub fn used(&self) -> Vec<bool> {
        let mut used = vec![false; self.palette.blocks().len()];
        for x in 0..SIZE {
            if used.len() <= 2 * FEW {
                for (index, used) in used.iter_mut().enumerate().filter(|entry| !*entry.1) {
                    *used = union(&matching(&self.planes, x, index)) != 0;
                }
            } else {
                for y in 0..SIZE {
                    indices(&self.planes, x, y).into_iter().for_each(|i| used[i as usize] = true);
                }
            }
        }
        used
    }

    /// Adds the planes that the palette has come to need.
    #[inline]
    fn deepen(&mut self) {
        while self.palette.blocks().len() > 1 << self.planes.len() {
            self.planes.push(NONE);
        }
    }
}
