//! Bare samples with no header, as terrain editors and game engines write them.

use std::io::Read;

use super::pixels::{Channels, Formula};
use super::sources::Source;
use super::{ElevationReader, reserve};
use crate::elevation::Error;
use crate::elevation::raster::Raster;

/// The bytes of a sample, if the name is that of such a file: 2 if unsigned, and 4 if a float.
pub(super) fn sample_bytes(source: &Source) -> Option<usize> {
    let mut kinds = [("r16", 2), ("raw", 2), ("r32", 4)].into_iter();
    kinds.find(|(ending, _)| source.ends_in(ending)).map(|(_, bytes)| bytes)
}

pub(super) fn read(
    mut source: Source,
    width: usize,
    reader: &ElevationReader,
) -> Result<Raster, Error> {
    let channels = if width == 2 { Channels::grey(Some(65_535.0)) } else { Channels::floats() };
    let (formula, len) = (Formula::new(reader, channels)?, source.len);
    let (count, bits) = (usize::try_from(len).unwrap_or(usize::MAX) / width, 8 * width);
    if len == 0 || !len.is_multiple_of(width as u64) {
        return Err(Error::Damaged(format!("its {len} bytes are not samples of {bits} bits")));
    }
    let columns = match reader.columns {
        Some(columns) if count.is_multiple_of(columns) => columns,
        None if count.isqrt().pow(2) == count => count.isqrt(),
        given => {
            let shape = given.map_or("a square".into(), |columns| format!("rows of {columns}"));
            return Err(Error::BadSetting(format!(
                "its {count} samples of {bits} bits do not make {shape}; \
                 unless it is truncated, give its number of columns"
            )));
        }
    };
    let (mut raster, mut row) = (reserve(columns, count / columns)?, vec![0; columns * width]);
    for _ in 0..count / columns {
        source.bytes.read_exact(&mut row)?;
        if reader.is_big_endian {
            row.chunks_exact_mut(width).for_each(<[u8]>::reverse);
        }
        raster.values.extend(row.chunks_exact(width).map(|sample| {
            formula.height(|_| match *sample {
                [a, b, c, d] => f32::from_le_bytes([a, b, c, d]).into(),
                _ => u16::from_le_bytes([sample[0], sample[1]]).into(),
            })
        }));
    }
    formula.stretch(&mut raster)?;
    Ok(raster)
}
