//! The table of `bevy/bench`, which is built in the plug-in's workspace.

use std::{
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Result, ensure};

use crate::page::Table;

pub fn table(bench: &Path) -> Result<Table> {
    let output = Command::new(bench).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "{} has failed", bench.display());
    let text = String::from_utf8(output.stdout)?;
    let rows =
        Vec::from_iter(text.lines().map(|line| line.split('\t').map(String::from).collect()));
    Ok(Table::new(
        "bevy",
        &["", "Full view (s)", "Frame in flight (ms): p50", "p99", "Peak memory (MiB)"],
        rows,
    ))
}
