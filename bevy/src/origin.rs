//! Keeps the scene's coordinates small, however far out the camera is.

use bevy::{ecs::entity_disabling::Disabled, math::DVec3, prelude::*};
use farvox::{NODE_SIZE, WORLD_LIMIT};

use crate::{
    VoxelCamera,
    stream::{position, rank},
};

/// The origin moves to the camera once that is this far from it along an axis.
const SLACK: f32 = 1024.0;

/// The block of every world that lies at the scene's 0, 0, 0.
///
/// Once the [`VoxelCamera`] is 1,024 blocks away, the origin moves to it, and every `Transform` that has no parent moves
/// back by as much. So keep positions that last as blocks, or follow [`OriginShifted`].
///
/// Set it yourself to start or teleport far out. Then only the land moves: your entities stay where they are in the scene.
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

/// The [`Origin`] has followed the camera in this frame.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OriginShifted {
    /// What has been added to every point of the scene.
    pub by: Vec3,
}

/// Keeps an entity's `Transform` as it is when the [`Origin`] moves, as suits a sky or a flat overlay.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct IgnoreOrigin;

/// On an entity of the land, which lies at this block wherever the origin is.
#[derive(Component)]
pub(crate) struct AtBlock(pub IVec3);

pub(crate) fn move_land(origin: Res<Origin>, mut land: Query<(&AtBlock, &mut Transform)>) {
    if origin.is_changed() {
        land.iter_mut().for_each(|(at, mut it)| it.translation = origin.to_scene(at.0.as_dvec3()));
    }
}

pub(crate) fn follow(
    mut origin: ResMut<Origin>,
    cameras: Query<(Entity, Option<&Camera>), With<VoxelCamera>>,
    (parents, unmoved): (Query<&ChildOf>, Query<(), With<IgnoreOrigin>>),
    mut transforms: ParamSet<(
        TransformHelper,
        Query<&mut Transform, (Without<ChildOf>, Without<IgnoreOrigin>, Allow<Disabled>)>,
    )>,
    mut shifts: MessageWriter<OriginShifted>,
) {
    // A camera that would not move back would be followed for ever.
    let cameras = cameras.iter().filter(|it| !unmoved.contains(parents.root_ancestor(it.0)));
    let camera =
        cameras.max_by_key(|it| rank(it.0, it.1)).and_then(|it| position(&transforms.p0(), it.0));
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
