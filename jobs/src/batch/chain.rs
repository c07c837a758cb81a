//! How a chain waits for a member of another chain.
//!
//! One thread at a time *owns* a chain. If the chain's next member has an unended dependency, the owner
//! *parks* the chain on that dependency's list. Whoever takes the list owns the chains on it.
//!
//! A thread that parks a chain adds it to the list, fences, and reads the dependency's phase again. A
//! thread that ends a member stores its phase, fences, and reads the list. One fence comes first, so one
//! of the two threads takes the list.

use std::ops::Range;

use super::member_list::END_OF_EDGES;
use super::plan::Plan;
use crate::sched::Phase;
use crate::sync::{Acquire, Relaxed, Release, SeqCst, UnsafeCell, fence};

/// Values in [`Plan::phases`]. Any other is also the [`Phase`] in which the member ended.
pub(super) const RAN: u8 = Phase::Ran as u8;
pub(super) const UNENDED: u8 = Phase::Waiting as u8;

/// How many edges, from the first unended dependency on, are searched for a later one to park on.
const LOOK_AHEAD: usize = 32;

pub(super) struct Chain {
    pub first: u32,
    cursor: UnsafeCell<Cursor>,
}

// SAFETY: only the chain's owner accesses its cursor.
unsafe impl Sync for Chain {}

/// A position in the member list, such as how far a chain has been executed.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    /// The next member to run.
    pub member: u32,
    /// The offset in words of its first edge that is not known to have run, or else of its `END_OF_EDGES`.
    pub offset: u32,
    /// The index of its kind, or of the kind before that.
    pub kind: u32,
    /// While the chain is parked, the next chain on the same list: an index plus one, or 0 for none.
    pub link: u32,
}

impl Chain {
    #[inline]
    pub fn new(cursor: Cursor) -> Self {
        Self { first: cursor.member, cursor: UnsafeCell::new(cursor) }
    }

    /// # Safety
    /// The caller owns the chain.
    #[inline]
    pub unsafe fn with_cursor<R>(&self, f: impl FnOnce(&mut Cursor) -> R) -> R {
        // SAFETY: no other thread may reach it.
        self.cursor.with_mut(|cursor| f(unsafe { &mut *cursor }))
    }
}

/// Whether a member's dependencies let it start.
pub(super) enum Readiness {
    Ready,
    DependencyFailed,
    BlockedOn(u32),
}

impl Plan {
    #[inline]
    pub(super) fn has_ended(&self, member: u32) -> bool {
        self.phases[member as usize].load(Acquire) != UNENDED
    }

    /// Moves `cursor` past the dependencies that ran, and says whether the member can start.
    ///
    /// # Safety
    /// `cursor` is among the edges of an entry of this plan, or at its `END_OF_EDGES`.
    #[inline]
    pub(super) unsafe fn check_dependencies(&self, cursor: &mut Cursor) -> Readiness {
        let (words, phases) = (self.members.buffer.start(), &self.phases[..]);
        // SAFETY: it is called with no offset past the entry's `END_OF_EDGES`.
        let edge = |offset: usize| unsafe { (*words.add(offset)).assume_init() };
        let mut offset = cursor.offset as usize;
        let end = loop {
            match phases.get(edge(offset) as usize).map(|end| end.load(Acquire)) {
                Some(RAN) => offset += 1,
                end => break end,
            }
        };
        cursor.offset = offset as u32;
        match end {
            None => Readiness::Ready,
            // Members tend to end in order, so a chain that is parked on its latest dependency is seldom
            // parked again.
            Some(UNENDED) => {
                let later = (offset..offset + LOOK_AHEAD)
                    .map(edge)
                    .take_while(|&edge| edge != END_OF_EDGES);
                Readiness::BlockedOn(
                    later.filter(|&edge| !self.has_ended(edge)).fold(edge(offset), u32::max),
                )
            }
            Some(_) => Readiness::DependencyFailed,
        }
    }

    /// Saves `cursor`, parks `chain` on `member`, and says whether it is the first on that list. The caller
    /// must then call [`unpark_all`](Self::unpark_all) if the member has ended.
    ///
    /// # Safety
    /// The caller owns the chain, and gives it up with this call.
    pub(super) unsafe fn park(&self, chain: u32, cursor: Cursor, member: u32) -> bool {
        let push = |link| {
            // SAFETY: the caller owns it until the exchange succeeds.
            unsafe {
                self.members.chains[chain as usize]
                    .with_cursor(|it| *it = Cursor { link, ..cursor })
            };
            Some(chain + 1)
        };
        let before = self.parked[member as usize].fetch_update(Release, Relaxed, push);
        fence(SeqCst);
        before == Ok(0)
    }

    /// Whether `member` is not the last of its chain, and so may end with no fence before the next starts.
    pub(super) fn is_mid_chain(&self, member: u32) -> bool {
        let chain = self.members.chains.partition_point(|chain| chain.first <= member) - 1;
        member + 1 < self.members.end_of_chain(chain as u32)
    }

    /// Stores `end` as the phase of the last of `members`, fences, and passes `take` each chain that is
    /// parked on any of them.
    #[inline]
    pub(super) fn publish_end(&self, members: Range<u32>, end: Phase, mut take: impl FnMut(u32)) {
        self.phases[members.end as usize - 1].store(end as u8, Release);
        fence(SeqCst);
        let lists = &self.parked[members.start as usize..members.end as usize];
        if lists.iter().fold(0, |any, list| any | list.load(Relaxed)) != 0 {
            members.for_each(|member| self.unpark_all(member, &mut take));
        }
    }

    /// Passes `take` each chain that is parked on `member`, in the order in which they were parked.
    pub(super) fn unpark_all(&self, member: u32, mut take: impl FnMut(u32)) {
        let list = &self.parked[member as usize];
        if list.load(Relaxed) == 0 {
            return;
        }
        // SAFETY: this thread owns each chain of the list that it takes, until it passes that to `take`.
        let relink = |link: u32, to| unsafe {
            self.members.chains[link as usize - 1]
                .with_cursor(|cursor| std::mem::replace(&mut cursor.link, to))
        };
        let (mut rest, mut reversed) = (list.swap(0, Acquire), 0);
        while rest != 0 {
            (rest, reversed) = (relink(rest, reversed), rest);
        }
        while let Some(chain) = reversed.checked_sub(1) {
            reversed = relink(reversed, 0);
            take(chain);
        }
    }
}
