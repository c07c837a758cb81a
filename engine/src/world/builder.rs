//! The settings of a world.

use std::{sync::Arc, time::Duration};

use farvox_jobs::Spawner;

use super::World;
use crate::{
    edit::Editor,
    model::{Block, Error, Family, Generator, Level, within},
    save::Save,
    streamer::Settings,
};

/// Sets up a [`World`].
#[must_use]
pub struct WorldBuilder {
    generator: Arc<dyn Generator>,
    families: Vec<Family>,
    save: Option<Save>,
    events: bool,
    block_changes: bool,
    shapes: bool,
    light: bool,
    inline: bool,
    radius: u32,
    levels: u32,
    slices: u32,
    update_budget: Duration,
    upload_budget: usize,
    mesh_budget: u64,
    fade: Duration,
}

impl WorldBuilder {
    pub(super) fn new(generator: Arc<dyn Generator>) -> Self {
        Self {
            generator,
            families: Vec::new(),
            shapes: false,
            light: false,
            save: None,
            events: false,
            block_changes: false,
            inline: false,
            radius: 8,
            levels: 8,
            slices: 8,
            update_budget: Duration::from_micros(750),
            upload_budget: 4 << 20,
            mesh_budget: 896 << 20,
            fade: Duration::ZERO,
        }
    }

    /// Keeps the world's edits in `save`. Without one they last as long as the world does.
    pub fn save(self, save: Save) -> Self {
        Self { save: Some(save), ..self }
    }

    /// Adds a block of the game's own, after the generator's. Find its id in [`World::blocks`].
    pub fn block(self, block: Block) -> Self {
        self.family(block.into())
    }

    /// Adds every state of a family of the game's own, as [`block`](Self::block) adds one.
    pub fn family(mut self, family: Family) -> Self {
        self.families.push(family);
        self
    }

    /// Whether meshes have the faces of [shapes](Block::with_shape) and of sloping liquids.
    ///
    /// Turn it on only for a renderer that draws them, as the Vulkan one does. By default a shaped block is
    /// meshed as its stand-in, a cube or a plant. Rays and bodies meet the shapes either way.
    pub fn shapes(self, shapes: bool) -> Self {
        Self { shapes, ..self }
    }

    /// Whether to work out the light of the sky and of lamps, for [`World::light`] and for a renderer. The default
    /// is not to, and the Vulkan renderer then lights every place as if it were in the open.
    ///
    /// Each [viewer that is not drawn](World::add_viewer) then loads one more chunk all round.
    pub fn light(self, light: bool) -> Self {
        Self { light, ..self }
    }

    /// Whether to keep events for [`World::take_events`]. The default is not to.
    pub fn events(self, events: bool) -> Self {
        Self { events, ..self }
    }

    /// Whether to list the blocks that edits change, for [`World::take_block_changes`]. The default is
    /// not to. The list grows until it is taken.
    pub fn block_changes(self, block_changes: bool) -> Self {
        Self { block_changes, ..self }
    }

    /// Nodes kept around the anchor on each level, from 1 to 64. The default is 8.
    pub fn radius(self, radius: u32) -> Self {
        Self { radius, ..self }
    }

    /// Levels above full detail, from 0 to 16. The view reaches `radius` × 32 × 2^`levels` blocks.
    /// The default is 8.
    pub fn levels(self, levels: u32) -> Self {
        Self { levels, ..self }
    }

    /// The parts that one step of the anchor is cut into, from 1 to 256. The streamer can give up its
    /// worker after each. The default is 8.
    pub fn slices(self, slices: u32) -> Self {
        Self { slices, ..self }
    }

    /// The time after which one run of the streamer starts no more work, and gives up its worker. The
    /// default is 0.75 ms.
    ///
    /// Each update lets one run go ahead of the game's own jobs of ordinary priority; what is left waits
    /// behind them. Every run moves one slice and submits a few jobs, whatever the budget.
    pub fn update_budget(self, update_budget: Duration) -> Self {
        Self { update_budget, ..self }
    }

    /// Runs the streamer once inside each update, in place of on the pool, so that what an update does
    /// to the shells is known when it returns. It is for the project's own tests and benchmarks.
    #[doc(hidden)]
    pub fn inline_streamer(self) -> Self {
        Self { inline: true, ..self }
    }

    /// The bytes of meshes that one update uploads. The default is 4 MiB.
    ///
    /// A mesh that is larger goes alone. The 48-byte meshes that cap solid nodes do not count.
    pub fn upload_budget(self, bytes: u64) -> Self {
        Self { upload_budget: bytes.try_into().unwrap_or(usize::MAX), ..self }
    }

    /// The bytes of meshes that a renderer has to hold, at least 1 MiB. The default is 896 MiB,
    /// which is what the Vulkan renderer holds by default.
    ///
    /// To stay within it the world draws coarser levels nearer the viewer, and as a last resort
    /// shortens the view; [`Stats::over_mesh_budget`](crate::Stats::over_mesh_budget) says when it does.
    pub fn mesh_budget(self, bytes: u64) -> Self {
        Self { mesh_budget: bytes, ..self }
    }

