//! `farvox edit`.

mod from_file;
mod from_pipe;
mod group;
mod ledger;
mod lines;
mod names;
mod order;

use std::{thread, time::Duration};

use anyhow::Result;
use farvox::{EditId, Editor};

use self::{ledger::Ledger, names::Names, order::Order};
use crate::{
    cli::{Options, Usage},
    progress,
    source::{self, Access, NewFile, Source},
    upgrade,
};

pub fn run(options: &Options, words: &[String]) -> Result<()> {
    let is_joined = options.join.is_some();
    if !is_joined {
        options.require_world()?;
    }
    let order = (words != ["-"]).then(|| words.join(" ").parse()).transpose().map_err(Usage)?;
    let source = Source::open(options, Access::Create)?;
    let is_new = source.is_new();
    let pool = options.pool()?;
    let mut editor = Editor::open(source.generator, source.save, &pool)?;
    let new = NewFile::find(options).filter(|_| is_new);
    let names = &mut Names::new(editor.blocks());
    let result = match order {
        Some(order) => one(&mut editor, names, &order, is_joined),
        None => many(&mut editor, names, is_joined),
    };
    let is_blank = editor.saved() == EditId::NONE;
    // All is saved, or it is no use waiting for the server again.
    drop(source.connection);
    drop(editor);
    if let Some(new) = new.filter(|_| result.is_err() && is_blank) {
        new.discard();
    }
    result
}

fn many(editor: &mut Editor, names: &mut Names, is_joined: bool) -> Result<()> {
    let mut ledger = Ledger::default();
    ledger.is_joined = is_joined;
    let follow = if from_file::is_standard_input() { from_file::follow } else { from_pipe::follow };
    let followed = follow(editor, names, &mut ledger);
    ledger.close(editor).and(followed)
}

fn one(editor: &mut Editor, names: &mut Names, order: &Order, is_joined: bool) -> Result<()> {
    let mut probe = editor.probe();
    let edit = order.place(editor, names, &mut probe)?.to_edit();
    let receipt = upgrade::with_edit(editor, edit)?;
    let bar = progress::bar("editing", 1000);
    while !(bar.is_hidden() || is_joined) && receipt.outcome().is_none() {
        bar.set_position((receipt.progress() * 1000.0) as u64);
        thread::sleep(Duration::from_millis(5));
    }
    editor.flush()?;
    source::warn(editor);
    Ok(())
}
