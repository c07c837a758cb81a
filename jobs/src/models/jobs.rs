//! Models of single jobs, of the queues and of the slot map.

use super::*;

#[test]
fn push_against_sleep_loses_no_wake_up() {
    model(2, |start| {
        let (pool, ran) = (start.pool(1), Arc::new(Notify::new()));
        let notify = ran.clone();
        pool.job("").spawn(move |_| notify.notify()).unwrap();
        ran.wait();
        loom::stop_exploring();
    });
}

#[test]
fn push_to_a_marked_lane_against_sleep_loses_no_wake_up() {
    model(1, |start| {
        let (pool, ran) = (start.pool(1), Arc::new(Notify::new()));
        let notify = ran.clone();
        mark_own_lane(&pool);
        pool.job("").spawn(move |_| notify.notify()).unwrap();
        ran.wait();
        loom::stop_exploring();
    });
}

#[test]
fn a_worker_that_finds_work_wakes_another_for_the_rest() {
    model(0, |_| {
        let pool = Start::sleeping_pool(2);
        let (sender, receiver) = loom::sync::mpsc::channel();
        let (done, is_done) = loom::sync::mpsc::channel();
        pool.job("").spawn(move |_| done.send(receiver.recv().unwrap())).unwrap();
        pool.job("").spawn(move |_| sender.send(7)).unwrap();
        assert_eq!(is_done.recv().unwrap(), 7);
        loom::stop_exploring();
    });
}

#[test]
fn finish_against_wait_wakes_the_waiter_and_shows_the_result() {
    model(4, |start| {
        let (promise, job) = unmanned(4).promise("").unwrap();
        let finisher = start.spawn(move || promise.complete(7));
        assert_eq!(job.join(), Ok(7));
        assert!(finisher.join().unwrap());
    });
}

#[test]
fn breaking_a_promise_against_wait_leaves_no_waiter_asleep_on_a_ready_job() {
    model(3, |start| {
        let spawner = unmanned(4);
        let (promise, promised) = spawner.promise::<()>("").unwrap();
        let job = spawner.job("").after(&promised).spawn(|_| ()).unwrap();
        let breaker = start.spawn(move || drop(promise));
        assert_eq!(job.wait(), Outcome::Skipped);
        breaker.join().unwrap();
    });
}

#[test]
fn readying_against_wait_wakes_a_waiter_that_is_held_up_elsewhere() {
    model(1, readying_against_wait);
}

#[test]
#[ignore = "slow: scripts/test --all runs it"]
fn readying_against_wait_wakes_a_waiter_that_is_held_up_elsewhere_in_more_schedules() {
    model(2, readying_against_wait);
}

fn readying_against_wait(start: Start) {
    let spawner = unmanned(4);
    let (outer, outer_job) = spawner.promise::<()>("").unwrap();
    let (inner, inner_job) = spawner.promise::<()>("").unwrap();
    let keeper = spawner.job("").after(&outer_job).spawn(move |_| inner.complete(())).unwrap();
    let job = spawner.job("").after(&keeper).after(&inner_job).spawn(|_| ()).unwrap();
    let other = start.spawn(move || outer.complete(()));
    assert_eq!(job.wait(), Outcome::Ran);
    loom::stop_exploring();
    other.join().unwrap();
}

#[test]
fn adding_an_edge_against_finishing_runs_the_dependent_once_and_after() {
    model(5, |start| {
        let (spawner, probe) = (unmanned(4), Probe::default());
        let written = probe.clone();
        let first = spawner.job("").spawn(move |_| written.bump()).unwrap();
        let (worker, id) = (spawner.clone(), first.id());
        let finisher = start.spawn(move || {
            run(&worker, id);
        });
        let second = spawner.job("").after(&first).spawn(move |_| probe.bump()).unwrap();
        drop(first);
        run(&spawner, second.id());
        finisher.join().unwrap();
        assert_eq!(second.outcome(), Some(Outcome::Ran));
        assert_eq!(second.join(), Ok(1));
    });
}

#[test]
fn two_dependencies_that_end_together_ready_their_dependent_once() {
    model(5, |start| {
        let (spawner, probes) = (unmanned(4), [(); 2].map(|()| Probe::default()));
        let jobs =
            probes.clone().map(|probe| spawner.job("").spawn(move |_| probe.bump()).unwrap());
        let job = spawner
            .job("")
            .after_all(&jobs)
            .spawn(move |_| probes.map(|probe| probe.bump()))
            .unwrap();
        let (worker, [first, second]) = (spawner.clone(), jobs.each_ref().map(Job::id));
        let [_, _kept] = jobs.map(|job| Some(job).filter(|job| job.id() == second));
        let finisher = start.spawn(move || {
            run(&worker, first);
            // Reuses the record, which the dependent may not have looked at yet.
            std::mem::forget(worker.job(""));
        });
        run(&spawner, second);
        finisher.join().unwrap();
        assert_eq!(job.outcome(), Some(Outcome::Ran));
        assert_eq!(job.join(), Ok([1, 1]));
    });
}

