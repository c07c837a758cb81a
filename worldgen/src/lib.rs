//! Generators for Farvox: an endless [`Terrain`], a [`Flat`] plain and the [`Void`].
//!
//! ```
//! use farvox::{Area, Generator, Level, NodePos, Volume};
//! use farvox_worldgen::Terrain;
//!
//! let terrain = Terrain::new(1);
//! let node = NodePos::containing(Level::FULL, terrain.spawn().position().as_ivec3());
//! let mut volume = Volume::new(node);
//! terrain.survey(Area::under(node)).fill(&mut volume);
//! ```
#![forbid(unsafe_code)]
// The kernels index several arrays of one fixed length, which is the form that vectorises best.
#![allow(clippy::needless_range_loop)]

mod blocks;
mod fields;
mod ground;
mod math;
mod noise;
mod plain;
mod sampling;
mod terrain;

pub use blocks::blocks;
pub use fields::{HeightField, Layers, Spot, VoxelField};
pub use noise::{Grid, Noise};
pub use plain::{Flat, Void};
pub use terrain::{Spawn, Terrain};
