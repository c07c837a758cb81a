//! A region file: a table of 32×32 chunks, and the sectors that hold them.

use std::{
    io::{Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use farvox::{WORLD_LIMIT, glam::IVec2};

use super::{
    column::Column,
    compression::{Inflater, LARGEST, checks_itself},
    flaw::{Flaw, MinecraftDamage},
    tree::{Input, Tree, name_of},
};

/// Chunks along the side of a region.
pub(super) const SIDE: i32 = 32;
const SECTOR: u64 = 4096;
/// The table of places and the table of times.
const HEADER: u64 = 2 * SECTOR;
/// In a chunk's compression byte: its data is in a `.mcc` file.
const OUTSIDE: u8 = 0x80;

/// A region file that has not been opened.
#[derive(Clone, Debug)]
pub(super) struct RegionFile {
    pub tree: Tree,
    pub path: PathBuf,
    /// In regions. As in the game, it outranks the position that a chunk states.
    pub position: IVec2,
}

/// The memory that reading a chunk needs.
#[derive(Default)]
pub(super) struct Buffers {
    packed: Vec<u8>,
    inflater: Inflater,
}

pub(super) struct Region<'a> {
    source: &'a RegionFile,
    file: Mutex<Box<dyn Input>>,
    length: u64,
    /// For each chunk, its first sector in 24 bits and its number of sectors in 8.
    places: Vec<u32>,
}

/// The X and Z of `r.X.Z.mca`.
pub(super) fn named_position(path: &Path) -> Option<IVec2> {
    let name = name_of(path);
    let (x, z) = name.strip_prefix("r.")?.strip_suffix(".mca")?.split_once('.')?;
    Some(IVec2::new(x.parse().ok()?, z.parse().ok()?))
}

/// The position of the region that has `chunk`.
pub(super) fn holding(chunk: IVec2) -> IVec2 {
    chunk.div_euclid(IVec2::splat(SIDE))
}

impl RegionFile {
    fn is_in_reach(&self) -> bool {
        let reach = WORLD_LIMIT / (16 * SIDE);
        self.position.to_array().iter().all(|along| (-reach..reach).contains(along))
    }

    /// The header's table of places, if it can be read. An archive unpacks no more than that.
    pub fn places(&self) -> Option<Vec<u8>> {
        let table = self.tree.read(&self.path, SECTOR as usize).ok()?;
        (self.is_in_reach() && table.len() == SECTOR as usize).then_some(table)
    }

    pub fn open(&self) -> Result<Region<'_>, MinecraftDamage> {
        let read = || {
            if !self.is_in_reach() {
                return Err(Flaw::TooFar);
            }
            let (mut file, length) = self.tree.open(&self.path)?;
            let mut table = [0; SECTOR as usize];
            // The game leaves files of no length.
            if length != 0 {
                file.read_exact(&mut table)?;
            }
            let places = table.as_chunks().0.iter().map(|&place| u32::from_be_bytes(place));
            Ok(Region { source: self, file: Mutex::new(file), length, places: places.collect() })
        };
        read().map_err(|flaw| self.damage(None, flaw))
    }

    pub fn damage(&self, chunk: Option<IVec2>, flaw: Flaw) -> MinecraftDamage {
        MinecraftDamage { file: self.path.clone(), chunk, flaw }
    }
}

impl Region<'_> {
    pub fn position(&self) -> IVec2 {
        self.source.position
    }

    /// The positions in the world of the chunks that the header lists.
    pub fn chunks(&self) -> impl Iterator<Item = IVec2> {
        let all = (0..SIDE * SIDE).map(|n| IVec2::new(n % SIDE, n / SIDE));
        all.map(|local| self.source.position * SIDE + local).filter(|&at| self.place(at) != 0)
    }

    /// Whether the file ends in a chunk or just before one. One wild entry in the header is not that.
    pub fn is_truncated(&self) -> bool {
        let mut packed = Vec::new();
        self.chunks().any(|chunk| {
            let (start, room) = self.span(chunk);
            let ends_in_a_sector = !self.length.is_multiple_of(SECTOR);
            ends_in_a_sector && (self.length..self.length + 256 * SECTOR).contains(&start)
                || (start..start + room).contains(&self.length)
                    && self.read(chunk, &mut packed) == Err(Flaw::Truncated)
        })
    }

    /// Reads, decompresses and parses a chunk.
    pub fn column<'b>(&self, chunk: IVec2, buffers: &'b mut Buffers) -> Result<Column<'b>, Flaw> {
        let scheme = self.read(chunk, &mut buffers.packed)?;
        Column::parse(buffers.inflater.inflate(scheme, &buffers.packed)?)
    }

    fn place(&self, chunk: IVec2) -> u32 {
        let local = chunk & (SIDE - 1);
        self.places[(local.x + SIDE * local.y) as usize]
    }

    /// Where a chunk's sectors start, and their length, in bytes.
    fn span(&self, chunk: IVec2) -> (u64, u64) {
        let place = u64::from(self.place(chunk));
        ((place >> 8) * SECTOR, (place & 0xff) * SECTOR)
    }

    /// Gives the compression scheme of what it puts in `packed`.
    fn read(&self, chunk: IVec2, packed: &mut Vec<u8>) -> Result<u8, Flaw> {
        let (start, room) = self.span(chunk);
        if !(HEADER..=self.length).contains(&start) {
            return Err(Flaw::Misplaced);
        }
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let mut head = [0; 5];
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut head)?;
        let [length @ .., scheme] = head;
        let length = u32::from_be_bytes(length);
        // Spigot lets a chunk of 255 sectors run on, in place of writing a `.mcc` file.
        let longest = if room == 255 * SECTOR { LARGEST as u64 } else { room };
        if u64::from(length) > longest || length == 0 && scheme & OUTSIDE == 0 {
            return Err(Flaw::Length(length));
        }
        if scheme & OUTSIDE != 0 {
            drop(file);
            *packed = self.read_outside(chunk)?;
            return Ok(scheme & !OUTSIDE);
        }
        // The length should count the compression byte, but not every writer's does. So a byte more
        // is read, and where the stream can tell its own end, the rest of the chunk's sectors.
        let (stated, in_file) = (u64::from(length), self.length.saturating_sub(start + 5));
        if in_file < stated - 1 {
            return Err(Flaw::Truncated);
        }
        let wanted =
            if checks_itself(scheme) { stated.max(room.saturating_sub(5)) } else { stated };
        packed.resize(wanted.min(in_file) as usize, 0);
        file.read_exact(packed)?;
        Ok(scheme)
    }

    fn read_outside(&self, chunk: IVec2) -> Result<Vec<u8>, Flaw> {
        let RegionFile { tree, path, .. } = self.source;
        let name = |c, mcc| format!("{c}.{}.{}.{mcc}", chunk.x, chunk.y);
        let read = |c, mcc| tree.read(&path.with_file_name(name(c, mcc)), LARGEST + 1);
        let failed = |flaw| Flaw::Io(format!("cannot read {}: {flaw}", name("c", "mcc")));
        let packed = read("c", "mcc").or_else(|flaw| {
            read("c", "MCC").or_else(|_| read("C", "MCC")).map_err(|_| failed(flaw))
        })?;
        if packed.len() > LARGEST { Err(Flaw::TooLarge) } else { Ok(packed) }
    }
}
