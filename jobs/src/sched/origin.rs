//! Which job spawned a job, and what else was fixed at its spawn.

use super::{Id, QueueKey};

/// Names a group. No other group of its pool ever has the same.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct GroupKey(pub u64);

impl GroupKey {
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Origin {
    /// The id of the parent, with flags in the bits that an id leaves unused. A job for one thread has
    /// the key of its queue in place of a parent.
    pub parent_and_flags: u64,
    pub group: GroupKey,
}

impl Origin {
    /// The parent cannot end before this job has.
    pub const JOINED: u64 = 1 << 24;
    /// The job runs the members of a batch.
    pub const RUNNER: u64 = 1 << 25;
    /// The job's result may borrow from its scope.
    pub const BORROWS: u64 = 1 << 26;
    const FLAGS: u64 = 7 << 24;

    #[inline]
    pub fn with_parent(self, parent: Option<Id>) -> Self {
        Self { parent_and_flags: parent.map_or(0, |id| id.0), ..self }
    }

    #[inline]
    pub fn joined_by(self, parent: Option<Id>) -> Self {
        self.with_parent(parent).with(Self::JOINED)
    }

    pub fn pinned_to(self, queue: QueueKey) -> Self {
        Self { parent_and_flags: queue.0.into(), ..self }
    }

    #[inline]
    pub fn has(self, flags: u64) -> bool {
        self.parent_and_flags & flags != 0
    }

    #[inline]
    pub fn with(self, flags: u64) -> Self {
        Self { parent_and_flags: self.parent_and_flags | flags, ..self }
    }

    /// Whether the job is in `group`, which may be none.
    #[inline]
    pub fn is_in(self, group: GroupKey) -> bool {
        group != GroupKey::NONE && self.group == group
    }

    pub fn parent(self) -> Option<Id> {
        Some(Id(self.parent_and_flags & !Self::FLAGS)).filter(|id| id.has_generation())
    }

    pub fn queue(self) -> QueueKey {
        QueueKey(self.parent_and_flags as u32 & QueueKey::MASK)
    }
}
