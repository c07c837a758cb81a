//! Knows what keeps the sky from each loaded column of chunks, at any height.
//!
//! Every chunk that is loaded or edited leaves its *cover* here, for as long as its column is in range. A chunk that
//! is neither gets a job of the `sky` stage, once some light cannot do without it.

use std::ops::Range;

use glam::IVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{ColumnId, Lane, Obstacle, Pass, Shell, Streamer, Target};
use crate::{
    light::{Cover, LightSummary, lit_from},
    model::{
        ColumnPos, Heights, Level, NODE_SIZE, NodePos, Record, WORLD_LIMIT, voxels::VoxelsRef,
    },
    save::Peek,
    stages::{Stage, chunk_bounds},
};

/// A search asks for this many covers at once.
const MOST_MISSING: usize = 16;

type Runs = SmallVec<[Range<i32>; 4]>;

#[derive(Default)]
struct SkyColumn {
    covers: Vec<(i32, Cover)>,
    /// The chunks that may have lamps, among those that have a cover.
    lamps: Heights,
    /// The chunks that are edited, and once the column is listed all others that are not plain sky or rock.
    uneven: Heights,
    /// Once it is listed: the height below which the other chunks cover everything.
    rock_until: Option<i32>,
}

impl SkyColumn {
    fn cover(&self, y: i32) -> Option<Cover> {
        self.covers.iter().find(|cover| cover.0 == y).map(|cover| cover.1)
    }

    /// What the light below may have taken a chunk's cover for.
    fn assumed_cover(&self, y: i32) -> Option<Cover> {
        let rock_until = self.rock_until?;
        match self.uneven.contains(y) {
            true => self.cover(y),
            false => Some(if y < rock_until { Cover::ALL } else { Cover::NONE }),
        }
    }

    /// The runs of uneven chunks from the height `from` up.
    fn uneven_from(&self, from: i32) -> Runs {
        let runs = self.uneven.runs().filter(|run| run.end > from);
        runs.map(|run| run.start.max(from)..run.end).collect()
    }
}

#[derive(Default)]
pub(super) struct Skies(FxHashMap<IVec2, SkyColumn>);

impl Skies {
    /// The chunks of a column that may have lamps, of those that are loaded and not plain.
    pub fn lamps(&self, pos: ColumnPos) -> Heights {
        self.0.get(&pos.at).map(|sky| sky.lamps.clone()).unwrap_or_default()
    }
}

impl Streamer {
    /// What covers a column of chunks, from the height `from` up.
    pub(super) fn cover_from(
        &mut self,
        pos: ColumnPos,
        from: i32,
        pass: &mut Pass<'_>,
    ) -> Result<Cover, Obstacle> {
        let (uneven, rock_until) = self.listed(pos, from, pass)?;
        let first_plain =
            uneven.first().filter(|run| run.start == from).map_or(from, |run| run.end);
        if first_plain < rock_until {
            return Ok(Cover::ALL);
        }
        let mut all = Cover::NONE;
        self.search(pos, uneven.into_iter().flatten(), pass, |_, cover| {
            all = all | cover;
            all == Cover::ALL
        })?;
        Ok(all)
    }

    /// The height from which nothing covers a column, or `from` if that is higher.
    pub(super) fn open_from(
        &mut self,
        pos: ColumnPos,
        from: i32,
        pass: &mut Pass<'_>,
    ) -> Result<i32, Obstacle> {
        let (uneven, rock_until) = self.listed(pos, from, pass)?;
        let mut open = from.max(rock_until);
        self.search(pos, uneven.into_iter().flatten().rev(), pass, |y, cover| {
            open = open.max(if cover == Cover::NONE { from } else { y + 1 });
            cover != Cover::NONE
        })?;
        // Land that is higher than the search goes still shades its neighbours.
        let known = self.skies.0[&pos.at].covers.iter().filter(|it| it.1 != Cover::NONE);
        Ok(known.map(|it| it.0 + 1).fold(open, i32::max))
    }

