//! A *merged run* covers several chains that were just claimed, so that tiny members share one fence.
//!
//! A run checks each member's edges and stops at the first dependency that has not run, so it is as sound
//! across chains as within one. But no other runner can steal those chains meanwhile. So a runner merges
//! only after a round of tiny members, and a runner with no work stops every merged run after its current
//! member.
//!
//! A [`Graph`](crate::Graph) whose last run was tiny begins *in order*: its first runner merges every chain,
//! while a second only watches the clock, and stops the merging if it takes too long.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::ActiveRunner;
use crate::batch::chain::{Cursor, Readiness};
use crate::batch::tuning::MIN_MERGED;
use crate::sched::{Phase, Signal};
use crate::sync::{Acquire, Relaxed, pause};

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

    /// Takes this runner's part in a plan that begins in order, for at most about `time`.
    pub(super) fn begin_in_order(&mut self, time: Duration) {
        let (plan, signal) = (self.plan, &self.runner.group.spawner().scheduler().signal);
        let runners = &plan.runners;
        if runners.in_order_has_begun.swap(true, Relaxed) {
            let began = Instant::now();
            while runners.unended.load(Relaxed) > 0
                && runners.is_merging.load(Relaxed)
                && !Signal::outranks(signal.flags(), plan.priority as usize)
                && began.elapsed() < time
            {
                pause();
            }
            return;
        }
        self.prepare_to_merge();
        self.spawn_runners(1);
        let Some(mut chains) = runners.claim_all_chains() else { return };
        // SAFETY: this runner has just claimed them.
        chains.start = unsafe {
            self.merge(chains.clone(), |runner, cursor, limit| {
                let mut has_run = true;
                while has_run && cursor.member < limit {
                    let flags = signal.word().load(Acquire);
                    has_run = runners.is_merging.load(Relaxed)
                        && runner.can_merge(cursor, flags)
                        && runner.execute_merged(cursor, limit, flags) == Phase::Ran;
                }
            })
        };
        self.queue.extend(chains.map(u64::from));
    }

    /// Executes one run from the start of `chains`, if there are enough of them, the first is ready and
    /// nothing else needs this runner. Gives the first chain that has not ended.
    ///
    /// # Safety
    /// This runner owns `chains`, and none of them has begun.
    pub(super) unsafe fn run_merged(&mut self, chains: Range<u32>, flags: u32) -> u32 {
        if chains.len() < MIN_MERGED as usize {
            return chains.start;
        }
        // SAFETY: the caller's promise is the same.
        unsafe {
            self.merge(chains, |runner, cursor, limit| {
                if runner.can_merge(cursor, flags) {
                    runner.spawn_runners(2);
                    runner.execute_merged(cursor, limit, flags);
                }
            })
        }
    }

    /// Lets `advance` move a cursor from the start of `chains` towards their end, which it is passed too.
    /// Gives the first chain that has not ended.
    ///
    /// # Safety
    /// This runner owns `chains`, there is at least one, and none has begun.
    unsafe fn merge(
        &mut self,
        chains: Range<u32>,
        advance: impl FnOnce(&mut Self, &mut Cursor, u32),
    ) -> u32 {
        let list = &self.plan.members;
        let owned = &list.chains[chains.start as usize..chains.end as usize];
        // SAFETY: this runner owns it.
        let mut cursor = unsafe { owned[0].with_cursor(|cursor| *cursor) };
        let limit = list.end_of_chain(chains.end - 1);
        advance(self, &mut cursor, limit);
        if cursor.member == limit {
            return chains.end;
        }
        let next = owned.partition_point(|chain| chain.first <= cursor.member) - 1;
        // SAFETY: this runner owns it.
        unsafe { owned[next].with_cursor(|kept| *kept = cursor) };
        chains.start + next as u32
    }

    /// Whether the member at `cursor` is ready, and nothing else needs this runner.
    ///
    /// # Safety
    /// `cursor` is at an entry.
    unsafe fn can_merge(&self, cursor: &mut Cursor, flags: u32) -> bool {
        self.rechecks.is_empty()
            && self.may_start_members(flags)
            && !Signal::outranks(flags, self.plan.priority as usize)
            // SAFETY: the caller's promise is the same.
            && matches!(unsafe { self.plan.check_dependencies(cursor) }, Readiness::Ready)
    }

    /// Executes one run and gives how its last member ended.
    ///
    /// # Safety
    /// As for [`execute_run`](Self::execute_run).
    unsafe fn execute_merged(&mut self, cursor: &mut Cursor, limit: u32, flags: u32) -> Phase {
        let first = cursor.member;
        // SAFETY: the caller's promise is the same.
        let end = unsafe { self.execute_run(cursor, limit, self.context, flags) };
        self.finish_run(first..cursor.member, end, false);
        end
    }
}
