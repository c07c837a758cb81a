//! Chunks whose states are kept, side by side, since a block's tint and joins depend on its neighbours.

use std::{
    collections::{HashMap, hash_map::Entry},
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
};

use farvox::{
    Block, BlockId, Error,
    glam::{IVec2, IVec3, Vec3Swizzles},
};

use super::{
    biomes::{Biomes, Blend, Map, Tints},
    catalogue::{Catalogue, Known},
    column::{CELLS, Decoded, Indices},
    flaw::Flaw,
    numeric,
    stack::{Blocks, Quarter},
    table::{self, Table},
};

/// Blocks in the four layers of a section that have the same biomes.
const BAND: usize = CELLS / 4;

/// What the jobs of one tile share.
pub(super) struct Shared<'a, T>(Mutex<(&'a mut Catalogue, &'a mut T)>);

impl<'a, T: Table> Shared<'a, T> {
    pub fn new(catalogue: &'a mut Catalogue, table: &'a mut T) -> Self {
        Self(Mutex::new((catalogue, table)))
    }

    fn with<R>(&self, work: impl FnOnce(&mut Catalogue, &mut T) -> R) -> R {
        let (catalogue, table) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        work(catalogue, table)
    }
}

struct Section {
    y: i32,
    palette: Vec<Arc<Known>>,
    indices: Option<Box<Indices>>,
}

impl Section {
    fn index(&self, cell: usize) -> usize {
        self.indices.as_ref().map_or(0, |indices| indices[cell].into())
    }
}

pub(super) struct Chunk {
    /// Those that hold more than air, lowest first.
    sections: Vec<Section>,
    heights: Range<i32>,
    biomes: Biomes,
}

impl Chunk {
    /// Adds the states that the table lacks. The inner error is the chunk's fault.
    pub fn new(decoded: Decoded, shared: &Shared<impl Table>) -> Result<Result<Self, Flaw>, Error> {
        shared.with(|catalogue, table| {
            let biomes = Biomes::read(&decoded, &mut catalogue.biomes);
            let mut sections = Vec::new();
            for section in decoded.sections {
                let entries = section.palette.iter().map(|entry| catalogue.entry(table, entry));
                let palette = match entries.collect::<Result<Result<Vec<_>, _>, _>>()? {
                    Ok(palette) => palette,
                    Err(flaw) => return Ok(Err(flaw)),
                };
                if palette.iter().any(|known| known.id != BlockId::AIR) {
                    sections.push(Section { y: section.y, palette, indices: section.indices });
                }
            }
            Ok(Ok(Self { sections, heights: decoded.heights, biomes }))
        })
    }

    /// Whether it needs the blocks of the chunks beside it.
    pub fn has_joins(&self) -> bool {
        self.sections.iter().flat_map(|section| &section.palette).any(|known| known.has_joins)
    }
}

#[derive(Default)]
pub(super) struct Area(pub HashMap<IVec2, Chunk>);

impl Area {
    /// `None` for air, and outside the area.
    fn block(&self, at: IVec3) -> Option<&Block> {
        let sections = &self.0.get(&(at.xz() >> 4))?.sections;
        let section = sections.iter().find(|section| section.y == at.y >> 4)?;
        let cell = (at & 15).dot(IVec3::new(1, 256, 16));
        let known = &section.palette[section.index(cell as usize)];
        (known.id != BlockId::AIR).then_some(&known.block)
    }

    /// The final blocks of the chunk at `position`, if the area has it.
    pub fn quarter(&self, position: IVec2, shared: &Shared<impl Table>) -> Result<Quarter, Error> {
        let Some(chunk) = self.0.get(&position) else { return Ok(Quarter::default()) };
        let near = |n: usize| self.0.get(&(position + IVec2::new(n as i32 % 3, n as i32 / 3) - 1));
        let mut blend = Blend::new(std::array::from_fn(|n| Some(&near(n)?.biomes)));
        let mut quarter = Quarter { sections: Vec::new(), heights: chunk.heights.clone() };
        for section in &chunk.sections {
            let palette = section.palette.iter().map(|known| known.id).collect();
            let mut blocks = Blocks { y: section.y, palette, indices: section.indices.clone() };
            if section.palette.iter().any(|known| known.tinted.is_some()) {
                tint(section, &mut blend, &mut blocks, shared)?;
            }
            if section.palette.iter().any(|known| known.has_joins) {
                let corner = IVec3::new(position.x, section.y, position.y) * 16;
                self.join(section, corner, &mut blocks, shared)?;
            }
            quarter.sections.push(blocks);
        }
        Ok(quarter)
    }

    fn join(
        &self,
        section: &Section,
        corner: IVec3,
        blocks: &mut Blocks,
        shared: &Shared<impl Table>,
    ) -> Result<(), Error> {
        let mut met = HashMap::new();
        for cell in (0..CELLS).filter(|&cell| section.palette[section.index(cell)].has_joins) {
            let block = &section.palette[section.index(cell)].block;
            let at =
                corner + IVec3::new(cell as i32 % 16, cell as i32 / 256, cell as i32 / 16 % 16);
            let joins = numeric::joins(block, |offset| self.block(at + offset));
            let index = match met.entry((section.index(cell), joins)) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    let joins = new.key().1.iter();
                    let state = joins.fold(block.clone(), |it, &(k, v)| it.with_property(k, v));
                    *new.insert(blocks.push(shared.with(|_, it| table::add_state(it, &state))?))
                }
            };
            blocks.indices_mut()[cell] = index;
        }
        Ok(())
    }
}

fn tint(
    section: &Section,
    blend: &mut Blend,
    blocks: &mut Blocks,
    shared: &Shared<impl Table>,
) -> Result<(), Error> {
    let heights = [0, 4, 8, 12].map(|y| section.y * 16 + y);
    let evens =
        heights.map(|y| if let Map::Even(tints) = blend.at(y) { Some(*tints) } else { None });
    let variant = |known: &Known, tints: Tints| match known.tinted {
        Some(tinted) => shared.with(|catalogue, table| {
            catalogue.variant(table, (known.id, tinted), tints.0[tinted as usize])
        }),
        None => Ok(known.id),
    };
    if let Some(tints) = evens[0].filter(|_| evens == [evens[0]; 4]) {
        let ids = section.palette.iter().map(|known| variant(known, tints));
        blocks.palette = ids.collect::<Result<_, _>>()?;
        return Ok(());
    }
    let kinds = Vec::from_iter(section.palette.iter().map(|known| known.tinted));
    // For each entry, the tints that it has been met in, with their places in the new palette.
    let mut met = vec![Vec::<([u8; 3], u16)>::new(); kinds.len()];
    for (y, first) in heights.into_iter().zip((0..).step_by(BAND)) {
        let map = blend.at(y);
        for cell in first..first + BAND {
            let entry = section.index(cell);
            let (tinted, tints) = match (kinds[entry], map) {
                (Some(tinted), Map::Even(tints)) => (tinted, tints),
                (Some(tinted), Map::Uneven(columns)) => (tinted, &columns[cell % 256]),
                _ => continue,
            };
            let tint = tints.0[tinted as usize];
            let index = match met[entry].iter().find(|it| it.0 == tint) {
                Some(&(_, index)) => index,
                None => {
                    let index = blocks.push(variant(&section.palette[entry], *tints)?);
                    met[entry].push((tint, index));
                    index
                }
            };
            blocks.indices_mut()[cell] = index;
        }
    }
    Ok(())
}
