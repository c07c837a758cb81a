//! Which job spawned a job, and what else was fixed at its spawn.

use super::{Id, QueueKey};

/// The id of the parent, with flags in the bits that an id leaves unused. A job for one thread has
/// the key of its queue in place of a parent.
#[derive(Clone, Copy)]
pub(crate) struct Origin(pub u64);

impl Origin {
    /// The parent cannot end before this job has.
    pub const JOINED: u64 = 1 << 24;
    /// The job is in a group, which its parent is likely to wait for.
    pub const IN_GROUP: u64 = 1 << 25;
    /// The job runs the members of a batch.
    pub const RUNNER: u64 = 1 << 26;
    /// The job's result may borrow from its scope.
    pub const BORROWS: u64 = 1 << 27;
    const FLAGS: u64 = 0xF << 24;

    #[inline]
    pub fn new(parent: Option<Id>, flags: u64) -> Self {
        Self(parent.map_or(0, |id| id.0) | flags)
    }

    pub fn pinned_to(queue: QueueKey) -> Self {
        Self(queue.0.into())
    }

    #[inline]
    pub fn has(self, flags: u64) -> bool {
        self.0 & flags != 0
    }

    #[inline]
    pub fn with(self, flags: u64) -> Self {
        Self(self.0 | flags)
    }

    pub fn parent(self) -> Option<Id> {
        Some(Id(self.0 & !Self::FLAGS)).filter(|id| id.has_generation())
    }

    pub fn queue(self) -> QueueKey {
        QueueKey(self.0 as u32 & QueueKey::MASK)
    }
}
