//! Litematica's files: regions, each with a palette and with indices packed across the borders of longs.

use farvox::glam::I64Vec3;

use super::{
    file::{self, LONG_PALETTE, MANY_REGIONS},
    grid::{self, Grid, MOST_STATES, Palette},
};
use crate::{
    ImportErrorKind::Empty,
    import_error::Refusal,
    minecraft::{flaw::Flaw, nbt::Value},
};

const MOST_REGIONS: usize = 4096;
/// In all palettes together, where regions repeat each other's.
const MOST_ENTRIES: usize = 16 * MOST_STATES;

struct Region<'a> {
    /// The lowest corner.
    min: I64Vec3,
    size: I64Vec3,
    palette: Palette,
    longs: &'a [[u8; 8]],
}

fn vector(value: Value) -> Result<I64Vec3, Flaw> {
    let mut parts = [None; 3];
    value.fields(|name, value| match *name {
        [axis @ b'x'..=b'z'] => value.int().map(|it| parts[usize::from(axis - b'x')] = Some(it)),
        _ => value.skip(),
    })?;
    match parts {
        [Some(x), Some(y), Some(z)] => Ok([x, y, z].map(i64::from).into()),
        _ => Err(Flaw::Malformed("a region's position or size lacks x, y or z")),
    }
}

impl<'a> Region<'a> {
    fn read(value: Value<'_, 'a>) -> Result<Self, Flaw> {
        let (mut position, mut size, mut palette, mut longs) = (None, None, None, None);
        value.fields(|name, value| match name {
            b"Position" => vector(value).map(|it| position = Some(it)),
            b"Size" => vector(value).map(|it| size = Some(it)),
            b"BlockStatePalette" => Palette::read(value).map(|it| palette = Some(it)),
            b"BlockStates" => value.longs().map(|it| longs = Some(it)),
            _ => value.skip(),
        })?;
        let (Some(position), Some(size), Some(palette), Some(longs)) =
            (position, size, palette, longs)
        else {
            return Err(Flaw::Malformed("a region lacks its position, size, palette or blocks"));
        };
        // `Position` is the corner that was marked first, and a negative size leads down from it.
        // The blocks are listed from the lowest corner all the same.
        let min = position + (size + 1).min(I64Vec3::ZERO);
        Ok(Self { min, size: size.abs(), palette, longs })
    }

    fn bits(&self) -> usize {
        self.palette.len().next_power_of_two().ilog2().max(2) as usize
    }

    fn check(&self) -> Result<(), Refusal> {
        let needed = (grid::volume(self.size)? as u64 * self.bits() as u64).div_ceil(64);
        // One long to spare cannot be a wider packing's.
        let fits = (needed..=needed + 1).contains(&(self.longs.len() as u64));
        if fits { Ok(()) } else { Err(grid::misfit(self.size)) }
    }

    fn write(mut self, grid: &mut Grid, origin: I64Vec3) -> Result<(), Refusal> {
        let (bits, mut longs) = (self.bits(), self.longs.iter());
        let (mut buffer, mut held) = (0_u128, 0);
        for (y, z) in (0..self.size.y).flat_map(|y| (0..self.size.z).map(move |z| (y, z))) {
            let first = grid.index(self.min - origin + I64Vec3::new(0, y, z));
            let first = first.expect("the grid is the box around the regions");
            for index in first..first + self.size.x as usize {
                if held < bits {
                    let long = longs.next().map_or(0, |&long| u64::from_be_bytes(long));
                    (buffer, held) = (buffer | u128::from(long) << held, held + 64);
                }
                grid.set(index, &mut self.palette, buffer as usize & ((1 << bits) - 1))?;
                (buffer, held) = (buffer >> bits, held - bits);
            }
        }
        Ok(())
    }
}

/// Where regions overlap, the later one shows.
pub(super) fn read(nbt: &[u8]) -> Result<Grid, Refusal> {
    let (mut regions, mut entries) = (Vec::new(), 0);
    file::fields(nbt, |name, value| match name {
        b"Regions" => value.fields(|_, value| {
            let region = Region::read(value)?;
            entries += region.palette.len();
            regions.push(region);
            match () {
                () if regions.len() > MOST_REGIONS => Err(MANY_REGIONS),
                () if entries > MOST_ENTRIES => Err(LONG_PALETTE),
                () => Ok(()),
            }
        }),
        _ => value.skip(),
    })?;
    regions.retain(|region| region.size.min_element() > 0);
    regions.iter().try_for_each(Region::check)?;
    let boxes = regions.iter().map(|region| (region.min, region.min + region.size));
    let around = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    let (min, end) = around.ok_or_else(|| Refusal::new(Empty, "it has no regions"))?;
    let mut grid = Grid::new(end - min)?;
    regions.into_iter().try_for_each(|region| region.write(&mut grid, min))?;
    Ok(grid)
}
