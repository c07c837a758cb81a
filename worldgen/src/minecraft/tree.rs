//! The folders and files of a source, on the disk or in a zip archive.
//!
//! An archive counts as a folder, so `maps.zip/Castle/region` is a path.

use std::{
    fs::{self, File},
    io::{self, Cursor, Read, Seek},
    path::{self, Component, Path, PathBuf},
    sync::Arc,
    time::UNIX_EPOCH,
};

use super::{archive::Archive, flaw::Flaw};
use crate::{file_name::has_extension, import_error::Refusal};

/// The most bytes of a member of an archive, which is unpacked into memory.
pub(super) const LARGEST_MEMBER: u64 = 256 << 20;

pub(super) trait Input: Read + Seek + Send {}

impl<T: Read + Seek + Send> Input for T {}

#[derive(Clone, Debug)]
pub(super) enum Tree {
    Disk,
    Zip(Arc<Archive>),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    pub path: PathBuf,
    pub is_folder: bool,
}

/// The last part of `path`, in lower case.
pub(super) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// `path` with the names of all the folders above it. Links are followed only to get past a `..`.
pub(super) fn absolute(path: &Path) -> PathBuf {
    let climbs = path.components().any(|part| part == Component::ParentDir);
    let found = if climbs { fs::canonicalize(path) } else { path::absolute(path) };
    found.unwrap_or_else(|_| path.into())
}

/// Opens `path` unless it is something, such as a pipe, that might never answer.
fn open_plain(path: &Path) -> io::Result<(File, u64)> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    Ok((File::open(path)?, metadata.len()))
}

fn is_zip(path: &Path) -> bool {
    let mut mark = [0; 4];
    let read = open_plain(path).and_then(|(mut file, _)| file.read_exact(&mut mark));
    has_extension(path, &["zip"])
        || read.is_ok() && mark == *b"PK\x03\x04" && !has_extension(path, &["mca"])
}

impl Tree {
    /// The tree that `path` lies in, and its path there.
    pub fn holding(path: &Path) -> Result<(Self, PathBuf), Refusal> {
        // With a slash at its end, the path of an archive would not be found.
        let path = &PathBuf::from_iter(path.components());
        let nearest = path.ancestors().find(|above| above.exists());
        let Some(file) = nearest.filter(|file| file.is_file() && is_zip(file)) else {
            fs::metadata(path)?;
            return Ok((Self::Disk, path.into()));
        };
        let archive = Archive::open(absolute(file))?;
        let mut inside = archive.path().to_owned();
        inside.extend(path.components().skip(file.components().count()));
        if file != path && archive.below(&inside).next().is_none() {
            archive.member(&inside)?;
        }
        Ok((Self::Zip(archive.into()), inside))
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        match self {
            Self::Disk => path.is_dir(),
            Self::Zip(zip) => path == zip.path() || zip.below(path).next().is_some(),
        }
    }

    pub fn is_file(&self, path: &Path) -> bool {
        match self {
            Self::Disk => path.is_file(),
            Self::Zip(zip) => zip.member(path).is_ok(),
        }
    }

    /// What lies directly in `folder`, in order.
    pub fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let mut entries = Vec::new();
        match self {
            Self::Disk => {
                for entry in fs::read_dir(folder)? {
                    let (kind, path) = entry.and_then(|it| Ok((it.file_type()?, it.path())))?;
                    let is_folder = kind.is_dir() || kind.is_symlink() && path.is_dir();
                    entries.push(Entry { path, is_folder });
                }
                entries.sort();
            }
            Self::Zip(zip) => {
                let mut last = None;
                for mut parts in zip.below(folder).map(Path::components) {
                    let child = (parts.next(), parts.next().is_some());
                    if last.replace(child) != Some(child) {
                        entries.extend(
                            child
                                .0
                                .map(|name| Entry { path: folder.join(name), is_folder: child.1 }),
                        );
                    }
                }
            }
        }
        Ok(entries)
    }

    /// The file, and its length.
    pub fn open(&self, path: &Path) -> Result<(Box<dyn Input>, u64), Flaw> {
        let Self::Zip(zip) = self else {
            let (file, length) = open_plain(path)?;
            return Ok((Box::new(file), length));
        };
        let member = zip.member(path)?;
        if member.size > LARGEST_MEMBER {
            return Err(Flaw::LargeMember);
        }
        let bytes = zip.read(member, member.size + 1)?;
        if bytes.len() as u64 != member.size {
            return Err(Flaw::BadMember("it is not of the size that is stated".into()));
        }
        Ok((Box::new(Cursor::new(bytes)), member.size))
    }

    /// The first `most` bytes of the file, or all if it has fewer.
    pub fn read(&self, path: &Path, most: usize) -> Result<Vec<u8>, Flaw> {
        match self {
            Self::Disk => {
                let mut bytes = Vec::new();
                open_plain(path)?.0.take(most as u64).read_to_end(&mut bytes)?;
                Ok(bytes)
            }
            Self::Zip(zip) => zip.read(zip.member(path)?, most as u64),
        }
    }

    /// The file's length, and a number that changes when the file does.
    pub fn stamp(&self, path: &Path) -> io::Result<[u64; 2]> {
        match self {
            Self::Disk => {
                let metadata = fs::metadata(path)?;
                let changed = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
                Ok([metadata.len(), changed.as_nanos() as u64])
            }
            Self::Zip(zip) => zip.member(path).map(|member| [member.size, member.checksum.into()]),
        }
    }
}
