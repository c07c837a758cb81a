//! Every crate that a published one can pull in must be usable in a closed game.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::workspace::{self, list};

const ALLOWED: [&str; 14] = [
    "0BSD",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC0-1.0",
    "ISC",
    "MIT",
    "MIT-0",
    "Unicode-3.0",
    "Unlicense",
    "Zlib",
    // The fonts of the demo's overlay.
    "OFL-1.1",
    "Ubuntu-font-1.0",
];

fn is_allowed(licence: &str) -> bool {
    spdx::Expression::parse_mode(licence, spdx::ParseMode::LAX).is_ok_and(|expression| {
        expression.evaluate(|need| need.license.id().is_some_and(|id| ALLOWED.contains(&id.name)))
    })
}

pub fn run(folder: &str) -> Result<()> {
    let metadata = workspace::metadata(folder, &["--all-features"])?;
    let by_id = |values| list(values).map(|value| (&value["id"], value)).collect::<HashMap<_, _>>();
    let (packages, nodes) = (by_id(&metadata["packages"]), by_id(&metadata["resolve"]["nodes"]));

    let published = |id: &&Value| workspace::is_published(packages[id]);
    let mut waiting: Vec<_> = list(&metadata["workspace_members"]).filter(published).collect();
    let (mut seen, mut refused) = (HashSet::new(), Vec::new());
    while let Some(id) = waiting.pop() {
        if seen.insert(id) {
            let licence = packages[id]["license"].as_str().unwrap_or("no licence");
            if !is_allowed(licence) {
                refused.push(format!("{}: {licence}", packages[id]["name"]));
            }
            let shipped =
                |edge: &&Value| list(&edge["dep_kinds"]).any(|kind| kind["kind"] != "dev");
            waiting.extend(list(&nodes[id]["deps"]).filter(shipped).map(|edge| &edge["pkg"]));
        }
    }
    ensure!(refused.is_empty(), "these licences are not allowed:\n{}", refused.join("\n"));
    println!("{} crates have allowed licences", seen.len());
    Ok(())
}

#[test]
fn a_licence_is_allowed_if_some_choice_within_it_is() {
    assert!(is_allowed("MIT/Apache-2.0") && is_allowed("LGPL-2.1-or-later OR MIT"));
    assert!(!is_allowed("MIT AND GPL-3.0-only") && !is_allowed("no licence"));
}
