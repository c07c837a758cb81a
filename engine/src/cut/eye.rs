//! Keeps the camera out of coarse voxels.
//!
//! A viewer in open air can be inside a solid voxel of a coarse level until its surroundings are
//! refined. No face is seen from behind, so from there the sky would show through the ground.

use glam::{DVec3, IVec3};

use crate::{
    model::{Level, NODE_SIZE, NodePos},
    shells::{Place, Shells},
};

/// The eye keeps this many blocks from solid voxels, which leaves room for a near plane.
const CLEARANCE: f64 = 0.25;
/// A lifted eye stands this many blocks above the voxel that it was in.
const HEIGHT: f64 = 1.5;

/// Where to draw from: `viewer`, or the open air above the coarse voxels that it is in.
pub(crate) fn eye(shells: &Shells, top: Level, viewer: DVec3) -> DVec3 {
    let mut eye = viewer;
    loop {
        let corners = (0..8).map(|n| ((IVec3::splat(n) >> IVec3::new(0, 1, 2)) & 1) * 2 - 1);
        let blocks = corners.map(|corner| (eye + corner.as_dvec3() * CLEARANCE).floor().as_ivec3());
        let solids = blocks.filter_map(|block| solid_at(shells, top, block));
        // A viewer inside a real block has chosen to be there.
        match solids.filter(|&(_, real)| !real || eye != viewer).map(|(top, _)| top).max() {
            Some(top) => eye.y = f64::from(top) + HEIGHT,
            None => return eye,
        }
    }
}

/// If `block` is drawn as opaque: a height that is opaque up to, and whether that is a real block.
fn solid_at(shells: &Shells, top: Level, block: IVec3) -> Option<(i32, bool)> {
    let (node, shell) = top.and_finer().find_map(|level| {
        let node = NodePos::containing(level, block);
        Some((node, shells.nodes.get(node).filter(|shell| shell.known.place == Place::Drawn)?))
    })?;
    let voxel = (block >> node.level().index()) & (NODE_SIZE - 1);
    let column = match shell.known.solid {
        Some(_) => u32::MAX,
        None => shells.slots.nodes.pin(shell.slot?)?.get()?[voxel.x as usize][voxel.z as usize],
    };
    let depth = (column >> voxel.y).trailing_ones() as i32;
    let height = node.min_block().y + (voxel.y + depth) * node.level().voxel_size();
    (depth > 0).then_some((height, node.level() == Level::FULL && !shell.known.stand_in))
}
