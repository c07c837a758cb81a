//! Models of the jobs that only one thread may run.

use super::*;

#[test]
fn readying_against_wait_runs_the_job_on_its_own_thread() {
    model(1, |start| {
        let spawner = unmanned(4);
        let (queue, (promise, promised)) = (spawner.thread_queue(), spawner.promise("").unwrap());
        let job = spawner.job("").on(queue.id()).after(&promised);
        let job = Arc::new(job.spawn(|_| thread::current().id()).unwrap());
        let shared = job.clone();
        // The other thread waits too, and must leave the job alone.
        let other = start.spawn(move || (promise.complete(()), shared.wait()));
        assert_eq!(job.wait(), Outcome::Ran);
        assert_eq!(job.result(), Some(&thread::current().id()));
        loom::stop_exploring();
        assert_eq!(other.join().unwrap(), (true, Outcome::Ran));
        assert_eq!(queue.run_ready(), 0);
    });
}

#[test]
fn readying_against_dropping_the_queue_cancels_the_job() {
    model(3, |start| {
        let (spawner, drops) = (unmanned(4), Probe::default());
        let (queue, (promise, promised)) = (spawner.thread_queue(), spawner.promise("").unwrap());
        let token = Token(drops.clone());
        let job = spawner.job("").on(queue.id()).after(&promised).spawn(|_| drop(token)).unwrap();
        let other = start.spawn(move || promise.complete(()));
        drop(queue);
        other.join().unwrap();
        loom::stop_exploring();
        assert_eq!(job.outcome(), Some(Outcome::Cancelled));
        run(&spawner, job.id());
        assert_eq!((drops.get(), spawner.counters().pending()), (1, 0));
    });
}
