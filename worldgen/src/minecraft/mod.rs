//! Imports worlds of Minecraft: Java Edition.
//!
//! ```text
//! source ─► region ─► compression ─► nbt ─► column ─► packing or numeric ─► stack ─► tile ─► Editor
//!                     └──────────── one job for each 2×2 chunks ────────────────────┘
//! ```
//!
//! Here a *chunk* is Minecraft's, 16 blocks wide and as tall as the world.

mod backlog;
mod column;
mod compression;
mod flaw;
mod looks;
mod nbt;
mod numeric;
mod packing;
mod region;
mod report;
mod source;
mod stack;
mod tile;

use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use backlog::Backlog;
use farvox::Editor;
use farvox_jobs::Spawner;
pub use flaw::MinecraftDamage;
use region::RegionFile;
pub use report::MinecraftReport;

use crate::{ImportError, import_error::Refusal};

/// A world of Minecraft: Java Edition, from 1.8 to 1.21, that is ready to import. It is only read.
///
/// Blocks keep their coordinates and their names, such as `minecraft:stone`, but not their states.
/// Every kind of air becomes `air`. Numeric ids get today's names, and a mod's become
/// `numeric:ID_DATA`. A name that the target's table already has keeps its look, so register your
/// own blocks first to restyle a world.
///
/// ```no_run
/// use std::ops::ControlFlow;
/// use farvox::{Editor, Save};
/// use farvox_worldgen::{MinecraftWorld, Void};
///
/// let pool = farvox::jobs::Pool::builder().build()?;
/// let source = MinecraftWorld::open("saves/New World")?;
/// let mut editor = Editor::open(Void, Some(Save::open_or_create("new.farvox")?), &pool)?;
/// let report = source.import(&mut editor, &pool, |_| ControlFlow::Continue(()))?;
/// report.damage().iter().for_each(|damage| eprintln!("skipped {damage}"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct MinecraftWorld {
    path: PathBuf,
    files: Vec<RegionFile>,
    chunks: u64,
}

impl MinecraftWorld {
    /// Opens a world's folder, a folder of `r.X.Z.mca` files, or one `.mca` file. It reads each
    /// file's header, and chunks until it has found one to import.
    ///
    /// # Errors
    /// The [kind](crate::ImportErrorKind) is
    /// - `Io` if `path` cannot be read;
    /// - `WrongFormat` if it has no region files of terrain, as a Bedrock world has not;
    /// - `Damaged` if there is damage, and no file that is whole has a sound, finished chunk;
    /// - `Empty` if no chunk is finished.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ImportError> {
        let path = path.as_ref();
        let files = source::find(path).map_err(|refusal| refusal.of(path))?;
        source::first_finished(&files).map_err(|refusal| refusal.of(path))?;
        let listed = |file: &RegionFile| file.open().map_or(0, |region| region.chunks().count());
        let chunks = files.iter().map(|file| listed(file) as u64).sum();
        Ok(Self { path: path.into(), files, chunks })
    }

    /// How many chunks the region files list, whether or not they can be imported.
    pub fn chunk_count(&self) -> u64 {
        self.chunks
    }

    /// Writes the world to `editor`, decoding on `pool`, and returns once it is durable on every
    /// level. Do not call it from a job.
    ///
    /// A chunk replaces its whole column, air included, between the source world's floor and
    /// ceiling. All else is left alone, so importing again gives the same world. Chunks that are
    /// damaged or unfinished are skipped; they are in the report, and are not errors.
    ///
    /// `progress` is called on this thread after every 256 chunks at most. If it breaks, the import
    /// saves what it has and returns.
    ///
    /// # Errors
    /// Of the kind `World`: the table of blocks is full, saving fails, or the pool has been dropped.
    /// What was saved before then stays.
    pub fn import(
        &self,
        editor: &mut Editor,
        pool: &Spawner,
        progress: impl FnMut(&MinecraftReport) -> ControlFlow<()>,
    ) -> Result<MinecraftReport, ImportError> {
        self.write(editor, pool, progress).map_err(|refusal| refusal.of(&self.path))
    }

    fn write(
        &self,
        editor: &mut Editor,
        pool: &Spawner,
        mut progress: impl FnMut(&MinecraftReport) -> ControlFlow<()>,
    ) -> Result<MinecraftReport, Refusal> {
        let (mut report, decoder) = (MinecraftReport::default(), tile::Decoder::new(pool));
        let mut backlog = Backlog::default();
        'files: for file in &self.files {
            let Ok(region) = file.open().map_err(|damage| report.damage.push(damage)) else {
                continue;
            };
            let tiles = tile::tiles(&region);
            report.empty_regions += u64::from(tiles.is_empty());
            for tile in tiles {
                let (edit, outcomes) = decoder.decode(&region, &tile, editor)?;
                backlog.push(editor, edit, tile.len())?;
                report.count(file, outcomes);
                if progress(&report).is_break() {
                    break 'files;
                }
            }
        }
        editor.flush()?;
        Ok(report)
    }
}
