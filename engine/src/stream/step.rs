//! One move of the anchor, cut into slices.

use farvox_jobs::SlotMap;

use crate::{
    cut::Cut,
    model::{Level, NodePos},
    shells::{Grid, Ranges, Seat, Shell, Shells},
};

/// A jump is cut so that a slice moves about this many columns, if the usual number would move more.
const JUMP_COLUMNS: usize = 48;

/// The columns that a step has yet to move.
#[derive(Default)]
pub(crate) struct Step {
    /// For each level, the columns of its surveys and of its nodes.
    levels: Vec<(Level, Vec<Seat>, Vec<Seat>)>,
    chunks: Vec<Seat>,
    slices: usize,
    done: usize,
    jump: bool,
}

impl Step {
    pub fn new(top: Level) -> Self {
        let levels = top.and_finer().map(|level| (level, Vec::new(), Vec::new())).collect();
        Self { levels, ..Self::default() }
    }

    pub fn is_done(&self) -> bool {
        self.done == self.slices
    }

    /// Begins a step, in place of what is left of the last.
    pub fn begin(&mut self, shells: &mut Shells, ranges: Ranges, slices: usize, jump: bool) {
        shells.chunks.grid.aim(ranges.chunks(), &mut self.chunks);
        let mut columns = self.chunks.len();
        for (level, surveys, nodes) in &mut self.levels {
            shells.surveys[*level].aim(ranges.surveys(*level), surveys);
            shells.nodes[*level].aim(ranges.nodes(*level), nodes);
            columns += nodes.len();
        }
        self.slices = if jump { slices.max(columns / JUMP_COLUMNS) } else { slices };
        (self.done, self.jump) = (0, jump);
    }

    /// Moves an equal share of the columns of every stage. A jump moves the whole top level first,
    /// so that the horizon does not wait for the rest.
    pub fn slice(&mut self, shells: &mut Shells, cut: &mut Cut) {
        let share = |seats: &[Seat], slices: usize| {
            let [from, to] =
                [self.done, self.done + 1].map(|done| seats.len() * done.min(slices) / slices);
            from..to
        };
        let Shells { surveys, chunks, nodes, slots } = shells;
        for &seat in &self.chunks[share(&self.chunks, self.slices)] {
            chunks.move_column(seat);
        }
        for (n, &(level, ref survey_seats, ref node_seats)) in self.levels.iter().rev().enumerate()
        {
            let slices = if self.jump && n == 0 { 1 } else { self.slices };
            move_columns(
                &mut surveys[level],
                &survey_seats[share(survey_seats, slices)],
                &slots.surveys,
            );
            for &seat in &node_seats[share(node_seats, slices)] {
                for at in nodes[level].leaving(seat) {
                    cut.remove(nodes, NodePos::new(level, at));
                }
                move_columns(&mut nodes[level], &[seat], &slots.nodes);
            }
        }
        self.done += 1;
    }
}

/// Removing a slot is what rejects the jobs that still name it.
fn move_columns<T, X: Copy + Default>(
    grid: &mut Grid<Shell<T, X>>,
    seats: &[Seat],
    slots: &SlotMap<T>,
) {
    for &seat in seats {
        let column = grid.column(seat);
        for slot in grid.leaving(seat).filter_map(|at| column.get(at.y)?.slot) {
            slots.remove(slot);
        }
        grid.move_column(seat);
    }
}
