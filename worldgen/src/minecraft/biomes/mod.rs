//! The biomes of a chunk, in each of the layouts that they have had.
//!
//! | Versions | Where | One for each |
//! |---|---|---|
//! | to 1.12 | `Level.Biomes`, bytes | column |
//! | 1.13, 1.14 | `Level.Biomes`, ints | column |
//! | 1.15 to 1.17 | `Level.Biomes`, ints | cell of 4³ blocks |
//! | from 1.18 | each section's `biomes.palette` and `biomes.data` | cell of 4³ blocks |
//!
//! They only colour blocks. So a chunk whose biomes cannot be read is not damaged, and has no tints.

mod blend;
mod colours;

use std::collections::HashMap;

pub(super) use blend::{Blend, Map};
pub(super) use colours::Tints;

use super::{column::Decoded, flaw::Flaw, nbt::Raw};

const COLUMNS: usize = 256;
/// Cells in one layer, and in a section.
const LAYER: usize = 16;
const SECTION: usize = 64;
/// The most names whose tints are remembered.
const MOST_NAMES: usize = 4096;
const MISFIT: Flaw = Flaw::Malformed("a section's biomes do not fit their palette");

/// The tints of names that have been met.
#[derive(Default)]
pub(super) struct BiomeNames(HashMap<Box<[u8]>, Tints>);

impl BiomeNames {
    fn tints(&mut self, name: &[u8]) -> Tints {
        self.0.get(name).copied().unwrap_or_else(|| {
            let tints = Tints::named(&String::from_utf8_lossy(name));
            if self.0.len() < MOST_NAMES && name.len() < 256 {
                self.0.insert(name.into(), tints);
            }
            tints
        })
    }
}

/// In each, x runs fastest, then z, then y.
pub(super) enum Biomes {
    Columns(Vec<Tints>),
    /// With the y of the lowest block.
    Cells(i32, Vec<Tints>),
    /// By the height of the section: all its cells, or one tint for them all.
    Sections(Vec<(i32, Vec<Tints>)>),
}

impl Biomes {
    pub fn read(chunk: &Decoded, names: &mut BiomeNames) -> Self {
        let ids = chunk.biomes.and_then(|mut raw| {
            let bytes =
                { raw }.value().bytes().map(|all| all.iter().map(|&id| id.into()).collect());
            let ints = |all: &[[u8; 4]]| all.iter().map(|&id| u32::from_be_bytes(id)).collect();
            bytes.or_else(|_| raw.value().ints().map(ints)).ok()
        });
        let ids: Vec<u32> = ids.unwrap_or_default();
        let tints = || ids.iter().map(|&id| Tints::numbered(id)).collect();
        match ids.len() {
            COLUMNS => Self::Columns(tints()),
            count @ SECTION..=0x4000 if count % SECTION == 0 => {
                Self::Cells(chunk.heights.start * 16, tints())
            }
            _ => {
                let sections = chunk.sections.iter();
                let read = sections.filter_map(|it| Some((it.y, section(it.biomes?, names).ok()?)));
                Self::Sections(read.collect())
            }
        }
    }

    /// The tints at the height `y`: 16×16, 4×4, one for all, or none.
    fn layer(&self, y: i32) -> &[Tints] {
        let (cells, layer) = match self {
            Self::Columns(columns) => return columns,
            Self::Cells(floor, cells) => (cells, (y - floor).max(0) / 4),
            Self::Sections(sections) => match sections.iter().find(|it| it.0 == y >> 4) {
                Some((_, cells)) => (cells, (y & 15) / 4),
                None => return &[],
            },
        };
        let mut layers = cells.chunks(LAYER);
        layers.clone().nth(layer as usize).or(layers.next_back()).unwrap_or_default()
    }
}

fn section(mut stored: Raw, names: &mut BiomeNames) -> Result<Vec<Tints>, Flaw> {
    let (mut palette, mut longs) = (Vec::new(), &[][..]);
    stored.value().fields(|field, value| match field {
        b"palette" => value.items(|name| {
            palette.push(names.tints(name.string()?));
            if palette.len() > 4 * SECTION { Err(MISFIT) } else { Ok(()) }
        }),
        b"data" => value.longs().map(|data| longs = data),
        _ => value.skip(),
    })?;
    if palette.iter().all(|tints| *tints == palette[0]) {
        palette.truncate(1);
        return Ok(palette);
    }
    let fewest = palette.len().next_power_of_two().ilog2() as usize;
    let bits = (fewest..=16).find(|bits| longs.len() == SECTION.div_ceil(64 / bits));
    let bits = bits.ok_or(MISFIT)?;
    let cell = |n: usize| {
        let long = u64::from_be_bytes(longs[n / (64 / bits)]);
        let index = long >> (n % (64 / bits) * bits) & ((1 << bits) - 1);
        palette.get(index as usize).copied().ok_or(MISFIT)
    };
    (0..SECTION).map(cell).collect()
}
