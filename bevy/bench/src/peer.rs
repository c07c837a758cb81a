//! bevy_voxel_world, tuned: it has Farvox's levels of detail, takes each column's height once, and spends next to nothing on
//! chunks above or below the land.

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_voxel_world::prelude::*;

use crate::{DISTANCE, LEVELS, RADIUS, RELIEF, height};

/// That of a chunk with no surface. It has one voxel.
const COARSEST: u8 = 5;

#[derive(Resource, Clone, Default)]
pub struct Peer {
    pub only_in_view: bool,
}

fn has_no_surface(chunk: IVec3) -> bool {
    f64::from(chunk.y * 32) > RELIEF + 8.0 || f64::from(chunk.y * 32 + 32) < -RELIEF - 8.0
}

impl VoxelWorldConfig for Peer {
    type MaterialIndex = u8;
    type ChunkUserBundle = ();

    fn spawning_distance(&self) -> u32 {
        DISTANCE / 32
    }

    fn chunk_spawn_strategy(&self) -> ChunkSpawnStrategy {
        if self.only_in_view {
            ChunkSpawnStrategy::CloseAndInView
        } else {
            ChunkSpawnStrategy::Close
        }
    }

    fn chunk_despawn_strategy(&self) -> ChunkDespawnStrategy {
        ChunkDespawnStrategy::FarAway
    }

    /// Chunks over the limit would be left to chance.
    fn max_spawn_per_frame(&self) -> usize {
        usize::MAX
    }

    /// Fewer fill each view later. In view, more are no faster.
    fn max_active_chunk_threads(&self) -> usize {
        if self.only_in_view { 512 } else { usize::MAX }
    }

    fn attach_chunks_to_root(&self) -> bool {
        false
    }

    fn chunk_lod(&self, chunk: IVec3, _: Option<LodLevel>, camera: Vec3) -> LodLevel {
        let far = (chunk.as_vec3() + 0.5 - camera / 32.0).abs().max_element() as u32;
        match has_no_surface(chunk) {
            true => COARSEST,
            false => (0..LEVELS).take_while(|level| far >= RADIUS << level).count() as u8,
        }
    }

    fn chunk_data_shape(&self, level: LodLevel) -> UVec3 {
        padded_chunk_shape_uniform(32 >> level)
    }

    fn chunk_meshing_shape(&self, level: LodLevel) -> UVec3 {
        self.chunk_data_shape(level)
    }

    fn voxel_lookup_delegate(&self) -> VoxelLookupDelegate<u8> {
        Box::new(|chunk, _, _| {
            let voxel = |is_solid| if is_solid { WorldVoxel::Solid(0) } else { WorldVoxel::Air };
            if has_no_surface(chunk) {
                return Box::new(move |_, _| voxel(chunk.y < 0));
            }
            let mut heights = HashMap::new();
            Box::new(move |at, _| {
                let column = || height(at.x.into(), at.z.into()).round() as i32;
                voxel(at.y < *heights.entry(at.xz()).or_insert_with(column))
            })
        })
    }
}
