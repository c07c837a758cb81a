//! `farvox import minecraft`.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use farvox::Editor;
use farvox_worldgen::MinecraftWorld;

use super::target;
use crate::{
    cli::{GeneratorName, Minecraft, Options},
    files, progress,
    source::{Access, Source},
    upgrade,
};

pub fn run(options: &Options, minecraft: &Minecraft) -> Result<()> {
    options.require_world()?;
    let source = MinecraftWorld::open(&minecraft.source)?;
    let target = Source::open_or(options, Access::Create, GeneratorName::Void)?;
    let pool = options.pool()?;
    let mut editor = Editor::open(target.generator, target.save, &pool)?;
    upgrade::if_needed(&editor)?;

    let (bar, mut named) = (progress::bar("importing", source.chunk_count()), 0);
    let mut name_the_new = |damage: &[_]| {
        for damage in &damage[std::mem::replace(&mut named, damage.len())..] {
            bar.suspend(|| log!("skipped {damage}"));
        }
    };
    let report = source.import(&mut editor, &pool, |report| {
        name_the_new(report.damage());
        // A log has no bar, so it gets a line for each tenth.
        let tenth = |read: u64| read * 10 / source.chunk_count();
        if bar.is_hidden() && tenth(report.chunks_read()) > tenth(bar.position()) {
            log!("importing: {} of {} chunks", report.chunks_read(), source.chunk_count());
        }
        bar.set_position(report.chunks_read());
        ControlFlow::Continue(())
    })?;
    name_the_new(report.damage());
    bar.finish_and_clear();

    if let Some(mut focus) = report.focus() {
        focus.y = editor.probe().top(focus.x, focus.z)?.unwrap_or(focus.y).min(focus.y);
        target::start_facing(&editor, focus.as_dvec3(), 80.0)?;
    }
    let chunks = report.damage().iter().filter(|damage| damage.chunk().is_some()).count();
    let files = report.damage().len() - chunks;
    files::print(&format!(
        "chunks: {} imported, {} unfinished, {chunks} damaged; region files: {} empty, {files} damaged",
        report.imported(),
        report.unfinished(),
        report.empty_regions(),
    ))?;
    ensure!(report.damage().is_empty(), "what is damaged was skipped; the rest was imported");
    Ok(())
}
