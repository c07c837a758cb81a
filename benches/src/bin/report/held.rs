//! Keeps a pool's workers out of the way, so that a thread that waits runs every job itself.

use std::sync::{Arc, Barrier};

use anyhow::Result;
use farvox_jobs::Pool;

/// Every worker is blocked in a job until this is dropped.
pub struct HeldWorkers(Arc<Barrier>);

impl HeldWorkers {
    pub fn new(pool: &Pool) -> Result<Self> {
        let barrier = Arc::new(Barrier::new(pool.workers() + 1));
        for _ in 0..pool.workers() {
            let barrier = Arc::clone(&barrier);
            pool.job("hold").spawn(move |_| {
                barrier.wait();
                barrier.wait();
            })?;
        }
        barrier.wait();
        Ok(Self(barrier))
    }
}

impl Drop for HeldWorkers {
    fn drop(&mut self) {
        self.0.wait();
    }
}
