//! Posts what the streamer has done for the next update to take, and frees what updates give back.
//!
//! There are two [`Delivery`] buffers, each with its own copy of the cut and of the loaded chunks. A
//! changed column is written to the one that is not with the frame thread, and to the other when that
//! comes back. So an update costs the same however much has changed.

use std::{
    mem::take,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use farvox_jobs::{Job, profile};

use super::{ColumnId, Delivery, Faults, Settings, Status, Streamer, chunks::LoadedColumn};
use crate::{
    cut::{Cut, DrawnColumn, Lights, LitColumn, Meshes},
    model::{ColumnPos, Event},
    stages::Stage,
};

/// A job frees garbage once there are this many pieces of it.
const SWEEP_AT: usize = 64;

#[derive(Clone)]
enum ColumnCopy {
    Drawn(ColumnPos, Option<Arc<DrawnColumn>>),
    Loaded(ColumnPos, Option<Arc<LoadedColumn>>),
    Lit(ColumnPos, Option<Arc<LitColumn>>),
}

impl ColumnCopy {
    /// Returns the copy that it replaces.
    fn write_to(self, delivery: &mut Delivery) -> Self {
        match self {
            Self::Drawn(pos, column) => Self::Drawn(pos, delivery.cut.set(pos, column)),
            Self::Loaded(pos, column) => Self::Loaded(pos, delivery.chunks.set(pos.at, column)),
            Self::Lit(pos, Some(column)) => Self::Lit(pos, delivery.lights.insert(pos.at, column)),
            Self::Lit(pos, None) => Self::Lit(pos, delivery.lights.remove(&pos.at)),
        }
    }
}

pub(super) struct Outbox {
    pub events: Vec<Event>,
    pub faults: Faults,
    pub changed_chunks: Vec<ColumnPos>,
    /// The buffer that is not with the frame thread, unless it is posted.
    spare: Option<Box<Delivery>>,
    unposted: Vec<ColumnCopy>,
    /// What the frame thread's buffer lacks.
    posted: Vec<ColumnCopy>,
    status: Status,
    pub garbage: Vec<Box<dyn Send>>,
    sweeper: Option<Job<()>>,
}

impl Outbox {
    pub fn new(settings: Settings) -> Self {
        let (events, faults, changed_chunks, unposted, posted, garbage) = Default::default();
        let (spare, status) = (Some(Delivery::new(settings)), Status::new(settings));
        Self {
            events,
            faults,
            changed_chunks,
            spare,
            unposted,
            posted,
            status,
            garbage,
            sweeper: None,
        }
    }

    /// Makes the buffer that an update has given back the spare one.
    fn recycle(&mut self, mut delivery: Box<Delivery>, meshes: &mut Meshes) {
        meshes.note_taken();
        let replaced = Vec::from_iter(self.posted.drain(..).map(|it| it.write_to(&mut delivery)));
        let changes = &mut delivery.changes;
        if !(replaced.is_empty() && changes.uploads.is_empty() && changes.lights.is_empty()) {
            let uploaded = (take(&mut changes.uploads), take(&mut changes.lights));
            self.garbage.push(Box::new((replaced, uploaded)));
        }
        changes.frees.clear();
        delivery.difference.clear();
        self.spare = Some(delivery);
    }

    fn write(&mut self, delivery: &mut Delivery, cut: &mut Cut, lights: &mut Lights) {
        delivery.changes.lights.append(&mut lights.made);
        cut.meshes.post(&mut delivery.changes);
        delivery.events.append(&mut self.events);
        delivery.faults.append(&mut self.faults);
        for column in &self.unposted {
            if let ColumnCopy::Drawn(pos, before) = column.clone().write_to(delivery)
                && cut.edited.is_some()
            {
                delivery.difference.before.entry(pos).or_insert(before);
            }
        }
        delivery.difference.edited.extend(cut.edited.iter_mut().flat_map(|it| it.drain(..)));
        (delivery.status, delivery.cut.root) = (self.status, self.status.ranges.top);
    }
}

impl Streamer {
    /// Finds out whether an update has taken what was posted, which renews the upload budget.
    pub(super) fn check_taken(&mut self) {
        if let Some(returned) = self.link.outbox.amend(|_| {}) {
            self.outbox.recycle(returned, &mut self.cut.meshes);
        }
    }

    /// Posts what has changed, if anything has.
    pub(super) fn publish(&mut self, mut status: Status) {
        let _zone = profile::zone("publish");
        let Self { outbox, cut, lights, shells, link, .. } = self;
        outbox.unposted.extend(cut.take_redrawn().map(|(pos, it)| ColumnCopy::Drawn(pos, it)));
        outbox.unposted.extend(lights.take_changed().map(|(pos, it)| ColumnCopy::Lit(pos, it)));
        for pos in outbox.changed_chunks.drain(..) {
            let copy =
                shells.get_mut(ColumnId { stage: Stage::ChunkData, pos }).and_then(|column| {
                    column.is_changed = false;
                    LoadedColumn::of(column)
                });
            outbox.unposted.push(ColumnCopy::Loaded(pos, copy));
        }
        // Time alone is no news, or every delivery would bring about another.
        let busy =
            std::mem::replace(&mut status.stats.streamer_busy, outbox.status.stats.streamer_busy);
        let is_quiet =
            outbox.unposted.is_empty() && outbox.events.is_empty() && outbox.faults.is_empty();
        if is_quiet
            && status == outbox.status
            && !cut.meshes.has_unposted()
            && lights.made.is_empty()
        {
            return;
        }
        status.stats.streamer_busy = busy;
        outbox.status = status;

        if outbox.spare.is_none() {
            cut.meshes.prepare();
            if let Some(returned) = link.outbox.amend(|posted| outbox.write(posted, cut, lights)) {
                outbox.recycle(returned, &mut cut.meshes);
            }
        }
        if let Some(mut delivery) = outbox.spare.take() {
            cut.meshes.prepare();
            outbox.write(&mut delivery, cut, lights);
            link.outbox.post(delivery);
        }
        cut.meshes.note_posted();
        outbox.posted.append(&mut outbox.unposted);
    }

    /// Frees what has left range or been uploaded: in a job of its own while others are under way.
    pub(super) fn sweep(&mut self) {
        let (outbox, slots) = (&mut self.outbox, &self.shells.slots);
        let is_due = slots.garbage_len() >= SWEEP_AT || !outbox.garbage.is_empty();
        if self.jobs.len() == 0 {
            // A survey's destructor is the generator's code.
            _ = catch_unwind(AssertUnwindSafe(|| (outbox.garbage.clear(), slots.collect())));
        } else if (is_due || slots.garbage_len() > 0 && self.queue.is_empty())
            && outbox.sweeper.as_ref().is_none_or(Job::is_finished)
        {
            let (slots, garbage) = (slots.clone(), take(&mut outbox.garbage));
            let sweep = self.link.spawner.job("sweep").spawn(move |_| {
                drop(garbage);
                slots.collect();
            });
            outbox.sweeper = self.link.note(sweep);
        }
        outbox.sweeper.take_if(|job| job.is_finished());
    }
}
