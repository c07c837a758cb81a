//! A Minecraft chunk, which is a column of 16³ sections, in each of the layouts that it has had.
//!
//! | Versions | Sections | Their blocks |
//! |---|---|---|
//! | to 1.12 | `Level.Sections` | `Blocks`, `Add`, `Data`, and [what mods add](numeric) |
//! | 1.13 to 1.17 | `Level.Sections` | `Palette`, `BlockStates` |
//! | from 1.18 | `sections` | `block_states.palette`, `block_states.data` |
//!
//! An entry of a palette is `{Name, Properties}`; from 26.3 it is a bare name or `{id, properties}`.
//! The names never clash, so one reader takes them all and `DataVersion` is not needed.

use std::{borrow::Cow, ops::Range};

use farvox::glam::IVec2;

use super::{
    flaw::Flaw,
    nbt::{self, Raw, Value},
    numeric::{self, Code, ModNames, Numeric},
    packing,
};

/// Blocks in a section.
pub(super) const CELLS: usize = 4096;
/// A value for each block of a section, with x running fastest, then z, then y.
pub(super) type Indices = [u16; CELLS];
pub(super) type Palette<'a> = Vec<Entry<'a>>;

pub(super) struct Entry<'a> {
    /// With its namespace. Names repeat where blocks differ only in state.
    pub name: Cow<'a, str>,
    pub origin: Origin<'a>,
}

/// What an entry's state can be read from.
#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    Stored(Raw<'a>),
    Numeric(Code),
}

/// The statuses at which a chunk's blocks are final. Only the first is left by play since 1.14;
/// the others are those of 1.13, and of old chunks that the game has upgraded but not loaded.
const FINISHED: [&str; 7] =
    ["full", "postprocessed", "fullchunk", "finalized", "mobs_spawned", "spawn", "heightmaps"];

/// A section as it is stored.
#[derive(Default)]
struct Stored<'a> {
    y: Option<i32>,
    /// Each entry with its name.
    palette: Option<Vec<(&'a [u8], Raw<'a>)>>,
    biomes: Option<Raw<'a>>,
    states: &'a [[u8; 8]],
    numeric: Numeric<'a>,
    /// The name of a field that is not known, and may hold blocks.
    unknown: Option<&'a [u8]>,
    /// The same, of one that may hold the high bits of numeric ids, or wider ids.
    unknown_ids: Option<&'a [u8]>,
}

#[derive(Default)]
pub(super) struct Column<'a> {
    x: Option<i32>,
    z: Option<i32>,
    /// Since 1.18: the lowest section.
    floor: Option<i32>,
    status: Option<&'a [u8]>,
    /// The status that a chunk had before 1.18 reset it to deepen it.
    earlier_status: Option<&'a [u8]>,
    sections: Option<Vec<Stored<'a>>>,
    biomes: Option<Raw<'a>>,
    /// The name of a field that is not known, and may hold sections.
    unknown: Option<&'a [u8]>,
}

/// A section whose indices all lie in its palette.
pub(super) struct Section<'a> {
    pub y: i32,
    pub palette: Palette<'a>,
    /// Left out if the palette has one entry.
    pub indices: Option<Box<Indices>>,
    /// Since 1.18.
    pub biomes: Option<Raw<'a>>,
}

pub(super) struct Decoded<'a> {
    /// Lowest first.
    pub sections: Vec<Section<'a>>,
    /// From the world's floor to its ceiling, in sections. Those that are missing are air.
    pub heights: Range<i32>,
    /// Until 1.17.
    pub biomes: Option<Raw<'a>>,
}

impl<'a> Column<'a> {
    pub fn parse(mut bytes: &'a [u8]) -> Result<Self, Flaw> {
        let mut column = Self::default();
        nbt::root(&mut bytes)?.fields(|name, value| column.field(name, value))?;
        if column.sections.is_none() && column.status.is_none() {
            return Err(Flaw::NoTerrain);
        }
        Ok(column)
    }

