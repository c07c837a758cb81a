//! The editor: edits and saves a world without streaming it.

use std::{
    collections::HashSet,
    fmt,
    sync::{Arc, atomic::Ordering::Relaxed},
    thread::{self, JoinHandle},
};

use farvox_jobs::Spawner;

use super::{Commits, Edit, EditQueue, Op, Receipt, generated::GeneratedCache, undo::EditorId};
use crate::{
    edit::Probe,
    model::{Block, BlockId, Blocks, EditId, Error, Family, Generator},
    save::{Archive, Save},
};

/// The budget of the cache of generated nodes.
const GENERATED_CACHE_BYTES: usize = 32 << 20;
/// The backlog at which [`Editor::throttle`] blocks: chunks to be edited, and bytes to be saved.
const BACKLOG_VISITS: usize = 1 << 13;
pub(super) const BACKLOG_BYTES: usize = 64 << 20;

/// Edits and saves a world without streaming it: for tools, importers and servers.
///
/// Edits are applied in order, by a thread of the editor's own and the pool, and saved soon after.
/// They go on if the pool is dropped. Dropping the editor blocks until every accepted edit is
/// applied and saved; call [`flush`](Self::flush) first to hear of any error.
///
/// ```
/// # use farvox::{Area, Blocks, Bounds, Generator, Survey, Volume};
/// # struct Void;
/// # impl Generator for Void {
/// #     fn blocks(&self) -> Blocks { Blocks::new() }
/// #     fn survey(&self, _: Area) -> Box<dyn Survey> { Box::new(Void) }
/// # }
/// # impl Survey for Void {
/// #     fn bounds(&self, _: Area) -> Bounds { Bounds::EMPTY }
/// #     fn fill(&self, _: &mut Volume) {}
/// # }
/// use farvox::{Block, Edit, Editor, glam::ivec3};
///
/// let pool = farvox::jobs::Pool::builder().build()?;
/// let mut editor = Editor::open(Void, None, &pool)?;
/// let gold = editor.add_block(Block::new("gold", [230, 190, 60]))?;
///
/// let receipt = editor.edit(Edit::sphere(ivec3(0, 100, 0), 20, gold).undoable())?;
/// assert_eq!(editor.probe().top(0, 0)?, Some(120));
///
/// editor.edit(receipt.undo().unwrap())?;
/// assert_eq!(editor.probe().top(0, 0)?, None);
/// editor.flush()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Editor {
    pub(super) queue: Arc<EditQueue>,
    blocks: Arc<Blocks>,
    /// The blocks that only the save has described so far.
    inherited: HashSet<BlockId>,
    editor_id: EditorId,
    thread: Option<JoinHandle<()>>,
}

impl Editor {
    /// Opens the world of `generator` that `save` holds. With no save, edits last as long as the
    /// editor. The table of blocks is the generator's, followed by the others that the save has.
    ///
    /// # Errors
    /// - [`Error::Save`]: the save is of another generator, or cannot be read or started.
    /// - [`Error::TooManyBlocks`]: the generator's blocks and the save's do not fit one table.
    /// - [`Error::Thread`]: the system refused a thread.
    pub fn open(
        generator: impl Generator,
        save: Option<Save>,
        spawner: &Spawner,
    ) -> Result<Self, Error> {
        let blocks = generator.blocks();
        Self::start(Arc::new(generator), blocks, save, spawner.clone(), false)
    }

    /// With `keeps_commits`, every commit is kept until it is taken from
    /// [`commits`](Self::commits).
    pub(crate) fn start(
        generator: Arc<dyn Generator>,
        mut blocks: Blocks,
        save: Option<Save>,
        spawner: Spawner,
        keeps_commits: bool,
    ) -> Result<Self, Error> {
        let own = blocks.iter().len();
        let archive = Archive::open(save, generator.identity(), &mut blocks)?;
        let inherited = blocks.iter().skip(own).map(|(id, _)| id).collect();
        let blocks = Arc::new(blocks);
        let generated_cache = GeneratedCache::new(generator, blocks.clone(), GENERATED_CACHE_BYTES);
        let queue = Arc::new(EditQueue::new(
            archive,
            generated_cache,
            blocks.clone(),
            spawner,
            keeps_commits,
        ));
        if let Some(mirror) = queue.archive.mirror() {
            let queue = Arc::downgrade(&queue);
            _ = mirror
                .on_mail
                .set(Box::new(move || _ = queue.upgrade().inspect(|it| it.note_mail())));
        }
        let shared = queue.clone();
        let thread = thread::Builder::new().name("farvox-edit".into()).spawn(move || shared.run());
        let thread = thread.map_err(|error| Error::Thread { cause: error.to_string() })?;
        Ok(Self { queue, blocks, inherited, editor_id: EditorId::default(), thread: Some(thread) })
    }

