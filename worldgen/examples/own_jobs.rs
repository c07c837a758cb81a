//! A game's own jobs, on the pool that streams its world. Streaming has the two lowest priorities, so
//! they start as soon as a worker has finished the job that it is in.
//!
//! `cargo run --release -p farvox-worldgen --example own_jobs`

use std::{
    error::Error,
    sync::mpsc,
    time::{Duration, Instant},
};

use farvox::{World, glam::DVec3, jobs::Pool};
use farvox_worldgen::Terrain;

fn main() -> Result<(), Box<dyn Error>> {
    let pool = Pool::builder().workers(1).build()?;
    let mut world = World::builder(Terrain::new(1)).build(&pool)?;
    let (mut overtook, mut longest) = (0, Duration::ZERO);
    for frame in 0..30 {
        // A jump in every frame keeps hundreds of streaming jobs queued.
        world.update(DVec3::new(f64::from(frame) * 3_000.0, 100.0, 0.0));

        let (sender, results) = mpsc::channel();
        let (asked, spawner) = (Instant::now(), (*pool).clone());
        let think = pool.job("think").spawn(move |_| (1..=1_000_u64).sum::<u64>())?;
        pool.job("act").after(&think).spawn(move |_| sender.send(spawner.counters().pending()))?;

        // Waiting on a job would run it on this thread. A channel shows what the worker does.
        overtook = overtook.max(results.recv()?);
        longest = longest.max(asked.elapsed());
        assert_eq!(think.join(), Ok(500_500));
    }
    println!("The game's jobs overtook up to {overtook} others, and took at most {longest:.1?}.");
    assert!(overtook > 10, "they waited for the streaming");
    Ok(())
}

#[test]
fn the_games_jobs_overtake_the_streaming() {
    main().unwrap();
}
