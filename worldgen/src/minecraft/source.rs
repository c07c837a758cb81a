//! Chooses the region files of a source, and refuses a source with nothing to import.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use farvox::glam::IVec2;

use super::{
    dimension::Dimension,
    flaw::{Flaw, MinecraftDamage},
    level::Level,
    numeric::ModNames,
    region::{Buffers, RegionFile, SIDE, named_position},
    search::{self, Folder, Layout, World},
    tree::{Tree, name_of},
};
use crate::{ImportErrorKind, file_name::has_extension, import_error::Refusal};

/// Chunks that may decompress past the limit before a sound one is found. Each takes a while.
const PATIENCE: u32 = 8;
/// The `DataVersion` from which every dimension lies under `dimensions`: the sixth snapshot of 26.1.
const NEW_LAYOUT: i32 = 4774;
/// The most worlds or dimensions that a message names.
const MOST_NAMED: usize = 12;

const NO_POSITION: &str = "its chunks do not say where they are; name the file r.X.Z.mca";

/// One dimension of one world.
#[derive(Clone, Debug)]
pub(super) struct Source {
    /// The folder of the region files, or the one file.
    pub path: PathBuf,
    pub dimension: Dimension,
    pub level: Level,
    /// In an order that keeps neighbours together.
    pub files: Vec<RegionFile>,
    /// What was passed over.
    pub notes: Vec<String>,
}

fn unreadable(damage: MinecraftDamage) -> Refusal {
    let kind = match damage.flaw {
        Flaw::NoTerrain => ImportErrorKind::WrongFormat,
        Flaw::Io(_) => return Refusal::new(ImportErrorKind::Io, damage),
        Flaw::Sealed(_) => return Refusal::new(ImportErrorKind::WrongFormat, damage),
        Flaw::LargeMember => return Refusal::new(ImportErrorKind::TooLarge, damage),
        _ => ImportErrorKind::Damaged,
    };
    Refusal::new(kind, format!("it is damaged, or is not terrain: {damage}"))
}

fn listing(all: impl IntoIterator<Item = impl ToString>) -> String {
    let mut all = Vec::from_iter(all.into_iter().map(|one| one.to_string()));
    if let Some(more @ 1..) = all.len().checked_sub(MOST_NAMED) {
        all.splice(MOST_NAMED.., [format!("and {more} more")]);
    }
    all.join(", ")
}

impl Source {
    pub fn find(path: &Path, wanted: Option<Dimension>) -> Result<Self, Refusal> {
        if has_extension(path, &["mcworld", "mctemplate"]) && path.is_file() {
            return Err(search::no_regions(search::other_format(path)));
        }
        let (tree, path) = Tree::holding(path)?;
        let single = (!tree.is_folder(&path)).then(|| single(&tree, &path)).transpose()?;
        let worlds = match path.parent().filter(|_| single.is_some()) {
            Some(parent) => {
                let folders = vec![Folder::at(&tree, &Path::new(".").join(parent))];
                vec![World { path: path.clone(), folders }]
            }
            None => search::worlds(&tree, &path)?,
        };
        let mut notes = Vec::new();
        let mut folders = choose(worlds, wanted, &mut notes)?;
        let level = Level::read(&tree, &folders[0].world, &mut notes);

        // Only a version that has the new layout makes it, so with no word on the version it counts.
        let is_new = level.as_ref().is_none_or(|level| level.version >= Some(NEW_LAYOUT));
        let in_use = if is_new { Layout::New } else { Layout::Old };
        folders.sort_by_key(|folder| (folder.layout != in_use, folder.layout == Layout::Loose));
        let folder = folders.remove(0);
        notes.extend(folders.iter().map(|stale| {
            let [stale, used] = [stale, &folder].map(|folder| folder.path.display());
            format!("{stale} is left over, and is not read: the game uses {used}")
        }));
        if level.is_some() && is_new && folder.layout == Layout::Old {
            let stale = folder.path.display();
            notes.push(format!("{stale} is read, but this world's version no longer uses it"));
        }
        if single.is_none() {
            notes.extend(worlds_within(&tree, &folder.world));
        }
        let (path, files) = match single {
            Some(file) => (path, vec![file]),
            None => (folder.path.clone(), region_files(&tree, &folder.path, &mut notes)?),
        };
        Ok(Self {
            path,
            dimension: folder.dimension,
            level: level.unwrap_or_default(),
            files,
            notes,
        })
    }
}

/// A note of the worlds that lie in the folder of another.
fn worlds_within(tree: &Tree, world: &Path) -> Option<String> {
    let mut inner = Vec::from_iter(tree.list(world).ok()?.into_iter().map(|entry| entry.path));
    inner.retain(|path| tree.is_file(&path.join("level.dat")));
    let paths = listing(inner.iter().map(|path| path.display()));
    (!inner.is_empty()).then(|| format!("other worlds in this folder are not read: {paths}"))
}

