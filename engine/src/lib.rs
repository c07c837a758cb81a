//! Streams an endless, editable voxel world, with levels of detail out to the horizon.
//!
//! A [`World`] runs a [`Generator`] on a [pool](jobs::Pool). Each frame you tell it where the viewer
//! is, and it tells you what to draw differently. It knows no graphics interface and no window:
//! `farvox-render-vk` draws it with Vulkan, and `farvox-worldgen` has generators and importers.
//!
//! ```
//! # use farvox::{Area, Blocks, Bounds, Generator, Survey, Volume};
//! # struct Sky;
//! # impl Generator for Sky {
//! #     fn blocks(&self) -> Blocks { Blocks::new() }
//! #     fn survey(&self, _: Area) -> Box<dyn Survey> { Box::new(Sky) }
//! # }
//! # impl Survey for Sky {
//! #     fn bounds(&self, _: Area) -> Bounds { Bounds::EMPTY }
//! #     fn fill(&self, _: &mut Volume) {}
//! # }
//! # let generator = Sky;
//! use farvox::{Block, Edit, World, glam::IVec3, jobs::Pool};
//!
//! let pool = Pool::builder().build()?;
//! let gold = Block::new("gold", [230, 190, 60]);
//! let mut world = World::builder(generator).block(gold).radius(4).levels(3).build(&pool)?;
//! let gold = world.blocks().find("gold").unwrap();
//! world.edit(Edit::sphere(IVec3::new(0, 80, -50), 20, gold))?;
//!
//! // A game calls `update` once a frame instead.
//! while let Some(changes) = world.settle([0.0, 80.0, 0.0].into())? {
//!     println!("{} new meshes", changes.uploads().len());
//! }
//! assert!(world.stats().quads_resident > 0);
//! assert_eq!(world.view_distance(), 1024);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | make land | [`Generator`] and [`Survey`], which paint a [`Volume`] with [`Blocks`] |
//! | draw it | [`World::update`], whose [`Changes`] bring each [`Mesh`] of [`Quad`]s |
//! | have stairs, doors and flowing water | [`Family`], [`Preset`], [`Shape`], [`WorldBuilder::shapes`], [`ShapedQuad`] |
//! | blend changes of level | [`WorldBuilder::fade`], [`Fade`] |
//! | change it | [`Edit`], through [`World::edit`], or an [`Editor`] that streams nothing |
//! | build as a player does | [`World::plan_place`], [`World::plan_remove`], [`World::plan_toggle`] |
//! | read it | [`World::block`], [`World::cast_ray`], a [`Body`] that walks; a [`Probe`] for what is not loaded |
//! | light it, and ask how bright a place is | [`Block::with_emission`], [`WorldBuilder::light`], [`World::light`], [`Probe::light`] |
//! | draw a far place in full detail | [`World::add_focus`], aimed by [`World::cast_drawn_ray`] |
//! | save it, and move it to new land | [`Save`], [`Edit::keep`], [`Migration`] |
//! | serve it, with no meshes | [`World::add_viewer`], [`World::tick`], [`Event`] |
//! | hear what went wrong | [`World::take_faults`] |
//!
//! Y is up, and a *block* is one unit. A *voxel* of [`Level`] n is 2ⁿ blocks wide. A *node* is 32³
//! voxels of one level, and a *chunk* is a node of level 0. The *cut* is the nodes that are drawn.
//!
//! The feature `sqlite`, which is on by default, saves worlds in files. Without it, [`Save`] takes a
//! [`Storage`] of your own.
#![deny(unsafe_code)]
// These macros panic if the stream is closed or full.
#![cfg_attr(not(test), deny(clippy::print_stderr, clippy::print_stdout))]
// The kernels index several arrays of one fixed length, which is the form that vectorises best.
#![allow(clippy::needless_range_loop)]

mod cut;
mod edit;
mod light;
mod live;
mod lod;
mod mesh;
mod model;
mod query;
mod save;
mod stages;
mod streamer;
mod world;

pub use cut::{Changes, Fade, LightChange, MeshId, Show, Upload};
#[doc(hidden)]
pub use edit::LightKernel;
pub use edit::{BlockChange, CoarsePatch, Edit, Editor, Migration, Patch, Probe, Receipt};
pub use farvox_jobs as jobs;
pub use glam;
pub use light::{NodeLight, SkyHeights};
pub use mesh::{Mesh, Mesher, Quad, QuadGroup, ShapedQuad};
#[doc(hidden)]
pub use model::panic_message;
pub use model::{
    Area, Block, BlockBox, BlockId, BlockKind, Blocks, Bounds, Chunk, EditId, Error, Event, Face,
    FaceSet, Family, Generator, Ground, Identity, Level, Light, Mask, NODE_SIZE, NodePos, Preset,
    SaveError, SaveErrorKind, Shape, ShapeBox, Simd, Survey, Turn, Volume, WORLD_LIMIT,
    clamp_to_world,
};
pub use query::{Body, BuildPlan, Hit};
pub use save::{AttachmentReader, Save, Storage};
pub use stages::Stage;
pub use streamer::{Fault, StageStats, Stats};
pub use world::{Focus, NotLoaded, Viewer, World, WorldBuilder};

/// The engine's half of sharing a world, for `farvox-net` alone. It may change in any release.
#[doc(hidden)]
pub mod replica {
    pub use crate::{
        edit::replica::{Feed, FeedChanges, RemoteEdit},
        model::Tile,
        save::{
            mirror::{Answer, Mirror, MirrorCache, Query, Reply, Request, Terms},
            wire::digest,
        },
    };
}
