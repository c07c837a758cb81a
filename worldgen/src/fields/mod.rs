//! Generators that are made from one function of position.

mod height;
mod layers;
mod voxel;

pub use height::HeightField;
pub use layers::{Layers, Spot};
pub use voxel::VoxelField;