    /// Shows the cover at each of `heights` to `is_enough`, until that says so.
    fn search(
        &mut self,
        pos: ColumnPos,
        heights: impl Iterator<Item = i32>,
        pass: &mut Pass<'_>,
        mut is_enough: impl FnMut(i32, Cover) -> bool,
    ) -> Result<(), Obstacle> {
        let (mut outcome, mut missing) = (Ok(()), 0);
        for y in heights {
            match self.fetch_cover(pos.node(y), pass) {
                Ok(cover) if is_enough(y, cover) => break,
                Ok(_) => {}
                Err(obstacle) => {
                    (outcome, missing) = (outcome.and(Err(obstacle)), missing + 1);
                    if missing == MOST_MISSING || matches!(obstacle, Obstacle::Full) {
                        break;
                    }
                }
            }
        }
        outcome
    }

    /// A chunk's cover. If that is not known, it sees to it that a job finds it.
    fn fetch_cover(&mut self, chunk: NodePos, pass: &mut Pass<'_>) -> Result<Cover, Obstacle> {
        let (pos, y) = (ColumnPos::of(chunk), chunk.coords().y);
        if let Some(cover) = self.skies.0[&pos.at].cover(y) {
            return Ok(cover);
        }
        let is_loading = self.shells.contains(Target::chunk(chunk));
        let id = ColumnId { stage: if is_loading { Stage::ChunkData } else { Stage::Sky }, pos };
        if !self.shells.contains(id.target(y)) {
            self.change_range(id, |column| column.claims.push(y..y + 1));
        }
        self.visit(id, Some(y..y + 1), pass)?;
        match self.shells.shell(id.target(y)) {
            Some(&Shell::Pending(job, _)) => self.jobs.hurry(job, pass.class),
            Some(Shell::Failed) => self.note_cover(chunk, None),
            _ => {}
        }
        if let Some(block) = self.shells.get(id).and_then(|column| column.blank.uniform(y)) {
            let summary = LightSummary::of(VoxelsRef::filled(&block), &self.link.blocks());
            self.note_cover(chunk, Some(summary));
        }
        self.skies.0[&pos.at].cover(y).ok_or(Obstacle::Input(id))
    }

    /// A column's uneven chunks from the height `from` up, and where its rock ends.
    fn listed(
        &mut self,
        pos: ColumnPos,
        from: i32,
        pass: &mut Pass<'_>,
    ) -> Result<(Runs, i32), Obstacle> {
        if let Some(sky @ &SkyColumn { rock_until: Some(rock), .. }) = self.skies.0.get(&pos.at) {
            return Ok((sky.uneven_from(from), rock));
        }
        let id = ColumnId { stage: Stage::ChunkData, pos };
        self.start_inputs(id, 0..1, false, pass)?;
        let Some(bounds) = chunk_bounds(&self.shells, pos) else {
            return Err(self.wait_for_inputs(id, 0..1, pass.class));
        };
        let (archive, mut saved) = (pass.archive.as_mut().ok_or(Obstacle::Disk)?, Vec::new());
        let all = pos.span(-WORLD_LIMIT / NODE_SIZE..WORLD_LIMIT / NODE_SIZE + 1);
        // What damage hides covers nothing.
        if let Peek::Loading = archive.nodes(Level::FULL, all.min, all.max, &mut saved) {
            return Err(Obstacle::Disk);
        }
        let (generated, is_rock_below) = Cover::search(bounds, &self.link.blocks());
        let rock_until = if is_rock_below { generated.start } else { i32::MIN };
        let sky = self.skies.0.entry(pos.at).or_default();
        sky.uneven = &(&sky.uneven | &generated.into()) | &saved.iter().map(|at| at.y).collect();
        sky.rock_until = Some(rock_until);
        Ok((sky.uneven_from(from), rock_until))
    }

