//! The `.schematic` of MCEdit and of WorldEdit before 1.13: a numeric id and some data for each block.
//!
//! It is cut into the sections of a world of that time, which [`numeric`] decodes.

use std::collections::{HashMap, hash_map::Entry};

use farvox::{Blocks, glam::I64Vec3};

use super::{
    file::{self, damaged},
    grid::{self, Grid, Palette, Sides},
};
use crate::{
    ImportErrorKind::WrongFormat,
    import_error::Refusal,
    minecraft::{
        column::CELLS,
        flaw::Flaw,
        nbt::Value,
        numeric::{self, ModNames, Numeric},
        states::State,
    },
};

#[derive(Default)]
struct Fields<'a> {
    sides: Sides,
    materials: Option<&'a [u8]>,
    ids: &'a [u8],
    /// Four more bits of each id, two to a byte.
    high_ids: &'a [u8],
    data: &'a [u8],
    /// WorldEdit puts the first of those two in the low half of the byte, and the others in the high.
    is_from_worldedit: bool,
    mod_names: ModNames,
}

/// The arrays of a section.
struct Section {
    ids: [u8; CELLS],
    high_ids: [u8; CELLS / 2],
    data: [u8; CELLS / 2],
}

impl Section {
    fn numeric(&self) -> Numeric<'_> {
        let mut numeric = Numeric::default();
        let arrays = [("Blocks", &self.ids[..]), ("Add", &self.high_ids), ("Data", &self.data)];
        for (name, array) in arrays {
            *numeric.array(name.as_bytes()).expect("these are the game's own arrays") = array;
        }
        numeric
    }
}

impl<'a> Fields<'a> {
    fn read(&mut self, name: &[u8], value: Value<'_, 'a>) -> Result<(), Flaw> {
        let text = String::from_utf8_lossy;
        match name {
            b"Materials" => value.string().map(|it| self.materials = Some(it)),
            b"Blocks" => value.bytes().map(|it| self.ids = it),
            b"AddBlocks" => value.bytes().map(|it| self.high_ids = it),
            b"Data" => value.bytes().map(|it| self.data = it),
            b"WEOriginX" | b"WEOffsetX" => value.skip().map(|()| self.is_from_worldedit = true),
            b"SchematicaMapping" => value.fields(|name, id| {
                id.int().map(|id| self.mod_names.insert(id as u32 & 0xffff, &text(name)))
            }),
            b"BlockIDs" if value.is_compound() => value.fields(|id, name| {
                let (id, name) = (text(id).parse::<u16>(), text(name.string()?));
                id.into_iter().for_each(|id| self.mod_names.insert(id.into(), &name));
                Ok(())
            }),
            _ => self.sides.read(name, value),
        }
    }

    /// `cells` pairs each cell of the section with its index in the file.
    fn section(&self, cells: &[(usize, usize)]) -> Section {
        let mut it = Section { ids: [0; _], high_ids: [0; _], data: [0; _] };
        for &(cell, index) in cells {
            let is_low = index.is_multiple_of(2) == self.is_from_worldedit;
            let pair = self.high_ids.get(index / 2).unwrap_or(&0);
            it.ids[cell] = self.ids[index];
            it.high_ids[cell / 2] |= (if is_low { pair & 15 } else { pair >> 4 }) << (cell % 2 * 4);
            it.data[cell / 2] |= (self.data[index] & 15) << (cell % 2 * 4);
        }
        it
    }
}

pub(super) fn read(nbt: &[u8]) -> Result<Grid, Refusal> {
    let mut fields = Fields::default();
    file::fields(nbt, |name, value| fields.read(name, value))?;
    if fields.materials.is_some_and(|materials| materials != b"Alpha") {
        let why = "its numbers are those of Classic or Pocket Edition, and only Java's are read";
        return Err(Refusal::new(WrongFormat, why));
    }
    let size = fields.sides.size()?;
    if [fields.ids.len(), fields.data.len()] != [grid::volume(size)?; 2] {
        return Err(grid::misfit(size));
    }
    let mut grid = Grid::new(size)?;
    let starts = |side: i64| (0..side).step_by(16);
    for (x, z) in starts(size.x).flat_map(|x| starts(size.z).map(move |z| (x, z))) {
        let mut below = None;
        for y in starts(size.y) {
            let at = |cell: i64| I64Vec3::new(x + cell % 16, y + cell / 256, z + cell / 16 % 16);
            let inside = |cell: usize| Some((cell, grid.index(at(cell as i64))?));
            let cells = Vec::from_iter((0..CELLS).filter_map(inside));
            let section = fields.section(&cells);
            let below_it = below.as_ref().map(Section::numeric);
            let (names, numbers) =
                numeric::decode(section.numeric(), below_it, &fields.mod_names).map_err(damaged)?;
            let mut palette = Palette::default();
            for (number, entry) in names.iter().enumerate() {
                State::of(entry).and_then(|it| palette.insert(number, it)).map_err(damaged)?;
            }
            for (cell, index) in cells {
                grid.set(index, &mut palette, numbers.as_ref().map_or(0, |it| it[cell].into()))?;
            }
            below = Some(section);
        }
    }
    join(&mut grid)?;
    Ok(grid)
}

/// Sets the properties that such a file leaves to a block's neighbours, as a fence's arms.
fn join(grid: &mut Grid) -> Result<(), Refusal> {
    let mut table = Blocks::new();
    let ids = grid.states().iter().map(|state| state.add_to(&mut table, true));
    let ids = ids.collect::<Result<Vec<_>, _>>()?;
    // By the number of a state. A joined one has the block that it was made from.
    let mut blocks = Vec::from_iter(ids.into_iter().filter_map(|id| table.get(id)));
    let (size, mut palette, mut met) =
        (grid.size().as_i64vec3(), Palette::default(), HashMap::new());
    for index in 0..grid.cells().len() {
        let own = grid.state_at(index).filter(|&it| numeric::depends_on_neighbours(blocks[it]));
        let Some(own) = own else { continue };
        let n = index as i64;
        let at = I64Vec3::new(n % size.x, n / size.x / size.z, n / size.x % size.z);
        let joins = numeric::joins(blocks[own], |offset| {
            let other = grid.state_at(grid.index(at + offset.as_i64vec3())?)?;
            (!grid.states()[other].is_air()).then_some(blocks[other])
        });
        let number = match met.entry((own, joins)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let (mut state, number) = (grid.states()[own].clone(), palette.len());
                new.key().1.iter().for_each(|(key, value)| state.set(key, value));
                palette.insert(number, state).map_err(damaged)?;
                *new.insert(number)
            }
        };
        grid.set(index, &mut palette, number)?;
        blocks.resize(grid.states().len(), blocks[own]);
    }
    Ok(())
}
