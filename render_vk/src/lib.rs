//! Draws a Farvox world with Vulkan 1.3.
//!
//! A [`Renderer`] runs the frame loop, offscreen or into a window. The drawing itself is a
//! [`TerrainPass`], which only records commands, for an application that has a frame of its own
//! and perhaps [a device of its own](Gpu::adopt).
//!
//! ```
//! use farvox::{Blocks, Changes};
//! use farvox_render_vk::{Gpu, Renderer, Settings, View};
//!
//! let gpu = Gpu::builder().build()?;
//! let mut renderer = Renderer::new(&gpu, &Blocks::new(), &Settings::default())?;
//! let changes = Changes::default(); // From `World::update`.
//! renderer.apply(&changes)?;
//! renderer.draw(&View::new(changes.eye()), [64, 36])?;
//! assert_eq!(renderer.capture()?.rgb().len(), 64 * 36 * 3);
//! # Ok::<(), farvox_render_vk::Error>(())
//! ```

mod error;
mod gpu;
mod renderer;
mod settings;
mod terrain;
mod textures;
mod view;

pub use ash;
pub use error::Error;
pub use gpu::{DeviceFeatures, DeviceInfo, DeviceKind, Gpu, GpuBuilder, ValidationLog};
pub use renderer::{Picture, Renderer};
pub use settings::Settings;
pub use terrain::{FrameStats, TargetFormat, TerrainPass};
pub use textures::Texture;
pub use view::{Culling, Mode, Quality, View};
