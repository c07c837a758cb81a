//! Questions about the loaded blocks: rays, swept boxes, the ground, a body that walks on it, and
//! what building there would change.

mod body;
mod boxes;
mod building;
mod ray;
mod sweep;
mod terrain;

pub use body::Body;
pub use building::BuildPlan;
use glam::{DVec3, IVec3};
use terrain::Terrain;

use crate::{
    model::{Block, BlockId, Face},
    world::{NotLoaded, World},
};

/// Where a ray or a box met a block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    block: BlockId,
    position: IVec3,
    face: Option<Face>,
    distance: f64,
    point: DVec3,
}

impl Hit {
    /// A hit on the box `part`. Rounding is taken out of `near`, so that the point lies on the face.
    fn on(
        part: [DVec3; 2],
        near: DVec3,
        block: BlockId,
        position: IVec3,
        face: Option<Face>,
        distance: f64,
    ) -> Self {
        let mut point = near.clamp(part[0], part[1]);
        if let Some(face) = face {
            point[face.axis()] = part[usize::from(face.is_positive())][face.axis()];
        }
        Self { block, position, face, distance, point }
    }

    /// The block that was met.
    pub const fn block(&self) -> BlockId {
        self.block
    }

    /// Where that block is.
    pub const fn position(&self) -> IVec3 {
        self.position
    }

    /// The side of the block, or of the box of its shape, that was met, or `None` if the cast began inside it.
    pub const fn face(&self) -> Option<Face> {
        self.face
    }

    /// The place in front of that side, where a player would put a new block.
    pub fn in_front(&self) -> Option<IVec3> {
        self.face.map(|face| self.position + face.normal())
    }

    /// How many blocks the ray or the box had travelled.
    pub const fn distance(&self) -> f64 {
        self.distance
    }

    /// The point of the block that was met. For a box it is the middle of where the two touch or overlap.
    pub const fn point(&self) -> DVec3 {
        self.point
    }
}

impl World {
    /// The first block within `reach` of `origin`, along `direction`, that `stops` the ray.
    ///
    /// `stops` is [`Block::is_solid`] for a bullet, or any other test of the block alone. `direction`
    /// can have any length, and `reach` can be infinite. A ray that runs along the border between
    /// two blocks is in the one with the higher coordinate, and one that starts on a face and leaves
    /// it does not hit it. A ray with no direction, or whose origin or direction is not finite,
    /// hits nothing.
    ///
    /// It meets the [shape](Block::shape) that a block is drawn as, and a liquid up to its
    /// [height](Block::liquid_height). Any other block is a cube.
    ///
    /// # Errors
    /// The ray comes to a chunk that is not loaded before it hits anything.
    pub fn cast_ray(
        &self,
        origin: DVec3,
        direction: DVec3,
        reach: f64,
        stops: impl Fn(&Block) -> bool,
    ) -> Result<Option<Hit>, NotLoaded> {
        let (terrain, stops) = (&mut Terrain::of(self), self.by_id(stops));
        ray::cast(terrain, origin, direction, reach, stops, Terrain::drawn)
    }

    /// The distance to the first opaque voxel that is drawn within `reach` of `origin`, along
    /// `direction`, on whatever level it is. It is for aiming a [`Focus`](crate::Focus) or a marker at
    /// something far away.
    ///
    /// It meets what the changes so far show, so it passes through liquids, glass and the leaves of
    /// level 0, and sees an edit only once that is drawn. It ends where nothing is drawn. The
    /// arguments are as for [`cast_ray`](Self::cast_ray).
    pub fn cast_drawn_ray(&self, origin: DVec3, direction: DVec3, reach: f64) -> Option<f64> {
        let (direction, _) = direction_and_length(direction).filter(|_| origin.is_finite())?;
        self.drawn().cast_ray(origin, direction, reach)
    }

    /// The first block that `stops` the box between two `corners` as it moves by `motion`.
    ///
    /// A box slides along what it only touches, and to overlap by less than 2⁻¹⁶ of a block is to
    /// touch. A box that starts inside a block hits it at distance 0, with no face, so with no
    /// motion this tests for overlap. A box or a motion that is not finite hits nothing.
    ///
    /// It meets the [collision boxes](Block::collision) of a solid block, which may reach into the block
    /// above, and what a ray meets of any other.
    ///
    /// # Errors
    /// The box comes to a chunk that is not loaded before it hits anything.
    pub fn cast_box(
        &self,
        corners: [DVec3; 2],
        motion: DVec3,
        stops: impl Fn(&Block) -> bool,
    ) -> Result<Option<Hit>, NotLoaded> {
        let contact = sweep::cast(&mut Terrain::of(self), corners, motion, self.by_id(stops))?;
        Ok(contact.map(|contact| contact.hit))
    }

    /// The y just above the highest block, at or under `from`, that is solid and not vegetation. Every block
    /// counts as a cube here, whatever its shape.
    ///
    /// [`Probe::ground`](crate::Probe::ground) searches a whole column, loaded or not.
    ///
    /// # Errors
    /// There is no such block above the first chunk that is not loaded.
    pub fn ground(&self, from: IVec3) -> Result<i32, NotLoaded> {
        ray::ground(&mut Terrain::of(self), from, self.by_id(Block::is_ground))
    }

    fn by_id(&self, test: impl Fn(&Block) -> bool) -> impl Fn(BlockId) -> bool {
        move |id| self.blocks().get(id).is_some_and(&test)
    }
}

/// The face that is met by moving along `axis`.
fn facing(axis: usize, forward: bool) -> Face {
    Face::ALL[2 * axis + usize::from(!forward)]
}

/// A vector's direction and length, however tiny or huge it is.
fn direction_and_length(vector: DVec3) -> Option<(DVec3, f64)> {
    let scale = vector.abs().max_element();
    let scaled = vector / scale;
    Some((scaled.try_normalize()?, scaled.length() * scale))
}
