//! `farvox import heightmap`.

use std::{ops::RangeInclusive, path::PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use farvox::{Editor, Save};
use farvox_worldgen::{ElevationEncoding, ElevationReader, ImportErrorKind};

use crate::{
    cli::{Options, Usage, named, number},
    files,
    start::Start,
};

const ENCODINGS: &[(&str, ElevationEncoding)] = &[
    ("grey", ElevationEncoding::Grey),
    ("terrain-rgb", ElevationEncoding::TerrainRgb),
    ("terrarium", ElevationEncoding::Terrarium),
];

#[derive(Args)]
pub struct Heightmap {
    /// An SRTM .hgt, a GeoTIFF or a PNG
    #[arg(value_name = "FILE")]
    source: PathBuf,
    /// Blocks between samples, along both axes [default: the file's; else 1, or 30 for colours]
    #[arg(long, value_name = "B", value_parser = number(0.001..=1e7), allow_negative_numbers = true)]
    spacing: Option<f64>,
    /// How a picture holds heights; a colour picture needs this
    #[arg(long, value_parser = named(ENCODINGS))]
    encoding: Option<ElevationEncoding>,
    /// The metres of black and of white [default: a grey level is a metre]
    #[arg(long, value_name = "LOW,HIGH", value_parser = range)]
    range: Option<RangeInclusive<f64>>,
    /// Metres from which snow lies; woods end a sixth lower [default: by latitude and summit]
    #[arg(long, value_name = "M", value_parser = metres, allow_negative_numbers = true)]
    snow_line: Option<f64>,
    /// Metres for samples with no data, such as -20 for a sea [default: from the land around]
    #[arg(long, value_name = "M", value_parser = metres, allow_negative_numbers = true)]
    void_height: Option<f64>,
}

fn metres(text: &str) -> Result<f64, String> {
    number(-20_000.0..=100_000.0)(text)
}

fn range(text: &str) -> Result<RangeInclusive<f64>, String> {
    let (low, high) = text.split_once(',').ok_or("give LOW,HIGH in metres, such as -50,1200")?;
    Ok(metres(low)?..=metres(high)?)
}

impl Heightmap {
    fn reader(&self) -> ElevationReader {
        let reader = ElevationReader::new();
        let reader = self.spacing.into_iter().fold(reader, ElevationReader::with_spacing);
        let reader = self.encoding.into_iter().fold(reader, ElevationReader::with_encoding);
        let reader = self.range.clone().into_iter().fold(reader, ElevationReader::with_range);
        let reader = self.void_height.into_iter().fold(reader, ElevationReader::with_void_height);
        self.snow_line.into_iter().fold(reader, ElevationReader::with_snow_line)
    }
}

pub fn run(options: &Options, heightmap: &Heightmap) -> Result<()> {
    let world = options.require_world()?;
    ensure!(
        options.generator.is_none() && options.seed.is_none(),
        Usage("the heightmap is the world's generator; leave out --generator and --seed, and their config keys".into())
    );
    let mut save = Save::open_or_create(world)?;
    ensure!(
        save.identity().is_none(),
        "{} already exists, and a heightmap is the land of a new world; choose another --world",
        world.display()
    );
    let read = heightmap.reader().read_with_report(&heightmap.source);
    let (land, report) = read.map_err(|error| match error.kind() {
        ImportErrorKind::Ambiguous => {
            Usage(format!("{error}; give --encoding terrain-rgb, terrarium or grey")).into()
        }
        ImportErrorKind::BadSetting => Usage(error.to_string()).into(),
        _ => anyhow::Error::from(error),
    })?;

    land.store(&mut save)?;
    save.set_attachment(Start::NAME, Start::from(land.spawn()).to_bytes())?;
    let pool = options.pool()?;
    Editor::open(land.clone(), Some(save), &pool)?.flush()?;

    let ([columns, rows], spacing, heights) = (land.size(), land.spacing(), land.heights());
    if report.guessed_spacing {
        eprintln!("note: the file does not give its scale in full; set it with --spacing");
    }
    files::print(&format!(
        "samples: {columns} × {rows}, of which {} were void and are filled\n\
         spacing: {} blocks along x, {} along z\n\
         heights: {:.1} to {:.1} m",
        report.voids,
        spacing.x,
        spacing.y,
        heights.start(),
        heights.end(),
    ))
}
