//! What can go wrong.

/// An error of the engine.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is outside its limits.
    #[error("{setting} is {value}; choose a value from {min} to {max}")]
    #[non_exhaustive]
    OutOfRange {
        /// The setting's name.
        setting: &'static str,
        /// What it was set to.
        value: u64,
        /// Its lowest value.
        min: u64,
        /// Its highest value.
        max: u64,
    },
    /// A block's name could not stand as one word in a line of text.
    #[error(
        "{name:?} cannot name a block; use 1 to 255 bytes, with no spaces or control characters"
    )]
    #[non_exhaustive]
    BadBlockName {
        /// The name, cut short if it is long.
        name: String,
    },
    /// A saved world could not be opened, read or written.
    #[error(transparent)]
    Save(#[from] crate::SaveError),
    /// Two blocks have the same name.
    #[error("there is already a block named {name:?}; give this one another name")]
    #[non_exhaustive]
    DuplicateBlock {
        /// The name.
        name: String,
    },
    /// The table of blocks is full.
    #[error("a world holds at most 65,535 kinds of block besides air")]
    TooManyBlocks,
}
