//! A batch's members in the order in which they were added, each written once and with no atomic operation.
//!
//! A member's *entry* is its edges, [`END_OF_EDGES`], and its closure. Consecutive members that each depend
//! on the one before form a *chain*. Those edges are not stored, as a chain is executed in order.

use super::Member;
use super::chain::{Chain, Cursor};
use super::run::{RunFn, run_members};
use super::word_buffer::{Word, WordBuffer};
use crate::SpawnError;
use crate::sched::{Body, drop_quietly};
use crate::sync::prefetch_to_write;

/// Follows a member's edges. It is no member's index.
pub(super) const END_OF_EDGES: u32 = u32::MAX;

/// The words that [`END_OF_EDGES`] and a closure take. The closure is stored unaligned.
pub(super) const fn words_after_edges<F>() -> usize {
    1 + size_of::<F>().div_ceil(size_of::<Word>())
}

/// Consecutive members that have the same name and the same type of closure.
pub(super) struct Kind {
    pub first: u32,
    pub run_fn: RunFn,
    pub name: &'static str,
}

/// What tells one [`Kind`] from another: the addresses of its loop and of its name, and the name's length.
type KindKey = (usize, usize, usize);

#[derive(Default)]
pub(super) struct MemberList {
    pub buffer: WordBuffer,
    pub kinds: Vec<Kind>,
    last_kind: KindKey,
    pub chains: Vec<Chain>,
    len: u32,
    /// A [`Member`] is this plus its index. Its high half is unique to this list.
    base: u64,
    /// The list has been submitted, so the runners consume the closures and `drop` does not.
    pub is_sealed: bool,
}

/// An entry that is being written after the last.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// Where its edges end.
    end: *mut Word,
    /// It depends on the member before it.
    continues_chain: bool,
}

impl MemberList {
    /// Empties a list whose closures have been consumed, and keeps its memory.
    pub fn reset(&mut self) {
        self.kinds.clear();
        self.chains.clear();
        self.buffer.clear();
        (self.len, self.last_kind, self.is_sealed) = Default::default();
        self.base = crate::identity::fresh() << 32;
    }

    #[inline]
    pub fn len(&self) -> u32 {
        self.len
    }

    /// The index of `member`, if it is of this list.
    #[inline]
    pub fn index_of(&self, member: Member) -> Option<u32> {
        (member.0 ^ self.base < self.len.into()).then_some(member.0 as u32)
    }

    #[inline]
    pub fn begin_entry(&self) -> Entry {
        Entry { end: self.buffer.end, continues_chain: false }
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

    /// `len` is the list's, which the caller keeps in a register.
    #[inline]
    fn add_edge(&mut self, entry: &mut Entry, index: u64, len: u32) -> Result<(), SpawnError> {
        if index >= len.into() {
            return Err(SpawnError::Foreign);
        } else if index as u32 + 1 == len {
            entry.continues_chain = true;
        } else {
            let at = self.buffer.reserve(entry.end, 1)?;
            // SAFETY: there is room.
            unsafe { at.write(Word::new(index as u32)) };
            entry.end = at.wrapping_add(1);
        }
        Ok(())
    }

    /// Ends the latest `entry` with its closure.
    ///
    /// # Safety
    /// What `body` borrows lives until the member has ended, or the unsealed list is dropped.
    #[inline]
    pub unsafe fn add<F: Body<()>>(
        &mut self,
        entry: Entry,
        name: &'static str,
        body: F,
    ) -> Result<Member, SpawnError> {
        let (run_fn, index): (RunFn, _) = (run_members::<F>, self.len);
        if self.last_kind != kind_key(run_fn, name) {
            self.begin_kind(run_fn, name);
        }
        // SAFETY: the kind has begun, and the caller's promise is the same.
        unsafe { self.finish_entry(entry, index, body) }?;
        Ok(self.member(index))
    }

    /// Adds a member for each item. It is not inlined, so that its loop has the registers to itself.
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
        self.begin_kind(run_members::<F>, name);
        let (mut entry, mut index) = (self.begin_entry(), self.len);
        for item in items {
            for edge in edges(&item) {
                self.add_edge(&mut entry, edge.into(), index)?;
            }
            // SAFETY: the kind has begun, and the caller's promise is the same.
            entry = unsafe { self.finish_entry(entry, index, body(item)) }?;
            index += 1;
        }
        Ok(())
    }

    /// Makes `entry` the member at `index`, and begins the next.
    ///
    /// # Safety
    /// As for [`add`](Self::add); `index` is the list's length, and the last kind is that of `F`.
    #[inline]
    unsafe fn finish_entry<F>(
        &mut self,
        entry: Entry,
        index: u32,
        body: F,
    ) -> Result<Entry, SpawnError> {
        let at = self.buffer.reserve(entry.end, words_after_edges::<F>())?;
        if !entry.continues_chain {
            // With many chains, other cores probably ran the last batch and still have this memory cached.
            prefetch_to_write::<2048, _>(at);
            prefetch_to_write::<2048, _>(self.chains.as_ptr_range().end);
            let (offset, kind) = (self.buffer.used(), self.kinds.len() as u32 - 1);
            self.chains.push(Chain::new(Cursor { member: index, offset, kind, link: 0 }));
        }
        // SAFETY: there is room.
        unsafe {
            at.write(Word::new(END_OF_EDGES));
            at.add(1).cast::<F>().write_unaligned(body);
        }
        let end = at.wrapping_add(words_after_edges::<F>());
        (self.buffer.end, self.len) = (end, index + 1);
        Ok(Entry { end, continues_chain: false })
    }

    #[cold]
    fn begin_kind(&mut self, run_fn: RunFn, name: &'static str) {
        let first = self.len();
        self.kinds.pop_if(|empty| empty.first == first);
        self.kinds.push(Kind { first, run_fn, name });
        self.last_kind = kind_key(run_fn, name);
    }

    /// The member after the last of `kind`.
    #[inline]
    pub fn end_of_kind(&self, kind: u32) -> u32 {
        self.kinds.get(kind as usize + 1).map_or(self.len(), |next| next.first)
    }

    /// The member after the last of `chain`.
    #[inline]
    pub fn end_of_chain(&self, chain: u32) -> u32 {
        self.chains.get(chain as usize + 1).map_or(self.len(), |next| next.first)
    }
}

/// Two functions with one address are the same code, so equal keys mean the same kind.
#[inline]
fn kind_key(run_fn: RunFn, name: &'static str) -> KindKey {
    (run_fn as usize, name.as_ptr().addr(), name.len())
}

impl Drop for MemberList {
    fn drop(&mut self) {
        let mut cursor = Cursor::default();
        for (index, kind) in (0..).zip(&self.kinds).filter(|_| !self.is_sealed) {
            while cursor.member < self.end_of_kind(index) {
                // SAFETY: no closure of an unsealed list has been consumed, and the entry is of this kind.
                _ = unsafe { (kind.run_fn)(self.buffer.start(), &mut cursor, None) }
                    .map_err(drop_quietly);
            }
        }
    }
}
