//! How far an accepted edit has come.

use std::{
    fmt,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
};

use glam::IVec3;

use super::{Edit, piece::Shape, undo::UndoLog};
use crate::model::{EditId, Error};

/// The share of an edit's progress that its chunks stand for. The rest is the levels above.
const CHUNKS_SHARE: f32 = 0.9;

/// Follows an edit that was accepted. Dropping it lets the edit carry on.
#[derive(Clone)]
pub struct Receipt(pub(super) Arc<Status>);

pub(super) struct Status {
    pub id: EditId,
    pub chunks: u32,
    pub chunks_done: AtomicU32,
    pub outcome: OnceLock<Result<(), Box<Error>>>,
    pub undo_log: Option<Arc<UndoLog>>,
}

impl Receipt {
    /// The edit's number. An edit that did not fail is durable once `saved()` has reached it.
    pub fn id(&self) -> EditId {
        self.0.id
    }

    /// From 0 to 1. It never falls, and is 1 exactly when the edit has an outcome.
    pub fn progress(&self) -> f32 {
        let share = self.0.chunks_done.load(Relaxed) as f32 / self.0.chunks.max(1) as f32;
        if self.0.outcome.get().is_some() { 1.0 } else { CHUNKS_SHARE * share.min(1.0) }
    }

    /// `None` until the edit has been applied on every level, or has failed and changed nothing.
    /// It is there before `saved()` reaches the edit. Never blocks.
    pub fn outcome(&self) -> Option<Result<(), Error>> {
        self.0.outcome.get().map(|_| self.wait())
    }

    /// Blocks until the edit has an [`outcome`](Self::outcome).
    ///
    /// # Errors
    /// - [`Error::Panicked`]: its function or the generator panicked.
    /// - [`Error::UnknownBlock`]: one of them gave a block that is not in the table.
    /// - It needs a chunk that is damaged, or that cannot be read.
    pub fn wait(&self) -> Result<(), Error> {
        self.0.outcome.wait().clone().map_err(|error| *error)
    }

    /// The edit that takes this one back, if this one is [`undoable`](Edit::undoable). It need not
    /// have been applied yet.
    ///
    /// The undo gives each block that the edit changed its earlier value, whatever has been
    /// written there since, and leaves all others alone; the same goes for a chunk's data. Make it
    /// undoable in turn to redo. It is good only for the editor or world that gave this receipt.
    pub fn undo(&self) -> Option<Edit> {
        let undo_log = self.0.undo_log.clone()?;
        Some(Edit::of(IVec3::ZERO, IVec3::ZERO, Shape::Undo(undo_log)))
    }
}

impl fmt::Debug for Receipt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receipt").field("id", &self.id()).field("outcome", &self.outcome()).finish()
    }
}
