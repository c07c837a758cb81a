//! `farvox fly`.

mod path;
mod plot;

use std::{
    fs, thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use farvox::World;
use farvox_render_vk::{GpuBuilder, Renderer, View};

pub use self::path::Path;
use crate::{
    cli::{Backend, Flight, Options, Usage},
    files, graphics, progress,
    report::{Record, Report},
    scene::{self, Pace, Sample, Scene},
    source::{Access, Source},
};

pub fn run(options: &mut Options, flight: &Flight, gpu: &GpuBuilder) -> Result<()> {
    let draws = flight.renderer == Backend::Vulkan;
    if let Some(folder) = &flight.frames {
        ensure!(draws, Usage("--renderer none draws no frames; leave out --frames, or it".into()));
        fs::create_dir_all(folder).with_context(|| {
            format!("cannot make the folder {}; give --frames another", folder.display())
        })?;
        files::check_writable([&folder.join(frame_name(0))], options)?;
    }
    files::check_writable(flight.report.iter().chain(&flight.plot), options)?;

    let source = Source::open(options, Access::Read)?;
    let gpu = draws.then(|| gpu.build()).transpose()?;
    gpu.iter().for_each(|gpu| graphics::fit_mesh_memory(options, gpu));
    if !draws {
        options.fade.get_or_insert(0.0);
    }
    let mut scene = Scene::new(options, source, Pace::RealTime)?;
    let view = scene.view(options)?;
    let blocks = scene.world.blocks();
    let mut renderer =
        gpu.as_ref().map(|gpu| graphics::renderer(options, gpu, blocks)).transpose()?;
    let path = Path::new(flight.route, view.eye, |point| scene.ground(point));
    let ready = if flight.cold { World::has_horizon } else { World::is_idle };
    scene.stream_until(ready, path.start(), renderer.as_mut())?;
    if let Some(renderer) = renderer.as_mut().filter(|_| !flight.cold) {
        // Drivers finish compiling, and images are made, in the first frame.
        renderer.draw(&scene.framed(view), options.size())?;
        renderer.finish()?;
        renderer.take_stats().for_each(drop);
    }

    let record = fly(options, flight, view, path, &mut scene, renderer.as_mut(), |_| true)?;
    let report = Report::new(&scene, &record, gpu.as_ref().zip(renderer.as_ref()));
    if let Some(path) = &flight.report {
        report.save(path)?;
    }
    if let Some(path) = &flight.plot {
        let svg = plot::svg(&record)?;
        files::write(path, |file| file.write_all(svg.as_bytes()))?;
    }
    files::print(&report.summary())
}

fn frame_name(frame: usize) -> String {
    format!("frame-{frame:06}.png")
}

/// The camera keeps to the clock: after a slow frame it has gone further, and fewer frames are drawn.
/// The flight ends early after a frame for which `goes_on` is false.
pub fn fly(
    options: &Options,
    flight: &Flight,
    mut view: View,
    mut path: Path,
    scene: &mut Scene,
    mut renderer: Option<&mut Renderer>,
    mut goes_on: impl FnMut(&Sample) -> bool,
) -> Result<Record> {
    let (mut record, fps) = (Record::default(), f64::from(flight.fps));
    let bar = progress::bar("flying", (flight.seconds * 1e3) as u64);
    let busy_before = scene::busy(&scene.world.stats());
    let (start, mut tick, mut at) = (Instant::now(), 0.0, 0.0);
    while at < flight.seconds && record.samples.last().is_none_or(&mut goes_on) {
        renderer.as_deref().map_or(Ok(()), Renderer::wait)?;
        tick = f64::max(tick + 1.0, (start.elapsed().as_secs_f64() * fps).floor());
        at = flight.seconds.min(tick / fps);
        thread::sleep(Duration::from_secs_f64(at).saturating_sub(start.elapsed()));

        let heading;
        (view.eye, heading) = path.advance(at * flight.speed, |point| scene.ground(point));
        view.seconds = at;
        if options.look.is_none() {
            view.yaw = heading.unwrap_or(view.yaw);
        }
        let frame = record.samples.len();
        record
            .samples
            .push(Sample { at, ..scene.frame(view, options.size(), renderer.as_deref_mut())? });
        if let Some(renderer) = &mut renderer {
            if let Some(folder) =
                flight.frames.as_ref().filter(|_| frame.is_multiple_of(flight.every as usize))
            {
                files::write_png(
                    &folder.join(frame_name(frame)),
                    &renderer.capture()?,
                    png::Compression::Fast,
                )?;
            }
            record.drawn.extend(renderer.take_stats());
        }
        bar.set_position((at * 1e3) as u64);
    }
    record.view = Some(view);
    record.busy = scene::busy(&scene.world.stats()) - busy_before;
    record.flight = Some((start.elapsed().as_secs_f64(), path.flown()));
    if let Some(renderer) = renderer {
        renderer.finish()?;
        record.drawn.extend(renderer.take_stats());
    }
    Ok(record)
}
