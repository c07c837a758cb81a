//! The world that blocks are imported into.

use std::error::Error as _;

use anyhow::Result;
use farvox::{EditId, Editor, Error, Probe};
use farvox_jobs::Pool;
use farvox_worldgen::ImportError;
use glam::{DVec3, IVec3};

use crate::{
    cli::{Look, Options},
    source::{self, Access, NewFile, Source},
    start::Start,
};

/// Runs `import` on `target`. If that fails, a world that was made for it is deleted, unless it is
/// only the disk that has failed and a part is saved.
pub fn write<T>(
    options: &Options,
    target: Source,
    import: impl FnOnce(&mut Editor, &Pool) -> Result<T>,
) -> Result<T> {
    let (is_new, pool) = (target.is_new(), options.pool()?);
    let mut editor = Editor::open(target.generator, target.save, &pool)?;
    let new = NewFile::find(options).filter(|_| is_new);
    let result = import(&mut editor, &pool);
    let has_a_part = editor.saved() != EditId::NONE;
    drop(editor);
    let is_refused = result.as_ref().is_err_and(|error| !(has_a_part && is_of_the_disk(error)));
    if let Some(new) = new.filter(|_| is_refused) {
        new.discard();
    }
    result
}

/// Imports a box of blocks, and makes the world start facing it. `corners` finds its lowest and its highest block,
/// and `import` is given the lowest. A note calls it `subject`. Returns where it lies, in words.
pub fn write_box(
    options: &Options,
    subject: &str,
    corners: impl Fn(&mut Probe) -> Result<[IVec3; 2]>,
    import: impl FnOnce(&mut Editor, IVec3) -> Result<()>,
) -> Result<String> {
    let target = Source::open(options, Access::Create)?;
    if target.is_new() {
        // Before the editor makes the file.
        corners(&mut Probe::new(target.generator.clone()))?;
    }
    write(options, target, |editor, _| {
        let [corner, far] = corners(&mut editor.probe())?;
        import(editor, corner)?;

        let size = far.as_dvec3() - corner.as_dvec3() + 1.0;
        let middle = corner.as_dvec3() + size / 2.0;
        start_facing(editor, middle, size.length().max(10.0) * 0.8)?;
        let middle = middle.floor().as_ivec3();
        if editor.probe().top(middle.x, middle.z)?.is_some_and(|top| top > far.y) {
            log!("note: {subject} lies under other blocks; --at X,~0,Z stands it on top of them");
        }
        let [from, to] = [corner, far].map(|at| format!("{},{},{}", at.x, at.y, at.z));
        Ok(format!("from {from} to {to}"))
    })
}

fn is_of_the_disk(error: &anyhow::Error) -> bool {
    let cause = error.downcast_ref::<ImportError>().and_then(|it| it.source()?.downcast_ref());
    matches!(cause.or_else(|| error.downcast_ref()), Some(Error::Save { .. }))
}

/// Makes the world start with the camera `distance` from `subject`, facing it.
pub fn start_facing(editor: &Editor, subject: DVec3, distance: f64) -> Result<()> {
    let mut pos = (subject + DVec3::new(-0.5, 0.5, 0.7) * distance).round();
    // Land that was there before must not hide the subject.
    let mut probe = editor.probe();
    for along in [1.0, 0.8, 0.6, 0.4] {
        let on_the_way = subject.lerp(pos, along).floor().as_ivec3();
        if let Some(top) = probe.top(on_the_way.x, on_the_way.z)? {
            pos.y = pos.y.max((subject.y + (f64::from(top + 4) - subject.y) / along).round());
        }
    }
    let pos = farvox::clamp_to_world(pos);
    let ahead = (subject - pos).normalize_or(DVec3::NEG_Z);
    let [yaw, pitch] = [ahead.x.atan2(-ahead.z), ahead.y.asin()].map(|a| a.to_degrees().round());
    set_start(editor, Start { pos, look: Look { yaw, pitch } })
}

pub fn set_start(editor: &Editor, start: Start) -> Result<()> {
    editor.set_attachment(Start::NAME, start.to_bytes())?;
    editor.flush()?;
    source::warn(editor);
    Ok(())
}
