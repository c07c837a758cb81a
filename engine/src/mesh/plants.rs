//! The two crossed sheets of each plant.

use super::{
    Quad,
    cells::Cells,
    emit::QuadBuffer,
    field::{VoxelSet, middle},
};
use crate::model::{
    BlockId,
    voxels::{SIZE, planes::ones},
};

/// Appends the sheets of `plants`, and returns one bit for each height that has any.
#[inline(always)]
pub(super) fn sheets(cells: &Cells, plants: &VoxelSet, quads: &mut QuadBuffer) -> u32 {
    let (first, mut heights) = (quads.as_slice().len(), 0);
    for x in 0..SIZE as u32 {
        let below = plants.below.row::<SIZE>(x as isize, 0);
        let above = plants.above.row::<SIZE>(x as isize, 0);
        let (mut columns, mut occupied) = ([0; SIZE], 0);
        for z in 0..SIZE {
            columns[z] = middle(below[z], above[z]);
            occupied |= u32::from(columns[z] != 0) << z;
        }
        quads.reserve();
        for z in ones(occupied.into()) {
            heights |= columns[z as usize];
            for voxel in ones(columns[z as usize].into()).map(|y| [x, y, z]) {
                Quad::sheets(voxel, BlockId::AIR).into_iter().for_each(|q| quads.push(q));
            }
        }
    }
    cells.assign_blocks(quads.since(first));
    heights
}
