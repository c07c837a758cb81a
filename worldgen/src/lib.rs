//! Where Farvox's voxels come from.
//!
//! | For | Use | Feature |
//! |---|---|---|
//! | ready-made land | [`Terrain`], [`Flat`], [`Void`] | |
//! | land from a function of your own | [`HeightField`], [`VoxelField`], with [`Layers`] | |
//! | trees, houses, ores, caves and grass on any land | [`Decorated`] | |
//! | testing a generator of your own | [`check_generator`] | |
//! | fast noise for a generator of your own | [`Noise`] | |
//! | real places: SRTM, GeoTIFF, ESRI, PNG, raw | `ElevationReader`, `Elevation` | `elevation` |
//! | worlds of Minecraft: Java Edition | `MinecraftWorld` | `minecraft` |
//! | its buildings: `.schem`, `.litematic`, `.nbt` | `Schematic` | `minecraft` |
//! | MagicaVoxel's models | `VoxScene` | `vox` |
//!
//! ```
//! use farvox::{World, jobs::Pool};
//! use farvox_worldgen::Terrain;
//!
//! let (terrain, pool) = (Terrain::new(1), Pool::builder().build()?);
//! let viewer = terrain.spawn().position();
//! let mut world = World::builder(terrain).build(&pool)?;
//! let changes = world.update(viewer); // Once a frame.
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]
// These macros panic if the stream is closed or full.
#![cfg_attr(not(test), deny(clippy::print_stderr, clippy::print_stdout))]
// The kernels index several arrays of one fixed length, which is the form that vectorises best.
#![allow(clippy::needless_range_loop)]

mod area;
mod blocks;
mod check;
mod decorate;
#[cfg(feature = "elevation")]
mod elevation;
mod fields;
#[cfg(any(feature = "elevation", feature = "minecraft"))]
mod file_name;
mod ground;
#[cfg(any(feature = "elevation", feature = "minecraft", feature = "vox"))]
mod import_error;
mod math;
#[cfg(feature = "minecraft")]
mod minecraft;
mod nature;
mod noise;
mod plain;
mod sampling;
mod terrain;
#[cfg(feature = "vox")]
mod vox;

pub use blocks::blocks;
pub use check::{GeneratorFault, GeneratorFaultKind, check_generator};
pub use decorate::{
    Caves, Cover, Decorated, Ore, Part, Scatter, Site, Structure, StructureBuilder,
};
#[cfg(feature = "elevation")]
pub use elevation::{Elevation, ElevationEncoding, ElevationReader, ElevationReport};
pub use fields::{HeightField, Layers, Spot, VoxelField};
#[cfg(any(feature = "elevation", feature = "minecraft", feature = "vox"))]
pub use import_error::{ImportError, ImportErrorKind};
#[cfg(feature = "minecraft")]
pub use minecraft::{
    MinecraftDamage, MinecraftReport, MinecraftUnfinished, MinecraftWorld, Schematic,
};
pub use noise::{Grid, Noise};
pub use plain::{Flat, Void};
pub use terrain::{Spawn, Terrain};
#[cfg(feature = "vox")]
pub use vox::VoxScene;
