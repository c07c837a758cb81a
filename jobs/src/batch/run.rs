//! A *run*: the loop that executes consecutive members of one kind. It is compiled for each type of closure.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::compiler_fence;

use super::chain::{Cursor, RAN};
use super::member_list::{END_OF_EDGES, words_after_edges};
use super::word_buffer::{Word, word_offset};
use crate::Context;
use crate::sched::{Body, Phase, Signal};
use crate::sync::{Acquire, AtomicU8, AtomicU32, Relaxed, Release, SeqCst};

/// [`run_members`] for one type of closure.
pub(super) type RunFn =
    unsafe fn(*const Word, &mut Cursor, Option<&Run<'_>>) -> std::thread::Result<Phase>;

/// What one run reads, and where it must stop.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub context: &'a Context<'a>,
    /// The first member that it may not run.
    pub limit: u32,
    pub phases: &'a [AtomicU8],
    pub parked: &'a [AtomicU32],
    /// It stops once the pool's flags are no longer `flags`.
    pub signal: &'a Signal,
    pub flags: u32,
}

/// Executes the member at `cursor` and those after it. It stops at the limit, at a member that fails or has
/// a chain parked on it, before one that is not ready, or when the pool's flags change. Without a `run` it
/// only drops the closure at `cursor`.
///
/// It moves `cursor` past them all and gives how the last ended, which the caller must publish. The others
/// ran. Their phases are stored with no fence, so the caller must check again for chains parked on them.
///
/// # Safety
/// The entries from `cursor` up to the limit are of the kind of `F`, have not been run, and are of chains
/// that the caller owns; there is at least one. `phases` and `parked` have an item for each member.
pub(super) unsafe fn run_members<F: Body<()>>(
    words: *const Word,
    cursor: &mut Cursor,
    run: Option<&Run<'_>>,
) -> std::thread::Result<Phase> {
    let (mut member, mut at) = (cursor.member as usize, words.wrapping_add(cursor.offset as usize));
    // SAFETY: `at` is only ever read among an entry's edges or at its `END_OF_EDGES`.
    let read = |at: *const Word| unsafe { (*at).assume_init() };
    while read(at) != END_OF_EDGES {
        at = at.wrapping_add(1);
    }
    let take = |at: &mut *const Word| {
        // SAFETY: the closure follows `END_OF_EDGES`. `cursor` moves on, so it is not read again.
        let body = unsafe { at.add(1).cast::<F>().read_unaligned() };
        *at = at.wrapping_add(words_after_edges::<F>());
        body
    };
    let end = catch_unwind(AssertUnwindSafe(|| {
        let Some(&Run { context, limit, phases, parked, signal, flags }) = run else {
            drop(take(&mut at));
            return Phase::Cancelled;
        };
        let (last, signal) = (limit as usize - 1, signal.word());
        loop {
            if take(&mut at)(context).is_none() {
                return Phase::Rejected;
            }
            if member == last {
                return Phase::Ran;
            }
            // SAFETY: the member is in the list, and so are those that edges name.
            unsafe {
                phases.get_unchecked(member).store(RAN, Release);
                // `recheck_parked` relies on the store being issued before this load.
                compiler_fence(SeqCst);
                if parked.get_unchecked(member).load(Relaxed) != 0 || signal.load(Relaxed) != flags
                {
                    return Phase::Ran;
                }
                while read(at) != END_OF_EDGES {
                    if phases.get_unchecked(read(at) as usize).load(Acquire) != RAN {
                        return Phase::Ran;
                    }
                    at = at.add(1);
                }
            }
            member += 1;
        }
    }));
    cursor.offset = word_offset(words, at);
    cursor.member = member as u32 + 1;
    end
}
