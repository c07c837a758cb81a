//! Loading the default view at 60 updates a second, beside a loading screen.

use std::time::Instant;

use anyhow::Result;
use farvox::World;
use farvox_jobs::Pool;

use crate::{
    frames::{ms, quantile, settle, settle_by_frames},
    page::Table,
    routes::LAND,
};

const RUNS: usize = 7;

pub fn table() -> Result<Table> {
    let head = ["Workers", "`World::settle` (ms)", "60 updates a second (ms)", "Ratio"];
    Ok(Table::new("settling", &head, vec![row(1)?, row(2)?]))
}

fn row(workers: usize) -> Result<Vec<String>> {
    let viewer = LAND[0].points([0.0])?[0];
    let load = |by_frames| -> Result<f64> {
        let (pool, started) = (Pool::builder().workers(workers).build()?, Instant::now());
        let mut world = World::builder(LAND[0].terrain()).build(&pool)?;
        if by_frames {
            settle_by_frames(&mut world, viewer);
        } else {
            settle(&mut world, viewer)?;
        }
        Ok(ms(started.elapsed()))
    };
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..RUNS {
        times[0].push(load(false)?);
        times[1].push(load(true)?);
    }
    let [screen, game] = times.map(|mut times| quantile(&mut times, 0.5));
    let ratio = format!("**{:.2}×**", game / screen);
    Ok(vec![workers.to_string(), format!("{screen:.0}"), format!("{game:.0}"), ratio])
}
