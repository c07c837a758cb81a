//! The jobs that execute a batch's members. Each *runner* owns one of the batch's queues of chains.

mod merge;

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::chain::{Cursor, RAN, Readiness};
use super::plan::Plan;
use super::run::Run;
use super::tuning::Tuning;
use crate::observe::is_observed;
use crate::sched::{Id, Origin, Phase, Signal, drop_quietly, message_of};
use crate::store::Queue;
use crate::sync::{AcqRel, Acquire, Relaxed, lock, pause};
use crate::{Context, Group, JobBuilder};

/// The most members between two fences.
const MAX_RUN: u32 = 1024;

/// How many pauses come before a recheck, so that another core's stores arrive: about a microsecond.
const RECHECK_PAUSES: u32 = if cfg!(test) { 0 } else { 12 };

/// The most rechecks that share one such delay.
const MAX_RECHECKS: usize = 16;

/// What a runner's job captures. Dropped without having run, it cancels the members that it would have run.
pub(super) struct Runner {
    plan: Arc<Plan>,
    group: Group,
    /// The id of its job.
    id: Id,
    /// The queue that it owns, until it starts.
    queue_index: Option<u32>,
}

impl Runner {
    /// Spawns `job` as the runner that owns the queue at `queue_index`. The caller has checked that the
    /// spawn will succeed.
    pub fn spawn(job: JobBuilder<'_, '_>, plan: &Arc<Plan>, group: &Group, queue_index: u32) {
        let id = job.check().expect("the caller has checked");
        plan.completion.add_runner(group.spawner().scheduler(), id);
        let mut runner =
            Self { plan: plan.clone(), group: group.clone(), id, queue_index: Some(queue_index) };
        _ = job.flagged(Origin::RUNNER).spawn(move |context| runner.execute(Some(context)));
    }

    fn execute(&mut self, context: Option<&Context<'_>>) {
        let Some(queue_index) = self.queue_index.take() else { return };
        let mut active = ActiveRunner {
            runner: self,
            plan: &self.plan,
            context,
            queue_index,
            queue: &self.plan.runners.queues[queue_index as usize],
            next: None,
            has_pushed: true,
            tuning: Tuning::default(),
            rechecks: SmallVec::new(),
            unreported: [0; 8],
            // An empty batch has no member to show that its dependency failed.
            has_failed: context.is_none() && self.plan.members.len() == 0,
        };
        if let Some(time) = self.plan.time_in_order.filter(|_| context.is_some()) {
            active.begin_in_order(time);
        }
        while let Some(chain) = active.next_chain() {
            // SAFETY: a chain is claimed once, and is queued again only by its owner.
            if !unsafe { active.execute_chain(chain) } {
                break;
            }
        }
        active.report_counts();
        let seat = self.group.spawner().scheduler().seat();
        self.plan.completion.remove_runner(&seat, self.id, active.has_failed);
    }

    /// Calls `prepare`, and spawns a new runner as the owner of the queue at `queue_index`. If the job table
    /// is full or the pool is closed, it does neither and gives `false`.
    #[inline(never)]
    fn spawn_for_queue(&self, queue_index: u32, prepare: impl FnOnce()) -> bool {
        // Whoever waits for this runner waits for the whole batch.
        let job =
            self.group.job(self.plan.name).priority(self.plan.priority).flagged(Origin::JOINED);
        let has_record = job.check().is_ok();
        if has_record {
            prepare();
            Self::spawn(job, &self.plan, &self.group, queue_index);
        }
        has_record
    }

    #[cold]
    fn note_panic(&self, member: u32, panic: Box<dyn Any + Send>) -> Phase {
        lock(&self.plan.messages).insert(member, message_of(&*panic));
        drop_quietly(self.group.keep_first(panic));
        Phase::Panicked
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.execute(None);
    }
}