#[test]
fn a_failure_reaches_a_late_edge_and_every_record_is_freed() {
    model(2, |start| {
        let spawner = unmanned(2);
        let map = SlotMap::bounded(1);
        let handle = map.insert(()).unwrap();
        let first = spawner.job("").with(&map, handle).spawn(|_, _| ()).unwrap();
        // After the spawn, or the job would be rejected there and then.
        map.remove(handle);
        let (shared, id) = (spawner.clone(), first.id());
        let runner = start.spawn(move || run(&shared, id));
        let second = spawner.job("").after(&first).spawn(|_| ()).unwrap();
        drop(first);
        assert_eq!(second.join(), Err(Outcome::Skipped));
        runner.join().unwrap();
        let records = [(); 3].map(|()| spawner.scheduler().seat().allocate().is_ok());
        assert_eq!(records, [true, true, false]);
    });
}

#[test]
fn pin_against_remove_never_sees_a_dropped_or_a_later_value() {
    model(5, |start| {
        let (map, probe) = (SlotMap::bounded(1), Probe::default());
        let handle = map.insert(Token(probe.clone())).unwrap();
        let shared = map.clone();
        let reader = start.spawn(move || shared.pin(handle).map(|token| token.0.get()));
        assert!(map.remove(handle));
        if map.collect() == 1 {
            let later = Probe::default();
            later.bump();
            map.insert(Token(later)).unwrap();
        }
        assert!(matches!(reader.join().unwrap(), None | Some(0)));
        map.collect();
        assert_eq!(probe.get(), 1);
    });
}

#[test]
fn cancel_against_start_has_one_winner() {
    model(1, |start| {
        let (pool, probe, drops) = (start.pool(1), Probe::default(), Probe::default());
        let (ran, token) = (probe.clone(), Token(drops.clone()));
        let job = pool.job("").spawn(move |_| (ran.bump(), drop(token))).unwrap();
        let cancelled = job.cancel();
        assert_eq!(job.wait(), if cancelled { Outcome::Cancelled } else { Outcome::Ran });
        assert_eq!(probe.get(), u32::from(!cancelled));
        loom::stop_exploring();
        drop(pool);
        assert_eq!((probe.get(), drops.get()), (u32::from(!cancelled), 1));
    });
}

#[test]
fn cancel_against_completion_hands_the_record_to_one_thread() {
    model(4, |start| {
        let (spawner, probe) = (unmanned(4), Probe::default());
        let (group, read) = (spawner.group(), probe.clone());
        let (sender, receiver) = loom::sync::mpsc::channel();
        let job = group.job("").spawn(move |_| sender.send(read.get())).unwrap();
        let runner = start.spawn(move || group.wait());
        let cancelled = job.cancel();
        drop(job);
        runner.join().unwrap();
        assert_eq!(receiver.try_recv().is_err(), cancelled);
    });
}

#[test]
fn a_job_that_moves_back_to_a_band_has_an_entry_there() {
    model(4, |start| {
        let spawner = unmanned(4);
        let job = spawner.job("").spawn(|_| ()).unwrap();
        let (worker, lane) = (spawner.clone(), spawner.scheduler().seat().lane.index());
        let take_entry = move |spawner: &Spawner| {
            let id = spawner.scheduler().lanes[lane].ready[NORMAL].pop()?;
            Context::new(spawner, true).run(spawner.scheduler().redeem(Id(id), NORMAL)?);
            Some(())
        };
        job.set_priority(Priority::Low);
        let other = start.spawn(move || take_entry(&worker));
        job.set_priority(Priority::Normal);
        other.join().unwrap().or_else(|| take_entry(&spawner));
        assert_eq!(job.outcome(), Some(Outcome::Ran));
    });
}

#[test]
#[ignore = "slow: scripts/test --all runs it"]
fn a_job_that_moves_between_bands_still_runs_once() {
    model(1, |start| {
        let (pool, ran) = (start.pool(1), Arc::new(Notify::new()));
        let notify = ran.clone();
        let job = pool.job("").spawn(move |_| notify.notify()).unwrap();
        job.set_priority(Priority::Low);
        job.set_priority(Priority::Normal);
        ran.wait();
        loom::stop_exploring();
    });
}

