//! What `World::block` costs while edits are pending, beside its cost with none.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use cpu_time::ThreadTime;
use farvox::{Edit, NODE_SIZE, World, glam::IVec3};
use farvox_jobs::Pool;

use crate::{
    frames::{quantile, settle},
    page::Table,
    routes::{HEIGHT, LAND},
};

const SETS: usize = 8_000;
const PASSES: usize = 15;
/// No pass but the first starts later than this.
const PASSES_TIME: Duration = Duration::from_secs(1);
/// The default radius, within which every chunk is loaded.
const RADIUS: i32 = 8;

pub fn table() -> Result<Table> {
    let head = ["8,000 sets", "None pending (ns)", "Pending (ns)", "Ratio"];
    let rows = vec![
        row("In one chunk", 0, false)?,
        row("In one chunk, joined into one edit", 0, true)?,
        row("Scattered", RADIUS, false)?,
        row("Scattered, joined into one edit", RADIUS, true)?,
    ];
    Ok(Table::new("reads", &head, rows))
}

/// Sets blocks within `radius` chunks of the anchor, whose chunk holds the ground.
fn row(name: &str, radius: i32, joined: bool) -> Result<Vec<String>> {
    let pool = Pool::builder().workers(1).build()?;
    let mut world = World::builder(LAND[0].terrain()).build(&pool)?;
    let ground = LAND[0].points([0.0])?[0].as_ivec3() - IVec3::Y * (HEIGHT + 1);
    settle(&mut world, ground.as_dvec3())?;

    let (mut random, corner) = (fastrand::Rng::with_seed(1), world.anchor().min_block());
    let mut offset = || random.i32(-radius * NODE_SIZE..(radius + 1) * NODE_SIZE);
    let places: Vec<_> =
        (0..2 * SETS).map(|_| corner + IVec3::new(offset(), offset(), offset())).collect();
    let idle = time_reads(&world, &places)?;

    let block = world.blocks().find("bricks").context("the terrain has no bricks")?;
    let mut sets = places.iter().step_by(2).map(|&place| Edit::set(place, block));
    if joined {
        world.edit(sets.collect())?;
    } else {
        sets.try_for_each(|set| world.edit(set).map(drop))?;
    }
    let pending = time_reads(&world, &places)?;
    let is_seen = |&place: &IVec3| world.block(place) == Ok(block);
    ensure!(places.iter().step_by(2).all(is_seen), "{name}: a read missed a pending set");
    let ratio = format!("**{:.2}×**", pending / idle);
    Ok(vec![name.into(), format!("{idle:.1}"), format!("{pending:.1}"), ratio])
}

/// Nanoseconds of this thread's CPU time for one read, in the median pass.
fn time_reads(world: &World, places: &[IVec3]) -> Result<f64> {
    let pass = |_| {
        let started = ThreadTime::now();
        for &place in places {
            black_box(world.block(black_box(place))?);
        }
        Ok(started.elapsed().as_nanos() as f64 / places.len() as f64)
    };
    let started = Instant::now();
    let passes = (0..PASSES).take_while(|&pass| pass == 0 || started.elapsed() < PASSES_TIME);
    Ok(quantile(&mut passes.map(pass).collect::<Result<Vec<_>>>()?, 0.5))
}
