//! The jobs of `Submitted::job`, which end when their batch has.
//!
//! Such an *end job* is in the waiting phase but watches no dependency: the last runner to finish ends it.
//! Its edges are set to the current runners, so that a thread that waits for it helps with them.

use smallvec::SmallVec;

use crate::sched::{Id, Origin, Phase, Scheduler, Seat, State};
use crate::sync::{Mutex, Release, get_mut, lock};
use crate::{Job, Priority, SpawnError};

#[derive(Default)]
pub(super) struct Completion(Mutex<Lists>);

#[derive(Default)]
struct Lists {
    /// A runner adds its successor before it finishes, so this is empty only once every member has ended.
    runners: SmallVec<[Id; 8]>,
    end_jobs: Vec<Id>,
    has_failed: bool,
}

impl Lists {
    /// Sets the edges of each end job to the runners. A cancelled end job keeps its record until it is
    /// resolved, so each record is still that job's.
    fn update_edges(&self, scheduler: &Scheduler) {
        for id in &self.end_jobs {
            let record = &scheduler.records[id.index()];
            (0..).zip(&self.runners).for_each(|(position, &id)| record.set_edge(position, id));
            record.unchecked.store(self.runners.len() as u32, Release);
        }
    }

    fn phase(&self) -> Phase {
        if self.has_failed { Phase::Skipped } else { Phase::Ran }
    }
}

impl Completion {
    pub fn reset(&mut self) {
        get_mut(&mut self.0).has_failed = false;
    }

    /// Adds a runner that is about to be spawned.
    pub fn add_runner(&self, scheduler: &Scheduler, runner: Id) {
        let mut lists = lock(&self.0);
        lists.runners.push(runner);
        lists.update_edges(scheduler);
    }

    /// Removes a runner that is finishing, which `has_failed` if one of its members did not run to its end.
    pub fn remove_runner(&self, seat: &Seat<'_>, runner: Id, has_failed: bool) {
        let mut lists = lock(&self.0);
        lists.runners.retain(|id| *id != runner);
        lists.has_failed |= has_failed;
        lists.update_edges(seat.scheduler);
        if lists.runners.is_empty() {
            let (end_jobs, end) = (std::mem::take(&mut lists.end_jobs), lists.phase());
            drop(lists);
            end_jobs.into_iter().for_each(|id| seat.resolve(id, end));
        }
    }

    /// A new job that ends when the submitted batch has.
    pub fn job(&self, seat: &Seat<'_>, name: &'static str) -> Result<Job<()>, SpawnError> {
        let id = seat.allocate()?;
        let record = &seat.scheduler.records[id.index()];
        record.open(id, name);
        seat.count(Phase::Waiting, 1);
        record.seal(State::new(id, Priority::Normal as usize, State::OWNED), Origin::default(), 0);
        // SAFETY: it was just marked as owned, and a `()` needs no payload.
        let job = unsafe { Job::new(seat, id, record) };
        let mut lists = lock(&self.0);
        if lists.runners.is_empty() {
            let end = lists.phase();
            drop(lists);
            seat.resolve(id, end);
        } else {
            lists.end_jobs.push(id);
            lists.update_edges(seat.scheduler);
        }
        Ok(job)
    }
}
