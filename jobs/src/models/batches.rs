//! Models of batches.

use super::*;

#[test]
fn two_runners_run_each_member_once_and_in_order() {
    model(0, two_runners);
}

#[test]
#[ignore = "slow: scripts/test --all runs it"]
fn two_runners_run_each_member_once_and_in_order_in_more_schedules() {
    model(1, two_runners);
}

fn two_runners(start: Start) {
    let group = unmanned(4).group();
    let probes = [(); 2].map(|()| Probe::default());
    let mut batch = group.batch("");
    // Each yields, so the runners overlap even with no preemption.
    let root = |probe: Probe| move |_: &Context<'_>| _ = (thread::yield_now(), probe.bump());
    let roots = probes.clone().map(|probe| batch.job("").spawn(root(probe)).unwrap());
    let seen = probes.clone();
    batch
        .job("")
        .after_all(roots)
        .spawn(move |_| assert_eq!(seen.map(|probe| probe.bump()), [1, 1]))
        .unwrap();
    let _submitted = batch.submit().unwrap();
    let shared = group.clone();
    let other = start.spawn(move || shared.wait());
    group.wait();
    assert_eq!(probes.map(|probe| probe.get()), [2, 2]);
    loom::stop_exploring();
    other.join().unwrap();
}

#[test]
fn parking_against_a_run_loses_no_member() {
    model(1, |start| {
        // Only from the first member to the last, which keeps the schedules few.
        loom::stop_exploring();
        let group = unmanned(4).group();
        let probes = [(); 3].map(|()| Probe::default());
        let (mut batch, seen) = (group.batch(""), probes.clone());
        // The first two are one run. The third is another chain, which depends on the first of that run.
        let work = move |_: &Context<'_>, member: usize| {
            assert!(member == 0 || seen[0].get() == 1);
            if member == 0 {
                loom::explore();
                thread::yield_now();
            }
            seen[member].bump();
            (member == 2).then(loom::stop_exploring);
        };
        batch.extend("", 0..3, |&member| (member > 0).then_some(0), work).unwrap();
        let _submitted = batch.submit().unwrap();
        let shared = group.clone();
        let other = start.spawn(move || shared.wait());
        group.wait();
        assert_eq!(probes.map(|probe| probe.get()), [1, 1, 1]);
        other.join().unwrap();
    });
}

#[test]
fn an_edge_into_the_middle_of_a_run_shows_what_the_other_chain_wrote() {
    model(0, |start| {
        let (group, probe) = (unmanned(4).group(), Probe::default());
        let (mut batch, seen) = (group.batch(""), probe.clone());
        let in_run = Arc::new(Notify::new());
        // Two runs of two, and the last member also needs the first.
        let after = |&member: &usize| [&[][..], &[0], &[], &[0, 2]][member].iter().copied();
        let work = move |_: &Context<'_>, member| match member {
            0 => {
                in_run.wait();
                assert_eq!(seen.bump(), 0);
            }
            1 => thread::yield_now(),
            // Lets the first end after this runner's last fence, so that only the edge orders the two.
            2 => {
                in_run.notify();
                thread::yield_now();
            }
            _ => assert_eq!(seen.bump(), 1),
        };
        batch.extend("", 0..4, after, work).unwrap();
        let _submitted = batch.submit().unwrap();
        let shared = group.clone();
        let other = start.spawn(move || shared.wait());
        group.wait();
        assert_eq!(probe.get(), 2);
        other.join().unwrap();
    });
}

