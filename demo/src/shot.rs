//! `farvox shot`.

use anyhow::Result;
use farvox::World;
use farvox_render_vk::GpuBuilder;

use crate::{
    cli::{Options, Shot},
    files, graphics, output, progress,
    report::{Record, Report},
    scene::{Pace, Scene},
    source::{Access, Source},
};

/// The first frame finds what is in view and the second what is visible; the third draws just that.
const FRAMES: u64 = 3;

pub fn run(options: &mut Options, shot: &Shot, gpu: &GpuBuilder) -> Result<()> {
    files::check_writable([&shot.out].into_iter().chain(&shot.depth).chain(&shot.report), options)?;
    let source = Source::open(options, Access::Read)?;
    let gpu = gpu.build()?;
    graphics::fit_mesh_memory(options, &gpu);
    let mut scene = Scene::new(options, source, Pace::Eager)?;
    let view = scene.view(options)?;
    let mut renderer = graphics::renderer(options, &gpu, scene.world.blocks())?;
    scene.stream_until(World::is_idle, view.eye, Some(&mut renderer))?;

    let mut record = Record { view: Some(view), ..Record::default() };
    for _ in progress::bar("drawing", FRAMES).wrap_iter(0..FRAMES) {
        record.samples.push(scene.frame(view, options.size(), Some(&mut renderer))?);
        renderer.finish()?;
    }
    record.drawn.extend(renderer.take_stats());

    let picture = renderer.capture()?;
    files::write_png(&shot.out, &picture, png::Compression::Balanced)?;
    if let Some(path) = &shot.depth {
        files::write_pfm(path, &picture)?;
    }
    if let Some(path) = &shot.report {
        Report::new(&scene, &record, Some((&gpu, &renderer))).save(path)?;
    }
    // Its name would spoil the picture.
    if output::is_standard_output(&shot.out) {
        return Ok(());
    }
    files::print(&shot.out.display().to_string())
}
