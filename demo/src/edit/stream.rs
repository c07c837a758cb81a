//! `farvox edit -`: one thread reads lines, and the other submits them and reports what is saved.

use std::{
    collections::VecDeque,
    io,
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Duration,
};

use anyhow::{Context, Error, Result};
use farvox::{EditId, Editor, Probe, Receipt};

use super::{lines::Lines, order::Order};
use crate::{files, source::warn, upgrade};

/// How often `saved` is looked at while the input is quiet.
const POLL: Duration = Duration::from_millis(1);
const LINES_AHEAD: usize = 4096;

/// An edit, a line with none, or what is wrong with the line.
type Line = Result<Option<Order>>;

fn read_lines() -> io::Result<Receiver<Line>> {
    let (sender, receiver) = mpsc::sync_channel(LINES_AHEAD);
    thread::Builder::new().name("farvox-input".into()).spawn(move || {
        let mut lines = Lines::new(io::stdin().lock());
        while let Some(text) = lines.read().transpose() {
            let line = text.and_then(|text| {
                let is_edit = text.trim_start().chars().next().is_some_and(|first| first != '#');
                is_edit.then(|| text.parse()).transpose().map_err(Error::msg)
            });
            let is_bad = line.is_err();
            if sender.send(line).is_err() || is_bad {
                return;
            }
        }
    })?;
    Ok(receiver)
}

struct Ledger<'a> {
    editor: &'a mut Editor,
    probe: Probe,
    /// The edits that are not yet durable, with their lines.
    pending: VecDeque<(u64, Receipt)>,
    accepted: u64,
    reported: u64,
}

pub fn run(editor: &mut Editor) -> Result<()> {
    let mut ledger = Ledger {
        probe: editor.probe(),
        editor,
        pending: VecDeque::new(),
        accepted: 0,
        reported: 0,
    };
    let followed = ledger.follow(&read_lines()?);
    let flushed = ledger.editor.flush();
    ledger.report()?;
    flushed.with_context(|| format!("not every line after line {} is saved", ledger.reported))?;
    warn(ledger.editor);
    followed
}

impl Ledger<'_> {
    fn follow(&mut self, lines: &Receiver<Line>) -> Result<()> {
        loop {
            match lines.recv_timeout(if self.pending.is_empty() { Duration::MAX } else { POLL }) {
                Ok(line) => {
                    self.editor.throttle()?;
                    let number = self.accepted + 1;
                    self.submit(number, line).with_context(|| format!("line {number}"))?;
                    self.accepted = number;
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            self.report()?;
            // The failure of an edit comes with its line, and that of a write ends the run.
            if warn(self.editor) {
                self.editor.wait_saved(self.pending.back().map_or(EditId::NONE, |it| it.1.id()))?;
            }
        }
    }

    fn submit(&mut self, number: u64, line: Line) -> Result<()> {
        if let Some(order) = line? {
            let edit = order.to_edit(self.editor.blocks(), &mut self.probe)?;
            self.pending.push_back((number, upgrade::with_edit(self.editor, edit)?));
        }
        Ok(())
    }

    /// Fails once it comes to a line whose edit has failed.
    fn report(&mut self) -> Result<()> {
        let saved = self.editor.saved();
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
}
