//! Finds the worlds in a folder, and the folders of region files that each has.
//!
//! | Layout | Overworld | Other dimensions |
//! |---|---|---|
//! | to 1.21 | `region` | `DIM-1/region`, `DIM1/region`, `dimensions/NAMESPACE/NAME/region` |
//! | from 26.1 | `dimensions/minecraft/overworld/region` | `dimensions/NAMESPACE/NAME/region` |

use std::{
    collections::{HashSet, VecDeque},
    fs, io,
    path::{Path, PathBuf},
};

use super::{
    dimension::Dimension,
    level,
    region::named_position,
    tree::{Entry, Tree, absolute, name_of},
};
use crate::file_name::has_extension;
use crate::{ImportErrorKind, import_error::Refusal};

/// How many folders deep a world may lie, and how many parts the name of a dimension may have.
const DEEPEST: usize = 6;
const MOST_FOLDERS: usize = 20_000;
/// What these hold is not terrain, though its files have the same names.
const NEVER_WORLDS: [&str; 3] = ["entities", "poi", "__macosx"];

const BEDROCK: &str = "it is a Bedrock Edition world; convert it to Java Edition first";
const NO_REGIONS: &str = "it is not a Minecraft Java world; give a world's folder or .zip, a folder of r.X.Z.mca files, or one .mca file";

/// Why files of another format are not read, by their extensions.
const OTHER_FORMATS: [(&[&str], &str); 4] = [
    (&["mcworld", "mctemplate", "ldb"], BEDROCK),
    (&["mcr"], "its .mcr files are from before Minecraft 1.2; open it in a later version first"),
    (&["linear"], "its regions are .linear files; convert them to .mca first"),
    (
        &["zip", "rar", "7z", "tar", "gz", "tgz", "xz", "zst"],
        "it is not a Minecraft Java world, but one may be packed in it; unpack that, or if it is a .zip give its path",
    ),
];

pub(super) fn other_format(file: &Path) -> Option<&'static str> {
    let found = OTHER_FORMATS.iter().find(|(extensions, _)| has_extension(file, extensions));
    found.map(|&(_, why)| why)
}

/// The refusal of a source that has no region files.
pub(super) fn no_regions(why: Option<&str>) -> Refusal {
    Refusal::new(ImportErrorKind::WrongFormat, why.unwrap_or(NO_REGIONS))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    /// In `region`, or in `DIM…/region`.
    Old,
    /// Under `dimensions`.
    New,
    /// In a folder of any other name.
    Loose,
}

/// A folder of region files.
#[derive(Clone, Debug)]
pub(super) struct Folder {
    pub path: PathBuf,
    /// The folder that would have its `level.dat`.
    pub world: PathBuf,
    pub dimension: Dimension,
    pub layout: Layout,
}

impl Folder {
    /// Tells what the folder at `path` is from the names of those above it.
    pub fn at(tree: &Tree, path: &Path) -> Self {
        let found = |world: &Path, dimension, layout| Self {
            path: path.into(),
            world: world.into(),
            dimension,
            layout,
        };
        let whole = absolute(path);
        let Some(parent) = whole.parent().filter(|_| name_of(&whole) == "region") else {
            return found(path, Dimension::Overworld, Layout::Loose);
        };
        let above = |folder: &Path| folder.parent().unwrap_or(folder).to_owned();
        let has_level =
            |folder: &Path| level::FILES.iter().any(|it| tree.is_file(&folder.join(it)));
        if let Some(dimension) = Dimension::numbered(&name_of(parent)) {
            return found(&above(parent), dimension, Layout::Old);
        }
        // A user's own folder may be called `dimensions` too.
        let is_the_games = |folder: &&Path| {
            name_of(folder) == "dimensions"
                && (has_level(&above(folder)) || parent.starts_with(folder.join("minecraft")))
        };
        match parent.ancestors().skip(2).take(DEEPEST).find(is_the_games) {
            Some(all) if !has_level(parent) => found(&above(all), id(all, parent), Layout::New),
            _ => found(parent, Dimension::Overworld, Layout::Old),
        }
    }
}

/// The dimension whose folder is `own`, somewhere under the folder `dimensions`.
fn id(dimensions: &Path, own: &Path) -> Dimension {
    let parts = own.iter().skip(dimensions.iter().count()).map(|part| part.to_string_lossy());
    Dimension::named(&Vec::from_iter(parts).join("/").replacen('/', ":", 1))
}

/// A world, or a part of one, that was found.
pub(super) struct World {
    pub path: PathBuf,
    /// At least one.
    pub folders: Vec<Folder>,
}

