//! The streamer's part of the work on the real terrain. It runs on one core at a time, so that part
//! limits how many cores streaming can use.

use anyhow::Result;
use farvox::{Stats, World};
use farvox_jobs::Pool;

use crate::{
    cores::{distances, stage_time},
    frames::{FrameClock, ms, settle_by_frames},
    page::Table,
    routes::LAND,
};

/// In blocks a second.
const SPEEDS: [f64; 2] = [1_200.0, 4_800.0];

pub fn table() -> Result<Table> {
    let (pool, mut rows) = (Pool::builder().workers(1).build()?, Vec::new());
    let start = LAND[0].points([0.0])?[0];
    for speed in SPEEDS {
        let path = LAND[0].points(distances(speed))?;
        let mut world = World::builder(LAND[0].terrain()).build(&pool)?;
        settle_by_frames(&mut world, start);
        let (settled, mut clock) = (world.stats(), FrameClock::start());
        if rows.is_empty() {
            rows.push(row("Settling".into(), &Stats::default(), &settled));
        }
        for viewer in path {
            clock.wait();
            world.update(viewer);
        }
        rows.push(row(format!("Flying at {speed} blocks/s"), &settled, &world.stats()));
    }
    let head =
        ["Work", "Streamer (ms)", "Stages (ms)", "Streamer's share (%)", "Cores at the limit"];
    Ok(Table::new("streamer share", &head, rows))
}

fn row(name: String, before: &Stats, after: &Stats) -> Vec<String> {
    let streamer = ms(after.streamer_busy - before.streamer_busy);
    let stages = ms(stage_time(after) - stage_time(before));
    let share = streamer / (streamer + stages);
    vec![
        name,
        format!("{streamer:.1}"),
        format!("{stages:.0}"),
        format!("{:.1}", share * 100.0),
        format!("{:.0}", share.recip()),
    ]
}
