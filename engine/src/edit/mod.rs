//! Writes to the world, and carries what is written up through every level.
//!
//! ```text
//! Edit ─► Op ─► the editor's thread ─► jobs: chunks, then level by level ─► Archive::commit
//!          └─► Receipt                                                            └─► Commit, for a world
//! ```

mod batch;
mod block_changes;
mod check;
mod climb;
mod coarse_patch;
mod commits;
mod draft;
mod editor;
mod footprint;
mod generated;
mod migration;
mod old_rule;
mod op;
mod patch;
mod piece;
mod probe;
mod queue;
mod reach;
mod receipt;
mod rederive;
pub(crate) mod replica;
mod request;
mod stale;
mod surroundings;
#[cfg(test)]
mod tests;
mod undo;
mod upgrade;

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::model::{Error, panic_message};
pub use block_changes::BlockChange;
pub use coarse_patch::CoarsePatch;
pub(crate) use commits::{ChunkChange, Commit, Commits};
pub use editor::Editor;
use generated::GeneratedCache;
pub use migration::Migration;
pub(crate) use op::Op;
pub use patch::Patch;
pub use probe::Probe;
use queue::EditQueue;
pub(crate) use reach::Reach;
pub use receipt::Receipt;
pub use request::Edit;
pub use surroundings::LightKernel;
use surroundings::Surroundings;

/// Runs `work`, which calls a user's code, and turns its panic into an error.
fn catch_panic<R>(work: impl FnOnce() -> Result<R, Error>) -> Result<R, Error> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|panic| Err(Error::Panicked { message: panic_message(&*panic) }))
}