#[test]
fn steal_against_pop_takes_each_entry_once_while_the_ring_wraps_and_grows() {
    model(3, |start| {
        let queue = Arc::new(Queue::default());
        let probes = [(); 5].map(|()| Probe::default());
        let (victim, seen) = (queue.clone(), probes.clone());
        let thief = start.spawn(move || {
            let taken = victim.take(1, &mut [0; 2]).to_vec();
            taken.iter().for_each(|&entry| assert_eq!(seen[entry as usize].get(), 1));
            taken
        });
        let mut taken = Vec::new();
        for (entry, probe) in probes.iter().enumerate().skip(1) {
            probe.bump();
            queue.push(&[entry as u64]);
            taken.extend((entry == 2).then(|| queue.pop()).flatten());
        }
        taken.extend(thief.join().unwrap());
        taken.extend(std::iter::from_fn(|| queue.pop()));
        taken.sort_unstable();
        assert_eq!(taken, [1, 2, 3, 4]);
    });
}

#[test]
fn spawn_against_dropping_the_pool_strands_no_job() {
    model(1, |start| {
        let (pool, drops) = (start.pool(1), Probe::default());
        let (spawner, token) = (pool.spawner(), Token(drops.clone()));
        let keep = spawner.clone();
        let other = start.spawn(move || {
            mark_own_lane(&spawner);
            spawner.job("").spawn(move |_| drop(token))
        });
        drop(pool);
        let job = other.join().unwrap();
        assert!(job.map_or_else(|error| error == SpawnError::Closed, |job| job.is_finished()));
        assert_eq!((drops.get(), keep.counters().pending()), (1, 0));
    });
}

#[test]
fn cancelling_against_wait_wakes_a_waiter_that_naps_on_a_running_job() {
    model(2, |start| {
        let spawner = unmanned(4);
        let slow = spawner.job("").spawn(|_| ()).unwrap();
        let running = spawner.scheduler().claim(slow.id().id, |_| true).unwrap();
        let middle = spawner.job("").after(&slow).spawn(|_| ()).unwrap();
        let job = spawner.job("").after(&middle).spawn(|_| ()).unwrap();
        let canceller = start.spawn(move || middle.cancel());
        assert_eq!(job.wait(), Outcome::Skipped);
        loom::stop_exploring();
        assert!(canceller.join().unwrap());
        Context::new(&spawner, true).run(running);
    });
}

#[test]
fn cancelling_a_watcher_against_its_dependencys_end_frees_each_record_once() {
    model(4, |start| {
        let (spawner, drops) = (unmanned(2), Probe::default());
        let (group, token) = (spawner.group(), Token(drops.clone()));
        let (promise, promised) = spawner.promise("").unwrap();
        let id = group.job("").after(&promised).spawn(|_| drop(token)).unwrap().id();
        drop(promised);
        let finisher = start.spawn(move || promise.complete(()));
        assert!(spawner.cancel(id));
        group.wait();
        assert_eq!(drops.get(), 1);
        finisher.join().unwrap();
        let records = [(); 3].map(|()| spawner.scheduler().seat().allocate().is_ok());
        assert_eq!(records, [true, true, false]);
    });
}

#[test]
fn cancelling_against_wait_wakes_a_waiter_that_sleeps_on_an_unkept_promise() {
    model(1, cancel_behind_an_unkept_promise);
}

#[test]
#[ignore = "slow: scripts/test --all runs it"]
fn cancelling_against_wait_wakes_a_waiter_that_sleeps_on_an_unkept_promise_in_more_schedules() {
    model(2, cancel_behind_an_unkept_promise);
}

fn cancel_behind_an_unkept_promise(start: Start) {
    let spawner = unmanned(4);
    let (group, (_promise, promised)) = (spawner.group(), spawner.promise::<()>("").unwrap());
    let job = group.job("").after(&promised).spawn(|_| ()).unwrap();
    let canceller = start.spawn(move || {
        job.cancel();
        run(&job.spawner(), job.id());
    });
    group.wait();
    loom::stop_exploring();
    canceller.join().unwrap();
}

#[test]
fn a_record_whose_generation_would_wrap_is_retired() {
    model(0, |_| {
        let spawner = unmanned(1);
        let seat = spawner.scheduler().seat();
        let first = spawner.job("").spawn(|_| ()).unwrap();
        let old = first.id();
        first.join().unwrap();
        // Skips to the last generation, which has every bit above the flags set.
        let last = Id(seat.allocate().unwrap().0 | u64::MAX << 38);
        seat.give_back(last);
        let job = spawner.job("").spawn(|_| ()).unwrap();
        assert!(!spawner.cancel(old));
        assert_eq!(job.join(), Ok(()));
        assert_eq!(spawner.job("").spawn(|_| ()).err(), Some(SpawnError::Full { capacity: 1 }));
    });
}
