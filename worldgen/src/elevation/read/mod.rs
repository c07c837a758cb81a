//! Turns files into [`Data`]. None of this is part of the world format: its result is stored.

mod asc;
mod chunks;
mod geo;
mod hgt;
mod lzw;
mod mask;
mod mosaic;
mod pixels;
mod png;
mod raw;
mod sources;
mod tiff;
mod tile;

use std::io::BufRead;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::data::{Data, HEIGHTS, Heights, check_spacing, count_samples};
use super::raster::{Raster, is_void};
use super::{Elevation, Error};
use crate::ImportError;
use geo::Place;
pub use pixels::ElevationEncoding;
use sources::{Search, Source};
use tile::{Layout, Tile};

/// The most tiles of one world, and the most samples that they hold, overlaps included.
const MOST_TILES: usize = 4096;
const MOST_TILE_SAMPLES: u64 = 1 << 31;
/// The spacing of map tiles, which do not state theirs: that of the data behind most of them.
const TILE_SPACING: f64 = 30.0;

/// Reads elevation data, with the settings that a file may lack.
///
/// | File | Read as |
/// |---|---|
/// | SRTM, named `.hgt` | 1201², 3601², 1801 × 3601 or 7201² samples; the name gives the latitude |
/// | TIFF, GeoTIFF, BigTIFF | the first band of the first image, or its colours by the [`ElevationEncoding`] |
/// | ESRI ASCII grid, `.asc` | metres; a `.prj` file beside it gives the units of its cells |
/// | PNG | grey levels, or colours by the [`ElevationEncoding`] |
/// | named `.r16` or `.raw`; `.r32` | a square of unsigned 16-bit grey levels; of floats |
/// | zip, gzip, a folder | the files of these kinds in it, as [tiles](Self::read_tiles) |
///
/// Voids are filled from the land around them. They are the file's no-data value, masked and
/// transparent pixels, NaN, heights of −32,767 or below, and those of 10³⁰ or above.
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
    columns: Option<usize>,
    is_big_endian: bool,
    flips_rows: bool,
}

