//! The samples and their settings, as a saved world holds them. `docs/world-format.md` has the layout.

use std::ops::RangeInclusive;

use farvox::WORLD_LIMIT;

use super::Error;
use super::raster::Raster;

pub(super) const MOST_SAMPLES: usize = 1 << 27;
/// In metres.
pub(super) const HEIGHTS: RangeInclusive<f32> = -20_000.0..=100_000.0;
/// In blocks.
const SPACINGS: RangeInclusive<f64> = 0.001..=1e7;

/// Columns, rows, bytes in a sample, and the two spacings.
const HEADER: usize = 3 * 4 + 2 * 8;

/// Everything is within its limits, and nothing is void.
pub(super) struct Data {
    pub heights: Raster,
    /// Along x and along z.
    pub spacing: [f64; 2],
    /// For each row, the height from which snow lies.
    pub snow_lines: Vec<f32>,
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

impl Data {
    pub fn to_bytes(&self) -> Vec<u8> {
        let ([columns, rows], samples) = (self.heights.size(), &self.heights.values);
        let width = if self.heights.is_whole() { 2 } else { 4 };
        let mut bytes = Vec::with_capacity(HEADER + 4 * rows + width * samples.len());
        bytes.extend([columns, rows, width].into_iter().flat_map(|n| (n as u32).to_le_bytes()));
        bytes.extend(self.spacing.into_iter().flat_map(f64::to_le_bytes));
        bytes.extend(self.snow_lines.iter().flat_map(|line| line.to_le_bytes()));
        if width == 2 {
            bytes.extend(samples.iter().flat_map(|&height| (height as i16).to_le_bytes()));
        } else {
            bytes.extend(samples.iter().flat_map(|height| height.to_le_bytes()));
        }
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let damaged = |flaw: &str| Error::Damaged(format!("in the stored elevation data, {flaw}"));
        let (header, body) =
            bytes.split_first_chunk::<HEADER>().ok_or_else(|| damaged("the header is short"))?;
        let [columns, rows, width] =
            [0, 1, 2].map(|n| u32::from_le_bytes(header.as_chunks().0[n]) as usize);
        let spacing = [0, 1].map(|n| f64::from_le_bytes(header[12..].as_chunks().0[n]));
        let count = count_samples(columns, rows).map_err(|_| damaged("the size is wrong"))?;
        if !matches!(width, 2 | 4) || body.len() != 4 * rows + width * count {
            return Err(damaged("the length does not fit the size"));
        }
        check_spacing(spacing, [columns, rows]).map_err(|_| damaged("the spacing is wrong"))?;

        let floats = |bytes: &[u8]| -> Vec<f32> {
            bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
        };
        let (snow_lines, samples) = (floats(&body[..4 * rows]), &body[4 * rows..]);
        let values = match width {
            2 => samples.as_chunks().0.iter().map(|&two| i16::from_le_bytes(two).into()).collect(),
            _ => floats(samples),
        };
        let within = |list: &[f32]| {
            list.iter().fold(true, |all, h| all & (h >= HEIGHTS.start()) & (h <= HEIGHTS.end()))
        };
        if !within(&values) || !within(&snow_lines) {
            return Err(damaged("a height is out of range"));
        }
        Ok(Self { heights: Raster { columns, values }, spacing, snow_lines })
    }
}
