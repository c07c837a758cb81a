//! The streamer, which owns the shells and the cut and makes every change to them.
//!
//! ```text
//! frame thread   viewer, edits ─►┐                       ┌─► changes, events, readable chunks
//! pool                           streamer ─► stage jobs ─► completions ─► cut
//! ```
//!
//! It is one job on the pool, which never runs twice at a time. Updates, finished jobs, commits and
//! reads from the disk wake it. It leaves generating to the stages, and never waits for the disk.

mod anchor;
mod centres;
mod chunks;
mod dispatch;
mod edits;
mod fault;
mod handle;
mod harvest;
mod jobs;
mod light;
mod link;
mod messages;
mod meter;
#[cfg(test)]
mod models;
mod outbox;
mod protocol;
mod queue;
mod replica;
mod shells;
mod sky;
mod stalls;
mod stats;
mod step;
mod transitions;
mod waves;

pub(crate) use anchor::{Aim, chunk_at, follow_loosely};
pub(crate) use chunks::{Loaded, LoadedChunks};
pub use fault::Fault;
pub(crate) use fault::Faults;
pub(crate) use handle::StreamerHandle;
pub(crate) use messages::{
    Centre, CentreId, Course, Delivery, Posts, Preview, Request, Serial, Settings, Status,
};
pub use stats::{StageStats, Stats};

use std::{
    mem::swap,
    sync::{Arc, atomic::Ordering::Acquire, mpsc::Receiver},
    time::{Duration, Instant},
};

use farvox_jobs::profile;

use self::{
    centres::Centres,
    dispatch::{Obstacle, Pass},
    edits::Edits,
    harvest::Backlog,
    jobs::{Class, Completion, End, PendingId, PendingJobs},
    link::Link,
    outbox::Outbox,
    queue::{ColumnQueue, Rank, Ranking},
    shells::{ColumnId, Shell, ShellColumn, Shells, Target},
    sky::Skies,
    step::Step,
    waves::{Lane, Waves},
};
use crate::{
    cut::{Covered, Cut, Lights, Meshes},
    edit::Commits,
    model::{BlockKind, Level, Span, lock},
    stages::Ranges,
};

/// Columns that wait for the disk are tried again this often, in case a read has failed in passing.
const RETRY: Duration = Duration::from_millis(250);

struct Streamer {
    link: Arc<Link>,
    request: Request,
    posts: Posts,
    /// The last request whose shells have all been moved.
    applied: Serial,
    ranges: Ranges,
    step: Step,
    centres: Centres,
    shells: Shells,
    queue: ColumnQueue,
    retried: Instant,
    /// Before the jobs, so that those which are cancelled as the streamer is dropped wake nothing.
    completions: Receiver<Completion>,
    jobs: PendingJobs,
    /// How many more completions the link's countdown waits for, beyond those that have been taken.
    awaited: i32,
    backlog: Backlog,
    commits: Arc<Commits>,
    /// Whether the records come from a server.
    is_replica: bool,
    /// It is a replica, and has yet to have its first horizon.
    awaits_horizon: bool,
    edits: Edits,
    waves: Waves,
    cut: Cut,
    skies: Skies,
    lights: Lights,
    covered: Covered,
    /// The level and the range that `covered` was last fitted to.
    covered_range: Option<(Level, Span)>,
    view_radius: i32,
    outbox: Outbox,
    busy: Duration,
}

impl Streamer {
    fn new(
        link: Arc<Link>,
        request: Request,
        commits: Commits,
        completions: Receiver<Completion>,
    ) -> Self {
        let Settings { top, upload_budget, mesh_budget, .. } = request.settings;
        let Status { ranges, view_radius, covered, .. } = Status::new(request.settings);
        let blocks = link.blocks();
        let opaque = blocks.iter().find(|(_, it)| it.kind() == BlockKind::Opaque && it.is_cube());
        let meshes = Meshes::new(upload_budget, mesh_budget);
        Self {
            request,
            posts: Posts::default(),
            applied: Serial::default(),
            ranges,
            step: Step::default(),
            centres: Centres::default(),
            shells: Shells::default(),
            queue: ColumnQueue::new(Ranking { course: None, ranges, root: top }),
            retried: Instant::now(),
            completions,
            jobs: PendingJobs::default(),
            awaited: 0,
            backlog: Backlog::default(),
            is_replica: commits.archive().mirror().is_some(),
            awaits_horizon: commits.archive().mirror().is_some(),
            commits: Arc::new(commits),
            edits: Edits::default(),
            waves: Waves::default(),
            cut: Cut::new(top, opaque.map(|(id, _)| id), meshes, !request.settings.fade.is_zero()),
            skies: Skies::default(),
            lights: Lights::default(),
            covered,
            covered_range: None,
            view_radius,
            outbox: Outbox::new(request.settings),
            busy: Duration::ZERO,
            link,
        }
    }

