//! Seeded random programs of results, thread queues, tasks, joins and reusable graphs, each against a
//! single-threaded model.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use farvox_jobs::{Context, Job, Outcome, Pool, Priority};
use fastrand::Rng;

use crate::support::*;

fn on_every_pool(seeds: u64, trial: fn(&Pool, Rng)) {
    for workers in [1, 2, 8, 64] {
        without_hanging(move || {
            let pool = pool(workers);
            (0..seeds).for_each(|seed| trial(&pool, Rng::with_seed(seed * 100 + workers as u64)));
        });
    }
}

/// Depends on the order of `values`.
fn mix(values: impl IntoIterator<Item = u64>) -> u64 {
    values.into_iter().fold(1, |hash, value| hash.wrapping_mul(0x100_0000_01b3) ^ value)
}

type Value = (u64, Token);

/// Each job takes over some earlier results and reads a shared one. Some run on this thread alone.
#[test]
fn random_results_arrive_as_the_model_says() {
    on_every_pool(40, |pool, mut random| {
        let (census, queue) = (Census::default(), pool.thread_queue());
        let (promise, first) = pool.promise::<Value>("first").unwrap();
        let mut shared = vec![(Arc::new(first), Ok(0))];
        let mut owned = Vec::<(Job<Value>, Result<u64, Outcome>)>::new();
        let (mut promise, completion) = (Some(promise), random.u64(..200));
        for job in 0..200 {
            let count = random.usize(..=owned.len().min(3));
            let take = |_| owned.swap_remove(random.usize(..owned.len()));
            let (inputs, expected): (Vec<_>, Vec<_>) = (0..count).map(take).unzip();
            let (read, expected_read) = random.choice(&shared).unwrap().clone();
            let (panics, is_pinned) = (random.u32(..150) == 0, random.u32(..5) == 0);

            let builder = pool.job("random").priority(random.choice(Priority::ALL).unwrap());
            let builder = if is_pinned { builder.on(queue.id()) } else { builder };
            let (token, thread) = (census.token(), std::thread::current().id());
            let spawned =
                builder.with_results(inputs).with_result_ref(read).spawn(move |_, inputs, read| {
                    assert!(!is_pinned || std::thread::current().id() == thread);
                    panics.then(|| fail("as planned"));
                    (mix(inputs.iter().map(|input| input.0).chain([read.0, job])), token)
                });
            let spawned = spawned.unwrap();

            let inputs = expected.into_iter().chain([expected_read, Ok(job)]);
            let expected = match inputs.collect::<Result<Vec<_>, _>>() {
                _ if random.u32(..150) == 0 && spawned.cancel() => Err(Outcome::Cancelled),
                Err(_) => Err(Outcome::Skipped),
                Ok(_) if panics => Err(Outcome::Panicked("as planned".into())),
                Ok(inputs) => Ok(mix(inputs)),
            };
            match random.u32(..8) {
                0 => shared.push((Arc::new(spawned), expected)),
                1 => {
                    let next = spawned.then("then", |_, (value, token)| (!value, token)).unwrap();
                    owned.push((next, expected.map(|value| !value).map_err(|_| Outcome::Skipped)));
                }
                _ => owned.push((spawned, expected)),
            }
            if job == completion {
                assert!(promise.take().unwrap().complete((0, census.token())));
            }
            (random.u32(..20) == 0).then(|| queue.run_one());
        }
        // Another thread awaits half of them, while this one joins the rest and then serves its queue.
        let awaited = owned.split_off(owned.len() / 2);
        let task = std::thread::spawn(move || {
            for (job, expected) in awaited {
                assert_eq!(block_on(job).map(|value| value.0), expected);
            }
        });
        for (job, expected) in owned {
            assert_eq!(job.join().map(|value| value.0), expected);
        }
        for (job, expected) in shared {
            assert_eq!(job.wait(), expected.err().unwrap_or(Outcome::Ran));
        }
        eventually(|| queue.run_ready() == 0 && task.is_finished() && census.alive() == 0);
        task.join().unwrap();
    });
}

