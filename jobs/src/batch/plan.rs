//! A batch's graph, in three flat arrays.
//!
//! Members watch their dependencies as other jobs do. But a plan is freed whole and a member has no
//! handle, so there is no generation, no hold and no claim, and building takes no atomic step.

use std::collections::HashMap;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::Member;
use super::crew::Crew;
use crate::sched::{Body, Phase, drop_quietly};
use crate::sync::{AcqRel, Acquire, AtomicU32, Mutex, Relaxed, get_mut, lock, prefetch};
use crate::{Context, Outcome, Priority, SpawnError};

/// The most members, edges and words of closures that a plan can have.
const LIMIT: usize = (1 << 31) - 1;
/// In a node's word: the member has ended, and the rest says how.
const ENDED: u32 = 1 << 31;
/// In a node's cursor: a dependency failed.
const DOOMED: u32 = 1 << 31;
/// Lies before each member's edges.
const NO_MORE: u32 = u32::MAX;

/// Members are mostly readied in order but their edges are read backwards, which a processor does
/// not foresee; so the edges this far on are fetched early.
const AHEAD: usize = 128;

#[derive(Default)]
pub(crate) struct Plan {
    nodes: Vec<Node>,
    edges: Vec<u32>,
    /// How many of `edges` are those of members that were added, with a `NO_MORE` after them.
    kept_edges: usize,
    /// The members that have no edges.
    roots: Vec<u64>,
    /// Each member's [`Header`] and closure, unaligned.
    closures: Vec<MaybeUninit<u64>>,
    /// A [`Member`] is this plus its index. No other plan's members are near.
    base: u64,
    /// From then on the crew consumes the closures.
    is_sealed: bool,
    messages: Mutex<HashMap<u32, Arc<str>>>,
    /// The slot maps that members name, kept until all have ended.
    pub(super) maps: Mutex<Vec<Arc<dyn Send + Sync>>>,
    pub(super) name: &'static str,
    pub(super) priority: Priority,
    /// The group's count when the batch was submitted.
    pub(super) cancellations: u32,
    pub(super) crew: Crew,
}

/// A link is an index plus one, or 0 for none.
struct Node {
    /// The first link of the list of watchers, until the member has ended.
    word: AtomicU32,
    next: AtomicU32,
    /// The position in `edges` of the next dependency to look at; they are taken backwards.
    cursor: AtomicU32,
    closure: u32,
}

#[repr(C)]
struct Header {
    /// Takes the closure that follows, and runs it given a context.
    consume: unsafe fn(*const Header, Option<&Context<'_>>) -> Phase,
    name: &'static str,
}

#[repr(C)]
struct Entry<F>(Header, F);

impl Plan {
    /// Empties a plan whose members have all ended, and keeps its memory.
    pub(super) fn reset(&mut self, name: &'static str, threads: usize) {
        self.nodes.clear();
        self.edges.clear();
        self.edges.push(NO_MORE);
        self.kept_edges = 1;
        self.roots.clear();
        self.closures.clear();
        get_mut(&mut self.messages).clear();
        get_mut(&mut self.maps).clear();
        self.crew.reset(threads);
        self.base = crate::identity::fresh() << 32;
        (self.name, self.priority, self.is_sealed) = (name, Priority::Normal, false);
    }

    /// Queues the roots and has every other member watch, backwards so that each list is in order.
    pub(super) fn seal(&mut self, cancellations: u32) {
        self.crew.first_queue().push(&self.roots);
        let nodes = if self.roots.len() < self.nodes.len() { &self.nodes[..] } else { &[] };
        for (index, node) in nodes.iter().enumerate().rev() {
            if let Some(watched) = node.next.load(Relaxed).checked_sub(1) {
                let word = &nodes[watched as usize].word;
                node.next.store(word.load(Relaxed), Relaxed);
                word.store(index as u32 + 1, Relaxed);
            }
        }
        (self.is_sealed, self.cancellations) = (true, cancellations);
        self.crew.unended.store(self.len(), Relaxed);
    }

    #[inline]
    pub(super) fn len(&self) -> u32 {
        self.nodes.len() as u32
    }

    #[inline]
    pub(super) fn begin_edges(&mut self) {
        self.edges.truncate(self.kept_edges);
    }

    /// Gives one more than the highest index among `members`, which for a foreign one is huge.
    #[inline]
    pub(super) fn add_edges(&mut self, members: impl IntoIterator<Item = Member>) -> u64 {
        let (base, mut latest) = (self.base, 0);
        self.edges.extend(members.into_iter().map(|member| {
            latest = latest.max((member.0 ^ base) + 1);
            member.0 as u32
        }));
        latest
    }

