//! Imports worlds of Minecraft: Java Edition.
//!
//! ```text
//! tree, archive ─► search, level ─► source: the region files of one dimension
//!
//! region ─► compression ─► nbt ─► column ─► packing or numeric ─► stack ─► tile ─► writer ─► Editor
//!           └──────────── one job for each 2×2 chunks ────────────────────┘
//! ```
//!
//! With states, all chunks of a tile are decoded first. Between `column` and `stack` then come:
//!
//! ```text
//! states, looks ─► table ─► catalogue ─► area: tints from biomes, and joins for numeric ids
//! ```
//!
//! Here a *chunk* is Minecraft's, 16 blocks wide and as tall as the world.

mod archive;
mod area;
mod backlog;
mod biomes;
mod catalogue;
mod checkpoint;
mod column;
mod compression;
mod dimension;
mod flaw;
mod level;
mod looks;
mod nbt;
mod numeric;
mod packing;
mod region;
mod report;
mod schematic;
mod search;
mod source;
mod spawn;
mod stack;
mod states;
mod table;
mod tile;
mod tree;
mod writer;

use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
};

pub use checkpoint::MinecraftUnfinished;
use checkpoint::{Checkpoint, Journal};
use dimension::Dimension;
use farvox::{Editor, Save};
use farvox_jobs::Spawner;
pub use flaw::MinecraftDamage;
pub use report::MinecraftReport;
pub use schematic::Schematic;
use source::Source;

use crate::{ImportError, Spawn};

/// One dimension of a world of Minecraft: Java Edition, from 1.8 to 26.3, that is ready to import.
/// It is only read.
///
/// Blocks keep their coordinates and their names, such as `minecraft:stone`, and their states
/// [on request](Self::with_states).
/// Every kind of air becomes `air`. Numeric ids get today's names, and a mod's get those that
/// `level.dat` gives them, or else `numeric:ID_DATA`.
/// A name that the target's table already has keeps its look, so register your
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
    /// The path that was given.
    given: PathBuf,
    source: Source,
    first: Checkpoint,
    keeps_states: bool,
}

