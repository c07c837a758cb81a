//! A job's life: watching its dependencies, being claimed, running and ending.
//!
//! A job lists its dependencies and *watches* one at a time, the last that has not ended. Whoever
//! ends that one moves the watch on, or finds the job ready. So an edge costs a load, not a count.

use super::{Id, Phase, Record, Scheduler, Seat, Signal, State};
use crate::observe::is_observed;
use crate::sync::{AcqRel, Acquire, Relaxed};
use crate::{Context, Priority};

/// Jobs that will not run go here, so that what they hold is soon let go.
const URGENT: usize = Priority::Highest as usize;

/// A job that this thread has moved to `Running`, and must end.
#[must_use]
pub(crate) struct Claim<'a> {
    pub id: Id,
    pub record: &'a Record,
    pub cancelled: bool,
}

impl Scheduler {
    #[inline]
    pub fn has_ended(&self, id: Id) -> bool {
        self.records[id.index()].state().is_past(id)
    }

    /// Claims the job `id` if it is ready and `allowed`.
    #[inline]
    pub fn claim(&self, id: Id, allowed: impl Fn(State) -> bool) -> Option<Claim<'_>> {
        let record = &self.records[id.index()];
        let free =
            |state: State| state.is_of(id) && state.phase() == Phase::Ready && allowed(state);
        let before = record.update(|state| free(state).then(|| state.with_phase(Phase::Running)));
        Some(Claim { id, record, cancelled: before.ok()?.has(State::CANCELLED) })
    }

    /// Uses up an entry taken from a queue of `band`: claims its job, unless that has started or
    /// has moved to another band.
    #[inline]
    pub fn redeem(&self, id: Id, band: usize) -> Option<Claim<'_>> {
        let record = &self.records[id.index()];
        record.prefetch_payload();
        let before = record.update(|state| {
            (state.is_of(id) && state.phase() == Phase::Ready).then(|| match state.band() == band {
                true => state.with_phase(Phase::Running),
                false => state.without(State::queued(band)),
            })
        });
        let before = before.ok().filter(|state| state.band() == band)?;
        Some(Claim { id, record, cancelled: before.has(State::CANCELLED) })
    }
}

impl<'a> Seat<'a> {
    /// Puts a waiting job on the list of its last unended dependency, or says that it has none.
    /// The caller built the job, or took it from the list that it was on.
    #[inline]
    pub fn settle(self, index: u32, record: &Record) -> bool {
        let unchecked = record.unchecked.load(Relaxed);
        let mut doomed = unchecked & Record::DOOMED;
        for position in (0..unchecked & !Record::DOOMED).rev() {
            let id = record.edge(position).expect("a job has as many edges as it counts");
            let dependency = &self.scheduler.records[id.index()];
            let watch = dependency.update(|state| {
                (!state.is_past(id)).then(|| {
                    record.unchecked.store((position + 1) | doomed, Relaxed);
                    record.next.store(state.watchers(), Relaxed);
                    state.with_watcher(index)
                })
            });
            match watch {
                Ok(_) => return false,
                Err(state) if state.is_of(id) && state.phase() != Phase::Ran => {
                    doomed = Record::DOOMED;
                    self.release_hold(id, dependency);
                }
                Err(_) => {}
            }
        }
        record.unchecked.store(doomed, Relaxed);
        true
    }

