//! Gives jobs to the shells that want them, most urgent first.
//!
//! A shell outside its column's bounds, with no record near it, needs no job: it is done on the spot,
//! along with the rest of its run of sky or rock. Inputs are submitted just before their dependents.

use std::{ops::Range, time::Instant};

use farvox_jobs::profile;
use glam::IVec3;
use smallvec::SmallVec;

use super::{Class, ColumnId, Fault, PendingId, Shell, Streamer, Target};
use crate::{
    model::{Error, Heights, NodePos, SaveErrorKind, Span},
    save::{ArchiveView, Peek},
    stages::{CellStack, Input, Inputs, Records, Stage},
};

/// Streaming keeps this many jobs of each class in the pool for each worker: enough that none runs dry
/// between two runs of the streamer, and few enough that the order stays that of the latest course.
const WINDOW: usize = 96;
/// The most pending jobs, for each worker and in all. Previews may add theirs.
const MOST_PER_WORKER: usize = 1024;
const MOST: usize = 8192;
const MOST_PREVIEWS: usize = 256;
/// One pass ends once this many columns have been found to wait for the disk.
const MOST_PARKED: usize = 16;
/// The same for a server, whose answers take far longer than a disk's.
const MOST_PARKED_REMOTE: usize = 128;
/// Columns between two readings of the time.
const QUANTUM: usize = 8;

/// The pending jobs that a job has to wait for.
type Edges = SmallVec<[PendingId; Inputs::MOST]>;

/// Why a shell cannot have its job yet.
#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    /// A job of this column has to end first.
    Input(ColumnId),
    /// An input has not entered range yet.
    Step,
    Disk,
    /// There is no room for more jobs.
    Full,
}

/// What one pass works with.
pub(super) struct Pass<'a> {
    /// `None` while the archive has commits that the streamer has not taken in. Everything that needs
    /// it then waits, so no node is ever made from a newer world than its neighbours.
    pub archive: Option<ArchiveView<'a>>,
    pub class: Class,
}

impl Streamer {
    fn job_limit(&self) -> usize {
        (self.link.spawner.workers() * MOST_PER_WORKER).min(MOST)
    }

    /// Submits jobs until there is no room, nothing is left, or `deadline` has passed. It returns
    /// true in that last case.
    pub(super) fn dispatch(&mut self, pass: &mut Pass<'_>, deadline: Option<Instant>) -> bool {
        let _zone = profile::zone("dispatch");
        // Nothing refills the pool between the updates that run an inline streamer.
        let window = if self.link.inline { MOST } else { WINDOW * self.link.spawner.workers() };
        let (mut visited, mut parked) = (0, 0);
        let most_parked = if self.is_replica { MOST_PARKED_REMOTE } else { MOST_PARKED };
        while pass.archive.is_some() && parked < most_parked {
            visited += 1;
            if visited % QUANTUM == 0 && deadline.is_some_and(|it| Instant::now() >= it) {
                return true;
            }
            let has_room = |class| self.jobs.running(class) < window;
            let Some((class, id)) = self.queue.pop(has_room) else { break };
            if self.is_replica && self.gives_way_to_horizon(id) {
                self.queue.park(id);
                break;
            }
            pass.class = class;
            match self.visit(id, None, pass) {
                Ok(()) => self.shells.get_mut(id).into_iter().for_each(|it| it.is_queued = false),
                Err(Obstacle::Input(input)) => {
                    self.shells.get_mut(input).expect("an input is in range").waiters.push(id);
                }
                Err(obstacle @ (Obstacle::Step | Obstacle::Disk)) => {
                    self.queue.park(id);
                    parked += usize::from(matches!(obstacle, Obstacle::Disk));
                }
                Err(Obstacle::Full) => {
                    self.queue.push(id, self.shells.get(id).expect("the column was just there"));
                    break;
                }
            }
        }
        false
    }

    /// Raises the jobs that were far when they were submitted and are near now.
    pub(super) fn promote_near_jobs(&mut self) {
        let ranking = self.queue.ranking;
        let is_near = |&(id, target): &(PendingId, Target)| {
            ranking.urgency(target.column()).is_some_and(|rank| rank <= ranking.near())
                && self.shells.awaits(target, id)
        };
        for (id, target) in Vec::from_iter(self.jobs.of_class(Class::Far).filter(is_near)) {
            self.jobs.hurry(id, Class::Near);
            self.hurry_inputs(target.column(), target.y()..target.y() + 1, Class::Near);
        }
    }