    /// The table of blocks.
    pub fn blocks(&self) -> &Blocks {
        &self.blocks
    }

    /// Takes into [the table](Self::blocks) the blocks that a server has added. A world does this in each update.
    pub fn update_blocks(&mut self) {
        if self.archive().mirror().is_some() {
            self.blocks = self.queue.state().blocks.clone();
        }
    }

    /// Adds `block` to the table, unless the very same one is there, and gives its id. If only the
    /// save has a block of that name and state, this describes it anew. It is saved with the next edit or flush.
    ///
    /// # Errors
    /// As for [`Blocks::add`]: its name is bad or is another block's, or the table is full.
    pub fn add_block(&mut self, block: Block) -> Result<BlockId, Error> {
        self.add_states(vec![block])
    }

    /// Adds every state of `family` as [`add_block`](Self::add_block) does, and gives the id of the default one.
    ///
    /// # Errors
    /// As for [`Blocks::add_family`]. The table is then as it was.
    pub fn add_family(&mut self, family: &Family) -> Result<BlockId, Error> {
        self.add_states(family.states()?)
    }

    /// There is at least one state.
    fn add_states(&mut self, states: Vec<Block>) -> Result<BlockId, Error> {
        if self.archive().mirror().is_none() {
            return self.add_to_table(states);
        }
        // The lock keeps the server's blocks from taking the same ids.
        let queue = self.queue.clone();
        let mut state = queue.state();
        self.blocks = state.blocks.clone();
        let added = self.add_to_table(states);
        state.blocks = self.blocks.clone();
        added
    }

    fn add_to_table(&mut self, states: Vec<Block>) -> Result<BlockId, Error> {
        let next = BlockId::new(self.blocks.iter().len() as u16);
        let first = self.blocks.id_of(&states[0]).unwrap_or(next);
        let (mut new, mut changed, mut claimed) = (Vec::new(), Vec::new(), Vec::new());
        for block in states {
            let id = self.blocks.id_of(&block);
            claimed.extend(id);
            match id {
                None => new.push(block),
                Some(id) if self.blocks.get(id) == Some(&block) => {}
                Some(id) if self.inherited.contains(&id) => changed.push((id, block)),
                Some(_) => return Err(Error::DuplicateBlock { name: block.state() }),
            }
        }
        if !(new.is_empty() && changed.is_empty()) {
            Arc::make_mut(&mut self.blocks).revise(new, changed)?;
        }
        claimed.iter().for_each(|id| _ = self.inherited.remove(id));
        Ok(first)
    }

    pub(crate) fn shared_blocks(&self) -> Arc<Blocks> {
        self.blocks.clone()
    }

    /// Checks `edit` and queues it. It never waits for the disk or for other edits.
    ///
    /// In a world of an older format, the first edit is applied after an [upgrade](Self::upgrade).
    ///
    /// # Errors
    /// Nothing has changed after any of these. [`Receipt::wait`] lists what can go wrong later.
    /// - [`Error::UnknownBlock`]: a block is not in the table.
    /// - [`Error::OutsideWorld`]: it reaches past the [`WORLD_LIMIT`](crate::WORLD_LIMIT).
    /// - [`Error::EditTooLarge`]: it reaches over [`Edit::MAX_CHUNKS`] chunks, or its pieces over
    ///   2²² when each counts its own.
    /// - [`Error::BadRadius`]: a sphere's radius is negative or not a number.
    /// - [`Error::OutOfRange`]: data is too long, or is for a node above level 0.
    /// - [`Error::ForeignUndo`]: it undoes an edit of another editor.
    /// - [`Error::Save`]: the save is open only for reading.
    pub fn edit(&mut self, edit: Edit) -> Result<Receipt, Error> {
        Ok(self.submit(edit)?.0)
    }

    pub(crate) fn submit(&self, edit: Edit) -> Result<(Receipt, Arc<Op>), Error> {
        self.archive().writable()?;
        Ok(self.queue.accept(Op::new(edit, &self.blocks, &self.editor_id)?, &self.blocks))
    }

    pub(crate) fn commits(&self) -> Commits {
        Commits(self.queue.clone())
    }

    /// The last edit that has failed. Whoever has seen an edit's outcome sees it here too.
    #[inline]
    pub(crate) fn last_failure(&self) -> EditId {
        EditId(self.queue.last_failure.load(Relaxed))
    }

    pub(crate) fn archive(&self) -> &Archive {
        &self.queue.archive
    }

