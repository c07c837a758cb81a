//! How many updates an edit takes to show, and what they cost the frame thread.

use std::time::Instant;

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use farvox::{
    BlockId, Edit, Level, NodePos, Probe, World,
    glam::{DVec3, IVec3},
};
use farvox_jobs::Pool;
use farvox_worldgen::Terrain;

use crate::{
    frames::{FrameClock, PER_SECOND, ms, quantile, settle},
    page::Table,
};

const FRAMES: usize = 600;

/// A row of each table.
type Rows = (Vec<String>, Vec<String>);

pub fn tables() -> Result<[Table; 2]> {
    let rows = [0.0, 120.0, 1200.0].map(edits_in_flight).into_iter().chain([large_edits()]);
    let (latencies, costs) = rows.collect::<Result<_>>()?;
    let latency_head = ["Edits", "Count", "Updates until shown, p50", "max"];
    let cost_head = [
        "Edits",
        "Update CPU p99 (ms)",
        "Update wall max (ms)",
        "With `World::edit`, CPU p99 (ms)",
        "max",
    ];
    Ok([
        Table::new("live edits", &latency_head, latencies),
        Table::new("live edit costs", &cost_head, costs),
    ])
}

fn settled_world(pool: &Pool, viewer: DVec3) -> Result<World> {
    let mut world = World::builder(Terrain::new(1)).build(pool)?;
    settle(&mut world, viewer)?;
    Ok(world)
}

/// Flies along x, and in every tenth frame puts a ball of glass in the air or the ground below.
fn edits_in_flight(speed: f64) -> Result<Rows> {
    let mut probe = Probe::new(Terrain::new(1));
    let path = (0..FRAMES).map(|frame| {
        let x = frame as f64 * speed / PER_SECOND;
        DVec3::new(x, f64::from(probe.top(x as i32, 0).unwrap().unwrap_or(0) + 12), 0.0)
    });
    let (path, pool) = (path.collect::<Vec<_>>(), Pool::builder().workers(1).build()?);
    let mut world = settled_world(&pool, path[0])?;
    let blocks = ["glass", "bricks"].map(|name| world.blocks().find(name).unwrap_or_default());
    let mut watch = Watch::new();
    for (frame, &viewer) in path.iter().enumerate() {
        let centre = viewer.as_ivec3() - IVec3::Y * 8;
        let block = blocks[frame / 10 % 2];
        let edit =
            (frame % 10 == 0).then(|| (Edit::sphere(centre, 6, block), centre + IVec3::Y * 6));
        watch.frame(&mut world, viewer, edit, block)?;
    }
    watch.rows(format!("A ball of radius 6, at {speed} blocks/s"), FRAMES / 10)
}

fn large_edits() -> Result<Rows> {
    let ground = Probe::new(Terrain::new(1)).top(0, 0)?.unwrap_or(0);
    let viewer = DVec3::new(0.0, f64::from(ground + 100), 0.0);
    let pool = Pool::builder().workers(1).build()?;
    let (mut world, mut watch) = (settled_world(&pool, viewer)?, Watch::new());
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
    watch.rows("A fill of 512³ below the viewer".into(), 3)
}

/// Follows one edit at a time until a mesh with its block is shown in the chunk that is named.
struct Watch {
    clock: FrameClock,
    awaited: Option<(NodePos, f64)>,
    uploaded: Vec<farvox::MeshId>,
    updates: Vec<f64>,
    /// For each frame, in milliseconds: the update's CPU time, its wall time, and the CPU time of
    /// the edit and the update together.
    times: Vec<[f64; 3]>,
}

impl Watch {
    fn new() -> Self {
        let clock = FrameClock::start();
        Self { clock, awaited: None, uploaded: Vec::new(), updates: Vec::new(), times: Vec::new() }
    }

    fn frame(
        &mut self,
        world: &mut World,
        viewer: DVec3,
        edit: Option<(Edit, IVec3)>,
        block: BlockId,
    ) -> Result<()> {
        self.clock.wait();
        let frame_cpu = ThreadTime::now();
        if let Some((edit, visible)) = edit {
            world.edit(edit)?;
            self.awaited = Some((NodePos::containing(Level::FULL, visible), 0.0));
            self.uploaded.clear();
        }
        let (wall, cpu) = (Instant::now(), ThreadTime::now());
        let changes = world.update(viewer);
        self.times.push([cpu.elapsed(), wall.elapsed(), frame_cpu.elapsed()].map(ms));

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
    }

    fn rows(mut self, name: String, count: usize) -> Result<Rows> {
        ensure!(self.updates.len() == count, "{name}: {} of {count} showed", self.updates.len());
        let updates = [0.5, 1.0].map(|share| quantile(&mut self.updates, share).to_string());
        let costs = [(0, 0.99), (1, 1.0), (2, 0.99), (2, 1.0)].map(|(kind, share)| {
            let mut times: Vec<_> = self.times.iter().map(|frame| frame[kind]).collect();
            format!("{:.3}", quantile(&mut times, share))
        });
        let latencies = [name.clone(), count.to_string()].into_iter().chain(updates);
        Ok((latencies.collect(), [name].into_iter().chain(costs).collect()))
    }
}
