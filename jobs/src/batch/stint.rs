//! The loop that runs members in a row, of one kind. It is compiled for each type of closure.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::compiler_fence;

use super::reel::{Word, position};
use super::strand::{Place, RAN};
use super::tape::{STOP, words_of};
use crate::Context;
use crate::sched::{Body, Phase, Signal};
use crate::sync::{Acquire, AtomicU8, AtomicU32, Relaxed, Release, SeqCst};

pub(super) type Run =
    unsafe fn(*const Word, &mut Place, Option<&Stint<'_>>) -> std::thread::Result<Phase>;

/// How far the loop may go.
#[derive(Clone, Copy)]
pub(super) struct Stint<'a> {
    pub context: &'a Context<'a>,
    /// The first member that it may not run.
    pub limit: u32,
    pub ends: &'a [AtomicU8],
    pub watchers: &'a [AtomicU32],
    /// It stops once the pool's flags are no longer `flags`.
    pub signal: &'a Signal,
    pub flags: u32,
}

/// Runs the member at `place`, and those after it for as long as nothing is out of the ordinary.
/// Without a `stint` it drops that one's closure.
///
/// It moves `place` past them all and gives the end of the last, which the caller must publish. The
/// others ran; they are published with no fence, so the caller must look at their watchers again.
///
/// # Safety
/// The entries from `place` up to the limit are of the kind of `F`, have not been run, and are of strands
/// that the caller holds; there is at least one. `ends` and `watchers` have an item for each member.
pub(super) unsafe fn run<F: Body<()>>(
    words: *const Word,
    place: &mut Place,
    stint: Option<&Stint<'_>>,
) -> std::thread::Result<Phase> {
    let (mut member, mut at) = (place.member as usize, words.wrapping_add(place.at as usize));
    // SAFETY: `at` is only ever read among an entry's edges or at its stop.
    let read = |at: *const Word| unsafe { (*at).assume_init() };
    while read(at) != STOP {
        at = at.wrapping_add(1);
    }
    let take = |at: &mut *const Word| {
        // SAFETY: the closure follows the stop. `place` moves on, so it is not read again.
        let body = unsafe { at.add(1).cast::<F>().read_unaligned() };
        *at = at.wrapping_add(words_of::<F>());
        body
    };
    let end = catch_unwind(AssertUnwindSafe(|| {
        let Some(&Stint { context, limit, ends, watchers, signal, flags }) = stint else {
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
            // SAFETY: the member is in the tape, and so are those that edges name.
            unsafe {
                ends.get_unchecked(member).store(RAN, Release);
                // A parker's second look counts on the store being under way before this load.
                compiler_fence(SeqCst);
                if watchers.get_unchecked(member).load(Relaxed) != 0
                    || signal.load(Relaxed) != flags
                {
                    return Phase::Ran;
                }
                while read(at) != STOP {
                    if ends.get_unchecked(read(at) as usize).load(Acquire) != RAN {
                        return Phase::Ran;
                    }
                    at = at.add(1);
                }
            }
            member += 1;
        }
    }));
    place.at = position(words, at);
    place.member = member as u32 + 1;
    end
}
