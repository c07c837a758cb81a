//! One stint across strands that have just been dealt, so that tiny members share a claim and a fence.
//!
//! A stint looks at each member's edges and stops at the first that has not run, so it is as sound across
//! strands as within one. But no other hand can steal them meanwhile. So a hand sweeps only after a round
//! of tiny members, and a hand that runs out of work stops every sweep after its current member.

use std::ops::Range;

use super::Shift;
use crate::batch::pace::SWEEP;
use crate::batch::strand::Verdict;
use crate::sched::Signal;
use crate::sync::{Acquire, Relaxed};

impl Shift<'_> {
    /// Gives the flags for a sweep. They are read before the deal, so a hand that then finds every
    /// strand dealt changes them.
    pub(super) fn prepare_to_sweep(&self) -> u32 {
        let has_swept = &self.plan.crew.has_swept;
        if !has_swept.load(Relaxed) {
            has_swept.store(true, Relaxed);
        }
        self.hand.group.spawner().scheduler().signal.word().load(Acquire)
    }

    pub(super) fn stop_sweeps(&self) {
        let has_swept = &self.plan.crew.has_swept;
        if has_swept.load(Relaxed) && has_swept.swap(false, Relaxed) {
            self.hand.group.spawner().scheduler().signal.stir();
        }
    }

    /// Runs one stint from the start of `strands`, if nothing is out of the ordinary. Gives the first
    /// strand that has not ended.
    ///
    /// # Safety
    /// This hand holds `strands`, and none of them has begun.
    pub(super) unsafe fn sweep(&mut self, strands: Range<u32>, flags: u32) -> u32 {
        let (plan, tape) = (self.plan, &self.plan.tape);
        let held = &tape.strands[strands.start as usize..strands.end as usize];
        // SAFETY: this hand holds it.
        let mut place = unsafe { held[0].place(|place| *place) };
        let is_ordinary = held.len() >= SWEEP as usize
            && self.doubts.is_empty()
            && self.is_live(flags)
            && !Signal::outranks(flags, plan.priority as usize)
            // SAFETY: a strand begins at an entry.
            && matches!(unsafe { plan.judge(&mut place) }, Verdict::Ready);
        if !is_ordinary {
            return strands.start;
        }
        self.recruit();
        let (first, last) = (place.member, tape.end_of_strand(strands.end - 1));
        // SAFETY: the caller's promise is the same.
        let end = unsafe { self.perform(&mut place, last, self.context, flags) };
        self.publish(first..place.member, end, false);
        if place.member == last {
            return strands.end;
        }
        let next = held.partition_point(|strand| strand.first <= place.member) - 1;
        // SAFETY: this hand holds it.
        unsafe { held[next].place(|kept| *kept = place) };
        strands.start + next as u32
    }
}
