//! The chunk data of all viewers.
//!
//! A chunk has one shell, however many viewers want it. The drawn viewer's grid holds the shells in
//! its range and the [`Residents`] hold the rest; a shell changes hands when the grid moves.

use std::sync::Arc;

use farvox_jobs::SlotMap;
use glam::{IVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::{ChunkShell, Facts, Grid, Loaded, Residents, Seat, Span, Work};
use crate::{
    model::{BlockId, EditId, Event, Level, NodePos, Record},
    stages::{ChunkSlot, Slots},
};

/// The voxels of a loaded chunk that are not, or may not be, the generator's.
pub(crate) struct Edited {
    pub record: Arc<Record>,
    /// Every edit up to this one is in the record.
    pub version: EditId,
}

pub(crate) struct Chunks {
    pub grid: Grid<ChunkShell>,
    pub residents: Residents,
    slots: SlotMap<ChunkSlot>,
    edited: FxHashMap<IVec3, Edited>,
    pub edited_bytes: usize,
    /// Records to be freed off the frame thread.
    pub spent: Vec<Arc<Record>>,
    /// `None` unless the user has asked for them.
    pub events: Option<Vec<Event>>,
}

impl Chunks {
    pub fn new(size: IVec3, slots: &Slots) -> Self {
        Self {
            grid: Grid::new(size),
            residents: Residents::new(slots.surveys.clone()),
            slots: slots.chunks.clone(),
            edited: FxHashMap::default(),
            edited_bytes: 0,
            spent: Vec::new(),
            events: None,
        }
    }

    #[inline]
    pub fn get(&self, at: IVec3) -> Option<&ChunkShell> {
        self.grid.get(at).or_else(|| self.residents.shell(at))
    }

    #[inline]
    pub fn get_mut(&mut self, at: IVec3) -> Option<&mut ChunkShell> {
        self.grid.get_mut(at).or_else(|| self.residents.shell_mut(at))
    }

    pub fn edited(&self, at: IVec3) -> Option<&Edited> {
        self.edited.get(&at)
    }

    pub fn loaded(&self, at: IVec3) -> Option<Loaded<'_>> {
        let shell = self.get(at).filter(|shell| shell.work == Work::Done)?;
        Some(match shell.known {
            Facts { edited: true, .. } => Loaded::Edited(&self.edited(at)?.record),
            Facts { uniform: Some(block), .. } => Loaded::Uniform(block),
            _ => Loaded::Generated(self.slots.pin(shell.slot?)?),
        })
    }

    /// Ends the work of a chunk that is as the generator made it.
    #[inline]
    pub fn settle(&mut self, at: IVec3, uniform: Option<BlockId>) {
        let shell = self.get_mut(at).expect("a chunk that settles is in range");
        (shell.work, shell.known) = (Work::Done, Facts { uniform, edited: false });
        self.tell(Event::Loaded, at);
    }

    /// Gives a chunk these voxels, whether it is loaded or still being generated.
    pub fn install(&mut self, at: IVec3, record: Arc<Record>, version: EditId) {
        let was = self.replace(at, record, version);
        self.tell(if was == Work::Done { Event::Changed } else { Event::Loaded }, at);
    }

    /// Notes that the edit `version` leaves a loaded chunk as `record` has it.
    pub fn confirm(&mut self, at: IVec3, record: Arc<Record>, version: EditId) {
        self.replace(at, record, version);
    }

    fn replace(&mut self, at: IVec3, record: Arc<Record>, version: EditId) -> Work {
        let known = Facts { uniform: record.voxels.uniform(), edited: true };
        let shell = self.get_mut(at).expect("a chunk that is installed is in range");
        let old = std::mem::replace(shell, ChunkShell { work: Work::Done, slot: None, known });
        self.empty(at, old);
        self.edited_bytes += record.voxels.bytes();
        self.edited.insert(at, Edited { record, version });
        old.work
    }

    /// Forgets what a chunk holds, and has it loaded again.
    pub fn reload(&mut self, at: IVec3) {
        if let Some(shell) = self.get_mut(at).map(std::mem::take) {
            self.unload(at, shell);
            self.reopen(at);
        }
    }

    /// Notes that a chunk wants a job.
    pub fn reopen(&mut self, at: IVec3) {
        match self.grid.seat(at.xz()).filter(|_| self.grid.get(at).is_some()) {
            Some(seat) => self.grid.set_open(seat, true),
            None => self.residents.reopen(at),
        }
    }

    pub fn has_open(&self) -> bool {
        self.grid.has_open() || self.residents.has_open()
    }

    /// Moves one column of the drawn viewer's grid.
    pub fn move_column(&mut self, seat: Seat) {
        let old = self.grid.cells(seat);
        for at in self.grid.leaving(seat) {
            let shell = *self.grid.column(seat).get(at.y).expect("a shell that leaves is there");
            if let Some(resident) = self.residents.shell_mut(at) {
                *resident = shell;
                self.residents.reopen(at);
            } else {
                self.unload(at, shell);
            }
        }
        self.grid.move_column(seat);
        if !self.residents.is_empty() {
            for at in self.grid.cells(seat).cells().filter(|&at| !old.contains(at)) {
                if let (Some(shell), Some(resident)) =
                    (self.grid.get_mut(at), self.residents.shell_mut(at))
                {
                    *shell = std::mem::take(resident);
                }
            }
        }
    }

    /// Counts a viewer that is not drawn in to the chunks of `slab`, except those that it `had`.
    pub fn enter(&mut self, slab: Span, had: Span) {
        slab.outside(had).for_each(|at| self.residents.enter(at));
    }

    /// Counts one out of the chunks of `slab`, except those that it `keeps`.
    pub fn leave(&mut self, slab: Span, keeps: Span) {
        for at in slab.outside(keeps) {
            // A shell that is in the grid has left an empty one here.
            if let Some(shell) = self.residents.leave(at) {
                self.unload(at, shell);
            }
        }
    }

    #[inline]
    fn unload(&mut self, at: IVec3, shell: ChunkShell) {
        self.empty(at, shell);
        if shell.work == Work::Done {
            self.tell(Event::Unloaded, at);
        }
    }

    /// Removing a slot is what rejects the jobs that still name it.
    #[inline]
    fn empty(&mut self, at: IVec3, shell: ChunkShell) {
        if let Some(slot) = shell.slot {
            self.slots.remove(slot);
        }
        if shell.known.edited
            && let Some(Edited { record, .. }) = self.edited.remove(&at)
        {
            self.edited_bytes -= record.voxels.bytes();
            self.spent.push(record);
        }
    }

    #[inline]
    fn tell(&mut self, event: fn(NodePos) -> Event, at: IVec3) {
        if let Some(events) = &mut self.events {
            events.push(event(NodePos::new(Level::FULL, at)));
        }
    }
}
