//! Finds the region files of a source, and refuses a source with nothing to import.

use std::{
    fs,
    path::{Path, PathBuf},
};

use farvox::glam::IVec2;

use super::{
    flaw::{Flaw, MinecraftDamage},
    region::{Buffers, RegionFile, SIDE},
};
use crate::{ImportErrorKind, import_error::Refusal};

/// Where a folder may keep its regions; the first that has any counts. A server keeps the Nether
/// and the End in world folders of their own.
const FOLDERS: [&str; 5] =
    ["region", "dimensions/minecraft/overworld/region", "", "DIM-1/region", "DIM1/region"];

/// Chunks that may decompress past the limit before a sound one is found. Each takes a while.
const PATIENCE: u32 = 8;

const BEDROCK: &str = "it is a Bedrock Edition world; convert it to Java Edition first";
const MC_REGION: &str =
    "its .mcr files are from before Minecraft 1.2; open it in a later version first";
const NO_REGIONS: &str = "it is not a Minecraft Java world; give the folder that holds `region`, a folder of r.X.Z.mca files, or one .mca file";
const NO_POSITION: &str = "its chunks do not say where they are; name the file r.X.Z.mca";

fn wrong(why: &str) -> Refusal {
    Refusal::new(ImportErrorKind::WrongFormat, why)
}

fn unreadable(damage: MinecraftDamage) -> Refusal {
    let kind = match damage.flaw {
        Flaw::NoTerrain => ImportErrorKind::WrongFormat,
        Flaw::Io(_) => return Refusal::new(ImportErrorKind::Io, damage),
        _ => ImportErrorKind::Damaged,
    };
    Refusal::new(kind, format!("it is damaged, or is not terrain: {damage}"))
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// The X and Z of `r.X.Z.mca`.
fn named_position(path: &Path) -> Option<IVec2> {
    let name = path.file_name()?.to_str()?.to_ascii_lowercase();
    let (x, z) = name.strip_prefix("r.")?.strip_suffix(".mca")?.split_once('.')?;
    Some(IVec2::new(x.parse().ok()?, z.parse().ok()?))
}

/// The region files, in an order that keeps neighbours together.
pub(super) fn find(path: &Path) -> Result<Vec<RegionFile>, Refusal> {
    if !fs::metadata(path)?.is_dir() {
        return single(path).map(|file| vec![file]);
    }
    let mut others = Vec::new();
    for folder in FOLDERS.map(|folder| path.join(folder)).iter().filter(|folder| folder.is_dir()) {
        let mut files = Vec::new();
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            match named_position(&path) {
                Some(position) => files.push(RegionFile { path, position }),
                None => others.push(path),
            }
        }
        if !files.is_empty() {
            files.sort_by_cached_key(|file| (z_order(file.position), file.path.clone()));
            return Ok(files);
        }
    }
    let any = |wanted: &dyn Fn(&PathBuf) -> bool| others.iter().any(wanted);
    Err(if path.join("db").is_dir() || any(&|other| has_extension(other, "ldb")) {
        wrong(BEDROCK)
    } else if any(&|other| has_extension(other, "mcr")) {
        wrong(MC_REGION)
    } else {
        wrong(NO_REGIONS)
    })
}

/// Interleaves the bits of x and z, so that the regions under one coarse node come one after another.
fn z_order(position: IVec2) -> u64 {
    let spread =
        |n: i32| (0..32).map(|bit| u64::from(n as u32 >> bit & 1) << (2 * bit)).sum::<u64>();
    spread(position.x) | spread(position.y) << 1
}

fn single(path: &Path) -> Result<RegionFile, Refusal> {
    if ["mcworld", "mctemplate", "ldb"].iter().any(|bedrock| has_extension(path, bedrock)) {
        return Err(wrong(BEDROCK));
    } else if has_extension(path, "mcr") {
        return Err(wrong(MC_REGION));
    } else if !has_extension(path, "mca") {
        return Err(wrong(NO_REGIONS));
    }
    let named = named_position(path);
    let mut file = RegionFile { path: path.into(), position: named.unwrap_or_default() };
    if named.is_none() {
        let stated = first_finished(std::slice::from_ref(&file))?;
        file.position = stated.ok_or_else(|| wrong(NO_POSITION))?.div_euclid(IVec2::splat(SIDE));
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
                Ok(column.decode()?.map(|_| position))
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
