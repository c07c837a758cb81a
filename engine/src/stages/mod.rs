//! The kinds of job that stream a world. Each stage's file opens with what it reads and writes.
//!
//! ```text
//! region ──► chunk data ══► chunk mesh        (══ up to 27 edges)
//! LOD heightmap ──► LOD data and mesh
//! ```
//!
//! With light on, chunk data ══► light ──► chunk mesh, and `sky` looks at the chunks overhead that are not loaded.
//!
//! To add a stage, implement [`Rules`] in a new file and add a line to the list below.

mod content;
mod ranges;
mod rules;
mod surveyed;
mod task;

pub(crate) use content::Content;
pub(crate) use ranges::Ranges;
pub(crate) use rules::{Blank, CellStack, Records, Rules, Upstream};
pub(crate) use surveyed::chunk_bounds;
pub(crate) use task::{Data, Input, Inputs, Product, Slot, Task, Value};

use crate::model::Level;

/// Makes [`Stage`] from a list of `Variant in file`. Each file has a type of its variant's name.
macro_rules! stages {
    ($($(#[$doc:meta])* $Variant:ident in $file:ident,)*) => {
        $(mod $file;)*

        /// One of the kinds of job that stream a world.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Stage {
            $($(#[$doc])* $Variant,)*
        }

        impl Stage {
            /// The five stages that every world runs, inputs first.
            pub const ALL: &[Self] = Self::WITH_LIGHT.split_at(5).0;
            /// Those, and then the stages that [light](crate::WorldBuilder::light) adds.
            pub const WITH_LIGHT: &[Self] = &[$(Self::$Variant),*];

            /// The name of the stage's jobs, as reports and profiles show it.
            pub const fn name(self) -> &'static str {
                [$(stringify!($file)),*][self as usize]
            }

            #[inline]
            pub(crate) fn rules(self) -> &'static dyn Rules {
                match self {
                    $(Self::$Variant => &$file::$Variant,)*
                }
            }
        }
    };
}

stages! {
    /// Surveys 4×4 chunk columns.
    Region in region,
    /// Fills a chunk's voxels.
    ChunkData in chunk_data,
    /// Meshes a chunk.
    ChunkMesh in chunk_mesh,
    /// Surveys one column of a level above 0.
    LodHeightmap in lod_heightmap,
    /// Fills and meshes a node above level 0.
    LodMesh in lod_mesh,
    /// Finds what a chunk that is not loaded keeps the sky from, if [light](crate::WorldBuilder::light) is on.
    Sky in sky,
    /// Lights a chunk, if light is on.
    Light in light,
}

impl Stage {
    /// The stage that makes the [`Content`] of the nodes of `level`.
    #[inline]
    pub(crate) fn meshing(level: Level) -> Self {
        if level == Level::FULL { Self::ChunkMesh } else { Self::LodMesh }
    }
}
