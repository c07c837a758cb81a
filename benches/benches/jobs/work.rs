//! What the jobs do, and the check that they all did it.

use std::hint::black_box;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::sync::{Arc, Weak};
use std::time::Duration;

use farvox_jobs::{Handle, SlotMap};

use crate::shapes::Graph;

/// Dependent multiplications that take about a microsecond at 3 GHz.
const STEPS_PER_MICRO: u32 = 640;

#[derive(Clone, Copy, PartialEq)]
pub enum Load {
    Empty,
    /// Each job names a value, and nine in ten of those have been deleted.
    Stale,
    Busy {
        steps: u32,
    },
}

impl Load {
    pub fn micros(micros: u32) -> Self {
        Self::Busy { steps: micros * STEPS_PER_MICRO }
    }
}

pub struct Work {
    graph: &'static Graph,
    load: Load,
    checking: AtomicBool,
    /// A job has something to do: a load, or the check.
    pub has_body: AtomicBool,
    runs: Vec<AtomicU32>,
    early: AtomicBool,
    running: AtomicUsize,
    most_running: AtomicUsize,
    /// Under [`Load::Stale`], the same values for us and for the peers.
    pub slots: SlotMap<u32>,
    pub handles: Vec<Handle<u32>>,
    weak: Vec<Weak<u32>>,
    _kept: Vec<Arc<u32>>,
}

fn is_kept(job: u32) -> bool {
    (job.wrapping_mul(0x9E37_79B9) >> 16).is_multiple_of(10)
}

impl Work {
    pub fn new(graph: &'static Graph, load: Load) -> Self {
        let values = 0..if load == Load::Stale { graph.len() } else { 0 };
        let slots = SlotMap::new();
        let handles: Vec<_> = values.clone().map(|job| slots.insert(job).unwrap()).collect();
        let mut kept: Vec<_> = values.clone().map(Arc::new).collect();
        let weak = kept.iter().map(Arc::downgrade).collect();
        kept.retain(|job| is_kept(**job));
        values.filter(|&job| !is_kept(job)).for_each(|job| _ = slots.remove(handles[job as usize]));
        slots.collect();
        let runs = graph.jobs().map(|_| AtomicU32::new(0)).collect();
        let (checking, early, running, most_running) = Default::default();
        Self {
            graph,
            load,
            checking,
            has_body: AtomicBool::new(load != Load::Empty),
            runs,
            early,
            running,
            most_running,
            slots,
            handles,
            weak,
            _kept: kept,
        }
    }

    /// The body of every peer's jobs, and of ours when they name no slot. `peers.cpp` inlines the same
    /// test, and makes the same direct call.
    #[inline(always)]
    pub fn run(&self, job: u32) {
        if self.has_body.load(Relaxed) {
            self.perform(job);
        }
    }

    // SAFETY: no other symbol has this name.
    #[unsafe(export_name = "farvox_bench_perform")]
    #[inline(never)]
    extern "C" fn perform(&self, job: u32) {
        match self.load {
            Load::Empty => self.finish(job),
            Load::Stale => self.weak[job as usize].upgrade().map_or((), |job| self.finish(*job)),
            Load::Busy { steps } => {
                busy(steps);
                self.finish(job);
            }
        }
    }

    /// The body of our jobs that name a slot: one call, as the peers' is.
    #[inline(never)]
    pub fn finish_with_slot(&self, job: u32) {
        self.finish(job);
    }

    #[inline]
    fn finish(&self, job: u32) {
        if self.checking.load(Relaxed) {
            self.note(job);
        }
    }

    #[cold]
    fn note(&self, job: u32) {
        let unrun = |dependency: &u32| self.runs[*dependency as usize].load(SeqCst) == 0;
        self.early.fetch_or(self.graph.dependencies(job).iter().any(unrun), SeqCst);
        self.most_running.fetch_max(self.running.fetch_add(1, SeqCst) + 1, SeqCst);
        // The first jobs linger, so that a thread too many shows even where cores are few.
        if job < 64 {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.running.fetch_sub(1, SeqCst);
        self.runs[job as usize].fetch_add(1, SeqCst);
    }

    /// Panics unless `run` runs each live job once, after its dependencies, and no other, with at most
    /// `at_once` running together.
    pub fn check(&self, contender: &str, at_once: usize, run: impl FnOnce()) {
        self.checking.store(true, SeqCst);
        let had_body = self.has_body.swap(true, SeqCst);
        run();
        self.has_body.store(had_body, SeqCst);
        self.checking.store(false, SeqCst);
        assert!(!self.early.load(SeqCst), "{contender} ran a job before its dependency");
        let most = self.most_running.swap(0, SeqCst);
        assert!(most <= at_once, "{contender} ran {most} jobs at once, on {at_once} threads");
        for (job, runs) in (0..).zip(&self.runs) {
            let expected = u32::from(self.load != Load::Stale || is_kept(job));
            assert_eq!(runs.swap(0, SeqCst), expected, "runs of job {job} under {contender}");
        }
    }
}

/// Not inlined, so that every contender runs the very same instructions.
#[inline(never)]
fn busy(steps: u32) {
    let step = |x: u64, _| (x ^ x >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    black_box((0..steps).fold(black_box(1), step));
}
