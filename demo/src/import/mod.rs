//! `farvox import`: other programs' worlds and models.

mod heightmap;
mod minecraft;
mod schematic;
mod target;
mod vox;

use anyhow::Result;

use crate::cli::{Import, Options};

pub fn run(options: &Options, import: &Import) -> Result<()> {
    match import {
        Import::Heightmap(heightmap) => heightmap::run(options, heightmap),
        Import::Minecraft(minecraft) => minecraft::run(options, minecraft),
        Import::Schematic(schematic) => schematic::run(options, schematic),
        Import::Vox(vox) => vox::run(options, vox),
    }
}
