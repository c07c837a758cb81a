//! What the mesher reads: which voxels are of which kind, and the blocks of the node itself.

use super::{
    dividers::are_divided,
    field::{Field, INNER, Set, X, Z},
    members::{CLASSES, Class, FEW, Members},
};
use crate::model::{
    BlockId, Blocks, Level, Volume,
    voxels::{
        PADDED, SIZE, VoxelsRef,
        planes::{Row, index_of},
    },
};

/// A chunk and the 26 around it, indexed by x, z and y, each from the lower side to the upper.
pub(crate) type Neighbourhood<'a> = [[[VoxelsRef<'a>; 3]; 3]; 3];

#[derive(Default)]
pub(super) struct Cells {
    sets: [Set; CLASSES],
    /// Which sets are in use; the others hold stale bits.
    present: [bool; CLASSES],
    own: [bool; CLASSES],
    /// Which classes have blocks in the palettes that a divider would part.
    mixed: [bool; CLASSES],
    /// Block ids, with an entry for every index that the planes can spell, and at least 16.
    palette: Vec<u32>,
    /// The palette indices of the node's own voxels. Only the first `depth` are in use.
    planes: Vec<Field>,
    depth: usize,
    /// For x, y and z: where a voxel's block differs from that of the next one along the axis.
    pub changes: [Field; 3],
    /// Of the volume being read, or of the three chunks.
    members: [Members; 3],
    /// Of each plane of those chunks, the columns along one side.
    edges: [Vec<Row>; 3],
}

impl Cells {
    /// The voxels of `class`, unless no palette has any or they cannot change the mesh.
    #[inline(always)]
    pub fn set(&self, class: Class) -> Option<&Set> {
        self.present[class as usize].then_some(&self.sets[class as usize])
    }

    /// The same, unless the node's own palette has none: then they are all in the padding.
    #[inline(always)]
    pub fn own_set(&self, class: Class) -> Option<&Set> {
        self.set(class).filter(|_| self.own[class as usize])
    }

    /// Whether `class` may have dividers.
    pub fn is_mixed(&self, class: Class) -> bool {
        self.mixed[class as usize]
    }

    #[inline(always)]
    pub fn opaque(&self) -> &Set {
        &self.sets[Class::Opaque as usize]
    }

    #[inline(always)]
    pub fn palette(&self) -> &[u32] {
        &self.palette
    }

    #[inline(always)]
    pub fn planes(&self) -> &[Field] {
        &self.planes[..self.depth]
    }

    #[inline(always)]
    pub fn block(&self, [x, y, z]: [u32; 3]) -> BlockId {
        let bit = |plane: &Field| plane.row::<1>(x as isize % 32, z as isize % 32)[0] >> y & 1 == 1;
        BlockId::new(self.palette[index_of(self.planes().iter().map(bit))] as u16)
    }

    #[inline(always)]
    pub fn read_volume(&mut self, volume: &Volume, blocks: &Blocks) {
        self.start(&volume.palette, volume.planes.len(), [], volume.level(), blocks);
        self.members[0].list(&volume.palette, volume.level(), blocks);
        match volume.palette.len() > FEW {
            true => self.read_sets::<true>(volume),
            false => self.read_sets::<false>(volume),
        }
        for (out, plane) in self.planes.iter_mut().zip(&volume.planes) {
            for (out, word) in out.inner_mut().iter_mut().zip(&plane.as_flattened()[PADDED..]) {
                *out = (word >> 1) as u32;
            }
        }
        self.find_changes();
    }

    #[inline(always)]
    fn read_sets<const MANY: bool>(&mut self, volume: &Volume) {
        const RUN: usize = 16;
        for (class, out) in self.sets.iter_mut().enumerate().filter(|set| self.present[set.0]) {
            for first in (0..PADDED * PADDED).step_by(RUN) {
                // The last run overlaps the one before.
                let first = first.min(PADDED * PADDED - RUN);
                let words: [u64; RUN] =
                    self.members[0].select::<_, _, _, MANY>(class, &volume.planes, |plane| {
                        &plane.as_flattened()[first..]
                    });
                let below = out.below.row_mut::<RUN>(-1, first as isize - 1);
                let above = out.above.row_mut::<RUN>(-1, first as isize - 1);
                for i in 0..RUN {
                    (below[i], above[i]) = (words[i] as u32, (words[i] >> 2) as u32);
                }
            }
        }
    }

    #[inline(always)]
    pub fn read_chunks(&mut self, chunks: &Neighbourhood<'_>, blocks: &Blocks) {
        let own = chunks[1][1][1];
        let palettes = chunks.as_flattened().as_flattened().iter().map(|chunk| chunk.palette);
        self.start(own.palette, own.planes.len(), palettes, Level::FULL, blocks);
        match chunks.as_flattened().as_flattened().iter().any(|chunk| chunk.palette.len() > FEW) {
            true => self.read_stacks::<true>(chunks, blocks),
            false => self.read_stacks::<false>(chunks, blocks),
        }
        for (out, plane) in self.planes.iter_mut().zip(own.planes) {
            for (x, words) in plane.iter().enumerate() {
                *out.row_mut(x as isize, 0) = *words;
            }
        }
        self.find_changes();
    }

