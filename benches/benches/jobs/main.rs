//! The job graph beside its peers. `FARVOX_BENCH_THREADS` sets the threads in all (default 2).
//! `docs/performance.md` describes the cases and the contenders.

#[cfg(feature = "cpp-peers")]
mod cpp;
mod fork_join;
mod graphs;
mod ours;
mod peers;
mod quiet;
mod shapes;
mod suite;
mod work;

fn threads() -> usize {
    let Ok(text) = std::env::var("FARVOX_BENCH_THREADS") else { return 2 };
    text.parse().ok().filter(|threads| (2..=1024).contains(threads)).unwrap_or_else(|| {
        eprintln!("FARVOX_BENCH_THREADS is {text:?}; set it to a number from 2 to 1024");
        std::process::exit(2)
    })
}

fn main() {
    farvox_benches::keep_the_heap();
    let mut suite = suite::Suite::from_args();
    graphs::built_each_time(&mut suite);
    graphs::rerun(&mut suite);
    graphs::sweep(&mut suite);
    fork_join::cases(&mut suite);
    quiet::wake(&mut suite);
    quiet::cpu(&mut suite);
    suite.finish();
}