/// What an [`ElevationReader`] had to make up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ElevationReport {
    /// The samples that had no height, and were filled.
    pub voids: usize,
    /// Whether neither the file nor the settings gave the spacing in full.
    pub guessed_spacing: bool,
    /// The files whose heights were used. Copies of one count once.
    pub tiles: usize,
    /// The samples that no tile covers, which are sea.
    pub uncovered: usize,
    /// The other files in the folders and archives, hidden ones apart.
    pub other_files: usize,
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

    /// Sets the heights of black and of white, for grey pictures of unsigned integers or of floats
    /// from 0 to 1. By default a grey level is a height in metres.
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

    /// Sets the samples in a row of a `.r16`, `.r32` or `.raw` file. By default it is a square.
    pub fn with_columns(self, columns: usize) -> Self {
        Self { columns: Some(columns), ..self }
    }

    /// Sets whether a `.r16`, `.r32` or `.raw` file has its high bytes first, which some programs
    /// call Mac order. By default they are last.
    pub fn with_big_endian(self, is_big_endian: bool) -> Self {
        Self { is_big_endian, ..self }
    }

    /// Sets whether to reverse the rows of each file, for one that starts in the south and does not
    /// say so. A TIFF that says so is put right without this.
    pub fn with_flipped_rows(self, flips_rows: bool) -> Self {
        Self { flips_rows, ..self }
    }

    /// Reads the file, the archive or the folder at `path`.
    ///
    /// # Errors
    /// By [`ImportErrorKind`](crate::ImportErrorKind):
    /// - `Io`, `WrongFormat`, `Damaged`: the file cannot be read.
    /// - `TooLarge`: it has over 2²⁷ samples, or one outside −20,000 to 100,000 m, or an archive
    ///   unpacks to a file of over 1 GiB. Several tiles have [limits](Self::read_tiles) too.
    /// - `Empty`: every sample is void.
    /// - `Ambiguous`: it is in colour, and no encoding is set.
    /// - `BadSetting`: a setting is out of range, or does not apply to the file.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Elevation, ImportError> {
        Ok(self.read_with_report(path)?.0)
    }

    /// Reads what is at `path`, and says what had to be made up.
    ///
    /// # Errors
    /// Those of [`read`](Self::read).
    pub fn read_with_report(
        &self,
        path: impl AsRef<Path>,
    ) -> Result<(Elevation, ElevationReport), ImportError> {
        self.read_tiles([path])
    }

    /// Joins the files at `paths`, and those in any folders and archives there, into one land.
    ///
    /// Each tile lies where its name or its header says, and the north-western sample of them all is
    /// at 0, 0. Coarser tiles are resampled to the finest. Where there is no tile there is sea.
    ///
    /// ```no_run
    /// let reader = farvox_worldgen::ElevationReader::new();
    /// let (land, report) = reader.read_tiles(["N44W072.hgt.zip", "N44W071.hgt.gz", "more"])?;
    /// println!("{} tiles make {:?} samples", report.tiles, land.size());
    /// # Ok::<(), farvox_worldgen::ImportError>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`read`](Self::read) for each file, and:
    /// - `WrongFormat`: a path holds no heights, a tile does not say where it lies, or two are in
    ///   different projections or give different heights for just the same area.
    /// - `TooLarge`: there are over 4,096 tiles, or they span more samples than 32,768².
    /// - `Empty`: there are no paths.
    pub fn read_tiles(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<(Elevation, ElevationReport), ImportError> {
        self.read_paths(&Vec::from_iter(paths.into_iter().map(|path| path.as_ref().to_owned())))
    }

    fn read_paths(&self, paths: &[PathBuf]) -> Result<(Elevation, ElevationReport), ImportError> {
        // A file is packed as a tile only once a second one has come.
        let (mut lone, mut tiles) = (None::<(PathBuf, Raster, Place)>, Vec::new());
        let (files, mut samples, mut highest) = (std::cell::Cell::new(0), 0, f32::NEG_INFINITY);
        let mut found = |source: Source| {
            if let Some((label, raster, place)) = lone.take() {
                tiles.push(Tile::new(label, &raster, place)?);
            }
            let label = source.label.clone();
            let (mut raster, place) = self.decode(source)?;
            highest = highest.max(mark_voids(&mut raster)?);
            files.set(files.get() + 1);
            samples += raster.values.len() as u64;
            if files.get() > MOST_TILES || samples > MOST_TILE_SAMPLES {
                return Err(Error::PastLimit(format!(
                    "there are over {MOST_TILES} tiles, or over {MOST_TILE_SAMPLES} samples in them"
                )));
            }
            match files.get() {
                1 => lone = Some((label, raster, place)),
                _ => tiles.push(Tile::new(label, &raster, place)?),
            }
            Ok(())
        };
        let mut search = Search::new(&mut found);
        for path in paths {
            let before = files.get();
            search.path(path)?;
            if files.get() == before {
                return Err(Error::NoFiles.of(path));
            }
        }
        let other_files = search.passed_over;
        let (land, report) = match lone {
            Some((label, raster, place)) => {
                self.finish(raster, &place, highest).map_err(|error| error.of(label))?
            }
            None if tiles.is_empty() => return Err(Error::AllVoid.of("")),
            None => self.join(&Layout::new(tiles)?, highest).map_err(|error| error.of(""))?,
        };
        Ok((land, ElevationReport { other_files, ..report }))
    }

    fn decode(&self, mut source: Source) -> Result<(Raster, Place), Error> {
        let [is_hgt, is_asc] = ["hgt", "asc"].map(|ending| source.ends_in(ending));
        let raw_width = raw::sample_bytes(&source);
        let world_file = source.sibling(if source.ends_in("png") { "pgw" } else { "tfw" })?;
        let start = source.bytes.fill_buf()?;
        let (mut raster, place) = match (raw_width, start) {
            (None, _) if self.columns.is_some() || self.is_big_endian => {
                let reason = "the columns and the byte order apply only to .r16, .r32 and .raw";
                return Err(Error::BadSetting(reason.into()));
            }
            (_, [0x89, b'P', b'N', b'G', ..]) => {
                (png::read(source.bytes, source.len, self)?, Place::default())
            }
            (_, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]) => {
                tiff::read(source, self)?
            }
            (Some(width), _) => (raw::read(source, width, self)?, Place::default()),
            _ if is_hgt => hgt::read(source, self)?,
            _ if is_asc || asc::begins(start) => asc::read(source, self)?,
            _ => return Err(Error::UnknownFormat),
        };
        let world_file = world_file.filter(|_| place.spacing.is_none());
        let is_mirrored = world_file.is_some_and(|text| geo::starts_in_the_south(&text));
        raster.flip([false, self.flips_rows || is_mirrored]);
        Ok((raster, place))
    }

    /// Takes heights in metres from memory, row after row. The settings that describe a file play
    /// no part: the encoding, the range, and the order of bytes and rows.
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
        let mut raster = Raster { columns, values: heights };
        let made = count_samples(columns, len / columns).and_then(|_| {
            let highest = mark_voids(&mut raster)?;
            Self { encoding: None, ..self.clone() }.finish(raster, &Place::default(), highest)
        });
        Ok(made.map_err(|error| error.of(""))?.0)
    }

    /// The land of one raster, whose voids are marked.
    fn finish(
        &self,
        mut raster: Raster,
        place: &Place,
        highest: f32,
    ) -> Result<(Elevation, ElevationReport), Error> {
        let (spacing, snow_lines) = self.spacing_and_snow(raster.size(), place, highest)?;
        let level_voids = self.void_height()?.map_or(0, |height| raster.level_voids(height));
        let was_whole = raster.is_whole();
        let voids = raster.fill_voids();
        if voids > 0 {
            raster.tidy(was_whole);
        }
        let report = ElevationReport { voids: voids + level_voids, ..self.report(place) };
        Ok((land(Data { heights: Heights::Held(raster), spacing, snow_lines }), report))
    }

    fn join(&self, layout: &Layout, highest: f32) -> Result<(Elevation, ElevationReport), Error> {
        let (spacing, snow_lines) =
            self.spacing_and_snow(layout.paging.0, &layout.place, highest)?;
        let mosaic::Mosaic { heights, voids, uncovered } =
            mosaic::join(layout, self.void_height()?)?;
        let tiles = layout.tiles.len();
        let report = ElevationReport { voids, tiles, uncovered, ..self.report(&layout.place) };
        Ok((land(Data { heights: Heights::Paged(heights), spacing, snow_lines }), report))
    }

    /// The spacing and the snow lines of `size` samples, whose top is at `highest`.
    fn spacing_and_snow(
        &self,
        size: [usize; 2],
        place: &Place,
        highest: f32,
    ) -> Result<([f64; 2], Vec<f32>), Error> {
        let is_map_tile = matches!(
            self.encoding,
            Some(ElevationEncoding::TerrainRgb | ElevationEncoding::Terrarium)
        );
        let usual = [if is_map_tile { TILE_SPACING } else { 1.0 }; 2];
        let spacing = self.spacing.map(|blocks| [blocks; 2]).or(place.spacing).unwrap_or(usual);
        check_spacing(spacing, size).map_err(Error::BadSetting)?;
        let snow_line = checked_height("snow line", self.snow_line)?;
        if !highest.is_finite() {
            return Err(Error::AllVoid);
        }
        let snow = |row| snow_line.unwrap_or_else(|| place.snow_line(row, size[1], highest));
        Ok((spacing, (0..size[1]).map(snow).collect()))
    }

    fn void_height(&self) -> Result<Option<f32>, Error> {
        checked_height("height of voids", self.void_height)
    }

    /// The report on one file with no voids.
    fn report(&self, place: &Place) -> ElevationReport {
        let guessed_spacing = self.spacing.is_none() && !place.is_measured;
        ElevationReport { voids: 0, guessed_spacing, tiles: 1, uncovered: 0, other_files: 0 }
    }
}

fn land(data: Data) -> Elevation {
    let checksum = crc32fast::hash(&data.to_bytes());
    Elevation::new(data, checksum)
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

/// Makes NaN of the values that stand for a void without saying so. Returns the highest other one,
/// or −∞ if there is none.
fn mark_voids(heights: &mut Raster) -> Result<f32, Error> {
    for height in &mut heights.values {
        // Adding 0 makes −0 into 0, which is how it comes back from a saved world.
        *height = if is_void(*height) { f32::NAN } else { *height + 0.0 };
    }
    let range = heights.range();
    if range.is_empty() {
        return Ok(f32::NEG_INFINITY);
    }
    if let Some(&height) = [range.start(), range.end()].into_iter().find(|h| !HEIGHTS.contains(h)) {
        let [column, row] = heights.position(height);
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
