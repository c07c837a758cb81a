//! A small search engine's back end: `cargo run -p farvox-jobs --example search`.
//!
//! Documents are read on an I/O thread, indexed on the pool, and searched once indexed. One is
//! closed while its jobs are queued, and a search is overtaken by the next keystroke.

use std::collections::HashMap;
use std::error::Error;
use std::sync::{Arc, OnceLock};

use farvox_jobs::{Job, Pool, Priority, SlotMap};

const TEXTS: [(&str, &str); 3] = [
    ("tides", "the moon pulls the sea and the sea follows"),
    ("draft", "the sea of things still to write"),
    ("rivers", "every river runs to the sea"),
];

#[derive(Default)]
struct Document {
    text: OnceLock<&'static str>,
    counts: OnceLock<HashMap<&'static str, usize>>,
}

fn count_words(text: &str) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    text.split(' ').for_each(|word| *counts.entry(word).or_default() += 1);
    counts
}

fn main() -> Result<(), Box<dyn Error>> {
    let pool = Pool::builder().workers(2).name("search").build()?;
    let documents = SlotMap::<Arc<Document>>::new();

    let (mut reads, mut open) = (Vec::new(), Vec::new());
    for (title, text) in TEXTS {
        let document = Arc::<Document>::default();
        let handle = documents.insert(document.clone())?;
        let (promise, read) = pool.promise("read")?;
        reads.push(move || promise.complete(document.text.set(text)));
        let index = pool.job("index").priority(Priority::Low).after(&read).with(&documents, handle);
        let index = index.spawn(|_, document| {
            document.text.get().map(|text| document.counts.set(count_words(text)))
        })?;
        open.push((title, handle, index));
    }

    let search = |word: &'static str| -> Result<Vec<Job<usize>>, _> {
        let in_document = |(_, handle, index): &(_, _, Job<_>)| {
            pool.job("search").after(index).with(&documents, *handle).spawn(move |_, document| {
                document.counts.get().and_then(|counts| counts.get(word).copied()).unwrap_or(0)
            })
        };
        open.iter().map(in_document).collect()
    };
    let overtaken = search("se")?;
    let wanted = search("sea")?;
    overtaken.iter().for_each(|job| _ = job.cancel());
    open[2].2.set_priority(Priority::High);
    documents.remove(open[1].1);
    println!("{}", pool.to_dot());

    let io = std::thread::spawn(move || reads.into_iter().all(|read| read()));
    for ((title, ..), job) in open.iter().zip(wanted) {
        match job.join() {
            Ok(count) => println!("{title}: found {count}"),
            Err(outcome) => println!("{title}: {outcome}"),
        }
    }
    io.join().map_err(|_| "the I/O thread panicked")?;
    Ok(())
}

#[test]
fn the_search_runs_to_its_end() {
    main().unwrap();
}
