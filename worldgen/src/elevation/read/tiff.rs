//! TIFF and GeoTIFF, a strip or a tile at a time.

use std::io::{Read, Seek};

use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::geo::{GeoTags, Place};
use super::pixels::{Channels, Formula};
use super::{ElevationReader, reserve};
use crate::elevation::Error;
use crate::elevation::data::{MOST_SAMPLES, count_samples};
use crate::elevation::raster::Raster;

/// The most bytes in a strip or a tile, packed or not.
const LARGEST_CHUNK: usize = 4 * MOST_SAMPLES;
/// GDAL's XML, which holds a band's scale, offset and unit.
const GDAL_METADATA: Tag = Tag::Unknown(42112);

/// How the samples lie in the chunks, which is what TIFF's strips and tiles are called here.
struct Layout {
    /// The samples of a pixel that lie together.
    stride: usize,
    /// The chunks of one band, if the bands lie apart.
    plane: Option<u32>,
    alpha: Option<usize>,
    /// Whether each chunk is in the file. GDAL leaves out those that are all void.
    present: Vec<bool>,
}

pub(super) fn read(
    file: impl Read + Seek,
    len: u64,
    reader: &ElevationReader,
) -> Result<(Raster, Place), Error> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (LARGEST_CHUNK, LARGEST_CHUNK);
    let mut tiff = Decoder::new(file).map_err(failure)?.with_limits(limits);
    let (columns, rows) = tiff.dimensions().map_err(failure)?;
    let (columns, rows) = (columns as usize, rows as usize);
    count_samples(columns, rows)?;

    let geo = geo_tags(&mut tiff).map_err(failure)?;
    let no_data = text(&mut tiff, Tag::GdalNodata).trim().parse().unwrap_or(f64::NAN);
    let formula = Formula::new(reader, channels(&mut tiff, &geo)?)?;
    let layout = Layout::new(&mut tiff, len, [columns, rows])?;
    let mut raster = reserve(columns, rows)?;

    let (width, height) = tiff.chunk_dimensions();
    let (width, height) = (width as usize, height as usize);
    let corners =
        (0..rows).step_by(height).flat_map(|z| (0..columns).step_by(width).map(move |x| (x, z)));
    for (chunk, (x, z)) in (0..).zip(corners) {
        let (width, end) = (width.min(columns - x), rows.min(z + height));
        let bands = (0..formula.channels()).chain(layout.alpha);
        let planes = layout.read(&mut tiff, chunk, bands, width * (end - z))?;
        raster.values.resize(end * columns, if no_data.is_nan() { 0.0 } else { f32::NAN });
        let Some(planes) = planes else { continue };
        let value = |pixel: usize, n: usize, band: usize| match layout.plane {
            Some(_) => sample(&planes[n], pixel),
            None => sample(&planes[0], pixel * layout.stride + band),
        };
        for (row, heights) in raster.values[z * columns..].chunks_exact_mut(columns).enumerate() {
            for (pixel, height) in (row * width..).zip(&mut heights[x..x + width]) {
                let used = formula.channels();
                // The text of a float's no-data value is often rounded, so compare as a float.
                let is_void = (0..used).all(|n| value(pixel, n, n) as f32 == no_data as f32)
                    || layout.alpha.is_some_and(|band| value(pixel, used, band) == 0.0);
                *height = if is_void { f32::NAN } else { formula.height(|n| value(pixel, n, n)) };
            }
        }
    }
    Ok((raster, geo.place([columns, rows])))
}

impl Layout {
    fn new(
        tiff: &mut Decoder<impl Read + Seek>,
        len: u64,
        [columns, rows]: [usize; 2],
    ) -> Result<Self, Error> {
        let colour = tiff.colortype().map_err(failure)?;
        let bands = numbers(tiff, Tag::SamplesPerPixel)?.first().map_or(1, |&n| n as usize);
        let is_planar = numbers(tiff, Tag::PlanarConfiguration)? == [2];
        let extras = numbers(tiff, Tag::ExtraSamples)?;
        let (width, height) = tiff.chunk_dimensions();
        let (tags, stored_rows) = match tiff.get_chunk_type() {
            ChunkType::Strip => {
                ([Tag::StripOffsets, Tag::StripByteCounts], height.min(rows as u32))
            }
            ChunkType::Tile => ([Tag::TileOffsets, Tag::TileByteCounts], height),
        };
        let pixel = if is_planar { 1 } else { bands } * usize::from(colour.bit_depth() / 8);
        if u128::from(width) * u128::from(stored_rows) * pixel as u128 > LARGEST_CHUNK as u128 {
            let what =
                format!("strips or tiles of {width} × {stored_rows}, which take over 512 MiB");
            return Err(Error::Unsupported(what));
        }
        let (offsets, lengths) = (numbers(tiff, tags[0])?, numbers(tiff, tags[1])?);
        let end = offsets.iter().zip(&lengths).map(|(at, len)| at.saturating_add(*len)).max();
        if let Some(end) = end.filter(|&end| end > len) {
            return Err(Error::Damaged(format!(
                "it has {len} bytes, but its samples end at {end}"
            )));
        }
        let chunks = columns.div_ceil(width as usize) * rows.div_ceil(height as usize);
        Ok(Self {
            stride: colour.num_samples().into(),
            plane: is_planar.then_some(chunks as u32),
            alpha: matches!(extras.first(), Some(1 | 2))
                .then(|| bands - extras.len())
                .filter(|band| (1..colour.num_samples().into()).contains(band)),
            present: lengths.iter().map(|&len| len > 0).collect(),
        })
    }

