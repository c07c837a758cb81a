//! A job's life: watching its dependencies, being claimed, running and ending.
//!
//! A job lists its dependencies and *watches* one at a time, the last that has not ended. Whoever
//! ends that one moves the watch on, or finds the job ready. So an edge costs a load, not a count.

use super::wakers::wake_task;
use super::{Id, Key, Origin, Phase, Record, Scheduler, Seat, Signal, State};
use crate::observe::is_observed;
use crate::sync::{AcqRel, Acquire, Relaxed, Release, SeqCst, fence, fence_after_update};
use crate::{Context, Priority};

/// Jobs that will not run go here, so that what they hold is soon let go.
const URGENT: usize = Priority::Highest as usize;

/// A job that this thread has moved to `Running`, and must end.
#[must_use]
pub(crate) struct Claim<'a> {
    pub id: Id,
    pub record: &'a Record,
    /// Its band and flags when it was claimed.
    pub state: State,
}

impl Scheduler {
    #[inline]
    pub fn has_ended(&self, id: Id) -> bool {
        self.records[id.index()].state().is_past(id)
    }

    #[inline]
    pub fn is_ready(&self, id: Id) -> bool {
        let state = self.records.get(id.index()).map(Record::state);
        state.is_some_and(|state| state.is_of(id) && state.phase() == Phase::Ready)
    }

    /// Starts to fetch the record of `id`, which need not be any job's.
    #[inline]
    pub fn prefetch(&self, id: Id) {
        self.records.get(id.index()).inspect(|record| record.prefetch());
    }

    /// Claims the job `id` if it is ready and `allowed`.
    #[inline]
    pub fn claim(&self, id: Id, allowed: impl Fn(State) -> bool) -> Option<Claim<'_>> {
        let record = &self.records[id.index()];
        let free =
            |state: State| state.is_of(id) && state.phase() == Phase::Ready && allowed(state);
        let before = record.update(|state| free(state).then(|| state.with_phase(Phase::Running)));
        Some(Claim { id, record, state: before.ok()? })
    }

    /// Uses up an entry taken from a queue of `band`: claims its job, unless that has started or
    /// has moved to another band.
    #[inline]
    pub fn redeem(&self, id: Id, band: usize) -> Option<Claim<'_>> {
        let record = &self.records[id.index()];
        let before = record.update(|state| {
            (state.is_of(id) && state.phase() == Phase::Ready).then(|| match state.band() == band {
                true => state.with_phase(Phase::Running),
                false => state.without(State::queued(band)),
            })
        });
        let before = before.ok().filter(|state| state.band() == band)?;
        Some(Claim { id, record, state: before })
    }
}

