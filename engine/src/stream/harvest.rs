//! Takes the results of finished jobs.

use farvox_jobs::Outcome;
use glam::Vec3Swizzles;

use super::{Flights, Heard, News, Target};
use crate::{
    Fault,
    clock::Clock,
    cut::{Cut, Room},
    fault::Faults,
    model::{Level, NodePos},
    shells::{FlightId, Grid, Ranges, Shell, Shells, Span, Work},
    stages::{Output, REGION_SHIFT, Stage},
};

pub(crate) struct Harvest<'a> {
    pub shells: &'a mut Shells,
    pub cut: &'a mut Cut,
    pub faults: &'a mut Faults,
    pub ranges: Ranges,
    pub clock: &'a mut Clock,
    /// A step is under way that may free room in the mesh budget.
    pub stepping: bool,
    pub yielded: Yield,
}

/// What a harvest means for the rest of the update.
#[derive(Clone, Copy, Default)]
pub(crate) struct Yield {
    /// Some shell wants a job again.
    pub reopened: bool,
    /// Some mesh does not fit the mesh budget.
    pub crowded: bool,
}

impl Harvest<'_> {
    pub fn run(mut self, flights: &mut Flights) -> Yield {
        flights.poll(self.clock.started(), |id, target, news| {
            let later = match news {
                News::Ended(end) => self.land(id, target, end),
                News::Stalled { first } => {
                    self.stall(target, first);
                    return Heard::Next;
                }
            };
            match later {
                Some(output) => Heard::Later(output),
                None if self.clock.tick(4).is_up() => Heard::Stop,
                None => Heard::Next,
            }
        });
        self.yielded
    }

    /// Returns the output if there is no room for it yet.
    fn land(
        &mut self,
        id: FlightId,
        target: Target,
        end: Result<Output, Outcome>,
    ) -> Option<Output> {
        let Target { stage, cell } = target;
        let work = match &end {
            Ok(Output::Deferred) => Work::Wanted,
            Ok(_) => Work::Done,
            Err(Outcome::Panicked(message)) => {
                self.faults.push(Fault::Panicked {
                    stage,
                    node: target.node(),
                    message: message.to_string(),
                });
                Work::Failed
            }
            Err(_) => Work::Wanted,
        };
        let Shells { surveys, chunks, nodes, .. } = &mut *self.shells;
        let reopened = &mut self.yielded.reopened;
        match (stage, end) {
            (Stage::LodHeightmap, _) if cell.level() > self.ranges.top => {}
            (Stage::Region | Stage::LodHeightmap, _) => {
                advance(&mut surveys[cell.level()], cell, id, work, reopened);
                if let Some(region) = chunks.residents.region_mut(cell)
                    && region.shell.work == Work::Queued(id)
                {
                    region.shell.work = work;
                }
            }
            (Stage::ChunkData, end) => {
                let at = cell.coords();
                match (chunks.get_mut(at).filter(|shell| shell.work == Work::Queued(id)), end) {
                    (None, _) => {}
                    (_, Ok(Output::Chunk(uniform))) => chunks.settle(at, uniform),
                    (Some(shell), _) => {
                        shell.work = work;
                        chunks.reopen(at);
                        *reopened = true;
                    }
                }
            }
            (_, end) if nodes.get(cell).is_none_or(|shell| shell.work != Work::Queued(id)) => {
                self.cut.meshes.discard(end.ok().and_then(Output::into_mesh));
            }
            (_, Ok(Output::Node(content))) => match self.cut.meshes.room_for(content.bytes()) {
                Room::Now => self.cut.settle(nodes, cell, Some(content.into_inner())),
                Room::Full
                    if self.ranges.squeeze == self.ranges.most_squeeze() && !self.stepping =>
                {
                    self.cut.settle(nodes, cell, None);
                }
                room => {
                    self.yielded.crowded |= room == Room::Full && !self.stepping;
                    return Some(Output::Node(content));
                }
            },
            _ if work == Work::Failed => self.cut.settle(nodes, cell, None),
            _ => advance(&mut nodes[cell.level()], cell, id, work, reopened),
        }
        None
    }

    /// Covers the top-level nodes that wait for a stalled job with stand-ins, until it ends.
    fn stall(&mut self, target: Target, first: bool) {
        let node = target.node();
        if first {
            self.faults.push(Fault::Stalled { stage: target.stage, node });
        }
        if node.level() != self.ranges.top {
            return;
        }
        let all = self.ranges.nodes(node.level());
        let columns = |min: glam::IVec3, max: glam::IVec3| Span {
            min: min.with_y(all.min.y),
            max: max.with_y(all.max.y),
        };
        let at = node.coords();
        let waiting = match target.stage {
            Stage::Region => columns(at - 1, at + (1 << REGION_SHIFT) + 1),
            Stage::LodHeightmap => columns(at, at + 1),
            Stage::ChunkData => Span::around(at, 1),
            Stage::ChunkMesh | Stage::LodMesh => Span::around(at, 0),
        };
        for cell in waiting.cells() {
            self.cut.stand_in(&mut self.shells.nodes, NodePos::new(node.level(), cell));
        }
    }
}

impl Target {
    /// The node that the job is for; for a survey, the first that it covers at height 0.
    pub fn node(self) -> NodePos {
        match self.stage {
            Stage::Region => NodePos::new(Level::FULL, self.cell.coords() << REGION_SHIFT),
            _ => self.cell,
        }
    }
}

/// Sets the work of the shell that flight `id` was started for, unless that shell has left range.
fn advance<T, X: Copy + Default>(
    grid: &mut Grid<Shell<T, X>>,
    cell: NodePos,
    id: FlightId,
    work: Work,
    reopened: &mut bool,
) {
    if let Some(shell) = grid.get_mut(cell.coords()).filter(|shell| shell.work == Work::Queued(id))
    {
        shell.work = work;
        if let Some(seat) = grid.seat(cell.coords().xz()).filter(|_| work == Work::Wanted) {
            grid.set_open(seat, true);
            *reopened = true;
        }
    }
}
