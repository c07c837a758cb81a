//! Keeps the camera out of coarse voxels.
//!
//! A viewer in open air can be inside a solid voxel of a coarse level until its surroundings are
//! refined. No face is seen from behind, so from there the sky would show through the ground.

use glam::{DVec3, IVec3};

use super::DrawnCut;
use crate::model::{Level, Span};

/// The eye keeps this many blocks from solid voxels, which leaves room for a near plane.
const CLEARANCE: f64 = 0.25;
/// A lifted eye stands this many blocks above the voxel that it was in.
const HEIGHT: f64 = 1.5;

/// The blocks that `eye` needs to be open.
pub(super) fn blocks_around(eye: DVec3) -> impl Iterator<Item = IVec3> {
    let [min, last] = [eye - CLEARANCE, eye + CLEARANCE].map(|it| it.floor().as_ivec3());
    Span { min, max: last + 1 }.nodes(Level::FULL).map(|cell| cell.coords())
}

impl DrawnCut {
    /// Where to draw from: `viewer`, or the open air above the coarse voxels that it is in.
    pub fn eye(&self, viewer: DVec3) -> DVec3 {
        let mut eye = viewer;
        loop {
            let solids = blocks_around(eye).filter_map(|block| self.solid_at(block));
            // A viewer inside a real block has chosen to be there.
            match solids.filter(|&(_, real)| !real || eye != viewer).map(|(top, _)| top).max() {
                Some(top) => eye.y = f64::from(top) + HEIGHT,
                None => return eye,
            }
        }
    }

    /// If `block` is drawn as opaque: a height that is opaque up to, and whether that is a real block.
    fn solid_at(&self, block: IVec3) -> Option<(i32, bool)> {
        let node = self.node_at(block)?;
        let (level, run) = (node.pos.level(), node.opaque_run(block));
        let height = ((block.y >> level.index()) + run) * level.voxel_size();
        (run > 0).then_some((height, level == Level::FULL && !node.is_stand_in()))
    }
}
