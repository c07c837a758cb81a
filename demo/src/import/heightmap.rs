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
        let reader = ElevationReader::new()
            .with_big_endian(self.big_endian)
            .with_flipped_rows(self.flip_rows);
        let reader = self.columns.into_iter().fold(reader, ElevationReader::with_columns);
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
    let read = heightmap.reader().read_tiles(&heightmap.sources);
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
    if heightmap.range.is_none() && *heights.start() >= 0.0 && *heights.end() <= 1.0 {
        log!("note: all heights are from 0 to 1; if they are not metres, give --range LOW,HIGH");
    }
    if heightmap.range.is_none() && *heights.end() > 9000.0 {
        log!("note: this is higher than any land on Earth; it may need --range, or --big-endian");
    }
    if report.tiles > 1 || report.other_files > 0 {
        let sea = 100.0 * report.uncovered as f64 / (columns * rows) as f64;
        files::print(&format!(
            "tiles: {}; {sea:.1}% of the area has none and is sea; other files passed over: {}",
            report.tiles, report.other_files
        ))?;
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
