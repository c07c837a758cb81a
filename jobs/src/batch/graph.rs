//! A batch that keeps its closures, and so can run again and again.

use std::fmt;
use std::marker::PhantomData;
use std::panic::resume_unwind;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::time::Instant;

use super::chain::Cursor;
use super::runner::Runner;
use super::tuning::History;
use super::{Member, Plan};
use crate::sched::{Origin, Phase};
use crate::scope::Invariant;
use crate::{Context, Group, Outcome, Priority, SpawnError, Spawner};

/// A graph of jobs that is built once and run again and again, such as a frame's. A run allocates nothing.
///
/// Each run passes a `&T` to every member. Members may borrow for `'env`, and keep state of their own
/// from run to run. As in a [`Batch`](crate::Batch), they depend on earlier members, and must not block on
/// each other except through edges.
///
/// ```
/// use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
///
/// # let pool = farvox_jobs::Pool::builder().build()?;
/// let position = AtomicU32::new(0);
/// let mut trail = Vec::new();
/// let mut frame = pool.graph::<u32>("frame");
/// let physics = frame.add("physics", [], |_, step| _ = position.fetch_add(*step, Relaxed))?;
/// frame.add("draw", [physics], |_, _| trail.push(position.load(Relaxed)))?;
/// for step in [1, 2, 3] {
///     frame.run(&step)?;
/// }
/// drop(frame);
/// assert_eq!(trail, [1, 3, 6]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Graph<'env, T = ()> {
    group: Group,
    /// Shared only during a run.
    plan: Arc<Plan>,
    /// The cursor at the start of each chain.
    starts: Vec<Cursor>,
    /// Each is from a box. The plan has only pointers to them, which a run can read without using them up.
    closures: Vec<NonNull<dyn Send + 'env>>,
    input: Arc<AtomicPtr<T>>,
    history: History,
    env: Invariant<'env>,
}

// SAFETY: it owns its closures, which are `Send`, and the input is read only within `run`.
unsafe impl<T> Send for Graph<'_, T> {}
// SAFETY: a shared graph gives access to neither.
unsafe impl<T> Sync for Graph<'_, T> {}

/// What the plan holds for a member.
struct Call<F, T> {
    closure: NonNull<F>,
    input: NonNull<AtomicPtr<T>>,
}

// SAFETY: it is used as a `&mut F` and a `&T`.
unsafe impl<F: Send, T: Sync> Send for Call<F, T> {}

impl<F: FnMut(&Context<'_>, &T), T> Call<F, T> {
    /// # Safety
    /// The graph is running, and this is the member's one call in that run.
    #[inline]
    unsafe fn invoke(mut self, context: &Context<'_>) {
        // SAFETY: `run` borrows the graph and the input until every member has ended.
        unsafe { self.closure.as_mut()(context, &*self.input.as_ref().load(Relaxed)) }
    }
}

impl Spawner {
    /// An empty graph, whose runs take a `&T`.
    pub fn graph<'env, T: Sync>(&self, name: &'static str) -> Graph<'env, T> {
        let mut plan = Plan::default();
        plan.reset(name);
        let (group, plan) = (Group::new(self, true), Arc::new(plan));
        let (starts, closures, input, history) = Default::default();
        Graph { group, plan, starts, closures, input, history, env: PhantomData }
    }
}

impl<'env, T: Sync> Graph<'env, T> {
    fn plan(&mut self) -> &mut Plan {
        Arc::get_mut(&mut self.plan).expect("a runner drops the plan before it ends")
    }

    /// Sets the priority of every member.
    #[must_use]
    pub fn priority(mut self, priority: Priority) -> Self {
        self.plan().priority = priority;
        self
    }

    /// Adds a member that runs `after` earlier ones. In a run in which one of those panics, it is skipped.
    ///
    /// # Errors
    /// [`Foreign`](SpawnError::Foreign) if a dependency is of another graph, and
    /// [`TooLarge`](SpawnError::TooLarge) if the graph is full. The graph stays as it was.
    pub fn add<F: FnMut(&Context<'_>, &T) + Send + 'env>(
        &mut self,
        name: &'static str,
        after: impl IntoIterator<Item = Member>,
        work: F,
    ) -> Result<Member, SpawnError> {
        let input = NonNull::from(&*self.input);
        let members = &mut self.plan().members;
        let entry = members.add_edges(members.begin_entry(), after)?;
        let closure = NonNull::from(Box::leak(Box::new(work)));
        let call = Call { closure, input };
        let body = move |context: &Context<'_>| {
            // SAFETY: only `run` submits the plan, which runs each member at most once.
            unsafe { call.invoke(context) };
            Some(())
        };
        // SAFETY: `body` is two pointers with no `drop`, so each run may read it again; what they point to
        // lives as long as the graph.
        let member = unsafe { members.add(entry, name, body) };
        self.closures.push(closure);
        if let Some(chain) = self.plan.members.chains.get(self.starts.len()) {
            // SAFETY: nothing is running.
            self.starts.push(unsafe { chain.with_cursor(|cursor| *cursor) });
        }
        member
    }

    /// Runs every member once, and returns when all have ended. The calling thread takes part.
    ///
    /// # Errors
    /// [`Full`](SpawnError::Full) if the pool's table is, and then no member has run, or
    /// [`Closed`](SpawnError::Closed) if the pool has been dropped, and then some may have.
    ///
    /// # Panics
    /// With the first panic of a member, once all have ended. The graph can still be run again.
    pub fn run(&mut self, input: &T) -> Result<(), SpawnError> {
        let Self { group, plan, starts, history, .. } = self;
        let first = group.job(plan.name).priority(plan.priority).flagged(Origin::JOINED);
        first.check()?;
        let own = Arc::get_mut(plan).expect("a runner drops the plan before it ends");
        for (chain, start) in own.members.chains.iter().zip(starts) {
            // SAFETY: nothing is running.
            unsafe { chain.with_cursor(|cursor| *cursor = *start) };
        }
        own.seal(group.cancellations(), group.spawner().workers() + 1);
        own.time_in_order = history.time_in_order(own.members.len());
        self.input.store(ptr::from_ref(input).cast_mut(), Relaxed);
        let scheduler = group.spawner().scheduler();
        scheduler.seat().count(Phase::Waiting, plan.members.len().into());
        let began = Instant::now();
        group.wait_for_borrowers(|| Runner::spawn(first, plan, group, 0));
        history.note_run(plan.members.len(), began.elapsed());
        if let Some(panic) = group.take_first_panic() {
            resume_unwind(panic);
        }
        if scheduler.signal.is_closed() { Err(SpawnError::Closed) } else { Ok(()) }
    }

    /// How `member` ended in the last run, if it took part in that and is of this graph.
    pub fn outcome(&self, member: Member) -> Option<Outcome> {
        self.plan.outcome(member)
    }
}

impl<T> Drop for Graph<'_, T> {
    fn drop(&mut self) {
        // SAFETY: each came from a box, and nothing is running.
        let own = |closure: NonNull<_>| unsafe { Box::from_raw(closure.as_ptr()) };
        // Collected first, so that a panic in one's `drop` does not leak the rest.
        drop(self.closures.drain(..).map(own).collect::<Vec<Box<dyn Send>>>());
    }
}

impl<T> fmt::Debug for Graph<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("members", &self.plan.members.len()).finish_non_exhaustive()
    }
}
