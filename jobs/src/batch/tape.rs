//! A batch as it is built: one entry after another, each written once and with no atomic step.
//!
//! An entry is some edges, a [`STOP`], and a closure. Members that each depend on the one
//! before form a *strand*. Those edges are not stored, as a strand is run in order.

use super::Member;
use super::reel::{Reel, Word};
use super::stint::{Run, run};
use super::strand::{Place, Strand};
use crate::SpawnError;
use crate::sched::{Body, drop_quietly};
use crate::sync::prefetch_to_write;

/// Follows a member's edges. It is no member's index.
pub(super) const STOP: u32 = u32::MAX;

/// The words that a stop and a closure take. The closure lies unaligned.
pub(super) const fn words_of<F>() -> usize {
    1 + size_of::<F>().div_ceil(size_of::<Word>())
}

/// Members in a row that have the same name and the same type of closure.
pub(super) struct Kind {
    pub first: u32,
    pub run: Run,
    pub name: &'static str,
}

/// What tells one [`Kind`] from another: the addresses of its loop and of its name, and the name's length.
type Mark = (usize, usize, usize);

#[derive(Default)]
pub(super) struct Tape {
    pub reel: Reel,
    pub kinds: Vec<Kind>,
    last_kind: Mark,
    pub strands: Vec<Strand>,
    len: u32,
    /// A [`Member`] is this plus its index. No other tape's members are near.
    base: u64,
    /// From then on the crew consumes the closures.
    pub is_sealed: bool,
}

/// An entry that is being written after the last.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// Where its edges end.
    end: *mut Word,
    /// It depends on the member before it.
    follows: bool,
}

impl Tape {
    /// Empties a tape whose closures are gone, and keeps its memory.
    pub fn reset(&mut self) {
        self.kinds.clear();
        self.strands.clear();
        self.reel.rewind();
        (self.len, self.last_kind, self.is_sealed) = Default::default();
        self.base = crate::identity::fresh() << 32;
    }

    #[inline]
    pub fn len(&self) -> u32 {
        self.len
    }

    /// The index of `member`, if it is of this tape.
    #[inline]
    pub fn index_of(&self, member: Member) -> Option<u32> {
        (member.0 ^ self.base < self.len.into()).then_some(member.0 as u32)
    }

    #[inline]
    pub fn begin(&self) -> Entry {
        Entry { end: self.reel.end, follows: false }
    }

    /// The member at `index`, whether or not there is one yet.
    #[inline]
    pub fn member(&self, index: u32) -> Member {
        Member(self.base | u64::from(index))
    }

    #[inline]
    pub fn add_edges(
        &mut self,
        mut entry: Entry,
        members: impl IntoIterator<Item = Member>,
    ) -> Result<Entry, SpawnError> {
        let (base, len) = (self.base, self.len);
        for member in members {
            self.add_edge(&mut entry, member.0 ^ base, len)?;
        }
        Ok(entry)
    }

    /// `len` is the tape's, which the caller keeps in a register.
    #[inline]
    fn add_edge(&mut self, entry: &mut Entry, index: u64, len: u32) -> Result<(), SpawnError> {
        if index >= len.into() {
            return Err(SpawnError::Foreign);
        } else if index as u32 + 1 == len {
            entry.follows = true;
        } else {
            let at = self.reel.room(entry.end, 1)?;
            // SAFETY: there is room.
            unsafe { at.write(Word::new(index as u32)) };
            entry.end = at.wrapping_add(1);
        }
        Ok(())
    }

    /// Ends the latest `entry` with its closure.
    ///
    /// # Safety
    /// What `body` borrows lives until the member has ended, or the unsealed tape is dropped.
    #[inline]
    pub unsafe fn add<F: Body<()>>(
        &mut self,
        entry: Entry,
        name: &'static str,
        body: F,
    ) -> Result<Member, SpawnError> {
        let (run, index): (Run, _) = (run::<F>, self.len);
        if self.last_kind != mark(run, name) {
            self.begin_kind(run, name);
        }
        // SAFETY: the kind has begun, and the caller's promise is the same.
        unsafe { self.close(entry, index, body) }?;
        Ok(self.member(index))
    }

    /// Adds a member for each item. It is apart from its caller, to have the registers to itself.
    ///
    /// # Safety
    /// As for [`add`](Self::add).
    #[inline(never)]
    pub unsafe fn extend<T, P: IntoIterator<Item = u32>, F: Body<()>>(
        &mut self,
        name: &'static str,
        items: impl Iterator<Item = T>,
        mut edges: impl FnMut(&T) -> P,
        body: impl Fn(T) -> F,
    ) -> Result<(), SpawnError> {
        self.begin_kind(run::<F>, name);
        let (mut entry, mut index) = (self.begin(), self.len);
        for item in items {
            for edge in edges(&item) {
                self.add_edge(&mut entry, edge.into(), index)?;
            }
            // SAFETY: the kind has begun, and the caller's promise is the same.
            entry = unsafe { self.close(entry, index, body(item)) }?;
            index += 1;
        }
        Ok(())
    }

    /// Makes `entry` the member at `index`, and begins the next.
    ///
    /// # Safety
    /// As for [`add`](Self::add); `index` is the tape's length, and the last kind is that of `F`.
    #[inline]
    unsafe fn close<F>(&mut self, entry: Entry, index: u32, body: F) -> Result<Entry, SpawnError> {
        let at = self.reel.room(entry.end, words_of::<F>())?;
        if !entry.follows {
            // Many strands mean that other cores ran the last batch, and still have its memory.
            prefetch_to_write::<2048, _>(at);
            prefetch_to_write::<2048, _>(self.strands.as_ptr_range().end);
            let (at, kind) = (self.reel.used(), self.kinds.len() as u32 - 1);
            self.strands.push(Strand::new(Place { member: index, at, kind, link: 0 }));
        }
        // SAFETY: there is room.
        unsafe {
            at.write(Word::new(STOP));
            at.add(1).cast::<F>().write_unaligned(body);
        }
        let end = at.wrapping_add(words_of::<F>());
        (self.reel.end, self.len) = (end, index + 1);
        Ok(Entry { end, follows: false })
    }

    #[cold]
    fn begin_kind(&mut self, run: Run, name: &'static str) {
        let first = self.len();
        self.kinds.pop_if(|empty| empty.first == first);
        self.kinds.push(Kind { first, run, name });
        self.last_kind = mark(run, name);
    }

    /// The member after the last of `kind`.
    #[inline]
    pub fn end_of_kind(&self, kind: u32) -> u32 {
        self.kinds.get(kind as usize + 1).map_or(self.len(), |next| next.first)
    }

    /// The member after the last of `strand`.
    #[inline]
    pub fn end_of_strand(&self, strand: u32) -> u32 {
        self.strands.get(strand as usize + 1).map_or(self.len(), |next| next.first)
    }
}

/// Two functions with one address are the same code, so equal marks are the same kind.
#[inline]
fn mark(run: Run, name: &'static str) -> Mark {
    (run as usize, name.as_ptr().addr(), name.len())
}

impl Drop for Tape {
    fn drop(&mut self) {
        let mut place = Place::default();
        for (index, kind) in (0..).zip(&self.kinds).filter(|_| !self.is_sealed) {
            while place.member < self.end_of_kind(index) {
                // SAFETY: without a crew no closure has been consumed, and the entry is of this kind.
                _ = unsafe { (kind.run)(self.reel.start(), &mut place, None) }
                    .map_err(drop_quietly);
            }
        }
    }
}
