//! The scheduler behind the public types. `docs/jobs-protocols.md` gives its protocols and why they hold.

mod descendants;
mod fork;
mod free;
mod graph;
mod lane;
mod lifetime;
mod origin;
mod payload;
mod pinned;
mod record;
mod seat;
mod signal;
mod state;
mod wait;
mod wakers;
mod worker;

use std::sync::Arc;
use std::time::Instant;

use crossbeam_utils::CachePadded;

pub(crate) use fork::Fork;
pub(crate) use lane::{HAUL, Lane};
pub(crate) use lifetime::{SchedulerRef, drop_handle};
pub(crate) use origin::{GroupKey, Origin};
pub(crate) use payload::{Body, Payload, drop_contained, drop_quietly, message_of};
pub(crate) use pinned::QueueKey;
pub(crate) use record::Record;
pub(crate) use seat::Seat;
pub(crate) use signal::{Notice, Signal};
pub(crate) use state::{Id, MAX_RECORDS, Phase, State};
pub(crate) use wait::{Ids, Waiter, Wanted};
pub(crate) use wakers::Key;
pub(crate) use worker::work;

use crate::store::Pages;
use crate::sync::{AtomicU32, Mutex};

/// What a pool's threads and handles share.
pub(crate) struct Scheduler {
    pub identity: u64,
    pub started: Instant,
    pub workers: usize,
    pub records: Pages<Record>,
    pub lanes: lane::Lanes,
    pub signal: Signal,
    pub wakers: wakers::Wakers,
    pub pinned: Mutex<pinned::ThreadQueues>,
    free: free::FreeRecords,
    users: lifetime::Users,
    /// Counts the jobs that were cancelled while they waited, each of which may have cut a waiter's path.
    cuts: CachePadded<AtomicU32>,
    /// How many workers sleep inside a wait.
    blocked_workers: CachePadded<AtomicU32>,
}

impl Scheduler {
    pub fn start(workers: usize, capacity: u32) -> SchedulerRef {
        let free = free::FreeRecords::new(capacity);
        SchedulerRef::first(Arc::new_cyclic(|this| Self {
            identity: crate::identity::fresh(),
            started: Instant::now(),
            workers,
            records: Pages::new(free.table_size()),
            lanes: lane::Lanes::new(workers),
            signal: Signal::new(workers),
            wakers: wakers::Wakers::new(),
            pinned: Mutex::default(),
            free,
            users: lifetime::Users::new(this.clone(), workers),
            cuts: CachePadded::default(),
            blocked_workers: CachePadded::default(),
        }))
    }
}
