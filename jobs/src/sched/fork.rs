//! A closure that stays on its caller's stack, and becomes a job only if another thread takes it.
//!
//! The caller offers the fork in its lane's deque, and later takes it back or learns that it was stolen.
//! A thief gives it a record and writes that job's id into the fork. From there on the caller waits for
//! it as for any job.

use std::mem::{ManuallyDrop, replace};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr;

use super::graph::Claim;
use super::{Id, Lane, Origin, Phase, Seat, State, Waiter, message_of};
use crate::store::Deque;
use crate::sync::{Acquire, AtomicU64, NoUnwinding, Release, UnsafeCell, thread};
use crate::{Context, Priority, SpawnError, stack};

#[repr(C)]
pub(crate) struct Fork<F, R> {
    header: Header,
    /// Its owner always takes what is here, so there is nothing to drop.
    stage: UnsafeCell<ManuallyDrop<Stage<F, R>>>,
}

/// The part of a fork that is the same for every closure.
struct Header {
    run: unsafe fn(*const Header, &Context<'_>),
    /// The id of the job that a thief made of it, or 0.
    job: AtomicU64,
}

enum Stage<F, R> {
    Pending(F),
    Taken,
    Done(std::thread::Result<R>),
}

impl<F: FnOnce(&Context<'_>) -> R + Send, R: Send> Fork<F, R> {
    #[inline]
    pub fn new(work: F) -> Self {
        let header = Header { run: Self::run_as_job, job: AtomicU64::new(0) };
        Self { header, stage: UnsafeCell::new(ManuallyDrop::new(Stage::Pending(work))) }
    }

    /// # Safety
    /// No other thread can reach the fork.
    #[inline]
    unsafe fn replace(&self, stage: Stage<F, R>) -> Stage<F, R> {
        // SAFETY: the caller's promise is the same.
        self.stage.with_mut(|cell| unsafe { replace(&mut **cell, stage) })
    }

    /// # Safety
    /// `header` is that of a fork of this type, which the calling job alone can reach.
    unsafe fn run_as_job(header: *const Header, context: &Context<'_>) {
        // SAFETY: the header comes first, and the pointer was made from the whole fork.
        let fork = unsafe { &*header.cast::<Self>() };
        // SAFETY: the caller's promise is the same, here and below.
        let Stage::Pending(work) = (unsafe { fork.replace(Stage::Taken) }) else { return };
        let result = catch_unwind(AssertUnwindSafe(|| work(context)));
        let message = result.as_ref().err().map(|panic| message_of(&**panic).to_string());
        // SAFETY: as above.
        unsafe { fork.replace(Stage::Done(result)) };
        // The owner gets the panic itself. This one only makes the job count as panicked.
        if let Some(message) = message {
            resume_unwind(Box::new(message));
        }
    }

    /// Offers the fork while `meanwhile` runs, which must not unwind. On return it has been taken back,
    /// or its job has ended.
    #[inline]
    pub fn offer_during<T>(&self, context: &Context<'_>, meanwhile: impl FnOnce() -> T) -> T {
        let (seat, address) = (&context.seat, ptr::from_ref(self).expose_provenance());
        let band = seat.lane.own.band.get() as usize;
        let forks: &Deque = &seat.lane.forks[band];
        let position =
            forks.push([address as u64, seat.lane.own.running.get().map_or(0, |parent| parent.0)]);
        let guard = NoUnwinding;
        // With no fence: a worker that misses this fork leaves it to its owner.
        seat.scheduler.signal.notify(band, seat.lane.bit());
        let result = meanwhile();
        match forks.pop() {
            None => self.header.wait_for_thief(context),
            // Otherwise this fork is still on offer, and its memory is about to go. The guard aborts.
            Some(taken) => assert!(taken == position, "coroutines ended their joins out of order"),
        }
        guard.disarm();
        result
    }

    /// Gives the result, after running the closure unless a job did. A job's panic carries on here.
    #[inline]
    pub fn finish(&self, context: &Context<'_>) -> R {
        // SAFETY: it is not `Sync`, and `offer_during` returns only when no other thread has it.
        match unsafe { self.replace(Stage::Taken) } {
            Stage::Pending(work) => work(context),
            Stage::Done(result) => result.unwrap_or_else(|panic| resume_unwind(panic)),
            Stage::Taken => unreachable!("a fork is finished once"),
        }
    }

    /// Runs the closure on this thread, as a job of its own.
    pub fn run_here(
        self,
        context: &Context<'_>,
        name: &'static str,
        priority: Priority,
    ) -> Result<R, SpawnError> {
        let seat = &context.seat;
        let id = seat.allocate();
        if let Ok(id) = id {
            let origin = Origin::default().joined_by(seat.lane.own.running.get());
            let header = ptr::from_ref(&self).cast();
            // SAFETY: the job has ended before this function goes on.
            let job = unsafe { seat.adopt(id, header, name, origin, priority as usize) };
            stack::with_room_if_possible(|| context.run_nested(job));
        }
        // SAFETY: no job has the fork now.
        match unsafe { self.replace(Stage::Taken) } {
            Stage::Done(result) => Ok(result.unwrap_or_else(|panic| resume_unwind(panic))),
            _ => Err(id.err().unwrap_or(SpawnError::Closed)),
        }
    }
}

impl Header {
    #[cold]
    fn wait_for_thief(&self, context: &Context<'_>) {
        loop {
            // Acquire: the job's record is then seen as opened.
            match self.job.load(Acquire) {
                0 => thread::yield_now(),
                id => return Waiter::for_fork(context.spawner()).wait_for_job(Id(id)),
            }
        }
    }
}

impl<'a> Seat<'a> {
    /// Whether a thief would find a fork of this thread, at the priority of its job.
    #[inline]
    pub fn has_a_fork_on_offer(&self) -> bool {
        self.lane.forks[self.lane.own.band.get() as usize].len() > 0
    }

