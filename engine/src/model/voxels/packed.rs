//! The voxels of a chunk at rest.

use super::{Plane, SIZE, Volume, planes::index_of};
use crate::model::{BlockId, simd::one_turn_at_a_time};

/// 32³ voxels as a palette and bit planes of indices into it. A uniform node has no planes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Voxels {
    palette: Box<[BlockId]>,
    planes: Box<[Plane]>,
}

impl Voxels {
    /// `palette` repeats no block, and has an entry for each index that `planes` hold.
    pub fn new(palette: Box<[BlockId]>, planes: Box<[Plane]>) -> Self {
        Self { palette, planes }
    }

    /// A node that is all `block`.
    pub fn filled(block: BlockId) -> Self {
        Self::new([block].into(), Box::default())
    }

    /// Packs a volume that has no padding, leaving out the planes that are the same all over.
    pub fn pack(volume: &Volume) -> Self {
        debug_assert_eq!(volume.size(), SIZE);
        volume.simd.run(
            #[inline(always)]
            || Self::pack_planes(volume),
        )
    }

    #[inline(always)]
    fn pack_planes(volume: &Volume) -> Self {
        let (mut fixed_bits, mut fixed_values) = (0_usize, 0);
        for (n, wide) in volume.planes.iter().enumerate() {
            let (mut any, mut all) = (0, !0);
            for row in &wide[..SIZE] {
                one_turn_at_a_time();
                for &word in &row[..SIZE] {
                    (any, all) = (any | word, all & word);
                }
            }
            if any as u32 == 0 || all as u32 == !0 {
                fixed_bits |= 1 << n;
                fixed_values |= usize::from(any as u32 != 0) << n;
            }
        }
        let mut words =
            Vec::with_capacity((volume.planes.len() - fixed_bits.count_ones() as usize) * SIZE);
        for (n, wide) in volume.planes.iter().enumerate() {
            for row in &wide[..if fixed_bits >> n & 1 == 0 { SIZE } else { 0 }] {
                let mut narrow = [0; SIZE];
                for z in 0..SIZE {
                    narrow[z] = row[z] as u32;
                }
                words.push(narrow);
            }
        }
        let planes: Vec<Plane> = bytemuck::cast_vec(words);
        // The indices that agree with the dropped planes, in order, count up in the bits that remain.
        let entries = volume.palette.iter().enumerate();
        let palette = entries.filter(|(index, _)| index & fixed_bits == fixed_values);
        Self { palette: palette.map(|(_, &block)| block).collect(), planes: planes.into() }
    }

    pub fn view(&self) -> VoxelsRef<'_> {
        VoxelsRef { palette: &self.palette, planes: &self.planes }
    }

    /// The one block of a uniform node.
    pub fn uniform(&self) -> Option<BlockId> {
        self.view().uniform()
    }

    #[inline]
    pub fn get(&self, x: usize, y: usize, z: usize) -> BlockId {
        self.view().get(x, y, z)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.palette) + size_of_val(&*self.planes)
    }
}

/// Borrowed [`Voxels`], which a lone block id can stand in for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VoxelsRef<'a> {
    pub palette: &'a [BlockId],
    pub planes: &'a [Plane],
}

impl<'a> VoxelsRef<'a> {
    pub fn filled(block: &'a BlockId) -> Self {
        Self { palette: std::slice::from_ref(block), planes: &[] }
    }

    /// The one block of a uniform node.
    pub fn uniform(self) -> Option<BlockId> {
        self.planes.is_empty().then(|| self.palette[0])
    }

    #[inline]
    pub fn get(self, x: usize, y: usize, z: usize) -> BlockId {
        self.palette[index_of(self.planes.iter().map(|plane| plane[x][z] >> y & 1 == 1))]
    }

    /// The blocks of column `x`, `z`, from the bottom up.
    #[inline]
    pub fn column(self, x: usize, z: usize) -> [BlockId; SIZE] {
        let mut indices = [0_u32; SIZE];
        for (n, plane) in self.planes.iter().enumerate() {
            for y in 0..SIZE {
                indices[y] |= if plane[x][z] & 1 << y == 0 { 0 } else { 1 << n };
            }
        }
        indices.map(|index| self.palette[index as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::NodePos;

    #[test]
    fn packing_keeps_every_voxel_whatever_was_painted_over() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut uniform, mut shrunk) = (0, 0);
        for _ in 0..200 {
            let mut volume = Volume::new(NodePos::default());
            for _ in 0..rng.usize(0..12) {
                let bits = [!0, !0, rng.u64(..)][rng.usize(..3)];
                volume.paint(BlockId::new(rng.u16(..20)), &[[bits; 34]; 34]);
            }
            let packed = Voxels::pack(&volume);
            uniform += usize::from(packed.uniform().is_some());
            shrunk += usize::from((1..volume.planes.len()).contains(&packed.planes.len()));
            for y in 0..SIZE {
                assert_eq!(packed.get(3, y, 31), volume.get(3, y, 31));
            }
        }
        assert!(uniform > 10 && shrunk > 10);
    }
}
