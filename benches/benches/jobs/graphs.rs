//! The cases that run a graph.
//!
//! Every contender builds the same graph from the same lists of dependencies, and is first checked to
//! run each job once and in order.

use std::cell::LazyCell;
use std::time::Instant;

#[cfg(feature = "cpp-peers")]
use crate::cpp;
use crate::shapes::{self, Graph};
use crate::suite::{Case, Suite};
use crate::work::{Load, Work};
use crate::{ours, peers, threads};

const JOBS: u32 = 100_000;

/// Runs a graph to its end, so many times over. A pool that outside threads cannot help runs that
/// whole loop on one of its own. Every call names the same graph and work.
pub type Runner = Box<dyn FnMut(&'static Graph, &'static Work, u64)>;

/// A runner whose loop is on the calling thread.
pub fn on_caller(mut once: impl FnMut(&'static Graph, &'static Work) + 'static) -> Runner {
    Box::new(move |graph, work, times| (0..times).for_each(|_| once(graph, work)))
}

/// A name, and a way to start the contender on so many threads in all.
type Contender = (&'static str, fn(usize) -> Runner);

const BATCHED: Contender = ("farvox", ours::batched);
const SINGLY: Contender = ("farvox_singly", ours::singly);
const RAYON: Contender = ("rayon", peers::rayon::<false>);

/// Other systems' own interfaces for graphs.
const GRAPHS: &[Contender] = &[
    ("choir", peers::choir),
    #[cfg(feature = "cpp-peers")]
    ("taskflow", cpp::start::<0>),
    #[cfg(feature = "cpp-peers")]
    ("taskflow_async", cpp::start::<1>),
    #[cfg(feature = "cpp-peers")]
    ("onetbb_flow", cpp::start::<2>),
    #[cfg(feature = "cpp-peers")]
    ("onetbb_light", cpp::start::<5>),
];

/// Hand-built counters and plain loops.
const FLOOR: &[Contender] = &[
    RAYON,
    ("rayon_loop", peers::rayon::<true>),
    ("bevy_tasks", peers::bevy_tasks),
    #[cfg(feature = "cpp-peers")]
    ("onetbb_tasks", cpp::start::<3>),
    #[cfg(feature = "cpp-peers")]
    ("onetbb_loop", cpp::start::<4>),
];

/// The cases in which building the graph is timed with running it.
pub fn built_each_time(suite: &mut Suite) {
    let mut case = |name: &str, graph: Graph, load, contenders: &[Contender]| {
        run(suite, &Case::new(name, graph.len().into()), graph, load, contenders);
    };
    let with_peers = |first: &[Contender]| [first, GRAPHS, FLOOR].concat();
    let all = with_peers(&[BATCHED, ("farvox_by_member", ours::by_member), SINGLY]);
    let shapes = [
        ("independent", shapes::independent as fn(u32) -> Graph),
        ("chain", shapes::chain),
        ("wavefront", shapes::wavefront),
        ("stencil", |jobs| shapes::stencil([20, 20, jobs / 4000])),
    ];
    for (name, shape) in shapes {
        case(name, shape(JOBS), Load::Empty, &all);
    }
    let with_slots = with_peers(&[("farvox", ours::by_member), SINGLY]);
    case("stale", shapes::independent(JOBS), Load::Stale, &with_slots);
    case("five_stage", shapes::five_stage(), Load::micros(20), &all);
    // The same shape with real work in it, which has to be spread over the threads.
    case("wavefront_busy", shapes::wavefront(JOBS / 10), Load::micros(2), &all);
    // Five jobs are too few to repay a batch, so `farvox` is the same as `farvox_singly`.
    let few = with_peers(&[
        ("farvox", ours::singly),
        SINGLY,
        ("farvox_batched", ours::batched),
        ("threads", peers::fresh_threads),
    ]);
    case("update", shapes::independent(5), Load::micros(1), &few);
    for (name, shape) in shapes {
        case(&format!("{name}_10x"), shape(10 * JOBS), Load::Empty, &[BATCHED]);
    }
}

/// Each contender builds the graph in its first run, which is the check and is not timed.
pub fn rerun(suite: &mut Suite) {
    let contenders: &[Contender] = &[
        ("farvox", ours::rerun),
        #[cfg(feature = "cpp-peers")]
        ("taskflow", cpp::start::<6>),
        #[cfg(feature = "cpp-peers")]
        ("onetbb_flow", cpp::start::<7>),
        #[cfg(feature = "cpp-peers")]
        ("onetbb_light", cpp::start::<8>),
    ];
    let graph = shapes::frame();
    run(suite, &Case::new("rerun", graph.len().into()), graph, Load::Empty, contenders);
}

/// A small stencil, with jobs of about 30 ns to 200 µs. `serial` measures their true size.
pub fn sweep(suite: &mut Suite) {
    let serial: Contender =
        ("serial", |_| on_caller(|graph, work| graph.jobs().for_each(|job| work.run(job))));
    let mut contenders = [&[serial, BATCHED, SINGLY, RAYON], GRAPHS].concat();
    // On a stencil, lightweight nodes would all run on one thread.
    contenders.retain(|&(name, _)| name != "onetbb_light");
    for steps in (5..=17).map(|power| 1 << power) {
        let graph = shapes::stencil([6; 3]);
        // The report reads the number of threads from this name.
        let name = format!("sweep_{}_threads_{steps}_steps", threads());
        let case = Case { rounds: 11, ..Case::new(&name, graph.len().into()) };
        run(suite, &case, graph, Load::Busy { steps }, &contenders);
    }
}

fn run(suite: &mut Suite, case: &Case, graph: Graph, load: Load, contenders: &[Contender]) {
    let leaked = LazyCell::new(|| {
        let graph: &Graph = Box::leak(Box::new(graph));
        (graph, &*Box::leak(Box::new(Work::new(graph, load))))
    });
    suite.run(case, contenders, |name, start| {
        let ((graph, work), mut runner) = (*leaked, start(threads()));
        let at_once = if name == "threads" { usize::MAX } else { threads() };
        // Twice, since a contender may keep something from its first run.
        (0..2).for_each(|_| work.check(name, at_once, || runner(graph, work, 1)));
        Box::new(move |times| {
            let started = Instant::now();
            runner(graph, work, times);
            started.elapsed()
        })
    });
}
