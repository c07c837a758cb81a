//! Where a coarse voxel takes its one sample, so that it always agrees with one of its children.
//!
//! A voxel's centre is the centre of none of its children. So each voxel instead shares its sample
//! with a child, the lower and the upper one in turn, which keeps the sample near the middle.

use farvox::Level;

/// Bit `n` says whether a voxel of level `n + 1` shares the sample of its upper child.
const PATH: i32 = 0x5554;

/// The block that `voxel` samples, along one axis.
#[inline(always)]
pub(crate) fn sampled_block(level: Level, voxel: i32) -> i32 {
    voxel << level.index() | PATH & (level.voxel_size() - 1)
}

/// The first voxel whose sample is at `block` or past it.
pub(crate) fn first_voxel_from(level: Level, block: i32) -> i32 {
    let voxel = block >> level.index();
    voxel + i32::from(sampled_block(level, voxel) < block)
}

/// The border between voxels that is nearest to the height `y`.
#[inline(always)]
pub(crate) fn nearest_border(level: Level, y: i32) -> i32 {
    (y + level.voxel_size() / 2) >> level.index()
}

/// The first voxel above ground that ends at `y`. What is below the sea stays below it.
#[inline(always)]
pub(crate) fn ground_top(level: Level, y: i32) -> i32 {
    nearest_border(level, y).min(if y < 0 { -1 } else { i32::MAX })
}
