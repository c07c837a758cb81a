//! The chunks that viewers other than the drawn one keep loaded, and the regions under them.

use std::collections::{VecDeque, hash_map::Entry};

use farvox_jobs::SlotMap;
use glam::IVec3;
use rustc_hash::FxHashMap;

use super::{ChunkShell, SurveyShell, Work, survey_of};
use crate::{
    model::{Level, NodePos},
    stages::SurveySlot,
};

#[derive(Default)]
struct Resident {
    viewers: u32,
    shell: ChunkShell,
}

#[derive(Default)]
pub(crate) struct Region {
    pub shell: SurveyShell,
    /// Its chunks that may want a job.
    pub wanted: Vec<IVec3>,
    residents: u32,
    /// Whether it is in the queue of open regions.
    open: bool,
}

pub(crate) struct Residents {
    chunks: FxHashMap<IVec3, Resident>,
    regions: FxHashMap<NodePos, Region>,
    open: VecDeque<NodePos>,
    surveys: SlotMap<SurveySlot>,
}

fn region_of(chunk: IVec3) -> NodePos {
    survey_of(NodePos::new(Level::FULL, chunk))
}

impl Residents {
    pub fn new(surveys: SlotMap<SurveySlot>) -> Self {
        let (chunks, regions, open) = Default::default();
        Self { chunks, regions, open, surveys }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    #[inline]
    pub fn shell(&self, at: IVec3) -> Option<&ChunkShell> {
        self.chunks.get(&at).map(|resident| &resident.shell)
    }

    #[inline]
    pub fn shell_mut(&mut self, at: IVec3) -> Option<&mut ChunkShell> {
        if self.is_empty() {
            return None;
        }
        self.chunks.get_mut(&at).map(|resident| &mut resident.shell)
    }

    pub fn region_mut(&mut self, cell: NodePos) -> Option<&mut Region> {
        self.regions.get_mut(&cell)
    }

    /// Counts one more viewer of a chunk.
    pub fn enter(&mut self, at: IVec3) {
        let resident = self.chunks.entry(at).or_default();
        resident.viewers += 1;
        if resident.viewers == 1 {
            self.regions.entry(region_of(at)).or_default().residents += 1;
            self.reopen(at);
        }
    }

    /// Counts one viewer fewer, and gives up the chunk's shell if that was the last.
    pub fn leave(&mut self, at: IVec3) -> Option<ChunkShell> {
        let Entry::Occupied(mut resident) = self.chunks.entry(at) else { return None };
        resident.get_mut().viewers -= 1;
        if resident.get().viewers > 0 {
            return None;
        }
        let shell = resident.remove().shell;
        if let Entry::Occupied(mut region) = self.regions.entry(region_of(at)) {
            region.get_mut().residents -= 1;
            if region.get().residents == 0
                && let Some(slot) = region.remove().shell.slot
            {
                self.surveys.remove(slot);
            }
        }
        if self.chunks.len() < self.chunks.capacity() / 8 {
            self.chunks.shrink_to(self.chunks.len() * 2);
        }
        Some(shell)
    }

    /// Queues a chunk for dispatch, if it wants a job.
    pub fn reopen(&mut self, at: IVec3) {
        if self.shell(at).is_some_and(|shell| shell.work == Work::Wanted) {
            let cell = region_of(at);
            let region = self.regions.get_mut(&cell).expect("a resident has a region");
            region.wanted.push(at);
            if !std::mem::replace(&mut region.open, true) {
                self.open.push_back(cell);
            }
        }
    }

    pub fn has_open(&self) -> bool {
        !self.open.is_empty()
    }

    /// How many regions have chunks that may want a job.
    pub fn open_count(&self) -> usize {
        self.open.len()
    }

    /// The next of those regions. They take turns, so that none waits behind a slow one.
    pub fn next_open(&mut self) -> Option<NodePos> {
        let cell = self.open.pop_front()?;
        let region = self.regions.get_mut(&cell)?;
        region.open = !region.wanted.is_empty();
        if !region.open {
            region.wanted = Vec::new();
            return None;
        }
        self.open.push_back(cell);
        Some(cell)
    }
}
