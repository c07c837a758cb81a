//! What each pass takes on the device, in settled views.

use std::time::Instant;

use anyhow::Result;
use farvox::World;
use farvox_render_vk::Gpu;
use serde::Serialize;

use super::first_deadline;
use crate::{
    cli::Options,
    graphics,
    report::{ms, spread},
    scene::{Pace, Scene},
    source::{Access, Source},
};

/// The name, `--pos`, `--look` and `--time` of each view of seed 1. The first is from its spawn.
const VIEWS: [(&str, Option<[&str; 2]>, f64); 3] = [
    ("spawn", None, 10.0),
    ("wood", Some(["2944,~12,55808", "60,-12"]), 16.0),
    ("above", Some(["-9000,1500,2000", "90,-30"]), 8.0),
];
/// The first frame finds what is in view, and the second what is visible.
const WARM_UP_FRAMES: usize = 2;
const MOST_FRAMES: usize = 200;

/// Each time is the median over the frames.
#[derive(Serialize)]
pub struct ViewTimes {
    pub name: &'static str,
    pub frames: usize,
    /// From the start of the update until the device has finished, one frame at a time.
    pub frame_ms: Option<f64>,
    pub render_cpu_ms: Option<f64>,
    pub gpu_ms: Option<f64>,
    /// In the order in which they run.
    pub passes: Vec<PassTime>,
    pub quads_resident: u64,
    pub quads_drawn: Option<u64>,
    pub shadow_quads_drawn: Option<u64>,
    pub draw_slots: Option<u64>,
}

#[derive(Serialize)]
pub struct PassTime {
    pub name: &'static str,
    pub ms: Option<f64>,
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    spread(values).map(|spread| spread.p50)
}

/// The first view is always measured, and each other one if it can start before `end`.
pub fn measure(options: &Options, gpu: &Gpu, end: Instant) -> Result<Vec<ViewTimes>> {
    let mut all = Vec::new();
    for (name, camera, hour) in VIEWS {
        if !all.is_empty() && Instant::now() >= end {
            log!("note: there is no time left for the view \"{name}\"; raise --time-limit");
            continue;
        }
        log!("drawing the view \"{name}\"");
        let mut options = Options { time: Some(hour), ..options.clone() };
        if let Some([pos, look]) = camera {
            options.pos = Some(pos.parse().expect("it is a position"));
            options.look = Some(look.parse().expect("it is a direction"));
        }
        let deadline = first_deadline(end, (VIEWS.len() - all.len()) as f64);
        all.push(time_view(name, &options, gpu, deadline)?);
    }
    Ok(all)
}

fn time_view(
    name: &'static str,
    options: &Options,
    gpu: &Gpu,
    deadline: Instant,
) -> Result<ViewTimes> {
    let mut scene = Scene::new(options, Source::open(options, Access::Read)?, Pace::Eager)?;
    let view = scene.view(options)?;
    let mut renderer = graphics::renderer(options, gpu, scene.world.blocks())?;
    scene.stream_until(World::is_idle, view.eye, Some(&mut renderer))?;

    let mut frames = Vec::new();
    for number in 0..WARM_UP_FRAMES + MOST_FRAMES {
        let start = Instant::now();
        let sample = scene.frame(view, options.size(), Some(&mut renderer))?;
        renderer.finish()?;
        let (time, stats) = (start.elapsed(), renderer.take_stats().last());
        if let Some(stats) = stats.filter(|_| number >= WARM_UP_FRAMES) {
            frames.push((time, sample, stats));
            if Instant::now() + time > deadline {
                break;
            }
        }
    }
    let drawn = || frames.iter().map(|(.., stats)| stats);
    let last = drawn().next_back();
    let pass = |(index, (name, _))| {
        let times = drawn().filter_map(|stats| stats.pass_times().nth(index));
        PassTime { name, ms: median(times.map(|(_, time)| ms(time))) }
    };
    Ok(ViewTimes {
        name,
        frames: frames.len(),
        frame_ms: median(frames.iter().map(|&(time, ..)| ms(time))),
        render_cpu_ms: median(frames.iter().filter_map(|(_, sample, _)| sample.render_cpu).map(ms)),
        gpu_ms: median(drawn().filter_map(|stats| stats.gpu_time()).map(ms)),
        passes: last.into_iter().flat_map(|last| last.pass_times()).enumerate().map(pass).collect(),
        quads_resident: scene.world.stats().quads_resident,
        quads_drawn: last.map(|last| last.quads_drawn),
        shadow_quads_drawn: last.map(|last| last.shadow_quads_drawn),
        draw_slots: last.map(|last| last.draw_slots),
    })
}
