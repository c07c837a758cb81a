//! Imports the files in which buildings of Minecraft: Java Edition are shared.
//!
//! ```text
//! file ─► sponge, litematic, structure or mcedit ─► grid ─► Patch
//! ```

mod file;
mod grid;
mod litematic;
mod mcedit;
mod sponge;
mod structure;

use std::{
    fmt,
    path::{Path, PathBuf},
};

use farvox::{BlockId, Editor, Patch, glam::UVec3};

use super::{states::State, table::Table};
use crate::{ImportError, ImportErrorKind, import_error::Refusal};
use file::Format;
use grid::Grid;

/// A building from a Sponge `.schem` (versions 1 to 3), a `.litematic`, a structure `.nbt` or an MCEdit
/// `.schematic`. The contents tell which it is, and it may be gzipped or plain.
///
/// Blocks are named and look as those of a [`MinecraftWorld`](crate::MinecraftWorld) do. Air replaces
/// what the world has. The world is left alone under `minecraft:structure_void`, where a structure lists
/// no block, and between the regions of a `.litematic`. Entities and the contents of blocks are left out.
///
/// ```no_run
/// use farvox::{Edit, Editor, Save, Turn, glam::ivec3};
/// use farvox_worldgen::{Flat, Schematic};
///
/// let pool = farvox::jobs::Pool::builder().build()?;
/// let mut editor = Editor::open(Flat, Some(Save::open_or_create("town.farvox")?), &pool)?;
/// let house = Schematic::open("house.schem")?.with_states(true).patch(&mut editor)?;
/// let turned = house.turned(Turn::RIGHT, editor.blocks())?;
/// editor.edit(Edit::paste(ivec3(0, 0, 0), house))?;
/// editor.edit(Edit::paste(ivec3(40, 0, 0), turned))?;
/// editor.flush()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Schematic {
    path: PathBuf,
    grid: Grid,
    keeps_states: bool,
}

impl Schematic {
    /// Reads and checks the whole file.
    ///
    /// # Errors
    /// The [kind](ImportErrorKind) is
    /// - `Io` if it cannot be read, and `WrongFormat` if it is none of these formats, or a later version;
    /// - `Damaged` if it is truncated or contradicts itself;
    /// - `TooLarge` if it unpacks to over 1 GiB, has over 65,535 different states or 4,096 regions, or if
    ///   its box holds over 2²⁹ blocks once each side is rounded up to a multiple of 32;
    /// - `Empty` if it would change nothing anywhere.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ImportError> {
        let path = path.as_ref();
        let grid = read(path).map_err(|refusal| refusal.of(path))?;
        Ok(Self { path: path.into(), grid, keeps_states: false })
    }

    /// Sets whether blocks keep their states, and so get their shapes and light. By default only names are kept.
    #[must_use]
    pub fn with_states(self, keeps_states: bool) -> Self {
        Self { keeps_states, ..self }
    }

    /// The size of its box, in blocks.
    pub fn size(&self) -> UVec3 {
        self.grid.size()
    }

    /// How many blocks it has besides air.
    pub fn block_count(&self) -> u64 {
        self.grid.block_count()
    }

    /// The blocks, to [paste](farvox::Edit::paste) with `editor`. That gets the kinds of block that it
    /// lacks, with every state that [turning](Patch::turned) the patch can make of them.
    ///
    /// # Errors
    /// Of the kind `World`: the table of blocks has no room for them. It is then as it was.
    pub fn patch(&self, editor: &mut Editor) -> Result<Patch, ImportError> {
        let patch = (self.palette(&mut editor.blocks().clone()))
            .and_then(|_| self.palette(editor))
            .and_then(|palette| Patch::from_indices(self.size(), &palette, self.grid.cells()));
        patch.map_err(|error| Refusal::from(error).of(&self.path))
    }

    /// The same for a generator's table of `blocks`, such as for a [`Structure`](crate::Structure).
    ///
    /// # Errors
    /// Of the kind `World`: the table has no room for them. It is then as it was.
    pub fn patch_for(&self, blocks: &mut farvox::Blocks) -> Result<Patch, ImportError> {
        let mut table = blocks.clone();
        let patch = (self.palette(&mut table))
            .and_then(|palette| Patch::from_indices(self.size(), &palette, self.grid.cells()))
            .map_err(|error| Refusal::from(error).of(&self.path))?;
        *blocks = table;
        Ok(patch)
    }

    fn palette(&self, table: &mut impl Table) -> Result<Vec<Option<BlockId>>, farvox::Error> {
        let mut add = |state: &State| state.add_with_turns_to(table, self.keeps_states);
        self.grid.palette().map(|state| state.map(&mut add).transpose()).collect()
    }
}

fn read(path: &Path) -> Result<Grid, Refusal> {
    let nbt = file::read(path)?;
    let grid = match Format::of(&nbt)? {
        Format::Sponge => sponge::read(&nbt),
        Format::Litematic => litematic::read(&nbt),
        Format::Structure => structure::read(&nbt),
        Format::McEdit => mcedit::read(&nbt),
    }?;
    if grid.states().is_empty() {
        return Err(Refusal::new(ImportErrorKind::Empty, "it has no blocks"));
    }
    Ok(grid)
}

impl fmt::Debug for Schematic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Schematic");
        fields.field("path", &self.path).field("size", &self.size()).finish_non_exhaustive()
    }
}
