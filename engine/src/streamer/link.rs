//! What the frame thread, the streamer and the stages' jobs share, and the job that runs the streamer.

use std::{
    any::Any,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::Sender,
    },
};

use farvox_jobs::{Priority, SpawnError, Spawner};

use super::{
    Delivery, Posts, Request, Streamer,
    jobs::Completion,
    meter::Meter,
    protocol::{Countdown, Exchange, RunState},
    stalls::RunningJobs,
};
use crate::model::{Blocks, Generator, lock};

pub(super) struct Link {
    pub spawner: Spawner,
    pub generator: Arc<dyn Generator>,
    /// It is replaced before any edit names a new block, and held only to clone it.
    pub blocks: Mutex<Arc<Blocks>>,
    pub inline: bool,
    pub shapes: bool,
    pub light: bool,
    /// Held only to write or to take what it has.
    pub inbox: Mutex<(Request, Posts)>,
    pub outbox: Exchange<Box<Delivery>>,
    pub completions: Sender<Completion>,
    pub countdown: Countdown,
    pub running: RunningJobs,
    /// The meshes that have been made and not yet given to the cut.
    pub undelivered: Meter,
    /// Records have been read or committed since the streamer last looked.
    pub archive_changed: AtomicBool,
    pub pool_closed: AtomicBool,
    /// A panic of the streamer itself, for the next update to carry on.
    pub panic: Mutex<Option<Box<dyn Any + Send>>>,
    pub state: RunState,
    /// `None` once the world is dropped. Runs take turns by `state`, so none waits for this lock.
    pub streamer: Mutex<Option<Box<Streamer>>>,
}

/// A run that has been scheduled. If the pool drops it unrun, the next wake-up schedules another.
struct ScheduledRun(Option<Arc<Link>>);

impl ScheduledRun {
    fn run(mut self) {
        let link = self.0.take().expect("a run is made once");
        link.state.begin();
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| link.run_once())) {
            // The state stays scheduled, so a streamer that is half changed never runs again.
            *lock(&link.panic) = Some(panic);
        } else if link.state.end() {
            link.schedule();
        }
    }
}

impl Drop for ScheduledRun {
    fn drop(&mut self) {
        self.0.iter().for_each(|link| link.state.abandon());
    }
}

impl Link {
    pub fn blocks(&self) -> Arc<Blocks> {
        lock(&self.blocks).clone()
    }

    /// Has the streamer run on the pool soon. It never waits.
    pub fn wake(self: &Arc<Self>) {
        if !self.inline && self.state.wake() {
            self.schedule();
        }
    }

    /// Wakes the streamer once the jobs of ordinary priority that are queued now have had their turn.
    pub fn wake_later(self: &Arc<Self>) {
        if !self.inline {
            let link = self.clone();
            self.note(self.spawner.job("streamer_resume").spawn(move |_| link.wake()));
        }
    }

    fn schedule(self: &Arc<Self>) {
        let run = ScheduledRun(Some(self.clone()));
        self.note(self.spawner.job("streamer").priority(Priority::High).spawn(|_| run.run()));
    }

    pub fn run_once(&self) {
        if let Some(streamer) = &mut *lock(&self.streamer) {
            streamer.run();
        }
    }

    /// Gives a job that was spawned. If the pool is full, a later update brings about another try.
    pub fn note<T>(&self, spawned: Result<T, SpawnError>) -> Option<T> {
        if matches!(spawned, Err(SpawnError::Closed)) {
            self.pool_closed.store(true, Relaxed);
        }
        spawned.ok()
    }
}
