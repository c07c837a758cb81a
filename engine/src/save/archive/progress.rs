//! How far saving has got.

use std::sync::Arc;

use crate::model::{Blocks, EditId, SaveError};

/// Counts the changes to an open world, to compare what is committed with what is saved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checkpoint {
    pub edits: EditId,
    /// How many tables of blocks there have been, and how many other changes.
    pub tables: u64,
    pub others: u64,
}

impl Checkpoint {
    pub fn covers(self, other: Self) -> bool {
        self.edits >= other.edits && self.tables >= other.tables && self.others >= other.others
    }
}

#[derive(Default)]
pub struct Progress {
    /// What has to be saved.
    pub committed: Checkpoint,
    /// What the I/O thread has taken to write.
    pub taken: Checkpoint,
    pub saved: Checkpoint,
    /// The latest table and its number. A table alone is no reason to write, unless someone waits.
    pub blocks: Arc<Blocks>,
    pub tables: u64,
    pub attempts: u64,
    /// The number and the error of the last write attempt, if it failed.
    pub failure: Option<(u64, SaveError)>,
    /// Someone waits for a write.
    pub urgent: bool,
    pub closing: bool,
}

impl Progress {
    pub fn new(blocks: Arc<Blocks>) -> Self {
        Self { blocks, ..Self::default() }
    }
}
