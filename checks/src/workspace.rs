//! What Cargo knows of the workspace.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub fn metadata(flags: &[&str]) -> Result<Value> {
    let mut cargo = Command::new("cargo");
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
