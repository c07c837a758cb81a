//! The order of edits.

/// The position of an edit in the order of all edits. They count from 1 each time a world is
/// opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EditId(pub(crate) u64);

impl EditId {
    /// Comes before every edit.
    pub const NONE: Self = Self(0);

    /// The edit's number. A later edit has a higher one.
    pub const fn get(self) -> u64 {
        self.0
    }

    pub(crate) const fn next(self) -> Self {
        Self(self.0 + 1)
    }
}
