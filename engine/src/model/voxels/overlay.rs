//! Copies the part of a node that lies in a volume.

use glam::IVec3;

use super::{
    AlignedRow, Mask, SIZE, Table,
    planes::{Plane, slice_y, slice_z},
};
use crate::model::{Simd, simd::one_turn_at_a_time};

/// The box that a node and a volume of one level share. Along each axis it is the whole node or one
/// voxel of it.
#[derive(Clone, Copy)]
pub(super) struct Overlap {
    /// Its lowest corner in the node.
    from: [usize; 3],
    /// Its lowest corner in the volume.
    to: [usize; 3],
    size: [usize; 3],
}

impl Overlap {
    /// `corner` is the lowest corner of the node, in a volume that is `size` wide.
    pub fn new(corner: IVec3, size: usize) -> Option<Self> {
        let low = (-corner).max(IVec3::ZERO);
        let high = (size as i32 - corner).min(IVec3::splat(SIZE as i32));
        low.cmplt(high).all().then(|| {
            let [from, to, size] =
                [low, corner + low, high - low].map(|v| v.to_array().map(|n| n as usize));
            Self { from, to, size }
        })
    }

    /// Copies the box from `node` to `volume`, translating palette indices by `table`. A box that is
    /// one voxel thick is translated as a single row.
    #[inline(always)]
    pub fn copy(self, simd: Simd, table: &mut Table, node: &[Plane], volume: &mut [Mask]) {
        let Self { from, to, size } = self;
        let mask = ((1 << size[1]) - 1) << to[1];
        // `word` holds the box's voxels of one column, from bit `first` up.
        let write = move |column: &mut u64, word: u32, first: usize| {
            *column = *column & !mask | u64::from(word >> first) << to[1] & mask;
        };
        match size {
            [SIZE, 1, SIZE] => {
                let rows = table.look_up(
                    simd,
                    node,
                    #[inline(always)]
                    |plane| slice_y(plane, from[1]),
                );
                for (plane, &AlignedRow(row)) in volume.iter_mut().zip(rows) {
                    for (x, columns) in plane[to[0]..][..SIZE].iter_mut().enumerate() {
                        one_turn_at_a_time();
                        let columns = &mut columns[to[2]..][..SIZE];
                        for z in 0..SIZE {
                            write(&mut columns[z], row[z], x);
                        }
                    }
                }
            }
            [SIZE, _, 1] => {
                let rows = table.look_up(
                    simd,
                    node,
                    #[inline(always)]
                    |plane| slice_z(plane, from[2]),
                );
                for (plane, row) in volume.iter_mut().zip(rows) {
                    for (columns, &word) in plane[to[0]..][..SIZE].iter_mut().zip(&row.0) {
                        one_turn_at_a_time();
                        write(&mut columns[to[2]], word, from[1]);
                    }
                }
            }
            [_, _, 1] => {
                let rows = table.look_up(simd, node, |plane| plane[from[0]]);
                for (plane, row) in volume.iter_mut().zip(rows) {
                    one_turn_at_a_time();
                    write(&mut plane[to[0]][to[2]], row.0[from[2]], from[1]);
                }
            }
            _ => {
                for x in 0..size[0] {
                    let rows = table.look_up(simd, node, |plane| plane[from[0] + x]);
                    for (plane, &AlignedRow(row)) in volume.iter_mut().zip(rows) {
                        one_turn_at_a_time();
                        let columns = &mut plane[to[0] + x][to[2]..][..SIZE];
                        for z in 0..SIZE {
                            write(&mut columns[z], row[z], from[1]);
                        }
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::IVec3;

    use crate::model::{BlockId, NodePos, Simd, Volume, voxels::Voxels};

    #[test]
    fn a_volume_overlaid_by_all_its_neighbours_has_the_voxels_of_each() {
        let block_at = |at: IVec3| {
            let node = (at >> 5_i32).dot(IVec3::new(9, 3, 1)).rem_euclid(5) as usize;
            let mut rng = fastrand::Rng::with_seed(at.dot(IVec3::new(1, 100, 10_000)) as u64);
            BlockId::new(rng.u16(..[30, 1, 2, 70, 300][node]) * 7)
        };
        let records = (0..27).map(|n| {
            let node = NodePos::default().offset(IVec3::new(n / 9, n / 3 % 3, n % 3) - 1);
            let mut volume = Volume::new(node);
            volume.fill_with(block_at);
            (node, Voxels::pack(&volume))
        });
        let records: Vec<_> = records.collect();
        for simd in Simd::available() {
            for make in [Volume::new, Volume::padded] {
                let mut volume = make(NodePos::default()).with_simd(simd);
                volume.fill(BlockId::new(5));
                records.iter().for_each(|(node, voxels)| volume.overlay(*node, voxels));
                let size = volume.size();
                for [x, y, z] in
                    (0..size.pow(3)).map(|n| [n / size / size, n / size % size, n % size])
                {
                    let at = volume.min() + IVec3::new(x as i32, y as i32, z as i32);
                    assert_eq!(volume.get(x, y, z), block_at(at), "{at}");
                }
            }
        }
    }
}
