//! Draws a Farvox world with Vulkan 1.3.
//!
//! A [`Renderer`] runs the frame loop, offscreen or into a window. The drawing itself is a
//! [`TerrainPass`], which only records commands, for an application that has a frame of its own
//! and perhaps [a device of its own](Gpu::adopt).
//!
//! A game's own creatures and things are [`Model`]s, drawn at each [`Instance`] in the same light as the terrain.
//!
//! The feature `tracy` sends the time of each pass to Tracy as a GPU zone.
//!
//! ```
//! use farvox::{World, glam::DVec3, jobs::Pool};
//! use farvox_render_vk::{Gpu, Renderer, Settings, View};
//!
//! let pool = Pool::builder().build()?;
//! let mut world = World::builder(farvox_worldgen::Flat).radius(2).levels(3).build(&pool)?;
//! let gpu = Gpu::builder().build()?;
//! let mut renderer = Renderer::new(&gpu, world.blocks(), &Settings::default())?;
//! let mut view = View::new(DVec3::new(0.0, 9.0, 0.0));
//! while let Some(changes) = world.settle(view.eye)? {
//!     renderer.apply(changes)?;
//! }
//! view.follow(world.changes());
//! renderer.draw(&view, [64, 36])?;
//! assert_eq!(renderer.capture()?.rgb().len(), 64 * 36 * 3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// These macros panic if the stream is closed or full.
#![cfg_attr(not(test), deny(clippy::print_stderr, clippy::print_stdout))]

mod daylight;
mod error;
mod gpu;
mod model;
mod renderer;
mod settings;
mod terrain;
mod texture;
mod view;

pub use ash;
pub use daylight::{Daylight, Haze};
pub use error::Error;
pub use gpu::{DeviceFeatures, DeviceInfo, DeviceKind, Gpu, GpuBuilder, ValidationLog};
pub use model::{Instance, Model, ModelId};
pub use renderer::{Picture, Renderer};
pub use settings::Settings;
pub use terrain::{FrameStats, TargetFormat, TerrainPass};
pub use texture::Texture;
pub use view::{Culling, Mode, Quality, View};
