//! Keeps shells around the viewers that are not drawn, and around each focus.
//!
//! A centre *claims* heights in columns. A shell is in range while the drawn viewer or any claim wants
//! it, so centres share whatever they have in common.

use std::{collections::VecDeque, ops::Range, time::Instant};

use glam::Vec3Swizzles;
use rustc_hash::FxHashMap;

use super::{Centre, CentreId, ColumnId, Rank, Streamer};
use crate::{
    model::{Level, Span},
    stages::Stage,
};

/// The cells of one stage and level that a centre claims.
type Claim = (Stage, Level, Span);

/// Adds or drops a claim, but for the columns that `kept` has with the same heights.
struct ClaimChange {
    claim: Claim,
    kept: Span,
    /// `None` drops it.
    add_for: Option<Centre>,
}

#[derive(Default)]
pub(super) struct Centres {
    placed: FxHashMap<CentreId, Vec<Claim>>,
    foci: FxHashMap<CentreId, Centre>,
    /// `None` removes a centre.
    moves: VecDeque<(CentreId, Option<Centre>)>,
    /// What is left of the move that is under way.
    changes: VecDeque<ClaimChange>,
}

impl Centres {
    /// Removals go last, so that a centre which replaces another finds its shells still there.
    /// Returns whether a focus has moved or gone.
    pub fn post(&mut self, moves: &mut Vec<(CentreId, Option<Centre>)>) -> bool {
        let mut has_focus_moved = false;
        moves.sort_by_key(|(_, centre)| centre.is_none());
        for (id, centre) in moves.drain(..) {
            let old_focus = match centre.filter(|centre| centre.is_drawn) {
                Some(focus) => self.foci.insert(id, focus),
                None => self.foci.remove(&id),
            };
            has_focus_moved |= old_focus.is_some();
            self.moves.push_back((id, centre));
        }
        has_focus_moved
    }

    /// What a focus claims depends on the drawn viewer's ranges.
    pub fn place_foci_again(&mut self) {
        self.moves.extend(self.foci.iter().map(|(&id, &focus)| (id, Some(focus))));
    }

    pub fn is_done(&self) -> bool {
        self.moves.is_empty() && self.changes.is_empty()
    }
}

/// Adds a claim, after those on all that it reads. A stage that is read twice has one claim for both.
fn claim_with_inputs(claims: &mut Vec<Claim>, stage: Stage, level: Level, cells: Span) {
    for &input in stage.rules().inputs() {
        claim_with_inputs(claims, input, level, stage.rules().input_cells(input, cells));
    }
    match claims.iter_mut().find(|claim| (claim.0, claim.1) == (stage, level)) {
        Some((.., span)) => *span = span.hull(cells),
        None => claims.push((stage, level, cells)),
    }
}

impl Streamer {
    /// Moves centres, a claim at a time, until none is left or `deadline` has passed.
    pub(super) fn move_centres(&mut self, deadline: Option<Instant>) {
        loop {
            if let Some(change) = self.centres.changes.pop_front() {
                match change.add_for {
                    Some(centre) => self.add_claim(&change, centre),
                    None => self.drop_claim(&change),
                }
                if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                    return;
                }
            } else if let Some((id, centre)) = self.centres.moves.pop_front() {
                let old = self.centres.placed.remove(&id).unwrap_or_default();
                let new = centre.map(|centre| self.claims(centre)).unwrap_or_default();
                self.centres
                    .changes
                    .extend(changes(&new, &old, centre).chain(changes(&old, &new, None)));
                self.centres.placed.extend(centre.map(|_| (id, new)));
            } else {
                return;
            }
        }
    }

    fn claims(&self, Centre { anchor, radius, is_drawn }: Centre) -> Vec<Claim> {
        let (mut claims, ranges) = (Vec::new(), self.ranges);
        let is_in_view = ranges.nodes(ranges.top).contains(anchor.ancestor(ranges.top).coords());
        if !is_drawn {
            let chunks = Span::around(anchor.coords(), radius);
            let stage = if ranges.light { Stage::Light } else { Stage::ChunkData };
            claim_with_inputs(&mut claims, stage, Level::FULL, chunks);
        } else if is_in_view && self.request.course.is_some() {
            let radius = (radius - ranges.radius_reduction).max(1);
            for level in ranges.top.and_finer().filter(|&level| level != ranges.top) {
                let nodes = Span::around(anchor.ancestor(level).coords(), radius).whole_families();
                if ranges.light && level == Level::FULL {
                    claim_with_inputs(&mut claims, Stage::Light, level, nodes);
                }
                claim_with_inputs(&mut claims, Stage::meshing(level), level, nodes);
            }
        }
        claims
    }

    fn add_claim(&mut self, change: &ClaimChange, centre: Centre) {
        for (id, heights) in change.columns() {
            let middle = centre.anchor.ancestor(id.pos.level).coords().xz();
            let first = id.pos.at << id.stage.rules().cell_shift();
            let distance = (first - middle).as_vec2().length();
            // A player's chunks are all as urgent as the drawn viewer's surroundings.
            let rank = Rank::nodes(if centre.is_drawn { distance } else { distance / 16.0 });
            let rank = rank.min(self.queue.ranking.near());
            let mut is_sooner = false;
            self.change_range(id, |column| {
                column.claims.push(heights);
                is_sooner = column.is_queued && column.claim_rank.is_none_or(|old| rank < old);
                column.claim_rank = Some(column.claim_rank.map_or(rank, |old| old.min(rank)));
            });
            if let Some(column) = self.shells.get(id).filter(|_| is_sooner) {
                self.queue.push(id, column);
            }
        }
    }

    fn drop_claim(&mut self, change: &ClaimChange) {
        for (id, heights) in change.columns() {
            self.change_range(id, |column| {
                let index = column.claims.iter().position(|own| *own == heights);
                column.claims.swap_remove(index.expect("the centre has claimed the column"));
                column.claim_rank.take_if(|_| column.claims.is_empty());
            });
        }
    }
}

/// A change for each of `claims` that is not among `others`.
fn changes(
    claims: &[Claim],
    others: &[Claim],
    add_for: Option<Centre>,
) -> impl Iterator<Item = ClaimChange> {
    claims.iter().filter(|claim| !others.contains(claim)).map(move |&claim| {
        let twin = others.iter().find(|other| (other.0, other.1) == (claim.0, claim.1));
        ClaimChange { claim, kept: twin.map(|twin| twin.2).unwrap_or_default(), add_for }
    })
}

impl ClaimChange {
    fn columns(&self) -> impl Iterator<Item = (ColumnId, Range<i32>)> {
        let (stage, level, cells) = self.claim;
        let columns =
            cells.columns(level).filter(move |it| self.kept.heights_at(it.at) != cells.heights());
        columns.map(move |pos| (ColumnId { stage, pos }, cells.heights()))
    }
}
