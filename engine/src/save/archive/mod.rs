//! The records of an open world: unsaved changes are looked up first, then the cache, then the
//! disk.
//!
//! There are two locks. The disk lock is held during I/O. The state lock never is, and is taken
//! after the disk lock.

mod io_thread;
mod log;
mod progress;
mod state;
mod unsaved;
mod view;

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};

use glam::IVec3;

use super::{
    Result, Save,
    disk::{Disk, check_attachment},
    format::{Extent, Format, IndexPos, SlotSet},
    handle::{ReplacementNotice, own, writable},
    mirror::Mirror,
    storage::MemoryStorage,
};
use crate::model::{Blocks, EditId, Error, Identity, Level, NodePos, Record, SaveError, lock};
use io_thread::IoThread;
pub(crate) use log::LoggedCommit;
use progress::{Checkpoint, Progress};
use state::{ArchiveState, CacheMiss};
pub(crate) use view::{ArchiveView, DiskView, MirrorView, Peek};

type Listener = Box<dyn Fn() + Send + Sync>;

struct Shared {
    disk: Arc<Mutex<Disk>>,
    state: Mutex<ArchiveState>,
    /// Wakes the I/O thread.
    work: Condvar,
    /// Wakes those who wait for a write.
    written: Condvar,
    /// Copies of two values in the state, to be read without its lock.
    saved: AtomicU64,
    unsaved_bytes: AtomicUsize,
    /// The names of all attachments, saved or not.
    attachment_names: Mutex<HashSet<String>>,
    errors: Mutex<Vec<Error>>,
    listener: OnceLock<Listener>,
    replaced: ReplacementNotice,
    read_only: bool,
    /// On a client, it has the records and the attachments.
    mirror: Option<Arc<Mirror>>,
}

impl Shared {
    /// Runs `lookup`, reading each entry that it misses into the cache, until it succeeds.
    fn fetch<T>(
        &self,
        mut lookup: impl FnMut(&mut ArchiveState) -> Result<T, CacheMiss>,
    ) -> Result<T> {
        let known = lookup(&mut lock(&self.state));
        known.or_else(|_| self.fetch_from(&mut lock(&self.disk), lookup))
    }

    fn fetch_from<T>(
        &self,
        disk: &mut Disk,
        mut lookup: impl FnMut(&mut ArchiveState) -> Result<T, CacheMiss>,
    ) -> Result<T> {
        loop {
            let CacheMiss { pos, checksum } = match lookup(&mut lock(&self.state)) {
                Ok(answer) => return Ok(answer),
                Err(miss) => miss,
            };
            if pos.node().is_some() {
                let record = disk.record(pos, checksum)?;
                let bytes = record.bytes();
                lock(&self.state).records.insert(pos, record, bytes);
            } else {
                let page = Arc::new(disk.page(pos, checksum)?.0);
                let bytes = page.bytes();
                lock(&self.state).pages.insert(pos, page, bytes);
            }
        }
    }

    fn notify(&self) {
        if let Some(listener) = self.listener.get() {
            listener();
        }
    }

    fn count_unsaved(&self, state: &ArchiveState) {
        self.unsaved_bytes.store(state.waiting.bytes + state.writing.bytes, Ordering::Relaxed);
    }

    /// Applies `change` to the unsaved data, and wakes the I/O thread if it has to know.
    fn change(&self, change: impl FnOnce(&mut ArchiveState)) {
        let mut state = lock(&self.state);
        let was_idle = state.progress.committed == state.progress.taken;
        change(&mut state);
        self.count_unsaved(&state);
        if was_idle || state.must_write_now() {
            self.work.notify_one();
        }
    }

    /// Waits until all up to `checkpoint` is durable, or a write that started after this call has failed.
    fn wait_for(&self, checkpoint: Checkpoint) -> Result<()> {
        let mut state = lock(&self.state);
        let attempts = state.progress.attempts;
        while !state.progress.saved.covers(checkpoint) {
            match &state.progress.failure {
                Some((attempt, error)) if *attempt > attempts => return Err(error.clone()),
                _ => state.progress.urgent = true,
            }
            self.work.notify_one();
            state = self.written.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        Ok(())
    }
}

/// Saves what is left, and stops the I/O thread, when the last clone of the archive is dropped.
struct IoThreadGuard {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl Drop for IoThreadGuard {
    fn drop(&mut self) {
        lock(&self.shared.state).progress.closing = true;
        self.shared.work.notify_one();
        // The listener may drop the last archive, and the I/O thread cannot wait for itself.
        let thread = self.thread.take().filter(|it| it.thread().id() != thread::current().id());
        _ = thread.map(JoinHandle::join);
    }
}

/// The records of a world, saved as they change. Dropping the last clone waits for the disk.
#[derive(Clone)]
pub(crate) struct Archive(Arc<IoThreadGuard>);

/// None of these waits for the disk.
impl Archive {
    /// The records as they are now. It waits only for other views and for look-ups in memory.
    pub fn view(&self) -> ArchiveView<'_> {
        match self.mirror() {
            Some(mirror) => ArchiveView::Mirror(MirrorView { state: mirror.state(), mirror }),
            None => ArchiveView::Disk(self.disk_view()),
        }
    }

