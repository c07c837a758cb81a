//! Loom models of the streamer's protocols. A lost wake-up shows as input that no run has seen, and
//! two runs at once as a race on the streamer's state.

use loom::{
    cell::UnsafeCell,
    sync::{
        Arc,
        atomic::{AtomicI32, Ordering::Relaxed},
    },
    thread,
};

use super::protocol::{Countdown, Exchange, RunState};

/// A streamer whose only work is to count its input. The input has no ordering of its own.
#[derive(Default)]
struct Model {
    state: RunState,
    countdown: Countdown,
    input: AtomicI32,
    /// The input that has been seen, and the countdown's mark.
    seen: std::sync::Mutex<(i32, i32)>,
    /// Stands for the streamer's state: loom fails the model if two accesses to it are not ordered.
    probe: UnsafeCell<()>,
}

impl Model {
    /// Wakes the streamer, and runs it here for as long as it is due. `jobs` are started in all.
    fn wake(&self, jobs: i32) {
        let mut is_due = self.state.wake();
        while is_due {
            self.state.begin();
            let seen = self.input.load(Relaxed);
            let mark = seen + (jobs - seen).clamp(1, 2);
            self.probe.with_mut(|_| ());
            let (_, old_mark) = std::mem::replace(&mut *self.seen.lock().unwrap(), (seen, mark));
            if self.countdown.extend(mark - old_mark) {
                self.state.wake();
            }
            is_due = self.state.end();
        }
    }

    fn seen(&self) -> i32 {
        self.seen.lock().unwrap().0
    }
}

fn explore(body: fn()) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(3);
    builder.check(body);
}

#[test]
fn every_wake_up_is_followed_by_a_run_and_runs_never_overlap() {
    explore(|| {
        let model = Arc::new(Model::default());
        let post = |model: Arc<Model>| {
            model.input.fetch_add(1, Relaxed);
            model.wake(3);
        };
        let others = [model.clone(), model.clone()].map(|it| thread::spawn(move || post(it)));
        post(model.clone());
        others.into_iter().for_each(|other| other.join().unwrap());
        assert_eq!(model.seen(), 3);
    });
}

#[test]
fn no_result_is_left_waiting_however_jobs_and_runs_interleave() {
    explore(|| {
        let model = Arc::new(Model::default());
        let workers = [1, 2].map(|jobs| {
            let model = model.clone();
            thread::spawn(move || {
                for _ in 0..jobs {
                    model.input.fetch_add(1, Relaxed);
                    if model.countdown.count() {
                        model.wake(3);
                    }
                }
            })
        });
        // The run that has started the jobs is still under way as they finish.
        model.wake(3);
        workers.into_iter().for_each(|worker| worker.join().unwrap());
        assert_eq!(model.seen(), 3);
    });
}

#[test]
fn a_run_that_the_pool_refuses_does_not_block_the_next_wake_up() {
    explore(|| {
        let model = Arc::new(Model::default());
        let other = model.clone();
        let other = thread::spawn(move || other.wake(1));
        if model.state.wake() {
            model.state.abandon();
        }
        other.join().unwrap();
        model.input.fetch_add(1, Relaxed);
        model.wake(1);
        assert_eq!(model.seen(), 1);
    });
}

#[test]
fn the_consumer_gets_everything_that_is_posted_once_and_in_order() {
    explore(|| {
        let exchange = Arc::new(Exchange::<Vec<u8>>::default());
        let shared = exchange.clone();
        let producer = thread::spawn(move || {
            shared.post(vec![0]);
            for n in 1..4 {
                if let Some(mut returned) = shared.amend(|posted| posted.push(n)) {
                    returned.clear();
                    returned.push(n);
                    shared.post(returned);
                }
            }
        });
        let (mut own, mut all) = (Vec::new(), Vec::new());
        let mut update = || {
            if exchange.take(&mut own) {
                all.extend_from_slice(&own);
            }
        };
        (0..3).for_each(|_| update());
        producer.join().unwrap();
        update();
        assert_eq!(all, [0, 1, 2, 3]);
    });
}
