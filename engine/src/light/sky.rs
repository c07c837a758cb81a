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

/// Where the open sky begins over each of the 32 × 32 columns of voxels, in a column of nodes above level 0. A clone
/// shares it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SkyHeights {
    base: i32,
    offsets: Arc<[[u16; SIZE]; SIZE]>,
}

impl SkyHeights {
    /// From the height and the opaque voxels of each node that is not buried or empty, the highest first. The second
    /// value says whether any of them has an open voxel under cover.
    pub(crate) fn of(nodes: &[(i32, &Plane)]) -> (Self, bool) {
        let base = nodes.last().map_or(0, |lowest| lowest.0);
        let (mut offsets, mut shaded) = (Arc::new([[0_u16; SIZE]; SIZE]), 0);
        let heights = Arc::make_mut(&mut offsets).as_flattened_mut();
        Simd::detect().run(
            #[inline(always)]
            || {
                for (n, &(y, opaque)) in nodes.iter().enumerate() {
                    let bottom =
                        (y - base).min(i32::from(i16::MAX) / NODE_SIZE) as u32 * SIZE as u32;
                    // Empty nodes in between are open too.
                    let has_gap = n > 0 && nodes[n - 1].0 > y + 1;
                    for (height, &word) in heights.iter_mut().zip(opaque.as_flattened()) {
                        let is_covered = *height != 0;
                        let open = if has_gap { !0 } else { !word };
                        shaded |= if is_covered { open } else { word & word.wrapping_add(1) };
                        let top = if word == 0 { 0 } else { bottom + 32 - word.leading_zeros() };
                        *height = (*height).max(top as u16);
                    }
                }
            },
        );
        (Self { base: base * NODE_SIZE, offsets }, shaded != 0)
    }

    /// The y, in voxels, just above the highest opaque one at x and z from the column's lowest corner, if there is one.
    ///
    /// # Panics
    /// A coordinate is 32 or more.
    pub fn get(&self, local: UVec2) -> Option<i32> {
        let offset = self.offsets[local.x as usize][local.y as usize];
        (offset > 0).then(|| self.base + i32::from(offset))
    }

    /// The y, in voxels, that the [`offsets`](Self::offsets) count from.
    pub fn base(&self) -> i32 {
        self.base
    }

    /// The 1,024 heights less the [`base`](Self::base), with z running fastest. 0 stands for none.
    pub fn offsets(&self) -> &[u16] {
        self.offsets.as_flattened()
    }
}

impl fmt::Debug for SkyHeights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SkyHeights").field("base", &self.base).finish_non_exhaustive()
    }
}
