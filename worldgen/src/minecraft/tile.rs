//! Decodes 16×16 chunks on the pool into one edit.
//!
//! That is a whole node of level 3 across, so the lower levels are each built once. Memory follows
//! the tile, and not the world.

use std::{
    collections::{BTreeMap, HashSet},
    sync::{Mutex, MutexGuard, PoisonError},
};

use farvox::{Block, BlockId, Edit, Editor, Error, glam::IVec2};
use farvox_jobs::Spawner;

use super::{
    area::{Area, Chunk, Shared},
    catalogue::Catalogue,
    column::{Decoded, Section},
    flaw::Flaw,
    looks,
    numeric::ModNames,
    region::{self, Buffers, Region},
    source::Source,
    stack::{self, Blocks, Quarter},
    table::{self, Table},
};
use crate::{ImportErrorKind, import_error::Refusal};

/// Chunks along the side of a tile.
const SIDE: i32 = 16;
/// Tiles in a region.
pub(super) const TILES: usize = 4;

/// Chunks, and what became of each.
pub(super) type Outcomes = Vec<(IVec2, Outcome)>;

#[derive(Clone)]
pub(super) enum Outcome {
    /// With how many sections hold more than air, and the y just above the highest of them.
    Imported {
        sections: u32,
        top: i32,
    },
    Unfinished,
    Damaged(Flaw),
}

impl Outcome {
    fn of(quarter: &Quarter) -> Self {
        let top = quarter.sections.last().map_or(i32::MIN, |top| (top.y + 1) * 16);
        Self::Imported { sections: quarter.sections.len() as u32, top }
    }
}

/// The chunks of each tile of `region`, with those of a stack together.
pub(super) fn tiles(region: &Region) -> Vec<Vec<IVec2>> {
    let mut tiles = vec![Vec::new(); TILES];
    for chunk in region.chunks() {
        let tile = chunk.div_euclid(IVec2::splat(SIDE)) & 1;
        tiles[(tile.x + 2 * tile.y) as usize].push(chunk);
    }
    tiles.iter_mut().for_each(|chunks| chunks.sort_by_key(|&chunk| stack_of(chunk).to_array()));
    tiles
}

fn stack_of(chunk: IVec2) -> IVec2 {
    chunk >> 1
}

/// Which of its stack's four a chunk is.
fn quarter_of(chunk: IVec2) -> usize {
    ((chunk.x & 1) + 2 * (chunk.y & 1)) as usize
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) struct Decoder<'a> {
    pool: &'a Spawner,
    source: &'a Source,
    /// Only if states are kept.
    catalogue: Option<Mutex<Catalogue>>,
    /// Not the workers' scratch, which would keep a huge chunk's memory after the import.
    spare: Mutex<Vec<Buffers>>,
}

impl<'a> Decoder<'a> {
    pub fn new(pool: &'a Spawner, source: &'a Source, keeps_states: bool) -> Self {
        Self { pool, source, catalogue: keeps_states.then(Mutex::default), spare: Mutex::default() }
    }

    fn mod_names(&self) -> &ModNames {
        &self.source.level.mod_names
    }

