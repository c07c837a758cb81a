mod bad_input;
mod files;
mod formats;
mod looks;

use std::{ops::ControlFlow, path::Path};

use farvox_worldgen::{MinecraftReport, MinecraftWorld, Void};

use crate::target::{Folder, Target};

fn import_into(target: &mut Target, path: &Path) -> MinecraftReport {
    let source = MinecraftWorld::open(path).unwrap();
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