/// The value of the random tree of calls that grows from `seed`, in parallel if there is a context.
fn tree(cx: Option<&Context<'_>>, seed: u64, size: usize) -> u64 {
    let mut random = Rng::with_seed(seed);
    if size <= 1 {
        (cx.is_some() && random.u32(..50) == 0).then(std::thread::yield_now);
        (seed.is_multiple_of(3000)).then(|| fail("leaf"));
        return seed;
    }
    let way = random.u32(..5);
    let count = if way < 2 { 2 } else { random.usize(..=size.min(12)) };
    let sizes = |_| (random.u64(..), random.usize(..=(2 * size / count).min(size - 1)));
    let children: Vec<_> = (0..count).map(sizes).collect();
    let Some(cx) = cx else {
        return mix(children.iter().map(|&(seed, size)| tree(None, seed, size)));
    };
    let child = |cx: &Context<'_>, at: usize| tree(Some(cx), children[at].0, children[at].1);
    let parallel = cx.spawner().parallel("tree").priority(random.choice(Priority::ALL).unwrap());
    match way {
        0 => mix(<[_; 2]>::from(cx.join(|cx| child(cx, 0), |cx| child(cx, 1)))),
        1 => mix(<[_; 2]>::from(parallel.join(|cx| child(cx, 0), |cx| child(cx, 1)).unwrap())),
        2 => mix(parallel.map(0..count, child).unwrap()),
        3 => {
            let append = |left: Vec<u64>, right| [left, right].concat();
            mix(parallel.reduce(0..count, Vec::new, |cx, at| vec![child(cx, at)], append).unwrap())
        }
        _ => {
            let mut values = vec![0; count];
            let items = values.iter_mut().enumerate();
            cx.spawner().for_each("tree", items, |cx, (at, value)| *value = child(cx, at)).unwrap();
            mix(values)
        }
    }
}

#[test]
fn random_trees_of_joins_loops_and_scopes_give_what_plain_calls_do() {
    on_every_pool(30, |pool, mut random| {
        let (seed, mut values) = (random.u64(..), [None; 2]);
        let in_parallel = || pool.join(|cx| tree(Some(cx), seed, 4000), |_| ()).0;
        let failures = [
            failure(|| values[0] = Some(tree(None, seed, 4000))),
            failure(|| values[1] = Some(in_parallel())),
        ];
        assert_eq!((values[1], failures[1]), (values[0], failures[0]));
    });
}

struct Run {
    number: u32,
    slow: Option<usize>,
    panics: Option<usize>,
}

/// Most runs are tiny, so the graph begins them in order, and then meets a slow or a failing member.
#[test]
fn random_reusable_graphs_run_as_the_model_says() {
    on_every_pool(12, |pool, mut random| {
        let count = random.usize(1..400);
        let last_runs: Vec<_> = (0..count).map(|_| AtomicU32::new(0)).collect();
        let (mut graph, mut members, mut edges) = (pool.graph::<Run>("random"), vec![], vec![]);
        for number in 1..=60 {
            let wanted = if number < 30 { count.div_ceil(2) } else { count };
            for member in members.len()..wanted {
                let edge = |_| member - random.usize(1..=member).min(1 << random.u32(..8));
                let after: Vec<_> = (0..(member % 4).min(member)).map(edge).collect();
                let (needed, last_runs) = (after.clone(), &last_runs);
                let work = move |_: &Context<'_>, run: &Run| {
                    assert!(needed.iter().all(|&at| last_runs[at].load(SeqCst) == run.number));
                    if run.slow == Some(member) {
                        std::thread::sleep(Duration::from_micros(200));
                    }
                    (run.panics == Some(member)).then(|| fail("as planned"));
                    assert!(last_runs[member].swap(run.number, SeqCst) < run.number);
                };
                let name = if random.u32(..30) == 0 { "rare" } else { "common" };
                let added = graph.add(name, after.iter().map(|&at| members[at]), work).unwrap();
                members.push(added);
                edges.push(after);
            }
            let mut rarely = || (random.u32(..6) == 0).then(|| random.usize(..wanted));
            let run = Run { number, slow: rarely(), panics: rarely() };
            assert_eq!(failure(|| graph.run(&run).unwrap()).is_some(), run.panics.is_some());

            let mut model = Vec::new();
            for (member, after) in edges.iter().enumerate() {
                model.push(match after.iter().all(|&at| model[at] == Outcome::Ran) {
                    false => Outcome::Skipped,
                    true if run.panics == Some(member) => Outcome::Panicked("as planned".into()),
                    true => Outcome::Ran,
                });
                assert_eq!(graph.outcome(members[member]).as_ref(), model.last());
                assert_eq!(last_runs[member].load(SeqCst) == number, model[member] == Outcome::Ran);
            }
        }
    });
}
