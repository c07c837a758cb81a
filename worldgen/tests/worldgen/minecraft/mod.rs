mod archives;
mod bad_input;
pub mod files;
mod folders;
mod formats;
mod looks;
mod mods;
mod resuming;
mod spawn;

use std::{ops::ControlFlow, path::Path};

use farvox_worldgen::{MinecraftReport, MinecraftWorld, Void};

use crate::target::{Folder, Target};

fn import_into(target: &mut Target, path: &Path) -> MinecraftReport {
    import_source(target, &MinecraftWorld::open(path).unwrap())
}

fn import_source(target: &mut Target, source: &MinecraftWorld) -> MinecraftReport {
    let report = source.import(&mut target.editor, &target.pool, |_| ControlFlow::Continue(()));
    let report = report.unwrap();
    assert_eq!(report.chunks_read(), source.chunk_count());
    report
}

fn import(path: &Path) -> (Target, MinecraftReport) {
    let mut target = Target::new(Void);
    let report = import_into(&mut target, path);
    (target, report)
}

/// Imports `chunks` as the first ones of region 0,0.
fn import_row(chunks: impl IntoIterator<Item = files::Stored>) -> (Target, MinecraftReport) {
    import(&Folder::new().write("r.0.0.mca", files::region((0..).zip(chunks))))
}
