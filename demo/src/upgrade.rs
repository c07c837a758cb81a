//! Upgrades a world of an older format, with progress on standard error.

use anyhow::Result;
use farvox::{Edit, Editor, Receipt};

use crate::progress;

/// Upgrades the world if it needs that. Call it once nothing can refuse the command.
pub fn if_needed(editor: &Editor) -> Result<()> {
    editor.upgrade_progress().map_or(Ok(()), |_| run(editor))
}

/// Submits `edit`, and waits for any upgrade that this starts. One that is refused starts none.
pub fn with_edit(editor: &mut Editor, edit: Edit) -> Result<Receipt> {
    let is_needed = editor.upgrade_progress().is_some();
    let receipt = editor.edit(edit)?;
    if is_needed {
        run(editor)?;
    }
    Ok(receipt)
}

fn run(editor: &Editor) -> Result<()> {
    log!("note: upgrading the world's format; an older Farvox will no longer open it");
    let bar = progress::bar("upgrading", 100);
    Ok(editor.upgrade(|share| {
        let percent = (share * 100.0) as u64;
        // A log has no bar, so it gets a line for each tenth.
        if bar.is_hidden() && percent / 10 > bar.position() / 10 {
            log!("upgrading: {percent}%");
        }
        bar.set_position(percent);
    })?)
}
