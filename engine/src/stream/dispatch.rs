//! Gives jobs to the shells that want them, most urgent first.
//!
//! A shell that lies outside its column's bounds is settled on the spot, with no job and no slot.

use farvox_jobs::{Handle, Priority, SlotMap, SpawnError};
use glam::{IVec2, IVec3, Vec3Swizzles};

use super::{
    FlightId, Flights, Grid, Ranges, Shell, Shells, Span, SurveySlot, Target, Work, survey_of,
};
use crate::{
    Bounds, Level, NodePos, Stage,
    clock::Clock,
    cut::{Content, Cut},
    stages::{
        Launch, Pipeline, Submitted, chunk_data, chunk_mesh, lod_heightmap, lod_mesh, region,
    },
};

/// Why a pass ended early.
pub(crate) enum Halt {
    /// There is no more time or room in this update.
    Full,
    PoolClosed,
}

type Flow<T = ()> = Result<T, Halt>;

/// What a column's survey says so far.
#[derive(Clone, Copy)]
enum Lead {
    /// Its shell has not entered range yet.
    Absent,
    Queued(Handle<SurveySlot>, FlightId),
    Known(Handle<SurveySlot>, Bounds),
    Failed,
}

pub(crate) struct Dispatch<'a> {
    pub shells: &'a mut Shells,
    pub cut: &'a mut Cut,
    pub flights: &'a mut Flights,
    pub pipeline: &'a Pipeline,
    pub ranges: Ranges,
    pub clock: &'a mut Clock,
    pub priority: Priority,
}

