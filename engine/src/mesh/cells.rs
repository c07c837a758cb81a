//! What the mesher reads: which voxels are of which kind, and the blocks of the node itself.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::field::{Column, Field, Set, X, Z, set};
use crate::{
    BlockId, BlockKind, Blocks, Level, Volume,
    voxels::{PADDED, SIZE, VoxelsRef},
};

/// The kinds of block that have faces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Opaque,
    Cutout,
    Translucent,
    Liquid,
}

const CLASSES: usize = 4;

impl Class {
    fn of(kind: BlockKind, level: Level) -> Option<Self> {
        match kind.on(level) {
            BlockKind::Empty => None,
            BlockKind::Opaque => Some(Self::Opaque),
            BlockKind::Cutout => Some(Self::Cutout),
            BlockKind::Translucent => Some(Self::Translucent),
            BlockKind::Liquid => Some(Self::Liquid),
        }
    }
}

/// A chunk and the 26 around it, indexed by x, z and y, each from the lower side to the upper.
pub(crate) type Neighbourhood<'a> = [[[VoxelsRef<'a>; 3]; 3]; 3];

#[derive(Default)]
pub(super) struct Cells {
    sets: [Set; CLASSES],
    /// Which sets are in use; the others hold stale bits.
    present: [bool; CLASSES],
    palette: Vec<BlockId>,
    /// The palette indices of the node's own voxels. Only the first `depth` are in use.
    planes: Vec<Field>,
    depth: usize,
    /// For x, y and z: where a voxel's block differs from that of the next one along the axis.
    pub changes: [Field; 3],
    /// The palette entries being read that are not opaque. Opaque is whatever they leave.
    sparse: [Vec<(usize, Option<Class>)>; 3],
}

impl Cells {
    /// The voxels of `class`, unless no palette has any.
    #[inline(always)]
    pub fn set(&self, class: Class) -> Option<&Set> {
        self.present[class as usize].then_some(&self.sets[class as usize])
    }

    #[inline(always)]
    pub fn opaque(&self) -> &Set {
        &self.sets[Class::Opaque as usize]
    }

    #[inline(always)]
    pub fn planes(&self) -> &[Field] {
        &self.planes[..self.depth]
    }

    #[inline(always)]
    pub fn block(&self, column: Column, y: u32) -> BlockId {
        let bits = self.planes().iter().rev().map(|plane| (plane[column] >> y & 1) as usize);
        self.palette[bits.fold(0, |index, bit| index << 1 | bit)]
    }

    #[inline(always)]
    pub fn read_volume(&mut self, volume: &Volume, blocks: &Blocks) {
        self.start(
            &volume.palette,
            volume.planes.len(),
            [&volume.palette[..]],
            volume.level(),
            blocks,
        );
        list_sparse(&mut self.sparse[0], &volume.palette, volume.level(), blocks);
        for x in 0..PADDED {
            // Rows of 36 fill whole vectors; the two columns too many are written again by the next row.
            let start = (x * PADDED).min(PADDED * PADDED - 36);
            let planes =
                volume.planes.iter().map(|plane| row::<_, 36>(plane.as_flattened(), start));
            let classes = classify(&self.sparse[0], planes);
            let z = start as isize - 1;
            for ((words, out), _) in
                classes.iter().zip(&mut self.sets).zip(self.present).filter(|c| c.1)
            {
                set(out.below.row_mut::<36>(-1, z), |i| words[i] as u32);
                set(out.above.row_mut::<36>(-1, z), |i| (words[i] >> 2) as u32);
            }
        }
        for (out, plane) in self.planes.iter_mut().zip(&volume.planes) {
            let words = &plane.as_flattened()[PADDED..];
            out.set_inner(|i| (words[i] >> 1) as u32);
        }
        self.find_changes();
    }

    #[inline(always)]
    pub fn read_chunks(&mut self, chunks: &Neighbourhood<'_>, blocks: &Blocks) {
        let own = chunks[1][1][1];
        let palettes = chunks.as_flattened().as_flattened().iter().map(|chunk| chunk.palette);
        self.start(own.palette, own.planes.len(), palettes, Level::FULL, blocks);
        for (row, xs) in chunks.iter().zip([-1..0, 0..32, 32..33]) {
            self.read_stack::<1>(&row[0], xs.clone(), -1, blocks);
            self.read_stack::<SIZE>(&row[1], xs.clone(), 0, blocks);
            self.read_stack::<1>(&row[2], xs, 32, blocks);
        }
        for (out, plane) in self.planes.iter_mut().zip(own.planes) {
            for (x, words) in plane.iter().enumerate() {
                *out.row_mut(x as isize, 0) = *words;
            }
        }
        self.find_changes();
    }