/// The world that `top` is, or else all that lie under it. There is at least one.
pub(super) fn worlds(tree: &Tree, top: &Path) -> Result<Vec<World>, Refusal> {
    let mut search = Search { tree, listed: 0, other_format: None };
    let (mut worlds, mut seen) = (Vec::new(), HashSet::new());
    let mut waiting = VecDeque::from([(top.to_owned(), 0)]);
    while let Some((path, depth)) = waiting.pop_front() {
        // Links can lead to a folder twice, or in a circle.
        if matches!(tree, Tree::Disk) && fs::canonicalize(&path).is_ok_and(|it| !seen.insert(it)) {
            continue;
        }
        let entries = match search.list(&path)? {
            Err(error) if depth == 0 => return Err(error.into()),
            entries => entries.unwrap_or_default(),
        };
        let has = |name: &str| entries.iter().any(|entry| name_of(&entry.path) == name);
        if has("db") && (depth == 0 || has("level.dat")) {
            search.other_format = Some(BEDROCK);
        }
        let folders = search.folders_of(&path, &entries)?;
        if !folders.is_empty() {
            worlds.push(World { path, folders });
        } else if depth < DEEPEST && !has("level.dat") {
            let may_hold =
                |it: &Entry| it.is_folder && !NEVER_WORLDS.contains(&&*name_of(&it.path));
            waiting.extend(entries.into_iter().filter(may_hold).map(|it| (it.path, depth + 1)));
        }
    }
    if worlds.is_empty() { Err(no_regions(search.other_format)) } else { Ok(worlds) }
}

struct Search<'a> {
    tree: &'a Tree,
    listed: usize,
    /// What to say if no world is found.
    other_format: Option<&'static str>,
}

impl Search<'_> {
    /// The outer error ends the search, and the inner is this folder's.
    fn list(&mut self, folder: &Path) -> Result<io::Result<Vec<Entry>>, Refusal> {
        self.listed += 1;
        if self.listed > MOST_FOLDERS {
            let why = format!("it has over {MOST_FOLDERS} folders to search; give the world's own");
            return Err(Refusal::new(ImportErrorKind::TooLarge, why));
        }
        let entries = self.tree.list(folder);
        let other = entries.iter().flatten().find_map(|entry| other_format(&entry.path));
        // What lies in `region` says more than what lies beside it.
        let is_region = name_of(folder) == "region";
        self.other_format = other.filter(|_| is_region).or(self.other_format).or(other);
        let named = |e: io::Error| io::Error::new(e.kind(), format!("{}: {e}", folder.display()));
        Ok(entries.map_err(named))
    }

    fn subfolders(&mut self, folder: &Path) -> Result<Vec<PathBuf>, Refusal> {
        Ok(self.list(folder)??.into_iter().filter(|it| it.is_folder).map(|it| it.path).collect())
    }

    fn is_region_folder(&mut self, folder: &Path) -> Result<bool, Refusal> {
        Ok(name_of(folder) == "region" && has_regions(&self.list(folder)??))
    }

    /// The folders of region files that `world` has, if it is a world or a part of one.
    fn folders_of(&mut self, world: &Path, entries: &[Entry]) -> Result<Vec<Folder>, Refusal> {
        let mut paths = Vec::from_iter(has_regions(entries).then(|| world.to_owned()));
        let mut under_dimensions = Vec::new();
        for Entry { path, .. } in entries.iter().filter(|entry| entry.is_folder) {
            if name_of(path) == "dimensions" {
                self.find_dimensions(world, path, path, &mut under_dimensions)?;
            } else if Dimension::numbered(&name_of(path)).is_some() {
                for inner in self.subfolders(path)? {
                    paths.extend(self.is_region_folder(&inner)?.then_some(inner));
                }
            } else if self.is_region_folder(path)? {
                paths.push(path.clone());
            }
        }
        Ok(paths.iter().map(|path| Folder::at(self.tree, path)).chain(under_dimensions).collect())
    }

    /// Adds the dimensions that lie at or under `folder`, which lies at or under `all`.
    fn find_dimensions(
        &mut self,
        world: &Path,
        all: &Path,
        folder: &Path,
        found: &mut Vec<Folder>,
    ) -> Result<(), Refusal> {
        let depth = folder.iter().count() - all.iter().count();
        for path in self.subfolders(folder)? {
            if depth >= 2 && self.is_region_folder(&path)? {
                let (world, dimension) = (world.into(), id(all, folder));
                found.push(Folder { path, world, dimension, layout: Layout::New });
            } else if depth <= DEEPEST && !NEVER_WORLDS.contains(&&*name_of(&path)) {
                self.find_dimensions(world, all, &path, found)?;
            }
        }
        Ok(())
    }
}

fn has_regions(entries: &[Entry]) -> bool {
    entries.iter().any(|entry| named_position(&entry.path).is_some())
}
