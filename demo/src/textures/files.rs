//! The files under a resource pack's `assets`, in a folder or in a zip archive that is read in place.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::{BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use zip::ZipArchive;

const MOST_ENTRIES: usize = 250_000;
/// A pack has one of these in some namespace.
const MARKS: [&str; 3] = ["textures/block", "textures/blocks", "blockstates"];

pub enum Files {
    Folder {
        assets: PathBuf,
    },
    /// The entries are by their paths from `assets`.
    Zip {
        archive: ZipArchive<BufReader<File>>,
        entries: BTreeMap<String, usize>,
    },
}

/// Of the places where a pack was found, the top level (`""`), or else the only one.
fn choose(mut roots: BTreeSet<String>) -> Result<Option<String>> {
    if roots.len() > 1 && !roots.contains("") {
        let some = Vec::from_iter(roots.iter().take(8).map(|root| format!("{root:?}")));
        bail!("it holds {} packs, such as {}; give one of them", roots.len(), some.join(", "));
    }
    Ok(roots.pop_first())
}

fn children(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().take(MOST_ENTRIES)
}

/// The folder that an archive's entry has its `assets` in, and the entry's path from `assets`.
fn split(entry: &str) -> Option<(&str, &str)> {
    let nested = || entry.split_once("/assets/").filter(|(root, _)| !root.contains('/'));
    let found = entry.strip_prefix("assets/").map(|rest| ("", rest)).or_else(nested);
    found.filter(|(root, _)| *root != "__MACOSX")
}

impl Files {
    /// Finds the pack at `path` or one folder down, if there is one.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        if path.is_file() {
            return Self::open_zip(path);
        }
        let is_pack = |root: &String| {
            let mut namespaces = children(&path.join(root).join("assets"));
            namespaces.any(|it| MARKS.iter().any(|mark| it.path().join(mark).is_dir()))
        };
        let names = children(path).filter_map(|child| child.file_name().into_string().ok());
        let root = choose(names.chain([String::new()]).filter(is_pack).collect())?;
        Ok(root.map(|root| Self::Folder { assets: path.join(root).join("assets") }))
    }

    fn open_zip(path: &Path) -> Result<Option<Self>> {
        let archive = ZipArchive::new(BufReader::new(File::open(path)?))
            .context("it is not a zip archive, or was not downloaded whole")?;
        ensure!(archive.len() <= MOST_ENTRIES, "it has over {MOST_ENTRIES} entries");
        let mut names = Vec::new();
        for index in 0..archive.len() {
            let entry = archive.by_index_data(index)?;
            // Some archivers on Windows write backslashes.
            let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
            names.push(name.trim_start_matches("./").to_owned());
        }
        let is_mark = |path: &str| {
            let rest = path.split_once('/').map_or("", |(_, rest)| rest);
            MARKS.iter().any(|mark| rest.strip_prefix(mark).is_some_and(|it| it.starts_with('/')))
        };
        let marks = names.iter().filter_map(|name| split(name)).filter(|(_, path)| is_mark(path));
        let Some(root) = choose(marks.map(|(root, _)| root.into()).collect())? else {
            return Ok(None);
        };
        let entries = names.iter().enumerate().filter_map(|(index, name)| {
            split(name).filter(|found| found.0 == root).map(|(_, path)| (path.into(), index))
        });
        Ok(Some(Self::Zip { entries: entries.collect(), archive }))
    }

    pub fn has_folder(&self, path: &str) -> bool {
        match self {
            Self::Folder { assets } => is_tame(path) && assets.join(path).is_dir(),
            Self::Zip { entries, .. } => {
                let start = format!("{path}/");
                entries.range(start.clone()..).next().is_some_and(|it| it.0.starts_with(&start))
            }
        }
    }

    /// The file at `path`, if there is one. It is an error if it has over `most` bytes.
    pub fn read(&mut self, path: &str, most: u64) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        match self {
            Self::Folder { assets } if is_tame(path) && assets.join(path).is_file() => {
                File::open(assets.join(path))?.take(most + 1).read_to_end(&mut bytes)?
            }
            Self::Zip { archive, entries } if entries.contains_key(path) => {
                archive.by_index(entries[path])?.take(most + 1).read_to_end(&mut bytes)?
            }
            _ => return Ok(None),
        };
        ensure!(bytes.len() as u64 <= most, "it is over {} MiB", most >> 20);
        Ok(Some(bytes))
    }
}

/// Whether a path that a pack's own files may have named leads only down from `assets`.
fn is_tame(path: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    path.split('/').all(|part| !matches!(part, "" | "." | "..") && part.chars().all(is_plain))
}
