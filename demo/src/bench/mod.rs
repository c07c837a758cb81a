//! `farvox bench`: fixed views on this machine's device, and flights on its cores.

mod search;
mod table;
mod top_speed;
mod views;

use std::time::{Duration, Instant};

use anyhow::Result;
use farvox::Simd;
use farvox_render_vk::{GpuBuilder, Mode};
use serde::Serialize;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use self::{top_speed::TopSpeed, views::ViewTimes};
use crate::{
    cli::{Backend, Bench, CULLINGS, Options, QUALITIES},
    files, graphics,
};

/// The share of the time limit that the views may take.
const VIEWS_SHARE: f64 = 0.4;

#[derive(Serialize)]
struct Results {
    version: &'static str,
    system: String,
    processor: String,
    cores: usize,
    simd: &'static str,
    device: Option<String>,
    /// The times of a `software` device say nothing about a GPU.
    device_kind: Option<String>,
    /// The options that shape the work, as they would be typed.
    settings: String,
    views: Vec<ViewTimes>,
    top_speeds: Vec<TopSpeed>,
}

/// The deadline for the first of `tasks` that share the time until `end`. One that ends early leaves
/// its time to the rest.
fn first_deadline(end: Instant, tasks: f64) -> Instant {
    let now = Instant::now();
    now + end.saturating_duration_since(now).div_f64(tasks.max(1.0))
}

/// Takes out the options that choose the land and the camera, so that tables can be compared.
fn fix_scene(options: &mut Options) {
    let given = [
        options.world.take().is_some(),
        options.generator.take().is_some(),
        options.seed.take().is_some(),
        options.pos.take().is_some(),
        options.look.take().is_some(),
        options.focus.take().is_some(),
        options.time.take().is_some(),
        std::mem::replace(&mut options.fov, 70.0) != 70.0,
        std::mem::replace(&mut options.view, Mode::Shaded) != Mode::Shaded,
    ];
    if given.contains(&true) {
        log!("note: the bench has its own land and cameras, so it ignores the options for those");
    }
    options.size.get_or_insert([1920, 1080]);
    options.fade.get_or_insert(0.0);
}

fn settings(options: &Options) -> String {
    fn name<T: PartialEq>(names: &[(&'static str, T)], value: T) -> &'static str {
        names.iter().find(|(_, named)| *named == value).map_or("", |(name, _)| name)
    }
    let [width, height] = options.size();
    let switches = [(options.min_limits, " --min-limits"), (options.validate, " --validate")];
    format!(
        "--size {width}x{height} --quality {} --cull {} --radius {} --levels {}{}",
        name(QUALITIES, options.quality.unwrap_or_default()),
        name(CULLINGS, options.cull),
        options.radius(),
        options.levels(),
        String::from_iter(switches.map(|(is_on, flag)| if is_on { flag } else { "" })),
    )
}

pub fn run(mut options: Options, bench: &Bench, gpu: &GpuBuilder) -> Result<()> {
    let (start, limit) = (Instant::now(), Duration::from_secs_f64(bench.time_limit));
    files::check_writable(&bench.report, &options)?;
    fix_scene(&mut options);
    let gpu = (bench.renderer == Backend::Vulkan).then(|| gpu.build()).transpose()?;
    let mut views = Vec::new();
    if let Some(gpu) = &gpu {
        graphics::fit_mesh_memory(&mut options, gpu);
        views = views::measure(&options, gpu, start + limit.mul_f64(VIEWS_SHARE))?;
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let machine = RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing());
    let machine = System::new_with_specifics(machine).ok();
    let processor = machine.as_ref().and_then(|machine| machine.cpus().first());
    let results = Results {
        version: env!("CARGO_PKG_VERSION"),
        system: System::long_os_version().unwrap_or(std::env::consts::OS.into()),
        processor: processor.map_or("unknown", |cpu| cpu.brand().trim()).into(),
        cores,
        simd: Simd::detect().name(),
        device: gpu.as_ref().map(|gpu| gpu.info().name.clone()),
        device_kind: gpu.map(|gpu| format!("{:?}", gpu.info().kind).to_lowercase()),
        settings: settings(&options),
        views,
        top_speeds: top_speed::measure(&options, cores, start + limit)?,
    };
    // Minutes of work are not lost to an output that fails: the other still gets them.
    let printed = files::print(&table::markdown(&results));
    if let Some(path) = &bench.report {
        files::write(path, |file| writeln!(file, "{}", serde_json::to_string_pretty(&results)?))?;
    }
    printed
}