    /// Adds a member with the edges that were added last. It watches the `latest` of them first, as
    /// members tend to end in order.
    ///
    /// # Safety
    /// What `body` borrows lives until the member has ended, or the unsealed plan is dropped.
    #[inline]
    pub(super) unsafe fn add<F: Body<()>>(
        &mut self,
        name: &'static str,
        latest: u64,
        body: F,
    ) -> Result<Member, SpawnError> {
        // Written before anything can fail, so that the closure goes from registers to its place.
        let body = ManuallyDrop::new(body);
        let (index, closure) = (self.len(), self.closures.len());
        let header = Header {
            consume: |header, context| {
                // SAFETY: this function is stored only in an entry for an `F`, and is called once.
                let Entry(_, body) = unsafe { header.cast::<Entry<F>>().read_unaligned() };
                context.map_or(Phase::Cancelled, |context| {
                    body(context).map_or(Phase::Rejected, |()| Phase::Ran)
                })
            },
            name,
        };
        let words = size_of::<Entry<F>>().div_ceil(size_of::<u64>());
        self.closures.reserve(words);
        let entry = self.closures.as_mut_ptr().wrapping_add(closure).cast::<Entry<F>>();
        // SAFETY: there is room for the entry.
        unsafe { entry.write_unaligned(Entry(header, ManuallyDrop::into_inner(body))) };
        if latest > index.into() || self.edges.len().max(closure) >= LIMIT {
            // SAFETY: the entry was just written, and is not kept.
            drop(unsafe { entry.read_unaligned() });
            return Err(if latest > index.into() {
                SpawnError::Foreign
            } else {
                SpawnError::TooLarge
            });
        }
        // SAFETY: there is room, and the words may hold anything.
        unsafe { self.closures.set_len(closure + words) };

        match (latest as u32).checked_sub(1) {
            None => self.roots.push(index.into()),
            // The watch stands for this edge.
            Some(watched) => _ = self.edges.pop_if(|last| *last == watched),
        }
        let cursor = AtomicU32::new(self.edges.len() as u32 - 1);
        if self.edges.len() > self.kept_edges {
            self.edges.push(NO_MORE);
            self.kept_edges = self.edges.len();
        }
        // Until `seal`, `next` links to the member that this one is to watch.
        let (word, next) = (AtomicU32::new(0), AtomicU32::new(latest as u32));
        self.nodes.push(Node { word, next, cursor, closure: closure as u32 });
        Ok(Member(self.base | u64::from(index)))
    }

    #[inline]
    pub(super) fn graph(&self) -> Graph<'_> {
        Graph { nodes: &self.nodes, edges: &self.edges, closures: &self.closures }
    }

    pub(super) fn keep_message(&self, index: u32, message: Arc<str>) {
        lock(&self.messages).insert(index, message);
    }

    pub(super) fn outcome(&self, member: Member) -> Option<Outcome> {
        let node = self.nodes.get(usize::try_from(member.0 ^ self.base).ok()?)?;
        let word = Some(node.word.load(Acquire)).filter(|word| word & ENDED != 0)?;
        Outcome::of(Phase::from_bits(word), || lock(&self.messages)[&(member.0 as u32)].clone())
    }
}

/// A plan's arrays as the crew uses them, small enough to stay in registers.
#[derive(Clone, Copy)]
pub(super) struct Graph<'a> {
    nodes: &'a [Node],
    edges: &'a [u32],
    closures: &'a [MaybeUninit<u64>],
}

impl Graph<'_> {
    #[inline]
    fn header(self, index: u32) -> (*const Header, Header) {
        let entry =
            self.closures[self.nodes[index as usize].closure as usize..].as_ptr().cast::<Header>();
        // SAFETY: `add` wrote a header there, which is plain data.
        (entry, unsafe { entry.read_unaligned() })
    }

    #[inline]
    pub(super) fn name_of(self, index: u32) -> &'static str {
        self.header(index).1.name
    }

    /// Runs a member's closure, given a context, or else drops it.
    ///
    /// # Safety
    /// This is done once for each member.
    #[inline]
    pub(super) unsafe fn consume(
        self,
        index: u32,
        context: Option<&Context<'_>>,
    ) -> std::thread::Result<Phase> {
        let (entry, header) = self.header(index);
        // SAFETY: the entry still holds its closure.
        catch_unwind(AssertUnwindSafe(|| unsafe { (header.consume)(entry, context) }))
    }

    #[inline]
    pub(super) fn is_doomed(self, index: u32) -> bool {
        self.nodes[index as usize].cursor.load(Relaxed) & DOOMED != 0
    }

    /// Ends a member, and shows `ready` each dependent that this makes ready.
    #[inline]
    pub(super) fn end(self, index: u32, end: Phase, mut ready: impl FnMut(u32)) {
        // Release publishes the member's work; Acquire shows its watchers.
        let mut link = self.nodes[index as usize].word.swap(ENDED | end as u32, AcqRel);
        while let Some(watcher) = link.checked_sub(1) {
            let node = &self.nodes[watcher as usize];
            link = node.next.load(Relaxed);
            if self.settle(watcher, node, end != Phase::Ran) {
                ready(watcher);
            }
        }
    }

    /// Moves a member's watch to its last unended dependency, or says that it has none.
    #[inline]
    fn settle(self, index: u32, node: &Node, watched_failed: bool) -> bool {
        let mut cursor = node.cursor.load(Relaxed) | if watched_failed { DOOMED } else { 0 };
        let position = |cursor| (cursor & !DOOMED) as usize;
        prefetch(self.edges, position(cursor) + AHEAD);
        prefetch(self.edges, position(cursor) + AHEAD + 16);
        while let Some(dependency) = self.nodes.get(self.edges[position(cursor)] as usize) {
            let word = dependency.word.load(Acquire);
            if word == ENDED | Phase::Ran as u32 {
                cursor -= 1;
            } else if word & ENDED != 0 {
                cursor = (cursor - 1) | DOOMED;
            } else {
                node.cursor.store(cursor - 1, Relaxed);
                node.next.store(word, Relaxed);
                if dependency.word.compare_exchange(word, index + 1, AcqRel, Relaxed).is_ok() {
                    return false;
                }
            }
        }
        if cursor & DOOMED != 0 {
            node.cursor.store(DOOMED, Relaxed);
        }
        true
    }
}

impl Drop for Plan {
    fn drop(&mut self) {
        for index in 0..if self.is_sealed { 0 } else { self.len() } {
            // SAFETY: without a crew, no closure has been consumed.
            _ = unsafe { self.graph().consume(index, None) }.map_err(drop_quietly);
        }
    }
}
