//! The crate through its public interface.

mod awaiting;
mod batch_ends;
mod batches;
mod faults;
mod graph;
mod hangs;
mod helping;
mod joins;
mod lifetimes;
mod observing;
mod parallel;
mod random;
mod random_programs;
mod results;
mod reusable_graphs;
mod slots;
mod stacks;
mod start_hooks;
mod support;
mod thread_queues;
mod waiting;
