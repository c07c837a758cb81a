//! The five kinds of job. Each stage's file opens with what it reads and what it writes.
//!
//! ```text
//! region ──► chunk data ══► chunk mesh        (══ up to 27 edges)
//! LOD heightmap ──► LOD data and mesh
//! ```

pub(crate) mod chunk_data;
pub(crate) mod chunk_mesh;
mod content;
pub(crate) mod lod_heightmap;
pub(crate) mod lod_mesh;
mod pipeline;
pub(crate) mod region;
mod slots;
mod surveyed;

pub(crate) use content::Content;
pub(crate) use pipeline::{Done, Launch, Output, Pipeline, Submitted};
pub(crate) use region::REGION_SHIFT;
pub(crate) use slots::{ChunkSlot, NodeSlot, Slots, SurveySlot};
use surveyed::Surveyed;

/// One of the five kinds of job that stream a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Surveys 4×4 chunk columns.
    Region,
    /// Fills a chunk's voxels.
    ChunkData,
    /// Meshes a chunk.
    ChunkMesh,
    /// Surveys one column of a level above 0.
    LodHeightmap,
    /// Fills and meshes a node above level 0.
    LodMesh,
}

impl Stage {
    /// Every stage, inputs first.
    pub const ALL: &[Self] =
        &[Self::Region, Self::ChunkData, Self::ChunkMesh, Self::LodHeightmap, Self::LodMesh];

    /// The name of the stage's jobs, as reports and profiles show it.
    pub const fn name(self) -> &'static str {
        ["region", "chunk_data", "chunk_mesh", "lod_heightmap", "lod_mesh"][self as usize]
    }
}