impl<'a> Seat<'a> {
    /// Puts a waiting job on the list of its last unended dependency, or says that it has none.
    /// The caller built the job, or took it from the list that it was on.
    #[inline(always)]
    pub fn settle(&self, index: u32, record: &Record) -> bool {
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
                    self.release_hold(id, dependency, 1);
                }
                Err(_) => {}
            }
        }
        record.unchecked.store(doomed, Relaxed);
        true
    }

    /// Makes a settled job ready and queues it. If `run_now` accepts its band, it is claimed instead.
    #[inline]
    fn promote(
        &self,
        index: u32,
        record: &'a Record,
        run_now: impl Fn(usize) -> bool,
    ) -> Option<Claim<'a>> {
        let doomed = record.unchecked.load(Relaxed) == Record::DOOMED;
        let mut after = State(0);
        let before = record.update(|state| {
            let band = if doomed { URGENT } else { state.band() };
            after = match run_now(band) {
                true => state.with_phase(Phase::Running),
                false => state.ready_in(band),
            };
            (state.phase() == Phase::Waiting).then_some(after)
        });
        let id = after.id(index);
        if before.is_err() {
            self.release_cancelled(id, record);
        } else if after.phase() == Phase::Running {
            return Some(Claim { id, record, state: after });
        } else {
            if after.has(State::AWAITED) {
                self.scheduler.wake_threads(Key::Job(id));
            }
            self.dispatch(id, record, after.band());
        }
        None
    }

    #[inline]
    fn dispatch(&self, id: Id, record: &Record, band: usize) {
        match band < Priority::COUNT {
            true => self.enqueue_one(band, id),
            false => self.enqueue_pinned(id, record),
        }
    }

    /// Sends a newly built job on its way, from the waiting `state`. It calls `enrol` once the job can be
    /// claimed or cancelled, and fences after that.
    #[inline(always)]
    pub fn launch(
        &self,
        (id, record): (Id, &'a Record),
        state: State,
        origin: Origin,
        edges: u32,
        enrol: impl FnOnce(),
    ) {
        self.count(Phase::Waiting, 1);
        record.seal(if edges == 0 { state.ready_in(state.band()) } else { state }, origin, edges);
        enrol();
        if edges == 0 {
            return self.dispatch(id, record, state.band());
        }
        if self.settle(id.index(), record) {
            self.promote_new(id, record);
        } else {
            fence_after_update();
        }
    }

    /// Apart, as a dependency seldom ends or fails while its dependent is being built.
    #[cold]
    fn promote_new(&self, id: Id, record: &'a Record) {
        _ = self.promote(id.index(), record, |_| false);
        fence(SeqCst);
    }

    /// Ends a job that has no closure and no watch, but is waiting, unless it was cancelled.
    pub fn resolve(&self, id: Id, end: Phase) {
        let record = &self.scheduler.records[id.index()];
        if let Some(job) = self.promote(id.index(), record, |_| true) {
            _ = self.end(job, end, |_| false);
        }
    }

    /// Notes which job the thread is in, and that job's priority.
    #[inline]
    pub(super) fn resume(&self, (job, priority): (Option<Id>, Priority)) {
        self.lane.own.running.set(job);
        self.lane.own.band.set(priority);
    }

    /// Ends a claimed job as `end`, and queues the dependents that this makes ready. The first of them
    /// that `go_on` accepts and nothing outranks is claimed and returned instead.
    #[inline]
    pub fn end(
        &self,
        job: Claim<'a>,
        end: Phase,
        go_on: impl Fn(&Record) -> bool,
    ) -> Option<Claim<'a>> {
        let Scheduler { records, signal, .. } = self.scheduler;
        self.count(end, 1);
        // SAFETY: this thread has claimed the job.
        let has_result = unsafe { job.record.payload(|it| it.needs_clearing()) };
        // Release publishes the job's work; Acquire shows its watchers. No more can join them.
        let before = match has_result && job.record.origin().has(Origin::BORROWS) {
            true => end_borrowing(job.record, end),
            false => State(job.record.state.fetch_add(State::step_to(end), AcqRel)),
        };
        let is_unwanted = !before.has(State::OWNED);
        let must_drop = is_unwanted && has_result;
        if is_unwanted && !must_drop {
            self.release(job.id, job.record, end);
        }
        let task =
            before.has(State::AWAITED).then(|| self.scheduler.take_listeners(job.id)).flatten();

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
                let free = !must_drop && task.is_none() && successor.is_none() && go_on(record);
                let run_now = |band| {
                    free && band < Priority::COUNT && !Signal::outranks(signal.flags(), band)
                };
                successor = self.promote(index, record, run_now).or(successor);
            }
        }
        // Last, and with no job claimed: a waker or a destructor may take long, or wait for a dependent.
        task.into_iter().for_each(wake_task);
        if must_drop {
            self.release(job.id, job.record, end);
        }
        successor
    }

    /// Lets go of a job that has ended and has no handle.
    #[inline]
    pub fn release(&self, id: Id, record: &Record, end: Phase) {
        // SAFETY: ending and disowning change one word, and only the second to do so gets here.
        unsafe { record.payload(|payload| payload.clear()) };
        match end {
            Phase::Ran => self.free(id),
            Phase::Cancelled => self.release_cancelled(id, record),
            _ => self.release_hold(id, record, Record::OWN_HOLD),
        }
    }

    /// A job that was cancelled while it waited gets here twice: once it has ended and has no handle, and
    /// once its watch is over. The second lets go of the record.
    #[cold]
    fn release_cancelled(&self, id: Id, record: &Record) {
        let is_adrift = |state: State| state.has(State::CANCELLED) && state.has(State::ADRIFT);
        if record.update(|state| is_adrift(state).then(|| state.without(State::ADRIFT))).is_err() {
            self.release_hold(id, record, Record::OWN_HOLD);
        }
    }

    #[inline]
    pub fn release_hold(&self, id: Id, record: &Record, hold: u32) {
        if record.holds.load(Acquire) == hold || record.holds.fetch_sub(hold, AcqRel) == hold {
            self.free(id);
        }
    }

    /// Applies `change` to a job that has not started or been cancelled, and queues it if it is then
    /// ready in a band that has no entry for it. Gives the state before, if it was in time.
    fn divert(&self, id: Id, change: impl Fn(State) -> Option<State>) -> Option<State> {
        let mut entry = None;
        let before = self.scheduler.records[id.index()].update(|state| {
            let open =
                state.is_of(id) && state.phase() < Phase::Running && !state.has(State::CANCELLED);
            let after = change(state).filter(|_| open)?;
            entry = Some(after.band())
                .filter(|&band| after.phase() == Phase::Ready && !after.has(State::queued(band)));
            Some(after.with(entry.map_or(0, State::queued)))
        });
        let before = before.ok()?;
        entry.into_iter().for_each(|band| self.enqueue(band, &[id.0]));
        Some(before)
    }

    /// A waiting job becomes ready at once. It cannot leave its list of watchers, so it goes *adrift*:
    /// the watch moves on as ever, and only keeps the record.
    pub fn cancel(&self, id: Id) -> bool {
        let before = self.divert(id, |state| {
            let adrift = if state.phase() == Phase::Waiting { State::ADRIFT } else { 0 };
            let ready = state.with_phase(Phase::Ready).with_band(URGENT);
            Some(ready.without(State::ADRIFT).with(State::CANCELLED | adrift))
        });
        // Its waiters may be at one of its dependencies.
        if before.is_some_and(|state| state.phase() == Phase::Waiting) {
            // Release: a waiter that sees the count sees the job ready.
            self.scheduler.cuts.fetch_add(1, Release);
        }
        if before.is_some_and(|state| state.has(State::AWAITED)) {
            self.scheduler.take_listeners(id).into_iter().for_each(wake_task);
        }
        before.is_some()
    }

    pub fn set_priority(&self, id: Id, priority: Priority) -> bool {
        let is_queueable = |state: State| state.band() < Priority::COUNT;
        self.divert(id, |state| is_queueable(state).then(|| state.with_band(priority as usize)))
            .is_some()
    }
}