    #[inline(always)]
    fn read_stacks<const MANY: bool>(&mut self, chunks: &Neighbourhood<'_>, blocks: &Blocks) {
        let [west, middle, east] = chunks;
        for (row, x) in [(west, -1), (east, 32)] {
            self.read_stack::<1, MANY>(&row[0], x..x + 1, -1, blocks);
            self.read_stack::<SIZE, MANY>(&row[1], x..x + 1, 0, blocks);
            self.read_stack::<1, MANY>(&row[2], x..x + 1, 32, blocks);
        }
        self.read_edge::<MANY>(&middle[0], -1, blocks);
        self.read_edge::<MANY>(&middle[2], 32, blocks);
        self.read_stack::<SIZE, MANY>(&middle[1], 0..32, 0, blocks);
    }

    /// Reads `N` columns from `z` in each of the rows `xs`, out of three chunks on top of each other.
    #[inline(always)]
    fn read_stack<const N: usize, const MANY: bool>(
        &mut self,
        stack: &[VoxelsRef<'_>; 3],
        xs: std::ops::Range<isize>,
        z: isize,
        blocks: &Blocks,
    ) {
        self.list_members(stack, blocks);
        let planes = [stack[0].planes, stack[1].planes, stack[2].planes];
        for (class, out) in self.sets.iter_mut().enumerate().filter(|set| self.present[set.0]) {
            for x in xs.clone() {
                let (row, first) = (x as usize % SIZE, z as usize % SIZE);
                [*out.below.row_mut(x, z), *out.above.row_mut(x, z)] =
                    padded::<_, N, MANY>(&self.members, class, planes, |plane| {
                        &plane[row][first..]
                    });
            }
        }
    }

    /// Reads the column at `z` of every row. They are first gathered, so that they are read as one row.
    #[inline(always)]
    fn read_edge<const MANY: bool>(
        &mut self,
        stack: &[VoxelsRef<'_>; 3],
        z: isize,
        blocks: &Blocks,
    ) {
        self.list_members(stack, blocks);
        for (edge, chunk) in self.edges.iter_mut().zip(stack) {
            edge.resize(chunk.planes.len(), [0; SIZE]);
            for (row, plane) in edge.iter_mut().zip(chunk.planes) {
                for x in 0..SIZE {
                    row[x] = plane[x][z as usize % SIZE];
                }
            }
        }
        let edges = [&*self.edges[0], &self.edges[1], &self.edges[2]];
        for (class, out) in self.sets.iter_mut().enumerate().filter(|set| self.present[set.0]) {
            let [below, above] = padded::<_, SIZE, MANY>(&self.members, class, edges, |row| row);
            for x in 0..SIZE {
                *out.below.row_mut(x as isize, z) = [below[x]];
                *out.above.row_mut(x as isize, z) = [above[x]];
            }
        }
    }

    fn list_members(&mut self, stack: &[VoxelsRef<'_>; 3], blocks: &Blocks) {
        for (members, chunk) in self.members.iter_mut().zip(stack) {
            members.list(chunk.palette, Level::FULL, blocks);
        }
    }

    fn start<'a>(
        &mut self,
        own: &'a [BlockId],
        depth: usize,
        others: impl IntoIterator<Item = &'a [BlockId]>,
        level: Level,
        blocks: &Blocks,
    ) {
        self.palette.clear();
        self.palette.extend(own.iter().map(|block| u32::from(block.index())));
        self.palette.resize(1 << depth.max(4), 0);
        self.depth = depth;
        if self.planes.len() < depth {
            self.planes.resize_with(depth, Field::default);
        }
        let mut first = [None; CLASSES];
        self.mixed = [false; CLASSES];
        for (n, palette) in std::iter::once(own).chain(others).enumerate() {
            for &block in palette {
                if let Some(class) = Class::of(blocks.kind(block), level) {
                    let first = *first[class as usize].get_or_insert(block);
                    self.mixed[class as usize] |= are_divided(first, block, blocks);
                }
            }
            if n == 0 {
                self.own = first.map(|block| block.is_some());
            }
        }
        self.own[Class::Opaque as usize] = true;
        // Of the classes that only the neighbours have, cut-outs shade, and two others hide liquids.
        let has_liquid = self.own[Class::Liquid as usize];
        self.present = std::array::from_fn(|class| {
            self.own[class]
                || first[class].is_some() && (has_liquid || class == Class::Cutout as usize)
        });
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

/// The two words of a [`Set`] for `N` columns of the middle one of three chunks.
#[inline(always)]
fn padded<P, const N: usize, const MANY: bool>(
    members: &[Members; 3],
    class: usize,
    planes: [&[P]; 3],
    columns: impl Fn(&P) -> &[u32],
) -> [[u32; N]; 2] {
    let own: [u32; N] = members[1].select::<_, _, _, MANY>(class, planes[1], &columns);
    let mut below: [u32; N] = members[0].select::<_, _, _, MANY>(class, planes[0], &columns);
    let mut above: [u32; N] = members[2].select::<_, _, _, MANY>(class, planes[2], &columns);
    for i in 0..N {
        (below[i], above[i]) = (own[i] << 1 | below[i] >> 31, own[i] >> 1 | above[i] << 31);
    }
    [below, above]
}