    /// Raises the pending jobs that some cells read, and gives the column of one of them.
    pub(super) fn hurry_inputs(
        &mut self,
        id: ColumnId,
        run: Range<i32>,
        class: Class,
    ) -> Option<ColumnId> {
        let mut found = None;
        for (input, heights) in input_columns(id, run, self.link.light) {
            for (y, shell) in self.shells.get(input).into_iter().flat_map(|column| &column.shells) {
                if let (&Shell::Pending(job, _), true) = (shell, heights.contains(y)) {
                    self.jobs.hurry(job, class);
                    found = Some(input);
                }
            }
        }
        found
    }

    /// Raises the pending jobs that some cells read, of which there is at least one.
    pub(super) fn wait_for_inputs(
        &mut self,
        id: ColumnId,
        run: Range<i32>,
        class: Class,
    ) -> Obstacle {
        Obstacle::Input(
            self.hurry_inputs(id, run, class).expect("a stage waits only for a pending input"),
        )
    }

    /// Gives a job to each shell of a column that wants one, or `only` to those among some heights.
    pub(super) fn visit(
        &mut self,
        id: ColumnId,
        only: Option<Range<i32>>,
        pass: &mut Pass<'_>,
    ) -> Result<(), Obstacle> {
        let Some(column) = self.shells.get(id) else { return Ok(()) };
        let is_whole = only.is_none();
        let wanted = only.map_or_else(|| column.wanted.clone(), |it| &column.wanted & &it.into());
        wanted.runs().try_for_each(|run| {
            self.start_inputs(id, run.clone(), is_whole, pass)?;
            match id.stage {
                Stage::Light => self.start_light(id, run, pass),
                _ => self.start_run(id, run, pass),
            }
        })
    }

    /// Sees to it that every input of some cells is done or pending.
    pub(super) fn start_inputs(
        &mut self,
        id: ColumnId,
        run: Range<i32>,
        is_whole: bool,
        pass: &mut Pass<'_>,
    ) -> Result<(), Obstacle> {
        // It goes on past an obstacle, so that all the surveys and reads are asked for at once.
        let mut outcome = Ok(());
        for (input, heights) in input_columns(id, run, self.link.light) {
            let column = self.shells.get(input).filter(|it| it.range.covers(heights.clone()));
            if column.ok_or(Obstacle::Step)?.wanted.meets(heights.clone()) {
                let visited = self.visit(input, (!is_whole).then(|| heights.clone()), pass);
                if matches!(visited, Err(Obstacle::Full)) {
                    return visited;
                } else if self.shells.get(input).is_some_and(|it| it.wanted.meets(heights)) {
                    outcome = outcome.and(visited);
                }
            }
        }
        outcome
    }

    fn start_run(
        &mut self,
        id: ColumnId,
        run: Range<i32>,
        pass: &mut Pass<'_>,
    ) -> Result<(), Obstacle> {
        self.await_hidden_land(id, pass)?;
        let cells = CellStack { column: id.pos, heights: run.clone() };
        let Some(blank) = id.stage.rules().blank(cells, &self.shells, &self.link.blocks()) else {
            return Err(self.wait_for_inputs(id, run, pass.class));
        };
        let (saved, touched) = saved_near(id, run.clone(), pass)?;
        let blank = blank.only(&(&Heights::from(run.clone()) - &touched));
        self.finish_blank(id, &blank);
        let mut outcome = Ok(());
        for y in (&Heights::from(run) - &blank.heights()).iter() {
            match self.start_cell(id.target(y), Inputs::default(), &saved, pass) {
                Err(Obstacle::Disk) => outcome = Err(Obstacle::Disk),
                started => started?,
            }
        }
        outcome
    }

    /// `saved` has every node with a record that the cell may read.
    pub(super) fn start_cell(
        &mut self,
        target: Target,
        mut inputs: Inputs,
        saved: &[IVec3],
        pass: &mut Pass<'_>,
    ) -> Result<(), Obstacle> {
        let (rules, mut after) = (target.stage.rules(), Edges::new());
        let is_sound = self.gather_records(target, saved, pass, &mut inputs)?;
        let is_replaced = rules.records() == Records::Replace && !inputs.records.is_empty();
        if !(is_sound && (is_replaced || self.gather_inputs(target, &mut inputs, &mut after))) {
            self.finish(target, None);
        } else if let Some(product) = rules.shortcut(&inputs, &self.link.blocks()) {
            self.finish(target, Some(product));
        } else {
            let previews = if pass.class == Class::Preview { MOST_PREVIEWS } else { 0 };
            let is_full = self.jobs.len() >= self.job_limit() + previews;
            if is_full || self.link.is_backed_up(target, pass.class) {
                return Err(Obstacle::Full);
            }
            let shared = (&self.link, &self.shells.slots);
            let submitted = self.jobs.submit(shared, (target, pass.class), inputs, &after);
            let (job, slot) = submitted.ok_or(Obstacle::Full)?;
            self.start(target, job, slot);
        }
        Ok(())
    }

