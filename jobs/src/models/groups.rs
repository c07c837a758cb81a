//! Models of groups and scopes.

use super::*;

#[test]
fn add_against_finish_never_shows_a_group_as_finished_early() {
    model(2, |start| {
        let spawner = unmanned(4);
        let (group, (sender, receiver)) = (spawner.group(), loom::sync::mpsc::channel());
        // The first job is in the later list. It adds one to the earlier list, which nobody runs.
        let other = start.spawn(move || {
            let own = group.clone();
            let first = group.job("").spawn(move |_| drop(own.job("").spawn(|_| ()).unwrap()));
            sender.send(first.unwrap().id()).unwrap();
            start.let_go(());
            assert!(!group.is_finished());
            group
        });
        run(&spawner, receiver.recv().unwrap());
        other.join().unwrap();
    });
}

#[test]
fn add_against_sleep_wakes_a_groups_waiter_for_the_new_job() {
    model(3, |start| {
        let spawner = unmanned(4);
        let (group, (promise, promised)) = (spawner.group(), spawner.promise("").unwrap());
        let blocked = group.job("").after(&promised).spawn(|_| ()).unwrap();
        let shared = group.clone();
        let adder = start.spawn(move || shared.job("").spawn(|_| promise.complete(())).unwrap());
        group.wait();
        assert_eq!(blocked.outcome(), Some(Outcome::Ran));
        loom::stop_exploring();
        adder.join().unwrap();
    });
}

#[test]
fn add_against_a_reader_loses_no_job_while_the_ring_wraps() {
    model(2, |start| {
        let group = unmanned(4).group();
        let shared = group.clone();
        let reader = start.spawn(move || (shared.is_finished(), shared));
        let jobs = [(); 3].map(|()| group.job("").spawn(|_| ()).unwrap());
        let _kept = reader.join().unwrap();
        loom::stop_exploring();
        group.cancel();
        assert!(jobs.iter().all(Job::is_finished));
    });
}

#[test]
fn a_borrowed_result_with_no_handle_is_dropped_before_its_scope_returns() {
    struct Borrower<'a>(&'a Probe);

    impl Drop for Borrower<'_> {
        fn drop(&mut self) {
            self.0.bump();
        }
    }

    model(2, |start| {
        let (spawner, drops) = (unmanned(4), Probe::default());
        let runner = spawner.scope(|scope| {
            let job = scope.job("").spawn_borrowing(|_| Borrower(&drops)).unwrap();
            let (worker, id) = (spawner.clone(), job.id());
            start.spawn(move || run(&worker, id))
        });
        assert_eq!(drops.get(), 1);
        loom::stop_exploring();
        runner.join().unwrap();
    });
}
