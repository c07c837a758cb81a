//! Which voxels of an octant follow their children, and which stay as generated.
//!
//! A generator's levels are not exact downsamples of each other. So its voxels stand wherever nothing has
//! changed, and where something has, the whole run of voxels that the eye sees there is made anew.

use super::{
    HALF, RING, Rect,
    bits::flood,
    child::{Child, Classes, Set, Sources},
    comparison::{Clearable, Comparison, OctantBits, WHOLE_COLUMN, children},
    octant::Around,
};
use crate::model::{Simd, simd::one_turn_at_a_time};

pub(super) struct Trust<'a> {
    pub own: &'a Comparison,
    /// The voxels that a change has reached. Those that are touched are made anew, and the others if they
    /// are seen or are of the wrong class.
    pub reached: OctantBits,
    /// Those, and the few under them that may have come to show.
    pub candidates: OctantBits,
    /// The columns that have candidates.
    pub columns: Rect,
}

impl<'a> Trust<'a> {
    /// `None` if all of `columns` stays as generated.
    pub fn new(around: &Around<'a>, columns: Rect, sources: Sources<'_>) -> Option<Self> {
        let stack = around.stack(1, 1);
        let edited = stack.map(|child| child.is_edited().then(|| child.comparison(sources)));
        let is_cut = edited.iter().flatten().any(|it| it.is_cut);
        if !is_cut && !edited.iter().flatten().any(|it| it.is_touched) {
            return None;
        }
        let mut dug = edited.map(|it| it.map_or_else(OctantBits::default, |it| it.dug));
        if is_cut {
            add_leftovers(around, columns, sources, &mut dug, |it| &it.wood, |it| &it.wood);
            add_leftovers(around, columns, sources, &mut dug, |it| &it.liquid, |it| &it.liquid);
        }
        let has_seeds =
            |n: usize| edited[n].is_some_and(|it| it.is_touched) || dug[n] != OctantBits::default();
        let seeded = [0, 1, 2].map(has_seeds);
        if seeded == [false; 3] {
            return None;
        }
        let own = stack[1].comparison(sources);
        let (reached, candidates) = Default::default();
        let mut trust = Self { own, reached, candidates, columns };
        // With no seeds of its own, a neighbour can only stand in for itself as empty.
        let [below, above] =
            [0, 2].map(|n| seeded[n].then(|| (stack[n].comparison(sources), &dug[n])));
        Simd::detect().run(
            #[inline(always)]
            || trust.spread(below, &dug[1], above),
        );
        (!trust.columns.is_empty()).then_some(trust)
    }

    #[inline(always)]
    fn spread(&mut self, below: Option<Seeds<'_>>, dug: &OctantBits, above: Option<Seeds<'_>>) {
        static NOTHING: OctantBits = [[0; HALF]; HALF];
        fn masks(seeds: Option<Seeds<'_>>) -> [&OctantBits; 4] {
            seeds.map_or([&NOTHING; 4], |(it, dug)| [&it.touched, dug, &it.rock, &it.clear])
        }
        let [below, own, above] = [below, Some((self.own, dug)), above].map(masks);
        let [xs, zs] = self.columns.ranges();
        let wanted: [u32; HALF] =
            std::array::from_fn(|z| u32::from(zs.contains(&z)) * WHOLE_COLUMN);
        for x in xs {
            one_turn_at_a_time();
            for z in 0..HALF {
                let join = |low: [&OctantBits; 4], high: [&OctantBits; 4], n: usize| {
                    low[n][x][z] | high[n][x][z] << HALF
                };
                let lower = [0, 1, 2, 3].map(|n| join(below, own, n));
                let upper = [0, 1, 2, 3].map(|n| join(own, above, n));
                let up = reach(lower, |bits, by| bits << by) >> HALF;
                let down = reach(upper, |bits, by| bits >> by);
                let [_, _, rock, clear] = upper;
                let first = down >> 1;
                let second = (first & rock) >> 1 & rock | (first & clear) >> 1 & clear;
                let third = (second & rock) >> 1 & rock;
                self.reached[x][z] = (up | down) & wanted[z];
                self.candidates[x][z] = (up | down | first | second | third) & wanted[z];
            }
        }
        self.columns = Rect::around(&self.candidates);
    }
}

/// An octant, and its voxels that count as dug.
type Seeds<'a> = (&'a Comparison, &'a OctantBits);

/// A change reaches through what is neither solid rock nor clear. Digging also reaches through what is
/// clear, to whatever the generator has left floating there.
#[inline(always)]
fn reach([touched, dug, rock, clear]: [u32; 4], shift: impl Fn(u32, u32) -> u32 + Copy) -> u32 {
    flood(touched, !(rock | clear), shift) | flood(dug, !rock, shift)
}

/// Counts as `dug` the generated wood or liquid in each column that has no such child left, if there are
/// cut columns on all sides of it. It may itself be one.
fn add_leftovers(
    around: &Around<'_>,
    columns: Rect,
    sources: Sources<'_>,
    dug: &mut [OctantBits; 3],
    clearable: impl Fn(&Comparison) -> &Clearable,
    class: impl Fn(&Classes) -> &Set,
) {
    // Row `x + HALF` has the bit `z + HALF`.
    let mut cut = [0_u64; 3 * HALF];
    for cell in Around::stacks_under(columns).cells() {
        let [x, z] = cell.to_array().map(|n| n as usize);
        for child in around.stack(x, z).into_iter().filter(|child| child.is_edited()) {
            let rows = cut[x * HALF..].iter_mut().zip(clearable(child.comparison(sources)).cut);
            rows.for_each(|(row, bits)| *row |= u64::from(bits) << (z * HALF));
        }
    }
    let ([xs, zs], stack) = (columns.ranges(), around.stack(1, 1));
    let before = |bits: u64| (0..=RING).fold(0, |all, by| all | bits << by);
    let after = |bits: u64| (0..=RING).fold(0, |all, by| all | bits >> by);
    for x in xs {
        let rows = |first: usize| cut[first..=first + RING].iter().fold(0, |all, row| all | row);
        let (low, high) = (rows(x + HALF - RING), rows(x + HALF));
        let beside = |bits| before(bits) | after(bits);
        let enclosed =
            (beside(low) & beside(high) & before(low | high) & after(low | high)) >> HALF;
        for z in zs.clone().filter(|z| enclosed >> z & 1 == 1) {
            let is_bare = |child: &&Child| {
                children(class(&child.contents(sources).classes).plane(), x, z) == [0; 4]
            };
            if stack.iter().all(is_bare) {
                for (dug, child) in dug.iter_mut().zip(stack) {
                    dug[x][z] |= clearable(child.comparison(sources)).generated[x][z];
                }
            }
        }
    }
}