/// Ends a job whose result may borrow. If it has no handle the result is dropped first, as its scope may
/// return as soon as it has ended. Gives the state before.
#[cold]
fn end_borrowing(record: &Record, end: Phase) -> State {
    let step = State::step_to(end);
    record.update(|state| state.has(State::OWNED).then(|| State(state.0 + step))).unwrap_or_else(
        |_| {
            // SAFETY: this thread has claimed the job.
            unsafe { record.payload(|payload| payload.clear()) };
            State(record.state.fetch_add(step, AcqRel))
        },
    )
}

impl<'a> Context<'a> {
    /// Runs a claimed job and, if this thread is free to, goes straight on to a dependent.
    #[inline]
    pub(crate) fn run(&self, first: Claim<'a>) {
        let mut next = Some(first);
        while let Some(job) = next {
            let end = self.perform(&job);
            next = self
                .seat
                .end(job, end, |next| self.is_free || next.origin().is_in(self.goes_on_within));
        }
    }

    /// Runs a claimed job in the middle of something else.
    #[inline]
    pub(crate) fn run_nested(&self, job: Claim<'a>) {
        let own = &self.seat.lane.own;
        let outer = (own.running.get(), own.band.get());
        self.run(job);
        self.seat.resume(outer);
        self.spawner().drain_if_closed();
    }

    #[inline]
    fn perform(&self, job: &Claim<'_>) -> Phase {
        let flags = self.seat.scheduler.signal.flags();
        let doomed = job.record.unchecked.load(Relaxed) == Record::DOOMED;
        let cancelled = job.state.has(State::CANCELLED);
        let priority = Priority::ALL.get(job.state.band()).copied().unwrap_or_default();
        self.seat.resume((Some(job.id), priority));
        if cancelled || doomed || flags & Signal::CLOSED != 0 {
            // SAFETY: this thread has claimed the job.
            unsafe { job.record.payload(|payload| payload.clear()) };
            return if doomed && !cancelled { Phase::Skipped } else { Phase::Cancelled };
        }
        // SAFETY: this thread has claimed the job.
        let run = || unsafe { job.record.payload(|payload| payload.run(self)) };
        if !is_observed(flags) {
            return run();
        }
        self.seat.observe(flags, job.record.name(job.id).unwrap_or_default(), run)
    }
}
