//! Decodes 16×16 chunks on the pool into one edit.
//!
//! That is a whole node of level 3 across, so the lower levels are each built once. Memory follows
//! the tile, and not the world.

use std::sync::{Mutex, MutexGuard, PoisonError};

use farvox::{Block, BlockId, Edit, Editor, Error, glam::IVec2};
use farvox_jobs::Spawner;

use super::{
    column::{Decoded, Section},
    flaw::Flaw,
    looks,
    numeric::ModNames,
    region::{Buffers, Region},
    stack::{self, Blocks, Quarter},
    table,
};
use crate::{ImportErrorKind, import_error::Refusal};

/// Chunks along the side of a tile.
const SIDE: i32 = 16;
/// Tiles in a region.
pub(super) const TILES: usize = 4;

/// Chunks, and what became of each.
pub(super) type Outcomes = Vec<(IVec2, Outcome)>;

pub(super) enum Outcome {
    /// With how many sections hold more than air, and the y just above the highest of them.
    Imported {
        sections: u32,
        top: i32,
    },
    Unfinished,
    Damaged(Flaw),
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

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) struct Decoder<'a> {
    pool: &'a Spawner,
    mod_names: &'a ModNames,
    /// Not the workers' scratch, which would keep a huge chunk's memory after the import.
    spare: Mutex<Vec<Buffers>>,
}

impl<'a> Decoder<'a> {
    pub fn new(pool: &'a Spawner, mod_names: &'a ModNames) -> Self {
        Self { pool, mod_names, spare: Mutex::default() }
    }

    /// Calls `work` for each item on the pool, with memory for reading chunks.
    fn for_each<T: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(T, &mut Buffers) + Sync,
    ) -> Result<(), Refusal> {
        let ran = self.pool.for_each("minecraft_chunks", items, |_, item| {
            let mut buffers = lock(&self.spare).pop().unwrap_or_default();
            work(item, &mut buffers);
            lock(&self.spare).push(buffers);
        });
        ran.map_err(|error| Refusal::new(ImportErrorKind::World, error))
    }

    /// Adds the names that `chunks` have to `table`, with no look.
    pub fn add_names(
        &self,
        region: &Region,
        chunks: &[IVec2],
        table: &mut farvox::Blocks,
    ) -> Result<(), Refusal> {
        let shared = Mutex::new((table, Ok(())));
        self.for_each(chunks, |&chunk, buffers| {
            let decoded = region.column(chunk, buffers).and_then(|it| it.decode(self.mod_names));
            let Ok(Some(Decoded { sections, .. })) = decoded else { return };
            let (table, result) = &mut *lock(&shared);
            for name in sections.iter().flat_map(|section| &section.palette) {
                if result.is_ok() && table.find(name).is_none() && !looks::is_air(name) {
                    *result = table.add(Block::new(&**name, [0; 3])).map(drop);
                }
            }
        })?;
        Ok(lock(&shared).1.clone()?)
    }

    /// The edit that writes `chunks`, and what became of each.
    pub fn decode(
        &self,
        region: &Region,
        chunks: &[IVec2],
        editor: &mut Editor,
    ) -> Result<(Edit, Outcomes), Refusal> {
        let editor = Mutex::new(editor);
        let stacks = chunks.chunk_by(|&a, &b| stack_of(a) == stack_of(b));
        let mut results = Vec::from_iter(stacks.map(|chunks| (chunks, None)));
        self.for_each(&mut results, |(chunks, result), buffers| {
            *result = Some(decode_stack(region, chunks, self.mod_names, buffers, &editor));
        })?;
        let ended = results.into_iter().filter_map(|(_, result)| result);
        let (edit, outcomes): (_, Vec<_>) = ended.collect::<Result<_, _>>()?;
        Ok((edit, outcomes.into_iter().flatten().collect()))
    }
}

fn decode_stack(
    region: &Region,
    chunks: &[IVec2],
    mod_names: &ModNames,
    buffers: &mut Buffers,
    editor: &Mutex<&mut Editor>,
) -> Result<(Edit, Outcomes), Error> {
    let (mut quarters, mut outcomes) = (<[Quarter; 4]>::default(), Vec::new());
    for &chunk in chunks {
        let outcome = match region.column(chunk, buffers).and_then(|it| it.decode(mod_names)) {
            Ok(Some(decoded)) => {
                let quarter = &mut quarters[((chunk.x & 1) + 2 * (chunk.y & 1)) as usize];
                *quarter = identify(decoded, &mut lock(editor))?;
                let top = quarter.sections.last().map_or(i32::MIN, |top| (top.y + 1) * 16);
                Outcome::Imported { sections: quarter.sections.len() as u32, top }
            }
            Ok(None) => Outcome::Unfinished,
            Err(flaw) => Outcome::Damaged(flaw),
        };
        outcomes.push((chunk, outcome));
    }
    Ok((stack::edit(stack_of(chunks[0]), &quarters)?, outcomes))
}

/// Turns names into ids, and adds the blocks that the world lacks.
fn identify(decoded: Decoded, editor: &mut Editor) -> Result<Quarter, Error> {
    let mut quarter = Quarter { sections: Vec::new(), heights: decoded.heights };
    for Section { y, palette, indices } in decoded.sections {
        let ids = palette.iter().map(|name| table::add_name(editor, name));
        let palette: Vec<_> = ids.collect::<Result<_, _>>()?;
        if palette.iter().any(|&id| id != BlockId::AIR) {
            quarter.sections.push(Blocks { y, palette, indices });
        }
    }
    Ok(quarter)
}