/// The state of a runner while its job runs. It has no context if it is only cancelling members.
struct ActiveRunner<'a> {
    runner: &'a Runner,
    plan: &'a Plan,
    context: Option<&'a Context<'a>>,
    queue_index: u32,
    queue: &'a Queue,
    /// A chain to execute next, without going through the queue.
    next: Option<u32>,
    /// The queue has grown since this runner last considered spawning more runners.
    has_pushed: bool,
    tuning: Tuning,
    /// Members in the middle of a chain that this runner has just parked on. See [`Self::recheck_parked`].
    rechecks: SmallVec<[u32; MAX_RECHECKS]>,
    /// Members that have ended and are not yet reported, by how they ended.
    unreported: [u32; 8],
    /// A member that it has reported did not run to its end.
    has_failed: bool,
}

impl ActiveRunner<'_> {
    /// The next chain to execute, which this runner then owns. `None` means that the runner must end.
    #[inline]
    fn next_chain(&mut self) -> Option<u32> {
        loop {
            let found = self.next.take().or_else(|| self.queue.pop().map(|chain| chain as u32));
            if found.is_some() || !self.refill() {
                return found;
            }
        }
    }

    /// Looks for more chains once the queue is empty, and says whether the runner should go on.
    #[inline(never)]
    fn refill(&mut self) -> bool {
        let (runners, queue_index, may_steal) =
            (&self.plan.runners, self.queue_index, self.context.is_some());
        self.has_pushed = true;
        if may_steal && self.tuning.should_back_off(runners, queue_index) {
            self.recheck_parked();
            if self.queue.len() > 0 {
                return true;
            }
            if self.back_off() {
                return false;
            }
        }
        let may_merge = may_steal && self.tuning.may_merge();
        // The dependencies of the chains just parked are likelier to be in another queue than unclaimed.
        let has_parked = self.tuning.next_round(queue_index) && may_steal;
        if has_parked && runners.steal(queue_index) {
            return true;
        }
        let flags = may_merge.then(|| self.prepare_to_merge());
        if let Some(mut chains) = runners.claim_chains(self.tuning.next_claim_size()) {
            self.tuning.note_claim();
            if let Some(flags) = flags {
                // SAFETY: this runner has just claimed them.
                chains.start = unsafe { self.run_merged(chains.clone(), flags) };
            }
            self.queue.extend(chains.map(u64::from));
            return true;
        }
        if !self.rechecks.is_empty() {
            self.recheck_parked();
            return true;
        }
        self.report_counts();
        if !may_steal {
            runners.release_queue(queue_index);
            return false;
        }
        self.stop_merged_runs();
        let has_queue = runners.steal_or_release(queue_index);
        self.tuning.start_clock(queue_index);
        has_queue
    }

    /// Leaves the work to the leader for a while. If the worker has other jobs of this priority to run, it
    /// gives its queue to a new runner that is queued behind them, and returns `true`.
    fn back_off(&mut self) -> bool {
        let (scheduler, band) =
            (self.runner.group.spawner().scheduler(), self.plan.priority as usize);
        let is_free = self.context.is_some_and(|context| context.is_free);
        let mut has_other_job = false;
        self.tuning.back_off(&self.plan.runners, self.queue_index, |may_yield| {
            let flags = scheduler.signal.flags();
            has_other_job = is_free
                && may_yield
                && flags & 1 << band != 0
                && scheduler.marked(band, 0).any(|lane| lane.backlog(band) > 0);
            has_other_job || Signal::outranks(flags, band)
        });
        has_other_job
            && self.runner.spawn_for_queue(self.queue_index, || scheduler.seat().gather(band))
    }

    /// Executes the chain at `index` until it ends or is parked. Says whether this runner still owns its queue.
    ///
    /// # Safety
    /// This runner owns the chain.
    #[inline]
    unsafe fn execute_chain(&mut self, index: u32) -> bool {
        let (plan, group) = (self.plan, &self.runner.group);
        let (chain, limit) =
            (&plan.members.chains[index as usize], plan.members.end_of_chain(index));
        // SAFETY: this runner owns it.
        let mut cursor = unsafe { chain.with_cursor(|cursor| *cursor) };
        while cursor.member < limit {
            let member = cursor.member;
            let previous_failed =
                member > chain.first && plan.phases[member as usize - 1].load(Relaxed) != RAN;
            let readiness = match previous_failed {
                true => Readiness::DependencyFailed,
                // SAFETY: a cursor before the end of its chain is at an entry.
                false => unsafe { plan.check_dependencies(&mut cursor) },
            };
            let must_skip = match readiness {
                Readiness::Ready => false,
                Readiness::DependencyFailed => true,
                Readiness::BlockedOn(dependency) => {
                    // SAFETY: this runner owns it.
                    unsafe { self.park(index, cursor, dependency) };
                    return true;
                }
            };
            if !self.rechecks.is_empty() {
                self.recheck_parked();
            }
            let flags = group.spawner().scheduler().signal.word().load(Acquire);
            let may_start_members = self.may_start_members(flags);
            let context = self.context.filter(|_| may_start_members && !must_skip);
            if let Some(context) = context {
                if context.is_free && Signal::outranks(flags, plan.priority as usize)
                    // SAFETY: this runner owns the chain.
                    && unsafe { self.yield_to_higher_priority(index, &cursor) }
                {
                    return false;
                }
                if std::mem::take(&mut self.has_pushed) {
                    self.spawn_runners(2);
                }
            }
            // SAFETY: this runner owns the chain, which ends at `limit`.
            let end = unsafe { self.execute_run(&mut cursor, limit, context, flags) };
            let end = if must_skip { Phase::Skipped } else { end };
            self.finish_run(member..cursor.member, end, cursor.member == limit);
        }
        true
    }

    /// Whether members may still start. The pool's `flags` were acquired.
    #[inline]
    fn may_start_members(&self, flags: u32) -> bool {
        flags & Signal::CLOSED == 0 && self.runner.group.cancellations() == self.plan.cancellations
    }

    /// Counts and publishes the `members` of a run, of which the last ended as `end`. This runner `is_idle`
    /// if it has no chain in progress.
    #[inline]
    fn finish_run(&mut self, members: Range<u32>, end: Phase, is_idle: bool) {
        let (plan, count) = (self.plan, members.end - members.start);
        self.unreported[Phase::Ran as usize] += count - 1;
        self.unreported[end as usize] += 1;
        self.tuning.count(&plan.runners, self.queue_index, count);
        plan.publish_end(members, end, |chain| self.accept_unparked(chain, is_idle));
    }

    /// Queues `chain` and gives the queue to a new runner, so that the worker can take a job of a higher
    /// priority. Says whether it could.
    ///
    /// # Safety
    /// This runner owns `chain`, and on success gives it up.
    #[cold]
    unsafe fn yield_to_higher_priority(&self, chain: u32, cursor: &Cursor) -> bool {
        self.runner.spawn_for_queue(self.queue_index, || {
            // SAFETY: this runner owns it until the push.
            unsafe { self.plan.members.chains[chain as usize].with_cursor(|kept| *kept = *cursor) };
            self.queue.push(&[chain.into()]);
        })
    }

    /// Executes one run and gives how its last member ended. Without a context it drops one closure instead.
    ///
    /// # Safety
    /// This runner owns every chain from `cursor` up to the member `limit`, which is after the cursor. It has
    /// not begun any but the first.
    #[inline]
    unsafe fn execute_run(
        &self,
        cursor: &mut Cursor,
        limit: u32,
        context: Option<&Context<'_>>,
        flags: u32,
    ) -> Phase {
        let (plan, member) = (self.plan, cursor.member);
        cursor.kind += u32::from(member == plan.members.end_of_kind(cursor.kind));
        let (kind, words) =
            (&plan.members.kinds[cursor.kind as usize], plan.members.buffer.start());
        let Some(context) = context else {
            // SAFETY: the entry is of this kind.
            _ = unsafe { (kind.run_fn)(words, cursor, None) }.map_err(drop_quietly);
            return Phase::Cancelled;
        };
        let most = if is_observed(flags) { 1 } else { MAX_RUN };
        let run = Run {
            context,
            limit: limit
                .min(plan.members.end_of_kind(cursor.kind))
                .min(member.saturating_add(most)),
            phases: &plan.phases,
            parked: &plan.parked,
            signal: &context.seat.scheduler.signal,
            flags,
        };
        let mut call = || {
            // SAFETY: the limit is within those chains and the kind, and the plan is sealed.
            let end = unsafe { (kind.run_fn)(words, cursor, Some(&run)) };
            end.unwrap_or_else(|panic| self.runner.note_panic(cursor.member - 1, panic))
        };
        if is_observed(flags) { context.seat.observe(flags, kind.name, call) } else { call() }
    }

    /// Takes over a chain that was parked. If this runner `is_idle`, it may execute that chain next.
    fn accept_unparked(&mut self, chain: u32, is_idle: bool) {
        if is_idle && self.next.is_none() && self.queue.len() == 0 {
            self.next = Some(chain);
        } else {
            self.queue.push(&[chain.into()]);
            self.has_pushed = true;
        }
    }

    /// Parks `chain` on `member`, and takes it back if that has ended meanwhile.
    ///
    /// # Safety
    /// This runner owns the chain.
    #[inline(never)]
    unsafe fn park(&mut self, chain: u32, cursor: Cursor, member: u32) {
        let plan = self.plan;
        self.tuning.parked_chains += 1;
        // SAFETY: the caller's promise is the same.
        let is_first = unsafe { plan.park(chain, cursor, member) };
        if plan.has_ended(member) {
            plan.unpark_all(member, |chain| self.accept_unparked(chain, true));
        } else if is_first && plan.is_mid_chain(member) {
            self.rechecks.push(member);
            if self.rechecks.len() == MAX_RECHECKS {
                self.recheck_parked();
            }
        }
    }

    /// There is no fence within a run, so a thread that ends a member and one that parks on it can miss each
    /// other. The fence after the run corrects that, but the run may take long. So the thread that parked
    /// checks again, after enough time for the store to have arrived.
    #[cold]
    fn recheck_parked(&mut self) {
        let plan = self.plan;
        (0..RECHECK_PAUSES).for_each(|_| pause());
        while let Some(member) = self.rechecks.pop() {
            if plan.has_ended(member) {
                plan.unpark_all(member, |chain| self.accept_unparked(chain, false));
            }
        }
    }

    /// Spawns at `most` this many runners, if there is an unowned queue and a chain for each. They do the
    /// same, so with two the number of runners doubles.
    fn spawn_runners(&self, most: usize) {
        for count in 1..=most {
            let Some(queue_index) = self.plan.runners.acquire_queue_for(count) else { return };
            if !self.runner.spawn_for_queue(queue_index, || ()) {
                return self.plan.runners.release_queue(queue_index);
            }
        }
    }

    /// Adds the unreported members to the pool's counters, and subtracts them from the batch's unended ones.
    fn report_counts(&mut self) {
        let seat = self.runner.group.spawner().scheduler().seat();
        let unreported = std::mem::take(&mut self.unreported);
        for (phase, count) in (0..).zip(unreported).filter(|(_, count)| *count > 0) {
            seat.count(Phase::from_bits(phase), count.into());
            self.has_failed |= Phase::from_bits(phase) != Phase::Ran;
            // AcqRel: the last to report sees that every pin is gone.
            if self.plan.runners.unended.fetch_sub(count, AcqRel) == count {
                lock(&self.plan.maps).clear();
            }
        }
    }
}
