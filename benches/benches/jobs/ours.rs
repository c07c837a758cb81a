//! Farvox. The calling thread helps while it waits, so it counts as one of the threads.

use farvox_jobs::{Job, Member, Pool};

use crate::graphs::{Runner, on_caller};

pub fn pool(threads: usize) -> Pool {
    Pool::builder().workers(threads - 1).build().unwrap()
}

/// One batch for the whole graph, whose members name their dependencies by position.
pub fn batched(threads: usize) -> Runner {
    let pool = pool(threads);
    let group = pool.group();
    on_caller(move |graph, work| {
        let _alive = &pool;
        let mut batch = group.batch("graph");
        let (starts, edges) = (&graph.starts[..], &graph.edges[..]);
        let after = move |&job: &u32| {
            edges[starts[job as usize] as usize..starts[job as usize + 1] as usize].iter().copied()
        };
        batch.extend("job", graph.jobs(), after, move |_, job| work.run(job)).unwrap();
        batch.submit().unwrap();
        group.wait();
    })
}

/// One batch, built a member at a time. Only so can a member name a slot.
pub fn by_member(threads: usize) -> Runner {
    let pool = pool(threads);
    let group = pool.group();
    let mut members = Vec::<Member>::new();
    on_caller(move |graph, work| {
        let _alive = &pool;
        let mut batch = group.batch("graph");
        members.clear();
        for job in graph.jobs() {
            let dependencies = graph.dependencies(job).iter().map(|&job| members[job as usize]);
            let builder = batch.job("job").after_all(dependencies);
            let member = match work.handles.get(job as usize) {
                Some(&handle) => {
                    builder.with(&work.slots, handle).spawn(|_, job| work.finish_with_slot(*job))
                }
                None => builder.spawn(move |_| work.run(job)),
            };
            members.push(member.unwrap());
        }
        batch.submit().unwrap();
        group.wait();
    })
}

/// One job at a time, each with a handle, into a graph that is already running.
pub fn singly(threads: usize) -> Runner {
    let pool = pool(threads);
    let group = pool.group();
    let mut jobs = Vec::<Job<()>>::new();
    on_caller(move |graph, work| {
        let _alive = &pool;
        for job in graph.jobs() {
            let dependencies = graph.dependencies(job).iter().map(|&job| &jobs[job as usize]);
            let builder = group.job("job").after_all(dependencies);
            let handle = match work.handles.get(job as usize) {
                Some(&handle) => {
                    builder.with(&work.slots, handle).spawn(|_, job| work.finish_with_slot(*job))
                }
                None => builder.spawn(move |_| work.run(job)),
            };
            jobs.push(handle.unwrap());
        }
        group.wait();
        jobs.clear();
    })
}

/// A graph that is built in the first run, and kept.
pub fn rerun(threads: usize) -> Runner {
    let pool = pool(threads);
    let mut built = None;
    on_caller(move |graph, work| {
        let built = built.get_or_insert_with(|| {
            let (mut built, mut members) = (pool.graph::<()>("frame"), Vec::<Member>::new());
            for job in graph.jobs() {
                let after = graph.dependencies(job).iter().map(|&job| members[job as usize]);
                members.push(built.add("job", after, move |_, _| work.run(job)).unwrap());
            }
            built
        });
        built.run(&()).unwrap();
    })
}
