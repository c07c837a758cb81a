//! SRTM tiles: one square degree of big-endian 16-bit metres, from north to south, with no header.

use std::io::Read;
use std::path::Path;

use super::geo::Place;
use super::pixels::{Channels, Formula};
use super::{ElevationReader, reserve};
use crate::elevation::Error;
use crate::elevation::raster::Raster;

/// The columns and rows of the tiles that are published. Only the length tells them apart.
const SIZES: [[usize; 2]; 4] = [[1201, 1201], [3601, 3601], [1801, 3601], [7201, 7201]];

pub(super) fn read(
    mut file: impl Read,
    len: u64,
    path: &Path,
    reader: &ElevationReader,
) -> Result<(Raster, Place), Error> {
    // The samples are metres already; this only refuses settings that say otherwise.
    Formula::new(reader, Channels { is_colour: false, white: None, scale: [1.0, 0.0] })?;
    let size = SIZES.into_iter().find(|[columns, rows]| (2 * columns * rows) as u64 == len);
    let [columns, rows] = size.ok_or_else(|| {
        let sizes = "an SRTM tile has 2884802 (1201 × 1201) or 25934402 (3601 × 3601)";
        Error::Damaged(format!("it has {len} bytes, but {sizes}"))
    })?;
    let (mut raster, mut row) = (reserve(columns, rows)?, vec![[0; 2]; columns]);
    for _ in 0..rows {
        file.read_exact(row.as_flattened_mut())?;
        raster.values.extend(row.iter().map(|&two| f32::from(i16::from_be_bytes(two))));
    }

    let steps = [columns, rows].map(|len| 1.0 / (len - 1) as f64);
    let place = match southern_edge(path.file_name().unwrap_or_default().as_encoded_bytes()) {
        Some(south) => Place::in_degrees(steps, [south + 1.0, south]),
        None => Place { spacing: Place::in_degrees(steps, [0.0; 2]).spacing, ..Place::default() },
    };
    Ok((raster, place))
}

/// The latitude in a name that holds something like `N44W072`.
fn southern_edge(name: &[u8]) -> Option<f64> {
    name.to_ascii_uppercase().windows(7).find_map(|part| match *part {
        [side @ (b'N' | b'S'), tens, ones, b'E' | b'W', a, b, c]
            if [tens, ones, a, b, c].iter().all(u8::is_ascii_digit) =>
        {
            let degrees = f64::from((tens - b'0') * 10 + (ones - b'0'));
            Some(if side == b'N' { degrees } else { -degrees })
                .filter(|south| (-90.0..90.0).contains(south))
        }
        _ => None,
    })
}
