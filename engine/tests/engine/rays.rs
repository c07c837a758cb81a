//! Two ray casts that must agree: one through the drawn voxels, one at the drawn quads.

use std::collections::HashSet;

use farvox::{BlockBox, BlockId, Level, NodePos, QuadGroup, glam::DVec3};

use crate::{
    rig::{self, Picture, Rig},
    scenes::{GRASS, LEAVES, STONE, hostile_voxel},
};

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub from: DVec3,
    pub along: DVec3,
}

impl Ray {
    /// The distances at which the ray enters and leaves a box.
    fn crossing(self, min: DVec3, max: DVec3) -> (f64, f64) {
        let (a, b) = ((min - self.from) / self.along, (max - self.from) / self.along);
        (a.min(b).max_element(), a.max(b).min_element())
    }

    fn leaves(self, space: BlockBox) -> f64 {
        self.crossing(space.min().as_dvec3(), space.max().as_dvec3()).1
    }

    /// The distance to the first opaque quad that faces the ray, within `space`.
    pub fn hit_quads(self, picture: &Picture, space: BlockBox) -> Option<f64> {
        self.hit_side(picture, space, true)
    }

    /// The same for the `front` or the back of a quad.
    pub fn hit_side(self, picture: &Picture, space: BlockBox, front: bool) -> Option<f64> {
        let mut nearest = self.leaves(space) - 1e-3;
        let mut found = None;
        for (node, (mesh, caps)) in picture {
            let (enter, leave) =
                self.crossing(node.block_box().min().as_dvec3(), node.block_box().max().as_dvec3());
            if enter > leave.min(nearest) || leave < 0.0 {
                continue;
            }
            let groups = QuadGroup::all().filter(|&group| match group {
                QuadGroup::Opaque(_) => true,
                QuadGroup::Cap(face) => caps.contains(face),
                _ => false,
            });
            for quad in groups.flat_map(|group| mesh.group(group)) {
                let corner = |n: usize| {
                    (node.min_block() + quad.corners()[n].as_ivec3() * node.level().voxel_size())
                        .as_dvec3()
                };
                let facing = quad.face().normal().as_dvec3().dot(self.along) < 0.0;
                if facing == front && is_opaque(quad.block(), node.level()) {
                    let (enter, leave) = self.crossing(corner(0), corner(3));
                    if enter <= leave && (0.0..nearest).contains(&enter) {
                        (nearest, found) = (enter, Some(enter));
                    }
                }
            }
        }
        found
    }

    /// The distance to the first opaque voxel of the cut, within `space`.
    pub fn hit_voxels(self, cut: &HashSet<NodePos>, space: BlockBox) -> Option<f64> {
        let mut distance = 0.0;
        while distance < self.leaves(space) - 1e-3 {
            let point = self.from + self.along * (distance + 1e-5);
            let (level, opaque) = voxel_at(cut, point);
            if opaque {
                return Some(distance);
            }
            let size = f64::from(level.voxel_size());
            let min = (point / size).floor() * size;
            distance = self.crossing(min, min + size).1.max(distance + 1e-5);
        }
        None
    }
}

fn is_opaque(block: BlockId, level: Level) -> bool {
    block == STONE || block == GRASS || (block == LEAVES && level != Level::FULL)
}

/// The level that is drawn at `point`, and whether the voxel there is opaque.
pub fn voxel_at(cut: &HashSet<NodePos>, point: DVec3) -> (Level, bool) {
    let block = point.floor().as_ivec3();
    let level =
        (0..=16).map(rig::level).find(|&level| cut.contains(&NodePos::containing(level, block)));
    let level = level.expect("the point is covered");
    (level, is_opaque(hostile_voxel(level, block >> level.index()), level))
}

/// Checks the frame's tiling, its eye and `count` rays, and returns how many of those hit something.
pub fn assert_closed(rig: &Rig, rng: &mut fastrand::Rng, count: usize) -> usize {
    let cut = rig.assert_tiled();
    let Some(space) = rig.world.covered_box() else { return 0 };
    if space.contains(rig.eye) {
        let (level, opaque) = voxel_at(&cut, rig.eye);
        assert!(level == Level::FULL || !opaque, "the eye is inside a coarse voxel");
    }
    let (picture, mut hits) = (rig.picture(), 0);
    for _ in 0..count {
        // Starting at every scale sends rays across the seams of every level.
        let scale = f64::from(1 << rng.u8(..=rig.world.top_level().index()));
        let from = rig.anchor_point().with_y(0.0)
            + rig::scatter(rng, DVec3::new(90.0, 40.0, 90.0) * scale);
        let ray = Ray { from, along: rig::scatter(rng, DVec3::new(1.0, 0.5, 1.0)).normalize() };
        if space.contains(from) && !voxel_at(&cut, from).1 {
            let (quads, voxels) = (ray.hit_quads(&picture, space), ray.hit_voxels(&cut, space));
            let agree = quads.zip(voxels).map_or(quads == voxels, |(a, b)| (a - b).abs() < 1e-3);
            assert!(agree, "{ray:?} hits quads at {quads:?} and voxels at {voxels:?}");
            hits += usize::from(quads.is_some());
        }
    }
    hits
}
