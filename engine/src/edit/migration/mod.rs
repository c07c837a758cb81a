//! Moves a world to another generator. `docs/updates.md` states the rule.
//!
//! ```text
//! old chunks ─► old_land ─► plan ─► slope ─► reshape ─► chunks of the new world
//!      └──────────────────── as they are ────────────────────┘
//! ```
//!
//! Here a *column* is a column of chunks, and a *cell* is one of its 32 × 32 columns of blocks.

mod buildings;
mod land;
mod old_land;
mod old_world;
mod plan;
mod reshape;
mod slope;

use std::{fmt, ops::ControlFlow, sync::Arc};

use farvox_jobs::Spawner;
use glam::IVec3;

use super::{Edit, Editor, catch_panic, piece::Shape};
use crate::{
    model::{Error, Generator, Identity, NODE_SIZE, NodePos, Record},
    save::{Archive, Save},
};
use land::Roles;
use old_world::OldWorld;
use plan::Lands;
use reshape::Reshaper;

/// Columns, and chunks that are copied, between two reports of progress.
const COLUMNS_PER_PASS: usize = 64;
const CHUNKS_PER_PASS: usize = 512;
/// The share of the work that is done once the old land has been read.
const READ_SHARE: f64 = 0.1;

/// Copies a world onto the land of another generator, version or seed.
///
/// Edited and [kept](Edit::keep) chunks stay block for block, with their bytes, and are kept in the
/// new world. The new land slopes to meet those that hold the old surface. Attachments are copied,
/// except those of Farvox's own generators and those whose names the new save has already. The old
/// world is only read. In the repository, `docs/updates.md` has an example and the limits.
#[must_use = "a migration does nothing until it is run"]
pub struct Migration {
    from: Save,
    to: Save,
    generator: Arc<dyn Generator>,
    old_generator: Option<Arc<dyn Generator>>,
    boxes: Vec<[IVec3; 2]>,
}

impl Migration {
    /// Plans to copy the world in `from` to `to`, which is new, on the land of `generator`.
    pub fn new(from: Save, to: Save, generator: impl Generator) -> Self {
        Self { from, to, generator: Arc::new(generator), old_generator: None, boxes: Vec::new() }
    }

    /// Gives the generator that the old world was made with. Only [`keep`](Self::keep) needs it, but
    /// it also tells where the old ground was, which is otherwise judged from the stored chunks.
    pub fn with_old_generator(self, generator: impl Generator) -> Self {
        Self { old_generator: Some(Arc::new(generator)), ..self }
    }

    /// Also keeps the chunks that the box between two blocks touches.
    pub fn keep(mut self, corner: IVec3, opposite: IVec3) -> Self {
        self.boxes.push([corner.min(opposite), corner.max(opposite)]);
        self
    }

    /// Writes the new world, and closes both saves. It calls `progress` on this thread with a share
    /// that rises to 1, and stops if that breaks.
    ///
    /// The new world appears once it is whole and durable. After an error or a kill there is no file
    /// of its name, and a [`Storage`](crate::Storage) of your own holds entries that do not open.
    ///
    /// # Errors
    /// - [`Error::Cancelled`]: `progress` broke.
    /// - [`Error::OldGeneratorNeeded`]: there are boxes to keep, and no old generator.
    /// - [`Error::OutsideWorld`], [`Error::EditTooLarge`]: a box reaches outside the world, or all
    ///   together touch over 2²² chunks.
    /// - [`Error::Save`]: `from` is new or damaged, `to` is not new, the old generator is not that of
    ///   `from`, or a read or a write failed.
    /// - [`Error::Panicked`], [`Error::TooManyBlocks`]: a generator panicked, or the blocks of both
    ///   worlds do not fit one table.
    pub fn run(
        self,
        pool: &Spawner,
        mut progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let Self { from, to, generator, old_generator, boxes } = self;
        let mut report = |share| progress(share).continue_value().ok_or(Error::Cancelled);
        // Both worlds get one table, so a record means the same in each.
        let mut blocks = generator.blocks();
        let old = OldWorld::open(&from, &mut blocks, old_generator, &boxes)?;
        to.hide()?;
        report(0.0)?;
        let mut editor = Editor::start(generator, blocks, Some(to), pool.clone(), false)?;
        if let Some(identity) = from.identity() {
            copy_attachments(&old.archive, identity, &editor)?;
        }
        catch_panic(|| copy_land(&old, &mut editor, &mut report))?;
        editor.flush()?;
        report(1.0)?;
        editor.archive().reveal()
    }
}