    fn field(&mut self, name: &'a [u8], value: Value<'_, 'a>) -> Result<(), Flaw> {
        match name {
            b"Level" | b"below_zero_retrogen" => value.fields(|n, value| self.field(n, value))?,
            b"xPos" => self.x = Some(value.int()?),
            b"yPos" => self.floor = Some(value.int()?),
            b"zPos" => self.z = Some(value.int()?),
            b"Biomes" => self.biomes = Some(value.raw()?),
            b"Status" => self.status = Some(value.string()?),
            b"target_status" => self.earlier_status = Some(value.string()?),
            b"Sections" | b"sections" if value.is_list() => {
                let sections = self.sections.insert(Vec::new());
                value.items(|item| {
                    let mut section = Stored::default();
                    item.fields(|name, value| section.field(name, value))?;
                    // The tallest world has 254, and one for light at each end.
                    if sections.len() == 256 {
                        return Err(Flaw::Malformed("it has more than 256 sections"));
                    }
                    sections.push(section);
                    Ok(())
                })?;
            }
            _ => {
                value.skip()?;
                self.unknown = self.unknown.or(mentions(name, "section").then_some(name));
            }
        }
        Ok(())
    }

    /// The position that the chunk states for itself.
    pub fn position(&self) -> Option<IVec2> {
        Some(IVec2::new(self.x?, self.z?))
    }

    /// Chunks had no status before 1.13, and always had their terrain.
    fn is_finished(&self) -> bool {
        let finished = |status: &[u8]| {
            let status = status.strip_prefix(b"minecraft:").unwrap_or(status);
            FINISHED.iter().any(|known| known.as_bytes() == status)
        };
        self.status.is_none_or(finished) || self.earlier_status.is_some_and(finished)
    }

    /// `None` if the chunk is not finished.
    pub fn decode(self, mod_names: &'a ModNames) -> Result<Option<Decoded<'a>>, Flaw> {
        if !self.is_finished() {
            return Ok(None);
        }
        const OUT_OF_RANGE: Flaw = Flaw::Malformed("a section's height is missing or absurd");
        let height = |y: Option<i32>| y.filter(|y| (-128..128).contains(y)).ok_or(OUT_OF_RANGE);
        let mut heights = match height(self.floor.or(Some(0)))? {
            -4 => -4..20,
            floor => floor..floor + 16,
        };
        let mut stored = match (self.sections, self.unknown) {
            (None, Some(name)) => return Err(unknown_layout(name)),
            // Since 1.18 even a chunk of air has them.
            (None, None) if self.floor.is_some() => {
                return Err(Flaw::Malformed("it has no list of sections"));
            }
            (sections, _) => sections.unwrap_or_default(),
        };
        if let Some(name) = stored.iter().find_map(Stored::unread_blocks) {
            return Err(unknown_layout(name));
        }
        stored.retain(Stored::has_blocks);
        stored.sort_by_key(|section| section.y);
        let mut sections = Vec::<Section>::with_capacity(stored.len());
        let mut below = None;
        for section in stored {
            let y = height(section.y)?;
            if sections.last().is_some_and(|last| last.y == y) {
                return Err(Flaw::Malformed("two sections have the same height"));
            }
            heights = heights.start.min(y)..heights.end.max(y + 1);
            let (palette, indices) = match section.palette {
                Some(palette) => {
                    let indices = packing::unpack(section.states, palette.len())?;
                    let entry = |(name, raw)| {
                        block_name(name).map(|name| Entry { name, origin: Origin::Stored(raw) })
                    };
                    (palette.into_iter().map(entry).collect::<Result<_, _>>()?, indices)
                }
                None => {
                    let under = below.filter(|&(under, _)| under == y - 1);
                    numeric::decode(section.numeric, under.map(|(_, numeric)| numeric), mod_names)?
                }
            };
            below = Some((y, section.numeric));
            sections.push(Section { y, palette, indices, biomes: section.biomes });
        }
        Ok(Some(Decoded { sections, heights, biomes: self.biomes }))
    }
}

impl<'a> Stored<'a> {
    fn field(&mut self, name: &'a [u8], value: Value<'_, 'a>) -> Result<(), Flaw> {
        match name {
            b"Y" => self.y = Some(value.int()?),
            b"block_states" => value.fields(|name, value| {
                if !matches!(name, b"palette" | b"data") {
                    self.unknown = Some(name);
                }
                self.field(name, value)
            })?,
            b"Palette" if value.is_ints() => self.numeric.palette = value.ints()?,
            b"Palette" | b"palette" => self.palette = Some(palette(value)?),
            b"BlockStates" | b"data" => self.states = value.longs()?,
            b"biomes" => self.biomes = Some(value.raw()?),
            b"BlockLight" | b"SkyLight" => value.skip()?,
            _ => match self.numeric.array(name) {
                Some(array) => *array = value.bytes()?,
                None => self.unknown_field(name, value)?,
            },
        }
        Ok(())
    }