    /// Reads `N` columns from `z` in each of the rows `xs`, out of three chunks on top of each other.
    #[inline(always)]
    fn read_stack<const N: usize>(
        &mut self,
        stack: &[VoxelsRef<'_>; 3],
        xs: std::ops::Range<isize>,
        z: isize,
        blocks: &Blocks,
    ) {
        for (sparse, chunk) in self.sparse.iter_mut().zip(stack) {
            list_sparse(sparse, chunk.palette, Level::FULL, blocks);
        }
        for x in xs {
            let mut classes = [[[0; N]; CLASSES]; 3];
            for ((out, sparse), chunk) in classes.iter_mut().zip(&self.sparse).zip(stack) {
                let rows = chunk.planes.iter().map(|plane| &plane[x as usize % SIZE]);
                *out = classify(sparse, rows.map(|words| row(words, z as usize % SIZE)));
            }
            let [under, own, over] = &classes;
            for (class, out) in self.sets.iter_mut().enumerate().filter(|c| self.present[c.0]) {
                set(out.below.row_mut::<N>(x, z), |i| own[class][i] << 1 | under[class][i] >> 31);
                set(out.above.row_mut::<N>(x, z), |i| own[class][i] >> 1 | over[class][i] << 31);
            }
        }
    }

    fn start<'a>(
        &mut self,
        own: &[BlockId],
        depth: usize,
        palettes: impl IntoIterator<Item = &'a [BlockId]>,
        level: Level,
        blocks: &Blocks,
    ) {
        self.palette.clear();
        self.palette.extend_from_slice(own);
        self.depth = depth;
        if self.planes.len() < depth {
            self.planes.resize_with(depth, Field::default);
        }
        self.present = [true, false, false, false];
        let kinds = palettes.into_iter().flatten().map(|&block| blocks.kind(block));
        for class in kinds.filter_map(|kind| Class::of(kind, level)) {
            self.present[class as usize] = true;
        }
    }

    #[inline(always)]
    fn find_changes(&mut self) {
        let [along_x, along_y, along_z] = &mut self.changes;
        let (along_x, along_y, along_z) =
            (along_x.inner_mut(), along_y.inner_mut(), along_z.inner_mut());
        for changes in [&mut *along_x, along_y, along_z] {
            changes.fill(0);
        }
        for plane in &self.planes[..self.depth] {
            let (here, next_x, next_z) = (plane.inner(0), plane.inner(X), plane.inner(Z));
            for i in 0..here.len() {
                along_x[i] |= here[i] ^ next_x[i];
                along_y[i] |= here[i] ^ here[i] >> 1;
                along_z[i] |= here[i] ^ next_z[i];
            }
        }
    }
}

fn list_sparse(
    sparse: &mut Vec<(usize, Option<Class>)>,
    palette: &[BlockId],
    level: Level,
    blocks: &Blocks,
) {
    let classes = palette.iter().map(|&block| Class::of(blocks.kind(block), level));
    sparse.clear();
    sparse.extend(classes.enumerate().filter(|&(_, class)| class != Some(Class::Opaque)));
}

#[inline(always)]
fn row<T, const N: usize>(words: &[T], start: usize) -> &[T; N] {
    words[start..].first_chunk().expect("the row is within the plane")
}

/// Sorts the voxels of `N` columns into classes, given those columns of each plane.
#[inline(always)]
fn classify<'a, T, const N: usize>(
    sparse: &[(usize, Option<Class>)],
    planes: impl Iterator<Item = &'a [T; N]> + Clone,
) -> [[T; N]; CLASSES]
where
    T: Copy
        + Default
        + Not<Output = T>
        + BitAnd<Output = T>
        + BitOr<Output = T>
        + BitXor<Output = T>
        + 'a,
{
    let (none, all) = (T::default(), !T::default());
    let mut classes = [[none; N]; CLASSES];
    let mut opaque = [all; N];
    for &(index, class) in sparse {
        let mut others = [none; N];
        for (n, plane) in planes.clone().enumerate() {
            let bit = if index >> n & 1 == 1 { all } else { none };
            for i in 0..N {
                others[i] = others[i] | (plane[i] ^ bit);
            }
        }
        for i in 0..N {
            opaque[i] = opaque[i] & others[i];
        }
        if let Some(class) = class {
            for (word, others) in classes[class as usize].iter_mut().zip(others) {
                *word = *word | !others;
            }
        }
    }
    classes[Class::Opaque as usize] = opaque;
    classes
}