    /// The results of `work` for each item, which runs on the pool with memory for reading chunks.
    fn map<T: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(&T, &mut Buffers) -> Result<R, Error> + Sync,
    ) -> Result<Vec<R>, Refusal> {
        let mut results = Vec::from_iter(items.into_iter().map(|item| (item, None)));
        let ran = self.pool.for_each("minecraft_chunks", &mut results, |_, (item, result)| {
            let mut buffers = lock(&self.spare).pop().unwrap_or_default();
            *result = Some(work(item, &mut buffers));
            lock(&self.spare).push(buffers);
        });
        ran.map_err(|error| Refusal::new(ImportErrorKind::World, error))?;
        Ok(results.into_iter().filter_map(|(_, result)| result).collect::<Result<_, _>>()?)
    }

    /// Adds as many blocks to `table` as an import of the tile of `chunks` would.
    pub fn add_blocks(
        &self,
        region: &Region,
        chunks: &[IVec2],
        table: &mut farvox::Blocks,
    ) -> Result<(), Refusal> {
        if let Some(catalogue) = &self.catalogue {
            let catalogue = &mut *lock(catalogue);
            let shared = Shared::new(catalogue, table);
            let (area, _) = self.area(region, chunks, &shared)?;
            return self.map(chunks, |&&chunk, _| area.quarter(chunk, &shared).map(drop)).map(drop);
        }
        let table = Mutex::new(table);
        let added = self.map(chunks, |&&chunk, buffers| {
            let Ok(Decoded { sections, .. }) = self.read(region, chunk, buffers) else {
                return Ok(());
            };
            let table = &mut *lock(&table);
            for name in sections.iter().flat_map(|it| &it.palette).map(|entry| &*entry.name) {
                if table.find(name).is_none() && !looks::is_air(name) {
                    table.add(Block::new(name, [0; 3]))?;
                }
            }
            Ok(())
        });
        added.map(drop)
    }

    /// The edit that writes `chunks`, and what became of each.
    pub fn decode(
        &self,
        region: &Region,
        chunks: &[IVec2],
        editor: &mut Editor,
    ) -> Result<(Edit, Outcomes), Refusal> {
        let stacks = chunks.chunk_by(|&a, &b| stack_of(a) == stack_of(b));
        let results = if let Some(catalogue) = &self.catalogue {
            let catalogue = &mut *lock(catalogue);
            let shared = Shared::new(catalogue, editor);
            let (area, skipped) = self.area(region, chunks, &shared)?;
            self.map(stacks, |chunks, _| {
                write_stack(chunks, |chunk| match skipped.iter().find(|it| it.0 == chunk) {
                    Some((_, outcome)) => Ok(Err(outcome.clone())),
                    None => area.quarter(chunk, &shared).map(Ok),
                })
            })?
        } else {
            let editor = Mutex::new(editor);
            self.map(stacks, |chunks, buffers| {
                write_stack(chunks, |chunk| match self.read(region, chunk, buffers) {
                    Ok(decoded) => identify(decoded, &mut lock(&editor)).map(Ok),
                    Err(outcome) => Ok(Err(outcome)),
                })
            })?
        };
        let (edit, outcomes): (_, Vec<_>) = results.into_iter().collect();
        Ok((edit, outcomes.into_iter().flatten().collect()))
    }

    /// The error says why the chunk is skipped.
    fn read<'b>(
        &'b self,
        region: &Region,
        chunk: IVec2,
        buffers: &'b mut Buffers,
    ) -> Result<Decoded<'b>, Outcome> {
        let decoded = region.column(chunk, buffers).and_then(|it| it.decode(self.mod_names()));
        decoded.map_err(Outcome::Damaged)?.ok_or(Outcome::Unfinished)
    }

    /// `chunks` with their states, and the chunks beside them that their joins depend on. It also gives
    /// those of `chunks` that are skipped.
    fn area(
        &self,
        region: &Region,
        chunks: &[IVec2],
        shared: &Shared<impl Table>,
    ) -> Result<(Area, Outcomes), Refusal> {
        let mut area = Area::default();
        let skipped = self.extend(&mut area, region, chunks, shared)?;
        let joined = area.0.iter().filter(|(_, chunk)| chunk.has_joins());
        let sides = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
        let beside =
            HashSet::<IVec2>::from_iter(joined.flat_map(|(&at, _)| sides.map(|it| at + it)));
        let mut by_region = BTreeMap::<[i32; 2], Vec<IVec2>>::new();
        for chunk in beside.into_iter().filter(|chunk| !chunks.contains(chunk)) {
            by_region.entry(region::holding(chunk).into()).or_default().push(chunk);
        }
        for (position, chunks) in by_region {
            let file = || self.source.files.iter().find(|it| it.position == position.into());
            if region.position() == position.into() {
                self.extend(&mut area, region, &chunks, shared)?;
            } else if let Some(other) = file().and_then(|file| file.open().ok()) {
                self.extend(&mut area, &other, &chunks, shared)?;
            }
        }
        Ok((area, skipped))
    }

    /// Adds `chunks` to `area`, and gives those that are skipped.
    fn extend(
        &self,
        area: &mut Area,
        region: &Region,
        chunks: &[IVec2],
        shared: &Shared<impl Table>,
    ) -> Result<Outcomes, Refusal> {
        let read =
            self.map(chunks, |&&chunk, buffers| match self.read(region, chunk, buffers) {
                Ok(decoded) => Ok(Chunk::new(decoded, shared)?.map_err(Outcome::Damaged)),
                Err(outcome) => Ok(Err(outcome)),
            })?;
        let mut skipped = Vec::new();
        for (&position, chunk) in chunks.iter().zip(read) {
            match chunk {
                Ok(chunk) => _ = area.0.insert(position, chunk),
                Err(outcome) => skipped.push((position, outcome)),
            }
        }
        Ok(skipped)
    }
}

/// `quarter` gives the blocks of a chunk, or why it is skipped.
fn write_stack(
    chunks: &[IVec2],
    mut quarter: impl FnMut(IVec2) -> Result<Result<Quarter, Outcome>, Error>,
) -> Result<(Edit, Outcomes), Error> {
    let (mut quarters, mut outcomes) = (<[Quarter; 4]>::default(), Vec::new());
    for &chunk in chunks {
        let written = quarter(chunk)?.map(|quarter| quarters[quarter_of(chunk)] = quarter);
        let outcome = written.err().unwrap_or_else(|| Outcome::of(&quarters[quarter_of(chunk)]));
        outcomes.push((chunk, outcome));
    }
    Ok((stack::edit(stack_of(chunks[0]), &quarters)?, outcomes))
}

/// Turns names into ids, and adds the blocks that the world lacks.
fn identify(decoded: Decoded, editor: &mut Editor) -> Result<Quarter, Error> {
    let mut quarter = Quarter { sections: Vec::new(), heights: decoded.heights };
    for Section { y, palette, indices, .. } in decoded.sections {
        let ids = palette.iter().map(|entry| table::add_name(editor, &entry.name));
        let palette: Vec<_> = ids.collect::<Result<_, _>>()?;
        if palette.iter().any(|&id| id != BlockId::AIR) {
            quarter.sections.push(Blocks { y, palette, indices });
        }
    }
    Ok(quarter)
}
