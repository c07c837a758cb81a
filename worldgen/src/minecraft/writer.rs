//! Writes a source to an editor, a tile at a time.

use std::ops::ControlFlow;

use farvox::Editor;
use farvox_jobs::Spawner;

use super::{
    MinecraftReport,
    backlog::Backlog,
    checkpoint::{Checkpoint, Journal},
    source::Source,
    tile::{self, Decoder, Outcome, TILES},
};
use crate::import_error::Refusal;

/// Imports the tiles that `checkpoint` lacks.
pub(super) fn write(
    (source, keeps_states): (&Source, bool),
    (journal, mut checkpoint): (Journal, Checkpoint),
    editor: &mut Editor,
    pool: &Spawner,
    mut progress: impl FnMut(&MinecraftReport) -> ControlFlow<()>,
) -> Result<MinecraftReport, Refusal> {
    // Writes keep their order, so no chunk is ever saved without it.
    journal.write(editor, Some(&checkpoint))?;
    let mut report =
        MinecraftReport { resumed: checkpoint.report.read, ..checkpoint.report.clone() };
    let (decoder, mut backlog) = (Decoder::new(pool, source, keeps_states), Backlog::default());
    let mut is_finished = true;
    'files: for (file, first) in source.files.iter().zip((0..).step_by(TILES)) {
        let lacking =
            Vec::from_iter((first..first + TILES as u64).filter(|&n| checkpoint.lacks(n)));
        if lacking.is_empty() {
            continue;
        }
        let Ok(region) = file.open().map_err(|damage| report.damage.push(damage)) else {
            lacking.iter().for_each(|&number| _ = checkpoint.pass(number, false));
            continue;
        };
        let tiles = tile::tiles(&region);
        if tiles.iter().all(Vec::is_empty) {
            report.empty_regions += 1;
            checkpoint.report.empty_regions += 1;
        }
        for number in lacking {
            let chunks = &tiles[(number - first) as usize];
            if chunks.is_empty() {
                checkpoint.pass(number, true);
                continue;
            }
            let (edit, outcomes) = decoder.decode(&region, chunks, editor)?;
            let is_sound = !outcomes.iter().any(|(_, it)| matches!(it, Outcome::Damaged(_)));
            if let Some(lasting) = checkpoint.pass(number, is_sound) {
                lasting.count(file, &outcomes);
            }
            if let Some(durable) = backlog.push(editor, edit, chunks.len(), checkpoint.clone())? {
                journal.write(editor, Some(&durable))?;
            }
            report.count(file, &outcomes);
            if progress(&report).is_break() {
                is_finished = report.read == checkpoint.total;
                break 'files;
            }
        }
    }
    editor.flush()?;
    journal.write(editor, Some(&checkpoint).filter(|_| !is_finished))?;
    editor.flush()?;
    Ok(report)
}
