//! An application that has its own Vulkan device and frames, and draws a cube among the terrain.
//!
//! `cargo run -p farvox-render-vk --example own_device -- picture.ppm`
//!
//! All that concerns Farvox is in this file; the others are what any Vulkan program has already.

mod app;
mod cube;

use std::{env, error::Error, fs};

use farvox::jobs::Pool;
use farvox::{
    World,
    glam::{DVec3, Mat4},
};
use farvox_render_vk::{
    DeviceInfo, Gpu, Quality, Settings, TargetFormat, TerrainPass, View, ash::vk,
};
use farvox_worldgen::Flat;

use crate::app::{App, COLOUR, DEPTH, FRAMES, Instance, SIZE};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The middle of the cube, which is sunk half into the ground, a long way from the origin.
const CUBE: DVec3 = DVec3::new(1e8, 0.0, -1e8);

fn camera() -> View {
    let mut view = View::new(CUBE + DVec3::new(-2.5, 2.2, 3.5));
    (view.yaw, view.pitch, view.quality) = (33.0, -20.0, Quality::Low);
    view
}

/// Makes the application's device, with what Farvox needs turned on.
fn open(instance: &Instance) -> Result<App> {
    // SAFETY: the instance is for Vulkan 1.3, and the devices are its own.
    let devices = unsafe {
        let physicals = instance.raw.enumerate_physical_devices()?.into_iter();
        physicals.filter_map(|raw| Some((raw, DeviceInfo::query(&instance.raw, raw).ok()?)))
    };
    let suitable = devices.filter(|(_, info)| info.missing.is_empty());
    let (physical, info) = suitable.min_by_key(|(_, info)| info.kind).ok_or("no device will do")?;

    let extensions = Vec::from_iter(info.extensions().map(|name| name.as_ptr()));
    let create = vk::DeviceCreateInfo::default().enabled_extension_names(&extensions);
    App::new(instance, physical, info.queue_family(), info.features().enable(create))
}

/// Draws frames until the world has loaded, and returns the pixels of the last.
fn draw(instance: &Instance) -> Result<Vec<[u8; 4]>> {
    let mut app = open(instance)?;
    let settings = Settings::default().frames_in_flight(FRAMES);
    let pool = Pool::builder().build()?;
    let mut world = World::builder(Flat)
        .radius(2)
        .levels(4)
        .mesh_budget(settings.mesh_budget())
        .build(&pool)?;
    // SAFETY: `open` enabled what is needed, and `app` is dropped after these two.
    let gpu =
        unsafe { Gpu::adopt(&instance.raw, app.physical, &app.device, app.family, app.queue) }?;
    let mut terrain = TerrainPass::new(&gpu, world.blocks(), &settings)?;

    let mut view = camera();
    let mut frame = || -> Result<bool> {
        let changes = world.update(camera().eye);
        terrain.apply(changes);
        view.follow(changes);

        let commands = app.begin_frame()?;
        // SAFETY: `begin_frame` leaves fewer than `FRAMES` running, and each frame is submitted.
        unsafe {
            terrain.prepare(commands, &view, SIZE, TargetFormat::new(COLOUR).with_depth(DEPTH))
        }?;
        app.begin_rendering();
        // SAFETY: the rendering scope has that size and those formats.
        unsafe { terrain.compose(commands) };
        app.draw_cube(view.projection(SIZE) * Mat4::from_translation((CUBE - view.eye).as_vec3()));
        app.end_frame()?;
        Ok(world.is_idle())
    };
    let mut idle = frame();
    while let Ok(false) = idle {
        idle = frame();
    }
    // The pass must outlive its frames, after an error too.
    gpu.wait_idle()?;
    idle?;
    app.pixels()
}

fn main() -> Result<()> {
    let path = env::args_os().nth(1).ok_or("give the path of a PPM picture to write")?;
    let mut file = format!("P6 {} {} 255\n", SIZE[0], SIZE[1]).into_bytes();
    file.extend(draw(&Instance::new(false)?)?.iter().flat_map(|pixel| &pixel[..3]));
    Ok(fs::write(path, file)?)
}

#[test]
fn cube_hides_the_ground_behind_it_and_the_ground_hides_its_lower_half() {
    let pixels = draw(&Instance::new(true).unwrap()).unwrap();
    assert_eq!(*app::COMPLAINTS.lock().unwrap(), [""; 0]);

    let (view, [width, height]) = (camera(), SIZE.map(f64::from));
    let focal = height / 2.0 / (view.fov / 2.0).to_radians().tan();
    // Whether the ray through a point meets the cube, and whether the ground comes first.
    let trace = |x: f64, y: f64| {
        let ray = DVec3::new((x - width / 2.0) / focal, (height / 2.0 - y) / focal, -1.0);
        let ray = ray.rotate_x(view.pitch.to_radians()).rotate_y(-view.yaw.to_radians());
        let [a, b] = [-1.0, 1.0].map(|side| (CUBE - view.eye + side) / ray);
        let (enter, leave) = (a.min(b).max_element(), a.max(b).min_element());
        (enter < leave).then_some(view.eye.y + ray.y * enter < 0.0)
    };
    let mut counts = [0; 2];
    for (n, &[r, g, b, _]) in (0..).zip(&pixels) {
        let (x, y) = (f64::from(n % SIZE[0]) + 0.5, f64::from(n / SIZE[0]) + 0.5);
        let around = [(-0.1, 0.0), (0.1, 0.0), (0.0, -0.1), (0.0, 0.1)];
        let found = trace(x, y);
        if around.iter().all(|(dx, dy)| trace(x + dx, y + dy) == found) {
            assert_eq!(g == 0 && b == 0, found == Some(false), "at {x}, {y}");
            assert!(found != Some(true) || (g > r && g > b), "no grass at {x}, {y}");
            found.into_iter().for_each(|buried| counts[usize::from(buried)] += 1);
        }
    }
    assert!(counts.iter().all(|&count| count > 1_000), "{counts:?}");
}
