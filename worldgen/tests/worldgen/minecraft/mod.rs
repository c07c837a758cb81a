mod archives;
mod bad_input;
mod biomes;
pub mod files;
mod folders;
mod formats;
mod light;
mod looks;
mod mods;
mod numeric_states;
mod resuming;
mod spawn;
mod states;

use std::{ops::ControlFlow, path::Path};

use farvox::{Block, glam::IVec3};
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

fn import_states_into(target: &mut Target, path: &Path) -> MinecraftReport {
    import_source(target, &MinecraftWorld::open(path).unwrap().with_states(true))
}

/// As [`import_row`], with states.
fn import_states(chunks: impl IntoIterator<Item = files::Stored>) -> Target {
    let (mut target, folder) = (Target::new(Void), Folder::new());
    let path = folder.write("r.0.0.mca", files::region((0..).zip(chunks)));
    assert_eq!(import_states_into(&mut target, &path).damage(), []);
    target
}

fn block_at(target: &Target, at: impl Into<IVec3>) -> &Block {
    target.editor.blocks().get(target.editor.probe().block(at.into()).unwrap()).unwrap()
}
