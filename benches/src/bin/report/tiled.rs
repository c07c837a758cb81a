//! A route over imported land: copies of a small Minecraft world, side by side in a world file.

use std::{
    env,
    ffi::OsString,
    fs,
    hash::BuildHasher,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use farvox::glam::IVec2;
use rustc_hash::FxBuildHasher;

use crate::routes::{HEIGHT, LENGTH};

/// The variable that names the Minecraft world.
pub const SAMPLE: &str = "FARVOX_SAMPLE";

/// The land reaches at least this far beyond each end of the route, and to each side of it.
const MARGIN: IVec2 = IVec2::new(320, 480);

/// The program beside `farvox` that writes worlds in its format.
pub fn tiler(farvox: &Path) -> PathBuf {
    farvox.with_file_name("tile").with_extension(env::consts::EXE_EXTENSION)
}

/// The options of `farvox fly`, if there is a sample.
pub fn options(farvox: &Path) -> Result<Option<Vec<OsString>>> {
    let pos = format!("{},~{HEIGHT},{}", MARGIN.x, MARGIN.y);
    let world = world(farvox, Extent::Until(MARGIN * 2 + IVec2::X * LENGTH as i32))?;
    Ok(world.map(|world| vec!["--world".into(), world.into(), "--pos".into(), pos.into()]))
}

/// How much land a world has.
#[derive(Clone, Copy, Hash)]
pub enum Extent {
    /// From 0, 0 to there.
    Until(IVec2),
    /// A square around 0, 0, whose file has at least this many bytes.
    Bytes(u64),
}

/// A tiled world that `farvox` can read, if there is a sample. It is made once, in the target folder.
pub fn world(farvox: &Path, extent: Extent) -> Result<Option<PathBuf>> {
    let Some(sample) = env::var_os(SAMPLE).filter(|sample| !sample.is_empty()) else {
        return Ok(None);
    };
    let sample = fs::canonicalize(&sample)
        .with_context(|| format!("cannot read {}, which {SAMPLE} names", sample.display()))?;
    let tiler = fs::canonicalize(tiler(farvox)).with_context(|| {
        format!("there is no `tile` beside {}; scripts/bench builds it", farvox.display())
    })?;
    let hash = FxBuildHasher.hash_one((&sample, extent, &tiler)) as u32;
    let world = crate::target_folder()?.join(format!("tiled-{hash:08x}.farvox"));
    if !world.exists() {
        eprintln!("tiling {} into {}", sample.display(), world.display());
        // A run that is interrupted must not leave a world with gaps under the final name.
        let folder = tempfile::tempdir_in(crate::target_folder()?)?;
        let partial = folder.path().join("tiled.farvox");
        let numbers = match extent {
            Extent::Until(end) => vec![end.x.to_string(), end.y.to_string()],
            Extent::Bytes(least) => vec![least.to_string()],
        };
        let status = Command::new(&tiler).args([&sample, &partial]).args(numbers).status()?;
        ensure!(status.success(), "{} has failed", tiler.display());
        fs::rename(partial, &world)?;
    }
    Ok(Some(world))
}
