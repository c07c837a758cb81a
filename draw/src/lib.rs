//! What the Vulkan back end and the Bevy plug-in share. It knows no graphics API.
//!
//! This crate is a part of them, and any of it may change in any release.
#![forbid(unsafe_code)]

mod light_table;
mod ranges;
mod textures;

pub use farvox_shaders::constants;
pub use light_table::{LightKey, LightSlot, LightTable, light_parts};
pub use ranges::{Ranges, Run};
pub use textures::{Atlas, AtlasError, Material, Texture};
