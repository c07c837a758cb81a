//! Plants above level 0.
//!
//! One that a generator wrote there is air. One that a record has in any other place is ground that this
//! plant covers, such as a field, and is drawn as an opaque voxel.

use crate::model::{BlockId, BlockKind, Blocks, NodePos, Volume, voxels::Voxels};

/// Lays `records` over a generated `volume`. All the plants that it then has are ground.
pub(crate) fn overlay_records<'a>(
    volume: &mut Volume,
    records: impl IntoIterator<Item = (NodePos, &'a Voxels)>,
    blocks: &Blocks,
) {
    let plants = volume.palette.iter().filter(|&&block| blocks.kind(block) == BlockKind::Plant);
    let generated: Vec<_> = plants.map(|&plant| (plant, volume.voxels_of(plant))).collect();
    records.into_iter().for_each(|(node, voxels)| volume.overlay(node, voxels));
    for (plant, mut unchanged) in generated {
        let now = volume.voxels_of(plant);
        unchanged.as_flattened_mut().iter_mut().zip(now.as_flattened()).for_each(|(a, b)| *a &= b);
        volume.paint(BlockId::AIR, &unchanged);
    }
}
