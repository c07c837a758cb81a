//! Many jobs that are built on one thread and submitted at once.
//!
//! A batch's members take no records in the job table. They are written to a *member list*, which
//! becomes part of the [`Plan`] that all threads share.
//!
//! - A *chain* is consecutive members that each depend on the one before. It is the unit of scheduling.
//! - A *runner* is an ordinary job that executes chains. There is at most one for each thread, and they
//!   are spawned and end as the amount of ready work changes.
//! - A *run* is consecutive members that a runner executes in one loop, with one fence at the end.

mod chain;
mod completion;
mod graph;
mod member_list;
mod plan;
mod run;
mod runner;
mod runners;
mod tuning;
mod word_buffer;

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

pub use graph::Graph;
use member_list::Entry;
pub(crate) use plan::Plan;
use runner::Runner;

use crate::needs::{Need, needs};
use crate::sched::{Body, Notice, Phase};
use crate::scope::Invariant;
use crate::slot_map::Kept;
use crate::sync::get_mut;
use crate::{
    Context, Group, Handle, Job, JobBuilder, Outcome, Priority, SlotMap, SpawnError, Spawner,
};

/// A graph of jobs that is built first and then submitted, which is much the cheapest way to run
/// many. Dropping a batch drops its closures.
///
/// Members depend on earlier members, may need slots, and each have an outcome. They share the
/// batch's priority and its dependencies on other jobs, and are waited for and cancelled through
/// the group. They must not block on each other except through edges: two members that are both
/// ready may still run one after the other.
///
/// ```
/// # use farvox_jobs::Outcome;
/// # let pool = farvox_jobs::Pool::builder().build()?;
/// let group = pool.group();
/// let mut batch = group.batch("build");
/// let parse = batch.job("parse").spawn(|_| println!("parsed"))?;
/// let check = batch.job("check").after(parse).spawn(|_| println!("checked"))?;
/// let submitted = batch.submit()?;
/// group.wait();
/// assert_eq!(submitted.outcome(check), Some(Outcome::Ran));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "a batch does nothing until it is submitted"]
pub struct Batch<'a, 'env> {
    group: &'a Group,
    /// The job that will be the first runner.
    first: JobBuilder<'a, 'env>,
    plan: Plan,
    /// An allocation for the plan, which nothing else shares.
    allocation: Option<Arc<Plan>>,
    notice: Notice<'a>,
}

/// Names a job of one [`Batch`] or [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Member(u64);

impl Member {
    /// How many members were added to the batch before this one.
    pub fn position(self) -> u32 {
        self.0 as u32
    }
}

/// The outcomes of a batch. Dropping it lets the batch carry on.
pub struct Submitted(OnPool);

struct OnPool {
    plan: Arc<Plan>,
    spawner: Spawner,
}

/// A member of a [`Batch`] that is being described. Its closure is like that of a [`JobBuilder`],
/// but gives no result.
#[must_use = "a job does nothing until it is spawned"]
pub struct MemberBuilder<'a, 'env, N = ()> {
    draft: Draft<'a, 'env>,
    needs: N,
}

struct Draft<'a, 'env> {
    plan: &'a mut Plan,
    name: &'static str,
    entry: Result<Entry, SpawnError>,
    env: Invariant<'env>,
}

impl<'a, 'env> Batch<'a, 'env> {
    pub(crate) fn new(group: &'a Group, first: JobBuilder<'a, 'env>, name: &'static str) -> Self {
        let mut allocation = group.swap_spare_plan(None);
        let spare = allocation.as_mut().and_then(Arc::get_mut).map(std::mem::take);
        let allocation = allocation.filter(|_| spare.is_some());
        let mut plan = spare.unwrap_or_default();
        plan.reset(name);
        let notice = group.spawner().scheduler().signal.give_notice();
        Self { group, first, plan, allocation, notice }
    }

    /// Sets the priority of every member.
    pub fn priority(mut self, priority: Priority) -> Self {
        self.plan.priority = priority;
        Self { first: self.first.priority(priority), ..self }
    }

    /// Makes the whole batch wait for `job`. Unless that runs to its end, no member runs.
    pub fn after<R>(self, job: &Job<R>) -> Self {
        Self { first: self.first.after(job), ..self }
    }

    /// Begins a member.
    #[inline]
    pub fn job(&mut self, name: &'static str) -> MemberBuilder<'_, 'env> {
        let entry = Ok(self.plan.members.begin_entry());
        let draft = Draft { plan: &mut self.plan, name, entry, env: PhantomData };
        MemberBuilder { draft, needs: () }
    }