/// The folders of one dimension of one world: at least one.
fn choose(
    mut worlds: Vec<World>,
    wanted: Option<Dimension>,
    notes: &mut Vec<String>,
) -> Result<Vec<Folder>, Refusal> {
    let folders = worlds.iter().flat_map(|world| &world.folders);
    let mut all = Vec::from_iter(folders.map(|folder| folder.dimension.clone()));
    all.sort();
    all.dedup();
    let is_asked = wanted.is_some();
    let dimension = match (wanted, &all[..]) {
        (Some(wanted), _) if all.contains(&wanted) => wanted,
        (Some(wanted), _) => {
            let why = format!("it has no dimension `{wanted}`, only {}", listing(&all));
            return Err(Refusal::new(ImportErrorKind::BadSetting, why));
        }
        (None, [Dimension::Other(_), _, ..]) => {
            let why = format!("it has no overworld; choose a dimension from {}", listing(&all));
            return Err(Refusal::new(ImportErrorKind::BadSetting, why));
        }
        (None, _) => all[0].clone(),
    };
    // A server may keep each dimension in a world's folder of its own.
    worlds.iter_mut().for_each(|world| world.folders.retain(|it| it.dimension == dimension));
    worlds.retain(|world| !world.folders.is_empty());
    if worlds.len() > 1 {
        let paths = listing(worlds.iter().map(|world| world.path.display()));
        let why = format!("it holds {} worlds; give one of {paths}", worlds.len());
        return Err(Refusal::new(ImportErrorKind::Ambiguous, why));
    }
    if !is_asked && all.len() > 1 {
        notes.push(format!("other dimensions are not read: {}", listing(&all[1..])));
    }
    Ok(worlds.remove(0).folders)
}

fn region_files(
    tree: &Tree,
    folder: &Path,
    notes: &mut Vec<String>,
) -> Result<Vec<RegionFile>, Refusal> {
    let (mut files, mut others) = (Vec::new(), Vec::new());
    for path in tree.list(folder)?.into_iter().map(|entry| entry.path) {
        match named_position(&path) {
            Some(position) => files.push(RegionFile { tree: tree.clone(), path, position }),
            None => others.push(path),
        }
    }
    // Of `r.0.0.mca` and `r.00.0.mca`, the game reads the first.
    files.sort_by_cached_key(|file| {
        (z_order(file.position), file.path.as_os_str().len(), file.path.clone())
    });
    let mut positions = HashSet::<IVec2>::new();
    others.extend(files.extract_if(.., |file| !positions.insert(file.position)).map(|it| it.path));

    // The game keeps each .mcr file that it has converted, and macOS adds a `._` file for each file.
    let is_converted = |path: &Path| {
        let twin = named_position(&path.with_extension("mca"));
        has_extension(path, &["mcr"]) && twin.is_some_and(|twin| positions.contains(&twin))
    };
    others.retain(|path| has_extension(path, &["mca", "mcr", "linear"]));
    others.retain(|path| !is_converted(path) && !name_of(path).starts_with("._"));
    if !others.is_empty() {
        let names = listing(others.iter().filter_map(|path| Some(path.file_name()?.display())));
        notes.push(format!("only files named r.X.Z.mca are read, and not {names}"));
    }
    if tree.is_folder(&folder.with_file_name("region3d")) {
        notes.push("the blocks that the mod Cubic Chunks keeps in region3d are not read".into());
    }
    Ok(files)
}

/// Interleaves the bits of x and z, so that the regions under one coarse node come one after another.
fn z_order(position: IVec2) -> u64 {
    let spread =
        |n: i32| (0..32).map(|bit| u64::from(n as u32 >> bit & 1) << (2 * bit)).sum::<u64>();
    spread(position.x) | spread(position.y) << 1
}

fn single(tree: &Tree, path: &Path) -> Result<RegionFile, Refusal> {
    if !has_extension(path, &["mca"]) {
        return Err(search::no_regions(search::other_format(path)));
    }
    let named = named_position(path);
    let mut file =
        RegionFile { tree: tree.clone(), path: path.into(), position: named.unwrap_or_default() };
    if named.is_none() {
        let stated = first_finished(std::slice::from_ref(&file))?;
        let stated =
            stated.ok_or_else(|| Refusal::new(ImportErrorKind::WrongFormat, NO_POSITION))?;
        file.position = stated.div_euclid(IVec2::splat(SIDE));
    }
    Ok(file)
}

/// The position that the first sound, finished chunk of a whole file states for itself.
pub(super) fn first_finished(files: &[RegionFile]) -> Result<Option<IVec2>, Refusal> {
    let (mut buffers, mut first_damage) = (Buffers::default(), None);
    let (mut unfinished, mut too_large) = (0, 0);
    for file in files {
        let whole = file.open().and_then(|region| match region.is_truncated() {
            true => Err(file.damage(None, Flaw::Truncated)),
            false => Ok(region),
        });
        let Ok(region) = whole.map_err(|damage| first_damage.get_or_insert(damage)) else {
            continue;
        };
        for chunk in region.chunks() {
            let found = region.column(chunk, &mut buffers).and_then(|column| {
                let position = column.position();
                Ok(column.decode(&ModNames::default())?.map(|_| position))
            });
            match found {
                Ok(Some(position)) => return Ok(position),
                Ok(None) => unfinished += 1,
                Err(flaw) => {
                    too_large += u32::from(flaw == Flaw::TooLarge);
                    let damage = file.damage(Some(chunk), flaw);
                    if too_large == PATIENCE {
                        return Err(unreadable(damage));
                    }
                    first_damage.get_or_insert(damage);
                }
            }
        }
    }
    let empty = format!("it has no finished chunks, and {unfinished} unfinished ones");
    Err(first_damage.map_or(Refusal::new(ImportErrorKind::Empty, empty), unreadable))
}
