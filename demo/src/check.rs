//! `farvox check`.

use anyhow::{Result, bail};
use farvox::{Editor, Error, Identity, SaveErrorKind};
use farvox_worldgen::Elevation;

use crate::{
    cli::Options,
    files,
    source::{Access, Source, warn},
    start::Start,
    upgrade,
};

pub fn run(options: &Options, repair: bool) -> Result<()> {
    let name = options.require_world()?.display();
    let source = Source::open(options, if repair { Access::Write } else { Access::Read })?;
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
