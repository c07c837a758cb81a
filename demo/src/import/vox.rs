//! `farvox import vox`.

use anyhow::{Result, ensure};
use farvox::{Probe, WORLD_LIMIT};
use farvox_worldgen::VoxScene;

use super::target;
use crate::{
    cli::{Options, Usage, Vox},
    files,
    source::{Access, Source},
    upgrade,
};

pub fn run(options: &Options, vox: &Vox) -> Result<()> {
    options.require_world()?;
    let scene = VoxScene::open(&vox.source)?;
    let size = scene.size();
    let corner = |probe: &mut Probe| {
        let corner = vox.at.block(probe)?;
        let edge = format!("there the model reaches past {WORLD_LIMIT}, the edge of the world");
        ensure!(scene.fits(corner), Usage(edge));
        Ok(corner)
    };
    let target = Source::open(options, Access::Create)?;
    if target.is_new() {
        // Before the editor makes the file.
        corner(&mut Probe::new(target.generator.clone()))?;
    }
    let (corner, far) = target::write(options, target, |editor, _| {
        let corner = corner(&mut editor.probe())?;
        upgrade::if_needed(editor)?;
        scene.import(editor, corner)?;

        let middle = corner.as_dvec3() + size.as_dvec3() / 2.0;
        target::start_facing(editor, middle, size.as_dvec3().length().max(10.0) * 0.8)?;
        let far = corner + size.as_ivec3() - 1;
        let middle = middle.floor().as_ivec3();
        if editor.probe().top(middle.x, middle.z)?.is_some_and(|top| top > far.y) {
            log!("note: the model lies under other blocks; --at X,~0,Z stands it on top of them");
        }
        Ok((corner, far))
    })?;
    if let count @ 1.. = scene.models_left_out() {
        log!("note: models left out as hidden, empty or later frames: {count}");
    }
    let [from, to] = [corner, far].map(|at| format!("{},{},{}", at.x, at.y, at.z));
    files::print(&format!("voxels: {} imported, from {from} to {to}", scene.voxel_count()))
}
