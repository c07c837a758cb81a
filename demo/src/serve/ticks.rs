//! `farvox serve --report`: how long the ticks take.

use std::{collections::VecDeque, path::Path, time::Instant};

use anyhow::Result;
use cpu_time::ThreadTime;

use crate::{files, report::spread};

const MOST: usize = 100_000;

/// The last ticks' milliseconds: of the thread, and by the clock.
#[derive(Default)]
pub struct Ticks(VecDeque<[f64; 2]>);

impl Ticks {
    pub fn note(&mut self, cpu: ThreadTime, wall: Instant) {
        if self.0.len() == MOST {
            self.0.pop_front();
        }
        self.0.push_back([cpu.elapsed(), wall.elapsed()].map(|time| time.as_secs_f64() * 1e3));
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let [cpu, wall] = [0, 1].map(|n| spread(self.0.iter().map(|tick| tick[n])));
        let report =
            serde_json::json!({"ticks": self.0.len(), "tick_cpu_ms": cpu, "tick_wall_ms": wall});
        files::write(path, |file| writeln!(file, "{report:#}"))
    }
}
