//! Holds the engine's modules to their order, and the demo's to having no import circles.

mod examples;
mod rules;
mod scan;

use std::collections::BTreeSet;
use std::path::Path;

use scan::Crate;

/// Each of the engine's top-level modules may import only from those before it.
const ENGINE_ORDER: [&str; 13] = [
    "model", "mesh", "light", "lod", "save", "edit", "stages", "cut", "streamer", "live", "world",
    "query", "replica",
];

fn read(src: &str) -> Crate {
    let scanned = Crate::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(src));
    assert!(!scanned.imports.is_empty(), "{src} has no imports to check");
    scanned
}

#[track_caller]
fn assert_none(violations: BTreeSet<String>) {
    assert!(violations.is_empty(), "\n{}\n", Vec::from_iter(violations).join("\n"));
}

#[test]
fn engine_modules_import_only_from_those_before_them() {
    assert_none(rules::out_of_order(&read("engine/src"), &ENGINE_ORDER));
}

#[test]
fn demo_modules_import_each_other_in_no_circle() {
    assert_none(rules::circles(&read("demo/src")));
}