    /// Adds a member for each of `items`, which is the cheapest way to add many. It waits for
    /// the earlier members whose [positions](Member::position) `after` gives, and then passes the item to its
    /// own clone of `work`. Gives the new members' positions.
    ///
    /// # Errors
    /// As for [`MemberBuilder::spawn`]; a position that is not an earlier member's is
    /// [`Foreign`](SpawnError::Foreign). The members before the faulty one stay in the batch.
    ///
    /// ```
    /// # let pool = farvox_jobs::Pool::builder().build()?;
    /// let group = pool.group();
    /// let mut batch = group.batch("triangle");
    /// batch.extend("row", 0..100u32, |row| row.checked_sub(1), |_, row| println!("{row}"))?;
    /// let last = batch.member(99).unwrap();
    /// batch.job("total").after(last).spawn(|_| println!("done"))?;
    /// batch.submit()?;
    /// group.wait();
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn extend<T: Send + 'env, P: IntoIterator<Item = u32>>(
        &mut self,
        name: &'static str,
        items: impl IntoIterator<Item = T>,
        after: impl FnMut(&T) -> P,
        work: impl FnOnce(&Context<'_>, T) + Clone + Send + 'env,
    ) -> Result<Range<u32>, SpawnError> {
        let first = self.plan.members.len();
        let body = move |item| {
            let work = work.clone();
            move |context: &Context<'_>| {
                work(context, item);
                Some(())
            }
        };
        // SAFETY: as in `add`, below.
        unsafe { self.plan.members.extend(name, items.into_iter(), after, body) }?;
        Ok(first..self.plan.members.len())
    }

    /// The member at a [`position`](Member::position), if there is one yet.
    pub fn member(&self, position: u32) -> Option<Member> {
        (position < self.plan.members.len()).then(|| self.plan.members.member(position))
    }

    /// Lets the members start. This never blocks, and never runs a job.
    ///
    /// # Errors
    /// As for [`JobBuilder::spawn`], since a batch takes one record of the job table. No member has then run.
    pub fn submit(self) -> Result<Submitted, SpawnError> {
        let Self { group, first, mut plan, allocation, notice: _notice } = self;
        let runner = first.check()?;
        group.spawner().scheduler().seat().note_submission(runner, group.key());
        plan.seal(group.cancellations(), group.spawner().workers() + 1);
        group.spawner().scheduler().seat().count(Phase::Waiting, plan.members.len().into());
        let mut shared = allocation.unwrap_or_default();
        *Arc::get_mut(&mut shared).expect("nothing else shares the allocation") = plan;
        group.swap_spare_plan(Some(shared.clone()));
        Runner::spawn(first, &shared, group, 0);
        Ok(Submitted(OnPool { plan: shared, spawner: group.spawner().clone() }))
    }
}

impl<N> MemberBuilder<'_, '_, N> {
    /// Makes the job wait for an earlier member. Unless that one runs to its end, this one is skipped.
    ///
    /// Unlike a single job, a skipped member may end while its other dependencies still run, and so
    /// may the members after it. Only waiting for the group shows that all have ended.
    #[inline]
    pub fn after(self, member: Member) -> Self {
        self.after_all([member])
    }

    /// Calls [`after`](Self::after) with each of `members`.
    #[inline]
    pub fn after_all(mut self, members: impl IntoIterator<Item = Member>) -> Self {
        let Draft { plan, entry, .. } = &mut self.draft;
        *entry = entry.and_then(|entry| plan.members.add_edges(entry, members));
        self
    }
}

/// Refers to `map` with no reference count for this member: the plan keeps the map alive for all.
#[inline]
fn reach<V: Send + Sync + 'static>(
    draft: &mut Draft<'_, '_>,
    map: &SlotMap<V>,
    _near: Option<Handle<V>>,
) -> Kept<V> {
    // SAFETY: the result goes into a member's closure, and the plan empties `maps` after the last.
    unsafe { map.kept_by(get_mut(&mut draft.plan.maps)) }
}

/// # Safety
/// What `body` borrows outlives the draft's `'env`.
#[inline]
unsafe fn add(draft: Draft<'_, '_>, body: impl Body<()>) -> Result<Member, SpawnError> {
    // SAFETY: the plan is dropped with its batch, within `'env`, or else is submitted. Unless `'env`
    // is `'static` its runners then belong to a scope, which waits for them within `'env`.
    unsafe { draft.plan.members.add(draft.entry?, draft.name, body) }
}

needs! {
    MemberBuilder, Kept, add,
    /// Adds the job to the batch.
    ///
    /// # Errors
    /// [`Foreign`](SpawnError::Foreign) if a dependency is of another batch, and
    /// [`TooLarge`](SpawnError::TooLarge) if the batch is full. The batch stays as it was.
    fn spawn<>(..) -> Member
}

impl Submitted {
    /// How `member` ended, if it has and is of this batch. This never blocks.
    pub fn outcome(&self, member: Member) -> Option<Outcome> {
        self.0.plan.outcome(member)
    }

    /// A job that ends once every member has, for other jobs and batches to depend on, or to wait for.
    /// It is skipped unless every member ran to its end. Cancelling it leaves the batch alone.
    ///
    /// # Errors
    /// [`Closed`](SpawnError::Closed) if the pool has been dropped, and [`Full`](SpawnError::Full) if
    /// its table is.
    ///
    /// ```
    /// # let pool = farvox_jobs::Pool::builder().build()?;
    /// let group = pool.group();
    /// let mut batch = group.batch("tiles");
    /// batch.extend("tile", 0..100, |_| None, |_, tile| println!("{tile}"))?;
    /// let tiles = batch.submit()?.job()?;
    /// pool.job("stitch").after(&tiles).spawn(|_| println!("all there"))?.join()?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn job(&self) -> Result<Job<()>, SpawnError> {
        self.0.plan.completion.job(&self.0.spawner.scheduler().seat(), self.0.plan.name)
    }
}

impl fmt::Debug for Batch<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch").field("members", &self.plan.members.len()).finish_non_exhaustive()
    }
}

impl<N> fmt::Debug for MemberBuilder<'_, '_, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemberBuilder").field("name", &self.draft.name).finish_non_exhaustive()
    }
}

impl fmt::Debug for Submitted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Submitted")
            .field("members", &self.0.plan.members.len())
            .finish_non_exhaustive()
    }
}