    /// The `pixels` of `chunk`: all bands together, or each of `bands` if they lie apart. `None` if
    /// the file leaves the chunk out.
    fn read(
        &self,
        tiff: &mut Decoder<impl Read + Seek>,
        chunk: u32,
        bands: impl Iterator<Item = usize>,
        pixels: usize,
    ) -> Result<Option<Vec<DecodingResult>>, Error> {
        let (chunks, samples) = match self.plane {
            Some(plane) => (bands.map(|band| chunk + plane * band as u32).collect(), pixels),
            None => (vec![chunk], pixels * self.stride),
        };
        if chunks.iter().any(|&chunk| self.present.get(chunk as usize) == Some(&false)) {
            return Ok(None);
        }
        let read = |chunk| match tiff.read_chunk(chunk).map_err(failure)? {
            decoded if try_sample(&decoded, samples - 1).is_some() => Ok(decoded),
            _ => Err(Error::Damaged(format!("strip or tile {chunk} is too short"))),
        };
        chunks.into_iter().map(read).collect::<Result<_, _>>().map(Some)
    }
}

#[inline(always)]
fn try_sample(chunk: &DecodingResult, index: usize) -> Option<f64> {
    macro_rules! any_of {
        ($($kind:ident)*) => {
            match chunk {
                $(DecodingResult::$kind(samples) => samples.get(index).map(|&n| n as f64),)*
                DecodingResult::F16(samples) => samples.get(index).map(|n| n.to_f64()),
            }
        };
    }
    any_of!(U8 U16 U32 U64 I8 I16 I32 I64 F32 F64)
}

#[inline(always)]
fn sample(chunk: &DecodingResult, index: usize) -> f64 {
    try_sample(chunk, index).unwrap_or(f64::NAN)
}

fn channels(tiff: &mut Decoder<impl Read + Seek>, geo: &GeoTags) -> Result<Channels, Error> {
    let colour = tiff.colortype().map_err(failure)?;
    let is_colour = matches!(colour, ColorType::RGB(_) | ColorType::RGBA(_));
    let is_grey = matches!(colour, ColorType::Gray(_) | ColorType::Multiband { .. });
    if !(is_colour || is_grey) || !matches!(colour.bit_depth(), 8 | 16 | 32 | 64) {
        return Err(Error::Unsupported(format!("a TIFF of {colour:?} pixels")));
    }
    // The decoder would turn such heights upside down, where other programs do not.
    if numbers(tiff, Tag::PhotometricInterpretation)? == [0] {
        return Err(Error::Unsupported("a TIFF in which white is 0".into()));
    }
    let format = numbers(tiff, Tag::SampleFormat)?.first().copied().unwrap_or(1);
    if format == 3 && colour.bit_depth() == 8 {
        return Err(Error::Unsupported("floats of 8 bits".into()));
    }
    let white = (format == 1).then(|| (u64::MAX >> (64 - colour.bit_depth())) as f64);
    Ok(Channels { is_colour, white, scale: geo.scale() })
}

fn geo_tags(tiff: &mut Decoder<impl Read + Seek>) -> Result<GeoTags, TiffError> {
    let mut doubles = |tag| tiff.find_tag(tag)?.map_or(Ok(Vec::new()), |tag| tag.into_f64_vec());
    Ok(GeoTags {
        pixel_scale: doubles(Tag::ModelPixelScaleTag)?,
        tie_point: doubles(Tag::ModelTiepointTag)?,
        transformation: doubles(Tag::ModelTransformationTag)?,
        keys: tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default(),
        metadata: text(tiff, GDAL_METADATA),
    })
}

/// The values of `tag`; none if it is not there.
fn numbers(tiff: &mut Decoder<impl Read + Seek>, tag: Tag) -> Result<Vec<u64>, Error> {
    Ok(tiff.find_tag_unsigned_vec(tag).map_err(failure)?.unwrap_or_default())
}

fn text(tiff: &mut Decoder<impl Read + Seek>, tag: Tag) -> String {
    tiff.get_tag_ascii_string(tag).unwrap_or_default()
}

fn failure(error: TiffError) -> Error {
    match error {
        TiffError::IoError(error) => error.into(),
        TiffError::UnsupportedError(what) => Error::Unsupported(format!(
            "{what}; convert it, as with `gdal_translate -co COMPRESS=DEFLATE`"
        )),
        other => Error::Damaged(other.to_string()),
    }
}
