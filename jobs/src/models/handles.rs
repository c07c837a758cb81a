//! Models of what a job's handle does: keeping the scheduler, being polled, and passing on a result.

use std::pin::Pin;
use std::task::{self, Poll, Wake, Waker};

use super::*;

/// Bumps its probe when woken.
struct Task(Probe);

impl Wake for Task {
    fn wake(self: Arc<Self>) {
        self.0.bump();
    }
}

/// As a waker it does nothing until it is dropped.
impl Wake for Token {
    fn wake(self: Arc<Self>) {}
}

fn poll<R>(job: &mut Job<R>, waker: &Waker) -> Poll<Result<R, Outcome>> {
    Pin::new(job).poll(&mut task::Context::from_waker(waker))
}

/// A scheduler's only spawner and only handle, and a probe that is bumped when it is freed.
fn last_users() -> (Spawner, Job<()>, Probe) {
    let (spawner, freed) = (unmanned(4), Probe::default());
    let mut job = spawner.job("").spawn(|_| ()).unwrap();
    // The job never ends, so the scheduler keeps the waker for as long as it lives.
    _ = spawner.scheduler().claim(job.id().id, |_| true);
    assert!(poll(&mut job, &Arc::new(Token(freed.clone())).into()).is_pending());
    (spawner, job, freed)
}

#[test]
fn dropping_a_handle_against_the_last_spawner_never_frees_the_scheduler_early() {
    model(3, |start| {
        let (spawner, job, freed) = last_users();
        let owner = start.spawn(move || {
            // Takes a lane first, as that would order the check before the other thread's sum.
            job.set_priority(Priority::Low);
            assert_eq!(freed.get(), 0);
            drop(job);
        });
        drop(spawner);
        owner.join().unwrap();
    });
}

#[test]
fn a_spawner_that_is_made_from_the_last_handle_keeps_the_scheduler() {
    model(3, |start| {
        let (spawner, job, freed) = last_users();
        let owner = start.spawn(move || {
            // Leaked if the check fails, as it then points to freed memory.
            let late = std::mem::ManuallyDrop::new(job.spawner());
            drop(job);
            assert_eq!(freed.get(), 0);
            drop(std::mem::ManuallyDrop::into_inner(late));
        });
        drop(spawner);
        owner.join().unwrap();
    });
}

#[test]
fn a_handle_that_outlives_the_last_spawner_frees_the_scheduler() {
    model(0, |start| {
        let (spawner, job, freed) = last_users();
        drop(spawner);
        let owner = start.spawn(move || (freed.get(), drop(job), freed.get()));
        assert_eq!(owner.join().unwrap(), (0, (), 1));
    });
}

#[test]
fn poll_against_the_end_gives_the_result_or_wakes_the_task() {
    model(4, |start| poll_against(start, Ok(7), |promise| assert!(promise.complete(7))));
}

#[test]
fn poll_against_a_cancel_gives_the_outcome_or_wakes_the_task() {
    model(4, |start| poll_against(start, Err(Outcome::Cancelled), drop));
}

fn poll_against(start: Start, expected: Result<u32, Outcome>, end: fn(crate::Promise<u32>)) {
    let (spawner, wakes) = (unmanned(4), Probe::default());
    let (promise, mut job) = spawner.promise("").unwrap();
    let waker = Waker::from(Arc::new(Task(wakes.clone())));
    let finisher = start.spawn(move || end(promise));
    let mut result = poll(&mut job, &waker);
    finisher.join().unwrap();
    if result.is_pending() {
        assert_eq!(wakes.get(), 1);
        result = poll(&mut job, &waker);
    }
    assert_eq!(result, Poll::Ready(expected));
}

#[test]
fn a_result_that_passes_along_an_edge_arrives_whole_and_is_dropped_once() {
    model(1, pass_a_result);
}

#[test]
#[ignore = "slow: scripts/test --all runs it"]
fn a_result_that_passes_along_an_edge_arrives_whole_and_is_dropped_once_in_more_schedules() {
    model(2, pass_a_result);
}

fn pass_a_result(start: Start) {
    let (spawner, probe) = (unmanned(4), Probe::default());
    let token = Token(probe.clone());
    let first = spawner.job("").spawn(move |_| (token.0.bump(), token)).unwrap();
    let (worker, id) = (spawner.clone(), first.id());
    let finisher = start.spawn(move || run(&worker, id));
    let second = first.then("", |_, (before, token)| (before, token.0.get())).unwrap();
    assert_eq!(second.join(), Ok((0, 1)));
    loom::stop_exploring();
    finisher.join().unwrap();
    assert_eq!(probe.get(), 2);
}