    /// The same, of a world that is not a server's.
    pub fn disk_view(&self) -> DiskView<'_> {
        let shared = self.shared();
        DiskView { state: lock(&shared.state), work: &shared.work }
    }

    pub fn mirror(&self) -> Option<&Arc<Mirror>> {
        self.shared().mirror.as_ref()
    }

    /// Refuses if the world is a server's.
    pub fn own(&self) -> Result<(), Error> {
        Ok(own(self.shared().mirror.as_deref())?)
    }

    /// Has `listener` called, with no lock held, whenever it is worth taking a view again: by the
    /// I/O thread after reads that a view asked for, failed ones too, and by the editor's thread once
    /// a commit can be taken. The archive owns it, so it must not own the archive.
    ///
    /// # Panics
    /// If there is a listener already.
    pub fn on_change(&self, listener: impl Fn() + Send + Sync + 'static) {
        let is_first = self.shared().listener.set(Box::new(listener)).is_ok();
        assert!(is_first, "an archive has only one listener");
    }

    /// Calls the listener. The caller holds no lock.
    pub fn notify(&self) {
        self.shared().notify();
    }

    /// Refuses if the world was opened read-only.
    pub fn writable(&self) -> Result<(), Error> {
        Ok(writable(self.shared().read_only)?)
    }

    /// Sets or removes records, damaged ones too, all at once. One write saves them all, soon.
    pub fn commit(&self, version: EditId, changes: Vec<(NodePos, Option<Arc<Record>>)>) {
        self.shared().change(|state| {
            state.progress.committed.edits = version;
            state.set_records(changes);
        });
    }

    /// The format as of the last commit.
    pub fn format(&self) -> Format {
        lock(&self.shared().state).format
    }

    /// Commits a step of an upgrade, which is no edit: its records, and the `format` that the world
    /// has with them.
    pub fn commit_upgrade(&self, format: Format, changes: Vec<(NodePos, Option<Arc<Record>>)>) {
        self.shared().change(|state| {
            state.progress.committed.others += 1;
            (state.format, state.waiting.format) = (format, Some(format));
            state.set_records(changes);
        });
    }

    /// Sets the table of blocks, which is saved with the next write.
    pub fn set_blocks(&self, blocks: Arc<Blocks>) {
        if self.writable().is_ok() {
            let progress = &mut lock(&self.shared().state).progress;
            progress.blocks = blocks;
            progress.tables += 1;
        }
    }

    /// Sets an attachment, which is saved with the next write.
    pub fn set_attachment(&self, name: &str, bytes: Vec<u8>) -> Result<(), Error> {
        self.own()?;
        self.writable()?;
        let mut names = lock(&self.shared().attachment_names);
        check_attachment(name, &bytes, names.len() - usize::from(names.contains(name)))?;
        names.insert(name.into());
        self.change_attachment(name, Some(bytes));
        Ok(())
    }

    pub fn remove_attachment(&self, name: &str) -> Result<(), Error> {
        self.own()?;
        self.writable()?;
        let mut names = lock(&self.shared().attachment_names);
        if names.remove(name) {
            self.change_attachment(name, None);
        }
        Ok(())
    }

    /// The caller holds the lock on the names, so that they agree with the last change.
    fn change_attachment(&self, name: &str, bytes: Option<Vec<u8>>) {
        self.shared().change(|state| {
            state.progress.committed.others += 1;
            state.waiting.set_attachment(name, bytes);
        });
    }

    pub fn attachment_names(&self) -> HashSet<String> {
        lock(&self.shared().attachment_names).clone()
    }

    /// The last commit that is durable.
    pub fn saved(&self) -> EditId {
        EditId(self.mirror().map_or(&self.shared().saved, |it| &it.saved).load(Ordering::Acquire))
    }

    /// The bytes of memory that unsaved changes take.
    pub fn unsaved_bytes(&self) -> usize {
        let own = &self.shared().unsaved_bytes;
        self.mirror().map_or(own, |it| &it.unsaved_bytes).load(Ordering::Relaxed)
    }

    /// The writes that have failed since the last call. A repeated failure is listed once. It also
    /// reports that a damaged file was replaced.
    pub fn take_errors(&self) -> Vec<Error> {
        let Shared { errors, replaced, .. } = self.shared();
        let mut errors = errors.try_lock().map_or(Vec::new(), |mut all| std::mem::take(&mut *all));
        errors.extend(replaced.take());
        errors
    }

