//! What sharing a world costs. The server is `farvox serve`, and the clients reach it over QUIC on loopback.

mod crowd;
mod joining;
mod one_block;

use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use farvox_net::{
    Client,
    quic::{Connection, Invitation},
};
use tempfile::TempDir;

use crate::page::Table;

pub fn tables(farvox: &Path) -> Result<Vec<Table>> {
    let rows = [one_block::rows()?, joining::rows(farvox)?].concat();
    Ok(vec![Table::new("traffic", &["", "Bytes", "Share"], rows), crowd::table(farvox)?])
}

/// A server, which is killed when this is dropped.
struct Serving {
    process: Child,
    folder: TempDir,
}

impl Serving {
    /// With no `world`, it serves a new one of the terrain.
    fn start(farvox: &Path, world: Option<&Path>) -> Result<Self> {
        let folder = tempfile::tempdir_in(crate::target_folder()?)?;
        let mut command = Command::new(fs::canonicalize(farvox)?);
        command.args(["serve", "--invite", "invitation", "--report", "report.json", "--world"]);
        command.arg(world.unwrap_or("world".as_ref())).current_dir(&folder);
        let process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (mut serving, mut line) = (Self { process, folder }, String::new());
        BufReader::new(serving.process.stdout.as_mut().context("it has an output")?)
            .read_line(&mut line)?;
        ensure!(line.starts_with("listening"), "{command:?} has failed");
        Ok(serving)
    }

    fn join(&self, client: Client) -> Result<(farvox::Save, Connection)> {
        let connection =
            Connection::join(&Invitation::read(self.folder.path().join("invitation"))?, client)?;
        Ok((connection.client().take_save().context("it has joined")?, connection))
    }

    /// Of all its threads so far.
    fn cpu_time(&self) -> Result<Duration> {
        let nanoseconds = |thread: std::io::Result<fs::DirEntry>| {
            let stats = fs::read_to_string(thread.ok()?.path().join("schedstat")).ok()?;
            stats.split(' ').next()?.parse::<u64>().ok()
        };
        let threads = fs::read_dir(format!("/proc/{}/task", self.process.id()))?;
        Ok(Duration::from_nanos(threads.filter_map(nanoseconds).sum()))
    }

    /// Gives its report.
    fn stop(mut self) -> Result<serde_json::Value> {
        Command::new("kill").arg(self.process.id().to_string()).status()?;
        ensure!(self.process.wait()?.success(), "the server has failed");
        Ok(serde_json::from_slice(&fs::read(self.folder.path().join("report.json"))?)?)
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
