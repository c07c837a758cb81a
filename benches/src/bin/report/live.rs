//! Measures what Criterion cannot: how many updates an edit takes to show, and a server's memory.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use farvox::{
    BlockId, Edit, Level, NodePos, Probe, Stage, World,
    glam::{DVec3, IVec3},
};
use farvox_jobs::Pool;
use farvox_worldgen::Terrain;

const FRAME: Duration = Duration::from_micros(16_667);
const FRAMES: usize = 600;

fn table(head: &[&str], rows: Result<Vec<Vec<String>>>) -> Result<String> {
    Ok(crate::table(head.iter().map(|&name| name.into()).collect(), rows?))
}

fn quantile(values: &mut [f64], share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}

/// Runs `frame`, sleeps out the rest of its sixtieth of a second, and gives its CPU time in ms.
fn paced(frame: impl FnOnce() -> Result<()>) -> Result<f64> {
    let (started, cpu) = (Instant::now(), ThreadTime::now());
    frame()?;
    let spent = cpu.elapsed();
    std::thread::sleep(FRAME.saturating_sub(started.elapsed()));
    Ok(spent.as_secs_f64() * 1e3)
}

fn settled_world(pool: &Pool, viewer: DVec3) -> Result<World> {
    let mut world = World::builder(Terrain::new(1)).build(pool)?;
    while !world.is_idle() {
        world.update(viewer);
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(world)
}

pub fn edits() -> Result<String> {
    let head = ["Edits", "Count", "Updates until shown, p50", "max", "Frame CPU p99 (ms)", "max"];
    let rows = [0.0, 120.0, 1200.0].map(edits_in_flight).into_iter().chain([large_edits()]);
    table(&head, rows.collect())
}

/// Flies along x, and in every tenth frame puts a ball of glass in the air or the ground below.
fn edits_in_flight(speed: f64) -> Result<Vec<String>> {
    let mut probe = Probe::new(Terrain::new(1));
    let path = (0..FRAMES).map(|frame| {
        let x = frame as f64 * speed / 60.0;
        DVec3::new(x, f64::from(probe.top(x as i32, 0).unwrap().unwrap_or(0) + 12), 0.0)
    });
    let (path, pool) = (path.collect::<Vec<_>>(), Pool::builder().workers(1).build()?);
    let mut world = settled_world(&pool, path[0])?;
    let blocks = ["glass", "bricks"].map(|name| world.blocks().find(name).unwrap_or_default());
    let mut watch = Watch::default();
    for (frame, &viewer) in path.iter().enumerate() {
        let centre = viewer.as_ivec3() - IVec3::Y * 8;
        let block = blocks[frame / 10 % 2];
        let edit =
            (frame % 10 == 0).then(|| (Edit::sphere(centre, 6, block), centre + IVec3::Y * 6));
        watch.frame(&mut world, viewer, edit, block)?;
    }
    watch.row(format!("A ball of radius 6, at {speed} blocks/s"), FRAMES / 10)
}

fn large_edits() -> Result<Vec<String>> {
    let ground = Probe::new(Terrain::new(1)).top(0, 0)?.unwrap_or(0);
    let viewer = DVec3::new(0.0, f64::from(ground + 100), 0.0);
    let pool = Pool::builder().workers(1).build()?;
    let (mut world, mut watch) = (settled_world(&pool, viewer)?, Watch::default());
    for name in ["bricks", "planks", "bricks"] {
        let block = world.blocks().find(name).unwrap_or_default();
        let top = viewer.as_ivec3() - IVec3::Y * 10;
        let fill =
            Edit::fill(top - IVec3::new(250, 511, 250), top + IVec3::new(261, 0, 261), block);
        watch.frame(&mut world, viewer, Some((fill, top)), block)?;
        while !world.is_idle() {
            watch.frame(&mut world, viewer, None, block)?;
        }
    }
    watch.row("A fill of 512³ below the viewer".into(), 3)
}

/// Follows one edit at a time until a mesh with its block is shown in the chunk that is named.
#[derive(Default)]
struct Watch {
    awaited: Option<(NodePos, f64)>,
    uploaded: Vec<farvox::MeshId>,
    updates: Vec<f64>,
    cpu: Vec<f64>,
}

impl Watch {
    fn frame(
        &mut self,
        world: &mut World,
        viewer: DVec3,
        edit: Option<(Edit, IVec3)>,
        block: BlockId,
    ) -> Result<()> {
        let cpu = paced(|| {
            if let Some((edit, visible)) = edit {
                world.edit(edit)?;
                self.awaited = Some((NodePos::containing(Level::FULL, visible), 0.0));
                self.uploaded.clear();
            }
            let changes = world.update(viewer);
            let Some((chunk, updates)) = &mut self.awaited else { return Ok(()) };
            *updates += 1.0;
            let uploads = changes.uploads().iter().filter(|upload| {
                upload.node == *chunk && upload.mesh.quads().iter().any(|q| q.block() == block)
            });
            self.uploaded.extend(uploads.map(|upload| upload.id));
            if changes.shows().iter().any(|show| self.uploaded.contains(&show.id)) {
                self.updates.push(*updates);
                self.awaited = None;
            }
            Ok(())
        })?;
        self.cpu.push(cpu);
        Ok(())
    }

    fn row(mut self, name: String, count: usize) -> Result<Vec<String>> {
        ensure!(self.updates.len() == count, "{name}: {} of {count} showed", self.updates.len());
        let updates = [0.5, 1.0].map(|share| quantile(&mut self.updates, share).to_string());
        let cpu = [0.99, 1.0].map(|share| format!("{:.2}", quantile(&mut self.cpu, share)));
        Ok([name, count.to_string()].into_iter().chain(updates).chain(cpu).collect())
    }
}

pub fn viewers() -> Result<String> {
    let head = [
        "Viewers",
        "Chunks generated",
        "Load (ms)",
        "Voxels (MiB)",
        "Tick CPU p99 at 10 blocks/s (ms)",
        "Voxels after leaving (MiB)",
    ];
    let rows = [(1, 5000.0), (10, 5000.0), (100, 5000.0), (100, 1.0)];
    table(&head, rows.into_iter().map(|(count, gap)| server(count, gap)).collect())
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
    let walk = (0..FRAMES / 2).map(|frame| {
        paced(|| {
            for (viewer, &place) in viewers.iter().zip(&places) {
                viewer.move_to(place + DVec3::X * frame as f64 / 6.0);
            }
            world.tick();
            Ok(())
        })
    });
    let tick = quantile(&mut walk.collect::<Result<Vec<_>>>()?, 0.99);
    drop(viewers);
    let name = format!("{count}{}", [", in one place", ", 5 km apart"][usize::from(gap > 1.0)]);
    let name = if count == 1 { count.to_string() } else { name };
    let load = load.as_millis().to_string();
    Ok(vec![name, generated.to_string(), load, memory, format!("{tick:.2}"), settle(&mut world)])
}
