//! What can go wrong with elevation data.

use super::data::{HEIGHTS, MOST_SAMPLES};
use crate::import_error::{ImportError, ImportErrorKind, Refusal};

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error(transparent)]
    Io(std::io::Error),
    #[error(transparent)]
    World(#[from] farvox::Error),
    #[error(
        "it is not a PNG, a TIFF, an ESRI grid, or named .hgt, .r16, .r32 or .raw; unpack it if it is an archive other than zip or gzip"
    )]
    UnknownFormat,
    #[error("it holds no file named .hgt, .tif, .asc, .png, .r16, .r32 or .raw")]
    NoFiles,
    #[error(
        "{} does not say where it lies, so it cannot be one of several tiles; those are named like N44W072.hgt, or are ESRI grids or GeoTIFFs that are not rotated",
        .0.display()
    )]
    NoPlace(std::path::PathBuf),
    /// Two tiles cannot be in one world.
    #[error("{0}")]
    Misfit(String),
    #[error("{0}")]
    PastLimit(String),
    #[error("it is truncated or damaged: {0}")]
    Damaged(String),
    #[error("this is not supported: {0}")]
    Unsupported(String),
    #[error(
        "it claims {columns} × {rows} samples, and the limit is {MOST_SAMPLES} in all; crop it"
    )]
    TooLarge { columns: usize, rows: usize },
    #[error("a colour picture is ambiguous, as it does not say how its colours encode heights")]
    Ambiguous,
    #[error("{0}")]
    BadSetting(String),
    #[error("every sample is void (no data), so there is no land to make")]
    AllVoid,
    #[error(
        "column {column}, row {row} is at {height} m, outside {} to {}; check the encoding, the range and the file's no-data value",
        HEIGHTS.start(), HEIGHTS.end()
    )]
    HeightOutOfRange { column: usize, row: usize, height: f32 },
}

impl Error {
    /// The public error, for the file at `path`. Data that is in no file has an empty one.
    pub fn of(self, path: impl AsRef<std::path::Path>) -> ImportError {
        let kind = match self {
            Self::Io(_) => ImportErrorKind::Io,
            Self::World(error) => return Refusal::from(error).of(path.as_ref()),
            Self::UnknownFormat
            | Self::NoFiles
            | Self::NoPlace(_)
            | Self::Misfit(_)
            | Self::Unsupported(_) => ImportErrorKind::WrongFormat,
            Self::Damaged(_) => ImportErrorKind::Damaged,
            Self::TooLarge { .. } | Self::PastLimit(_) | Self::HeightOutOfRange { .. } => {
                ImportErrorKind::TooLarge
            }
            Self::Ambiguous => ImportErrorKind::Ambiguous,
            Self::BadSetting(_) => ImportErrorKind::BadSetting,
            Self::AllVoid => ImportErrorKind::Empty,
        };
        Refusal::new(kind, self).of(path.as_ref())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::UnexpectedEof => Self::Damaged("the data ends early".into()),
            std::io::ErrorKind::OutOfMemory => Self::Io(error),
            // That is an archive with a password, or with a rare compression.
            std::io::ErrorKind::Unsupported if error.raw_os_error().is_none() => {
                Self::Unsupported(format!("{error}; unpack it first"))
            }
            // Only the system's errors have a code. The others come from a decompressor.
            _ if error.raw_os_error().is_none() => Self::Damaged(error.to_string()),
            _ => Self::Io(error),
        }
    }
}
