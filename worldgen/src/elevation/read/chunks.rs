//! The chunks of a TIFF, which is what its strips and its tiles are called here.

use std::io::{Read, Seek};

use tiff::TiffError;
use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::{ByteOrder, Tag};

use super::lzw::Lzw;
use crate::elevation::Error;
use crate::elevation::data::MOST_SAMPLES;

/// The most bytes in a chunk, packed or not.
pub(super) const LARGEST_CHUNK: usize = 4 * MOST_SAMPLES;
/// A tile may be this wide, however narrow the picture is.
pub(super) const WIDEST_PADDING: usize = 1 << 16;
// Compressions.
pub(super) const NONE: u64 = 1;
pub(super) const LZW: u64 = 5;

/// How the samples lie in the chunks.
pub(super) struct Layout {
    /// The samples of a pixel that lie together, once they are read.
    pub stride: usize,
    /// The chunks of one band, if the bands lie apart.
    pub plane: Option<u32>,
    pub alpha: Option<usize>,
    /// The offset and the length of each chunk. GDAL gives no length to one that is all void.
    extents: Vec<(u64, u64)>,
    /// The bytes of a chunk's row, if they are not packed.
    plain_row: Option<u64>,
    lzw: Option<Lzw>,
}

pub(super) fn limits() -> Limits {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (LARGEST_CHUNK, LARGEST_CHUNK);
    limits
}

impl Layout {
    /// `len` is the length of the file. Its samples are of whole bytes.
    pub fn new(
        tiff: &mut Decoder<impl Read + Seek>,
        len: u64,
        [columns, rows]: [usize; 2],
    ) -> Result<Self, Error> {
        let colour = tiff.colortype().map_err(failure)?;
        let mut number = |tag| Ok::<_, Error>(numbers(tiff, tag)?.first().copied().unwrap_or(1));
        let (all_bands, compression) =
            (number(Tag::SamplesPerPixel)? as usize, number(Tag::Compression)?);
        let (is_planar, predictor) =
            (number(Tag::PlanarConfiguration)? == 2, number(Tag::Predictor)?);
        let (bands, sample) =
            (if is_planar { 1 } else { all_bands }, usize::from(colour.bit_depth() / 8));
        let (width, height) = tiff.chunk_dimensions();
        let (tags, height) = match tiff.get_chunk_type() {
            ChunkType::Strip => {
                ([Tag::StripOffsets, Tag::StripByteCounts], height.min(rows as u32))
            }
            ChunkType::Tile => ([Tag::TileOffsets, Tag::TileByteCounts], height),
        };
        let row = u64::from(width) * (bands * sample) as u64;
        if row.saturating_mul(height.into()) > LARGEST_CHUNK as u64 {
            let what = format!("strips or tiles of {width} × {height}, which take over 512 MiB");
            return Err(Error::Unsupported(what));
        }
        if width as usize > columns.max(WIDEST_PADDING) {
            return Err(Error::Unsupported(format!("tiles {width} wide, for {columns} columns")));
        }
        let extents =
            Vec::from_iter(numbers(tiff, tags[0])?.into_iter().zip(numbers(tiff, tags[1])?));
        let end = extents.iter().map(|(at, len)| at.saturating_add(*len)).max();
        if let Some(end) = end.filter(|&end| end > len) {
            return Err(Error::Damaged(format!(
                "it has {len} bytes, but its samples end at {end}"
            )));
        }
        if extents.iter().all(|&(_, len)| len == 0) {
            return Err(Error::AllVoid);
        }
        let chunks = columns.div_ceil(width as usize) * rows.div_ceil(height as usize);
        let extras = numbers(tiff, Tag::ExtraSamples)?;
        let is_big_endian = tiff.byte_order() == ByteOrder::BigEndian;
        let lzw = Lzw { columns: width as usize, bands, width: sample, is_big_endian, predictor };
        Ok(Self {
            stride: bands.min(colour.num_samples().into()),
            plane: is_planar.then_some(chunks as u32),
            alpha: matches!(extras.first(), Some(1 | 2))
                .then(|| all_bands - extras.len())
                .filter(|band| (1..colour.num_samples().into()).contains(band)),
            extents,
            plain_row: (compression == NONE).then_some(row),
            lzw: (compression == LZW).then_some(lzw),
        })
    }

    /// The `size` pixels of `chunk`: all bands together, or each of `bands` if they lie apart.
    /// `None` if the file leaves the chunk out.
    pub fn read(
        &self,
        tiff: &mut Decoder<impl Read + Seek>,
        chunk: u32,
        bands: impl Iterator<Item = usize>,
        size: [usize; 2],
    ) -> Result<Option<Vec<DecodingResult>>, Error> {
        let chunks = match self.plane {
            Some(plane) => bands.map(|band| chunk + plane * band as u32).collect(),
            None => vec![chunk],
        };
        chunks
            .into_iter()
            .map(|chunk| self.read_one(tiff, chunk, size).transpose())
            .collect::<Option<_>>()
            .transpose()
    }

    fn read_one(
        &self,
        tiff: &mut Decoder<impl Read + Seek>,
        chunk: u32,
        [columns, rows]: [usize; 2],
    ) -> Result<Option<DecodingResult>, Error> {
        let short = || Error::Damaged(format!("strip or tile {chunk} is too short"));
        let &(offset, len) = self.extents.get(chunk as usize).ok_or_else(short)?;
        if len == 0 {
            return Ok(None);
        }
        // The decoder would read on into whatever follows.
        if self.plain_row.is_some_and(|row| len < row * rows as u64) {
            return Err(short());
        }
        let mut samples = DecodingResult::U8(Vec::new());
        if let Some(lzw) = self.lzw {
            let layout = tiff.image_chunk_buffer_layout(chunk).map_err(failure)?;
            samples.resize_to(&layout, &limits()).map_err(failure)?;
            let mut packed = Vec::new();
            tiff.goto_offset_u64(offset)?;
            tiff.inner().take(len.min(LARGEST_CHUNK as u64)).read_to_end(&mut packed)?;
            lzw.unpack(&packed, [columns, rows, self.stride], samples.as_buffer(0).as_bytes_mut())?;
        } else {
            samples = tiff.read_chunk(chunk).map_err(failure)?;
        }
        try_sample(&samples, columns * rows * self.stride - 1).ok_or_else(short)?;
        Ok(Some(samples))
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
pub(super) fn sample(chunk: &DecodingResult, index: usize) -> f64 {
    try_sample(chunk, index).unwrap_or(f64::NAN)
}

/// The values of `tag`; none if it is not there.
pub(super) fn numbers(tiff: &mut Decoder<impl Read + Seek>, tag: Tag) -> Result<Vec<u64>, Error> {
    Ok(tiff.find_tag_unsigned_vec(tag).map_err(failure)?.unwrap_or_default())
}

pub(super) fn failure(error: TiffError) -> Error {
    match error {
        TiffError::IoError(error) => error.into(),
        TiffError::UnsupportedError(what) => Error::Unsupported(format!(
            "{what}; convert it, as with `gdal_translate -co COMPRESS=DEFLATE`"
        )),
        other => Error::Damaged(other.to_string()),
    }
}
