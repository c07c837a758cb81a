//! Why an import failed.

use std::{
    fmt, io,
    path::{Path, PathBuf},
};

/// The cause of an [`ImportError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImportErrorKind {
    /// The source is missing or cannot be read.
    Io,
    /// It is of another format, or of a variant that is not supported.
    WrongFormat,
    /// It is truncated, or contradicts itself.
    Damaged,
    /// It is past a stated limit.
    TooLarge,
    /// It holds nothing to import.
    Empty,
    /// It can be read in several ways, and no setting says which.
    Ambiguous,
    /// A setting is outside its limits, or does not apply to the source.
    BadSetting,
    /// The world refused an edit or could not be saved. Where the cause is a [`farvox::Error`], that
    /// is the error's `source`.
    World,
}

/// A source that was refused, or an import that could not go on.
#[derive(Clone, Debug)]
pub struct ImportError {
    kind: ImportErrorKind,
    path: PathBuf,
    reason: String,
    source: Option<Box<farvox::Error>>,
}

impl ImportError {
    /// The cause.
    pub fn kind(&self) -> ImportErrorKind {
        self.kind
    }

    /// The file or folder that was being imported. It is empty if the source was neither.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl fmt::Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.as_os_str().is_empty() {
            write!(f, "cannot import {}: ", self.path.display())?;
        }
        f.write_str(&self.reason)
    }
}

impl std::error::Error for ImportError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

/// An [`ImportError`] that has yet to be given its path.
#[derive(Debug)]
pub(crate) struct Refusal(ImportError);

impl Refusal {
    pub fn new(kind: ImportErrorKind, reason: impl fmt::Display) -> Self {
        Self(ImportError { kind, path: PathBuf::new(), reason: reason.to_string(), source: None })
    }

    pub fn of(self, path: &Path) -> ImportError {
        ImportError { path: path.into(), ..self.0 }
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self::new(ImportErrorKind::Io, error)
    }
}

impl From<farvox::Error> for Refusal {
    fn from(error: farvox::Error) -> Self {
        let Self(plain) = Self::new(ImportErrorKind::World, "the world cannot take it");
        Self(ImportError { source: Some(error.into()), ..plain })
    }
}
