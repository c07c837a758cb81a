//! Starting and stopping the threads.

use std::fmt;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};

use crate::sched::{self, MAX_RECORDS, Scheduler, State, drop_quietly, message_of};
use crate::sync::thread;
use crate::{BuildError, Spawner, profile};

/// A fixed set of worker threads. It has all the methods of its [`Spawner`].
///
/// Dropping it cancels every job that has not started, and waits for those that are running. Dropped
/// inside one of its own jobs, it does not wait.
///
/// ```
/// let pool = farvox_jobs::Pool::builder().workers(2).build()?;
/// assert_eq!(pool.job("add").spawn(|_| 1 + 2)?.join(), Ok(3));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Pool {
    spawner: Spawner,
    threads: Vec<thread::JoinHandle<()>>,
}

/// The settings of a [`Pool`].
#[derive(Clone, Debug)]
#[must_use]
pub struct PoolBuilder {
    workers: Option<usize>,
    capacity: usize,
    name: String,
    stack_size: usize,
    on_start: Option<StartHook>,
}

struct StartHook(AssertUnwindSafe<Arc<dyn Fn(usize) + Send + Sync>>);

impl StartHook {
    fn call(&self, worker: usize) -> Result<(), BuildError> {
        catch_unwind(AssertUnwindSafe(|| self.0.0(worker))).map_err(|panic| {
            let message = message_of(&*panic);
            drop_quietly(panic);
            BuildError::Start(message)
        })
    }
}

impl Clone for StartHook {
    fn clone(&self) -> Self {
        Self(AssertUnwindSafe(self.0.clone()))
    }
}

impl fmt::Debug for StartHook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("StartHook")
    }
}

impl Pool {
    /// The most workers that a pool can have.
    pub const MAX_WORKERS: usize = 1024;
    /// The most that [`PoolBuilder::capacity`] accepts.
    pub const MAX_CAPACITY: usize = MAX_RECORDS as usize;

    /// Starts from the default settings.
    pub fn builder() -> PoolBuilder {
        let stack_size = if cfg!(test) { 1 << 15 } else { 8 << 20 };
        PoolBuilder {
            workers: None,
            capacity: 1 << 22,
            name: "worker".into(),
            stack_size,
            on_start: None,
        }
    }

    /// A handle for spawning jobs that can be stored and sent.
    pub fn spawner(&self) -> Spawner {
        self.spawner.clone()
    }
}

impl PoolBuilder {
    /// How many threads to start. The default is one less than the cores, and at least one.
    pub fn workers(self, workers: usize) -> Self {
        Self { workers: Some(workers), ..self }
    }

    /// The most jobs that can exist at once, counting ended ones that still have a handle but not
    /// the members of batches. The default is 4,194,304. Memory is taken only as it is needed, 128
    /// bytes a job.
    ///
    /// From 65,536 up, each thread keeps up to 128 free records to itself. The table makes up for those
    /// with spare ones, so it may hold a few jobs more.
    pub fn capacity(self, capacity: usize) -> Self {
        Self { capacity, ..self }
    }

    /// Names the threads `NAME-0`, `NAME-1` and so on. The default is `worker`.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The bytes of stack for each worker. The default is 8 MiB, and the least is 64 KiB.
    pub fn stack_size(self, bytes: usize) -> Self {
        Self { stack_size: bytes.clamp(64 << 10, isize::MAX as usize), ..self }
    }

    /// Has each worker call `hook` with its index before it runs any job: to pin it to a core, say, or to
    /// set its priority. [`build`](Self::build) returns once all have.
    pub fn on_start(self, hook: impl Fn(usize) + Send + Sync + 'static) -> Self {
        Self { on_start: Some(StartHook(AssertUnwindSafe(Arc::new(hook)))), ..self }
    }

    /// Starts the threads. The pool never starts another.
    ///
    /// # Errors
    /// If a setting is out of range, the system refuses a thread, or a start hook panics. No thread is
    /// then left running.
    pub fn build(self) -> Result<Pool, BuildError> {
        let spare_cores =
            || std::thread::available_parallelism().map_or(1, |cores| cores.get() - 1);
        let workers = self.workers.unwrap_or_else(|| spare_cores().clamp(1, Pool::MAX_WORKERS));
        if !(1..=Pool::MAX_WORKERS).contains(&workers) {
            return Err(BuildError::Workers(workers));
        }
        if !(1..=Pool::MAX_CAPACITY).contains(&self.capacity) {
            return Err(BuildError::Capacity(self.capacity));
        }
        if self.name.contains('\0') {
            return Err(BuildError::Name);
        }
        let spawner = Spawner { shared: Scheduler::start(workers, self.capacity as u32) };
        let (mut pool, (report, reports)) =
            (Pool { spawner, threads: Vec::new() }, mpsc::channel());
        for index in 0..workers {
            let spawner = Spawner { shared: pool.scheduler().counted(Some(index)) };
            let name = format!("{}-{index}", self.name);
            let hook = self.on_start.clone().map(|hook| (hook, report.clone()));
            let thread = thread::Builder::new().name(name.clone()).stack_size(self.stack_size);
            let thread = thread.spawn(move || {
                profile::name_thread(&name);
                spawner.scheduler().appoint(index);
                if let Some((hook, report)) = hook {
                    _ = report.send(hook.call(index));
                }
                sched::work(&spawner, index);
            });
            pool.threads.push(thread.map_err(BuildError::Thread)?);
        }
        drop(report);
        reports.into_iter().collect::<Result<(), _>>().map(|()| pool)
    }
}

impl Deref for Pool {
    type Target = Spawner;

    fn deref(&self) -> &Spawner {
        &self.spawner
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let scheduler = self.spawner.scheduler();
        scheduler.signal.close();
        // A running job may be waiting for a promise that nobody will keep, or for a thread that will not ask.
        for (index, record) in scheduler.records.iter() {
            let state = record.state();
            if [State::PROMISED, State::PINNED].contains(&state.band()) {
                scheduler.seat().cancel(state.id(index));
            }
        }
        self.spawner.drain_if_closed();
        // A job that drops its own pool can wait neither for itself nor for workers that wait for it.
        if !scheduler.seat().is_inside_the_pool() {
            self.threads.drain(..).for_each(|thread| _ = thread.join());
        }
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pool").field(&self.spawner).finish()
    }
}
