//! Turns a file into [`Data`]. None of this is part of the world format: its result is stored.

mod chunks;
mod geo;
mod hgt;
mod lzw;
mod pixels;
mod png;
mod tiff;

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::ops::RangeInclusive;
use std::path::Path;

use super::data::{Data, HEIGHTS, check_spacing, count_samples};
use super::raster::Raster;
use super::{Elevation, Error};
use crate::ImportError;
use geo::Place;
pub use pixels::ElevationEncoding;

/// The spacing of map tiles, which do not state theirs: that of the data behind most of them.
const TILE_SPACING: f64 = 30.0;

/// Reads elevation data, with the settings that a file may lack.
///
/// | File | Read as |
/// |---|---|
/// | SRTM, named `.hgt` | 1201², 3601², 1801 × 3601 or 7201² samples; the name gives the latitude |
/// | TIFF, GeoTIFF, BigTIFF | the first band of the first image, or its colours by the [`ElevationEncoding`] |
/// | PNG | grey levels, or colours by the [`ElevationEncoding`] |
///
/// Voids are filled from the land around them. They are the file's no-data value, transparent
/// pixels, NaN, heights of −32,767 or below, and those of 10³⁰ or above.
///
/// ```no_run
/// use farvox::{Save, World};
/// use farvox_worldgen::ElevationReader;
///
/// let pool = farvox::jobs::Pool::builder().build()?;
/// let land = ElevationReader::new().read("N44W072.hgt")?;
/// let mut save = Save::create("white-mountains.farvox")?;
/// land.store(&mut save)?; // Next time: `Elevation::load(&Save::open(..)?)`.
/// let world = World::builder(land).save(save).build(&pool)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct ElevationReader {
    spacing: Option<f64>,
    encoding: Option<ElevationEncoding>,
    range: Option<RangeInclusive<f64>>,
    snow_line: Option<f64>,
    void_height: Option<f64>,
}

/// What an [`ElevationReader`] had to make up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ElevationReport {
    /// The samples that had no height, and were filled.
    pub voids: usize,
    /// Whether neither the file nor the settings gave the spacing in full.
    pub guessed_spacing: bool,
}

impl ElevationReader {
    /// A reader that takes everything from the file.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the blocks between samples along both axes, from 0.001 to 10,000,000.
    ///
    /// The default is the file's, in metres at its middle latitude. Where it has none, the default
    /// is 30 for the two encodings of map tiles, and otherwise 1.
    pub fn with_spacing(self, blocks: f64) -> Self {
        Self { spacing: Some(blocks), ..self }
    }

    /// Sets how a picture encodes heights. A colour picture needs this.
    pub fn with_encoding(self, encoding: ElevationEncoding) -> Self {
        Self { encoding: Some(encoding), ..self }
    }

    /// Sets the heights of black and of white, for grey pictures of unsigned integers. By default
    /// a grey level is a height in metres.
    pub fn with_range(self, metres: RangeInclusive<f64>) -> Self {
        Self { range: Some(metres), ..self }
    }

    /// Sets the height from which snow lies. Woods end about a sixth below it. The default follows
    /// the latitude, but comes down by up to half to reach the highest summits.
    pub fn with_snow_line(self, metres: f64) -> Self {
        Self { snow_line: Some(metres), ..self }
    }

    /// Gives every void this height, in place of one from the land around it. That suits files
    /// that mark the sea as having no data.
    pub fn with_void_height(self, metres: f64) -> Self {
        Self { void_height: Some(metres), ..self }
    }

