//! `farvox import minecraft`.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use farvox::Editor;
use farvox_jobs::Pool;
use farvox_worldgen::{ImportErrorKind, MinecraftReport, MinecraftWorld};

use super::target;
use crate::{
    cli::{GeneratorName, Minecraft, Options, Usage},
    files, progress,
    source::{self, Access, Source},
    upgrade,
};

pub fn run(options: &Options, minecraft: &Minecraft) -> Result<()> {
    options.require_world()?;
    let source = open(minecraft)?.with_states(true);
    let mut target = Source::open_or(options, Access::Create, GeneratorName::Void)?;
    log!("reading {}", source.path().display());
    source.notes().iter().for_each(|note| log!("note: {note}"));

    let (own, others): (Vec<_>, _) =
        target.unfinished_imports().into_iter().partition(|import| import.path() == source.path());
    others.iter().for_each(source::warn_unfinished);
    let is_new = target.is_new();
    if let Some(save) = target.save.as_mut().filter(|_| is_new) {
        source.announce(save)?;
    }
    let report = target::write(options, target, |editor, pool| {
        // A refusal must not come halfway through changing a world that was whole.
        if !is_new && own.is_empty() {
            log!("checking that the world has room for the kinds of block");
            source.check_room(editor, pool)?;
        }
        upgrade::if_needed(editor)?;
        let report = import(&source, editor, pool)?;
        set_start(&source, editor, &report)?;
        Ok(report)
    })?;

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

fn open(minecraft: &Minecraft) -> Result<MinecraftWorld> {
    let source = match &minecraft.dimension {
        Some(dimension) => MinecraftWorld::open_dimension(&minecraft.source, dimension),
        None => MinecraftWorld::open(&minecraft.source),
    };
    source.map_err(|error| match error.kind() {
        ImportErrorKind::BadSetting => Usage(format!("{error} (--dimension)")).into(),
        _ => error.into(),
    })
}

/// Imports or resumes, with progress and damage on standard error.
fn import(source: &MinecraftWorld, editor: &mut Editor, pool: &Pool) -> Result<MinecraftReport> {
    let total = source.chunk_count();
    let (bar, mut named, mut is_first) = (progress::bar("importing", total), 0, true);
    let mut show = |report: &MinecraftReport| {
        if std::mem::take(&mut is_first) && report.resumed() > 0 {
            bar.suspend(|| log!("resuming after {} of {total} chunks", report.resumed()));
        }
        for damage in &report.damage()[std::mem::replace(&mut named, report.damage().len())..] {
            bar.suspend(|| log!("skipped {damage}"));
        }
        // A log has no bar, so it gets a line for each tenth.
        let tenth = |read: u64| read * 10 / total.max(1);
        if bar.is_hidden() && tenth(report.chunks_read()) > tenth(bar.position()) {
            log!("importing: {} of {total} chunks", report.chunks_read());
        }
        bar.set_position(report.chunks_read());
    };
    let report = source.resume(editor, pool, |report| {
        show(report);
        ControlFlow::Continue(())
    })?;
    show(&report);
    bar.finish_and_clear();
    Ok(report)
}

fn set_start(source: &MinecraftWorld, editor: &Editor, report: &MinecraftReport) -> Result<()> {
    if let Some(spawn) = source.spawn(editor, report)? {
        return target::set_start(editor, spawn.into());
    }
    let Some(mut focus) = report.focus() else { return Ok(()) };
    focus.y = editor.probe().top(focus.x, focus.z)?.unwrap_or(focus.y).min(focus.y);
    target::start_facing(editor, focus.as_dvec3(), 80.0)
}