    fn shared(&self) -> &Shared {
        &self.0.shared
    }
}

/// These may wait for the disk.
impl Archive {
    /// Refuses a save of another identity, and appends to `blocks` those that only the save has.
    /// A new world is written at once. With no save, the records are kept in memory.
    pub fn open(
        save: Option<Save>,
        identity: Identity,
        blocks: &mut Blocks,
    ) -> Result<Self, Error> {
        let save = save.map_or_else(|| Save::with_storage(MemoryStorage::default()), Ok)?;
        let mut disk = lock(&save.disk);
        let described = disk.bind(identity, blocks)?;
        let blocks = Arc::new(blocks.clone());
        let mut progress = Progress::new(Arc::clone(&blocks));
        if disk.identity().is_none() {
            let mut update = disk.begin();
            update.set_blocks(&blocks);
            // Each is freed once it is sealed, since together they can be large.
            for (name, bytes) in save.attachments {
                update.set_attachment(&name, &bytes);
            }
            disk.write(&update.finish()?)?;
        } else if !described && !save.read_only && disk.head().format != Format::One {
            // In a world of format 1 this waits for another write, so that reading changes nothing.
            progress.tables += 1;
        }
        let shared = Arc::new(Shared {
            state: Mutex::new(ArchiveState::new(progress, disk.head())),
            attachment_names: Mutex::new(disk.attachment_names().cloned().collect()),
            disk: Arc::clone(&save.disk),
            work: Condvar::new(),
            written: Condvar::new(),
            saved: AtomicU64::new(0),
            unsaved_bytes: AtomicUsize::new(0),
            errors: Mutex::default(),
            listener: OnceLock::new(),
            replaced: save.replaced,
            read_only: save.read_only,
            mirror: save.mirror,
        });
        let io_thread = IoThread::new(Arc::clone(&shared));
        let thread = thread::Builder::new().name("farvox-io".into()).spawn(|| io_thread.run());
        let thread = thread.map_err(|error| Error::Thread { cause: error.to_string() })?;
        Ok(Self(Arc::new(IoThreadGuard { shared, thread: Some(thread) })))
    }

    /// Reads and decodes on this thread. A record that failed to decode before is read again.
    pub fn read(&self, node: NodePos) -> Result<Option<Arc<Record>>, Error> {
        if let Some(mirror) = self.mirror() {
            return mirror.read(node);
        }
        let stored = self.shared().fetch(|state| state.record(node))??;
        stored.map(|stored| stored.decode()).transpose()
    }

    /// The nodes of `level` that have a record, damaged or not, in no order. Those that the index
    /// has lost track of are left out.
    pub fn nodes(&self, level: Level) -> Result<Vec<NodePos>, Error> {
        Ok(self.list(level, Extent::ALL)?.0)
    }

    /// Like [`nodes`](Self::nodes), from `min` up to `end`. Fails if the index has lost track of
    /// any there.
    pub fn nodes_in(&self, level: Level, min: IVec3, end: IVec3) -> Result<Vec<NodePos>, Error> {
        if let Some(mirror) = self.mirror() {
            return mirror.nodes_in(level, min, end);
        }
        match self.list(level, Extent::until(min, end))? {
            (nodes, None) => Ok(nodes),
            (_, Some(page)) => Err(SaveError::lost(page).into()),
        }
    }

    /// Like [`nodes_in`](Self::nodes_in), sorted by x, then z, then y. A client can ask only for level 0.
    pub fn sorted_nodes_in(
        &self,
        level: Level,
        min: IVec3,
        end: IVec3,
    ) -> Result<Vec<NodePos>, Error> {
        let mut nodes = match self.mirror() {
            Some(mirror) => mirror.chunks_in(min, end)?,
            None => self.nodes_in(level, min, end)?,
        };
        nodes.sort_unstable_by_key(|node| [node.coords().x, node.coords().z, node.coords().y]);
        Ok(nodes)
    }

    /// Like [`sorted_nodes_in`](Self::sorted_nodes_in), for the whole world.
    pub fn all_nodes(&self, level: Level) -> Result<Vec<NodePos>, Error> {
        self.sorted_nodes_in(level, IVec3::MIN, IVec3::MAX)
    }

