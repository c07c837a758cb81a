//! Seeded random graphs with deletes, cancels and panics, against a single-threaded model.
//!
//! Whether a delete or a cancel beats a job's start is a race, so the model is told who won: by
//! `cancel`'s answer, and for a slot that is deleted or a batch that is cancelled while jobs run, by
//! what was observed. All the trials on one pool share a group, so a batch reuses the last one's memory.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};

use farvox_jobs::{Context, Group, Handle, Job, Outcome, Pool, Priority, SlotMap};
use fastrand::Rng;

use crate::support::*;

const JOBS: usize = 600;

#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Kept,
    DeletedBefore,
    DeletedMeanwhile,
}

struct Node {
    dependencies: Vec<usize>,
    slot: Slot,
    panics: bool,
    calls: AtomicU32,
    returned: AtomicBool,
}

/// Poisoned when dropped, so that a job would notice one that was freed early.
struct Value(AtomicU32, #[expect(dead_code, reason = "only dropped")] Token);

impl Drop for Value {
    fn drop(&mut self) {
        self.0.store(u32::MAX, SeqCst);
    }
}

struct Trial {
    random: Rng,
    nodes: Arc<[Node]>,
    map: SlotMap<Value>,
    handles: Vec<Handle<Value>>,
    census: Census,
}

impl Trial {
    fn new(seed: u64) -> Self {
        let (mut random, map, census) = (Rng::with_seed(seed), SlotMap::new(), Census::default());
        let (reach, fan_in, rarity) =
            (random.usize(1..JOBS), random.usize(1..40), random.u32(20..600));
        // Of 16 jobs, so many come after the one before, which a batch runs as a chain.
        let chained = random.choice([0, 8, 15]).unwrap();
        let node = |job: usize| {
            let count = if job == 0 || random.bool() { 0 } else { random.usize(1..=fan_in) };
            let previous = job.checked_sub(1).filter(|_| random.u32(..16) < chained);
            Node {
                dependencies: (0..count)
                    .map(|_| random.usize(job.saturating_sub(reach)..job))
                    .chain(previous)
                    .collect(),
                slot: match random.u32(..rarity) {
                    0 => Slot::DeletedBefore,
                    1..4 => Slot::DeletedMeanwhile,
                    _ => Slot::Kept,
                },
                panics: random.u32(..rarity) == 0,
                calls: AtomicU32::new(0),
                returned: AtomicBool::new(false),
            }
        };
        let nodes = (0..JOBS).map(node).collect();
        let value = |job| map.insert(Value(AtomicU32::new(job as u32), census.token())).unwrap();
        let trial = Self { handles: (0..JOBS).map(value).collect(), random, nodes, map, census };
        (0..JOBS).for_each(|job| trial.delete(job, Slot::DeletedBefore));
        trial
    }

    fn delete(&self, job: usize, when: Slot) {
        if self.nodes[job].slot == when && self.map.remove(self.handles[job]) {
            self.map.collect();
        }
    }

    fn body(&self, job: usize) -> impl FnOnce(&Context<'_>, &Value) + use<> {
        let (nodes, token) = (self.nodes.clone(), self.census.token());
        move |_, value| {
            let (node, _token) = (&nodes[job], token);
            node.calls.fetch_add(1, SeqCst);
            assert!(node.dependencies.iter().all(|&job| nodes[job].returned.load(SeqCst)));
            if node.slot == Slot::DeletedMeanwhile {
                std::thread::yield_now();
            }
            assert_eq!(value.0.load(SeqCst), job as u32);
            node.panics.then(|| fail("as planned"));
            node.returned.store(true, SeqCst);
        }
    }

    /// Compares what was `observed` with the model, and gives the model's outcomes.
    fn check(
        self,
        cancelled: &[bool],
        observed: impl Fn(usize) -> Option<Outcome>,
    ) -> Vec<Outcome> {
        let mut model = Vec::new();
        for (job, node) in self.nodes.iter().enumerate() {
            let calls = node.calls.load(SeqCst);
            model.push(match node.slot {
                _ if cancelled[job] => Outcome::Cancelled,
                _ if node.dependencies.iter().any(|&job| model[job] != Outcome::Ran) => {
                    Outcome::Skipped
                }
                Slot::DeletedBefore => Outcome::Rejected,
                Slot::DeletedMeanwhile if calls == 0 => Outcome::Rejected,
                _ if node.panics => Outcome::Panicked("as planned".into()),
                _ => Outcome::Ran,
            });
            assert_eq!(
                calls,
                matches!(model[job], Outcome::Ran | Outcome::Panicked(_)).into(),
                "job {job}"
            );
            assert!(observed(job).is_none_or(|outcome| outcome == model[job]), "job {job}");
        }
        drop(self.map);
        assert_eq!(self.census.alive(), 0);
        model
    }
}

/// Spawns into the running graph, and meanwhile cancels, moves, waits for and lets go of jobs.
fn singly(pool: &Pool, group: &Group, mut trial: Trial) -> Vec<Outcome> {
    let nodes = trial.nodes.clone();
    let (mut jobs, mut ids) = (Vec::<Option<Job<()>>>::new(), Vec::new());
    let mut cancelled = [false; JOBS];
    for (job, node) in nodes.iter().enumerate() {
        let priority = trial.random.choice(Priority::ALL).unwrap();
        let builder = group.job("random").priority(priority).with(&trial.map, trial.handles[job]);
        let builder =
            builder.after_all(node.dependencies.iter().map(|&job| jobs[job].as_ref().unwrap()));
        jobs.push(Some(builder.spawn(trial.body(job)).unwrap()));
        ids.extend(jobs[job].as_ref().map(Job::id));
        trial.delete(job, Slot::DeletedMeanwhile);

        let other = trial.random.usize(job.saturating_sub(20)..=job);
        match trial.random.u32(..100) {
            0 => cancelled[other] |= pool.cancel(ids[other]),
            1 => _ = jobs[other].as_ref().map(Job::wait),
            2..20 => _ = pool.set_priority(ids[other], priority),
            20..60 if nodes[job..].iter().all(|node| !node.dependencies.contains(&other)) => {
                jobs[other] = None
            }
            _ => {}
        }
    }
    if trial.random.bool() {
        group.wait()
    } else {
        group.wait_timeout(PATIENCE).unwrap()
    }
    trial.check(&cancelled, |job| jobs[job].as_ref().map(|job| job.outcome().unwrap()))
}

/// One batch in four is cancelled by one of its members, and one from outside.
fn batched(_: &Pool, group: &Group, mut trial: Trial) -> Vec<Outcome> {
    let (way, canceller) = (trial.random.u32(..4), trial.random.usize(..JOBS / 4));
    let (mut batch, mut members) = (group.batch("random"), Vec::new());
    for (job, node) in trial.nodes.iter().enumerate() {
        let (edges, body) = (node.dependencies.iter(), trial.body(job));
        let to_cancel = (way == 0 && job == canceller).then(|| group.clone());
        let body = move |cx: &Context<'_>, value: &Value| {
            to_cancel.iter().for_each(Group::cancel);
            body(cx, value);
        };
        // Mixes names, sizes of closure, and both ways to add a member.
        if node.slot == Slot::Kept && trial.random.u32(..8) == 0 {
            let (item, after) =
                ((body, trial.map.clone(), trial.handles[job]), edges.map(|&job| job as u32));
            let added = batch.extend(
                "other",
                [item],
                |_| after.clone(),
                |cx, (body, map, handle)| {
                    body(cx, &map.pin(handle).unwrap());
                },
            );
            members.push(batch.member(added.unwrap().start).unwrap());
        } else {
            let builder = batch.job("random").after_all(edges.map(|&job| members[job]));
            members.push(builder.with(&trial.map, trial.handles[job]).spawn(body).unwrap());
        }
    }
    let submitted = batch.submit().unwrap();
    (0..JOBS).for_each(|job| trial.delete(job, Slot::DeletedMeanwhile));
    if way == 1 {
        // Lets the runners start.
        while submitted.outcome(members[canceller]).is_none() {
            std::thread::yield_now();
        }
        group.cancel();
    }
    if trial.random.bool() {
        group.wait()
    } else {
        group.wait_timeout(PATIENCE).unwrap()
    }
    let outcome = |job: usize| submitted.outcome(members[job]).unwrap();
    let from_inside = way == 0 && trial.nodes[canceller].calls.load(SeqCst) > 0;
    // Only a member that would have started is cancelled; one that comes after the canceller must be.
    let is_cancelled = |(job, node): (usize, &Node)| {
        let may_be = (from_inside || way == 1) && outcome(job) == Outcome::Cancelled;
        let must_be = from_inside && node.dependencies.contains(&canceller);
        (may_be || must_be) && node.dependencies.iter().all(|&job| outcome(job) == Outcome::Ran)
    };
    let cancelled: Vec<_> = trial.nodes.iter().enumerate().map(is_cancelled).collect();
    trial.check(&cancelled, |job| Some(outcome(job)))
}

