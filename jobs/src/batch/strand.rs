//! How a strand waits for a member of another.
//!
//! One thread at a time *holds* a strand. If its next member has an unended dependency, the holder
//! *parks* it on that member's list of watchers, and whoever takes the list holds it next.
//!
//! A parker joins the list, fences, and looks at the member again. An ender publishes the end, fences,
//! and looks at the list. One fence comes first, so one of the two takes the list.

use std::ops::Range;

use super::plan::Plan;
use super::tape::STOP;
use crate::sched::Phase;
use crate::sync::{Acquire, Relaxed, Release, SeqCst, UnsafeCell, fence};

/// In [`Plan::ends`]. Any other value is also the [`Phase`] in which the member ended.
pub(super) const RAN: u8 = Phase::Ran as u8;
pub(super) const UNENDED: u8 = Phase::Waiting as u8;

/// How many edges past the first unended one are searched for a later one to park behind.
const LOOK_AHEAD: usize = 32;

pub(super) struct Strand {
    pub first: u32,
    place: UnsafeCell<Place>,
}

// SAFETY: only the strand's holder reaches its place.
unsafe impl Sync for Strand {}

/// How far a strand has come.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    /// The next member to run.
    pub member: u32,
    /// Where the first of its edges lies that is not known to have run, or else its stop.
    pub at: u32,
    /// Its kind, or the one before.
    pub kind: u32,
    /// The next link of the list that the strand is on: an index plus one, or 0 for none.
    pub link: u32,
}

impl Strand {
    #[inline]
    pub fn new(place: Place) -> Self {
        Self { first: place.member, place: UnsafeCell::new(place) }
    }

    /// # Safety
    /// The caller holds the strand.
    #[inline]
    pub unsafe fn place<R>(&self, f: impl FnOnce(&mut Place) -> R) -> R {
        // SAFETY: no other thread may reach it.
        self.place.with_mut(|place| f(unsafe { &mut *place }))
    }
}

/// What a member's dependencies say.
pub(super) enum Verdict {
    Ready,
    Doomed,
    Behind(u32),
}

impl Plan {
    #[inline]
    pub(super) fn has_ended(&self, member: u32) -> bool {
        self.ends[member as usize].load(Acquire) != UNENDED
    }

    /// Moves `place` past the dependencies that ran.
    ///
    /// # Safety
    /// `place` is among the edges of an entry of this plan, or at its stop.
    #[inline]
    pub(super) unsafe fn judge(&self, place: &mut Place) -> Verdict {
        let (words, ends) = (self.tape.reel.start(), &self.ends[..]);
        // SAFETY: it is called with no position past the entry's stop.
        let edge = |at: usize| unsafe { (*words.add(at)).assume_init() };
        let mut at = place.at as usize;
        let end = loop {
            match ends.get(edge(at) as usize).map(|end| end.load(Acquire)) {
                Some(RAN) => at += 1,
                end => break end,
            }
        };
        place.at = at as u32;
        match end {
            None => Verdict::Ready,
            // Members tend to end in order, so behind the latest it is seldom parked again.
            Some(UNENDED) => {
                let later = (at..at + LOOK_AHEAD).map(edge).take_while(|&edge| edge != STOP);
                Verdict::Behind(
                    later.filter(|&edge| !self.has_ended(edge)).fold(edge(at), u32::max),
                )
            }
            Some(_) => Verdict::Doomed,
        }
    }

    /// Parks `strand` at `place` behind `member`, and says whether it is the first there. The caller
    /// must then [`release`](Self::release) the list if the member has ended.
    ///
    /// # Safety
    /// The caller holds the strand, and hereby gives it up.
    pub(super) unsafe fn park(&self, strand: u32, place: Place, member: u32) -> bool {
        let join = |link| {
            // SAFETY: the caller holds it until the exchange succeeds.
            unsafe { self.tape.strands[strand as usize].place(|it| *it = Place { link, ..place }) };
            Some(strand + 1)
        };
        let before = self.watchers[member as usize].fetch_update(Release, Relaxed, join);
        fence(SeqCst);
        before == Ok(0)
    }

    /// Whether `member` may end with no fence before the next starts.
    pub(super) fn is_inside_a_strand(&self, member: u32) -> bool {
        let strand = self.tape.strands.partition_point(|strand| strand.first <= member) - 1;
        member + 1 < self.tape.end_of_strand(strand as u32)
    }

    /// Publishes the `end` of the last of `members`, and shows `take` the strands parked behind any.
    #[inline]
    pub(super) fn end(&self, members: Range<u32>, end: Phase, mut take: impl FnMut(u32)) {
        self.ends[members.end as usize - 1].store(end as u8, Release);
        fence(SeqCst);
        let lists = &self.watchers[members.start as usize..members.end as usize];
        if lists.iter().fold(0, |any, list| any | list.load(Relaxed)) != 0 {
            members.for_each(|member| self.release(member, &mut take));
        }
    }

    /// Shows `take` the strands that are parked behind `member`, in the order in which they came.
    pub(super) fn release(&self, member: u32, mut take: impl FnMut(u32)) {
        let list = &self.watchers[member as usize];
        if list.load(Relaxed) == 0 {
            return;
        }
        // SAFETY: this thread holds each strand of the list that it takes, until it hands that on.
        let relink = |link: u32, to| unsafe {
            self.tape.strands[link as usize - 1]
                .place(|place| std::mem::replace(&mut place.link, to))
        };
        let (mut rest, mut reversed) = (list.swap(0, Acquire), 0);
        while rest != 0 {
            (rest, reversed) = (relink(rest, reversed), rest);
        }
        while let Some(strand) = reversed.checked_sub(1) {
            reversed = relink(reversed, 0);
            take(strand);
        }
    }
}
