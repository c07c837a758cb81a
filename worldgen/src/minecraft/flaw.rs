//! What can be wrong with a chunk or a region file.

use std::{
    fmt, io,
    path::{Path, PathBuf},
};

use farvox::glam::IVec2;

use super::{compression::LARGEST, nbt::DEEPEST, tree::LARGEST_MEMBER};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Flaw {
    #[error("{0}")]
    Io(String),
    #[error("the file is truncated")]
    Truncated,
    #[error("the header places it outside the file's data")]
    Misplaced,
    #[error("it claims to be {0} bytes long")]
    Length(u32),
    #[error("its compression, number {0}, is not gzip, zlib, LZ4 or none")]
    Scheme(u8),
    #[error("its compressed data is corrupt")]
    Corrupt,
    #[error("it is larger than the limit of {} MiB", LARGEST >> 20)]
    TooLarge,
    #[error("its NBT is nested more than {DEEPEST} deep")]
    TooDeep,
    #[error("it holds no terrain, as the files of `entities` and `poi` do not; use `region`")]
    NoTerrain,
    #[error("it lies more than 2^30 blocks from the origin")]
    TooFar,
    #[error("it keeps its blocks in a form that is not known, under `{0}`")]
    UnknownLayout(String),
    #[error("the archive's copy is corrupt: {0}")]
    BadMember(String),
    #[error("it unpacks to over {} MiB; unpack the archive first", LARGEST_MEMBER >> 20)]
    LargeMember,
    #[error("it {0}; unpack the archive first")]
    Sealed(&'static str),
    #[error("{0}")]
    Malformed(&'static str),
}

impl From<io::Error> for Flaw {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Truncated,
            _ => Self::Io(error.to_string()),
        }
    }
}

/// A chunk, or a whole region file, that could not be read. Its `Display` names it and says why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MinecraftDamage {
    pub(super) file: PathBuf,
    pub(super) chunk: Option<IVec2>,
    pub(super) flaw: Flaw,
}

impl MinecraftDamage {
    /// The region file.
    pub fn path(&self) -> &Path {
        &self.file
    }

    /// The chunk's x and z as Minecraft counts them, in 16 blocks; `None` for the whole file.
    pub fn chunk(&self) -> Option<IVec2> {
        self.chunk
    }
}

impl fmt::Display for MinecraftDamage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(IVec2 { x, y: z }) = self.chunk {
            write!(f, "chunk {x},{z} of ")?;
        }
        write!(f, "{}: {}", self.file.display(), self.flaw)
    }
}

impl std::error::Error for MinecraftDamage {}
