//! Makes the colliders of one chunk.

use avian3d::{
    parry::shape::{SharedShape, Voxels},
    prelude::*,
};
use bevy::prelude::*;
use farvox::{Block, Blocks, Chunk, NODE_SIZE};

/// A chunk and those around it, with z running fastest and x slowest.
pub(super) struct Neighbourhood(pub Vec<Chunk>);

pub(super) fn offsets() -> impl Iterator<Item = IVec3> {
    cube(-1, 1)
}

fn cube(low: i32, high: i32) -> impl Iterator<Item = IVec3> {
    boxed(IVec3::splat(low), IVec3::splat(high))
}

/// The cells between two corners, both included.
pub(super) fn boxed(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    (low.x..=high.x).flat_map(move |x| {
        (low.y..=high.y).flat_map(move |y| (low.z..=high.z).map(move |z| IVec3::new(x, y, z)))
    })
}

fn boxes(block: &Block) -> impl Iterator<Item = [Vec3; 2]> {
    block.collision().iter().map(|it| it.corners().map(|corner| corner.as_vec3().to_array().into()))
}

/// The cells, `per_block` to a side, that make up exactly a block's collision shape, if there are such.
fn cells_of(block: &Block, per_block: f32) -> Option<Vec<IVec3>> {
    let fits =
        |corner: &Vec3| corner.max_element() <= 1.0 && (*corner * per_block).fract() == Vec3::ZERO;
    let cells = |[low, high]: [Vec3; 2]| {
        boxed((low * per_block).as_ivec3(), (high * per_block).as_ivec3() - 1)
    };
    boxes(block).all(|it| it.iter().all(fits)).then(|| boxes(block).flat_map(cells).collect())
}

impl Neighbourhood {
    /// `at` counts from the middle chunk's lowest block.
    fn block<'a>(&self, at: IVec3, table: &'a Blocks) -> Option<&'a Block> {
        let chunk = at.div_euclid(IVec3::splat(NODE_SIZE)) + 1;
        let local = (at & (NODE_SIZE - 1)).as_uvec3().to_array().into();
        table
            .get(self.0[(chunk.x * 9 + chunk.y * 3 + chunk.z) as usize].block(local))
            .filter(|it| it.is_solid())
    }

    /// They lie at the chunk's lowest corner.
    ///
    /// Cubes, slabs and stairs become a grid of voxels that knows those around the chunk. Their inner edges then make no
    /// contacts, so nothing that slides or rolls catches on them. Finer shapes become boxes.
    pub fn colliders(&self, table: &Blocks) -> Vec<Collider> {
        let palette = self.0[13].palette();
        let solid = || palette.iter().filter_map(|&id| table.get(id)).filter(|it| it.is_solid());
        if solid().next().is_none() {
            return Vec::new();
        }
        let is_own = |at: IVec3| at.min_element() >= 0 && at.max_element() < NODE_SIZE;
        let blocks = || cube(-1, NODE_SIZE).filter_map(|at| Some((at, self.block(at, table)?)));
        let mut kinds = Vec::<&Block>::new();
        for (_, block) in blocks() {
            if !kinds.iter().any(|&known| std::ptr::eq(known, block)) {
                kinds.push(block);
            }
        }
        let has_halves =
            kinds.iter().any(|it| cells_of(it, 1.0).is_none() && cells_of(it, 2.0).is_some());
        let per_block = 1 + i32::from(has_halves);
        let cells = Vec::from_iter(kinds.iter().map(|it| cells_of(it, per_block as f32)));
        let (mut own, mut around, mut cuboids) = (Vec::new(), Vec::new(), Vec::new());
        for (at, block) in blocks() {
            match &cells
                [kinds.iter().position(|&known| std::ptr::eq(known, block)).expect("it was listed")]
            {
                Some(cells) => if is_own(at) { &mut own } else { &mut around }
                    .extend(cells.iter().map(|&it| at * per_block + it)),
                None => cuboids.extend(boxes(block).filter(|_| is_own(at)).map(|[low, high]| {
                    let size = high - low;
                    (
                        at.as_vec3() + low.midpoint(high),
                        Quat::IDENTITY,
                        Collider::cuboid(size.x, size.y, size.z),
                    )
                })),
            }
        }
        let grid = (!own.is_empty()).then(|| {
            let size = Vec3::splat(1.0 / per_block as f32);
            let mut voxels = Voxels::new(size, &own);
            if !around.is_empty() {
                voxels.combine_voxel_states(&mut Voxels::new(size, &around), IVec3::ZERO);
            }
            SharedShape::new(voxels).into()
        });
        grid.into_iter().chain((!cuboids.is_empty()).then(|| Collider::compound(cuboids))).collect()
    }
}
