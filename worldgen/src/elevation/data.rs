//! The samples and their settings, as a saved world holds them. `docs/world-format.md` has the layout.

use std::ops::RangeInclusive;

use farvox::{Save, WORLD_LIMIT};

use super::Error;
use super::page::Paging;
use super::paged::Paged;
use super::raster::Raster;

pub(super) const MOST_SAMPLES: usize = 1 << 27;
/// In metres.
pub(super) const HEIGHTS: RangeInclusive<f32> = -20_000.0..=100_000.0;
/// In blocks.
const SPACINGS: RangeInclusive<f64> = 0.001..=1e7;

/// Columns, rows, bytes in a sample, and the two spacings.
const HEADER: usize = 3 * 4 + 2 * 8;
/// In place of the bytes in a sample: the samples are in pages.
const PAGED: usize = 0;

/// Everything is within its limits, and nothing is void.
pub(super) struct Data {
    pub heights: Heights,
    /// Along x and along z.
    pub spacing: [f64; 2],
    /// For each row, the height from which snow lies.
    pub snow_lines: Vec<f32>,
}

pub(super) enum Heights {
    /// Those of one file: version 1 of the generator.
    Held(Raster),
    /// Those of several tiles: version 2.
    Paged(Paged),
}

impl Heights {
    pub fn size(&self) -> [usize; 2] {
        match self {
            Self::Held(raster) => raster.size(),
            Self::Paged(paged) => paged.paging.0,
        }
    }

    pub fn range(&self) -> RangeInclusive<f32> {
        match self {
            Self::Held(raster) => raster.range(),
            Self::Paged(paged) => paged.summary.range.clone(),
        }
    }

    /// The column and the row of the first of the highest samples.
    pub fn summit(&self) -> [usize; 2] {
        match self {
            Self::Held(raster) => raster.position(*raster.range().end()),
            Self::Paged(paged) => paged.summary.summit,
        }
    }

    /// The most that the land stands above or below the sea along its edge.
    pub fn rim(&self) -> f32 {
        match self {
            Self::Held(raster) => raster.rim([[true; 2]; 2]),
            Self::Paged(paged) => paged.summary.rim,
        }
    }
}

/// The number of samples in a raster that a header describes.
pub(super) fn count_samples(columns: usize, rows: usize) -> Result<usize, Error> {
    match columns.checked_mul(rows) {
        Some(0) => Err(Error::Damaged("there are no samples".into())),
        Some(samples @ ..=MOST_SAMPLES) => Ok(samples),
        _ => Err(Error::TooLarge { columns, rows }),
    }
}

/// Says what is wrong with samples that lie `spacing` apart.
pub(super) fn check_spacing(spacing: [f64; 2], size: [usize; 2]) -> Result<(), String> {
    for (spacing, len) in spacing.into_iter().zip(size) {
        let most = SPACINGS.end().min(f64::from(WORLD_LIMIT) / (len - 1) as f64).floor();
        if !(*SPACINGS.start()..=most).contains(&spacing) {
            let least = SPACINGS.start();
            return Err(format!("the spacing is {spacing}; choose one from {least} to {most}"));
        }
    }
    Ok(())
}

pub(super) fn damaged(flaw: &str) -> Error {
    Error::Damaged(format!("in the stored elevation data, {flaw}"))
}

pub(super) fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&four| f32::from_le_bytes(four)).collect()
}

pub(super) fn are_heights(list: impl IntoIterator<Item = f32>) -> bool {
    list.into_iter().fold(true, |all, h| all & (h >= *HEIGHTS.start()) & (h <= *HEIGHTS.end()))
}

impl Data {
    /// The version of the generator. In each, the same samples give the same voxels for ever,
    /// since saved worlds lie on them.
    pub fn version(&self) -> u32 {
        match self.heights {
            Heights::Held(_) => 1,
            Heights::Paged(_) => 2,
        }
    }

    /// All but any pages.
    pub fn to_bytes(&self) -> Vec<u8> {
        let [columns, rows] = self.heights.size();
        let width = match &self.heights {
            Heights::Held(raster) if raster.is_whole() => 2,
            Heights::Held(_) => 4,
            Heights::Paged(_) => PAGED,
        };
        let mut bytes = Vec::with_capacity(HEADER + 4 * rows + width * columns * rows);
        bytes.extend([columns, rows, width].into_iter().flat_map(|n| (n as u32).to_le_bytes()));
        bytes.extend(self.spacing.into_iter().flat_map(f64::to_le_bytes));
        bytes.extend(self.snow_lines.iter().flat_map(|line| line.to_le_bytes()));
        match &self.heights {
            Heights::Held(Raster { values, .. }) if width == 2 => {
                bytes.extend(values.iter().flat_map(|&height| (height as i16).to_le_bytes()));
            }
            Heights::Held(Raster { values, .. }) => {
                bytes.extend(values.iter().flat_map(|height| height.to_le_bytes()));
            }
            Heights::Paged(paged) => paged.write_index(&mut bytes),
        }
        bytes
    }

    /// `save` has any pages.
    pub fn from_bytes(bytes: &[u8], save: &Save) -> Result<Self, Error> {
        let (header, body) =
            bytes.split_first_chunk::<HEADER>().ok_or_else(|| damaged("the header is short"))?;
        let [columns, rows, width] =
            [0, 1, 2].map(|n| u32::from_le_bytes(header.as_chunks().0[n]) as usize);
        let spacing = [0, 1].map(|n| f64::from_le_bytes(header[12..].as_chunks().0[n]));
        let wrong_length = || damaged("the length does not fit the size");
        let (snow_lines, samples) =
            body.split_at_checked(rows.saturating_mul(4)).ok_or_else(wrong_length)?;
        let out_of_range = || damaged("a height is out of range");

        let heights = if width == PAGED {
            Heights::Paged(Paged::open(Paging([columns, rows]), samples, save)?)
        } else {
            let count = count_samples(columns, rows).map_err(|_| damaged("the size is wrong"))?;
            let whole = |&two: &[u8; 2]| f32::from(i16::from_le_bytes(two));
            let values = match width {
                2 if samples.len() == 2 * count => {
                    samples.as_chunks().0.iter().map(whole).collect()
                }
                4 if samples.len() == 4 * count => floats(samples),
                _ => return Err(wrong_length()),
            };
            if !are_heights(values.iter().copied()) {
                return Err(out_of_range());
            }
            Heights::Held(Raster { columns, values })
        };
        check_spacing(spacing, [columns, rows]).map_err(|_| damaged("the spacing is wrong"))?;
        let snow_lines = floats(snow_lines);
        if !are_heights(snow_lines.iter().copied()) {
            return Err(out_of_range());
        }
        Ok(Self { heights, spacing, snow_lines })
    }
}
