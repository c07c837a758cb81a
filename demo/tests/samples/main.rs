//! Imports of real files, made by other people, from the folder that `FARVOX_SAMPLES` names.

mod far_colours;
mod heightmaps;
mod light;
mod minecraft;
#[allow(dead_code)]
#[path = "../cli/run.rs"]
mod run;
mod states;
mod vox;

use std::path::PathBuf;

/// The file or folder at `path` among the samples.
fn sample(path: &str) -> PathBuf {
    let folder =
        std::env::var_os("FARVOX_SAMPLES").expect("set FARVOX_SAMPLES to the samples' folder");
    let path = PathBuf::from(folder).join(path);
    path.canonicalize().unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}
