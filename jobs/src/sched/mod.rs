//! The scheduler behind the public types. `docs/jobs.md` gives its protocols and why they hold.

mod graph;
mod helping;
mod lane;
mod payload;
mod record;
mod signal;
mod state;
mod wait;
mod worker;

use std::sync::Arc;
use std::time::Instant;

use crossbeam_utils::CachePadded;

pub(crate) use lane::{HAUL, Lane, Seat};
pub(crate) use payload::{Body, Payload, drop_quietly, message_of};
pub(crate) use record::Record;
pub(crate) use signal::{Notice, Signal};
pub(crate) use state::{Id, MAX_RECORDS, Phase, State};
pub(crate) use wait::Waiter;
pub(crate) use worker::work;

use crate::store::Pages;
use crate::sync::{AtomicU32, Condvar, Mutex};

/// What a pool's threads and handles share.
pub(crate) struct Scheduler {
    pub identity: u64,
    pub started: Instant,
    pub workers: usize,
    pub records: Pages<Record>,
    /// One for each worker, then those that other threads share.
    pub lanes: Box<[Lane]>,
    pub signal: Signal,
    /// Where waiters sleep, and how many do.
    pub waiters: CachePadded<(Mutex<usize>, Condvar)>,
    /// Counts the jobs that were cancelled while they waited, each of which may have cut a waiter's path.
    cuts: CachePadded<AtomicU32>,
}

impl Scheduler {
    pub fn new(workers: usize, capacity: u32) -> Arc<Self> {
        let outside = if cfg!(test) { 1 } else { workers.clamp(2, 8) };
        Arc::new(Self {
            identity: crate::identity::fresh(),
            started: Instant::now(),
            workers,
            records: Pages::new(capacity),
            lanes: (0..workers + outside).map(|_| Lane::default()).collect(),
            signal: Signal::new(workers),
            waiters: CachePadded::default(),
            cuts: CachePadded::default(),
        })
    }
}