    /// How long a change of level blends. The default is zero, which shows it at once.
    ///
    /// Turn it on only for a renderer that draws a [`Fade`](crate::Fade), as the Vulkan one does. One fade
    /// runs at a time, and what changes meanwhile waits for the next. So what is drawn can be two fades
    /// behind [`World::cut`]. Edits and new land on the horizon never wait.
    ///
    /// A fade is quicker for a fast viewer: it ends within half the radius of full detail. It ends at
    /// once if an edit or new land touches it, if the eye is inside what fades out, or if the meshes that
    /// fade out would pass the [mesh budget](Self::mesh_budget).
    pub fn fade(self, duration: Duration) -> Self {
        Self { fade: duration, ..self }
    }

    /// Roughly the memory that the settled world takes on ordinary terrain: its shells, its voxels,
    /// and the meshes that a renderer holds for it.
    ///
    /// # Errors
    /// A setting is outside its limits.
    pub fn estimated_bytes(&self) -> Result<u64, Error> {
        const COLUMN_SHELLS: u64 = 2 << 10;
        const COLUMN_VOXELS: u64 = 20 << 10;
        const CHUNK_COLUMN_VOXELS: u64 = 48 << 10;
        const CHUNK_COLUMN_LIGHT: u64 = 48 << 10;
        const COLUMN_MESHES: u64 = 28 << 10;
        let Settings { radius, top, mesh_budget, .. } = self.settings()?;
        let (width, levels) = (2 * radius as u64 + 3, u64::from(top.index()) + 1);
        let columns = width * width * levels;
        let chunk_column = CHUNK_COLUMN_VOXELS + u64::from(self.light) * CHUNK_COLUMN_LIGHT;
        let voxels = columns * COLUMN_VOXELS + (width + 2).pow(2) * chunk_column;
        Ok(columns * COLUMN_SHELLS + voxels + (columns * COLUMN_MESHES).min(mesh_budget))
    }

    /// Makes the world. It loads nothing until its first [`update`](World::update).
    ///
    /// `pool` may be a `&Pool`. The world does not keep the pool's threads alive.
    ///
    /// # Errors
    /// A setting is outside its limits, a block cannot be added, or the saved world is damaged or
    /// was made by another generator or seed.
    pub fn build(self, pool: &Spawner) -> Result<World, Error> {
        let (settings, mut blocks) = (self.settings()?, self.generator.blocks());
        for family in &self.families {
            blocks.add_family(family)?;
        }
        let editor = Editor::start(self.generator.clone(), blocks, self.save, pool.clone(), true)?;
        if self.block_changes {
            editor.list_block_changes();
        }
        Ok(World::new(settings, self.generator, editor, pool))
    }

    fn settings(&self) -> Result<Settings, Error> {
        Ok(Settings {
            radius: radius(self.radius)?,
            top: top(self.levels)?,
            slices: slices(self.slices)?,
            fade: self.fade,
            events: self.events,
            shapes: self.shapes,
            light: self.light,
            inline: self.inline,
            update_budget: self.update_budget,
            upload_budget: self.upload_budget,
            mesh_budget: within("the mesh budget in bytes", self.mesh_budget, 1 << 20, u64::MAX)?,
        })
    }
}

impl World {
    /// Changes the [radius](WorldBuilder::radius), from the next update on. The horizon stays, and so
    /// does all that is still in range.
    ///
    /// # Errors
    /// It is outside its limits.
    pub fn set_radius(&mut self, nodes: u32) -> Result<(), Error> {
        self.settings.radius = radius(nodes)?;
        Ok(())
    }

    /// Changes the [levels](WorldBuilder::levels), in the way of [`set_radius`](Self::set_radius).
    ///
    /// # Errors
    /// They are outside their limits.
    pub fn set_levels(&mut self, levels: u32) -> Result<(), Error> {
        self.settings.top = top(levels)?;
        Ok(())
    }

    /// Changes the [slices](WorldBuilder::slices), from the next step on.
    ///
    /// # Errors
    /// They are outside their limits.
    pub fn set_slices(&mut self, count: u32) -> Result<(), Error> {
        self.settings.slices = slices(count)?;
        Ok(())
    }

    /// Makes each update move [fades](WorldBuilder::fade) on by `step`, for a game that has its own clock
    /// or records a film. With `None`, the default, they follow real time.
    ///
    /// [`Duration::MAX`] skips fades, as behind a loading screen. Zero holds them, and so keeps the world
    /// from becoming [idle](Self::is_idle).
    pub fn set_fade_step(&mut self, step: Option<Duration>) {
        if let Some(fades) = &mut self.fades {
            fades.time_step = step;
        }
    }
}

impl std::fmt::Debug for WorldBuilder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("WorldBuilder")
            .field("radius", &self.radius)
            .field("levels", &self.levels)
            .finish_non_exhaustive()
    }
}

fn radius(radius: u32) -> Result<i32, Error> {
    Ok(within("radius", radius.into(), 1, 64)? as i32)
}

fn top(levels: u32) -> Result<Level, Error> {
    let levels = within("levels", levels.into(), 0, Level::MAX.index().into())?;
    Ok(Level::new(levels as u8).unwrap_or(Level::MAX))
}

fn slices(slices: u32) -> Result<usize, Error> {
    Ok(within("slices", slices.into(), 1, 256)? as usize)
}
