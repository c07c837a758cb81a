//! `farvox import`: other programs' worlds and models.

mod heightmap;
mod minecraft;
mod target;
mod vox;

use anyhow::Result;
use clap::Subcommand;

use crate::cli::Options;

#[derive(Subcommand)]
pub enum Import {
    /// Elevation data, as the land of a new world
    Heightmap(heightmap::Heightmap),
    /// A world of Minecraft: Java Edition, from 1.8 to 1.21
    Minecraft(minecraft::Minecraft),
    /// A MagicaVoxel model or scene
    Vox(vox::Vox),
}

pub fn run(options: &Options, import: &Import) -> Result<()> {
    match import {
        Import::Heightmap(heightmap) => heightmap::run(options, heightmap),
        Import::Minecraft(minecraft) => minecraft::run(options, minecraft),
        Import::Vox(vox) => vox::run(options, vox),
    }
}
