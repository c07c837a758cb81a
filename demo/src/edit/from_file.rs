//! `farvox edit -` from a file. No one waits for an answer before writing the next line, so many
//! lines are joined into one edit, and a chunk is unpacked and saved once for all of them.

use std::io;

use anyhow::{Context, Result};
use farvox::{Editor, Error, Probe};

use super::{
    group::{self, Group, Numbered},
    ledger::Ledger,
    lines::Lines,
    names::Names,
    order::Order,
};
use crate::upgrade;

#[cfg(unix)]
pub fn is_standard_input() -> bool {
    use std::{fs::File, os::fd::AsFd};
    let input = io::stdin().as_fd().try_clone_to_owned().map(File::from);
    input.and_then(|file| file.metadata()).is_ok_and(|found| found.is_file())
}

/// The metadata of a pipe says that it is a file.
#[cfg(windows)]
pub fn is_standard_input() -> bool {
    winapi_util::file::typ(winapi_util::HandleRef::stdin()).is_ok_and(|kind| kind.is_disk())
}

struct Run<'a> {
    editor: &'a mut Editor,
    ledger: &'a mut Ledger,
    probe: Probe,
}

pub fn follow(editor: &mut Editor, names: &mut Names, ledger: &mut Ledger) -> Result<()> {
    let mut run = Run { probe: editor.probe(), editor, ledger };
    let (mut lines, mut group, mut last) = (Lines::new(io::stdin().lock()), Group::default(), 0);
    while let Some(text) = lines.read().transpose() {
        let line = text.and_then(Order::from_line);
        if group.is_full() || matches!(&line, Ok(Some(order)) if order.reads_the_world()) {
            run.finish(&mut group, last)?;
        }
        let place = |order: Order| order.place(run.editor, names, &mut run.probe);
        match line.and_then(|order| order.map(place).transpose()) {
            Ok(Some(placed)) => group.push(last + 1, placed),
            Ok(None) => {}
            Err(error) => {
                run.finish(&mut group, last)?;
                return Err(error.context(format!("line {}", last + 1)));
            }
        }
        last += 1;
    }
    run.finish(&mut group, last)
}

impl Run<'_> {
    /// Applies and empties `group`, which has the edits up to line `last`.
    fn finish(&mut self, group: &mut Group, last: u64) -> Result<()> {
        self.apply(group.lines())?;
        group.clear();
        self.ledger.accepted = last;
        self.ledger.keep_up(self.editor)
    }

    /// Applies `lines` as one edit. If that is refused or fails, it bisects them, and so stops
    /// exactly at the first faulty one.
    fn apply(&mut self, lines: &[Numbered]) -> Result<()> {
        let Some(&(first, _)) = lines.first() else { return Ok(()) };
        self.ledger.accepted = first - 1;
        self.editor.throttle()?;
        let submitted = upgrade::with_edit(self.editor, group::join(lines));
        if let (Ok(receipt), true) = (&submitted, self.ledger.is_joined) {
            // This gives up on a server that is gone.
            self.editor.wait_saved(receipt.id()).with_context(|| format!("line {first}"))?;
        }
        let error = match submitted {
            Ok(receipt) => match receipt.wait() {
                Ok(()) => {
                    self.ledger.pending.push_back((first, receipt));
                    return Ok(());
                }
                Err(error) => {
                    self.editor.wait_saved(receipt.id())?;
                    self.forget(&error)?;
                    error
                }
            },
            Err(error) => match error.downcast::<Error>()? {
                upgrade @ Error::Save(_) => Err(upgrade).context(format!("line {first}"))?,
                refusal => refusal,
            },
        };
        if lines.len() == 1 {
            return Err(error).context(format!("line {first}"));
        }
        lines.chunks(lines.len().div_ceil(2)).try_for_each(|half| self.apply(half))
    }

    /// Takes the `failure` of an edit from the editor, which would report it again.
    fn forget(&self, failure: &Error) -> Result<()> {
        let others = self.editor.take_errors().into_iter().filter(|error| error != failure);
        others.for_each(|error| log!("warning: {error}"));
        Ok(self.editor.flush().or_else(|error| (error == *failure).then_some(()).ok_or(error))?)
    }
}
