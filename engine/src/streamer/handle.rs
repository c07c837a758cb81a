//! The frame thread's side of the streamer.

use std::{
    panic::resume_unwind,
    sync::{
        Arc, Mutex,
        atomic::Ordering::{Relaxed, Release},
        mpsc,
    },
};

use farvox_jobs::Spawner;

use super::{
    Delivery, Fault, Faults, Link, Posts, Request, Serial, Settings, Streamer,
    stalls::{RunningJobs, StallWatch},
};
use crate::{
    edit::Editor,
    model::{Blocks, EditId, Generator, NodePos, lock},
    stages::Stage,
};

/// Dropping it stops the streamer, and cancels the jobs that have not started.
pub(crate) struct StreamerHandle {
    link: Arc<Link>,
    stalls: StallWatch,
    /// The last delivery that was taken.
    pub delivery: Box<Delivery>,
}

impl StreamerHandle {
    pub fn start(
        settings: Settings,
        generator: Arc<dyn Generator>,
        editor: &Editor,
        spawner: &Spawner,
    ) -> Self {
        let (completions, finished) = mpsc::channel();
        let request = Request {
            serial: Serial::default(),
            settings,
            course: None,
            last_edit: EditId::NONE,
            last_updated_edit: EditId::NONE,
        };
        let link = Arc::new(Link {
            spawner: spawner.clone(),
            generator,
            blocks: editor.shared_blocks().into(),
            inline: settings.inline,
            shapes: settings.shapes,
            light: settings.light,
            inbox: Mutex::new((request, Posts::default())),
            outbox: Default::default(),
            completions,
            countdown: Default::default(),
            running: RunningJobs::new(spawner.workers()),
            undelivered: Default::default(),
            archive_changed: false.into(),
            pool_closed: false.into(),
            panic: None.into(),
            state: Default::default(),
            streamer: None.into(),
        });
        let (commits, weak) = (editor.commits(), Arc::downgrade(&link));
        commits.archive().on_change(move || {
            if let Some(link) = weak.upgrade() {
                link.archive_changed.store(true, Release);
                link.wake();
            }
        });
        let streamer = Streamer::new(link.clone(), request, commits, finished);
        *lock(&link.streamer) = Some(Box::new(streamer));
        Self { link, stalls: StallWatch::default(), delivery: Delivery::new(settings) }
    }

    pub fn has_shapes(&self) -> bool {
        self.link.shapes
    }

    pub fn set_blocks(&self, blocks: Arc<Blocks>) {
        // The old table is freed once the lock has been released.
        let _old = std::mem::replace(&mut *lock(&self.link.blocks), blocks);
    }

    /// Leaves something for the streamer's next run. `write` has to be quick.
    pub fn post(&self, write: impl FnOnce(&mut Request, &mut Posts)) {
        let (request, posts) = &mut *lock(&self.link.inbox);
        write(request, posts);
    }

    /// Has a worker free `garbage`.
    pub fn discard(&self, garbage: Box<dyn Send>) {
        self.post(|_, posts| posts.garbage.push(garbage));
        self.link.wake();
    }

    /// Takes the streamer's results, if it has new ones, and returns whether it did. Unless it is idle
    /// at the request `serial`, the streamer is woken.
    pub fn exchange(&mut self, serial: Serial, faults: &mut Faults) -> bool {
        let link = &self.link;
        if link.inline {
            link.run_once();
        }
        let is_new = link.outbox.take(&mut self.delivery);
        faults.append(&mut self.delivery.faults);
        let is_idle = self.delivery.status.is_idle && self.delivery.status.applied == serial;
        if !is_idle {
            let stalled = self.stalls.look(&link.running, faults);
            if !stalled.is_empty() {
                self.post(|_, posts| posts.stalled = stalled);
            }
            if let Some(panic) = lock(&link.panic).take() {
                resume_unwind(panic);
            }
        }
        // After a delivery the streamer brings the returned buffer up to date, and frees what it held.
        if is_new || !is_idle {
            link.wake();
        }
        if link.pool_closed.swap(false, Relaxed) && !is_idle {
            faults.push(Fault::PoolDropped);
        }
        is_new
    }

    /// The cells in range of `stage`, by their first nodes. It waits for a run that is under way.
    pub fn shells(&self, stage: Stage) -> Vec<NodePos> {
        lock(&self.link.streamer).as_ref().map_or(Vec::new(), |it| it.shells.in_range(stage))
    }
}

impl Drop for StreamerHandle {
    /// It waits for one run of the streamer at most, so that the world's file is closed in time.
    fn drop(&mut self) {
        let streamer = lock(&self.link.streamer).take();
        drop(streamer);
    }
}
