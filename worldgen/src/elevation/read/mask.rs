//! GDAL's masks: a second image whose zeros mark the voids of the first, in the same TIFF or in a
//! `.msk` file beside it. `tiff` reads the tags of such an image, but not its pixels.

use std::io::{Cursor, Read, Seek};

use flate2::read::ZlibDecoder;
use tiff::Directory;
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use super::chunks::{LARGEST_CHUNK, LZW, NONE, WIDEST_PADDING, failure, limits};
use super::lzw;
use crate::elevation::Error;
use crate::elevation::raster::Raster;

// Bits of an image's type.
const OVERVIEW: u64 = 1;
const MASK: u64 = 4;
/// A mask comes before this many overviews of the image and of itself.
const MOST_IMAGES: usize = 64;
// Compressions.
const DEFLATE: [u64; 2] = [8, 32_946];
const PACK_BITS: u64 = 32_773;

/// Applies the mask of the first image of `tiff`, and says whether there is one.
pub(super) fn apply_own(
    tiff: &mut Decoder<impl Read + Seek>,
    raster: &mut Raster,
) -> Result<bool, Error> {
    let mut next = tiff.image_ifd().directory().next();
    for _ in 0..MOST_IMAGES {
        let Some(pointer) = next else { break };
        let image = tiff.read_directory(pointer).map_err(failure)?;
        let kind = numbers(tiff, &image, Tag::NewSubfileType)?.first().copied().unwrap_or(0);
        match kind & (OVERVIEW | MASK) {
            MASK => return apply(tiff, &image, raster).map(|()| true),
            // Any mask after another page is that page's.
            0 => break,
            _ => next = image.next(),
        }
    }
    Ok(false)
}

/// Applies the bytes of a `.msk` file.
pub(super) fn apply_file(bytes: &[u8], raster: &mut Raster) -> Result<(), Error> {
    let mut tiff = Decoder::new(Cursor::new(bytes)).map_err(failure)?.with_limits(limits());
    let first = tiff.ifd_pointer().ok_or_else(|| damaged("has no image"))?;
    let image = tiff.read_directory(first).map_err(failure)?;
    apply(&mut tiff, &image, raster)
}

fn apply(
    tiff: &mut Decoder<impl Read + Seek>,
    image: &Directory,
    raster: &mut Raster,
) -> Result<(), Error> {
    let [columns, rows] = raster.size();
    let mut number = |tag, usual: usize| {
        let first = numbers(tiff, image, tag)?.first().copied();
        Ok::<_, Error>(first.map_or(usual, |n| usize::try_from(n).unwrap_or(usize::MAX)))
    };
    if [number(Tag::ImageWidth, 0)?, number(Tag::ImageLength, 0)?] != [columns, rows] {
        return Err(damaged("is not of the size of the picture"));
    }
    let (bits, compression) = (number(Tag::BitsPerSample, 1)?, number(Tag::Compression, 1)? as u64);
    let (bands, predictor) = (number(Tag::SamplesPerPixel, 1)?, number(Tag::Predictor, 1)?);
    if !matches!((bits, bands, predictor), (1, 1, 1) | (8, 1, 1 | 2)) {
        return Err(Error::Unsupported("a mask other than one band of 1 or 8 bits".into()));
    }
    let (width, height, tags) = match number(Tag::TileWidth, 0)? {
        0 => {
            let height = number(Tag::RowsPerStrip, rows)?;
            (columns, height, [Tag::StripOffsets, Tag::StripByteCounts])
        }
        width => (width, number(Tag::TileLength, 0)?, [Tag::TileOffsets, Tag::TileByteCounts]),
    };
    let (height, line) = (height.min(rows), width.saturating_mul(bits).div_ceil(8));
    if height == 0
        || width > columns.max(WIDEST_PADDING)
        || line.saturating_mul(height) > LARGEST_CHUNK
    {
        return Err(damaged("has strips or tiles of an absurd size"));
    }

    let mut extents =
        numbers(tiff, image, tags[0])?.into_iter().zip(numbers(tiff, image, tags[1])?);
    let corners =
        (0..rows).step_by(height).flat_map(|z| (0..columns).step_by(width).map(move |x| (x, z)));
    for (left, top) in corners {
        let (offset, len) = extents.next().ok_or_else(|| damaged("lacks a strip or a tile"))?;
        let mut mask = vec![0; line * height.min(rows - top)];
        // GDAL leaves out a chunk that is all zeros.
        if len > 0 {
            let mut packed = Vec::new();
            tiff.goto_offset_u64(offset)?;
            tiff.inner().take(len.min(LARGEST_CHUNK as u64)).read_to_end(&mut packed)?;
            if (packed.len() as u64) < len {
                return Err(damaged("ends early"));
            }
            unpack(compression, &packed, &mut mask)?;
        }
        for (z, mask) in (top..).zip(mask.chunks_exact_mut(line)) {
            if predictor == 2 {
                (1..line).for_each(|x| mask[x] = mask[x].wrapping_add(mask[x - 1]));
            }
            let heights = &mut raster.values[z * columns..][left..columns.min(left + width)];
            for (x, height) in heights.iter_mut().enumerate() {
                if (if bits == 1 { mask[x / 8] & 0x80 >> (x % 8) } else { mask[x] }) == 0 {
                    *height = f32::NAN;
                }
            }
        }
    }
    Ok(())
}

fn unpack(compression: u64, mut packed: &[u8], mut mask: &mut [u8]) -> Result<(), Error> {
    match compression {
        NONE => packed.read_exact(mask)?,
        LZW => lzw::decompress(packed, mask)?,
        _ if DEFLATE.contains(&compression) => ZlibDecoder::new(packed).read_exact(mask)?,
        PACK_BITS => {
            while !mask.is_empty() {
                let mut byte = || packed.split_off_first().ok_or_else(|| damaged("ends early"));
                let code = *byte()? as i8;
                let len = if code == i8::MIN { 0 } else { usize::from(code.unsigned_abs()) + 1 };
                let (run, rest) = mask.split_at_mut(len.min(mask.len()));
                match code {
                    i8::MIN => {}
                    -127..0 => run.fill(*byte()?),
                    _ => packed.read_exact(run)?,
                }
                mask = rest;
            }
        }
        other => return Err(Error::Unsupported(format!("a mask of compression {other}"))),
    }
    Ok(())
}

fn numbers(
    tiff: &mut Decoder<impl Read + Seek>,
    image: &Directory,
    tag: Tag,
) -> Result<Vec<u64>, Error> {
    Ok(tiff
        .read_directory_tags(image)
        .find_tag_unsigned_vec(tag)
        .map_err(failure)?
        .unwrap_or_default())
}

fn damaged(flaw: &str) -> Error {
    Error::Damaged(format!("its mask {flaw}"))
}
