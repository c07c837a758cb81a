//! What Cargo knows of a workspace.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// The folders of the two workspaces.
pub const MAIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
pub const BEVY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../bevy");

pub fn metadata(folder: &str, flags: &[&str]) -> Result<Value> {
    let mut cargo = Command::new("cargo");
    cargo.current_dir(folder);
    cargo.args(["metadata", "--format-version=1", "--locked"]).args(flags);
    let output = cargo.output().context("cannot run cargo")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}

pub fn is_published(package: &Value) -> bool {
    package["publish"].is_null()
}

pub fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
