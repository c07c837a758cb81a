//! One job's entry in the pool's table.

use super::payload::Payload;
use super::{GroupKey, Id, Origin, State};
use crate::store::Words;
use crate::sync::{
    AcqRel, Acquire, AtomicPtr, AtomicU32, AtomicU64, Relaxed, Release, UnsafeCell,
    prefetch_to_write,
};

const INLINE_EDGES: usize = 2;

/// All but the payload is atomic, so a thread with a stale id may read it and then find that out.
///
/// To run a job with up to two edges and a closure of two words, a worker needs only the first cache line.
#[derive(Default)]
#[repr(C, align(128))]
pub(crate) struct Record {
    pub state: AtomicU64,
    /// The next link in the list of watchers that this job is on.
    pub next: AtomicU32,
    /// How many edges are not yet known to have ended; the job watches the last of them.
    pub unchecked: AtomicU32,
    edges: [AtomicU64; INLINE_EDGES],
    payload: UnsafeCell<Payload>,
    more_edges: Words,
    /// [`OWN_HOLD`](Self::OWN_HOLD) for the job and one for each edge to it. Counted down only if the job
    /// fails: a record that ran is reused at once, and an edge that finds it reused knows that it ran.
    pub holds: AtomicU32,
    name_len: AtomicU32,
    name: AtomicPtr<u8>,
    origin: AtomicU64,
    group: AtomicU64,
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
    /// The handle counts most edges itself, and adds them to `holds` only when it is dropped. An edge may
    /// let go before that, so the job's own hold is larger than any such count.
    pub const OWN_HOLD: u32 = 1 << 31;
    /// The most edges from a job, and to a job from the thread that spawned it or from all others.
    pub const MAX_EDGES: u32 = (1 << 30) - 1;

    /// Starts the generation of `id`, which the caller took from a free list.
    #[inline]
    pub fn open(&self, id: Id, name: &'static str) {
        self.unchecked.store(0, Relaxed);
        // Release: an edge that finds the record reused must see what the old job wrote.
        self.state.store(State::new(id, State::DRAFT, 0).0, Release);
        // Release: whoever reads a part of the new name then sees the new generation.
        self.name.store(name.as_ptr().cast_mut(), Release);
        self.name_len.store(u32::try_from(name.len()).unwrap_or(0), Release);
        self.holds.store(Self::OWN_HOLD, Relaxed);
    }

    /// Gives a built job its state, its origin and its number of edges.
    #[inline]
    pub fn seal(&self, state: State, origin: Origin, edges: u32) {
        // Release: whoever reads them with an old id then sees the new generation.
        self.origin.store(origin.parent_and_flags, Release);
        self.group.store(origin.group.0, Release);
        self.unchecked.store(edges, Release);
        self.state.store(state.0, Release);
    }

    #[inline]
    pub fn state(&self) -> State {
        State(self.state.load(Acquire))
    }

    /// The job's origin, or with a stale id whatever is there.
    #[inline]
    pub fn origin(&self) -> Origin {
        Origin {
            parent_and_flags: self.origin.load(Acquire),
            group: GroupKey(self.group.load(Acquire)),
        }
    }

    /// The dependencies that are not yet known to have ended, or with a stale id whatever is there.
    pub fn unchecked_edges(&self) -> impl DoubleEndedIterator<Item = Id> {
        (0..self.unchecked.load(Acquire) & !Self::DOOMED).filter_map(|position| self.edge(position))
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

    /// Starts to fetch the cache line that running the job needs.
    #[inline]
    pub fn prefetch(&self) {
        prefetch_to_write::<0, _>(self);
    }

    /// Starts to fetch the other line, which building a job needs as well.
    #[inline]
    pub fn prefetch_rest(&self) {
        prefetch_to_write::<64, _>(self);
    }

    /// # Safety
    /// The job has ended and left an `R`, which is still there, and the caller borrows its handle for `'a`.
    pub unsafe fn result<'a, R>(&self) -> &'a R {
        // SAFETY: nothing changes the payload of an ended job while its handle is borrowed.
        self.payload.with(|payload| unsafe { (*payload).peek() })
    }

    /// # Safety
    /// The caller is building the job, has claimed it, or is the last to let go of it; or it has
    /// ended and the caller has its handle exclusively.
    #[inline]
    pub unsafe fn payload<R>(&self, f: impl FnOnce(&mut Payload) -> R) -> R {
        // SAFETY: in each of those cases no other thread may reach the payload.
        self.payload.with_mut(|payload| f(unsafe { &mut *payload }))
    }
}
