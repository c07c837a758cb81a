//! `farvox import heightmap`.

use anyhow::{Result, ensure};
use farvox::{Editor, Save};
use farvox_worldgen::{ElevationReader, ImportErrorKind};

use crate::{
    cli::{Heightmap, Options, Usage},
    files,
    start::Start,
};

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
        log!("note: the file does not give its scale in full; set it with --spacing");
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
