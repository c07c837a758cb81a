//! All that is known of the records without reading the disk.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hashlink::LinkedHashSet;
use rustc_hash::FxHashMap;

use super::{log::LoggedCommit, progress::Progress, unsaved::Unsaved};
use crate::{
    model::{Cache, Level, NodePos, Record, SaveError},
    save::{
        Result, StoredRecord,
        format::{Checksum, Extent, Format, Head, IndexPos, LEVELS, Link, Page, Root},
    },
};

const PAGE_BYTES: usize = 16 << 20;
const RECORD_BYTES: usize = 64 << 20;
/// More unsaved bytes than this are written without waiting for further commits.
const BATCH_BYTES: usize = 16 << 20;
/// The most reads that wait for the I/O thread, and the most failed ones that are remembered.
const MAX_READS: usize = 1024;
/// A read that failed is not tried again for a view sooner than this.
const REREAD_DELAY: Duration = Duration::from_secs(5);

/// The entry that has to be read before a look-up can succeed.
#[derive(Clone, Copy, Debug)]
pub struct CacheMiss {
    pub pos: IndexPos,
    pub checksum: Checksum,
}

pub struct ArchiveState {
    pub progress: Progress,
    /// As of the last commit, saved or not.
    pub format: Format,
    /// Commits that no write has taken yet.
    pub waiting: Unsaved,
    /// Older commits, which are being written or have failed to be.
    pub writing: Arc<Unsaved>,
    /// These three agree with the disk whenever the disk's lock is free, and change only under it.
    pub roots: [Option<Root>; LEVELS],
    pub pages: Cache<IndexPos, Arc<Page>>,
    pub records: Cache<IndexPos, StoredRecord>,
    /// What views have asked the I/O thread to read.
    pub read_queue: LinkedHashSet<IndexPos>,
    pub failures: FxHashMap<IndexPos, (SaveError, Instant)>,
    /// It is there while a server follows the commits.
    pub log: Option<VecDeque<LoggedCommit>>,
}

impl ArchiveState {
    pub fn new(progress: Progress, head: &Head) -> Self {
        Self {
            progress,
            format: head.format,
            waiting: Unsaved::default(),
            writing: Arc::default(),
            roots: head.roots,
            pages: Cache::new(PAGE_BYTES),
            records: Cache::new(RECORD_BYTES),
            read_queue: LinkedHashSet::new(),
            failures: FxHashMap::default(),
            log: None,
        }
    }

    /// Whether to write without waiting for more commits.
    pub fn must_write_now(&self) -> bool {
        let Progress { urgent, closing, failure, .. } = &self.progress;
        *urgent || *closing || failure.is_none() && self.waiting.bytes > BATCH_BYTES
    }

    /// Updates the cache after a write. New records go in only while it is nearly empty, or an
    /// import would fill it with records that nobody reads.
    pub fn cache_written(&mut self, pos: IndexPos, record: Option<&Arc<Record>>) {
        let keeps = self.records.bytes() < RECORD_BYTES / 16 || self.records.contains(pos);
        match record.filter(|_| keeps) {
            Some(record) => self.records.insert(pos, Arc::clone(record).into(), record.bytes()),
            None => self.records.remove(pos),
        }
    }

    /// No saved record of `level` lies outside it.
    pub fn saved_extent(&self, level: Level) -> Extent {
        self.roots[usize::from(level.index())].map_or(Extent::EMPTY, |root| root.extent)
    }

    /// The latest change to `node`, if it is not durable yet.
    pub fn unsaved(&self, node: NodePos) -> Option<&Option<Arc<Record>>> {
        self.waiting.records.get(&node).or_else(|| self.writing.records.get(&node))
    }

    pub fn record(&mut self, node: NodePos) -> Result<Result<Option<StoredRecord>>, CacheMiss> {
        if let Some(record) = self.unsaved(node) {
            return Ok(Ok(record.clone().map(StoredRecord::from)));
        }
        if !self.saved_extent(node.level()).contains(node.coords()) {
            return Ok(Ok(None));
        }
        let pos = IndexPos::of(node);
        if let Some(record) = self.records.get(pos) {
            let Some(damage) = record.damage().cloned() else {
                return Ok(Ok(Some(record.clone())));
            };
            // From here on it is a read that has failed: the storage may give other bytes next time.
            self.records.remove(pos);
            self.note_failure(pos, damage);
        }
        match self.link(pos)? {
            Link::Absent => Ok(Ok(None)),
            Link::Present(checksum) => Err(CacheMiss { pos, checksum }),
            Link::Lost => {
                Ok(Err(SaveError::damaged("its index has lost track of", node).at(Some(node))))
            }
        }
    }

    /// The saved page at `pos`: an empty one if there is none, and one with every slot lost if the
    /// index has lost track of it.
    pub fn page<T>(
        &mut self,
        pos: IndexPos,
        read: impl FnOnce(&Page) -> T,
    ) -> Result<T, CacheMiss> {
        if let Some(page) = self.pages.get(pos) {
            return Ok(read(page));
        }
        match self.link(pos)? {
            Link::Absent => Ok(read(&Page::default())),
            Link::Present(checksum) => Err(CacheMiss { pos, checksum }),
            Link::Lost => Ok(read(&Page::all_lost())),
        }
    }

    /// What the saved index says of `pos`.
    pub fn link(&mut self, pos: IndexPos) -> Result<Link, CacheMiss> {
        let Some((parent, slot)) = pos.parent() else {
            let root = self.roots[usize::from(pos.level().index())];
            return Ok(root.map_or(Link::Absent, |root| Link::Present(root.checksum)));
        };
        if let Some(page) = self.pages.get(parent) {
            return Ok(page.link(slot));
        }
        match self.link(parent)? {
            Link::Present(checksum) => Err(CacheMiss { pos: parent, checksum }),
            link => Ok(link),
        }
    }

    /// Asks the I/O thread for `pos`, unless reading it has just failed.
    pub fn request_read(&mut self, pos: IndexPos) -> Result<()> {
        if let Some((error, _)) =
            self.failures.get(&pos).filter(|(_, at)| at.elapsed() < REREAD_DELAY)
        {
            return Err(error.clone());
        }
        if self.read_queue.len() < MAX_READS {
            self.read_queue.replace(pos);
        }
        Ok(())
    }

    pub fn note_failure(&mut self, pos: IndexPos, error: SaveError) {
        if self.failures.len() >= MAX_READS {
            self.failures.clear();
        }
        self.failures.insert(pos, (error, Instant::now()));
    }
}
