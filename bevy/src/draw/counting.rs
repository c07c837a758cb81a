//! The meshes that all parts share. Their vertices hold only their own numbers.

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};

/// The most quads of one part. It keeps the indices to 16 bits.
pub(super) const MOST_QUADS: u32 = 8192;

/// Each with its number of quads, in rising order. The steps leave at most a third of a part's vertices idle.
#[derive(Resource)]
pub(super) struct CountingMeshes(Vec<(u32, Handle<Mesh>)>);

impl CountingMeshes {
    pub fn of_at_least(&self, quads: u32) -> Handle<Mesh> {
        self.0[self.0.partition_point(|it| it.0 < quads)].1.clone()
    }
}

impl FromWorld for CountingMeshes {
    fn from_world(world: &mut World) -> Self {
        let sizes = (3..=MOST_QUADS.ilog2()).flat_map(|bits| [3 << bits >> 2, 1 << bits]);
        Self(sizes.map(|quads| (quads, world.add_asset(counting(quads as u16)))).collect())
    }
}

fn counting(quads: u16) -> Mesh {
    let numbers = Vec::from_iter((0..4 * quads).map(|n| Vec3::X * f32::from(n)));
    let indices = (0..quads).flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner));
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        // Bevy's normal prepass warns of a mesh with none.
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; numbers.len()])
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, numbers)
        .with_inserted_indices(Indices::U16(indices.collect()))
}
