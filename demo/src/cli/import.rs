//! What `farvox import` takes.

use std::{ops::RangeInclusive, path::PathBuf};

use clap::{Args, Subcommand};
use farvox::Turn;
use farvox_worldgen::ElevationEncoding;

use super::values::{Position, named, number};

#[derive(Subcommand)]
pub enum Import {
    /// Elevation data, as the land of a new world
    Heightmap(Heightmap),
    /// A world of Minecraft: Java Edition, from 1.8 to 26.3
    Minecraft(Minecraft),
    /// A Minecraft building: a .schem, .litematic, .schematic or structure .nbt
    Schematic(Schematic),
    /// A MagicaVoxel model or scene
    Vox(Vox),
}

const ENCODINGS: &[(&str, ElevationEncoding)] = &[
    ("grey", ElevationEncoding::Grey),
    ("terrain-rgb", ElevationEncoding::TerrainRgb),
    ("terrarium", ElevationEncoding::Terrarium),
];

#[derive(Args)]
pub struct Heightmap {
    /// An SRTM .hgt, a GeoTIFF, an ESRI .asc, a PNG, or a .r16, .r32 or .raw; plain, zipped or
    /// gzipped. Several tiles, or a folder of them, make one world
    #[arg(value_name = "FILE", required = true)]
    pub sources: Vec<PathBuf>,
    /// Blocks between samples, along both axes [default: the file's; else 1, or 30 for colours]
    #[arg(long, value_name = "B", value_parser = number(0.001..=1e7), allow_negative_numbers = true)]
    pub spacing: Option<f64>,
    /// How a picture holds heights; a colour picture needs this
    #[arg(long, value_parser = named(ENCODINGS))]
    pub encoding: Option<ElevationEncoding>,
    /// The metres of black and of white, or of the floats 0 and 1 [default: a grey level is a metre]
    #[arg(long, value_name = "LOW,HIGH", value_parser = range)]
    pub range: Option<RangeInclusive<f64>>,
    /// Metres from which snow lies; woods end a sixth lower [default: by latitude and summit]
    #[arg(long, value_name = "M", value_parser = metres, allow_negative_numbers = true)]
    pub snow_line: Option<f64>,
    /// Metres for samples with no data, such as -20 for a sea [default: from the land around]
    #[arg(long, value_name = "M", value_parser = metres, allow_negative_numbers = true)]
    pub void_height: Option<f64>,
    /// Samples in a row of a .r16, .r32 or .raw [default: it is a square]
    #[arg(long, value_name = "N", value_parser = super::values::whole(1..=1_usize << 27))]
    pub columns: Option<usize>,
    /// A .r16, .r32 or .raw has its high bytes first, in "Mac" order
    #[arg(long)]
    pub big_endian: bool,
    /// Reverse the rows, for a file that starts in the south and does not say so
    #[arg(long)]
    pub flip_rows: bool,
}

fn metres(text: &str) -> Result<f64, String> {
    number(-20_000.0..=100_000.0)(text)
}

fn range(text: &str) -> Result<RangeInclusive<f64>, String> {
    let (low, high) = text.split_once(',').ok_or("give LOW,HIGH in metres, such as -50,1200")?;
    Ok(metres(low)?..=metres(high)?)
}

#[derive(Args)]
pub struct Minecraft {
    /// A world's folder or .zip, a folder of region files, or one .mca file; it is only read
    #[arg(value_name = "DIR")]
    pub source: PathBuf,
    /// overworld, nether, end, or a mod's, such as aether:the_aether or DIM7 [default: overworld]
    #[arg(long, value_name = "NAME", allow_negative_numbers = true)]
    pub dimension: Option<String>,
}

const TURNS: &[(&str, Turn)] =
    &[("0", Turn::NONE), ("90", Turn::RIGHT), ("180", Turn::HALF), ("270", Turn::LEFT)];
const MIRRORS: &[(&str, Turn)] = &[("x", Turn::MIRROR_X), ("z", Turn::MIRROR_Z)];

#[derive(Args)]
pub struct Schematic {
    /// The .schem, .litematic, .schematic or .nbt file
    #[arg(value_name = "FILE")]
    pub source: PathBuf,
    /// Where its lowest corner goes, once turned; ~N for Y is N above the highest block
    #[arg(long, value_name = "X,Y,Z")]
    pub at: Position,
    /// Degrees clockwise, seen from above
    #[arg(long, value_name = "DEG", default_value = "0", value_parser = named(TURNS))]
    #[arg(allow_negative_numbers = true)]
    pub turn: Turn,
    /// Before turning, swap east and west (x), or north and south (z)
    #[arg(long, value_name = "AXIS", value_parser = named(MIRRORS))]
    pub mirror: Option<Turn>,
}

#[derive(Args)]
pub struct Vox {
    /// The .vox file
    #[arg(value_name = "FILE")]
    pub source: PathBuf,
    /// Where its lowest corner goes; ~N for Y is N above the highest block
    #[arg(long, value_name = "X,Y,Z")]
    pub at: Position,
}
