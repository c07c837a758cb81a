//! The crate through its public interface.

mod batches;
mod faults;
mod graph;
mod hangs;
mod observing;
mod random;
mod slots;
mod support;
mod waiting;