    fn unknown_field(&mut self, name: &'a [u8], value: Value<'_, 'a>) -> Result<(), Flaw> {
        let is_of_blocks = |name| mentions(name, "block") || mentions(name, "palette");
        let (mut may_hold, mut size) = (is_of_blocks(name), 0);
        if value.is_compound() {
            value.fields(|inner, value| {
                may_hold |= is_of_blocks(inner) && !mentions(inner, "light");
                value.size().map(|more| size += more)
            })?;
        } else {
            size = value.size()?;
        }
        if (may_hold || size >= CELLS / 2) && !mentions(name, "light") {
            self.unknown = Some(name);
            if extends_ids(name) || size >= 2 * CELLS {
                self.unknown_ids = Some(name);
            }
        }
        Ok(())
    }

    /// The sections just above and below a chunk's blocks have only light.
    fn has_blocks(&self) -> bool {
        self.palette.as_ref().is_some_and(|palette| !palette.is_empty())
            || !self.states.is_empty()
            || !self.numeric.is_empty()
    }

    /// The unknown field, if ignoring it would turn blocks into air or into other blocks.
    fn unread_blocks(&self) -> Option<&'a [u8]> {
        let of_ids = self.unknown_ids.filter(|_| self.palette.is_none());
        of_ids.or(self.unknown.filter(|_| !self.has_blocks()))
    }
}

/// Whether `name` is like those that mods give to the high bits of numeric ids.
fn extends_ids(name: &[u8]) -> bool {
    name.starts_with(b"Blocks") || name.starts_with(b"Add")
}

fn mentions(name: &[u8], word: &str) -> bool {
    name.windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
}

fn unknown_layout(name: &[u8]) -> Flaw {
    Flaw::UnknownLayout(name[..name.len().min(60)].escape_ascii().to_string())
}

fn palette<'a>(list: Value<'_, 'a>) -> Result<Vec<(&'a [u8], Raw<'a>)>, Flaw> {
    let mut names = Vec::with_capacity(16);
    list.items(|entry| {
        match entry.keep(entry_name)? {
            (Some(name), raw) if names.len() < 2 * CELLS => names.push((name, raw)),
            (Some(_), _) => return Err(Flaw::Malformed("a palette has more than 8,192 entries")),
            (None, _) => return Err(Flaw::Malformed("an entry of a palette has no name")),
        }
        Ok(())
    })?;
    Ok(names)
}

fn entry_name<'a>(entry: Value<'_, 'a>) -> Result<Option<&'a [u8]>, Flaw> {
    if entry.is_string() {
        // Commands and other tools write a state after the name, in brackets.
        return Ok(entry.string()?.split(|&byte| byte == b'[').next());
    }
    let (mut old, mut new) = (None, None);
    entry.fields(|field, value| match field {
        b"Name" => value.string().map(|name| old = Some(name)),
        b"id" if value.is_string() => value.string().map(|name| new = Some(name)),
        // A list has one type, so among compounds the game wraps a bare name in one.
        b"" => entry_name(value).map(|name| new = name),
        _ => value.skip(),
    })?;
    Ok(old.or(new))
}

/// The game reads a name with no namespace as one of its own.
pub(super) fn block_name(bytes: &[u8]) -> Result<Cow<'_, str>, Flaw> {
    let plain = (1..=240).contains(&bytes.len()) && bytes.iter().all(u8::is_ascii_graphic);
    match str::from_utf8(bytes) {
        Ok(name) if plain && name.contains(':') => Ok(name.into()),
        Ok(name) if plain => Ok(format!("minecraft:{name}").into()),
        _ => Err(Flaw::Malformed("a block's name is not 1 to 240 printable ASCII characters")),
    }
}
