//! The Rust peers.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::AcqRel;

use crate::Runner;
use crate::shapes::Graph;
use crate::work::Work;

/// A graph for pools that have none: flat lists of dependents, and a counter for each job.
struct Counted {
    graph: &'static Graph,
    work: &'static Work,
    starts: Vec<u32>,
    dependents: Vec<u32>,
    waiting: Vec<AtomicU32>,
}

impl Counted {
    fn new(graph: &'static Graph, work: &'static Work) -> Self {
        let mut starts = vec![0; graph.starts.len() + 1];
        graph.edges.iter().for_each(|&dependency| starts[dependency as usize + 2] += 1);
        (1..starts.len()).for_each(|job| starts[job] += starts[job - 1]);
        let mut dependents = vec![0; graph.edges.len()];
        let waiting = graph.jobs().map(|job| {
            for &dependency in graph.dependencies(job) {
                let next = &mut starts[dependency as usize + 1];
                dependents[*next as usize] = job;
                *next += 1;
            }
            AtomicU32::new(graph.dependencies(job).len() as u32)
        });
        Self { graph, work, waiting: waiting.collect(), starts, dependents }
    }

    fn roots(&self) -> impl Iterator<Item = u32> {
        self.graph.jobs().filter(|&job| self.graph.dependencies(job).is_empty())
    }

    /// Runs `job`, and gives the jobs that this makes ready.
    fn run(&self, job: u32) -> impl Iterator<Item = u32> {
        self.work.run(job);
        let range = self.starts[job as usize] as usize..self.starts[job as usize + 1] as usize;
        let ready = |job: &u32| self.waiting[*job as usize].fetch_sub(1, AcqRel) == 1;
        self.dependents[range].iter().copied().filter(ready)
    }
}

pub fn rayon(threads: usize) -> Runner {
    fn spawn<'a>(scope: &rayon::Scope<'a>, graph: &'a Counted, job: u32) {
        scope.spawn(move |scope| graph.run(job).for_each(|job| spawn(scope, graph, job)));
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    Box::new(move |graph, work| {
        let graph = Counted::new(graph, work);
        pool.scope(|scope| graph.roots().for_each(|job| spawn(scope, &graph, job)));
    })
}

/// The calling thread runs tasks too.
pub fn bevy_tasks(threads: usize) -> Runner {
    fn spawn<'a>(scope: &'a bevy_tasks::Scope<'a, '_, ()>, graph: &'a Counted, job: u32) {
        scope.spawn(async move { graph.run(job).for_each(|job| spawn(scope, graph, job)) });
    }
    let pool = bevy_tasks::TaskPoolBuilder::new().num_threads(threads - 1).build();
    Box::new(move |graph, work| {
        let graph = Counted::new(graph, work);
        pool.scope(|scope| graph.roots().for_each(|job| spawn(scope, &graph, job)));
    })
}

pub fn choir(threads: usize) -> Runner {
    let choir = choir::Choir::new();
    let workers: Vec<_> = (0..threads).map(|_| choir.add_worker("worker")).collect();
    let mut tasks = Vec::<choir::RunningTask>::new();
    Box::new(move |graph, work| {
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
    Box::new(|graph, work| {
        std::thread::scope(|scope| {
            graph.jobs().for_each(|job| _ = scope.spawn(move || work.run(job)))
        });
    })
}