    /// Takes note of a chunk that has loaded, or with `None` has failed to and so covers nothing.
    pub(super) fn note_cover(&mut self, chunk: NodePos, summary: Option<LightSummary>) {
        let (sky, y) = (self.skies.0.entry(ColumnPos::of(chunk).at).or_default(), chunk.coords().y);
        let old = sky.assumed_cover(y).filter(|_| sky.uneven.contains(y));
        self.replace_cover(Lane::Commits, chunk, old, summary.unwrap_or_default());
    }

    /// Takes note of a chunk that an edit has changed, whether it is in range or not.
    pub(super) fn note_edited_cover(&mut self, lane: Lane, chunk: NodePos, record: &Record) {
        let (column, y) = (Target::chunk(chunk).column(), chunk.coords().y);
        if self.link.light && self.shells.get(column).is_some() {
            let summary = LightSummary::of(record.voxels.view(), &self.link.blocks());
            let sky = self.skies.0.entry(column.pos.at).or_default();
            let old = sky.assumed_cover(y);
            sky.uneven.insert(y);
            self.replace_cover(lane, chunk, old, summary);
        }
    }

    /// Forgets the cover of a chunk that had a failed edit in it.
    pub(super) fn forget_cover(&mut self, chunk: NodePos) {
        if let Some(sky) = self.skies.0.get_mut(&ColumnPos::of(chunk).at) {
            sky.covers.retain(|cover| cover.0 != chunk.coords().y);
            self.relight_below(Lane::Commits, chunk, Cover::ALL);
        }
    }

    fn replace_cover(&mut self, lane: Lane, chunk: NodePos, old: Option<Cover>, new: LightSummary) {
        let (pos, y) = (ColumnPos::of(chunk), chunk.coords().y);
        let sky = self.skies.0.get_mut(&pos.at).expect("the caller has made it");
        sky.covers.retain(|cover| cover.0 != y);
        sky.covers.push((y, new.cover));
        if new.has_lamps {
            sky.lamps.insert(y);
        } else if !sky.lamps.is_empty() {
            sky.lamps.remove(y);
        }
        // A job that is still looking for the cover may have read an older one.
        let id = ColumnId { stage: Stage::Sky, pos };
        if self.shells.contains(id.target(y)) {
            self.change_range(id, |column| column.claims.retain(|claim| claim.start != y));
        }
        if let Some(old) = old {
            self.relight_below(lane, chunk, old ^ new.cover);
        }
    }

    /// Outdates the light that follows from the `changed` columns of a chunk's cover.
    fn relight_below(&mut self, lane: Lane, chunk: NodePos, changed: Cover) {
        if changed == Cover::NONE {
            return;
        }
        let (pos, from) = (ColumnPos::of(chunk), chunk.coords().y);
        let sky = &self.skies.0[&pos.at];
        let mut below = Vec::from_iter(sky.covers.iter().filter(|it| it.0 < from));
        below.sort_unstable_by_key(|it| -it.0);
        let mut left = changed;
        let stops_it = below.into_iter().find(|it| {
            left = left & !it.1;
            left == Cover::NONE
        });
        let rock = sky.rock_until.map_or(i32::MIN, |until| until.min(from));
        let first_rock = sky.uneven.runs().find(|run| run.start < rock && rock <= run.end);
        let rock = first_rock.map_or(rock, |run| run.start).saturating_sub(1);
        let lowest = stops_it.map_or(rock, |it| it.0.max(rock)).saturating_sub(1);
        let [xs, zs] = changed.coords();
        for pos in lit_from(chunk, [xs, 0, zs]).columns(Level::FULL) {
            let id = ColumnId { stage: Stage::Light, pos };
            let range = self.shells.get(id).map(|column| column.range.clone()).unwrap_or_default();
            for y in range.iter().filter(|y| (lowest..from).contains(y)) {
                self.waves.add_next(lane, id.target(y));
            }
        }
    }

    /// Forgets a column whose chunks have all left range.
    pub(super) fn forget_sky(&mut self, pos: ColumnPos) {
        let id = ColumnId { stage: Stage::Sky, pos };
        if self.skies.0.remove(&pos.at).is_some() && self.shells.get(id).is_some() {
            self.change_range(id, |column| column.claims.clear());
        }
    }
}
