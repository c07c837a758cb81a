//! Results that flow along edges.

use std::ops::Deref;

use crate::builder::submit;
use crate::needs::{Append, Need};
use crate::sched::Origin;
use crate::{Context, Job, JobBuilder, SpawnError};

/// One job's result, which is moved to the job that needs it.
#[expect(missing_debug_implementations, reason = "users can neither name nor hold one")]
pub struct Moved<R>(Job<R>);

impl<R: Send> Need for Moved<R> {
    type Pins<'a> = Option<R>;
    type Ref<'a> = R;

    #[inline]
    fn pin(&mut self) -> Option<Self::Pins<'_>> {
        self.0.take().map(Some)
    }

    #[inline]
    fn lend<'a>(result: &'a mut Self::Pins<'_>) -> Self::Ref<'a> {
        result.take().expect("a need is lent once")
    }
}

/// The results of several jobs, in order.
#[expect(missing_debug_implementations, reason = "users can neither name nor hold one")]
pub struct AllMoved<R>(Vec<Job<R>>);

impl<R: Send> Need for AllMoved<R> {
    type Pins<'a> = Vec<R>;
    type Ref<'a> = Vec<R>;

    fn pin(&mut self) -> Option<Self::Pins<'_>> {
        self.0.iter_mut().map(Job::take).collect()
    }

    fn lend<'a>(results: &'a mut Self::Pins<'_>) -> Self::Ref<'a> {
        std::mem::take(results)
    }
}

/// A result that stays with its job, whose handle `J` points to.
#[expect(missing_debug_implementations, reason = "users can neither name nor hold one")]
pub struct Lent<J>(J);

impl<R: Sync + 'static, J: Deref<Target = Job<R>> + Send> Need for Lent<J> {
    type Pins<'a> = &'a R;
    type Ref<'a> = &'a R;

    #[inline]
    fn pin(&mut self) -> Option<Self::Pins<'_>> {
        self.0.result()
    }

    #[inline]
    fn lend<'a>(result: &'a mut Self::Pins<'_>) -> Self::Ref<'a> {
        result
    }
}

impl<'a, 'env, N> JobBuilder<'a, 'env, N> {
    /// Makes the job wait for `job`, and passes the closure its result as a further argument. If that
    /// has been [taken](Job::take), the job is rejected.
    ///
    /// ```
    /// # let pool = farvox_jobs::Pool::builder().build()?;
    /// let name = pool.job("name").spawn(|_| String::from("answer"))?;
    /// let value = pool.job("value").spawn(|_| 42)?;
    /// let line = pool.job("line").with_result(name).with_result(value);
    /// let line = line.spawn(|_, name, value| format!("{name} = {value}"))?;
    /// assert_eq!(line.join()?, "answer = 42");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn with_result<R: Send + 'env>(self, job: Job<R>) -> JobBuilder<'a, 'env, N::Longer>
    where
        N: Append<Moved<R>>,
    {
        self.after(&job).needing(Moved(job))
    }

    /// As [`with_result`](Self::with_result) for any number of `jobs`, whose results come as one `Vec`.
    ///
    /// ```
    /// # let pool = farvox_jobs::Pool::builder().build()?;
    /// let squares = (1..=4).map(|n| pool.job("square").spawn(move |_| n * n));
    /// let sum = pool.job("sum").with_results(squares.collect::<Result<Vec<_>, _>>()?);
    /// assert_eq!(sum.spawn(|_, squares| squares.iter().sum::<u32>())?.join(), Ok(30));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_results<R: Send + 'env>(
        self,
        jobs: impl IntoIterator<Item = Job<R>>,
    ) -> JobBuilder<'a, 'env, N::Longer>
    where
        N: Append<AllMoved<R>>,
    {
        let jobs = Vec::from_iter(jobs);
        self.after_all(&jobs).needing(AllMoved(jobs))
    }

    /// As [`with_result`](Self::with_result), but the closure borrows the result, so that several jobs
    /// can share one. `job` is an `Arc<Job<R>>`, or in a scope a `&Job<R>` from outside it.
    ///
    /// ```
    /// # let pool = farvox_jobs::Pool::builder().build()?;
    /// let text = pool.job("load").spawn(|_| String::from("a b c"))?;
    /// let (mut bytes, mut words) = (0, 0);
    /// pool.scope(|scope| {
    ///     scope.job("bytes").with_result_ref(&text).spawn(|_, text| bytes = text.len())?;
    ///     scope.job("words").with_result_ref(&text).spawn(|_, text| words = text.split(' ').count())
    /// })?;
    /// assert_eq!((bytes, words), (5, 3));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn with_result_ref<R: Sync + 'static, J: Deref<Target = Job<R>> + Send + 'env>(
        self,
        job: J,
    ) -> JobBuilder<'a, 'env, N::Longer>
    where
        N: Append<Lent<J>>,
    {
        self.after(&job).needing(Lent(job))
    }
}

