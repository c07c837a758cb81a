//! What the tests share.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Condvar, Mutex, mpsc};
use std::task::{self, Poll, Wake, Waker};
use std::time::{Duration, Instant};

use farvox_jobs::{Context, Job, Outcome, Pool, Spawner};

/// How long a test waits before it calls something a hang.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn pool(workers: usize) -> Pool {
    Pool::builder().workers(workers).build().unwrap()
}

pub fn small_pool(workers: usize, capacity: usize) -> Pool {
    Pool::builder().workers(workers).capacity(capacity).build().unwrap()
}

/// Keeps the items until the process ends, within reach, so that the sanitizer sees no leak.
pub fn for_ever<T: Sync>(items: impl Iterator<Item = T>) -> &'static [T] {
    static KEPT: Mutex<Vec<Box<dyn Send>>> = Mutex::new(Vec::new());
    let items = &*Vec::from_iter(items).leak();
    KEPT.lock().unwrap().push(Box::new(items));
    items
}

/// Waits until all the records of a [`small_pool`] are free.
pub fn expect_free_records(spawner: &Spawner, capacity: usize) {
    eventually(|| {
        let promises: Vec<_> = (0..capacity).map_while(|_| spawner.promise("spare").ok()).collect();
        promises.into_iter().map(|(promise, _job)| usize::from(promise.complete(()))).sum::<usize>()
            == capacity
    });
}

/// Panics without the noise of the panic hook.
pub fn fail(message: &'static str) {
    resume_unwind(Box::new(message));
}

/// What `body` passed to [`fail`], if it did.
pub fn failure<R>(body: impl FnOnce() -> R) -> Option<&'static str> {
    let panic = catch_unwind(AssertUnwindSafe(body)).err()?;
    Some(*panic.downcast().unwrap_or_else(|other| resume_unwind(other)))
}

/// Runs `body` on a new thread, so that a wait with no timeout can fail a test.
pub fn without_hanging(body: impl FnOnce() + Send + 'static) {
    let (sender, receiver) = mpsc::channel::<()>();
    let thread = std::thread::spawn(move || {
        let _sender = sender;
        body();
    });
    let end = receiver.recv_timeout(2 * PATIENCE);
    assert_eq!(end, Err(mpsc::RecvTimeoutError::Disconnected), "the test hangs");
    thread.join().unwrap_or_else(|panic| resume_unwind(panic));
}

pub fn on_the_only_worker(body: fn(&Spawner)) {
    let pool = pool(1);
    let job = pool.job("test").spawn(move |cx| body(cx.spawner())).unwrap();
    assert_eq!(job.wait_timeout(2 * PATIENCE), Ok(Outcome::Ran));
}

/// Waits for a job, and leaves the running of it to the workers.
pub fn outcome<R>(job: &Job<R>) -> Outcome {
    job.wait_timeout(PATIENCE).unwrap()
}

pub fn eventually(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "the condition never came to hold");
        std::thread::sleep(Duration::from_micros(200));
    }
}

/// Keeps one worker busy until it is dropped.
pub struct Gate {
    _sender: mpsc::Sender<()>,
    pub job: Job<()>,
}

pub fn occupy(spawner: &Spawner) -> Gate {
    let (_sender, receiver) = mpsc::channel();
    let job = spawner.job("gate").spawn(move |_| _ = receiver.recv()).unwrap();
    eventually(|| job.is_running());
    Gate { _sender, job }
}

/// Counts its [`Token`]s that have not been dropped.
#[derive(Default)]
pub struct Census(Arc<AtomicUsize>);

pub struct Token(Arc<AtomicUsize>);

impl Census {
    pub fn token(&self) -> Token {
        self.0.fetch_add(1, SeqCst);
        Token(self.0.clone())
    }

    pub fn alive(&self) -> usize {
        self.0.load(SeqCst)
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

/// The order in which things happened.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<usize>>>);

impl Log {
    pub fn note(&self, entry: usize) {
        self.0.lock().unwrap().push(entry);
    }

    pub fn entries(&self) -> Vec<usize> {
        self.0.lock().unwrap().clone()
    }
}

/// A barrier that panics instead of hanging. To pass it, so many threads must be there at once.
pub struct Rendezvous {
    missing: Mutex<usize>,
    complete: Condvar,
}

impl Rendezvous {
    pub fn of(threads: usize) -> Self {
        Self { missing: Mutex::new(threads), complete: Condvar::new() }
    }

    pub fn meet(&self) {
        let mut missing = self.missing.lock().unwrap();
        *missing -= 1;
        self.complete.notify_all();
        let wait = self.complete.wait_timeout_while(missing, PATIENCE, |missing| *missing > 0);
        let missing = *wait.unwrap().0;
        assert_eq!(missing, 0, "some threads never came");
    }
}

/// Waits in the first half of a join for a sign that the second was stolen. A worker that is falling
/// asleep may miss a join, so this keeps making new ones, which wake it.
pub fn until_stolen(cx: &Context<'_>, is_stolen: impl Fn() -> bool) {
    eventually(|| cx.join(|_| is_stolen(), |_| ()).0);
}

/// An executor of one task. It polls again only after a wake-up, and panics if none comes.
pub fn block_on<F: Future>(future: F) -> F::Output {
    struct Notify(mpsc::Sender<()>);

    impl Wake for Notify {
        fn wake(self: Arc<Self>) {
            _ = self.0.send(());
        }
    }

    let (sender, receiver) = mpsc::channel();
    let (waker, mut future) = (Waker::from(Arc::new(Notify(sender))), std::pin::pin!(future));
    loop {
        match future.as_mut().poll(&mut task::Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => receiver.recv_timeout(PATIENCE).expect("the task was never woken"),
        }
    }
}
