//! A *merged run* covers several chains that were just claimed, so that tiny members share one fence.
//!
//! A run checks each member's edges and stops at the first dependency that has not run, so it is as sound
//! across chains as within one. But no other runner can steal those chains meanwhile. So a runner merges
//! only after a round of tiny members, and a runner with no work stops every merged run after its current
//! member.

use std::ops::Range;

use super::ActiveRunner;
use crate::batch::chain::Readiness;
use crate::batch::tuning::MIN_MERGED;
use crate::sched::Signal;
use crate::sync::{Acquire, Relaxed};

impl ActiveRunner<'_> {
    /// Gives the pool's flags for a merged run. They are read before the chains are claimed, so a runner that
    /// then finds none left to claim changes them, which stops the run.
    pub(super) fn prepare_to_merge(&self) -> u32 {
        let is_merging = &self.plan.runners.is_merging;
        if !is_merging.load(Relaxed) {
            is_merging.store(true, Relaxed);
        }
        self.runner.group.spawner().scheduler().signal.word().load(Acquire)
    }

    pub(super) fn stop_merged_runs(&self) {
        let is_merging = &self.plan.runners.is_merging;
        if is_merging.load(Relaxed) && is_merging.swap(false, Relaxed) {
            self.runner.group.spawner().scheduler().signal.stir();
        }
    }

    /// Executes one run from the start of `chains`, if there are enough of them, the first is ready and
    /// nothing else needs this runner. Gives the first chain that has not ended.
    ///
    /// # Safety
    /// This runner owns `chains`, and none of them has begun.
    pub(super) unsafe fn run_merged(&mut self, chains: Range<u32>, flags: u32) -> u32 {
        let (plan, list) = (self.plan, &self.plan.members);
        let owned = &list.chains[chains.start as usize..chains.end as usize];
        // SAFETY: this runner owns it.
        let mut cursor = unsafe { owned[0].with_cursor(|cursor| *cursor) };
        let can_merge = owned.len() >= MIN_MERGED as usize
            && self.rechecks.is_empty()
            && self.may_start_members(flags)
            && !Signal::outranks(flags, plan.priority as usize)
            // SAFETY: a chain begins at an entry.
            && matches!(unsafe { plan.check_dependencies(&mut cursor) }, Readiness::Ready);
        if !can_merge {
            return chains.start;
        }
        self.spawn_more_runners();
        let (first, limit) = (cursor.member, list.end_of_chain(chains.end - 1));
        // SAFETY: the caller's promise is the same.
        let end = unsafe { self.execute_run(&mut cursor, limit, self.context, flags) };
        self.finish_run(first..cursor.member, end, false);
        if cursor.member == limit {
            return chains.end;
        }
        let next = owned.partition_point(|chain| chain.first <= cursor.member) - 1;
        // SAFETY: this runner owns it.
        unsafe { owned[next].with_cursor(|kept| *kept = cursor) };
        chains.start + next as u32
    }
}
