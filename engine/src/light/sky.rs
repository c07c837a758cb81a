//! What keeps the sky from the places below.

use std::{
    fmt,
    ops::{BitAnd, BitOr, BitXor, Not, Range},
    sync::Arc,
};

use glam::UVec2;

use crate::model::{
    Block, Blocks, Bounds, Face, NODE_SIZE, Simd,
    voxels::{Mapping, Plane, SIZE, VoxelsRef},
};

/// Some of the 32 × 32 columns of blocks in a chunk: bit `z` of word `x`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Cover(pub(super) [u32; SIZE]);

fn covers(block: &Block) -> bool {
    let closed = block.closed_sides();
    block.opacity() > 0 || closed.contains(Face::PosY) || closed.contains(Face::NegY)
}

impl Cover {
    pub const NONE: Self = Self([0; SIZE]);
    pub const ALL: Self = Self([!0; SIZE]);

    /// The columns in which a chunk keeps the open sky from those below it.
    pub fn of(voxels: VoxelsRef<'_>, blocks: &Blocks) -> Self {
        let is_clear = |&id| u32::from(!covers(blocks.generated(id)));
        let values =
            smallvec::SmallVec::<[u32; 32]>::from_iter(voxels.palette.iter().map(is_clear));
        if values.iter().all(|&value| value == values[0]) {
            return if values[0] == 0 { Self::ALL } else { Self::NONE };
        }
        let (simd, mut mapping) = (Simd::detect(), Mapping::sparse(&values, 1));
        let mut cover = Self::NONE;
        simd.run(
            #[inline(always)]
            || {
                for x in 0..SIZE {
                    let (clear, mut row) = (&mapping.row(simd, voxels.planes, x)[0].0, 0);
                    for z in 0..SIZE {
                        row |= u32::from(clear[z] != !0) << z;
                    }
                    cover.0[x] = row;
                }
            },
        );
        cover
    }

    /// A bit for each x that one of its columns has, and the same for z.
    pub fn coords(self) -> [u32; 2] {
        let xs = (0..SIZE).fold(0, |xs, x| xs | u32::from(self.0[x] != 0) << x);
        [xs, self.0.iter().fold(0, |zs, row| zs | row)]
    }

    /// The heights, in chunks, of the generated ones that are searched for cover. All below them is covered if the
    /// second value says so.
    pub fn search(bounds: Bounds, blocks: &Blocks) -> (Range<i32>, bool) {
        let (heights, reaches_rock) = bounds.searched_chunks();
        (heights, reaches_rock && covers(blocks.generated(bounds.rock())))
    }
}

/// What a chunk means for the light of others, besides its voxels.
#[derive(Clone, Copy, Default)]
pub(crate) struct LightSummary {
    pub cover: Cover,
    /// Whether its palette has a block that gives light.
    pub has_lamps: bool,
}

impl LightSummary {
    pub fn of(voxels: VoxelsRef<'_>, blocks: &Blocks) -> Self {
        let has_lamps = voxels.palette.iter().any(|&id| blocks.generated(id).emission() != [0; 3]);
        Self { cover: Cover::of(voxels, blocks), has_lamps }
    }
}

macro_rules! operator {
    ($Trait:ident, $method:ident) => {
        impl $Trait for Cover {
            type Output = Self;

            #[inline]
            fn $method(mut self, other: Self) -> Self {
                (0..SIZE).for_each(|x| self.0[x] = self.0[x].$method(other.0[x]));
                self
            }
        }
    };
}

operator!(BitAnd, bitand);
operator!(BitOr, bitor);
operator!(BitXor, bitxor);

impl Not for Cover {
    type Output = Self;

    fn not(self) -> Self {
        self ^ Self::ALL
    }
}

/// The highest run of opaque voxels in each of the 32 × 32 columns of voxels, in a column of nodes above level 0. The
/// open sky begins above it. A clone shares it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SkyHeights {
    base: i32,
    words: Arc<[u32; SIZE * SIZE]>,
}

impl SkyHeights {
    /// From the height and the opaque voxels of each node that is not empty, from the highest down to the rock.
    pub(crate) fn of(nodes: &[(i32, &Plane)]) -> Self {
        let base = nodes.last().map_or(0, |lowest| lowest.0);
        let mut words = Arc::new([0_u32; SIZE * SIZE]);
        let all = Arc::make_mut(&mut words);
        Simd::detect().run(
            #[inline(always)]
            || {
                for &(y, opaque) in nodes {
                    let above = ((y - base).min(1 << 10) as u32 + 1) * SIZE as u32;
                    for (word, &voxels) in all.iter_mut().zip(opaque.as_flattened()) {
                        let (top, bottom, gap) =
                            (*word & 0xFFFF, *word >> 16, voxels.leading_zeros());
                        let end = above - gap - (voxels << (gap % 32)).leading_ones();
                        let started = if voxels == 0 { 0 } else { (above - gap) | end << 16 };
                        let longer =
                            if bottom == above && gap == 0 { top | end << 16 } else { *word };
                        *word = if top == 0 { started } else { longer };
                    }
                }
            },
        );
        Self { base: base * NODE_SIZE, words }
    }

    /// The heights, in voxels, of the run at x and z from the column's lowest corner, if there is one. One that starts
    /// at the [`base`](Self::base) may go on below.
    ///
    /// # Panics
    /// A coordinate is 32 or more.
    pub fn get(&self, local: UVec2) -> Option<Range<i32>> {
        let word = self.words.as_chunks::<SIZE>().0[local.x as usize][local.y as usize];
        (word != 0).then(|| self.base + (word >> 16) as i32..self.base + (word & 0xFFFF) as i32)
    }

    /// The y, in voxels, that the [`words`](Self::words) count from.
    pub fn base(&self) -> i32 {
        self.base
    }

    /// A word for each run, with z running fastest: the height just above it in the low 16 bits, and its lowest in
    /// the others. 0 stands for none.
    pub fn words(&self) -> &[u32] {
        &*self.words
    }
}

impl fmt::Debug for SkyHeights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SkyHeights").field("base", &self.base).finish_non_exhaustive()
    }
}
