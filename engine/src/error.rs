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
