//! Many jobs built in private and submitted at once.
//!
//! A batch's members take no records. They lie side by side in a [`Plan`], and are run by its *crew*:
//! ordinary jobs, at most one for each thread, that come and go with the amount of ready work.

mod crew;
mod plan;

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use crew::Hand;
pub(crate) use plan::Plan;

use crate::needs::{Need, needs};
use crate::sched::{Body, Phase};
use crate::scope::Invariant;
use crate::slot_map::Kept;
use crate::sync::get_mut;
use crate::{Context, Group, Handle, Job, JobBuilder, Outcome, Priority, SlotMap, SpawnError};

/// A graph of jobs that is built first and then submitted, which is much the cheapest way to run
/// many. Dropping a batch drops its closures.
///
/// Members depend on earlier members, may need slots, and each have an outcome. They share the
/// batch's priority and its dependencies on other jobs, and are waited for and cancelled through
/// the group.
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
    /// The first job of the crew.
    first: JobBuilder<'a, 'env>,
    plan: Plan,
    /// An allocation for the plan, which nothing else shares.
    home: Option<Arc<Plan>>,
}

/// Names a job of one [`Batch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Member(u64);

/// The outcomes of a batch. Dropping it lets the batch carry on.
pub struct Submitted(Arc<Plan>);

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
    /// One more than the highest index among the edges; past the plan's end if one is foreign.
    latest: u64,
    env: Invariant<'env>,
}

impl<'a, 'env> Batch<'a, 'env> {
    pub(crate) fn new(group: &'a Group, first: JobBuilder<'a, 'env>, name: &'static str) -> Self {
        let mut home = group.swap_spare_plan(None);
        let spare = home.as_mut().and_then(Arc::get_mut).map(std::mem::take);
        let home = home.filter(|_| spare.is_some());
        let mut plan = spare.unwrap_or_default();
        plan.reset(name, group.spawner().workers() + 1);
        Self { group, first, plan, home }
    }

    /// Sets the band of every member.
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
        self.plan.begin_edges();
        let draft = Draft { plan: &mut self.plan, name, latest: 0, env: PhantomData };
        MemberBuilder { draft, needs: () }
    }

    /// Lets the members start. This never blocks, and never runs a job.
    pub fn submit(self) -> Result<Submitted, SpawnError> {
        let Self { group, first, mut plan, home } = self;
        first.check()?;
        plan.seal(group.cancellations());
        group.spawner().scheduler().seat().count(Phase::Waiting, plan.len().into());
        let mut shared = home.unwrap_or_default();
        *Arc::get_mut(&mut shared).expect("nothing else shares a home") = plan;
        group.swap_spare_plan(Some(shared.clone()));
        Hand::hire(first, &shared, group, 0);
        Ok(Submitted(shared))
    }
}

impl<N> MemberBuilder<'_, '_, N> {
    /// Makes the job wait for an earlier member. Unless that one runs to its end, this one is skipped.
    #[inline]
    pub fn after(self, member: Member) -> Self {
        self.after_all([member])
    }

    /// Calls [`after`](Self::after) with each of `members`.
    #[inline]
    pub fn after_all(mut self, members: impl IntoIterator<Item = Member>) -> Self {
        self.draft.latest = self.draft.latest.max(self.draft.plan.add_edges(members));
        self
    }
}

/// Reaches `map` without a count of its own: the plan keeps the map for all its members.
#[inline]
fn reach<V: Send + Sync + 'static>(
    draft: &mut Draft<'_, '_>,
    map: &SlotMap<V>,
    _near: Option<Handle<V>>,
) -> Kept<V> {
    // SAFETY: the result goes into a member's closure, and the plan empties `maps` after the last.
    unsafe { map.kept_by(get_mut(&mut draft.plan.maps)) }
}

#[inline]
fn add<'env>(draft: Draft<'_, 'env>, body: impl Body<()> + 'env) -> Result<Member, SpawnError> {
    // SAFETY: the plan is dropped with its batch, within `'env`, or else is submitted. Unless `'env`
    // is `'static` its crew then belongs to a scope, which waits for it within `'env`.
    unsafe { draft.plan.add(draft.name, draft.latest, body) }
}

needs! {
    MemberBuilder, Kept, add,
    /// Adds the job to the batch.
    fn spawn<>(..) -> Member
}

impl Submitted {
    /// How `member` ended, if it has and is of this batch. This never blocks.
    pub fn outcome(&self, member: Member) -> Option<Outcome> {
        self.0.outcome(member)
    }
}

impl fmt::Debug for Batch<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch").field("members", &self.plan.len()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Submitted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Submitted").field("members", &self.0.len()).finish_non_exhaustive()
    }
}
