//! The frame thread's way to the records, which never waits.

use std::sync::{Arc, Condvar, MutexGuard};

use glam::IVec3;

use super::state::State;
use crate::{
    model::{EditId, Error, Level, NodePos, Record},
    save::format::{Extent, IndexPos, Slots},
};

/// An answer, if memory has it.
#[derive(Debug)]
pub(crate) enum Peek<T> {
    Ready(T),
    /// The I/O thread has been asked; ask again later.
    Loading,
    /// The disk cannot give it.
    Damaged(Error),
}

/// Where a record can be.
#[derive(Clone, Copy)]
enum Source {
    Waiting,
    Writing,
    Saved,
}

/// The records as of one commit. Other calls on the archive wait until it is dropped.
pub(crate) struct ArchiveView<'a> {
    pub(super) state: MutexGuard<'a, State>,
    pub(super) work: &'a Condvar,
}

impl ArchiveView<'_> {
    /// The last commit.
    pub fn version(&self) -> EditId {
        self.state.progress.committed.edits
    }

    /// If true, `level` has no record.
    pub fn is_blank(&self, level: Level) -> bool {
        self.extents(level).iter().all(|(_, extent)| extent.is_empty())
    }

    fn extents(&self, level: Level) -> [(Source, Extent); 3] {
        [
            (Source::Waiting, self.state.waiting.extent(level)),
            (Source::Writing, self.state.writing.extent(level)),
            (Source::Saved, self.state.saved_extent(level)),
        ]
    }

    /// Whether any node from `min` up to `end` has a record. One that the index has lost track of
    /// counts, so that [`record`](Self::record) is asked, and names the damage.
    pub fn any(&mut self, level: Level, min: IVec3, end: IVec3) -> Peek<bool> {
        let mut otherwise = Peek::Ready(false);
        for (source, extent) in self.extents(level) {
            let extent = extent.intersection(Extent::until(min, end));
            if !extent.is_empty()
                && IndexPos::covering(level, extent)
                    .any(|place| self.search(source, place, extent, &mut otherwise))
            {
                return Peek::Ready(true);
            }
        }
        otherwise
    }

    /// Whether there is a record under `place`. Where that is unknown, it sets `otherwise`.
    fn search(
        &mut self,
        source: Source,
        place: IndexPos,
        extent: Extent,
        otherwise: &mut Peek<bool>,
    ) -> bool {
        let slots = match source {
            Source::Waiting => Ok(self.state.waiting.slots(place)),
            Source::Writing => Ok(self.state.writing.slots(place)),
            Source::Saved => self.state.page(place, |page| page.present() | page.lost()),
        };
        let slots = slots.unwrap_or_else(|_| {
            *otherwise = self.ask(place);
            Slots::NONE
        });
        slots != Slots::NONE
            && (slots & Slots::within(place, extent)).iter().any(|slot| {
                let child = place.child(slot);
                match child.node() {
                    Some(node) => !matches!(self.state.unsaved(node), Some(None)),
                    None => self.search(source, child, extent, otherwise),
                }
            })
    }

    pub fn record(&mut self, node: NodePos) -> Peek<Option<Arc<Record>>> {
        match self.state.record(node) {
            Ok(Ok(record)) => Peek::Ready(record),
            Ok(Err(damage)) => Peek::Damaged(damage.into()),
            Err(_) => self.ask(IndexPos::of(node)),
        }
    }

    fn ask<T>(&mut self, place: IndexPos) -> Peek<T> {
        self.state.want(place).map_or_else(|error| Peek::Damaged(error.into()), |()| Peek::Loading)
    }
}

impl Drop for ArchiveView<'_> {
    fn drop(&mut self) {
        if !self.state.wanted.is_empty() {
            self.work.notify_one();
        }
    }
}
