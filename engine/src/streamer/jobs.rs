//! The stages' jobs, from their submission until their results are taken.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::{Duration, Instant},
};

use farvox_jobs::{Context, Handle, Job, Priority, SlotMap};

use super::{Link, StageStats, Target, meter::Metered};
use crate::{
    model::{Error, panic_message},
    stages::{Content, Data, Inputs, Product, Slot, Stage, Task},
};

/// Mesh jobs hand their work back while this many bytes of meshes wait for room in an update.
const UNDELIVERED_LIMIT: usize = 32 << 20;

impl Link {
    /// Whether a job has to wait because too many meshes do. That of a preview never has to.
    pub fn is_backed_up(&self, target: Target, class: Class) -> bool {
        class != Class::Preview
            && target.column().is_meshing()
            && self.undelivered.bytes() >= UNDELIVERED_LIMIT
    }
}

/// Why a job is wanted, least urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Class {
    Far,
    Near,
    /// For the wave of a commit.
    Commit,
    /// For the wave of a small edit near the viewer.
    Preview,
}

impl Class {
    pub const ALL: [Self; 4] = [Self::Far, Self::Near, Self::Commit, Self::Preview];

    fn priority(self) -> Priority {
        [Priority::Lowest, Priority::Low, Priority::Normal, Priority::High][self as usize]
    }
}

/// Names a job until its result is taken, so a shell that holds the id is the one it was started for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PendingId(u32);

/// How a job ended.
pub(super) enum End {
    Data(Data),
    Content(Metered<Content>),
    Panicked(String),
    Unreadable(Error),
    /// A slot that it names was removed, or an input gave no result.
    Rejected,
    /// It did nothing, as too many meshes are waiting.
    Deferred,
}

pub(super) struct Completion {
    pub id: PendingId,
    pub end: End,
    pub busy: Duration,
}

/// Travels with a job, and tells the streamer how that ended: also if the pool drops it unrun.
struct Reporter {
    link: Arc<Link>,
    id: PendingId,
    end: End,
    busy: Duration,
}

impl Drop for Reporter {
    fn drop(&mut self) {
        let end = std::mem::replace(&mut self.end, End::Rejected);
        let sent = self.link.completions.send(Completion { id: self.id, end, busy: self.busy });
        if sent.is_ok() && self.link.countdown.count() {
            self.link.wake();
        }
    }
}

impl Reporter {
    fn run(
        mut self,
        (target, class): (Target, Class),
        own: &Slot,
        task: impl FnOnce(&Link) -> Result<Product, Error>,
    ) {
        let link = &*self.link;
        if link.is_backed_up(target, class) {
            self.end = End::Deferred;
            return;
        }
        let started = Instant::now();
        self.end = match catch_unwind(AssertUnwindSafe(|| task(link))) {
            Ok(Ok(Product::Data(data))) => {
                _ = own.set(data.value.clone());
                End::Data(data)
            }
            Ok(Ok(Product::Content(content))) => {
                End::Content(link.undelivered.add(content.bytes(), content))
            }
            Ok(Err(error)) => End::Unreadable(error),
            Err(panic) => End::Panicked(panic_message(&*panic)),
        };
        self.busy = started.elapsed();
    }
}

struct PendingJob {
    /// `None` once it has ended, or if the pool refused it.
    job: Option<Job<()>>,
    target: Target,
    class: Class,
}

#[derive(Default)]
pub(super) struct PendingJobs {
    entries: Vec<Option<PendingJob>>,
    free: Vec<PendingId>,
    /// By class, the jobs whose completions have not come.
    running: [usize; Class::ALL.len()],
    pub stats: [StageStats; Stage::WITH_LIGHT.len()],
}

impl PendingJobs {
    pub fn len(&self) -> usize {
        self.entries.len() - self.free.len()
    }

    pub fn running(&self, class: Class) -> usize {
        self.running[class as usize]
    }

    fn entry(&mut self, id: PendingId) -> &mut PendingJob {
        self.entries[id.0 as usize].as_mut().expect("a job is pending until it is removed")
    }

