//! `farvox check`.

use anyhow::{Result, bail};
use farvox::Editor;

use crate::{
    cli::Options,
    files,
    source::{Access, Source, warn},
    upgrade,
};

pub fn run(options: &Options, repair: bool) -> Result<()> {
    let name = options.require_world()?.display();
    let source = Source::open(options, if repair { Access::Write } else { Access::Read })?;
    let pool = options.pool()?;
    let mut editor = Editor::open(source.generator, source.save, &pool)?;
    if repair {
        upgrade::if_needed(&editor)?;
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
        (count, true) => bail!(
            "{name} is still damaged (faults: {count}); restore a copy, or fill each damaged chunk anew"
        ),
    }
}