    /// Blocks while over 8,192 chunks wait to be edited or 64 MiB to be saved. Call it between
    /// edits to keep memory bounded, however many there are.
    ///
    /// # Errors
    /// [`Error::Save`] if it had to wait for a write, and that failed.
    pub fn throttle(&self) -> Result<(), Error> {
        let committed = self.queue.wait(|state| state.visits <= BACKLOG_VISITS).committed;
        if self.archive().unsaved_bytes() > BACKLOG_BYTES {
            self.archive().wait_saved(committed)?;
        }
        Ok(())
    }

    /// Blocks until every edit so far is applied and durable.
    ///
    /// # Errors
    /// - [`Error::Save`]: a write failed. The edits stay in memory, and the next flush tries again.
    /// - The error of the first edit to have failed since the last flush. All others are durable.
    pub fn flush(&self) -> Result<(), Error> {
        self.publish_blocks();
        self.save_all()?;
        self.queue.state().failure.take().map_or(Ok(()), Err)
    }

    pub(super) fn publish_blocks(&self) {
        self.queue.publish(&mut self.queue.state(), &self.blocks);
    }

    pub(super) fn save_all(&self) -> Result<(), Error> {
        let committed = self.queue.catch_up().committed;
        self.archive().wait_saved(committed)
    }

    /// The last edit that is durable or has failed, as are all before it. Never blocks.
    pub fn saved(&self) -> EditId {
        self.archive().saved()
    }

    /// Blocks until [`saved`](Self::saved) has reached `edit`, or the last edit if that is earlier.
    ///
    /// # Errors
    /// [`Error::Save`] if a write failed. The edits stay in memory, and the next call tries again.
    pub fn wait_saved(&self, edit: EditId) -> Result<(), Error> {
        let state = self.queue.wait(|state| state.committed >= edit.min(state.accepted));
        let edit = edit.min(state.committed);
        drop(state);
        self.archive().wait_saved(edit)
    }

    /// What has gone wrong since the last call: edits that failed, writes that failed, and damage
    /// that was met. Never blocks.
    pub fn take_errors(&self) -> Vec<Error> {
        let mut errors = std::mem::take(&mut self.queue.state().errors);
        errors.extend(self.archive().take_errors());
        errors
    }

    /// A reader that sees every edit, later ones too. It keeps the save open while it lives.
    pub fn probe(&self) -> Probe {
        Probe::of(self.queue.clone())
    }

    /// The bytes that are saved with the world under `name`. It may wait for the disk.
    ///
    /// # Errors
    /// [`Error::Save`] if they are damaged or cannot be read.
    pub fn attachment(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        self.archive().attachment(name)
    }

    /// Saves `bytes` with the world under `name`. It never blocks; a flush makes them durable.
    /// [`Save::set_attachment`] has the limits, and the names that are taken.
    ///
    /// # Errors
    /// [`Error::Save`] if the save is open only for reading, or they are too large.
    pub fn set_attachment(&self, name: &str, bytes: impl Into<Vec<u8>>) -> Result<(), Error> {
        self.archive().set_attachment(name, bytes.into())
    }

    /// Removes the attachment `name`, if there is one. It never blocks; a flush makes that durable.
    ///
    /// # Errors
    /// [`Error::Save`] if the save is open only for reading.
    pub fn remove_attachment(&self, name: &str) -> Result<(), Error> {
        self.archive().remove_attachment(name)
    }

    /// Saves what is pending, and shrinks the file to what the world needs. Meanwhile edits are
    /// accepted and a world updates, but whatever needs the disk waits. It takes free space of up to
    /// twice the file's size, and is safe to kill. It does nothing to a [`Storage`](crate::Storage) of your own.
    ///
    /// # Errors
    /// [`Error::Save`] if the save is open only for reading, or a write failed. Nothing is lost.
    pub fn compact(&self) -> Result<(), Error> {
        self.archive().writable()?;
        self.save_all()?;
        self.archive().compact()
    }

    /// Writes a world file at `path` with every edit so far, from any kind of save or none. It
    /// appears whole or not at all. Others wait as they do for [`compact`](Self::compact).
    ///
    /// # Errors
    /// [`Error::Save`] if there is a file at `path`, a read or a write failed, or the world is
    /// damaged: each entry is verified as it is copied.
    #[cfg(feature = "sqlite")]
    pub fn back_up(&self, path: impl AsRef<std::path::Path>) -> Result<(), Error> {
        self.publish_blocks();
        self.save_all()?;
        self.archive().back_up(path.as_ref())
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // A client's thread has to go on until the server has saved.
        if self.archive().mirror().is_some() {
            _ = self.save_all();
        }
        self.queue.close();
        // Only a probe that outlives the editor would keep the archive from saving as it is dropped.
        if self.thread.take().is_some_and(|thread| thread.join().is_ok()) {
            _ = self.save_all();
        }
    }
}

impl fmt::Debug for Editor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Editor").field("saved", &self.saved()).finish_non_exhaustive()
    }
}
