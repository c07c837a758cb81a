//! `farvox import schematic`.

use anyhow::{Result, ensure};
use farvox::{Edit, Probe, WORLD_LIMIT};
use farvox_worldgen::Schematic;

use super::target;
use crate::{
    cli::{self, Options, Usage},
    files, upgrade,
};

pub fn run(options: &Options, import: &cli::Schematic) -> Result<()> {
    options.require_world()?;
    let schematic = Schematic::open(&import.source)?.with_states(true);
    let turn = import.mirror.unwrap_or_default().then(import.turn);
    let size = turn.vector(schematic.size().as_ivec3()).abs();
    let corners = |probe: &mut Probe| {
        let corner = import.at.block(probe)?;
        let far = corner.saturating_add(size - 1);
        let edge = format!("there the schematic reaches past {WORLD_LIMIT}, the edge of the world");
        let fits = corner.min_element() >= -WORLD_LIMIT && far.max_element() <= WORLD_LIMIT;
        ensure!(fits, Usage(edge));
        Ok([corner, far])
    };
    let place = target::write_box(options, "it", corners, |editor, corner| {
        let patch = schematic.patch(editor)?.turned(turn, editor.blocks())?;
        upgrade::if_needed(editor)?;
        editor.edit(Edit::paste(corner, patch))?;
        Ok(editor.flush()?)
    })?;
    files::print(&format!("blocks: {} imported, {place}", schematic.block_count()))
}
