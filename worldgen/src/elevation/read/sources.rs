//! Finds the files of heights in folders, zip archives and gzip files.
//!
//! Archives are unpacked in memory, one file at a time. Nothing is written, so a name in an archive
//! only ever tells a file's format and its place.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use zip::{ZipArchive, result::ZipError};

use super::{hgt, raw};
use crate::ImportError;
use crate::elevation::Error;
use crate::file_name::has_extension;

/// The most names in all the folders and archives of one import.
const MOST_ENTRIES: usize = 1 << 16;
/// The most bytes that one file unpacks to, and that all do together.
const LARGEST_FILE: u64 = 1 << 30;
const MOST_UNPACKED: u64 = 16 << 30;
/// How many folders, and how many archives, may lie within each other.
const DEEPEST_FOLDER: usize = 8;
const DEEPEST_ARCHIVE: usize = 3;

/// The endings of files that say where they lie, or may hold such files.
const TILES: [&str; 5] = ["hgt", "tif", "tiff", "asc", "zip"];
/// Those of files that do not. Beside tiles they are previews and masks.
const PICTURES: [&str; 4] = ["png", "r16", "r32", "raw"];
/// How ASTER, ALOS and Copernicus end the names of the TIFFs of quality that come with each tile.
const QUALITY: [&str; 7] = ["_num", "_msk", "_stk", "_edm", "_flm", "_hem", "_wbm"];

pub(super) trait Bytes: BufRead + Seek {}

impl<T: BufRead + Seek> Bytes for T {}

/// Reads another file of the same folder or archive, if it is there.
type Neighbours<'a> = &'a mut dyn FnMut(&Path) -> Result<Option<Vec<u8>>, Error>;

/// One file, unpacked.
pub(super) struct Source<'a> {
    /// What messages call it: its path, through any archives.
    pub label: PathBuf,
    /// Its path on the disk or in its archive, without `.gz`.
    pub name: PathBuf,
    pub bytes: Box<dyn Bytes>,
    pub len: u64,
    neighbours: Neighbours<'a>,
}

impl Source<'_> {
    pub fn ends_in(&self, ending: &str) -> bool {
        has_extension(&self.name, &[ending])
    }

    /// The file beside this one that has `ending` in place of its own.
    pub fn sibling(&mut self, ending: &str) -> Result<Option<Vec<u8>>, Error> {
        match (self.neighbours)(&self.name.with_extension(ending))? {
            None => (self.neighbours)(&self.name.with_extension(ending.to_ascii_uppercase())),
            found => Ok(found),
        }
    }

    /// The file beside this one that has `ending` after its own.
    pub fn sidecar(&mut self, ending: &str) -> Result<Option<Vec<u8>>, Error> {
        (self.neighbours)(&self.name.with_added_extension(ending))
    }
}

/// Hands each file of heights to a function, within the limits.
pub(super) struct Search<'a> {
    found: &'a mut dyn FnMut(Source) -> Result<(), Error>,
    entries: usize,
    unpacked: u64,
    /// The files of heights so far.
    taken: usize,
    /// The files in folders and archives that were not taken for heights, hidden ones apart.
    pub passed_over: usize,
}

impl<'a> Search<'a> {
    pub fn new(found: &'a mut dyn FnMut(Source) -> Result<(), Error>) -> Self {
        Self { found, entries: 0, unpacked: 0, taken: 0, passed_over: 0 }
    }

    pub fn path(&mut self, path: &Path) -> Result<(), ImportError> {
        if !path.is_dir() {
            return self.file(path);
        }
        let mut files = Vec::new();
        self.list(path, 0, &mut files).map_err(|error| error.of(path))?;
        files.sort();
        self.choose(&files, |search, n| search.file(&files[n]))
    }

    fn list(&mut self, folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Result<(), Error> {
        if depth == DEEPEST_FOLDER {
            return Err(Error::PastLimit(format!("its folders lie over {DEEPEST_FOLDER} deep")));
        }
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            self.count_entries(1)?;
            match entry.path() {
                _ if is_hidden(&entry.file_name()) => {}
                path if path.is_dir() => self.list(&path, depth + 1, files)?,
                path => files.push(path),
            }
        }
        Ok(())
    }

    /// Calls `take` with the index of each of the `names` that may hold tiles, and if none does,
    /// with that of each picture.
    fn choose(
        &mut self,
        names: &[PathBuf],
        mut take: impl FnMut(&mut Self, usize) -> Result<(), ImportError>,
    ) -> Result<(), ImportError> {
        let before = self.taken;
        self.passed_over += names.len();
        for endings in [&TILES[..], &PICTURES] {
            let fits =
                |name: &Path| has_extension(&without_gz(name), endings) && !is_of_quality(name);
            for n in (0..names.len()).filter(|&n| fits(&names[n])) {
                self.passed_over -= 1;
                take(self, n)?;
            }
            if self.taken > before {
                break;
            }
        }
        Ok(())
    }

    fn file(&mut self, path: &Path) -> Result<(), ImportError> {
        let (file, len) = open(path).map_err(|error| error.of(path))?;
        let neighbours =
            &mut |path: &Path| path.is_file().then(|| read_all(open(path)?.0)).transpose();
        let bytes = Box::new(BufReader::new(file));
        self.source(Source { label: path.into(), name: path.into(), bytes, len, neighbours }, 0)
    }

