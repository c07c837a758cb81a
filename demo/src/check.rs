//! `farvox check`.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use farvox::{Editor, Error, Identity, Save, SaveErrorKind};
use farvox_worldgen::Elevation;

use crate::{
    cli::Options,
    files,
    source::{Access, MissingGenerator, Source, warn},
    start::Start,
    upgrade,
};

pub fn run(options: &Options, repair: bool) -> Result<()> {
    let name = options.require_world()?.display();
    let source = match Source::open(options, if repair { Access::Write } else { Access::Read }) {
        Err(error) if error.is::<MissingGenerator>() => {
            return run_without_generator(options.require_world()?, repair);
        }
        source => source?,
    };
    let (pool, identity) = (options.pool()?, source.generator.identity());
    let mut editor = Editor::open(source.generator, source.save, &pool)?;
    if repair {
        upgrade::if_needed(&editor)?;
        reset_damaged_start(&editor, &identity)?;
        let count = editor.upgraded_nodes() + editor.repair()?;
        files::print(&format!("nodes rebuilt: {count}"))?;
        warn(&editor);
    }
    let faults = editor.check()?;
    faults.iter().for_each(|fault| log!("{fault}"));
    match (faults.len(), repair) {
        (0, _) => files::print(&format!("{name} is sound")),
        (count, false) => {
            bail!("{name} is damaged (faults: {count}); --repair rebuilds the levels of detail")
        }
        (count, true) => {
            let more = match identity.name() {
                Elevation::NAME => "; lost heights come back only by importing them again",
                _ => "",
            };
            bail!(
                "{name} is still damaged (faults: {count}); restore a copy, or fill each damaged chunk anew{more}"
            )
        }
    }
}

fn run_without_generator(path: &Path, repair: bool) -> Result<()> {
    let mut save = if repair { Save::open(path)? } else { Save::open_read_only(path)? };
    let generator = save.identity().map(Identity::to_string).unwrap_or_default();
    let left_out = if repair { "rebuilt or compared" } else { "compared" };
    log!(
        "note: this program lacks the generator {generator}, so the levels of detail are not {left_out} with the chunks"
    );
    if repair {
        if let Err(Error::Save(error)) = save.attachment(Start::NAME)
            && error.kind() == SaveErrorKind::Damaged
        {
            log!("warning: {error}; the camera now starts where it does in a new world");
            save.remove_attachment(Start::NAME)?;
        }
        save.repair()?.iter().for_each(|notice| log!("warning: {notice}"));
    }
    let (name, faults) = (path.display(), save.check()?);
    faults.iter().for_each(|fault| log!("{fault}"));
    let remedy = match repair {
        true => "repair it with the program that made it, or restore a copy",
        false => "--repair mends its index, and the program that made it its levels of detail",
    };
    ensure!(faults.is_empty(), "{name} is damaged (faults: {}); {remedy}", faults.len());
    files::print(&format!(
        "every record of {name} is sound; its levels of detail were not compared"
    ))
}

/// The start is often the last thing in a file, and so the first that a cut takes.
fn reset_damaged_start(editor: &Editor, identity: &Identity) -> Result<()> {
    match editor.attachment(Start::NAME) {
        Err(Error::Save(error)) if error.kind() == SaveErrorKind::Damaged => {
            log!("warning: {error}; the camera now starts where it does in a new world");
            Ok(editor.set_attachment(Start::NAME, Start::spawn(identity).to_bytes())?)
        }
        found => Ok(found.map(drop)?),
    }
}