fn copy_attachments(old: &Archive, identity: &Identity, editor: &Editor) -> Result<(), Error> {
    let is_generators = |name: &str| {
        let owner = name.strip_prefix("farvox:").and_then(|rest| rest.split(':').next());
        owner.is_some_and(|owner| owner == identity.name() || owner == "seed")
    };
    let (names, taken) = (old.attachment_names(), editor.archive().attachment_names());
    for name in names.difference(&taken).filter(|name| !is_generators(name)) {
        editor.set_attachment(name, old.attachment(name)?.unwrap_or_default())?;
        if editor.archive().unsaved_bytes() > super::editor::BACKLOG_BYTES {
            editor.flush()?;
        }
    }
    Ok(())
}

fn copy_land(
    old: &OldWorld,
    editor: &mut Editor,
    report: &mut impl FnMut(f64) -> Result<(), Error>,
) -> Result<(), Error> {
    let (queue, blocks) = (editor.queue.clone(), editor.shared_blocks());
    let context = queue.batch_context(&blocks);
    let lands = Lands { old, new: context.generated_cache, roles: &Roles::new(&blocks) };
    let (columns, mut outlines) = (old.columns(), Vec::new());
    for (n, pass) in columns.chunks(COLUMNS_PER_PASS).enumerate() {
        report(READ_SHARE * (n * COLUMNS_PER_PASS) as f64 / columns.len() as f64)?;
        let found = context.run_tasks("migrate_read", pass, 2, |&at| lands.outline(at))?;
        outlines.extend(found.into_iter().flatten());
    }
    let reshaper = Reshaper::new(lands, outlines);
    let band = reshaper.columns();

    let chunks = Vec::from_iter(columns.iter().flat_map(|&at| old.chunks(at)));
    // A column of the slope is about as much work as this many copied chunks.
    const COLUMN_WORK: usize = 4;
    let (total, mut done) = (chunks.len() + COLUMN_WORK * band.len(), 0);
    let mut write = |edit: Edit, work: usize| {
        done += work;
        editor.edit(edit)?.wait()?;
        editor.throttle()?;
        report(READ_SHARE + (0.99 - READ_SHARE) * done as f64 / total as f64)
    };
    for pass in chunks.chunks(CHUNKS_PER_PASS) {
        let copy = |&chunk: &NodePos| {
            let keep = Edit::keep(chunk.min_block(), chunk.min_block());
            Ok(old.read(chunk)?.map(|record| whole(chunk, record).then(keep)))
        };
        let edits = context.run_tasks("migrate_copy", pass, 16, copy)?;
        write(edits.into_iter().flatten().collect(), pass.len())?;
    }
    for pass in band.chunks(COLUMNS_PER_PASS) {
        let columns = context.run_tasks("migrate_slope", pass, 2, |&at| reshaper.chunks(at))?;
        let edits = columns.into_iter().flatten().map(|(chunk, record)| whole(chunk, record));
        write(edits.collect(), COLUMN_WORK * pass.len())?;
    }
    Ok(())
}

fn whole(chunk: NodePos, record: Arc<Record>) -> Edit {
    // The chunks on the world's edge reach past its limit, which no edit may.
    let (corner, limit) = (chunk.min_block(), IVec3::splat(crate::model::WORLD_LIMIT));
    Edit::of(corner, (corner + (NODE_SIZE - 1)).min(limit), Shape::Whole(record))
}

impl fmt::Debug for Migration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Migration");
        fields.field("from", &self.from).field("to", &self.generator.identity());
        fields.finish_non_exhaustive()
    }
}