macro_rules! spawn_borrowing {
    ($(#[$attribute:meta])* $($Need:ident $need:ident)*) => {
        impl<'env, $($Need: Need),*> JobBuilder<'_, 'env, ($($Need,)*)> {
            $(#[$attribute])*
            #[inline]
            pub fn spawn_borrowing<R: Send + 'env, F>(self, work: F) -> Result<Job<R>, SpawnError>
            where
                F: for<'p> FnOnce(&'p Context<'p>, $($Need::Ref<'p>),*) -> R + Send + 'env,
            {
                let (draft, ($(mut $need,)*)) = self.flagged(Origin::BORROWS).into_parts();
                let body = move |context: &Context<'_>| {
                    $(let mut $need = $need.pin()?;)*
                    Some(work(context, $($Need::lend(&mut $need)),*))
                };
                // SAFETY: the closure, each need and the result outlive `'env`, and the job is flagged.
                unsafe { submit(draft, body) }
            }
        }
    };
}

spawn_borrowing! {
    /// As [`spawn`](Self::spawn), for a result that borrows from outside the job's scope. It too can
    /// follow calls of `with` and its like.
    ///
    /// # Errors
    /// As for [`spawn`](Self::spawn).
    ///
    /// ```
    /// # let pool = farvox_jobs::Pool::builder().build()?;
    /// let text = String::from("one three two");
    /// let longest = pool.scope(|scope| {
    ///     let words = scope.job("split").spawn_borrowing(|_| Vec::from_iter(text.split(' ')))?;
    ///     let longest = scope.job("longest").with_result(words);
    ///     longest.spawn_borrowing(|_, words| words.into_iter().max_by_key(|word| word.len()))
    /// })?;
    /// assert_eq!(longest.join()?, Some("three"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// The handle lasts no longer than what the result borrows:
    ///
    /// ```compile_fail,E0505
    /// # let pool = farvox_jobs::Pool::builder().build().unwrap();
    /// let text = String::from("gone");
    /// let job = pool.scope(|scope| scope.job("view").spawn_borrowing(|_| text.as_str())).unwrap();
    /// drop(text);
    /// job.join();
    /// ```
}
spawn_borrowing!(#[doc(hidden)] A a);
spawn_borrowing!(#[doc(hidden)] A a B b);
spawn_borrowing!(#[doc(hidden)] A a B b C c);
spawn_borrowing!(#[doc(hidden)] A a B b C c D d);
spawn_borrowing!(#[doc(hidden)] A a B b C c D d E e);
spawn_borrowing!(#[doc(hidden)] A a B b C c D d E e G g);

impl<R: Send + 'static> Job<R> {
    /// Spawns a job that is given this one's result. It is short for
    /// [`with_result`](JobBuilder::with_result), through which it can have a priority or a group.
    ///
    /// # Errors
    /// As for [`JobBuilder::spawn`].
    ///
    /// ```
    /// # let pool = farvox_jobs::Pool::builder().build()?;
    /// let text = pool.job("load").spawn(|_| String::from("a b c"))?;
    /// let words = text.then("count", |_, text| text.split(' ').count())?;
    /// assert_eq!(words.join(), Ok(3));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn then<T: Send + 'static>(
        self,
        name: &'static str,
        work: impl FnOnce(&Context<'_>, R) -> T + Send + 'static,
    ) -> Result<Job<T>, SpawnError> {
        self.spawner().job(name).with_result(self).spawn(work)
    }
}
