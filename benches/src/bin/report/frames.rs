//! Updates a world as a game does, 60 times a second.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use farvox::{World, glam::DVec3};

pub const PER_SECOND: f64 = 60.0;
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

/// When the current frame began.
pub struct FrameClock(Instant);

impl FrameClock {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    /// Sleeps until the next frame. Frames that are late are not made up for.
    pub fn wait(&mut self) {
        let now = Instant::now();
        self.0 = now.max(self.0 + FRAME);
        thread::sleep(self.0 - now);
    }
}

/// Updates once a frame until the world is idle.
pub fn settle_by_frames(world: &mut World, viewer: DVec3) {
    let mut clock = FrameClock::start();
    world.update(viewer);
    while !world.is_idle() {
        clock.wait();
        world.update(viewer);
    }
}

/// Settles as a loading screen does.
pub fn settle(world: &mut World, viewer: DVec3) -> Result<()> {
    while world.settle(viewer)?.is_some() {}
    Ok(())
}

pub fn ms(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

pub fn quantile(values: &mut [f64], share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}