    /// Steals the oldest fork of `lane` in `band`, if it is `allowed` and the table has a record for it.
    #[inline]
    pub(super) fn steal_fork(
        &self,
        lane: &Lane,
        band: usize,
        allowed: impl FnOnce(Origin) -> bool,
    ) -> Option<Claim<'a>> {
        let (position, [address, parent]) = lane.forks[band].peek()?;
        let origin = Some(Origin::default().joined_by(Some(Id(parent))))
            .filter(|&origin| allowed(origin))?;
        let id = self.allocate().ok()?;
        if !lane.forks[band].steal(position) {
            self.give_back(id);
            return None;
        }
        let name = origin.parent().and_then(|id| self.scheduler.records[id.index()].name(id));
        let header = ptr::with_exposed_provenance::<Header>(address as usize);
        // SAFETY: the owner of a stolen fork waits for this id, and then for its job to end.
        unsafe {
            let job = self.adopt(id, header, name.unwrap_or("join"), origin, band);
            (*header).job.store(id.0, Release);
            Some(job)
        }
    }

    /// Makes a running job of a fork, in the free record `id`.
    ///
    /// # Safety
    /// `header` points to a whole fork, which stays in place and is left alone until the job has ended.
    unsafe fn adopt(
        &self,
        id: Id,
        header: *const Header,
        name: &'static str,
        origin: Origin,
        band: usize,
    ) -> Claim<'a> {
        let (record, address) = (&self.scheduler.records[id.index()], header.expose_provenance());
        record.open(id, name);
        let body = move |context: &Context<'_>| {
            let header = ptr::with_exposed_provenance::<Header>(address);
            // SAFETY: by the caller's promise; a fork's closure and result are `Send`.
            unsafe { ((*header).run)(header, context) };
            Some(())
        };
        // SAFETY: this thread is building the job, and the fork outlives it.
        unsafe { record.payload(|payload| payload.put_body(body)) };
        self.count(Phase::Waiting, 1);
        let state = State::new(id, band, 0).with_phase(Phase::Running);
        record.seal(state, origin, 0);
        Claim { id, record, state }
    }
}
