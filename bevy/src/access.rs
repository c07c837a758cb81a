//! Reads and edits worlds with Bevy's own types.

use bevy::{
    ecs::{
        query::{QueryEntityError, QuerySingleError},
        system::SystemParam,
    },
    prelude::*,
};
use farvox::{Block, BlockId, Edit, Error, Hit, Light, NotLoaded, Receipt};

use crate::{OpenWorld, Origin};

/// A system's way to the worlds that have opened, which they do before the first `Update` after they are spawned.
#[derive(SystemParam)]
pub struct Voxels<'w, 's> {
    worlds: Query<'w, 's, &'static mut OpenWorld>,
    origin: Res<'w, Origin>,
}

impl Voxels<'_, '_> {
    /// The only world.
    ///
    /// # Errors
    /// None is open, or several are.
    pub fn single(&mut self) -> Result<WorldAccess<'_>, QuerySingleError> {
        Ok(WorldAccess { world: self.worlds.single_mut()?.into_inner(), origin: *self.origin })
    }

    /// The world of an entity.
    ///
    /// # Errors
    /// It has none that is open.
    pub fn get(&mut self, world: Entity) -> Result<WorldAccess<'_>, QueryEntityError> {
        Ok(WorldAccess { world: self.worlds.get_mut(world)?.into_inner(), origin: *self.origin })
    }
}

/// One world. An `IVec3` is a block of the world, and a `Vec3` a point of the scene; the [`Origin`] leads from one to the other.
///
/// Nothing here waits. A read sees every edit so far, and fails with `NotLoaded` where it needs a chunk that is not.
/// An edit works anywhere, and fails as [`farvox::World::edit`] does.
#[derive(Debug)]
pub struct WorldAccess<'a> {
    world: &'a mut farvox::World,
    origin: Origin,
}

/// Where a ray has met a block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VoxelHit {
    /// Its kind.
    pub block: BlockId,
    /// Its position in the world.
    pub position: IVec3,
    /// Out of the face that was hit. It is zero if the ray starts inside the block.
    pub normal: IVec3,
    /// Where in the scene.
    pub point: Vec3,
    /// How far along the ray.
    pub distance: f32,
    hit: Hit,
    direction: farvox::glam::DVec3,
}

/// Why a block could not be placed or removed. Nothing has changed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// A chunk around it has yet to load.
    #[error(transparent)]
    NotLoaded(#[from] NotLoaded),
    /// The world has refused the edit.
    #[error(transparent)]
    Edit(#[from] Error),
}

fn at(block: IVec3) -> farvox::glam::IVec3 {
    block.to_array().into()
}

impl WorldAccess<'_> {
    /// The engine's world, for all the rest.
    pub fn engine(&mut self) -> &mut farvox::World {
        self.world
    }

    /// The block that is written `NAME` or `NAME[key=value,...]`.
    pub fn find(&self, state: &str) -> Result<BlockId, Error> {
        self.world.blocks().parse(state)
    }

    /// The block at `position`.
    pub fn block(&self, position: IVec3) -> Result<BlockId, NotLoaded> {
        self.world.block(at(position))
    }

    /// The light at `position`, if the world has light.
    pub fn light(&self, position: IVec3) -> Result<Light, NotLoaded> {
        self.world.light(at(position))
    }

    /// The top of the first block of ground at `point` or under it. Shapes count as cubes.
    pub fn ground(&self, point: Vec3) -> Result<Vec3, NotLoaded> {
        let y = self.world.ground(at(self.origin.block_at(point)))?;
        Ok(self.origin.to_scene(self.origin.to_world(point).with_y(y.into())))
    }

    /// The first block within `reach` that `stops` the ray, such as by `Block::is_solid`.
    pub fn cast_ray(
        &self,
        ray: Ray3d,
        reach: f32,
        stops: impl Fn(&Block) -> bool,
    ) -> Result<Option<VoxelHit>, NotLoaded> {
        let direction = ray.direction.as_dvec3().to_array().into();
        let hit = self.world.cast_ray(
            self.origin.for_engine(ray.origin),
            direction,
            reach.into(),
            stops,
        )?;
        Ok(hit.map(|hit| VoxelHit {
            block: hit.block(),
            position: hit.position().to_array().into(),
            normal: hit.face().map_or(IVec3::ZERO, |face| face.normal().to_array().into()),
            point: self.origin.to_scene(hit.point().to_array().into()),
            distance: hit.distance() as f32,
            hit,
            direction,
        }))
    }

    /// Sets one block.
    pub fn set(&mut self, position: IVec3, block: BlockId) -> Result<Receipt, Error> {
        self.edit(Edit::set(at(position), block))
    }

    /// Fills the box between two corners, which are part of it.
    pub fn fill(
        &mut self,
        corner: IVec3,
        opposite: IVec3,
        block: BlockId,
    ) -> Result<Receipt, Error> {
        self.edit(Edit::fill(at(corner), at(opposite), block))
    }

    /// Fills the blocks that are at most `radius` from `centre`.
    pub fn sphere(&mut self, centre: IVec3, radius: f32, block: BlockId) -> Result<Receipt, Error> {
        self.edit(Edit::sphere(at(centre), radius, block))
    }

    /// Makes any edit.
    pub fn edit(&mut self, edit: Edit) -> Result<Receipt, Error> {
        self.world.edit(edit)
    }

    /// Places `block` against `hit` as a player expects: stairs turn, a door gets both halves, and fences join. `None` if it
    /// cannot stand there.
    pub fn place(&mut self, block: BlockId, hit: &VoxelHit) -> Result<Option<Receipt>, BuildError> {
        let plan = self.world.plan_place(block, &hit.hit, hit.direction)?;
        Ok(plan.map(|plan| self.edit(plan.edit())).transpose()?)
    }

    /// Removes the block at `position` with what belongs to it. `None` if there is nothing to remove.
    pub fn remove(&mut self, position: IVec3) -> Result<Option<Receipt>, BuildError> {
        let plan = self.world.plan_remove(at(position))?;
        Ok(plan.map(|plan| self.edit(plan.edit())).transpose()?)
    }
}
