//! A server's time and memory, by its number of viewers.

use std::time::{Duration, Instant};

use anyhow::Result;
use cpu_time::ThreadTime;
use farvox::{Probe, Stage, World, glam::DVec3};
use farvox_jobs::Pool;
use farvox_worldgen::Terrain;

use crate::{
    frames::{FrameClock, ms, quantile},
    page::Table,
};

const FRAMES: usize = 300;

pub fn table() -> Result<Table> {
    let head = [
        "Viewers",
        "Chunks generated",
        "Load (ms)",
        "Voxels (MiB)",
        "Tick CPU p99 at 10 blocks/s (ms)",
        "Voxels after leaving (MiB)",
    ];
    let rows = [(1, 5000.0), (10, 5000.0), (100, 5000.0), (100, 1.0)];
    let rows = rows.into_iter().map(|(count, gap)| server(count, gap));
    Ok(Table::new("viewers", &head, rows.collect::<Result<_>>()?))
}

/// `count` viewers of radius 4 on the ground, `gap` blocks apart.
fn server(count: u32, gap: f64) -> Result<Vec<String>> {
    let (pool, mut probe) = (Pool::builder().workers(1).build()?, Probe::new(Terrain::new(1)));
    let mut world = World::builder(Terrain::new(1)).build(&pool)?;
    let place = |n: u32| {
        let [x, z] = [n % 10, n / 10].map(|step| f64::from(step) * gap + f64::from(n % 32));
        DVec3::new(x, probe.top(x as i32, z as i32).unwrap().unwrap_or(0).into(), z)
    };
    let places: Vec<_> = (0..count).map(place).collect();
    let settle = |world: &mut World| {
        while !world.is_idle() {
            world.tick();
            std::thread::sleep(Duration::from_millis(1));
        }
        format!("{:.1}", world.stats().voxel_bytes as f64 / f64::from(1 << 20))
    };
    let started = Instant::now();
    let viewers = places.iter().map(|&place| world.add_viewer(place, 4));
    let viewers = viewers.collect::<Result<Vec<_>, _>>()?;
    let (memory, load) = (settle(&mut world), started.elapsed());
    let generated = world.stats().stage(Stage::ChunkData).ran;
    let mut clock = FrameClock::start();
    let walk = (0..FRAMES).map(|frame| {
        clock.wait();
        let cpu = ThreadTime::now();
        for (viewer, &place) in viewers.iter().zip(&places) {
            viewer.move_to(place + DVec3::X * frame as f64 / 6.0);
        }
        world.tick();
        ms(cpu.elapsed())
    });
    let tick = quantile(&mut walk.collect::<Vec<_>>(), 0.99);
    drop(viewers);
    let name = format!("{count}{}", [", in one place", ", 5 km apart"][usize::from(gap > 1.0)]);
    let name = if count == 1 { count.to_string() } else { name };
    let load = load.as_millis().to_string();
    Ok(vec![name, generated.to_string(), load, memory, format!("{tick:.2}"), settle(&mut world)])
}
