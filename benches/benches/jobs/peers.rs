//! The Rust peers.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use rayon::prelude::*;

use crate::graphs::{Runner, on_caller};
use crate::shapes::Graph;
use crate::work::Work;

/// The arrays of a [`Counted`], which each run fills again.
#[derive(Default)]
struct Lists {
    starts: Vec<u32>,
    dependents: Vec<u32>,
    waiting: Vec<AtomicU32>,
}

/// A graph for pools that have none: flat lists of dependents, and a counter for each job.
struct Counted<'a> {
    graph: &'static Graph,
    work: &'static Work,
    starts: &'a [u32],
    dependents: &'a [u32],
    waiting: &'a [AtomicU32],
}

impl<'a> Counted<'a> {
    fn new(graph: &'static Graph, work: &'static Work, lists: &'a mut Lists) -> Self {
        let Lists { starts, dependents, waiting } = lists;
        starts.clear();
        starts.resize(graph.starts.len() + 1, 0);
        graph.edges.iter().for_each(|&dependency| starts[dependency as usize + 2] += 1);
        (1..starts.len()).for_each(|job| starts[job] += starts[job - 1]);
        dependents.resize(graph.edges.len(), 0);
        waiting.clear();
        waiting.extend(graph.jobs().map(|job| {
            for &dependency in graph.dependencies(job) {
                let next = &mut starts[dependency as usize + 1];
                dependents[*next as usize] = job;
                *next += 1;
            }
            AtomicU32::new(graph.dependencies(job).len() as u32)
        }));
        Self { graph, work, starts, dependents, waiting }
    }

    #[inline]
    fn is_root(&self, job: u32) -> bool {
        self.graph.dependencies(job).is_empty()
    }

    fn roots(&self) -> impl Iterator<Item = u32> {
        self.graph.jobs().filter(|&job| self.is_root(job))
    }

    /// Counts off one dependency of `job`. The last needs no locked step.
    #[inline]
    fn is_ready(&self, job: u32) -> bool {
        let count = &self.waiting[job as usize];
        count.load(Acquire) == 1 || count.fetch_sub(1, AcqRel) == 1
    }

    /// Runs `first`, goes on in a loop to one job that this makes ready, and spawns the others.
    #[inline]
    fn run(&self, first: u32, spawn: impl Fn(u32)) {
        let mut next = Some(first);
        while let Some(job) = next {
            self.work.run(job);
            let range = self.starts[job as usize] as usize..self.starts[job as usize + 1] as usize;
            let mut ready =
                self.dependents[range].iter().copied().filter(|&job| self.is_ready(job));
            next = ready.next();
            ready.for_each(&spawn);
        }
    }
}

/// Only its own threads run tasks, so one of them builds the graphs, and helps while it waits.
/// With `LOOP` a parallel iterator runs the roots.
pub fn rayon<const LOOP: bool>(threads: usize) -> Runner {
    fn spawn<'a>(scope: &rayon::Scope<'a>, graph: &'a Counted<'_>, job: u32) {
        scope.spawn(move |scope| graph.run(job, |job| spawn(scope, graph, job)));
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let mut lists = Lists::default();
    Box::new(move |graph, work, times| {
        pool.install(|| {
            for _ in 0..times {
                let graph = Counted::new(graph, work, &mut lists);
                rayon::scope(|scope| {
                    let spawn = |job| spawn(scope, &graph, job);
                    if LOOP {
                        let roots =
                            graph.graph.jobs().into_par_iter().filter(|&job| graph.is_root(job));
                        roots.for_each(|job| graph.run(job, spawn));
                    } else {
                        graph.roots().for_each(spawn);
                    }
                });
            }
        });
    })
}

/// The calling thread runs tasks too.
pub fn bevy_tasks(threads: usize) -> Runner {
    fn spawn<'a>(scope: &'a bevy_tasks::Scope<'a, '_, ()>, graph: &'a Counted<'_>, job: u32) {
        scope.spawn(async move { graph.run(job, |job| spawn(scope, graph, job)) });
    }
    let pool = bevy_tasks::TaskPoolBuilder::new().num_threads(threads - 1).build();
    let mut lists = Lists::default();
    on_caller(move |graph, work| {
        let graph = Counted::new(graph, work, &mut lists);
        pool.scope(|scope| graph.roots().for_each(|job| spawn(scope, &graph, job)));
    })
}

/// The calling thread runs no job, but builds the graph beside a full set of workers.
pub fn choir(threads: usize) -> Runner {
    let choir = choir::Choir::new();
    let workers: Vec<_> = (0..threads).map(|_| choir.add_worker("worker")).collect();
    let mut tasks = Vec::<choir::RunningTask>::new();
    on_caller(move |graph, work| {
        let _alive = &workers;
        for job in graph.jobs() {
            let mut task = choir.spawn("job").init(move |_| work.run(job));
            graph.dependencies(job).iter().for_each(|&job| task.depend_on(&tasks[job as usize]));
            tasks.push(task.run());
        }
        // Last first, so that the caller sleeps about once. `join_active` can hang.
        tasks.drain(..).rev().for_each(|task| drop(task.join()));
    })
}

/// A new thread for each job. It knows no dependencies.
pub fn fresh_threads(_threads: usize) -> Runner {
    on_caller(|graph, work| {
        std::thread::scope(|scope| {
            graph.jobs().for_each(|job| _ = scope.spawn(move || work.run(job)))
        });
    })
}
