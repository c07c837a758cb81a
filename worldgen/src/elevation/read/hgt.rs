//! SRTM tiles: one square degree of big-endian 16-bit metres, from north to south, with no header.

use std::io::Read;

use super::geo::{Grid, Place, Units};
use super::pixels::{Channels, Formula};
use super::sources::Source;
use super::{ElevationReader, reserve};
use crate::elevation::Error;
use crate::elevation::raster::Raster;

/// The columns and rows of the tiles that are published. Only the length tells them apart.
const SIZES: [[usize; 2]; 4] = [[1201, 1201], [3601, 3601], [1801, 3601], [7201, 7201]];

fn size(len: u64) -> Option<[usize; 2]> {
    SIZES.into_iter().find(|[columns, rows]| (2 * columns * rows) as u64 == len)
}

/// Whether `source` has the name and the length of a tile.
pub(super) fn is_whole_tile(source: &Source) -> bool {
    source.ends_in("hgt") && size(source.len).is_some()
}

pub(super) fn read(source: Source, reader: &ElevationReader) -> Result<(Raster, Place), Error> {
    let Source { bytes: mut file, len, name, .. } = source;
    // The samples are metres already; this only refuses settings that say otherwise.
    Formula::new(reader, Channels::grey(None))?;
    let [columns, rows] = size(len).ok_or_else(|| {
        let sizes = "an SRTM tile has 2884802 (1201 × 1201) or 25934402 (3601 × 3601)";
        Error::Damaged(format!("it has {len} bytes, but {sizes}"))
    })?;
    let (mut raster, mut row) = (reserve(columns, rows)?, vec![[0; 2]; columns]);
    for _ in 0..rows {
        file.read_exact(row.as_flattened_mut())?;
        raster.values.extend(row.iter().map(|&two| f32::from(i16::from_be_bytes(two))));
    }

    let steps = [columns, rows].map(|len| 1.0 / (len - 1) as f64);
    let place = match corner(name.file_name().unwrap_or_default().as_encoded_bytes()) {
        Some([west, south]) => {
            let first = [west, south + 1.0];
            let grid = Some(Grid { units: Units::Degrees, projection: None, first, steps });
            Place { grid, ..Place::in_degrees(steps, [south + 1.0, south]) }
        }
        None => Place { spacing: Place::in_degrees(steps, [0.0; 2]).spacing, ..Place::default() },
    };
    Ok((raster, place))
}

/// The longitude and the latitude in a name that holds something like `N44W072`.
fn corner(name: &[u8]) -> Option<[f64; 2]> {
    let degrees = |part: &[u8], [plus, minus]: [u8; 2]| {
        let digit = |sum: u32, &byte: &u8| Some(10 * sum + char::from(byte).to_digit(10)?);
        let size = f64::from(part[1..].iter().try_fold(0, digit)?);
        (part[0] == plus).then_some(size).or((part[0] == minus).then_some(-size))
    };
    name.to_ascii_uppercase().windows(7).find_map(|part| {
        let south = degrees(&part[..3], *b"NS").filter(|south| (-90.0..90.0).contains(south))?;
        Some([degrees(&part[3..], *b"EW")?, south])
    })
}
