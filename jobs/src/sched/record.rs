//! One job's entry in the pool's table.

use super::payload::Payload;
use super::{Id, State};
use crate::store::Words;
use crate::sync::{
    AcqRel, Acquire, AtomicPtr, AtomicU32, AtomicU64, Relaxed, Release, UnsafeCell, prefetch,
};

const INLINE_EDGES: usize = 2;

/// All but the payload is atomic, so a thread with a stale id may read it and then find that out.
#[derive(Default)]
#[repr(C, align(64))]
pub(crate) struct Record {
    pub state: AtomicU64,
    /// The next link in the list of watchers that this job is on.
    pub next: AtomicU32,
    /// One for the job and one for each edge to it. Counted down only if the job fails: a record
    /// that ran is reused at once, and an edge that finds it reused knows that it ran.
    pub holds: AtomicU32,
    /// How many edges are not yet known to have ended; the job watches the last of them.
    pub unchecked: AtomicU32,
    pub edge_count: AtomicU32,
    name_len: AtomicU32,
    name: AtomicPtr<u8>,
    edges: [AtomicU64; INLINE_EDGES],
    more_edges: Words,
    payload: UnsafeCell<Payload>,
}

#[cfg(all(not(test), target_pointer_width = "64"))]
const _: () = assert!(size_of::<Record>() == 128);

// SAFETY: a payload holds only `Send` values, and the state word gives it to one thread at a time.
unsafe impl Send for Record {}
// SAFETY: as above.
unsafe impl Sync for Record {}

impl Record {
    /// In `unchecked`: a dependency failed.
    pub const DOOMED: u32 = 1 << 31;

    /// Starts the generation of `id`, which the caller took from a free list.
    #[inline]
    pub fn open(&self, id: Id, name: &'static str) {
        // Release: an edge that finds the record reused must see what the old job wrote.
        self.state.store(State::new(id, State::DRAFT, 0).0, Release);
        // Release: whoever reads a part of the new name then sees the new generation.
        self.name.store(name.as_ptr().cast_mut(), Release);
        self.name_len.store(u32::try_from(name.len()).unwrap_or(0), Release);
        self.holds.store(1, Relaxed);
    }

    /// Gives a built job its state and its number of edges.
    #[inline]
    pub fn seal(&self, state: State, edges: u32) {
        self.edge_count.store(edges, Release);
        self.unchecked.store(edges, Relaxed);
        self.state.store(state.0, Release);
    }

    #[inline]
    pub fn state(&self) -> State {
        State(self.state.load(Acquire))
    }

    /// Applies `change` atomically, unless it declines. Gives the state before.
    #[inline]
    pub fn update(&self, mut change: impl FnMut(State) -> Option<State>) -> Result<State, State> {
        let change = |word| change(State(word)).map(|state| state.0);
        self.state.fetch_update(AcqRel, Acquire, change).map(State).map_err(State)
    }

    /// The name of the job `id`, which has been spawned, unless its record is reused.
    pub fn name(&self, id: Id) -> Option<&'static str> {
        let (start, len) = (self.name.load(Acquire), self.name_len.load(Acquire));
        // SAFETY: the generation has not moved on, so both parts are from the same `&'static str`.
        self.state().is_of(id).then(|| unsafe {
            str::from_utf8_unchecked(std::slice::from_raw_parts(start, len as usize))
        })
    }

    /// The dependency at `position`, or with a stale id whatever is there.
    #[inline]
    pub fn edge(&self, position: u32) -> Option<Id> {
        let position = position as usize;
        let cell = self.edges.get(position);
        let cell = cell.or_else(|| self.more_edges.get().get(position - INLINE_EDGES));
        cell.map(|cell| Id(cell.load(Acquire)))
    }

    /// For the thread that builds the job, which fills positions in order.
    #[inline]
    pub fn set_edge(&self, position: u32, dependency: Id) {
        let cell = self.edges.get(position as usize).unwrap_or_else(|| {
            let position = position as usize - INLINE_EDGES;
            let more = &self.more_edges;
            more.get().get(position).unwrap_or_else(|| &more.grow(26)[position])
        });
        // Release: whoever reads a later job's edge then sees that the generation has moved on.
        cell.store(dependency.0, Release);
    }

    /// The payload has a cache line of its own, which can travel alongside the state's.
    #[inline]
    pub fn prefetch_payload(&self) {
        prefetch(std::slice::from_ref(&self.payload), 0);
    }

    #[inline]
    pub fn prefetch(&self) {
        prefetch(std::slice::from_ref(&self.state), 0);
        self.prefetch_payload();
    }

    /// # Safety
    /// The caller is building the job, has claimed it, or is the last to let go of it; or it has
    /// ended and the caller has its handle exclusively.
    #[inline]
    pub unsafe fn payload<R>(&self, f: impl FnOnce(&mut Payload) -> R) -> R {
        // SAFETY: in each of those cases no other thread may reach the payload.
        self.payload.with_mut(|payload| f(unsafe { &mut *payload }))
    }

    /// # Safety
    /// The job has panicked, and the caller borrows its handle.
    pub unsafe fn message(&self) -> std::sync::Arc<str> {
        // SAFETY: nothing changes the payload of an ended job while its handle is borrowed.
        self.payload.with(|payload| unsafe { (*payload).message() })
    }
}
