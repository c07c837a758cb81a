//! Which lines of `farvox edit -` are durable.

use std::collections::VecDeque;

use anyhow::{Context, Result};
use farvox::{EditId, Editor, Receipt};

use crate::{files, source::warn};

#[derive(Default)]
pub struct Ledger {
    /// The edits that are not yet durable, each with its first line.
    pub pending: VecDeque<(u64, Receipt)>,
    /// The last line that is in one of those, or is durable, or has no edit.
    pub accepted: u64,
    reported: u64,
    /// The world is a server's, so an edit's outcome may never come.
    pub is_joined: bool,
}

impl Ledger {
    /// Prints how far saving has come, if that is news. Fails once it comes to a line whose edit
    /// has failed.
    pub fn report(&mut self, editor: &Editor) -> Result<()> {
        let saved = editor.saved();
        let is_durable = |(_, edit): &mut (_, Receipt)| edit.id() <= saved && edit.wait().is_ok();
        while self.pending.pop_front_if(is_durable).is_some() {}
        let durable = self.pending.front().map_or(self.accepted, |(line, _)| line - 1);
        if std::mem::replace(&mut self.reported, durable) < durable {
            files::print(&format!("saved {durable}"))?;
        }
        match self.pending.front().filter(|(_, edit)| edit.id() <= saved) {
            Some((line, edit)) => edit.wait().with_context(|| {
                format!("line {line} changed nothing, though some after it may have been applied")
            }),
            None => Ok(()),
        }
    }

    /// Reports, and prints any warnings. The failure of a write ends the run.
    pub fn keep_up(&mut self, editor: &Editor) -> Result<()> {
        self.report(editor)?;
        if warn(editor) {
            editor.wait_saved(self.pending.back().map_or(EditId::NONE, |it| it.1.id()))?;
        }
        Ok(())
    }

    /// Saves and reports all that was accepted.
    pub fn close(mut self, editor: &Editor) -> Result<()> {
        // A flush also saves the blocks that were added for an edit that was then refused.
        let has_edits = !self.pending.is_empty() || editor.saved() != EditId::NONE;
        let flushed = if has_edits { editor.flush() } else { Ok(()) };
        self.report(editor)?;
        flushed.with_context(|| format!("not every line after line {} is saved", self.reported))?;
        warn(editor);
        Ok(())
    }
}
