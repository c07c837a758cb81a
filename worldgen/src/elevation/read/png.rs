//! PNG heightmaps.

use std::io::{BufRead, Seek};

use png::{BitDepth, ColorType, DecodingError, Transformations};

use super::pixels::{Channels, Formula};
use super::{ElevationReader, reserve};
use crate::elevation::Error;
use crate::elevation::data::count_samples;
use crate::elevation::raster::Raster;

/// Deflate cannot pack more bytes than this into one.
const DENSEST: u64 = 1032;

pub(super) fn read(
    file: impl BufRead + Seek,
    len: u64,
    reader: &ElevationReader,
) -> Result<Raster, Error> {
    let mut decoder = png::Decoder::new(file);
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(failure)?;
    let (columns, rows) = (header.width as usize, header.height as usize);
    let bits = count_samples(columns, rows)? as u64 * header.bits_per_pixel() as u64;
    if bits / 8 > len * DENSEST {
        return Err(Error::Damaged(format!("{len} bytes cannot hold {columns} × {rows} pixels")));
    }

    let mut png = decoder.read_info().map_err(failure)?;
    let is_colour = match (png.info().color_type, &png.info().palette) {
        (ColorType::Grayscale | ColorType::GrayscaleAlpha, _) => false,
        (ColorType::Indexed, Some(palette)) if reader.encoding.is_none() => {
            palette.as_chunks().0.iter().any(|[red, green, blue]| red != green || red != blue)
        }
        _ => true,
    };
    let (kind, depth) = png.output_color_type();
    let (width, white) = if depth == BitDepth::Sixteen { (2, 65_535.0) } else { (1, 255.0) };
    let formula = Formula::new(reader, Channels { is_colour, ..Channels::grey(Some(white)) })?;

    let mut pixels = vec![0; png.output_buffer_size().ok_or(Error::TooLarge { columns, rows })?];
    let frame = png.next_frame(&mut pixels).map_err(failure)?;
    png.finish().map_err(failure)?;
    if [frame.width, frame.height].map(|len| len as usize) != [columns, rows] {
        return Err(Error::Damaged("the first frame is not the whole picture".into()));
    }
    let has_alpha = matches!(kind, ColorType::GrayscaleAlpha | ColorType::Rgba);
    let mut raster = reserve(columns, rows)?;
    raster.values.extend(pixels.chunks_exact(kind.samples() * width).map(|pixel| {
        let channel = |n: usize| match width {
            2 => f64::from(u16::from_be_bytes([pixel[2 * n], pixel[2 * n + 1]])),
            _ => f64::from(pixel[n]),
        };
        let is_void = has_alpha && channel(kind.samples() - 1) == 0.0;
        if is_void { f32::NAN } else { formula.height(channel) }
    }));
    Ok(raster)
}

fn failure(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(error) => error.into(),
        other => Error::Damaged(other.to_string()),
    }
}
