//! A work-stealing thread pool with a dynamic job graph and a generational slot map.
//!
//! A job can depend on jobs that are waiting, running or long finished. It can be cancelled or moved
//! to another priority by its handle. It can name values in a [`SlotMap`], and is rejected if one of
//! them is removed before it starts.
//!
//! ```
//! use std::sync::OnceLock;
//! use farvox_jobs::{Outcome, Pool, SlotMap};
//!
//! let pool = Pool::builder().workers(2).build()?;
//! let pages = SlotMap::<OnceLock<String>>::new();
//! let page = pages.insert(OnceLock::new())?;
//!
//! let load = pool.job("load").with(&pages, page).spawn(|_, page| page.set("a b c".into()))?;
//! let count = pool.job("count").after(&load).with(&pages, page);
//! let count = count.spawn(|_, page| page.get().map(|text| text.split(' ').count()))?;
//! assert_eq!(count.join()?, Some(3));
//!
//! pages.remove(page);
//! let late = pool.job("late").with(&pages, page).spawn(|_, _| unreachable!())?;
//! assert_eq!(late.wait(), Outcome::Rejected);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | add a job to the running graph | [`Spawner::job`], which gives a [`Job`] |
//! | pass results along edges | [`Job::then`], [`JobBuilder::with_result`] |
//! | await a job on any executor | [`Job`] is a `Future` |
//! | split work recursively | [`Context::join`] |
//! | loop, map or reduce over a range | [`Spawner::parallel`] |
//! | run a large graph that is known beforehand | [`Group::batch`] |
//! | run the same graph every frame | [`Spawner::graph`] |
//! | keep jobs to one thread | [`Spawner::thread_queue`] |
//! | wait for or cancel many jobs | [`Group`] |
//! | borrow from the stack | [`Spawner::scope`], [`Spawner::for_each`] |
//! | depend on I/O or on another pool | [`Spawner::promise`] |
//! | see what is going on | [`Spawner::counters`], [`Spawner::to_dot`], [`Spawner::record_timeline`], [`profile`] |
//!
//! The feature `tracy` makes each job a zone in Tracy. It needs a C++ compiler.

// These macros panic if the stream is closed or full.
#![cfg_attr(not(test), deny(clippy::print_stderr, clippy::print_stdout))]
#![warn(missing_debug_implementations, clippy::missing_errors_doc)]

mod batch;
mod builder;
mod context;
mod dot;
mod error;
mod group;
mod identity;
mod job;
mod join;
#[cfg(test)]
mod models;
mod needs;
mod observe;
mod parallel;
mod pool;
mod priority;
pub mod profile;
mod promise;
mod results;
mod sched;
mod scope;
mod slot_map;
mod spawner;
mod stack;
mod store;
mod sync;
mod thread_queue;

pub use batch::{Batch, Graph, Member, MemberBuilder, Submitted};
pub use builder::JobBuilder;
pub use context::{Context, Scratch};
pub use error::{BuildError, MapFull, SpawnError, TimedOut};
pub use group::Group;
pub use job::{Job, JobId, Outcome};
pub use observe::{Counters, Span};
pub use parallel::Parallel;
pub use pool::{Pool, PoolBuilder};
pub use priority::Priority;
pub use promise::Promise;
pub use scope::Scope;
pub use slot_map::{Handle, Pinned, SlotMap};
pub use spawner::Spawner;
pub use thread_queue::{ThreadQueue, ThreadQueueId};