    /// Reads the file at `path`.
    ///
    /// # Errors
    /// By [`ImportErrorKind`](crate::ImportErrorKind):
    /// - `Io`, `WrongFormat`, `Damaged`: the file cannot be read.
    /// - `TooLarge`: it has over 2²⁷ samples, or one outside −20,000 to 100,000 m.
    /// - `Empty`: every sample is void.
    /// - `Ambiguous`: it is in colour, and no encoding is set.
    /// - `BadSetting`: a setting is out of range, or does not apply to the file.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Elevation, ImportError> {
        Ok(self.read_with_report(path)?.0)
    }

    /// Reads the file at `path`, and says what had to be made up.
    ///
    /// # Errors
    /// Those of [`read`](Self::read).
    pub fn read_with_report(
        &self,
        path: impl AsRef<Path>,
    ) -> Result<(Elevation, ElevationReport), ImportError> {
        self.read_file(path.as_ref()).map_err(|error| error.of(path))
    }

    fn read_file(&self, path: &Path) -> Result<(Elevation, ElevationReport), Error> {
        // Asked before opening, which would wait for ever on a pipe.
        let about = fs::metadata(path)?;
        if !about.is_file() {
            return Err(Error::Unsupported("a folder or a device; name one file".into()));
        }
        let (mut file, len) = (BufReader::new(File::open(path)?), about.len());
        let is_hgt = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("hgt"));
        let (raster, place) = match file.fill_buf()? {
            [0x89, b'P', b'N', b'G', ..] => (png::read(file, len, self)?, Place::default()),
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => {
                tiff::read(file, len, self)?
            }
            _ if is_hgt => hgt::read(file, len, path, self)?,
            _ => return Err(Error::UnknownFormat),
        };
        self.finish(raster, place)
    }

    /// Takes heights in metres from memory, row after row. The encoding and the range play no part.
    ///
    /// # Errors
    /// As for [`read`](Self::read). Heights that do not make whole rows are a `BadSetting`.
    pub fn read_samples(
        &self,
        columns: usize,
        heights: Vec<f32>,
    ) -> Result<Elevation, ImportError> {
        let len = heights.len();
        if len == 0 || !len.is_multiple_of(columns) {
            return Err(
                Error::BadSetting(format!("{len} heights do not make rows of {columns}")).of("")
            );
        }
        let raster = Raster { columns, values: heights };
        let made = count_samples(columns, len / columns)
            .and_then(|_| Self { encoding: None, ..self.clone() }.finish(raster, Place::default()));
        Ok(made.map_err(|error| error.of(""))?.0)
    }

    fn finish(
        &self,
        mut heights: Raster,
        place: Place,
    ) -> Result<(Elevation, ElevationReport), Error> {
        let is_tile = matches!(
            self.encoding,
            Some(ElevationEncoding::TerrainRgb | ElevationEncoding::Terrarium)
        );
        let usual = [if is_tile { TILE_SPACING } else { 1.0 }; 2];
        let spacing = self.spacing.map(|blocks| [blocks; 2]).or(place.spacing).unwrap_or(usual);
        check_spacing(spacing, heights.size()).map_err(Error::BadSetting)?;
        let snow_line = checked_height("snow line", self.snow_line)?;
        let void_height = checked_height("height of voids", self.void_height)?;

        let highest = mark_voids(&mut heights)?;
        let mut level_voids = 0;
        if let Some(height) = void_height {
            for void in heights.values.iter_mut().filter(|value| value.is_nan()) {
                (*void, level_voids) = (height + 0.0, level_voids + 1);
            }
        }
        let was_whole = heights.is_whole();
        let voids = heights.fill_voids();
        if voids > 0 {
            let (low, high) = HEIGHTS.into_inner();
            // Whole metres take half the room in the saved world.
            let tidy = |h: f32| if was_whole { crate::math::round(h) as f32 } else { h };
            heights.values.iter_mut().for_each(|h| *h = tidy(*h).clamp(low, high));
        }
        let rows = heights.rows();
        let snow = |row: usize| snow_line.unwrap_or_else(|| place.snow_line(row, rows, highest));
        let data = Data { heights, spacing, snow_lines: (0..rows).map(snow).collect() };
        let checksum = crc32fast::hash(&data.to_bytes());
        let guessed_spacing = self.spacing.is_none() && !place.is_measured;
        Ok((
            Elevation::new(data, checksum),
            ElevationReport { voids: voids + level_voids, guessed_spacing },
        ))
    }
}

fn checked_height(setting: &str, metres: Option<f64>) -> Result<Option<f32>, Error> {
    let (low, high) = HEIGHTS.into_inner();
    match metres.map(|metres| metres as f32) {
        Some(height) if !HEIGHTS.contains(&height) => Err(Error::BadSetting(format!(
            "the {setting} is {height}; choose one from {low} to {high}"
        ))),
        height => Ok(height),
    }
}

/// Makes NaN of the values that stand for a void without saying so. Returns the highest other one.
fn mark_voids(heights: &mut Raster) -> Result<f32, Error> {
    for height in &mut heights.values {
        // Adding 0 makes −0 into 0, which is how it comes back from a saved world.
        *height = if *height <= -32_767.0 || *height >= 1e30 { f32::NAN } else { *height + 0.0 };
    }
    let range = heights.range();
    if range.is_empty() {
        return Err(Error::AllVoid);
    }
    if let Some(&height) = [range.start(), range.end()].into_iter().find(|h| !HEIGHTS.contains(h)) {
        let i = heights.values.iter().position(|&value| value == height).unwrap_or_default();
        let (column, row) = (i % heights.columns, i / heights.columns);
        return Err(Error::HeightOutOfRange { column, row, height });
    }
    Ok(*range.end())
}

/// An empty raster with room for `columns` × `rows` samples. Memory is touched only as they come.
fn reserve(columns: usize, rows: usize) -> Result<Raster, Error> {
    let mut values = Vec::new();
    let room = values.try_reserve_exact(count_samples(columns, rows)?);
    room.map_err(|_| Error::Io(std::io::ErrorKind::OutOfMemory.into()))?;
    Ok(Raster { columns, values })
}