    /// Returns false if a record is lost for good.
    fn gather_records(
        &mut self,
        target: Target,
        saved: &[IVec3],
        pass: &mut Pass<'_>,
        inputs: &mut Inputs,
    ) -> Result<bool, Obstacle> {
        let reach = record_reach(target.stage.rules().records());
        let mut outcome = Ok(true);
        for &at in saved.iter().filter(|at| (at.y - target.y()).abs() <= reach) {
            let node = NodePos::new(target.cell.level(), at);
            match pass.archive.as_mut().ok_or(Obstacle::Disk)?.record(node) {
                Peek::Ready(record) => inputs.records.extend(record.map(|record| (node, record))),
                Peek::Loading => outcome = Err(Obstacle::Disk),
                Peek::Damaged(error) => {
                    // After a passing error the shell goes on wanting, and the archive reads again.
                    let passes =
                        matches!(&error, Error::Save(it) if it.kind() == SaveErrorKind::Io);
                    self.outbox.faults.push(Fault::Error(error));
                    return if passes { Err(Obstacle::Disk) } else { Ok(false) };
                }
            }
        }
        outcome
    }

    /// Returns false if an input has failed.
    fn gather_inputs(&self, target: Target, inputs: &mut Inputs, after: &mut Edges) -> bool {
        let own = target.y()..target.y() + 1;
        for (id, heights) in input_columns(target.column(), own, self.link.light) {
            let column = self.shells.get(id).expect("the inputs are in range");
            for y in heights {
                inputs.push(match column.shell(y) {
                    None => Input::Uniform(column.blank.uniform(y).expect("no input is wanted")),
                    Some(Shell::Failed) => return false,
                    Some(&Shell::Pending(job, slot)) => {
                        after.push(job);
                        Input::Slot(slot)
                    }
                    Some(Shell::Done { data, slot, .. }) => match (data.uniform, *slot) {
                        (Some(block), _) => Input::Uniform(block),
                        (None, Some(slot)) => Input::Slot(slot),
                        (None, None) => Input::Value(data.value.clone()),
                    },
                });
            }
        }
        true
    }
}

/// The columns that some cells read, and the heights in each. With `light`, a chunk's mesh also waits for that.
fn input_columns(
    id: ColumnId,
    run: Range<i32>,
    light: bool,
) -> impl Iterator<Item = (ColumnId, Range<i32>)> {
    let (rules, cells) = (id.stage.rules(), id.pos.span(run));
    let waits_for_light = light && id.stage == Stage::ChunkMesh;
    let stages = if waits_for_light { &[Stage::ChunkData, Stage::Light] } else { rules.inputs() };
    stages.iter().flat_map(move |&stage| {
        let span = if stage == Stage::Light { cells } else { rules.input_cells(stage, cells) };
        span.columns(id.pos.level).map(move |pos| (ColumnId { stage, pos }, span.heights()))
    })
}

/// How many nodes away a stage reads records.
fn record_reach(records: Records) -> i32 {
    i32::from(records == Records::Overlay)
}

/// The nodes with records that some cells read, and the heights of the cells that read any.
fn saved_near(
    id: ColumnId,
    run: Range<i32>,
    pass: &mut Pass<'_>,
) -> Result<(Vec<IVec3>, Heights), Obstacle> {
    let (records, level, mut saved) = (id.stage.rules().records(), id.pos.level, Vec::new());
    if records == Records::Ignored {
        return Ok(Default::default());
    }
    let (archive, reach) = (pass.archive.as_mut().ok_or(Obstacle::Disk)?, record_reach(records));
    let Span { min, max } = id.pos.span(run);
    let span = Span { min: min - reach, max: max + reach };
    if !archive.is_blank(level) {
        match archive.nodes(level, span.min, span.max, &mut saved) {
            Peek::Ready(()) => {}
            Peek::Loading => return Err(Obstacle::Disk),
            // Asking for each record finds out which of them the damage hides.
            Peek::Damaged(_) => saved.extend(span.nodes(level).map(NodePos::coords)),
        }
    }
    saved.sort_unstable_by_key(|at| [at.y, at.x, at.z]);
    saved.dedup();
    let touched = Heights::from_iter(saved.chunk_by(|a, b| a.y == b.y).map(|layer| layer[0].y));
    Ok((saved, touched.grown(reach)))
}
