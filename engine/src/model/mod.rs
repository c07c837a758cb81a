//! Plain values that the rest of the engine shares. Nothing here uses another folder.

mod block_data;
mod blocks;
mod cache;
mod chunk;
mod coords;
mod edit_id;
mod error;
mod event;
mod face;
mod fractions;
mod generator;
mod glow;
mod heights;
mod identity;
mod light;
mod record;
mod save_error;
pub(crate) mod simd;
mod span;
mod sync;
pub(crate) mod voxels;

pub use blocks::{Block, BlockId, BlockKind, Blocks, Family, Preset, Shape, ShapeBox, Turn};
pub use chunk::Chunk;
pub use coords::{BlockBox, Level, NODE_SIZE, NodePos, WORLD_LIMIT, clamp_to_world};
pub use edit_id::EditId;
pub use error::Error;
pub use event::Event;
pub use face::{Face, FaceSet};
pub use generator::{Area, Bounds, Generator, Ground, Survey};
pub use identity::Identity;
pub use light::Light;
pub use save_error::{SaveError, SaveErrorKind};
pub use simd::Simd;
pub use voxels::{Mask, Volume};

pub(crate) use block_data::BlockData;
pub(crate) use blocks::{Look, Rectangle, SideMask, StateKey};
pub(crate) use cache::Cache;
pub use error::panic_message;
pub(crate) use error::within;
pub(crate) use fractions::{Fraction, Fractions, Place, WHOLE};
pub(crate) use glow::Glow;
pub(crate) use heights::Heights;
pub(crate) use record::Record;
pub(crate) use span::{ColumnPos, Span};
pub(crate) use sync::lock;
