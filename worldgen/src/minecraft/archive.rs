//! A zip archive, read in place. Its names are only looked up: nothing is ever written under them.

use std::{
    collections::BTreeMap,
    fmt,
    fs::File,
    io::{self, BufReader, Read},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use zip::{CompressionMethod, ZipArchive, result::ZipError};

use super::flaw::Flaw;
use crate::{ImportErrorKind, import_error::Refusal};

const MOST_ENTRIES: usize = 250_000;

#[derive(Clone, Copy)]
pub(super) struct Member {
    index: usize,
    /// As the archive states it.
    pub size: u64,
    pub checksum: u32,
}

pub(super) struct Archive {
    path: PathBuf,
    zip: Mutex<ZipArchive<BufReader<File>>>,
    /// By path within the archive. Of two with one path, the later counts, as in unpacking them.
    members: BTreeMap<PathBuf, Member>,
}

/// `name` as a relative path that only leads down, and is safe to print.
fn tame(name: &str) -> PathBuf {
    let parts = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    let plain = |part: &str| part.replace(|c: char| c.is_control() || c == ':', "_");
    parts.map(|part| if part == ".." { "__".into() } else { plain(part) }).collect()
}

fn damaged(why: impl fmt::Display) -> Refusal {
    let reason = format!("the archive is damaged, or was not downloaded whole ({why})");
    Refusal::new(ImportErrorKind::Damaged, reason)
}

impl From<ZipError> for Refusal {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::UnsupportedArchive(why) => {
                let reason = format!("this kind of archive is not read ({why}); unpack it first");
                Self::new(ImportErrorKind::WrongFormat, reason)
            }
            ZipError::Io(error) if error.raw_os_error().is_some() => error.into(),
            other => damaged(other),
        }
    }
}

impl Archive {
    pub fn open(path: PathBuf) -> Result<Self, Refusal> {
        Self::open_within(path, MOST_ENTRIES)
    }

    fn open_within(path: PathBuf, most_entries: usize) -> Result<Self, Refusal> {
        let file = File::open(&path)?;
        let mut room = file.metadata()?.len();
        let zip = ZipArchive::new(BufReader::new(file))?;
        if zip.len() > most_entries {
            let reason = format!("the archive has over {most_entries} entries; unpack it first");
            return Err(Refusal::new(ImportErrorKind::TooLarge, reason));
        }
        let mut members = BTreeMap::new();
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index)?;
            // Entries that share their bytes could make a small archive unpack without end.
            let left = room.checked_sub(entry.compressed_size());
            room = left.ok_or_else(|| damaged("its entries are larger than it is"))?;
            let name = entry.name().unwrap_or_else(|_| String::from_utf8_lossy(entry.name_raw()));
            if !entry.is_dir() {
                members.insert(
                    tame(&name),
                    Member { index, size: entry.size(), checksum: entry.crc32() },
                );
            }
        }
        Ok(Self { path, zip: Mutex::new(zip), members })
    }

    /// The archive's own path. Those of its members begin with it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The members at any depth in `folder`, in order, by their paths from there.
    pub fn below(&self, folder: &Path) -> impl Iterator<Item = &Path> {
        let folder = folder.strip_prefix(&self.path).ok();
        let from = move |folder| {
            let later = self.members.range(PathBuf::from(folder)..);
            later.map_while(move |(path, _)| path.strip_prefix(folder).ok())
        };
        folder.into_iter().flat_map(from).filter(|rest| !rest.as_os_str().is_empty())
    }

    pub fn member(&self, path: &Path) -> io::Result<Member> {
        let found = path.strip_prefix(&self.path).ok().and_then(|path| self.members.get(path));
        let missing = || io::Error::new(io::ErrorKind::NotFound, "it is not in the archive");
        found.copied().ok_or_else(missing)
    }

    /// Unpacks at most `most` bytes. If the member ends before that, its checksum is verified.
    pub fn read(&self, member: Member, most: u64) -> Result<Vec<u8>, Flaw> {
        let mut zip = self.zip.lock().unwrap_or_else(PoisonError::into_inner);
        let corrupt = |error: &dyn fmt::Display| Flaw::BadMember(error.to_string());
        let entry = zip.by_index_data(member.index).map_err(|error| corrupt(&error))?;
        if entry.encrypted() {
            return Err(Flaw::Sealed("has a password"));
        } else if ![CompressionMethod::STORE, CompressionMethod::DEFLATE]
            .contains(&entry.compression())
        {
            return Err(Flaw::Sealed("is compressed with another method than Deflate"));
        }
        let mut bytes = Vec::with_capacity(member.size.min(most) as usize);
        let file = zip.by_index(member.index).map_err(|error| corrupt(&error))?;
        file.take(most).read_to_end(&mut bytes).map_err(|error| corrupt(&error))?;
        Ok(bytes)
    }
}

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Archive").field("path", &self.path).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use zip::{ZipWriter, write::SimpleFileOptions};

    use super::*;

    #[test]
    fn archive_past_the_limit_of_entries_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut zip = ZipWriter::new(file.as_file());
        (0..4).for_each(|n| zip.start_file(n.to_string(), SimpleFileOptions::default()).unwrap());
        zip.finish().unwrap();
        assert!(Archive::open_within(file.path().into(), 4).is_ok());
        let error = Archive::open_within(file.path().into(), 3).unwrap_err().of(file.path());
        assert_eq!(error.kind(), ImportErrorKind::TooLarge);
    }
}
