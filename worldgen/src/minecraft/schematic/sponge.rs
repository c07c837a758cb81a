//! The Sponge schematic that WorldEdit writes: a palette of states as text, and a varint for each block.
//!
//! | Version | The fields are in | The palette | The varints |
//! |---|---|---|---|
//! | 1, 2 | the root | `Palette` | `BlockData` |
//! | 3 | `Schematic` | `Blocks.Palette` | `Blocks.Data` |

use super::{
    file::{self, required},
    grid::{self, Grid, Palette, Sides},
};
use crate::{
    ImportErrorKind::{Empty, WrongFormat},
    import_error::Refusal,
    minecraft::{flaw::Flaw, nbt::Value, states::State},
};

const NEWEST: i32 = 3;

#[derive(Default)]
struct Fields<'a> {
    version: Option<i32>,
    sides: Sides,
    palette: Option<Palette>,
    varints: Option<&'a [u8]>,
}

impl<'a> Fields<'a> {
    fn read(&mut self, name: &[u8], value: Value<'_, 'a>) -> Result<(), Flaw> {
        match name {
            b"Schematic" => value.fields(|name, value| self.read(name, value)),
            b"Version" => value.int().map(|version| self.version = Some(version)),
            b"Blocks" => value.fields(|name, value| match name {
                b"Palette" | b"BlockPalette" => self.read(b"Palette", value),
                b"Data" | b"BlockData" => self.read(b"BlockData", value),
                _ => value.skip(),
            }),
            b"BlockData" => value.bytes().map(|varints| self.varints = Some(varints)),
            b"Palette" => {
                let palette = self.palette.insert(Palette::default());
                value.fields(|state, number| {
                    let negative = Flaw::Malformed("its palette has a negative number");
                    palette
                        .insert(number.int()?.try_into().or(Err(negative))?, State::parse(state)?)
                })
            }
            _ => self.sides.read(name, value),
        }
    }
}

pub(super) fn read(nbt: &[u8]) -> Result<Grid, Refusal> {
    let mut fields = Fields::default();
    let walked = file::fields(nbt, |name, value| fields.read(name, value));
    if let Some(version) = fields.version.filter(|&version| version > NEWEST) {
        let why = format!("it is a Sponge schematic of version {version}, and 1 to 3 are read");
        return Err(Refusal::new(WrongFormat, why));
    }
    walked?;
    let size = fields.sides.size()?;
    let count = grid::volume(size)?;
    let (mut palette, mut varints) = match (fields.palette, fields.varints) {
        (None, None) => return Err(Refusal::new(Empty, "it has no blocks")),
        (palette, varints) => (required(palette, "Palette")?, required(varints, "BlockData")?),
    };
    if varints.len() < count {
        return Err(grid::misfit(size));
    }
    let mut grid = Grid::new(size)?;
    for index in 0..count {
        let number = varint(&mut varints).ok_or_else(|| grid::misfit(size))?;
        grid.set(index, &mut palette, number as usize)?;
    }
    if varints.is_empty() { Ok(grid) } else { Err(grid::misfit(size)) }
}

/// Seven bits to a byte, the low ones first. The top bit says that more follow.
#[inline]
fn varint(bytes: &mut &[u8]) -> Option<u32> {
    let mut number = 0_u64;
    for shift in [0, 7, 14, 21, 28] {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number.try_into().unwrap_or(u32::MAX));
        }
    }
    None
}