    /// Submits a job, unless the pool is full or closed. It waits for the jobs `after`.
    pub fn submit(
        &mut self,
        (link, slots): (&Arc<Link>, &SlotMap<Slot>),
        (target, class): (Target, Class),
        inputs: Inputs,
        after: &[PendingId],
    ) -> Option<(PendingId, Handle<Slot>)> {
        let slot = slots.insert(Slot::new()).ok()?;
        after.iter().for_each(|&input| self.hurry(input, class));
        let id = self.free.pop().unwrap_or_else(|| {
            self.entries.push(None);
            PendingId(self.entries.len() as u32 - 1)
        });
        let reporter =
            Reporter { link: link.clone(), id, end: End::Rejected, busy: Duration::ZERO };
        let edges =
            after.iter().filter_map(|id| self.entries[id.0 as usize].as_ref()?.job.as_ref());
        let job = link.spawner.job(target.stage.name()).priority(class.priority()).after_all(edges);
        let job = job.with(slots, slot).with_many(slots, inputs.slots);
        let job = link.note(job.spawn(move |context: &Context<'_>, own, pinned| {
            if pinned.iter().flatten().any(|input| input.get().is_none()) {
                return;
            }
            let jobs = reporter.link.clone();
            jobs.running.set(context.worker(), Some(target));
            reporter.run((target, class), own, |link| {
                let (generator, blocks) = (&*link.generator, &*link.blocks());
                let (cell, inputs, shapes) = (target.cell, &inputs, link.shapes);
                target.stage.rules().run(&Task {
                    context,
                    generator,
                    blocks,
                    shapes,
                    light: link.light,
                    cell,
                    inputs,
                    pinned,
                })
            });
            jobs.running.set(context.worker(), None);
        }));
        let is_spawned = job.is_some();
        // A job that was refused has reported its end all the same, so it keeps its id until then.
        self.entries[id.0 as usize] = Some(PendingJob { job, target, class });
        self.running[class as usize] += 1;
        self.stats[target.stage as usize].pending += 1;
        if !is_spawned {
            slots.remove(slot);
        }
        is_spawned.then_some((id, slot))
    }

    /// Raises a job to the class of one that waits for it.
    pub fn hurry(&mut self, id: PendingId, class: Class) {
        let PendingJob { job, class: own, .. } = self.entry(id);
        if let Some(job) = job.as_ref().filter(|_| *own < class) {
            job.set_priority(class.priority());
            let old = std::mem::replace(own, class);
            self.running[old as usize] -= 1;
            self.running[class as usize] += 1;
        }
    }

    /// The jobs of one class whose completions have not come.
    pub fn of_class(&self, class: Class) -> impl Iterator<Item = (PendingId, Target)> {
        (0..).zip(&self.entries).filter_map(move |(id, entry)| {
            let entry = entry.as_ref().filter(|it| it.class == class && it.job.is_some())?;
            Some((PendingId(id), entry.target))
        })
    }

    /// Counts a job's completion. It stays pending until it is [removed](Self::remove).
    pub fn complete(&mut self, Completion { id, end, busy }: &Completion) -> (Target, Class) {
        let entry = self.entry(*id);
        let (target, class, was_spawned) = (entry.target, entry.class, entry.job.take().is_some());
        self.running[class as usize] -= 1;
        let stats = &mut self.stats[target.stage as usize];
        stats.ran += u64::from(matches!(end, End::Data(_) | End::Content(_)));
        stats.rejected += u64::from(was_spawned && matches!(end, End::Rejected));
        stats.busy += *busy;
        (target, class)
    }

    pub fn remove(&mut self, id: PendingId) {
        let stage = self.entry(id).target.stage;
        self.stats[stage as usize].pending -= 1;
        self.entries[id.0 as usize] = None;
        self.free.push(id);
    }
}

impl Drop for PendingJobs {
    fn drop(&mut self) {
        let jobs = self.entries.iter().flatten().filter_map(|entry| entry.job.as_ref());
        jobs.for_each(|job| _ = job.cancel());
    }
}