fn tally(outcomes: &[Outcome]) -> [u64; 5] {
    let mut tally = [0; 5];
    for outcome in outcomes {
        tally[match outcome {
            Outcome::Ran => 0,
            Outcome::Rejected => 1,
            Outcome::Cancelled => 2,
            Outcome::Panicked(_) => 3,
            Outcome::Skipped => 4,
        }] += 1;
    }
    tally
}

fn check_counters(run: fn(&Pool, &Group, Trial) -> Vec<Outcome>, has_runners: bool) {
    for workers in [1, 2, 8, 64] {
        let pool = pool(workers);
        let group = pool.group();
        let seeds = (0..60).map(|seed| seed * 100 + workers as u64);
        let outcomes: Vec<_> =
            seeds.flat_map(|seed| run(&pool, &group, Trial::new(seed))).collect();
        let counters = pool.counters();
        let runners = counters.spawned - outcomes.len() as u64;
        // The runners are counted as jobs too, and each of them ran or was cancelled.
        let expected = tally(&outcomes);
        let cancelled_runners = counters.cancelled.saturating_sub(expected[2]).min(runners);
        let counted = [
            counters.ran - (runners - cancelled_runners),
            counters.rejected,
            counters.cancelled - cancelled_runners,
            counters.panicked,
            counters.skipped,
        ];
        assert_eq!((counted, runners > 0), (expected, has_runners), "{workers} workers");
        assert!(!expected.contains(&0), "an outcome never came up on {workers} workers");
    }
}

#[test]
fn random_graphs_end_as_the_model_says() {
    check_counters(singly, false);
}

#[test]
fn random_batches_end_as_the_model_says() {
    check_counters(batched, true);
}
