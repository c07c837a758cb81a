//! Streams an endless voxel world, with levels of detail out to the horizon.
#![deny(unsafe_code)]
// The kernels index several arrays of one fixed length, which is the form that vectorises best.
#![allow(clippy::needless_range_loop)]

mod blocks;
mod cache;
mod changes;
mod clock;
mod coords;
mod cut;
mod edit;
mod error;
mod face;
mod generator;
mod mesh;
mod meter;
mod query;
mod revise;
mod save;
mod simd;
mod stages;
mod stream;
mod sync;
mod voxels;
mod world;

pub use blocks::{Block, BlockId, BlockKind, Blocks};
pub use changes::{Changes, MeshId, Show, Upload};
pub use coords::{BlockBox, Level, NODE_SIZE, NodePos, WORLD_LIMIT, inside_world};
pub use edit::{Edit, Editor, Patch, Probe, Receipt};
pub use error::Error;
pub use face::{Face, FaceSet};
pub use farvox_jobs as jobs;
pub use generator::{Area, Bounds, Generator, Survey};
pub use glam;
pub use mesh::{Mesh, Mesher, Quad, QuadGroup};
pub use query::{Body, Hit};
pub use save::{EditId, Identity, Save, SaveError, SaveErrorKind, Storage};
pub use simd::Simd;
pub use stages::Stage;
pub use voxels::{Mask, Volume};
pub use world::{Chunk, Event, Fault, NotLoaded, StageStats, Stats, Viewer, World, WorldBuilder};
