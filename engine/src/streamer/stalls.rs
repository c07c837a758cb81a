//! Notices jobs that run for too long. The frame thread does it, as every worker may be stalled.

use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

use crossbeam_utils::CachePadded;

use super::{Fault, Faults, Target, fault::STALL};
use crate::model::lock;

/// The time between two looks. No more than this counts between two updates either, since the whole
/// process may have been paused.
const INTERVAL: Duration = Duration::from_millis(250);

/// How many of a world's jobs a worker has started, and the one that it is running.
type Running = (u64, Option<Target>);

pub(super) struct RunningJobs(Box<[CachePadded<Mutex<Running>>]>);

impl RunningJobs {
    pub fn new(workers: usize) -> Self {
        Self((0..workers).map(|_| CachePadded::default()).collect())
    }

    pub fn set(&self, worker: Option<usize>, target: Option<Target>) {
        if let Some(worker) = worker {
            let mut running = lock(&self.0[worker]);
            *running = (running.0 + 1, target);
        }
    }
}

#[derive(Default)]
pub(super) struct StallWatch {
    updated: Option<Instant>,
    since_look: Duration,
    /// For each worker, its count at the last look and how long that has stayed the same.
    seen: Vec<(u64, Duration)>,
}

impl StallWatch {
    /// Reports each job once as it becomes stalled. A few times a second, it gives all that are.
    pub fn look(&mut self, jobs: &RunningJobs, faults: &mut Faults) -> Vec<Target> {
        let now = Instant::now();
        let gap = self.updated.replace(now).map_or(Duration::ZERO, |last| now - last);
        self.since_look += gap.min(INTERVAL);
        let mut stalled = Vec::new();
        if self.since_look < INTERVAL {
            return stalled;
        }
        let passed = std::mem::take(&mut self.since_look);
        self.seen.resize(jobs.0.len(), Default::default());
        for (running, seen) in jobs.0.iter().zip(&mut self.seen) {
            let Ok((count, Some(target))) = running.try_lock().map(|running| *running) else {
                continue;
            };
            let before = seen.1;
            *seen = (count, if seen.0 == count { before + passed } else { Duration::ZERO });
            if seen.1 >= STALL {
                stalled.push(target);
                if before < STALL {
                    faults.push(Fault::Stalled { stage: target.stage, node: target.node() });
                }
            }
        }
        stalled
    }
}
