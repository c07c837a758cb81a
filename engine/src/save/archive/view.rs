//! Reads records and the index without waiting for the disk.

use std::sync::{Condvar, MutexGuard};

use glam::IVec3;

use super::state::ArchiveState;
use crate::{
    model::{EditId, Error, Level, NodePos},
    save::{
        StoredRecord,
        format::{Extent, IndexPos, Link, SlotSet, wire::Stamp},
        mirror::{Mirror, MirrorState},
    },
};

/// The result of a look-up that does not wait for the disk.
#[derive(Debug)]
pub(crate) enum Peek<T> {
    Ready(T),
    /// The I/O thread has been asked; ask again once the listener has been called.
    Loading,
    /// The entry is damaged, or reading it has just failed.
    Damaged(Error),
}

/// Where a record can be.
#[derive(Clone, Copy)]
enum RecordSource {
    Waiting,
    Writing,
    Saved,
}

/// The records as of one commit. Other calls on the archive wait until it is dropped.
pub(crate) enum ArchiveView<'a> {
    Disk(DiskView<'a>),
    Mirror(MirrorView<'a>),
}

pub(crate) struct MirrorView<'a> {
    pub state: MutexGuard<'a, MirrorState>,
    pub mirror: &'a Mirror,
}

pub(crate) struct DiskView<'a> {
    pub(super) state: MutexGuard<'a, ArchiveState>,
    pub(super) work: &'a Condvar,
}

impl ArchiveView<'_> {
    /// The last commit.
    pub fn version(&self) -> EditId {
        match self {
            Self::Disk(view) => view.state.progress.committed.edits,
            Self::Mirror(view) => view.state.version,
        }
    }

    /// If true, `level` has no record.
    pub fn is_blank(&self, level: Level) -> bool {
        matches!(self, Self::Disk(view) if view.extents(level).iter().all(|it| it.1.is_empty()))
    }

    /// See [`DiskView::nodes`].
    pub fn nodes(
        &mut self,
        level: Level,
        min: IVec3,
        end: IVec3,
        found: &mut Vec<IVec3>,
    ) -> Peek<()> {
        match self {
            Self::Disk(view) => view.nodes(level, min, end, found),
            Self::Mirror(view) => view.state.tiles.nodes(level, min, end, found),
        }
    }

    /// See [`DiskView::record`].
    pub fn record(&mut self, node: NodePos) -> Peek<Option<StoredRecord>> {
        match self {
            Self::Disk(view) => view.record(node),
            Self::Mirror(view) => match view.state.tiles.record(node) {
                Peek::Ready(record) => Peek::Ready(record.map(StoredRecord::from)),
                Peek::Loading => Peek::Loading,
                Peek::Damaged(error) => Peek::Damaged(error),
            },
        }
    }
}

impl Drop for MirrorView<'_> {
    fn drop(&mut self) {
        if self.state.tiles.has_wants() {
            self.mirror.wake();
        }
    }
}

impl DiskView<'_> {
    /// Whether every commit has been taken from the log.
    pub fn is_log_empty(&self) -> bool {
        self.state.log.as_ref().is_none_or(|log| log.is_empty())
    }

    /// That of a record which [`nodes`](Self::nodes) or [`record`](Self::record) has just found.
    pub fn stamp(&mut self, node: NodePos) -> Stamp {
        match self.state.link(IndexPos::of(node)) {
            Ok(Link::Present(checksum)) if self.state.unsaved(node).is_none() => Stamp(checksum.0),
            _ => Stamp::NONE,
        }
    }

    fn extents(&self, level: Level) -> [(RecordSource, Extent); 3] {
        [
            (RecordSource::Waiting, self.state.waiting.extent(level)),
            (RecordSource::Writing, self.state.writing.extent(level)),
            (RecordSource::Saved, self.state.saved_extent(level)),
        ]
    }

    /// Appends the coordinates of the nodes from `min` up to `end` that have a record, in any order
    /// and perhaps more than once. One that the index has lost track of counts, so that
    /// [`record`](Self::record) is asked, and names the damage.
    ///
    /// Unless the answer is `Ready`, some may be missing. All index pages that are needed are asked
    /// for at once.
    pub fn nodes(
        &mut self,
        level: Level,
        min: IVec3,
        end: IVec3,
        found: &mut Vec<IVec3>,
    ) -> Peek<()> {
        let mut status = Peek::Ready(());
        for (source, extent) in self.extents(level) {
            let extent = extent.intersection(Extent::until(min, end));
            if !extent.is_empty() {
                for page in IndexPos::covering(level, extent) {
                    self.search(source, page, extent, found, &mut status);
                }
            }
        }
        status
    }

    /// Appends the nodes in `extent` under `page`. A page that is not in memory sets `status`.
    fn search(
        &mut self,
        source: RecordSource,
        page: IndexPos,
        extent: Extent,
        found: &mut Vec<IVec3>,
        status: &mut Peek<()>,
    ) {
        let slots = match source {
            RecordSource::Waiting => Ok(self.state.waiting.slots(page)),
            RecordSource::Writing => Ok(self.state.writing.slots(page)),
            RecordSource::Saved => self.state.page(page, |page| page.present() | page.lost()),
        };
        let Ok(slots) = slots else {
            let asked = self.request(page);
            if !matches!(status, Peek::Damaged(_)) {
                *status = asked;
            }
            return;
        };
        if slots == SlotSet::NONE {
            return;
        }
        for slot in (slots & SlotSet::within(page, extent)).iter() {
            let child = page.child(slot);
            match child.node() {
                Some(node) if matches!(self.state.unsaved(node), Some(None)) => {}
                Some(node) => found.push(node.coords()),
                None => self.search(source, child, extent, found, status),
            }
        }
    }

    /// A damaged record may be `Ready` until someone has tried to decode it.
    pub fn record(&mut self, node: NodePos) -> Peek<Option<StoredRecord>> {
        match self.state.record(node) {
            Ok(Ok(record)) => Peek::Ready(record),
            Ok(Err(damage)) => Peek::Damaged(damage.into()),
            Err(_) => self.request(IndexPos::of(node)),
        }
    }

    fn request<T>(&mut self, pos: IndexPos) -> Peek<T> {
        self.state
            .request_read(pos)
            .map_or_else(|error| Peek::Damaged(error.into()), |()| Peek::Loading)
    }
}

impl Drop for DiskView<'_> {
    fn drop(&mut self) {
        if !self.state.read_queue.is_empty() {
            self.work.notify_one();
        }
    }
}