    /// `depth` counts the archives that `source` is in.
    fn source(&mut self, mut source: Source, depth: usize) -> Result<(), ImportError> {
        let label = source.label.clone();
        let fail = |error: Error| error.of(&label);
        // Bare samples can begin with any bytes.
        let is_bare = raw::sample_bytes(&source).is_some() || hgt::is_whole_tile(&source);
        source.name = without_gz(&source.name);
        let start = source.bytes.fill_buf().map_err(|error| fail(error.into()))?;
        let is_zip = start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06");
        if is_bare || !(is_zip || start.starts_with(b"\x1f\x8b\x08")) {
            self.taken += 1;
            return (self.found)(source).map_err(fail);
        }
        if depth == DEEPEST_ARCHIVE {
            return Err(fail(Error::PastLimit(format!("archives lie over {depth} deep"))));
        }
        if is_zip {
            return self.archive(source, depth + 1);
        }
        let bytes = self.unpack(MultiGzDecoder::new(source.bytes)).map_err(fail)?;
        let (len, bytes) = (bytes.len() as u64, Box::new(Cursor::new(bytes)));
        self.source(Source { bytes, len, ..source }, depth + 1)
    }

    fn archive(&mut self, source: Source, depth: usize) -> Result<(), ImportError> {
        let fail = |error: Error| error.of(&source.label);
        let mut zip = ZipArchive::new(source.bytes).map_err(|error| fail(error.into()))?;
        self.count_entries(zip.len()).map_err(fail)?;
        let name = |raw| PathBuf::from(String::from_utf8_lossy(raw).replace('\\', "/"));
        let is_file = |(_, name): &(usize, PathBuf)| {
            !name.as_os_str().as_encoded_bytes().ends_with(b"/") && !name.iter().any(is_hidden)
        };
        let (indices, names): (Vec<usize>, Vec<PathBuf>) =
            zip.file_names_raw().map(name).enumerate().filter(is_file).unzip();
        self.choose(&names, |search, n| {
            let mut label = source.label.clone();
            let printable = names[n].to_string_lossy().replace(char::is_control, "?");
            label.as_mut_os_string().push(format!("/{printable}"));
            let bytes = entry(&mut zip, indices[n]).and_then(|entry| search.unpack(entry));
            let bytes = bytes.map_err(|error| error.of(&label))?;
            let mut beside = 0;
            let neighbours = &mut |wanted: &Path| {
                let Some(n) = names.iter().position(|name| name == wanted) else { return Ok(None) };
                let bytes = read_all(entry(&mut zip, indices[n])?)?;
                beside += bytes.len() as u64;
                Ok(Some(bytes))
            };
            let (len, bytes) = (bytes.len() as u64, Box::new(Cursor::new(bytes)));
            search
                .source(Source { label, name: names[n].clone(), bytes, len, neighbours }, depth)?;
            search.unpacked += beside;
            Ok(())
        })
    }

    fn count_entries(&mut self, more: usize) -> Result<(), Error> {
        self.entries += more;
        if self.entries > MOST_ENTRIES {
            return Err(Error::PastLimit(format!(
                "it holds over {MOST_ENTRIES} files and folders"
            )));
        }
        Ok(())
    }

    fn unpack(&mut self, packed: impl Read) -> Result<Vec<u8>, Error> {
        let bytes = read_all(packed)?;
        self.unpacked += bytes.len() as u64;
        if self.unpacked > MOST_UNPACKED {
            let most = MOST_UNPACKED >> 30;
            return Err(Error::PastLimit(format!("the archives unpack to over {most} GiB")));
        }
        Ok(bytes)
    }
}

fn open(path: &Path) -> Result<(File, u64), Error> {
    // Asked before opening, which would wait for ever on a pipe.
    let about = fs::metadata(path)?;
    if !about.is_file() {
        return Err(Error::Unsupported("a pipe or a device; name a file or a folder".into()));
    }
    Ok((File::open(path)?, about.len()))
}

fn entry(zip: &mut ZipArchive<Box<dyn Bytes>>, index: usize) -> Result<impl Read, Error> {
    let entry = zip.by_index(index)?;
    if entry.size() > LARGEST_FILE { Err(too_long()) } else { Ok(entry) }
}

fn read_all(from: impl Read) -> Result<Vec<u8>, Error> {
    let (mut bytes, mut from) = (Vec::new(), from.take(LARGEST_FILE));
    from.read_to_end(&mut bytes)?;
    if io::copy(&mut from.into_inner().take(1), &mut io::sink())? > 0 {
        return Err(too_long());
    }
    Ok(bytes)
}

fn too_long() -> Error {
    Error::PastLimit(format!("it unpacks to over {} GiB; unpack it first", LARGEST_FILE >> 30))
}

fn is_of_quality(name: &Path) -> bool {
    let stem = name.file_stem().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    has_extension(name, &["tif"]) && QUALITY.iter().any(|ending| stem.ends_with(ending))
}

fn without_gz(name: &Path) -> PathBuf {
    if has_extension(name, &["gz"]) { name.with_extension("") } else { name.into() }
}

/// macOS leaves a hidden twin of each file in its archives, and on foreign disks.
fn is_hidden(name: &OsStr) -> bool {
    name == "__MACOSX" || name.as_encoded_bytes().starts_with(b".") && name != "." && name != ".."
}

impl From<ZipError> for Error {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::Io(error) => error.into(),
            other => io::Error::from(other).into(),
        }
    }
}
