//! Measures how much the picture changes from one frame of a slow flight to the next, with and
//! without fades.
//!
//! `cargo run --release -p farvox-render-vk --example pop [FOLDER]`; the folder gets every frame.

use std::{env, error::Error, fs, thread, time::Duration};

use farvox::{World, glam::DVec3, jobs::Pool};
use farvox_render_vk::{Gpu, Picture, Renderer, Settings, View};
use farvox_worldgen::Terrain;

const SIZE: [u32; 2] = [480, 272];
/// The side of the squares whose mean colours are compared.
const TILE: usize = 16;
const FRAMES: u32 = 50;
const FRAME_TIME: Duration = Duration::from_micros(16_667);
/// In blocks a second.
const SPEED: f64 = 1.0;
/// The anchor steps 8 blocks past a chunk's border. At this one, that moves the first four levels.
const BORDER: DVec3 = DVec3::new(-2816.0, 90.0, -960.0);

/// The mean change of a pixel, and the largest change of a tile's mean, in 255ths of each channel.
fn change(before: &Picture, after: &Picture) -> [f64; 2] {
    let width = SIZE[0] as usize;
    let mut tiles = vec![[0; 3]; before.distances().len() / (TILE * TILE)];
    let mut total = 0;
    for (n, (&a, &b)) in before.rgb().iter().zip(after.rgb()).enumerate() {
        let (x, y) = (n / 3 % width, n / 3 / width);
        tiles[y / TILE * (width / TILE) + x / TILE][n % 3] += i32::from(b) - i32::from(a);
        total += u32::from(a.abs_diff(b));
    }
    let worst = tiles.iter().map(|tile| tile.iter().map(|sum| sum.abs()).sum()).fold(0, i32::max);
    [f64::from(total) / before.rgb().len() as f64, f64::from(worst) / (3 * TILE * TILE) as f64]
}

fn fly(gpu: &Gpu, pool: &Pool, fade: Duration) -> Result<Vec<Picture>, Box<dyn Error>> {
    let mut world = World::builder(Terrain::new(3)).radius(4).levels(7).fade(fade).build(pool)?;
    let mut renderer = Renderer::new(gpu, world.blocks(), &Settings::default())?;
    let start = BORDER + DVec3::X * 7.9;
    world.set_fade_step(Some(Duration::MAX));
    for viewer in [BORDER - DVec3::X, start] {
        while let Some(changes) = world.settle(viewer)? {
            renderer.apply(changes)?;
        }
    }
    // Time is counted in frames, so the figures do not depend on the device's speed.
    world.set_fade_step(Some(FRAME_TIME));
    let mut view = View::new(start);
    (view.yaw, view.pitch) = (70.0, -10.0);
    let mut pictures = Vec::new();
    for frame in 0..FRAMES {
        let changes = world.update(start + DVec3::X * SPEED * (FRAME_TIME * frame).as_secs_f64());
        renderer.apply(changes)?;
        view.follow(changes);
        renderer.draw(&view, SIZE)?;
        pictures.push(renderer.capture()?);
        thread::sleep(FRAME_TIME);
    }
    Ok(pictures)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (gpu, pool) = (Gpu::builder().build()?, Pool::builder().build()?);
    println!("fade    a pixel: median largest    a tile: median largest");
    for millis in [0, 300] {
        let pictures = fly(&gpu, &pool, Duration::from_millis(millis))?;
        let changes = Vec::from_iter(pictures.windows(2).map(|pair| change(&pair[0], &pair[1])));
        let [[a, b], [c, d]] = [0, 1].map(|measure| {
            let mut all = Vec::from_iter(changes.iter().map(|change| change[measure]));
            all.sort_by(f64::total_cmp);
            [all[all.len() / 2], all[all.len() - 1]]
        });
        println!("{millis:3} ms {a:16.2} {b:7.2} {c:17.2} {d:7.2}");
        if let Some(folder) = env::args().nth(1) {
            let header = format!("P6 {} {} 255\n", SIZE[0], SIZE[1]);
            for (frame, picture) in pictures.iter().enumerate() {
                let bytes = [header.as_bytes(), picture.rgb()].concat();
                fs::write(format!("{folder}/{millis}-{frame:02}.ppm"), bytes)?;
            }
        }
    }
    Ok(())
}
