//! TIFF and GeoTIFF, a strip or a tile at a time.

use std::io::{Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};

use tiff::decoder::Decoder;
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::chunks::{Layout, failure, limits, numbers, sample};
use super::geo::{GeoTags, Place};
use super::pixels::{Channels, Formula};
use super::sources::Source;
use super::{ElevationReader, mask, reserve};
use crate::elevation::Error;
use crate::elevation::data::count_samples;
use crate::elevation::raster::Raster;

/// GDAL's XML, which holds a band's scale, offset and unit.
const GDAL_METADATA: Tag = Tag::Unknown(42112);

pub(super) fn read(source: Source, reader: &ElevationReader) -> Result<(Raster, Place), Error> {
    // Where overflow is checked, the decoder panics at some absurd sizes before they can be seen.
    catch_unwind(AssertUnwindSafe(|| decode(source, reader)))
        .unwrap_or_else(|_| Err(Error::Damaged("its sizes contradict each other".into())))
}

fn decode(mut source: Source, reader: &ElevationReader) -> Result<(Raster, Place), Error> {
    let (mask, notes) = (source.sidecar("msk")?, source.sidecar("aux.xml")?);
    let mut tiff = Decoder::new(source.bytes).map_err(failure)?.with_limits(limits());
    let (columns, rows) = tiff.dimensions().map_err(failure)?;
    let (columns, rows) = (columns as usize, rows as usize);
    count_samples(columns, rows)?;

    let geo = geo_tags(&mut tiff).map_err(failure)?;
    let noted = |name| noted(notes.as_deref()?, name);
    let no_data = noted("NoDataValue");
    let no_data = no_data.or(text(&mut tiff, Tag::GdalNodata).trim().parse().ok());
    let no_data = no_data.map(|value| value as f32);
    let scale = geo.scale([noted("Scale"), noted("Offset")]);
    let formula = Formula::new(reader, channels(&mut tiff, scale)?)?;
    let layout = Layout::new(&mut tiff, source.len, [columns, rows])?;
    let mut raster = reserve(columns, rows)?;

    let (width, height) = tiff.chunk_dimensions();
    let (width, height) = (width as usize, height as usize);
    let corners =
        (0..rows).step_by(height).flat_map(|z| (0..columns).step_by(width).map(move |x| (x, z)));
    for (chunk, (x, z)) in (0..).zip(corners) {
        let (width, end) = (width.min(columns - x), rows.min(z + height));
        let bands = (0..formula.channels()).chain(layout.alpha);
        let planes = layout.read(&mut tiff, chunk, bands, [width, end - z])?;
        raster.values.resize(end * columns, if no_data.is_some() { f32::NAN } else { 0.0 });
        let Some(planes) = planes else { continue };
        let value = |pixel: usize, n: usize, band: usize| match layout.plane {
            Some(_) => sample(&planes[n], pixel),
            None => sample(&planes[0], pixel * layout.stride + band),
        };
        for (row, heights) in raster.values[z * columns..].chunks_exact_mut(columns).enumerate() {
            for (pixel, height) in (row * width..).zip(&mut heights[x..x + width]) {
                let used = formula.channels();
                // The text of a float's no-data value is often rounded, so compare as a float.
                let is_void = (0..used).all(|n| Some(value(pixel, n, n) as f32) == no_data)
                    || layout.alpha.is_some_and(|band| value(pixel, used, band) == 0.0);
                *height = if is_void { f32::NAN } else { formula.height(|n| value(pixel, n, n)) };
            }
        }
    }
    if !mask::apply_own(&mut tiff, &mut raster)?
        && let Some(bytes) = mask
    {
        mask::apply_file(&bytes, &mut raster)?;
    }
    formula.stretch(&mut raster)?;
    let (place, flips) =
        geo.place([columns, rows]).unwrap_or_else(|| (Place::default(), orientation(&mut tiff)));
    raster.flip(flips);
    Ok((raster, place))
}

/// A number of the first band in the `.aux.xml` file that GDAL writes beside one it cannot change.
fn noted(xml: &[u8], name: &str) -> Option<f64> {
    let xml = String::from_utf8_lossy(xml);
    let band = xml.split("<PAMRasterBand band=\"1\"").nth(1)?.split("</PAMRasterBand>").next()?;
    band.split(&format!("<{name}")).nth(1)?.split(['>', '<']).nth(1)?.trim().parse().ok()
}

/// Whether a plain TIFF says that its columns and its rows are stored in reverse.
fn orientation(tiff: &mut Decoder<impl Read + Seek>) -> [bool; 2] {
    let corner = tiff.find_tag_unsigned::<u16>(Tag::Orientation).unwrap_or_default();
    [matches!(corner, Some(2 | 3)), matches!(corner, Some(3 | 4))]
}

fn channels(tiff: &mut Decoder<impl Read + Seek>, scale: [f64; 2]) -> Result<Channels, Error> {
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
    Ok(Channels { is_colour, white, is_float: format == 3, scale })
}

fn geo_tags(tiff: &mut Decoder<impl Read + Seek>) -> Result<GeoTags, TiffError> {
    let mut doubles = |tag| tiff.find_tag(tag)?.map_or(Ok(Vec::new()), |tag| tag.into_f64_vec());
    Ok(GeoTags {
        pixel_scale: doubles(Tag::ModelPixelScaleTag)?,
        tie_point: doubles(Tag::ModelTiepointTag)?,
        transformation: doubles(Tag::ModelTransformationTag)?,
        keys: tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default(),
        names: text(tiff, Tag::GeoAsciiParamsTag),
        metadata: text(tiff, GDAL_METADATA),
    })
}

/// The first 64 KiB of the text of `tag`, in whatever encoding; empty if it is not there.
fn text(tiff: &mut Decoder<impl Read + Seek>, tag: Tag) -> String {
    let mut tags = tiff.image_ifd();
    let mut bytes =
        vec![0; tags.find_entry(tag).map_or(0, |entry| entry.count().min(1 << 16)) as usize];
    if tags.find_tag_bytes(tag, &mut bytes, 0).is_err() {
        return String::new();
    }
    String::from_utf8_lossy(&bytes).replace('\0', "")
}