    /// One run. Moving shells, taking in commits and submitting jobs each stop when their share of the
    /// time budget is spent, but always get a little done.
    fn run(&mut self) {
        let started = Instant::now();
        self.read_inbox(started);
        let budget = self.request.settings.update_budget;
        let [half_time, deadline] = [budget / 2, budget].map(|share| started.checked_add(share));

        self.check_taken();
        self.follow(half_time);
        self.move_centres(half_time);
        let has_moved = self.has_moved();
        if has_moved {
            self.applied = self.request.serial;
        }
        self.harvest();
        self.admit_meshes();
        self.show_waves();
        let is_cut_short = self.submit(deadline);
        // A wave may have needed no job at all, and the next may be waiting for it.
        let has_shown = self.show_waves();

        let zone = profile::zone("cut");
        self.cut.refresh();
        self.lights.refresh_skies(&self.cut);
        self.update_horizon();
        drop(zone);
        self.sweep();
        let has_more = !has_moved || is_cut_short || has_shown || self.is_behind();
        let status = self.status(has_more, self.busy + started.elapsed());
        self.publish(status);

        if self.await_jobs() {
            self.link.wake();
        } else if has_more {
            self.link.wake_later();
        }
        self.busy += started.elapsed();
    }

    fn read_inbox(&mut self, now: Instant) {
        let archive_changed = self.link.archive_changed.swap(false, Acquire);
        {
            let (request, posts) = &mut *lock(&self.link.inbox);
            self.request = *request;
            swap(posts, &mut self.posts);
        }
        if self.centres.post(&mut self.posts.centres) {
            self.step.reduced_at = None;
        }
        self.edits.previews.extend(self.posts.previews.drain(..));
        self.outbox.garbage.append(&mut self.posts.garbage);
        while let Some(stalled) = self.posts.stalled.pop() {
            self.stand_in_for_stalled(stalled);
        }
        if archive_changed || now - self.retried >= RETRY {
            self.retried = now;
            self.queue.unpark(&self.shells);
        }
    }

    /// Takes in edits and submits jobs: those of edits first. Returns whether time ran out.
    fn submit(&mut self, deadline: Option<Instant>) -> bool {
        let commits = self.commits.clone();
        // While the view is held, no commit can come that is not seen here.
        let mut archive = commits.archive().view();
        self.follow_server(&mut archive);
        let mut is_cut_short = self.take_in_edits(&commits, deadline);
        self.begin_waves();
        let archive = Some(archive).filter(|archive| archive.version() == self.edits.committed);
        let mut pass = Pass { archive, class: Class::Preview };
        self.dispatch_wave(Lane::Previews, &mut pass, None);
        is_cut_short |= self.dispatch_wave(Lane::Commits, &mut pass, deadline);
        is_cut_short | self.dispatch(&mut pass, deadline)
    }

    fn status(&self, has_more: bool, streamer_busy: Duration) -> Status {
        let is_idle = !has_more
            && self.cut.root() == self.request.settings.top
            && self.queue.is_empty()
            && self.jobs.len() == 0
            && self.edits.committed == self.request.last_edit
            && self.waves.is_idle()
            && self.shells.slots.garbage_len() == 0;
        let meshes = &self.cut.meshes;
        Status {
            applied: self.applied,
            is_idle,
            ranges: Ranges { top: self.cut.root(), ..self.ranges },
            view_radius: self.view_radius,
            covered: self.covered,
            committed: self.edits.committed,
            last_failure: self.edits.last_failure,
            stats: Stats {
                anchor_lag_chunks: 0,
                jobs_pending: self.jobs.len(),
                quads_resident: meshes.quads,
                mesh_bytes: meshes.bytes(),
                voxel_bytes: (self.shells.bytes + meshes.voxel_bytes + self.lights.bytes) as u64,
                over_mesh_budget: self.ranges.radius_reduction > 0,
                streamer_busy,
                stages: self.jobs.stats,
            },
        }
    }
}