impl Dispatch<'_> {
    /// `cursor` counts the leading `offsets` at which nothing is left to do below the top level.
    pub fn run(&mut self, offsets: &[IVec2], cursor: &mut usize) -> Flow {
        let Ranges { top, radius, .. } = self.ranges;
        self.priority = Priority::Low;
        if self.shells.nodes[top].has_open() {
            for &offset in offsets {
                self.nodes(top, self.ranges.centre(top).xz() + offset)?;
            }
        }
        for (index, &offset) in offsets.iter().enumerate().skip(*cursor) {
            let near = offset.length_squared() * 4 <= radius * radius;
            self.priority = if near { Priority::Low } else { Priority::Lowest };
            let mut closed = true;
            for level in top.and_finer().rev() {
                let at = self.ranges.centre(level).xz() + offset;
                closed &= level == top || self.nodes(level, at)?;
                if level == Level::FULL {
                    closed &= self.chunks(at)?;
                } else if self.shells.surveys[level].open_seat(at).is_some() {
                    self.survey(NodePos::new(level, IVec3::new(at.x, 0, at.y)))?;
                }
            }
            *cursor += usize::from(closed && index == *cursor);
        }
        if self.shells.surveys[Level::FULL].has_open() {
            for cell in self.ranges.surveys(Level::FULL).cells() {
                self.survey(NodePos::new(Level::FULL, cell))?;
            }
        }
        Ok(())
    }

    /// Starts the survey in `cell` if it is wanted, and returns its shell.
    fn survey(&mut self, cell: NodePos) -> Flow<Option<Shell<SurveySlot>>> {
        let level = cell.level();
        let Shells { surveys, slots, .. } = &mut *self.shells;
        let Some(shell) = surveys.get_mut(cell) else { return Ok(None) };
        if shell.work == Work::Wanted {
            let (stage, submit) = match level {
                Level::FULL => (Stage::Region, region::submit as fn(Launch<'_>, _, _) -> _),
                _ => (Stage::LodHeightmap, lod_heightmap::submit as _),
            };
            let mut starter = Starter::new(self.flights, self.pipeline, self.priority, &[]);
            starter.start(shell, &slots.surveys, Target { stage, cell }, |launch, slot| {
                submit(launch, slot, cell)
            })?;
            self.clock.tick(1);
        }
        let shell = *shell;
        if let Some(seat) = surveys[level].open_seat(cell.coords().xz()) {
            surveys[level].set_open(seat, false);
        }
        Ok(Some(shell))
    }

    fn lead(&mut self, node: NodePos) -> Flow<Lead> {
        Ok(match self.survey(survey_of(node))? {
            Some(Shell { work: Work::Queued(flight), slot: Some(slot), .. }) => {
                Lead::Queued(slot, flight)
            }
            Some(Shell { work: Work::Done, slot: Some(slot), .. }) => {
                let pinned = self.shells.slots.surveys.pin(slot).expect("a shell's slot is live");
                Lead::Known(
                    slot,
                    pinned.get().expect("a survey that is done is there").bounds(node),
                )
            }
            Some(Shell { work: Work::Failed, .. }) => Lead::Failed,
            _ => Lead::Absent,
        })
    }

    /// Runs `visit` on the wanting shells of an open column, and closes it if none is left wanting.
    ///
    /// Until the column's survey is known, only the shells within `eager` are visited: their jobs
    /// wait behind the survey's on the pool, which spares the viewer a round trip through an update.
    fn column<T, X: Copy + Default>(
        &mut self,
        grid: impl Fn(&mut Shells) -> &mut Grid<Shell<T, X>>,
        (level, at): (Level, IVec2),
        eager: Span,
        mut visit: impl FnMut(&mut Self, NodePos, Lead) -> Flow<bool>,
    ) -> Flow<bool> {
        let Some(seat) = grid(self.shells).open_seat(at) else { return Ok(true) };
        if self.clock.is_up() {
            return Err(Halt::Full);
        }
        let cells = grid(self.shells).cells(seat);
        let lead = self.lead(NodePos::new(level, cells.min))?;
        let (mut closed, visited) = match lead {
            Lead::Absent => return Ok(false),
            Lead::Queued(..) if !eager.contains(cells.min.with_y(eager.min.y)) => return Ok(false),
            Lead::Queued(..) => (false, cells.intersection(eager)),
            Lead::Known(..) | Lead::Failed => (true, cells),
        };
        for y in visited.min.y..visited.max.y {
            if grid(self.shells).column(seat).get(y).is_some_and(|shell| shell.work == Work::Wanted)
            {
                let settled = visit(self, NodePos::new(level, cells.min.with_y(y)), lead)?;
                self.clock.tick(settled.into());
                closed &= settled;
            }
        }
        grid(self.shells).set_open(seat, !closed);
        Ok(closed)
    }

    fn chunks(&mut self, at: IVec2) -> Flow<bool> {
        let family = self.ranges.family(Level::FULL);
        let eager = Span { min: family.min - 1, max: family.max + 1 };
        self.column(|shells| &mut shells.chunks, (Level::FULL, at), eager, Self::chunk)
    }

    fn chunk(&mut self, node: NodePos, lead: Lead) -> Flow<bool> {
        let Shells { chunks, slots, .. } = &mut *self.shells;
        let shell = chunks.get_mut(node.coords()).expect("the column holds the chunk");
        if let Lead::Known(_, bounds) = lead
            && let Some(block) = chunk_data::uniform(bounds, node)
        {
            (shell.work, shell.known) = (Work::Done, Some(block));
        } else if let Some((region, after)) = lead.input() {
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

    fn nodes(&mut self, level: Level, at: IVec2) -> Flow<bool> {
        if self.shells.nodes[level].open_seat(at).is_none() {
            return Ok(true);
        }
        let eager = self.ranges.family(level);
        if level != Level::FULL {
            return self.column(|shells| &mut shells.nodes[level], (level, at), eager, Self::lod);
        }
        for offset in (0..9).map(|n| IVec2::new(n / 3, n % 3) - 1) {
            self.chunks(at + offset)?;
        }
        self.column(
            |shells| &mut shells.nodes[level],
            (level, at),
            eager,
            |this, node, _| this.chunk_mesh(node),
        )
    }

    fn lod(&mut self, node: NodePos, lead: Lead) -> Flow<bool> {
        if let Lead::Known(_, bounds) = lead
            && let Some(content) = lod_mesh::trivial(bounds, node, self.pipeline.blocks())
        {
            self.settle(node, Some(content));
        } else if let Some((heightmap, after)) = lead.input() {
            self.start_mesh(Stage::LodMesh, node, after.as_slice(), |launch, slot| {
                lod_mesh::submit(launch, slot, node, heightmap)
            })?;
        } else {
            self.settle(node, None);
        }
        Ok(true)
    }

    fn chunk_mesh(&mut self, node: NodePos) -> Flow<bool> {
        let chunks = &self.shells.chunks;
        let uniform = |offset| chunks.get(node.coords() + offset)?.known;
        if let Some(content) = chunk_mesh::trivial(uniform, self.pipeline.blocks()) {
            self.settle(node, Some(content));
            return Ok(true);
        }
        let mut inputs = chunk_mesh::Inputs::default();
        let mut after = Vec::new();
        for n in 0..9 {
            let column = chunks.column_at(node.coords().xz() + IVec2::new(n / 3, n % 3) - 1);
            for row in 0..3 {
                let Some(chunk) = column.get(node.coords().y + row - 1) else { return Ok(false) };
                match chunk.work {
                    Work::Wanted => return Ok(false),
                    Work::Queued(flight) => after.push(flight),
                    Work::Done => {}
                    Work::Failed => {
                        self.settle(node, None);
                        return Ok(true);
                    }
                }
                inputs.set((n * 3 + row) as usize, chunk.known, chunk.slot);
            }
        }
        self.start_mesh(Stage::ChunkMesh, node, &after, |launch, slot| {
            chunk_mesh::submit(launch, slot, inputs)
        })?;
        Ok(true)
    }

    fn start_mesh(
        &mut self,
        stage: Stage,
        node: NodePos,
        after: &[FlightId],
        submit: impl FnOnce(Launch<'_>, Handle<super::NodeSlot>) -> Submitted,
    ) -> Flow {
        if self.pipeline.is_backed_up() {
            return Err(Halt::Full);
        }
        let Shells { nodes, slots, .. } = &mut *self.shells;
        let shell = nodes.get_mut(node).expect("the column holds the node");
        let mut starter = Starter::new(self.flights, self.pipeline, self.priority, after);
        self.clock.tick(7);
        starter.start(shell, &slots.nodes, Target { stage, cell: node }, submit)
    }

    fn settle(&mut self, node: NodePos, content: Option<Content>) {
        self.cut.settle(&mut self.shells.nodes, node, content);
    }
}

impl Lead {
    /// The survey's slot, and its job if that has not landed.
    fn input(self) -> Option<(Handle<SurveySlot>, Option<FlightId>)> {
        match self {
            Self::Queued(slot, flight) => Some((slot, Some(flight))),
            Self::Known(slot, _) => Some((slot, None)),
            Self::Absent | Self::Failed => None,
        }
    }
}

/// Turns a wanting shell into a queued one.
struct Starter<'a> {
    flights: &'a mut Flights,
    pipeline: &'a Pipeline,
    priority: Priority,
    after: &'a [FlightId],
}

impl<'a> Starter<'a> {
    fn new(
        flights: &'a mut Flights,
        pipeline: &'a Pipeline,
        priority: Priority,
        after: &'a [FlightId],
    ) -> Self {
        Self { flights, pipeline, priority, after }
    }

    fn start<T: Default, X>(
        &mut self,
        shell: &mut Shell<T, X>,
        slots: &SlotMap<T>,
        target: Target,
        submit: impl FnOnce(Launch<'_>, Handle<T>) -> Submitted,
    ) -> Flow {
        if self.flights.is_full() {
            return Err(Halt::Full);
        }
        let slot = match shell.slot {
            Some(slot) => slot,
            None => *shell.slot.insert(slots.insert(T::default()).map_err(|_| Halt::Full)?),
        };
        for &input in self.after {
            self.flights.hurry(input, self.priority);
        }
        let inputs = self.after.iter().map(|&input| self.flights.job(input));
        let job = submit(self.pipeline.launch(target.stage, self.priority, inputs), slot);
        let job = job.map_err(|error| match error {
            SpawnError::Closed => Halt::PoolClosed,
            _ => Halt::Full,
        })?;
        shell.work = Work::Queued(self.flights.start(job, target, self.priority));
        Ok(())
    }
}
