//! Blocks, their states and shapes, and the table that a world is made of.

mod block;
mod family;
mod preset;
mod shape;
mod states;
mod surface;
mod table;
mod turn;

pub use block::{Block, BlockId, BlockKind};
pub use family::Family;
pub use preset::Preset;
pub use shape::{Shape, ShapeBox};
pub use table::Blocks;
pub use turn::Turn;

pub(crate) use shape::Look;
pub(crate) use states::StateKey;
pub(crate) use surface::{Rectangle, SideMask};
