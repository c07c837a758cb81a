//! Dispatches chunk data, for the drawn viewer and for the others.

use farvox_jobs::Priority;
use glam::{IVec2, IVec3};

use super::{Dispatch, Flow, Halt, Lead, Starter, saved::gives_up};
use crate::{
    model::{Level, NodePos},
    save::Peek,
    shells::{Shells, Work},
    stages::{Stage, chunk_data},
    stream::Target,
};

impl Dispatch<'_> {
    pub(super) fn chunks(&mut self, at: IVec2) -> Flow<bool> {
        let eager = self.ranges.family(Level::FULL).padded();
        self.column(|shells| &mut shells.chunks.grid, (Level::FULL, at), eager, Self::chunk)
    }

    /// Gives each region with residents that want a job one turn.
    pub fn residents(&mut self) -> Flow {
        (self.priority, self.untouched) = (Priority::Low, false);
        for _ in 0..self.shells.chunks.residents.open_count() {
            if self.clock.tick(1).is_up() {
                return Err(Halt::Full);
            }
            if let Some(cell) = self.shells.chunks.residents.next_open() {
                let mut wanted = Vec::new();
                self.swap_wanted(cell, &mut wanted);
                let flow = self.region(cell, &mut wanted);
                self.swap_wanted(cell, &mut wanted);
                flow?;
            }
        }
        Ok(())
    }

    fn swap_wanted(&mut self, cell: NodePos, wanted: &mut Vec<IVec3>) {
        let region = self.shells.chunks.residents.region_mut(cell).expect("the region is open");
        std::mem::swap(&mut region.wanted, wanted);
    }

    /// Takes from `wanted` the chunks that are dealt with.
    fn region(&mut self, cell: NodePos, wanted: &mut Vec<IVec3>) -> Flow {
        let mut survey = None;
        for index in (0..wanted.len()).rev() {
            let (at, chunks) = (wanted[index], &self.shells.chunks);
            let is_wanted = chunks.get(at).is_some_and(|shell| shell.work == Work::Wanted);
            if is_wanted && chunks.grid.get(at).is_none() {
                if survey.is_none() {
                    survey = self.start_survey(cell, |shells| {
                        Some(&mut shells.chunks.residents.region_mut(cell)?.shell)
                    })?;
                }
                let node = NodePos::new(Level::FULL, at);
                match self.lead_from(survey, node) {
                    Lead::Absent | Lead::Queued(..) => return Ok(()),
                    _ if self.clock.tick(1).is_up() => return Err(Halt::Full),
                    lead if !self.chunk(node, lead)? => continue,
                    _ => {}
                }
            }
            wanted.swap_remove(index);
        }
        Ok(())
    }

    fn chunk(&mut self, node: NodePos, lead: Lead) -> Flow<bool> {
        let (Shells { chunks, slots, .. }, at) = (&mut *self.shells, node.coords());
        let lead = match if self.untouched { Peek::Ready(None) } else { self.saved.record(node) } {
            Peek::Loading => return Ok(false),
            Peek::Ready(None) => lead,
            Peek::Ready(Some(record)) => {
                chunks.install(at, record, self.saved.version());
                return Ok(true);
            }
            Peek::Damaged(error) => {
                if !gives_up(error, self.faults) {
                    return Ok(false);
                }
                Lead::Failed
            }
        };
        if let Lead::Known(_, bounds) = lead
            && let Some(block) = chunk_data::uniform(bounds, node)
        {
            chunks.settle(at, Some(block));
            return Ok(true);
        }
        let shell = chunks.get_mut(at).expect("a chunk that is visited is in range");
        if let Some((region, after)) = lead.input() {
            let target = Target { stage: Stage::ChunkData, cell: node };
            let mut starter =
                Starter::new(self.flights, self.pipeline, self.priority, after.as_slice());
            starter.start(shell, &slots.chunks, target, |launch, slot| {
                chunk_data::submit(launch, slot, node, region)
            })?;
            self.clock.tick(3);
        } else {
            shell.work = Work::Failed;
        }
        Ok(true)
    }
}
