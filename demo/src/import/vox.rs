//! `farvox import vox`.

use anyhow::{Result, ensure};
use farvox::{Probe, WORLD_LIMIT};
use farvox_worldgen::VoxScene;

use super::target;
use crate::{
    cli::{Options, Usage, Vox},
    files, upgrade,
};

pub fn run(options: &Options, vox: &Vox) -> Result<()> {
    options.require_world()?;
    let scene = VoxScene::open(&vox.source)?;
    let corners = |probe: &mut Probe| {
        let corner = vox.at.block(probe)?;
        let edge = format!("there the model reaches past {WORLD_LIMIT}, the edge of the world");
        ensure!(scene.fits(corner), Usage(edge));
        Ok([corner, corner + scene.size().as_ivec3() - 1])
    };
    let place = target::write_box(options, "the model", corners, |editor, corner| {
        upgrade::if_needed(editor)?;
        Ok(scene.import(editor, corner)?)
    })?;
    if let count @ 1.. = scene.models_left_out() {
        log!("note: models left out as hidden, empty or later frames: {count}");
    }
    files::print(&format!("voxels: {} imported, {place}", scene.voxel_count()))
}
