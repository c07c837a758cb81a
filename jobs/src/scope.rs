//! Jobs that borrow.

use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::sched::{Body, Id, drop_quietly};
use crate::{Batch, Context, Group, JobBuilder, SpawnError, Spawner};

pub(crate) type Invariant<'a> = PhantomData<fn(&'a ()) -> &'a ()>;

/// Spawns jobs that borrow from outside [`Spawner::scope`]. For a result that borrows too, see
/// [`spawn_borrowing`](JobBuilder::spawn_borrowing).
///
/// What is made inside the scope does not live long enough:
///
/// ```compile_fail,E0597
/// # let pool = farvox_jobs::Pool::builder().build().unwrap();
/// pool.scope(|scope| {
///     let local = 1;
///     let borrowed = &local;
///     scope.job("read").spawn(move |_| *borrowed).unwrap();
/// });
/// ```
pub struct Scope<'scope, 'env: 'scope> {
    group: Group,
    /// The job that made the scope, and so waits for all of its jobs.
    parent: Option<Id>,
    _lifetimes: (Invariant<'scope>, Invariant<'env>),
}

/// Hands the panics of a scope's jobs to the scope.
#[derive(Clone, Copy)]
pub(crate) struct Guard<'env>(Option<&'env Group>, Invariant<'env>);

impl Guard<'static> {
    pub const NONE: Self = Self(None, PhantomData);
}

impl<'env> Guard<'env> {
    #[inline]
    pub fn wrap<R, F: Body<R>>(self, body: F) -> impl Body<R> + use<'env, R, F> {
        move |context: &Context<'_>| {
            catch_unwind(AssertUnwindSafe(|| body(context))).unwrap_or_else(|panic| match self.0 {
                Some(group) => resume_unwind(group.keep_first(panic)),
                None => resume_unwind(panic),
            })
        }
    }
}

impl<'scope> Scope<'scope, '_> {
    /// Begins a job that may borrow. It may use the scope to spawn more.
    #[inline]
    pub fn job(&'scope self, name: &'static str) -> JobBuilder<'scope, 'scope> {
        let guard = Guard(Some(&self.group), PhantomData);
        JobBuilder::new(self.group.spawner(), Some(&self.group), guard, name).joined_by(self.parent)
    }

    /// Begins a batch of jobs that may borrow.
    pub fn batch(&'scope self, name: &'static str) -> Batch<'scope, 'scope> {
        Batch::new(&self.group, self.job(name), name)
    }
}

impl std::fmt::Debug for Scope<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scope").finish_non_exhaustive()
    }
}

impl Spawner {
    /// Calls `body`, and then [waits](Group::wait) for every job that was spawned in the scope.
    ///
    /// # Panics
    /// With the panic of `body`, or else the first of a job, once every job has ended.
    ///
    /// ```
    /// # let pool = farvox_jobs::Pool::builder().build()?;
    /// let (mut left, mut right) = (0, 0);
    /// pool.scope(|scope| {
    ///     scope.job("left").spawn(|_| left = 1)?;
    ///     scope.job("right").spawn(|_| right = 2)
    /// })?;
    /// assert_eq!(left + right, 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn scope<'env, R>(
        &self,
        body: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> R,
    ) -> R {
        let parent = self.scheduler().seat().lane.own.running.get();
        let scope = Scope { group: Group::new(self, true), parent, _lifetimes: Default::default() };
        let result =
            scope.group.wait_for_borrowers(|| catch_unwind(AssertUnwindSafe(|| body(&scope))));
        let job_panic = scope.group.take_first_panic();
        match (result, job_panic) {
            (Ok(result), None) => result,
            (Ok(result), Some(panic)) => {
                drop(result);
                resume_unwind(panic)
            }
            (Err(panic), job_panic) => {
                job_panic.into_iter().for_each(drop_quietly);
                resume_unwind(panic)
            }
        }
    }

    /// Runs `work` on each of `items`, as one job each, and waits for them.
    ///
    /// # Errors
    /// [`Closed`](SpawnError::Closed) if the pool was dropped, and then some items may have run. After
    /// [`Full`](SpawnError::Full) or [`TooLarge`](SpawnError::TooLarge), none has.
    ///
    /// # Panics
    /// As for [`scope`](Self::scope).
    ///
    /// ```
    /// # let pool = farvox_jobs::Pool::builder().build()?;
    /// let mut pixels = vec![1u8; 4096];
    /// pool.for_each("invert", pixels.chunks_mut(256), |_, row| row.iter_mut().for_each(|p| *p = !*p))?;
    /// assert!(pixels.iter().all(|&p| p == 254));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn for_each<T: Send>(
        &self,
        name: &'static str,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(&Context<'_>, T) + Sync,
    ) -> Result<(), SpawnError> {
        let work = &work;
        self.scope(|scope| {
            let mut batch = scope.batch(name);
            batch.extend(name, items, |_| None, work)?;
            batch.submit().map(drop)
        })?;
        // Closing cancels jobs, and nothing else can cancel these.
        if self.scheduler().signal.is_closed() { Err(SpawnError::Closed) } else { Ok(()) }
    }
}