#[test]
fn a_merged_run_that_stops_inside_a_chain_queues_the_rest() {
    model(0, |start| {
        let (group, probes) = (unmanned(4).group(), [(); 5].map(|()| Probe::default()));
        let (mut batch, seen) = (group.batch(""), probes.clone());
        // The second claim is of member 1 and the chain 2, 3. A new name ends the merged run before 3.
        let after = |&member: &usize| [None, None, None, Some(2), Some(1)][member];
        let work = move |_: &Context<'_>, member: usize| {
            assert!(after(&member).is_none_or(|before| seen[before as usize].get() == 1));
            seen[member].bump();
            (member == 2).then(thread::yield_now);
        };
        batch.extend("", 0..3, after, work.clone()).unwrap();
        batch.extend("other", 3..5, after, work).unwrap();
        let _submitted = batch.submit().unwrap();
        let shared = group.clone();
        let other = start.spawn(move || shared.wait());
        group.wait();
        assert_eq!(probes.map(|probe| probe.get()), [1; 5]);
        other.join().unwrap();
    });
}

#[test]
fn cancelling_against_two_runners_ends_each_member_once() {
    model(0, |start| cancel_two_runners(start, false));
    model(0, |start| cancel_two_runners(start, true));
}

/// From outside, the cancel finds a runner that is queued. From inside a member, it finds one running.
fn cancel_two_runners(start: Start, from_inside: bool) {
    let spawner = unmanned(4);
    let (group, probes) = (spawner.group(), [(); 3].map(|()| [(); 2].map(|()| Probe::default())));
    let (mut batch, mut members) = (group.batch(""), Vec::new());
    for (index, [ran, drops]) in probes.clone().into_iter().enumerate() {
        // The third comes after the first, so each is a chain.
        let after = members.first().copied().filter(|_| index == 2);
        let (token, own) = (Token(drops), (from_inside && index == 1).then(|| group.clone()));
        let member = batch.job("").after_all(after).spawn(move |_| {
            own.map_or_else(thread::yield_now, |group| group.cancel());
            drop((ran.bump(), token));
        });
        members.push(member.unwrap());
    }
    let submitted = batch.submit().unwrap();
    let shared = group.clone();
    let other = start.spawn(move || shared.wait());
    (!from_inside).then(|| group.cancel());
    group.wait();
    for (member, [ran, drops]) in members.into_iter().zip(probes) {
        let outcome = submitted.outcome(member).expect("every member has ended");
        assert_eq!((ran.get(), drops.get()), ((outcome == Outcome::Ran).into(), 1));
    }
    other.join().unwrap();
    assert_eq!(spawner.counters().pending(), 0);
}

#[test]
fn a_batchs_job_against_the_last_runner_ends_after_every_member() {
    model(2, |start| {
        let (group, probe) = (unmanned(4).group(), Probe::default());
        let (mut batch, written) = (group.batch(""), probe.clone());
        batch.job("").spawn(move |_| _ = written.bump()).unwrap();
        let submitted = batch.submit().unwrap();
        let other = start.spawn(move || group.wait());
        assert_eq!(submitted.job().unwrap().join(), Ok(()));
        assert_eq!(probe.get(), 1);
        loom::stop_exploring();
        other.join().unwrap();
    });
}

#[test]
fn a_graph_that_runs_twice_runs_each_member_once_a_run_and_in_order() {
    model(0, |start| {
        let (pool, probes) = (Start::sleeping_pool(1), [(); 3].map(|()| Probe::default()));
        let (mut graph, probes) = (pool.graph::<u32>(""), &probes);
        // The first member yields to the worker, which then finds the third blocked on it. In the second
        // run, which begins in order, the worker stops the merging instead.
        let roots = [0, 1].map(|member| {
            let work = move |_: &Context<'_>, run: &u32| {
                (member == 0).then(|| start.let_go(()));
                assert_eq!(probes[member].bump(), *run);
            };
            graph.add("", [], work).unwrap()
        });
        let last = move |_: &Context<'_>, run: &u32| {
            assert_eq!([probes[0].get(), probes[1].get(), probes[2].bump() + 1], [run + 1; 3]);
        };
        graph.add("", roots, last).unwrap();
        for run in 0..2 {
            graph.run(&run).unwrap();
            assert_eq!(probes.each_ref().map(Probe::get), [run + 1; 3]);
        }
        loom::stop_exploring();
    });
}
