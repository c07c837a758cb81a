//! Jobs that only one thread runs, when it asks.

use std::fmt;
use std::marker::PhantomData;

use crate::sched::{QueueKey, State};
use crate::sync::lock;
use crate::{Context, Spawner};

/// The jobs that are for this thread alone, such as calls to a window or a GPU. They have edges,
/// handles and outcomes like any other, but no priority.
///
/// They run in [`run_ready`](Self::run_ready), and when this thread waits for them or for a job that
/// depends on them. Dropping the queue cancels them, each once it is ready.
///
/// ```
/// # let pool = farvox_jobs::Pool::builder().build()?;
/// let main = pool.thread_queue();
/// let mesh = pool.job("mesh").spawn(|_| vec![1, 2, 3])?;
/// let upload = pool.job("upload").on(main.id()).with_result(mesh);
/// let upload = upload.spawn(|_, _mesh| std::thread::current().id())?;
/// while !upload.is_finished() {
///     main.run_ready(); // Once a frame.
/// }
/// assert_eq!(upload.join(), Ok(std::thread::current().id()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// It stays on its thread:
///
/// ```compile_fail,E0277
/// # let pool = farvox_jobs::Pool::builder().build().unwrap();
/// let main = pool.thread_queue();
/// std::thread::spawn(move || main.run_ready());
/// ```
pub struct ThreadQueue {
    spawner: Spawner,
    key: QueueKey,
    not_send: PhantomData<*const ()>,
}

/// Names a [`ThreadQueue`] from any thread, for [`JobBuilder::on`](crate::JobBuilder::on).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ThreadQueueId {
    pub(crate) pool: u64,
    pub(crate) key: QueueKey,
}

impl Spawner {
    /// A new queue of jobs for the calling thread.
    pub fn thread_queue(&self) -> ThreadQueue {
        let key = lock(&self.scheduler().pinned).open();
        ThreadQueue { spawner: self.clone(), key, not_send: PhantomData }
    }
}

impl ThreadQueue {
    /// The queue's copyable id.
    pub fn id(&self) -> ThreadQueueId {
        ThreadQueueId { pool: self.spawner.scheduler().identity, key: self.key }
    }

    /// Runs the jobs that are ready now, oldest first, and says how many. Those that become ready meanwhile
    /// are left for the next call. It never waits.
    pub fn run_ready(&self) -> usize {
        let queued = lock(&self.spawner.scheduler().pinned).len(self.key);
        (0..queued).filter(|_| self.run_oldest() == Some(true)).count()
    }

    /// Runs the oldest ready job, and says whether there was one. With it a caller can keep to a budget.
    pub fn run_one(&self) -> bool {
        std::iter::from_fn(|| self.run_oldest()).any(|has_run| has_run)
    }

    /// Uses up an entry, if there is one, and says whether its job was still to be run.
    fn run_oldest(&self) -> Option<bool> {
        let scheduler = self.spawner.scheduler();
        let id = lock(&scheduler.pinned).pop(self.key)?;
        let job = scheduler.claim(id, |state| state.band() == State::PINNED);
        Some(job.map(|job| Context::new(&self.spawner, false).run_nested(job)).is_some())
    }
}

impl Drop for ThreadQueue {
    fn drop(&mut self) {
        let left = lock(&self.spawner.scheduler().pinned).close(self.key);
        let seat = self.spawner.scheduler().seat();
        left.into_iter().for_each(|id| _ = seat.cancel(id));
        self.spawner.drain_if_closed();
    }
}

impl fmt::Debug for ThreadQueue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadQueue").finish_non_exhaustive()
    }
}
