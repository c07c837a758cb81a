//! `farvox edit -` from a pipe or a terminal, whose next line may never come. One thread reads
//! lines, and the other submits each at once and reports what is saved.

use std::{
    io,
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use farvox::Editor;

use super::{ledger::Ledger, lines::Lines, names::Names, order::Order};
use crate::upgrade;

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
            let line = text.and_then(Order::from_line);
            let is_bad = line.is_err();
            if sender.send(line).is_err() || is_bad {
                return;
            }
        }
    })?;
    Ok(receiver)
}

pub fn follow(editor: &mut Editor, names: &mut Names, ledger: &mut Ledger) -> Result<()> {
    let (lines, mut probe) = (read_lines()?, editor.probe());
    loop {
        match lines.recv_timeout(if ledger.pending.is_empty() { Duration::MAX } else { POLL }) {
            Ok(line) => {
                editor.throttle()?;
                let number = ledger.accepted + 1;
                let submit = |line: Option<Order>| {
                    let Some(order) = line else { return Ok(None) };
                    let edit = order.place(editor, names, &mut probe)?.to_edit();
                    upgrade::with_edit(editor, edit).map(Some)
                };
                let receipt = line.and_then(submit).with_context(|| format!("line {number}"))?;
                ledger.pending.extend(receipt.map(|receipt| (number, receipt)));
                ledger.accepted = number;
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
        ledger.keep_up(editor)?;
    }
}
