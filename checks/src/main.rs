//! Checks that `scripts/test` runs on the workspace as a whole.

mod interface;
mod licences;
mod workspace;

use std::path::Path;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [verb @ ("compare" | "record"), docs, farvox, folder] => {
            let [docs, farvox, folder] = [docs, farvox, folder].map(Path::new);
            interface::run(docs, farvox, folder, *verb == "record")
        }
        ["licences"] => licences::run(workspace::MAIN),
        ["licences", "bevy"] => licences::run(workspace::BEVY),
        _ => bail!(
            "usage: farvox-checks (compare|record) RUSTDOC_JSON FARVOX RECORDS | licences [bevy]"
        ),
    }
}
