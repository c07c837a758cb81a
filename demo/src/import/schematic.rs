//! `farvox import schematic`.

use anyhow::{Result, ensure};
use farvox::{Edit, Probe, WORLD_LIMIT};
use farvox_worldgen::Schematic;

use super::target;
use crate::{
    cli::{self, Options, Usage},
    files,
    source::{Access, Source},
    upgrade,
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
    let target = Source::open(options, Access::Create)?;
    if target.is_new() {
        // Before the editor makes the file.
        corners(&mut Probe::new(target.generator.clone()))?;
    }
    let corners = target::write(options, target, |editor, _| {
        let [corner, far] = corners(&mut editor.probe())?;
        let patch = schematic.patch(editor)?.turned(turn, editor.blocks())?;
        upgrade::if_needed(editor)?;
        editor.edit(Edit::paste(corner, patch))?;
        editor.flush()?;

        let middle = corner.as_dvec3() + size.as_dvec3() / 2.0;
        target::start_facing(editor, middle, size.as_dvec3().length().max(10.0) * 0.8)?;
        let middle = middle.floor().as_ivec3();
        if editor.probe().top(middle.x, middle.z)?.is_some_and(|top| top > far.y) {
            log!("note: it lies under other blocks; --at X,~0,Z stands it on top of them");
        }
        Ok([corner, far])
    })?;
    let [from, to] = corners.map(|at| format!("{},{},{}", at.x, at.y, at.z));
    files::print(&format!("blocks: {} imported, from {from} to {to}", schematic.block_count()))
}
