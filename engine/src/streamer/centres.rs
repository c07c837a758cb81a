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

#[derive(Default)]
pub(super) struct Centres {
    placed: FxHashMap<CentreId, Vec<Claim>>,
    foci: FxHashMap<CentreId, Centre>,
    /// `None` removes a centre.
    moves: VecDeque<(CentreId, Option<Centre>)>,
}

impl Centres {
    /// Removals go last, so that a centre which replaces another finds its shells still there.
    pub fn post(&mut self, moves: &mut Vec<(CentreId, Option<Centre>)>) {
        moves.sort_by_key(|(_, centre)| centre.is_none());
        for (id, centre) in moves.drain(..) {
            match centre.filter(|centre| centre.is_drawn) {
                Some(focus) => self.foci.insert(id, focus),
                None => self.foci.remove(&id),
            };
            self.moves.push_back((id, centre));
        }
    }

    /// What a focus claims depends on the drawn viewer's ranges.
    pub fn place_foci_again(&mut self) {
        self.moves.extend(self.foci.iter().map(|(&id, &focus)| (id, Some(focus))));
    }

    pub fn is_done(&self) -> bool {
        self.moves.is_empty()
    }
}

/// Adds a claim, after those on all that it reads.
fn claim_with_inputs(claims: &mut Vec<Claim>, stage: Stage, level: Level, cells: Span) {
    for &input in stage.rules().inputs() {
        claim_with_inputs(claims, input, level, stage.rules().input_cells(input, cells));
    }
    claims.push((stage, level, cells));
}

impl Streamer {
    /// Moves centres until none is left or `deadline` has passed; at least one, if there is any.
    pub(super) fn move_centres(&mut self, deadline: Option<Instant>) {
        while let Some((id, centre)) = self.centres.moves.pop_front() {
            let old = self.centres.placed.remove(&id).unwrap_or_default();
            let new = centre.map(|centre| self.claims(centre)).unwrap_or_default();
            if let Some(centre) = centre {
                new.iter().for_each(|&claim| self.add_claim(claim, &old, centre));
            }
            old.iter().for_each(|&claim| self.drop_claim(claim, &new));
            self.centres.placed.extend(centre.map(|_| (id, new)));
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                break;
            }
        }
    }

    fn claims(&self, Centre { anchor, radius, is_drawn }: Centre) -> Vec<Claim> {
        let (mut claims, ranges) = (Vec::new(), self.ranges);
        let is_in_view = ranges.nodes(ranges.top).contains(anchor.ancestor(ranges.top).coords());
        if !is_drawn {
            let chunks = Span::around(anchor.coords(), radius);
            claim_with_inputs(&mut claims, Stage::ChunkData, Level::FULL, chunks);
        } else if is_in_view && self.request.course.is_some() {
            let radius = (radius - ranges.radius_reduction).max(1);
            for level in ranges.top.and_finer().filter(|&level| level != ranges.top) {
                let nodes = Span::around(anchor.ancestor(level).coords(), radius).whole_families();
                claim_with_inputs(&mut claims, Stage::meshing(level), level, nodes);
            }
        }
        claims
    }

    fn add_claim(&mut self, claim: Claim, old: &[Claim], centre: Centre) {
        for (id, heights) in difference(claim, old) {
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

    fn drop_claim(&mut self, claim: Claim, new: &[Claim]) {
        for (id, heights) in difference(claim, new) {
            self.change_range(id, |column| {
                let index = column.claims.iter().position(|own| *own == heights);
                column.claims.swap_remove(index.expect("the centre has claimed the column"));
                column.claim_rank.take_if(|_| column.claims.is_empty());
            });
        }
    }
}

/// The columns of `claim` and their heights, but for those that `others` claim just the same.
fn difference(
    (stage, level, cells): Claim,
    others: &[Claim],
) -> impl Iterator<Item = (ColumnId, Range<i32>)> + use<> {
    let twin = others.iter().find(|other| (other.0, other.1) == (stage, level));
    let same = twin.map(|twin| twin.2).unwrap_or_default();
    let columns = cells.columns(level).filter(move |it| same.heights_at(it.at) != cells.heights());
    columns.map(move |pos| (ColumnId { stage, pos }, cells.heights()))
}
