//! Keeps the scene's coordinates small, however far out the camera is.

use bevy::{ecs::entity_disabling::Disabled, math::DVec3, prelude::*};
use farvox::{NODE_SIZE, WORLD_LIMIT};

use crate::{VoxelCamera, stream::position};

/// The origin moves to the camera once that is this far from it along an axis.
const SLACK: f32 = 1024.0;

/// The block of every world that lies at the scene's 0, 0, 0. Insert one before the first frame to start far out.
///
/// Once the [`VoxelCamera`] is 1,024 blocks from it, it moves there, and every `Transform` that has no parent moves back
/// by as much. So keep positions that last as blocks, or follow [`OriginShifted`].
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin(IVec3);

impl Origin {
    /// An origin at the lowest corner of the chunk that holds `block`, or at the world's limit.
    pub fn near(block: IVec3) -> Self {
        Self(block.clamp(IVec3::splat(-WORLD_LIMIT), IVec3::splat(WORLD_LIMIT)) & !(NODE_SIZE - 1))
    }

    /// Its block.
    pub fn block(self) -> IVec3 {
        self.0
    }

    /// The place in the world of a `point` of the scene.
    pub fn to_world(self, point: Vec3) -> DVec3 {
        self.0.as_dvec3() + point.as_dvec3()
    }

    /// The point of the scene that is at a `place` in the world.
    pub fn to_scene(self, place: DVec3) -> Vec3 {
        (place - self.0.as_dvec3()).as_vec3()
    }

    /// The block that holds a `point` of the scene.
    pub fn block_at(self, point: Vec3) -> IVec3 {
        self.to_world(point).floor().as_ivec3()
    }

    pub(crate) fn for_engine(self, point: Vec3) -> farvox::glam::DVec3 {
        self.to_world(point).to_array().into()
    }
}

/// The [`Origin`] has moved in this frame.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OriginShifted {
    /// What has been added to every point of the scene.
    pub by: Vec3,
}

/// Keeps an entity's `Transform` as it is when the [`Origin`] moves, as suits a sky or a flat overlay.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct IgnoreOrigin;

pub(crate) fn follow(
    mut origin: ResMut<Origin>,
    cameras: Query<Entity, With<VoxelCamera>>,
    (parents, unmoved): (Query<&ChildOf>, Query<(), With<IgnoreOrigin>>),
    mut transforms: ParamSet<(
        TransformHelper,
        Query<&mut Transform, (Without<ChildOf>, Without<IgnoreOrigin>, Allow<Disabled>)>,
    )>,
    mut shifts: MessageWriter<OriginShifted>,
) {
    // A camera that would not move back would be followed for ever.
    let cameras = cameras.iter().filter(|&it| !unmoved.contains(parents.root_ancestor(it)));
    let camera = cameras.max().and_then(|camera| position(&transforms.p0(), camera));
    let Some(camera) = camera.filter(|at| at.is_finite() && at.abs().max_element() > SLACK) else {
        return;
    };
    let new = Origin::near(origin.block_at(camera));
    let by = new.to_scene(origin.0.as_dvec3());
    if origin.set_if_neq(new) {
        transforms.p1().iter_mut().for_each(|mut transform| transform.translation += by);
        shifts.write(OriginShifted { by });
    }
}