impl MinecraftWorld {
    /// Opens a world's folder, a folder of `r.X.Z.mca` files, one `.mca` file, or a folder that has
    /// one world somewhere in it. A zip archive counts as a folder, and `path` may lead into one.
    /// It reads each file's header, and chunks until it has found one to import.
    ///
    /// It takes the overworld; if there is none, the Nether, the End, or the only dimension.
    ///
    /// # Errors
    /// The [kind](crate::ImportErrorKind) is
    /// - `Io` if `path` cannot be read;
    /// - `WrongFormat` if it has no region files of terrain, as a Bedrock world has not;
    /// - `Ambiguous` if it holds several worlds;
    /// - `BadSetting` if it has several dimensions, and all are of mods or data packs;
    /// - `TooLarge` if there are over 20,000 folders to search, or 250,000 entries in the archive;
    /// - `Damaged` if there is damage, and no file that is whole has a sound, finished chunk;
    /// - `Empty` if no chunk is finished.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ImportError> {
        Self::find(path.as_ref(), None)
    }

    /// Opens `overworld`, `nether`, `end`, a dimension with an id such as `aether:the_aether`, or
    /// one with a folder such as `DIM7`.
    ///
    /// # Errors
    /// Those of [`open`](Self::open), and `BadSetting` if there is no such dimension. The message
    /// names those that there are.
    pub fn open_dimension(path: impl AsRef<Path>, dimension: &str) -> Result<Self, ImportError> {
        Self::find(path.as_ref(), Some(Dimension::named(dimension)))
    }

    fn find(path: &Path, dimension: Option<Dimension>) -> Result<Self, ImportError> {
        let source = Source::find(path, dimension).map_err(|refusal| refusal.of(path))?;
        source::first_finished(&source.files).map_err(|refusal| refusal.of(path))?;
        Ok(Self {
            given: path.into(),
            first: Checkpoint::first(&source),
            source,
            keeps_states: false,
        })
    }

    /// Sets whether blocks keep their states, and get shapes, light and their biomes' tints. It is off by default.
    ///
    /// From 1.13 every property is kept; of numeric ids, those that decide a shape or a light. A block with a
    /// [`Preset`](farvox::Preset) brings all states of its family into the table. A state that the
    /// target has already keeps its look. A block with the bare name lends its look to the states of
    /// that name, which then get no tint, unless an import without states made it.
    ///
    /// An unfinished import is [resumed](Self::resume) only with the setting that it began with.
    #[must_use]
    pub fn with_states(self, keeps_states: bool) -> Self {
        if keeps_states == self.keeps_states {
            return self;
        }
        Self { keeps_states, first: self.first.with_states_switched(), ..self }
    }

    /// The absolute path of the folder of region files that is read, or of the one file.
    pub fn path(&self) -> &Path {
        self.first.path()
    }

    /// What the user should know was passed over, a sentence for each: other dimensions, a folder
    /// that an upgrade left behind, files with other names, a `level.dat` that cannot be read.
    pub fn notes(&self) -> &[String] {
        &self.source.notes
    }

    /// How many chunks the region files list, whether or not they can be imported.
    pub fn chunk_count(&self) -> u64 {
        self.first.total
    }

    /// Lists this import in `save` as [unfinished](MinecraftUnfinished). Importing does that too,
    /// but this way a new world says so from the moment that its file appears.
    ///
    /// # Errors
    /// As for [`Save::set_attachment`].
    pub fn announce(&self, save: &mut Save) -> Result<(), farvox::Error> {
        self.first.announce(save)
    }

    /// Reads every chunk, to learn whether `editor` has room for their kinds of block, and changes
    /// nothing. An import finds that out only when it has written a part of the world. Do not call
    /// it from a job.
    ///
    /// # Errors
    /// Of the kind `World`: the table of blocks would overflow, or the pool has been dropped.
    pub fn check_room(&self, editor: &Editor, pool: &Spawner) -> Result<(), ImportError> {
        let decoder = tile::Decoder::new(pool, &self.source, self.keeps_states);
        let mut table = editor.blocks().clone();
        for region in self.source.files.iter().filter_map(|file| file.open().ok()) {
            for chunks in tile::tiles(&region) {
                let added = decoder.add_blocks(&region, &chunks, &mut table);
                added.map_err(|refusal| refusal.of(&self.given))?;
            }
        }
        Ok(())
    }

    /// Writes the world to `editor`, decoding on `pool`, and returns once it is durable on every
    /// level. Do not call it from a job.
    ///
    /// A chunk replaces its whole column, air included, between the source world's floor and
    /// ceiling. All else is left alone, so importing again gives the same world. Chunks that are
    /// damaged or unfinished are skipped; they are in the report, and are not errors.
    ///
    /// `progress` is called on this thread after every 256 chunks at most. If it breaks, the import
    /// saves what it has and returns. Until an import has finished, the target lists it as
    /// [unfinished](MinecraftUnfinished), and [`resume`](Self::resume) can go on with it.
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
        let start = (Journal::open(editor, &self.first).0, self.first.clone());
        let report =
            writer::write((&self.source, self.keeps_states), start, editor, pool, progress);
        report.map_err(|refusal| refusal.of(&self.given))
    }

    /// Goes on with an unfinished import of this source, and reports on the whole of it. If there is
    /// none, or the source has changed since, it [imports](Self::import) from the beginning.
    ///
    /// # Errors
    /// As for [`import`](Self::import).
    pub fn resume(
        &self,
        editor: &mut Editor,
        pool: &Spawner,
        progress: impl FnMut(&MinecraftReport) -> ControlFlow<()>,
    ) -> Result<MinecraftReport, ImportError> {
        let (journal, earlier) = Journal::open(editor, &self.first);
        let start = (journal, earlier.unwrap_or_else(|| self.first.clone()));
        let report =
            writer::write((&self.source, self.keeps_states), start, editor, pool, progress);
        report.map_err(|refusal| refusal.of(&self.given))
    }

    /// Where to start in `editor`, after the import that gave `report`: at the world's own spawn, or
    /// on top of the land if that is buried. With no spawn, land that has a roof, as the Nether has,
    /// starts in a large hollow under it. For any other it is `None`; look at the report's
    /// [`focus`](MinecraftReport::focus) from above.
    ///
    /// # Errors
    /// As for [`Probe::block`](farvox::Probe::block).
    pub fn spawn(
        &self,
        editor: &Editor,
        report: &MinecraftReport,
    ) -> Result<Option<Spawn>, farvox::Error> {
        spawn::find(&self.source, report.focus(), editor)
    }
}
