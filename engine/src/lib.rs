//! Streams an endless voxel world, with levels of detail out to the horizon.
#![deny(unsafe_code)]
#![allow(dead_code)]

mod blocks;
mod changes;
mod coords;
mod error;
mod face;
mod generator;
mod mesh;
mod simd;
mod voxels;

pub use blocks::{Block, BlockId, BlockKind, Blocks};
pub use changes::{Changes, MeshId, Show, Upload};
pub use coords::{BlockBox, Level, NODE_SIZE, NodePos, WORLD_LIMIT};
pub use error::Error;
pub use face::{Face, FaceSet};
pub use generator::{Area, Bounds, Generator, Survey};
pub use glam;
pub use mesh::{Group, Mesh, Mesher, Quad};
pub use simd::Simd;
pub use voxels::{Mask, Volume};
