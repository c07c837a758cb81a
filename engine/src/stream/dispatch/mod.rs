//! Gives jobs to the shells that want them, most urgent first.
//!
//! A shell that lies outside its column's bounds, with no edit near it, is settled on the spot, with
//! no job and no slot. One whose records are still on their way from the disk is passed over.

mod chunks;
mod nodes;
mod saved;
mod starter;
mod surveys;

pub(crate) use saved::Saved;

use farvox_jobs::Priority;
use glam::{IVec2, IVec3, Vec3Swizzles};
use starter::Starter;
use surveys::Lead;

use super::Flights;
use crate::{
    clock::Clock,
    cut::Cut,
    fault::Faults,
    model::{Level, NodePos},
    shells::{Grid, Ranges, Shell, Shells, Span, Work},
    stages::Pipeline,
};

/// Why a pass ended early.
pub(crate) enum Halt {
    /// There is no more time or room in this update.
    Full,
    PoolClosed,
}

pub(crate) type Flow<T = ()> = Result<T, Halt>;

pub(crate) struct Dispatch<'a> {
    pub shells: &'a mut Shells,
    pub cut: &'a mut Cut,
    pub flights: &'a mut Flights,
    pub faults: &'a mut Faults,
    pub pipeline: &'a Pipeline,
    pub saved: Saved<'a>,
    pub ranges: Ranges,
    pub clock: &'a mut Clock,
    pub priority: Priority,
    /// No record lies in or beside the column that is being visited.
    pub untouched: bool,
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
        // Most steps touch only the finest levels, and nothing here opens a column.
        let Shells { surveys, chunks, nodes, .. } = &*self.shells;
        let is_open = |&level: &Level| match level {
            Level::FULL => nodes[level].has_open() || chunks.grid.has_open(),
            _ => nodes[level].has_open() || surveys[level].has_open(),
        };
        let open = top.and_finer().rev().filter(is_open);
        let open = Vec::from_iter(open.map(|level| (level, self.ranges.centre(level).xz())));
        for (index, &offset) in offsets.iter().enumerate().skip(*cursor) {
            let near = offset.length_squared() * 4 <= radius * radius;
            self.priority = if near { Priority::Low } else { Priority::Lowest };
            let mut closed = true;
            for &(level, centre) in &open {
                let at = centre + offset;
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
        self.untouched = self.saved.is_untouched(level, cells.padded());
        for y in visited.min.y..visited.max.y {
            if grid(self.shells).column(seat).get(y).is_some_and(|shell| shell.work == Work::Wanted)
            {
                let settled = visit(self, NodePos::new(level, cells.min.with_y(y)), lead)?;
                self.clock.tick(1);
                closed &= settled;
            }
        }
        grid(self.shells).set_open(seat, !closed);
        Ok(closed)
    }
}
