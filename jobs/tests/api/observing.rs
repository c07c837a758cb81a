//! Counters, the timeline and the DOT dump.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use farvox_jobs::Priority;

use crate::support::*;

#[test]
fn the_dump_shows_the_live_jobs_and_keeps_names_as_text() {
    let pool = pool(1);
    let gate = occupy(&pool);
    let ready = pool.job("say \"hi\"\\\n").priority(Priority::Low).spawn(|_| ()).unwrap();
    let (_promise, promised) = pool.promise::<()>("read").unwrap();
    let _last = pool.job("last").after(&gate.job).after(&ready).after(&promised).spawn(|_| ());
    let _ended = pool.job("ended").spawn(|_| ()).inspect(|job| _ = job.wait());
    let _unspawned = pool.job("unspawned");
    let expected = r#"digraph jobs {
  j0 [label="gate\nrunning, Normal"];
  j1 [label="say \"hi\"\\ \nready, Low"];
  j2 [label="read\npromised"];
  j3 [label="last\nwaiting, Normal"];
  j0 -> j3;
  j1 -> j3;
  j2 -> j3;
}
"#;
    assert_eq!(pool.to_dot(), expected);
    assert_eq!((pool.counters().pending(), pool.counters().ran), (4, 1));
}

#[test]
fn the_dump_never_mixes_up_names_while_records_are_reused() {
    const NAMES: [&str; 2] = ["a", "a much longer name"];
    let (pool, done) = (pool(1), AtomicBool::new(false));
    std::thread::scope(|threads| {
        threads.spawn(|| {
            NAMES
                .iter()
                .cycle()
                .take(200_001)
                .for_each(|name| _ = pool.job(name).spawn(|_| ()).unwrap().join());
            done.store(true, SeqCst);
        });
        while !done.load(SeqCst) {
            let dot = pool.to_dot();
            let mut names = dot.split("label=\"").skip(1).filter_map(|rest| rest.split_once("\\n"));
            assert!(names.all(|(name, _)| NAMES.contains(&name)), "{dot}");
        }
    });
}

#[test]
fn the_timeline_holds_the_jobs_that_ran_while_it_was_on() {
    let pool = pool(1);
    let run = |name| outcome(&pool.job(name).spawn(|_| ()).unwrap());
    run("before");
    pool.record_timeline(true);
    let start = pool.clock();
    run("single");
    let (end, _gate) = (pool.clock(), occupy(&pool));
    pool.for_each("member", [()], |_, ()| ()).unwrap();
    pool.record_timeline(false);
    pool.job("after").spawn(|_| ()).unwrap().wait();

    let mut spans = Vec::new();
    pool.take_timeline(&mut spans);
    pool.take_timeline(&mut spans);
    let seen: Vec<_> = spans.iter().map(|span| (span.name, span.worker)).collect();
    assert_eq!(seen, [("single", Some(0)), ("member", None), ("member", None)]);
    assert!([start, spans[0].start, spans[0].end, end].is_sorted());
}
