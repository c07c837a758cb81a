//! What can go wrong.

use thiserror::Error;

/// Why a pool could not be built.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum BuildError {
    /// The number of workers is out of range.
    #[error("a pool cannot have {0} workers; ask for 1 to {max}", max = crate::Pool::MAX_WORKERS)]
    Workers(usize),
    /// The capacity is out of range.
    #[error("a pool cannot hold {0} jobs; ask for 1 to {max}", max = crate::Pool::MAX_CAPACITY)]
    Capacity(usize),
    /// The name for the threads holds a NUL.
    #[error("a thread's name cannot hold a NUL character; choose another name")]
    Name,
    /// The operating system refused a thread.
    #[error("a worker thread could not be started; ask for fewer workers or a smaller stack")]
    Thread(#[source] std::io::Error),
    /// The hook of [`on_start`](crate::PoolBuilder::on_start) panicked with this message.
    #[error("the start hook of a worker panicked: {0}")]
    Start(std::sync::Arc<str>),
}

/// Why a job was not spawned.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpawnError {
    /// The pool has been dropped.
    #[error("the pool has been dropped; keep it for as long as jobs are spawned")]
    Closed,
    /// Every record is taken by a job that has not ended or that still has a handle.
    #[error(
        "the job table is full ({capacity} jobs); drop handles of ended jobs, or raise the pool's capacity"
    )]
    Full {
        /// The pool's capacity.
        capacity: usize,
    },
    /// A job has 2³⁰ edges, or a batch has 8 GiB of edges and closures.
    #[error("the job or batch has too many edges or closures; split it")]
    TooLarge,
    /// A dependency or a thread queue is from another pool, or a dependency is not an earlier member of the same batch.
    #[error(
        "a dependency is from another pool or is not earlier in its batch; across pools, depend on a promise"
    )]
    Foreign,
}

/// A wait ran out of time. The jobs carry on.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[error("the wait timed out")]
pub struct TimedOut;

/// A slot map has no free slot.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[error("the slot map is full ({capacity} slots); remove values and collect them")]
#[non_exhaustive]
pub struct MapFull {
    /// The map's capacity.
    pub capacity: usize,
}
