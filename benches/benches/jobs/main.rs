//! The job graph beside its peers. `FARVOX_BENCH_THREADS` sets the threads in all (default 2).
//!
//! Every contender builds the same graph from the same lists of dependencies inside the timed part,
//! and is first checked to run each job once and in order.

#[cfg(feature = "cpp-peers")]
mod cpp;
mod ours;
mod peers;
mod quiet;
mod shapes;
mod work;

use std::cell::LazyCell;
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, Throughput};

use shapes::Graph;
use work::{Load, Work};

const JOBS: u32 = 100_000;

/// Builds a graph and runs it to its end, so many times over. A pool that outside threads cannot help
/// runs that whole loop on one of its own.
type Runner = Box<dyn FnMut(&'static Graph, &'static Work, u64)>;

/// A runner whose loop is on the calling thread.
fn on_caller(mut once: impl FnMut(&'static Graph, &'static Work) + 'static) -> Runner {
    Box::new(move |graph, work, times| (0..times).for_each(|_| once(graph, work)))
}

/// A name, and a way to start the contender on so many threads in all.
type Contender = (&'static str, fn(usize) -> Runner);

const OURS: &[Contender] = &[
    ("farvox", ours::batched),
    ("farvox_by_member", ours::by_member),
    ("farvox_singly", ours::singly),
];

const PEERS: &[Contender] = &[
    ("rayon", peers::rayon::<false>),
    ("rayon_loop", peers::rayon::<true>),
    ("choir", peers::choir),
    ("bevy_tasks", peers::bevy_tasks),
    #[cfg(feature = "cpp-peers")]
    ("taskflow", cpp::start::<0>),
    #[cfg(feature = "cpp-peers")]
    ("taskflow_async", cpp::start::<1>),
    #[cfg(feature = "cpp-peers")]
    ("onetbb_flow", cpp::start::<2>),
    #[cfg(feature = "cpp-peers")]
    ("onetbb_tasks", cpp::start::<3>),
    #[cfg(feature = "cpp-peers")]
    ("onetbb_loop", cpp::start::<4>),
    #[cfg(feature = "cpp-peers")]
    ("onetbb_light", cpp::start::<5>),
];

fn threads() -> usize {
    let Ok(text) = std::env::var("FARVOX_BENCH_THREADS") else { return 2 };
    text.parse().ok().filter(|threads| (2..=1024).contains(threads)).unwrap_or_else(|| {
        eprintln!("FARVOX_BENCH_THREADS is {text:?}; set it to a number from 2 to 1024");
        std::process::exit(2)
    })
}

fn case(criterion: &mut Criterion, name: &str, graph: Graph, load: Load, contenders: &[Contender]) {
    let graph: &Graph = Box::leak(Box::new(graph));
    let work = LazyCell::new(|| &*Box::leak(Box::new(Work::new(graph, load))));
    let mut group = criterion.benchmark_group(format!("jobs/{name}"));
    group.throughput(Throughput::Elements(graph.len().into())).sampling_mode(SamplingMode::Flat);
    for (contender, start) in contenders {
        // Only the contender that is being timed has threads.
        let mut runner = LazyCell::new(|| {
            let mut runner = start(threads());
            let at_once = if *contender == "threads" { usize::MAX } else { threads() };
            work.check(contender, at_once, || runner(graph, *work, 1));
            runner
        });
        group.bench_function(*contender, |bencher| {
            let (runner, work) = (&mut *runner, *work);
            bencher.iter_custom(|times| {
                let start = Instant::now();
                runner(graph, work, times);
                start.elapsed()
            });
        });
    }
}

fn graphs(criterion: &mut Criterion) {
    farvox_benches::keep_the_heap();
    let all = [OURS, PEERS].concat();
    let shapes = [
        ("independent", shapes::independent as fn(u32) -> Graph),
        ("chain", shapes::chain),
        ("wavefront", shapes::wavefront),
        ("stencil", shapes::stencil),
    ];
    for (name, shape) in shapes {
        case(criterion, name, shape(JOBS), Load::Empty, &all);
    }
    let with_slots: &[Contender] = &[("farvox", ours::by_member), ("farvox_singly", ours::singly)];
    case(criterion, "stale", shapes::independent(JOBS), Load::Stale, &[with_slots, PEERS].concat());
    case(criterion, "five_stage", shapes::five_stage(), Load::Busy { micros: 20 }, &all);
    // The same shape with real work in it, which has to be spread over the threads.
    case(criterion, "wavefront_busy", shapes::wavefront(JOBS / 10), Load::Busy { micros: 2 }, &all);
    // Five jobs are too few to repay a batch.
    let ours: &[Contender] = &[("farvox", ours::singly), ("farvox_batched", ours::batched)];
    let with_threads = [ours, PEERS, &[("threads", peers::fresh_threads)]].concat();
    case(criterion, "update", shapes::independent(5), Load::Busy { micros: 1 }, &with_threads);
    for (name, shape) in shapes {
        case(criterion, &format!("{name}_10x"), shape(10 * JOBS), Load::Empty, &OURS[..1]);
    }
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_millis(1500))
        .nresamples(2000)
        .configure_from_args();
    graphs(&mut criterion);
    quiet::wake(&mut criterion);
    quiet::cpu(&mut criterion);
    criterion.final_summary();
}
