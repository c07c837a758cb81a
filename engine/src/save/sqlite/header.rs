//! The first 100 bytes of the file. They are read without SQLite, which would roll back the journal
//! of another program's database, or leave files beside it.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use super::cannot_open;
use crate::{
    model::{SaveError, SaveErrorKind},
    save::{Result, format},
};

pub const APPLICATION_ID: u32 = u32::from_be_bytes(*b"FVOX");
const MAGIC: &[u8] = b"SQLite format 3\0";
const LENGTH: usize = 100;

/// Refuses what is not a world of this format. Returns what is wrong with the file's length, which
/// means nothing while there is a journal to roll back.
pub fn inspect(path: &Path) -> Result<Option<String>> {
    let refuse = |why: &str| {
        let message = format!("{} is not a Farvox world: {why}", path.display());
        Err(SaveError::new(SaveErrorKind::NotAWorld, message))
    };
    let metadata = fs::metadata(path).map_err(|error| cannot_open(path, error))?;
    if !metadata.is_file() {
        return refuse("it is not a file");
    }
    let mut header = Vec::new();
    let read = File::open(path).and_then(|file| file.take(LENGTH as u64).read_to_end(&mut header));
    read.map_err(|error| cannot_open(path, error))?;
    if header.is_empty() {
        return refuse("it is empty, or was truncated; remove it to start a new world there");
    }
    if !header.starts_with(&MAGIC[..header.len().min(MAGIC.len())]) {
        return refuse("it is another kind of file, or its header is damaged");
    }
    if header.len() < LENGTH {
        return Err(SaveError::damaged(path.display(), "is truncated within its header"));
    }
    let field = |at: usize| u32::from_be_bytes(header.as_chunks().0[at / 4]);
    if field(68) != APPLICATION_ID {
        return refuse("it is another program's SQLite database, or its header is damaged");
    }
    format::check_version(field(60), &path.display().to_string())?;
    let page_size = match field(16) >> 16 {
        1 => 1 << 16,
        size => u64::from(size),
    };
    let (length, stated) = (metadata.len(), page_size * u64::from(field(28)));
    let problem = if length < stated { "is truncated" } else { "is too long" };
    Ok((length != stated)
        .then(|| format!("the file {problem}: it has {length} bytes, and should have {stated}")))
}