    /// The nodes in `within` that have a record, and a page that has lost track of some there.
    fn list(&self, level: Level, within: Extent) -> Result<(Vec<NodePos>, Option<IndexPos>)> {
        let shared = self.shared();
        // The disk lock keeps writes out, so no record moves to a page that has been visited
        // already.
        let mut disk = lock(&shared.disk);
        let (extent, saved) = {
            let state = lock(&shared.state);
            let unsaved = state.waiting.extent(level).union(state.writing.extent(level));
            let saved = state.saved_extent(level);
            (unsaved.union(saved).intersection(within), saved.intersection(within))
        };
        let (mut nodes, mut pages, mut damaged) = (Vec::new(), Vec::new(), None);
        if !extent.is_empty() {
            pages.extend(IndexPos::covering(level, extent));
        }
        while let Some(pos) = pages.pop() {
            shared.fetch_from(&mut disk, |state| {
                let unsaved = state.waiting.slots(pos) | state.writing.slots(pos);
                let (present, lost) = state.page(pos, |page| (page.present(), page.lost()))?;
                if lost.iter().any(|slot| !pos.child(slot).extent().intersection(saved).is_empty())
                {
                    damaged = Some(pos);
                }
                for slot in ((present | unsaved) & SlotSet::within(pos, extent)).iter() {
                    match pos.child(slot).node() {
                        Some(node) if matches!(state.unsaved(node), Some(None)) => {}
                        Some(node) => nodes.push(node),
                        None => pages.push(pos.child(slot)),
                    }
                }
                Ok(())
            })?;
        }
        Ok((nodes, damaged))
    }

    pub fn attachment(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        if let Some(mirror) = self.mirror() {
            return Ok(mirror.attachment(name)?);
        }
        let unsaved = {
            let ArchiveState { waiting, writing, .. } = &*lock(&self.shared().state);
            waiting.attachments.get(name).or(writing.attachments.get(name)).cloned()
        };
        match unsaved {
            Some(bytes) => Ok(bytes.map(|bytes| bytes.to_vec())),
            None => Ok(lock(&self.shared().disk).attachment(name)?),
        }
    }

    /// Waits until the commits up to `version`, and all blocks and attachments so far, are durable.
    /// A write that has failed is tried once more.
    pub fn wait_saved(&self, version: EditId) -> Result<(), Error> {
        if let Some(mirror) = self.mirror() {
            return Ok(mirror.wait_saved(version)?);
        }
        let checkpoint = {
            let state = &mut *lock(&self.shared().state);
            let progress = &mut state.progress;
            progress.committed.tables = progress.tables;
            Checkpoint { edits: version, ..progress.committed }
        };
        Ok(self.shared().wait_for(checkpoint)?)
    }

    /// Saves what has been committed, then reads every entry, and lists the damage.
    pub fn verify(&self) -> Result<Vec<Error>, Error> {
        self.own()?;
        self.save_committed()?;
        Ok(lock(&self.shared().disk).verify()?.into_iter().map(Error::from).collect())
    }

    /// Writes the head and the damaged index pages again. Above level 0 it declares that there is no
    /// record wherever the index has lost track, so commit those that belong there first.
    pub fn repair_index(&self) -> Result<(), Error> {
        self.rewrite_index(true)
    }

    /// Unless it `forgets_lost`, it leaves the pages that have lost track of nodes as they are.
    pub(super) fn rewrite_index(&self, forgets_lost: bool) -> Result<(), Error> {
        self.own()?;
        self.writable()?;
        self.save_committed()?;
        let mut damaged = lock(&self.shared().disk).damaged_pages()?;
        damaged.retain(|&pos| {
            let lost = || self.shared().fetch(|state| state.page(pos, |page| page.lost()));
            forgets_lost || lost() == Ok(SlotSet::NONE)
        });
        self.shared().change(|state| {
            state.progress.committed.others += 1;
            state.waiting.repair_index = Some(damaged);
        });
        self.save_committed()
    }

    pub fn compact(&self) -> Result<(), Error> {
        self.own()?;
        Ok(lock(&self.shared().disk).compact()?)
    }

    /// Copies what is durable to a new file.
    #[cfg(feature = "sqlite")]
    pub fn back_up(&self, path: &std::path::Path) -> Result<(), Error> {
        use super::{sqlite, storage::Backend};
        self.own()?;
        let fail = |error| SaveError::io(format_args!("write {}", path.display()), error);
        let mut file = sqlite::Writer::open(path, sqlite::Mode::Create)?;
        file.hide().map_err(fail)?;
        lock(&self.shared().disk).copy_to(&mut file)?;
        Ok(file.reveal().map_err(fail)?)
    }

    /// Lets a [hidden](Save::hide) world be opened. All of it must be durable.
    pub fn reveal(&self) -> Result<(), Error> {
        Ok(lock(&self.shared().disk).reveal()?)
    }

    /// Waits until all that has been committed is durable.
    pub fn save_committed(&self) -> Result<(), Error> {
        let checkpoint = lock(&self.shared().state).progress.committed;
        Ok(self.shared().wait_for(checkpoint)?)
    }
}
