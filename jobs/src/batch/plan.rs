//! A batch's graph, in three flat arrays.
//!
//! Members watch their dependencies as other jobs do. But a plan is freed whole and a member has no
//! handle, so there is no generation, no hold and no claim, and building takes no atomic step.

use std::collections::HashMap;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::Member;
use super::crew::Crew;
use crate::sched::{Body, Phase, drop_quietly};
use crate::sync::{AcqRel, Acquire, AtomicU32, Mutex, Relaxed, lock};
use crate::{Context, Outcome, Priority, SpawnError};

/// The most members, edges and words of closures that a plan can have.
const LIMIT: usize = (1 << 31) - 1;
/// In a node's word: the member has ended, and the rest says how.
const ENDED: u32 = 1 << 31;
/// In a node's cursor: a dependency failed.
const DOOMED: u32 = 1 << 31;
/// Lies before each member's edges.
const NO_MORE: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct Plan {
    nodes: Vec<Node>,
    edges: Vec<u32>,
    /// Each member's [`Header`] and closure, unaligned.
    closures: Vec<MaybeUninit<u64>>,
    tag: u32,
    /// From then on the crew consumes the closures.
    is_sealed: bool,
    messages: Mutex<HashMap<u32, Arc<str>>>,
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
    /// The position in `edges` of the dependency that the member watches.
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
        self.closures.clear();
        lock(&self.messages).clear();
        self.crew.reset(threads);
        self.tag = crate::identity::fresh() as u32;
        (self.name, self.priority, self.is_sealed) = (name, Priority::Normal, false);
    }

    pub(super) fn seal(&mut self, cancellations: u32) {
        (self.is_sealed, self.cancellations) = (true, cancellations);
        self.crew.unended.store(self.len(), Relaxed);
    }

    #[inline]
    pub(super) fn len(&self) -> u32 {
        self.nodes.len() as u32
    }

    #[inline]
    pub(super) fn begin_edges(&mut self) {
        self.edges.push(NO_MORE);
    }

    /// Says whether all of `members` are this plan's.
    #[inline]
    pub(super) fn add_edges(&mut self, members: impl IntoIterator<Item = Member>) -> bool {
        let (tag, len, mut own) = (self.tag, self.len(), true);
        self.edges.extend(members.into_iter().map(|member| {
            own &= (member.batch == tag) & (member.index < len);
            member.index
        }));
        own
    }

    /// Adds a member with the edges that were added last.
    ///
    /// # Safety
    /// What `body` borrows lives until the member has ended, or the unsealed plan is dropped.
    #[inline]
    pub(super) unsafe fn add<F: Body<()>>(
        &mut self,
        name: &'static str,
        body: F,
    ) -> Result<Member, SpawnError> {
        let (index, cursor, closure) = (self.len(), self.edges.len() - 1, self.closures.len());
        if cursor.max(closure) >= LIMIT {
            return Err(SpawnError::BatchFull);
        }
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
        // SAFETY: there is room for the entry, and the words may hold anything.
        unsafe {
            self.closures
                .as_mut_ptr()
                .add(closure)
                .cast::<Entry<F>>()
                .write_unaligned(Entry(header, body));
            self.closures.set_len(closure + words);
        }
        let mut next = 0;
        if let Some(watched) = self.nodes.get(self.edges[cursor] as usize) {
            next = watched.word.load(Relaxed);
            watched.word.store(index + 1, Relaxed);
        } else {
            self.crew.first_queue().push(&[index.into()]);
        }
        let [word, next, cursor] = [0, next, cursor as u32].map(AtomicU32::new);
        self.nodes.push(Node { word, next, cursor, closure: closure as u32 });
        Ok(Member { batch: self.tag, index })
    }

    #[inline]
    fn header(&self, index: u32) -> (*const Header, Header) {
        let entry =
            self.closures[self.nodes[index as usize].closure as usize..].as_ptr().cast::<Header>();
        // SAFETY: `add` wrote a header there, which is plain data.
        (entry, unsafe { entry.read_unaligned() })
    }

    #[inline]
    pub(super) fn name_of(&self, index: u32) -> &'static str {
        self.header(index).1.name
    }

    /// Runs a member's closure, given a context, or else drops it.
    ///
    /// # Safety
    /// This is done once for each member.
    #[inline]
    pub(super) unsafe fn consume(
        &self,
        index: u32,
        context: Option<&Context<'_>>,
    ) -> std::thread::Result<Phase> {
        let (entry, header) = self.header(index);
        // SAFETY: the entry still holds its closure.
        catch_unwind(AssertUnwindSafe(|| unsafe { (header.consume)(entry, context) }))
    }

    #[inline]
    pub(super) fn is_doomed(&self, index: u32) -> bool {
        self.nodes[index as usize].cursor.load(Relaxed) & DOOMED != 0
    }

    pub(super) fn keep_message(&self, index: u32, message: Arc<str>) {
        lock(&self.messages).insert(index, message);
    }

    /// Ends a member, and shows `ready` each dependent that this makes ready, the latest first.
    #[inline]
    pub(super) fn end(&self, index: u32, end: Phase, mut ready: impl FnMut(u32)) {
        // Release publishes the member's work; Acquire shows its watchers.
        let mut link = self.nodes[index as usize].word.swap(ENDED | end as u32, AcqRel);
        while let Some(watcher) = link.checked_sub(1) {
            let node = &self.nodes[watcher as usize];
            link = node.next.load(Relaxed);
            if self.settle(watcher, node) {
                ready(watcher);
            }
        }
    }

    /// Moves a member's watch to its last unended dependency, or says that it has none.
    #[inline]
    fn settle(&self, index: u32, node: &Node) -> bool {
        let cursor = node.cursor.load(Relaxed);
        let (mut position, mut doomed) = (cursor & !DOOMED, cursor & DOOMED);
        while let Some(dependency) = self.nodes.get(self.edges[position as usize] as usize) {
            let word = dependency.word.load(Acquire);
            if word == ENDED | Phase::Ran as u32 {
                position -= 1;
            } else if word & ENDED != 0 {
                (position, doomed) = (position - 1, DOOMED);
                node.cursor.store(DOOMED, Relaxed);
            } else {
                node.cursor.store(position | doomed, Relaxed);
                node.next.store(word, Relaxed);
                if dependency.word.compare_exchange(word, index + 1, AcqRel, Relaxed).is_ok() {
                    return false;
                }
            }
        }
        true
    }

    pub(super) fn outcome(&self, member: Member) -> Option<Outcome> {
        let node = self.nodes.get(member.index as usize).filter(|_| member.batch == self.tag)?;
        let word = Some(node.word.load(Acquire)).filter(|word| word & ENDED != 0)?;
        Outcome::of(Phase::from_bits(word), || lock(&self.messages)[&member.index].clone())
    }
}

impl Drop for Plan {
    fn drop(&mut self) {
        for index in 0..if self.is_sealed { 0 } else { self.len() } {
            // SAFETY: without a crew, no closure has been consumed.
            _ = unsafe { self.consume(index, None) }.map_err(drop_quietly);
        }
    }
}
