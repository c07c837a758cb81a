//! Which voxels of an octant follow their children, and which stay as generated.
//!
//! A generator's levels are not exact downsamples of each other. So its voxels stand wherever nothing has
//! changed, and where something has, the whole run of voxels that the eye sees there is made anew.

use super::{
    HALF, Rect,
    bits::flood,
    child::Sources,
    comparison::{Comparison, OctantBits, WHOLE_COLUMN},
    leftovers,
    octant::Around,
};
use crate::model::simd::one_turn_at_a_time;

pub(super) struct Trust<'a> {
    pub own: &'a Comparison,
    /// The voxels that a change has reached. Those that are touched are made anew, and the others if they
    /// are seen, are wood or are of the wrong class.
    pub reached: OctantBits,
    /// Those, and the few under them that may have come to show.
    pub candidates: OctantBits,
    /// The columns that have candidates.
    pub columns: Rect,
}

/// The voxels of an octant that a change starts from or passes through.
#[derive(Clone, Copy)]
struct Masks<'a> {
    touched: &'a OctantBits,
    dug: &'a OctantBits,
    leftovers: &'a OctantBits,
    rock: &'a OctantBits,
    clear: &'a OctantBits,
}

static NOTHING: OctantBits = [[0; HALF]; HALF];

impl<'a> Trust<'a> {
    /// `None` if all of `columns` stays as generated.
    #[inline(always)]
    pub fn new(around: &Around<'a>, columns: Rect, sources: Sources<'_>) -> Option<Self> {
        let stack = around.stack(1, 1);
        let edited = stack.map(|child| child.is_edited().then(|| child.comparison(sources)));
        let is_all_touched = edited[1].is_some_and(|it| it.is_all_touched);
        let leftovers =
            if is_all_touched { None } else { leftovers::find(around, columns, sources) };
        if leftovers.is_none() && !edited.iter().flatten().any(|it| it.is_touched) {
            return None;
        }
        let masks = [0, 1, 2].map(|n| {
            let matters =
                n == 1 || leftovers.is_some() || edited[n].is_some_and(|it| it.is_touched);
            let leftovers = leftovers.as_ref().map_or(&NOTHING, |all| &all[n]);
            match matters.then(|| stack[n].comparison(sources)) {
                Some(Comparison { touched, dug, rock, clear, .. }) => {
                    Masks { touched, dug, leftovers, rock, clear }
                }
                None => Masks {
                    touched: &NOTHING,
                    dug: &NOTHING,
                    leftovers,
                    rock: &NOTHING,
                    clear: &NOTHING,
                },
            }
        });
        let own = stack[1].comparison(sources);
        let mut trust = Self { own, reached: NOTHING, candidates: NOTHING, columns };
        trust.spread(masks);
        (!trust.columns.is_empty()).then_some(trust)
    }

    #[inline(always)]
    fn spread(&mut self, [below, own, above]: [Masks<'_>; 3]) {
        let ([xs, zs], mut wanted) = (self.columns.ranges(), [0; HALF]);
        wanted[zs].fill(WHOLE_COLUMN);
        if self.own.is_all_touched {
            self.reached[xs.clone()].fill(wanted);
            return self.candidates[xs].fill(wanted);
        }
        for x in xs {
            one_turn_at_a_time();
            for z in 0..HALF {
                let (up, _) = reach(below, own, x, z, |bits, by| bits << (2 * by));
                let (down, [rock, clear]) = reach(own, above, x, z, |bits, by| bits >> (2 * by));
                let first = down >> 2;
                let second = (first & rock) >> 2 & rock | (first & clear) >> 2 & clear;
                let third = (second & rock) >> 2 & rock;
                self.reached[x][z] = (up >> 32 | down) as u32 & wanted[z];
                self.candidates[x][z] =
                    (up >> 32 | down | first | second | third) as u32 & wanted[z];
            }
        }
        self.columns = Rect::around(&self.candidates);
    }
}

/// What changes reach in a column of two octants, and what is rock and what is clear there.
///
/// A change reaches through what is neither. Digging also reaches through what is clear, to whatever the
/// generator has left floating there.
#[inline(always)]
fn reach(
    low: Masks<'_>,
    high: Masks<'_>,
    x: usize,
    z: usize,
    shift: impl Fn(u64, u32) -> u64 + Copy,
) -> (u64, [u64; 2]) {
    let join =
        |low: &OctantBits, high: &OctantBits| u64::from(low[x][z]) | u64::from(high[x][z]) << 32;
    let (rock, clear) = (join(low.rock, high.rock), join(low.clear, high.clear));
    let dug = join(low.dug, high.dug) | join(low.leftovers, high.leftovers);
    let reached =
        flood(join(low.touched, high.touched), !(rock | clear), shift) | flood(dug, !rock, shift);
    (reached, [rock, clear])
}
