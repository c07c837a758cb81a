//! What the tests share.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use farvox_jobs::{Job, Outcome, Pool, Spawner};

/// How long a test waits before it calls something a hang.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn pool(workers: usize) -> Pool {
    Pool::builder().workers(workers).build().unwrap()
}

/// Panics without the noise of the panic hook.
pub fn fail(message: &'static str) {
    std::panic::resume_unwind(Box::new(message));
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