    /// Makes a settled job ready, and gives its id and band for the caller to queue. If `run_now`
    /// accepts the band, the job is claimed instead.
    #[inline]
    pub fn promote(
        self,
        index: u32,
        record: &'a Record,
        run_now: impl Fn(usize) -> bool,
    ) -> Result<Claim<'a>, (Id, usize)> {
        let doomed = record.unchecked.load(Relaxed) == Record::DOOMED;
        let mut after = State(0);
        _ = record.update(|state| {
            let band = if doomed { URGENT } else { state.band() };
            after = match run_now(band) {
                true => state.with_phase(Phase::Running),
                false => state.ready_in(band),
            };
            Some(after)
        });
        let id = after.id(index);
        match after.phase() {
            Phase::Running => Ok(Claim { id, record, cancelled: after.has(State::CANCELLED) }),
            _ => {
                if after.has(State::AWAITED) {
                    self.scheduler.wake_waiters();
                }
                Err((id, after.band()))
            }
        }
    }

    /// Sends a newly built job on its way, from the waiting `state`.
    #[inline]
    pub fn launch(self, index: u32, record: &'a Record, state: State, edges: u32) {
        self.count(Phase::Waiting, 1);
        if edges == 0 {
            record.seal(state.ready_in(state.band()), 0);
            return self.enqueue(state.band(), &[state.id(index).0]);
        }
        record.seal(state, edges);
        if self.settle(index, record)
            && let Err((id, band)) = self.promote(index, record, |_| false)
        {
            self.enqueue(band, &[id.0]);
        }
    }

    /// Ends a claimed job as `end`, and queues the dependents that this makes ready. With `go_on`, the
    /// first of them that nothing outranks is claimed and returned instead.
    #[inline]
    pub fn end(self, job: Claim<'a>, end: Phase, go_on: bool) -> Option<Claim<'a>> {
        let Scheduler { records, signal, .. } = self.scheduler;
        self.count(end, 1);
        // Release publishes the job's work; Acquire shows its watchers. No more can join them.
        let before = State(job.record.state.fetch_add(State::step_to(end), AcqRel));
        let is_unwanted = !before.has(State::OWNED);
        // SAFETY: the job has no handle, so this thread is the last to let go of it.
        let must_drop = is_unwanted && unsafe { job.record.payload(|it| it.needs_clearing()) };
        if is_unwanted && !must_drop {
            self.release(job.id, job.record, end);
        }
        if before.has(State::AWAITED) {
            self.scheduler.wake_waiters();
        }

        // Watchers join at the front, so the list is reversed to serve them in order.
        let (mut rest, mut link) = (before.watchers(), 0);
        while rest != 0 {
            let next = &records[rest - 1].next;
            let after = next.load(Relaxed);
            next.store(link, Relaxed);
            (link, rest) = (rest, after);
        }
        let mut successor = None;
        while link != 0 {
            let (index, record) = (link - 1, &records[link - 1]);
            link = record.next.load(Relaxed);
            if self.settle(index, record) {
                let free = go_on && !must_drop && successor.is_none();
                let run_now = |band| free && !Signal::outranks(signal.flags(), band);
                match self.promote(index, record, run_now) {
                    Ok(claim) => successor = Some(claim),
                    Err((id, band)) => self.enqueue(band, &[id.0]),
                }
            }
        }
        // Last, and with no job claimed: a destructor may take long, or wait for a dependent.
        if must_drop {
            self.release(job.id, job.record, end);
        }
        successor
    }

    /// Lets go of a job that has ended and has no handle.
    #[inline]
    pub fn release(self, id: Id, record: &Record, end: Phase) {
        // SAFETY: ending and disowning change one word, and only the second to do so gets here.
        unsafe { record.payload(|payload| payload.clear()) };
        if end == Phase::Ran { self.free(id) } else { self.release_hold(id, record) }
    }

    #[inline]
    fn release_hold(self, id: Id, record: &Record) {
        if record.holds.load(Acquire) == 1 || record.holds.fetch_sub(1, AcqRel) == 1 {
            self.free(id);
        }
    }

    /// Moves a job that has not started to `band` and sets `flags`. Says whether it was in time.
    fn divert(self, id: Id, band: usize, flags: u64) -> bool {
        let needs_entry =
            |state: State| state.phase() == Phase::Ready && !state.has(State::queued(band));
        let before = self.scheduler.records[id.index()].update(|state| {
            let open =
                state.is_of(id) && state.phase() < Phase::Running && !state.has(State::CANCELLED);
            let entry = if needs_entry(state) { State::queued(band) } else { 0 };
            (open && (flags != 0 || state.band() != State::PROMISED))
                .then(|| state.with_band(band).with(flags | entry))
        });
        if before.is_ok_and(needs_entry) {
            self.enqueue(band, &[id.0]);
        }
        // A cancelled job has its outcome now, however long it takes to end.
        let is_awaited =
            |state: State| state.phase() == Phase::Waiting || state.has(State::AWAITED);
        if flags != 0 && before.is_ok_and(is_awaited) {
            self.scheduler.wake_waiters();
        }
        before.is_ok()
    }

    pub fn cancel(self, id: Id) -> bool {
        self.divert(id, URGENT, State::CANCELLED)
    }

    pub fn set_priority(self, id: Id, priority: Priority) -> bool {
        self.divert(id, priority as usize, 0)
    }
}

impl<'a> Context<'a> {
    /// Runs a claimed job and, if this thread is free to, goes straight on to a dependent.
    #[inline]
    pub(crate) fn run(&self, first: Claim<'a>) {
        let mut next = Some(first);
        while let Some(job) = next {
            let end = self.perform(&job);
            next = self.seat.end(job, end, self.is_free);
        }
    }

    #[inline]
    fn perform(&self, job: &Claim<'_>) -> Phase {
        let flags = self.seat.scheduler.signal.flags();
        let doomed = job.record.unchecked.load(Relaxed) == Record::DOOMED;
        if job.cancelled || doomed || flags & Signal::CLOSED != 0 {
            // SAFETY: this thread has claimed the job.
            unsafe { job.record.payload(|payload| payload.clear()) };
            return if doomed && !job.cancelled { Phase::Skipped } else { Phase::Cancelled };
        }
        // SAFETY: this thread has claimed the job.
        let run = || unsafe { job.record.payload(|payload| payload.run(self)) };
        if !is_observed(flags) {
            return run();
        }
        self.seat.observe(flags, job.record.name(job.id).unwrap_or_default(), run)
    }
}
