//! Farvox in Bevy beside bevy_voxel_world, over the same land and as far. It prints rows of tab-separated figures for `scripts/bench bevy`.
//!
//! Each run is a process of its own, with a real device. Meshes are uploaded, but the camera draws nothing, since a software
//! device would take all the time.

mod peer;

use std::{
    env, fs,
    process::{Command, Stdio},
    sync::LazyLock,
    thread,
    time::{Duration, Instant},
};

use bevy::{
    camera::RenderTarget,
    prelude::*,
    render::{pipelined_rendering::PipelinedRenderingPlugin, render_resource::TextureFormat},
    tasks::AsyncComputeTaskPool,
    window::ExitCondition,
};
use bevy_voxel_world::prelude::{VoxelWorldCamera, VoxelWorldPlugin};
use farvox_bevy::{OpenWorld, VoxelCamera, VoxelPlugin, VoxelWorld};
use farvox_worldgen::HeightField;
use noise::{Fbm, MultiFractal, NoiseFn, Perlin};

use peer::Peer;

/// The chunks of full detail to each side, the coarser levels, and the blocks that they reach.
const RADIUS: u32 = 4;
const LEVELS: u32 = 3;
const DISTANCE: u32 = (RADIUS * 32) << LEVELS;
/// The land stays this close to y = 0.
const RELIEF: f64 = 56.0;
const FRAME: Duration = Duration::from_micros(16_667);
const FLIGHT: Duration = Duration::from_secs(6);
/// In blocks a second.
const SPEED: f32 = 100.0;
const ROUNDS: usize = 3;
const CASES: [&str; 4] =
    ["Bevy alone", "Farvox", "bevy_voxel_world, all round", "bevy_voxel_world, only in view"];

fn height(x: f64, z: f64) -> f64 {
    static NOISE: LazyLock<Fbm<Perlin>> = LazyLock::new(|| Fbm::new(7).set_octaves(4));
    RELIEF * NOISE.get([x / 300.0, z / 300.0]).clamp(-1.0, 1.0)
}

/// Updates once and waits for the next frame. Returns the time of the update.
fn frame(app: &mut App) -> Duration {
    let start = Instant::now();
    app.update();
    let taken = start.elapsed();
    thread::sleep(FRAME.saturating_sub(taken));
    taken
}

/// The peer does not say when it is done. It is given the time at which it had 99% of the meshes that it ends with.
fn fill_peer(app: &mut App) -> Duration {
    let (start, mut counts) = (Instant::now(), vec![(Duration::ZERO, 0)]);
    let mut meshes = app.world_mut().query_filtered::<(), With<Mesh3d>>();
    loop {
        frame(app);
        let (now, count) = (start.elapsed(), meshes.iter(app.world()).len());
        counts.push((now, count));
        let nearly =
            counts.iter().find(|it| it.1 * 100 >= count * 99).expect("the last has them all").0;
        if count > 0 && now > nearly * 3 / 2 + Duration::from_secs(1) {
            return nearly;
        }
    }
}

/// Until the last mesh is shown.
fn fill_farvox(app: &mut App) -> Duration {
    let start = Instant::now();
    let world =
        VoxelWorld::new(HeightField::new(height)).with(|it| it.radius(RADIUS).levels(LEVELS));
    let world = app.world_mut().spawn(world).id();
    let mut full = Duration::ZERO;
    loop {
        frame(app);
        let world = app.world().get::<OpenWorld>(world).expect("it has no file to fail on");
        if !world.changes().shows().is_empty() {
            full = start.elapsed();
        }
        if world.is_idle() {
            assert!(world.view_distance() >= DISTANCE);
            return full;
        }
    }
}

/// The seconds to a full view, the median and the 99th percentile of a frame's milliseconds, and the peak MiB.
fn run(case: usize) -> Result<[f64; 4]> {
    let windows =
        WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(windows).disable::<PipelinedRenderingPlugin>());
    match case {
        0 => &mut app,
        // As many threads as the peer has.
        1 => app.add_plugins(
            VoxelPlugin::default().with_workers(AsyncComputeTaskPool::get().thread_num()),
        ),
        _ => app.add_plugins(VoxelWorldPlugin::with_config(Peer { only_in_view: case == 3 })),
    };
    app.finish();
    app.cleanup();
    let image = app.world_mut().add_asset(Image::new_target_texture(
        1280,
        720,
        TextureFormat::Rgba8UnormSrgb,
        None,
    ));
    let idle =
        (Camera3d::default(), Camera { is_active: false, ..default() }, RenderTarget::from(image));
    let lens =
        PerspectiveProjection { fov: 70_f32.to_radians(), far: DISTANCE as f32, ..default() };
    let camera = app
        .world_mut()
        .spawn((idle, Projection::from(lens), Transform::from_xyz(0.0, 70.0, 0.0)))
        .id();
    // Bevy's own start is not timed.
    (0..30).for_each(|_| _ = frame(&mut app));
    app.world_mut()
        .entity_mut(camera)
        .insert((VoxelCamera::default(), VoxelWorldCamera::<Peer>::default()));
    let full = match case {
        0 => Duration::ZERO,
        1 => fill_farvox(&mut app),
        _ => fill_peer(&mut app),
    };

    let (start, mut times, mut flown) = (Instant::now(), Vec::new(), 0.0);
    while start.elapsed() < FLIGHT {
        let step = SPEED * start.elapsed().as_secs_f32() - flown;
        app.world_mut().get_mut::<Transform>(camera).ok_or("the camera is gone")?.translation.z -=
            step;
        flown += step;
        times.push(frame(&mut app).as_secs_f64() * 1e3);
    }
    times.sort_by(f64::total_cmp);
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status
        .split_whitespace()
        .skip_while(|&it| it != "VmHWM:")
        .nth(1)
        .ok_or("no peak of memory is known")?;
    Ok([
        full.as_secs_f64(),
        times[times.len() / 2],
        times[times.len() * 99 / 100],
        peak.parse::<f64>()? / 1024.0,
    ])
}

fn main() -> Result {
    if let Some(case) = env::args().nth(1) {
        run(case.parse()?)?.iter().for_each(|figure| println!("{figure}"));
        return Ok(());
    }
    let mut runs = CASES.map(|_| Vec::<Vec<f64>>::new());
    for case in (0..CASES.len()).cycle().take(ROUNDS * CASES.len()) {
        let child = Command::new(env::current_exe()?)
            .arg(case.to_string())
            .stderr(Stdio::inherit())
            .output()?;
        child
            .status
            .success()
            .then_some(())
            .ok_or_else(|| format!("{} has failed", CASES[case]))?;
        runs[case].push(
            String::from_utf8(child.stdout)?.lines().map(str::parse).collect::<Result<_, _>>()?,
        );
    }
    for (name, mut runs) in CASES.into_iter().zip(runs) {
        let [full, median, p99, memory] = [0, 1, 2, 3].map(|n| {
            runs.sort_by(|a, b| a[n].total_cmp(&b[n]));
            runs[ROUNDS / 2][n]
        });
        println!("{name}\t{full:.2}\t{median:.2}\t{p99:.2}\t{memory:.0}");
    }
    Ok(())
}
