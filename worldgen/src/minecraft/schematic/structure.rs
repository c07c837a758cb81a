//! The files of the game's structure block: a palette, and a list of blocks with their positions.

use farvox::glam::IVec3;

use super::{
    file::{self, damaged, required},
    grid::{Grid, Palette},
};
use crate::{
    import_error::Refusal,
    minecraft::{flaw::Flaw, nbt::Value},
};

/// Three ints, as a list or as an array.
fn vector(value: Value) -> Result<IVec3, Flaw> {
    let (mut vector, mut count) = (IVec3::ZERO, 0_usize);
    let mut push = |part| {
        vector[count.min(2)] = part;
        count += 1;
    };
    if value.is_ints() {
        value.ints()?.iter().for_each(|&part| push(i32::from_be_bytes(part)));
    } else {
        value.items(|part| part.int().map(&mut push))?;
    }
    if count == 3 { Ok(vector) } else { Err(Flaw::Malformed("a position or size is not x, y, z")) }
}

/// A position, and the number of the state there.
fn block(value: Value) -> Result<(IVec3, i32), Flaw> {
    let (mut position, mut number) = (None, None);
    value.fields(|name, value| match name {
        b"pos" => vector(value).map(|it| position = Some(it)),
        b"state" => value.int().map(|it| number = Some(it)),
        _ => value.skip(),
    })?;
    position.zip(number).ok_or(Flaw::Malformed("a block lacks its position or its state"))
}

pub(super) fn read(nbt: &[u8]) -> Result<Grid, Refusal> {
    let (mut size, mut palette, mut blocks) = (None, None, Vec::new());
    file::fields(nbt, |name, value| match name {
        b"size" => vector(value).map(|it| size = Some(it)),
        b"palette" => Palette::read(value).map(|it| palette = Some(it)),
        // The game picks one at random, as for the wood of a shipwreck.
        b"palettes" => value.items(|list| match palette {
            None => Palette::read(list).map(|it| palette = Some(it)),
            Some(_) => list.skip(),
        }),
        b"blocks" => value.items(|item| block(item).map(|it| blocks.push(it))),
        _ => value.skip(),
    })?;
    let mut palette = required(palette, "palette")?;
    let mut grid = Grid::new(required(size, "size")?.as_i64vec3())?;
    for (position, number) in blocks {
        let outside = || damaged(Flaw::Malformed("a block lies outside its size"));
        let index = grid.index(position.as_i64vec3()).ok_or_else(outside)?;
        grid.set(index, &mut palette, number.try_into().unwrap_or(usize::MAX))?;
    }
    Ok(grid)
}
