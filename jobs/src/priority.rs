//! Which ready job goes first.

/// A worker takes a job of the highest priority that has one, and never interrupts a job. Within a
/// priority, the jobs that one thread submits start roughly in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Priority {
    /// Runs when there is nothing else.
    Lowest,
    /// Background work.
    Low,
    /// The default.
    #[default]
    Normal,
    /// Ahead of ordinary work.
    High,
    /// Ahead of everything.
    Highest,
}

impl Priority {
    pub(crate) const COUNT: usize = 5;

    /// Every priority, lowest first.
    pub const ALL: [Self; Self::COUNT] =
        [Self::Lowest, Self::Low, Self::Normal, Self::High, Self::Highest];
}
