//! Decodes 16×16 chunks on the pool into one edit.
//!
//! That is a whole node of level 3 across, so the lower levels are each built once. Memory follows
//! the tile, and not the world.

use std::sync::{Mutex, MutexGuard, PoisonError};

use farvox::{
    BlockId, Edit, Editor, Error, Patch,
    glam::{IVec2, IVec3, UVec3},
};
use farvox_jobs::Spawner;

use super::{
    column::{Column, Decoded},
    flaw::Flaw,
    looks,
    region::{Buffers, Region},
};
use crate::{ImportErrorKind, import_error::Refusal};

/// Chunks along the side of a tile.
const SIDE: i32 = 16;

pub(super) enum Outcome {
    /// With how many sections hold more than air, and the y just above the highest of them.
    Imported {
        sections: u32,
        top: i32,
    },
    Unfinished,
    Damaged(Flaw),
}

/// The chunks of each tile of `region` that has any.
pub(super) fn tiles(region: &Region) -> Vec<Vec<IVec2>> {
    let mut tiles = vec![Vec::new(); 4];
    for chunk in region.chunks() {
        let tile = chunk.div_euclid(IVec2::splat(SIDE)) & 1;
        tiles[(tile.x + 2 * tile.y) as usize].push(chunk);
    }
    tiles.retain(|chunks| !chunks.is_empty());
    tiles
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) struct Decoder<'a> {
    pool: &'a Spawner,
    /// Not the workers' scratch, which would keep a huge chunk's memory after the import.
    spare: Mutex<Vec<Buffers>>,
}

impl<'a> Decoder<'a> {
    pub fn new(pool: &'a Spawner) -> Self {
        Self { pool, spare: Mutex::default() }
    }

    /// The edit that writes `chunks`, and what became of each.
    pub fn decode(
        &mut self,
        region: &Region,
        chunks: &[IVec2],
        editor: &mut Editor,
    ) -> Result<(Edit, Vec<(IVec2, Outcome)>), Refusal> {
        let editor = Mutex::new(editor);
        let mut results = Vec::from_iter(chunks.iter().map(|&chunk| (chunk, None)));
        let ran = self.pool.for_each("minecraft_chunk", &mut results, |_, (chunk, result)| {
            let mut buffers = lock(&self.spare).pop().unwrap_or_default();
            *result = Some(decode(region, *chunk, &mut buffers, &editor));
            lock(&self.spare).push(buffers);
        });
        ran.map_err(|error| Refusal::new(ImportErrorKind::World, error))?;
        let ended = results.into_iter().filter_map(|(chunk, result)| Some((chunk, result?)));
        let split = ended.map(|(chunk, result)| result.map(|(edit, end)| (edit, (chunk, end))));
        Ok(split.collect::<Result<_, _>>()?)
    }
}

fn decode(
    region: &Region,
    chunk: IVec2,
    buffers: &mut Buffers,
    editor: &Mutex<&mut Editor>,
) -> Result<(Edit, Outcome), Error> {
    let Decoded { sections, heights } = match region.column(chunk, buffers).and_then(Column::decode)
    {
        Ok(Some(decoded)) => decoded,
        Ok(None) => return Ok((Edit::default(), Outcome::Unfinished)),
        Err(flaw) => return Ok((Edit::default(), Outcome::Damaged(flaw))),
    };
    let mut palettes = Vec::with_capacity(sections.len());
    let mut editor = lock(editor);
    for section in &sections {
        let ids = section.palette.iter().map(|name| match editor.blocks().find(name) {
            _ if looks::is_air(name) => Ok(Some(BlockId::AIR)),
            None => editor.add_block(looks::block(name)).map(Some),
            known => Ok(known),
        });
        palettes.push(ids.collect::<Result<Vec<_>, _>>()?);
    }
    drop(editor);

    let corner = |y| IVec3::new(chunk.x, y, chunk.y) * 16;
    let fill = |from, to, block| Edit::fill(corner(from), corner(to - 1) + 15, block);
    let air = |from, to| (from < to).then(|| fill(from, to, BlockId::AIR));
    let (mut edit, mut next, mut filled) = (Edit::default(), heights.start, 0);
    for (section, palette) in sections.iter().zip(palettes) {
        let y = section.y;
        let blocks = match (&section.indices, palette[0].unwrap_or_default()) {
            _ if palette.iter().all(|&id| id == Some(BlockId::AIR)) => continue,
            (Some(indices), _) => {
                Edit::paste(corner(y), Patch::from_indices(UVec3::splat(16), &palette, &**indices)?)
            }
            (None, only) => fill(y, y + 1, only),
        };
        edit.extend(air(next, y).into_iter().chain([blocks]));
        (next, filled) = (y + 1, filled + 1);
    }
    edit.extend(air(next, heights.end));
    Ok((edit, Outcome::Imported { sections: filled, top: next * 16 }))
}
