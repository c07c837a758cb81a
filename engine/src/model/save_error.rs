//! What can go wrong with a saved world.

use std::fmt::Display;
use std::io;
use std::sync::Arc;

use crate::model::{Error, NodePos};

/// A saved world could not be opened, read or written. The message names the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SaveError {
    kind: SaveErrorKind,
    node: Option<NodePos>,
    message: Arc<str>,
}

/// The cause of a [`SaveError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SaveErrorKind {
    /// The storage failed to read or write, as a full disk does. Nothing is damaged by that. Unsaved
    /// edits stay in memory and are tried again.
    Io,
    /// There is no such world.
    NotFound,
    /// A new world would replace a file.
    AlreadyExists,
    /// Another writer has the world open.
    Locked,
    /// The file is something else.
    NotAWorld,
    /// A later version of Farvox wrote the world.
    NewerFormat,
    /// The world was made with another generator, version or seed.
    OtherGenerator,
    /// The world was opened only for reading.
    ReadOnly,
    /// A writer has changed the world, and could not keep this reader's snapshot. Open it again.
    Outdated,
    /// Part of the world is missing, altered or out of date.
    Damaged,
    /// Something is larger than the format allows.
    TooLarge,
    /// The file was malformed, and a write has put all that could be read of it in a new one. The
    /// write itself has succeeded, so this comes only from `take_errors`.
    Replaced,
}

impl Error {
    /// Whether something saved is lost for good. Any other read that fails may succeed later.
    pub(crate) fn is_damage(&self) -> bool {
        matches!(self, Self::Save(error) if error.kind == SaveErrorKind::Damaged)
    }
}

impl SaveError {
    pub(crate) fn new(kind: SaveErrorKind, message: impl Display) -> Self {
        Self { kind, node: None, message: message.to_string().into() }
    }

    pub(crate) fn damaged(part: impl Display, problem: impl Display) -> Self {
        Self::new(SaveErrorKind::Damaged, format_args!("the world is damaged: {part} {problem}"))
    }

    pub(crate) fn lost(page: impl Display) -> Self {
        Self::damaged(page, "has lost track of some nodes")
    }

    pub(crate) fn at(self, node: Option<NodePos>) -> Self {
        Self { node, ..self }
    }

    /// The failure of a storage to do `action`, unless it already is a `SaveError`.
    pub(crate) fn io(action: impl Display, error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| {
            Self::new(SaveErrorKind::Io, format_args!("could not {action}: {error}"))
        })
    }

    /// The cause.
    pub fn kind(&self) -> SaveErrorKind {
        self.kind
    }

    /// The node that cannot be read, if the error is about one.
    pub fn node(&self) -> Option<NodePos> {
        self.node
    }
}
