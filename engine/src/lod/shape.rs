//! Which coarse voxels are solid.
//!
//! A voxel that is half full is. One that holds less is either the skin of something large, and is rounded
//! away, or part of something thin, and is kept.

use bytemuck::Zeroable;

use super::{
    RING,
    bits::{EVEN, count, four},
    cover::{AXES, FACE, half},
    window::{FLOOR, Grid, Shares, Voxel, WIDE, Window},
};
use crate::model::{Fraction, WHOLE, simd::one_turn_at_a_time, voxels::planes::ones};

/// The voxels that are decided: the octant's, and three more below and above.
const DECIDED: u64 = EVEN >> (FLOOR + 4) << (FLOOR - 6);

/// The [volume](Window::volume) of a full voxel. It is a little under half, so that one block dug out of
/// level ground changes nothing.
const HALF_FULL: u8 = 4 * WHOLE - 3;

/// What a thing in the open must hide. Half a voxel that straddles a border leaves a quarter on one side,
/// less some rounding.
const IN_THE_OPEN: u8 = FACE / 16 * 3;
/// What a thing beside a full voxel must hide: a closed sheet does so in one of any two voxels.
const SHEET: u8 = FACE / 2;
/// What a thing on the ground must hide from the side. The ground's own skin hides up to half.
const ON_THE_GROUND: u8 = FACE / 16 * 11;

#[derive(Zeroable)]
pub(super) struct Shape {
    /// At least half full.
    pub full: Grid,
    /// At least a quarter full.
    heavy: Grid,
    /// The voxels with a solid child, and those with eight.
    pub any: Grid,
    pub all: Grid,
    /// The voxels that may be the skin of a neighbour.
    leaning: Grid,
    /// Not full, but kept for what they hide. This and `full` are known beside the wanted columns too.
    pub thin: Grid,
    /// Kept because they join others.
    pub links: Grid,
}

/// Which of a voxel's neighbours are in a set: for x, y and z, the lower one and the upper one.
type Sides = [[bool; 2]; 3];

#[inline(always)]
fn sides(grid: &Grid, Voxel { x, z, bit }: Voxel) -> Sides {
    let (has, own) = (|word: u64| word >> bit & 1 == 1, grid[x][z]);
    [
        [has(grid[x - 1][z]), has(grid[x + 1][z])],
        [has(own << 2), has(own >> 2)],
        [has(grid[x][z - 1]), has(grid[x][z + 1])],
    ]
}

/// The voxels that have one of `grid` beside them.
#[inline(always)]
fn beside(grid: &Grid, x: usize, z: usize) -> u64 {
    grid[x - 1][z] | grid[x + 1][z] | grid[x][z - 1] | grid[x][z + 1]
}

/// The children that do not lie against a full neighbour along `axis`, or all if both are full.
#[inline(always)]
fn clear_of(full: [bool; 2], axis: usize) -> u8 {
    match full {
        [true, false] => half(axis, 1),
        [false, true] => half(axis, 0),
        _ => u8::MAX,
    }
}

/// Whether foliage hides more than half of a face. Crowns would otherwise grow from level to level.
#[inline(always)]
fn is_dense(window: &Window<'_>, voxel: Voxel, shares: Shares) -> bool {
    let wins_a_tie = window.solid_children(voxel) >> (2 * window.decider) & 3 != 0;
    shares.greatest_cover() > SHEET || wins_a_tie && shares.cover(1, [false; 2]) == SHEET
}

/// Whether the children of `voxel` do at least half of shutting the way to a neighbour that is not full.
#[inline(always)]
fn shuts_a_side(window: &Window<'_>, voxel: Voxel, full: Sides) -> bool {
    let own = window.solid_children(voxel);
    for (axis, (step, lower)) in AXES.into_iter().enumerate() {
        let on = |children: u8, side: usize| children >> (side * step) & lower;
        for side in 0..2 {
            if !full[axis][side]
                && on(own, side).count_ones() >= 2
                && on(own, side) | on(window.solid_children(voxel.beside(axis, side)), 1 - side)
                    == lower
            {
                return true;
            }
        }
    }
    false
}

impl Shape {
    #[inline(always)]
    pub fn find(&mut self, window: &Window<'_>) {
        self.weigh(window);
        let [xs, zs] = window.columns.grown(1).ranges();
        for x in xs {
            let mut doubtful = [0; WIDE];
            for z in 1..WIDE - 1 {
                let (full, heavy, [a, b, c, d]) =
                    (self.full[x][z], self.heavy[x][z], window.words.solid.at(x, z));
                // What hangs over a full voxel, as a low bridge does, is not its skin.
                let hanging =
                    count(four(|n| [a, b, c, d][n] & !([a, b, c, d][n] << 1))).two & heavy << 2;
                self.leaning[x][z] =
                    (beside(&self.full, x, z) | full << 2 | full >> 2 | heavy << 2 & !heavy)
                        & !hanging;
                // A lone child with no fraction is a block, or else has been rounded to a whole voxel.
                let is_several = heavy | window.words.inexact[x][z];
                let is_plain_skin = full << 2 & !((a | b | c | d) >> 1) & !hanging;
                doubtful[z] = self.any[x][z] & is_several & !full & !is_plain_skin & DECIDED;
            }
            for z in zs.clone() {
                let mut thin = 0;
                for bit in ones(doubtful[z]) {
                    thin |= u64::from(self.is_thin(window, Voxel { x, z, bit })) << bit;
                }
                self.thin[x][z] = thin;
            }
        }
        let [xs, zs] = window.columns.ranges();
        for x in xs {
            for z in zs.clone() {
                let foliage = count(window.foliage(x, z)).any;
                let open =
                    self.any[x][z] & (self.leaning[x][z] | foliage) & !self.kept(x, z) & DECIDED;
                self.links[x][z] = if open == 0 { 0 } else { self.link(window, x, z, open) };
            }
        }
    }

    #[inline(always)]
    fn weigh(&mut self, window: &Window<'_>) {
        let [xs, zs] = window.columns.grown(RING).ranges();
        for x in xs {
            one_turn_at_a_time();
            let inexact = &window.words.inexact[x];
            for z in 0..WIDE {
                let (solid, exact) = (count(window.words.solid.at(x, z)), EVEN & !inexact[z]);
                (self.full[x][z], self.heavy[x][z]) = (solid.four & exact, solid.two & exact);
                (self.any[x][z], self.all[x][z]) = (solid.any & EVEN, solid.all & EVEN);
            }
            for z in zs.clone() {
                for bit in ones(inexact[z] & (DECIDED << 2 | DECIDED >> 2)) {
                    let volume = window.volume(Voxel { x, z, bit });
                    self.full[x][z] |= u64::from(volume >= HALF_FULL) << bit;
                    self.heavy[x][z] |= u64::from(volume >= 2 * WHOLE) << bit;
                }
            }
        }
    }

    #[inline(always)]
    fn kept(&self, x: usize, z: usize) -> u64 {
        self.full[x][z] | self.thin[x][z]
    }

    #[inline(always)]
    fn is_thin(&self, window: &Window<'_>, voxel: Voxel) -> bool {
        let shares = window.shares(voxel);
        let is_kept = match voxel.is_in(&self.leaning) {
            true => self.stands_out(window, voxel, shares),
            false => shares.greatest_cover() >= IN_THE_OPEN,
        };
        is_kept && (!window.is_foliage(voxel) || is_dense(window, voxel, shares))
    }

    /// Whether a leaning voxel holds more than a skin.
    #[inline(always)]
    fn stands_out(&self, window: &Window<'_>, voxel: Voxel, shares: Shares) -> bool {
        // What lies against a full voxel hides nothing that that one does not.
        let full = sides(&self.full, voxel);
        let sideways = if full[1][0] { ON_THE_GROUND } else { SHEET };
        let is_aloft = voxel.is_in(&window.words.inexact) && !voxel.beside(1, 0).is_in(&self.heavy);
        let clear = || clear_of(full[0], 0) & clear_of(full[1], 1) & clear_of(full[2], 2);
        shares.cover(1, full[1]) >= SHEET
            || shares.cover(0, full[0]).max(shares.cover(2, full[2])) >= sideways
            || shuts_a_side(window, voxel, full)
            || is_aloft && shares.of_thin_children(clear()).greatest_cover() >= IN_THE_OPEN
    }

    /// Those of the `open` voxels where a thin thing meets a large one, as at the foot of a mast.
    #[inline(always)]
    fn link(&self, window: &Window<'_>, x: usize, z: usize, open: u64) -> u64 {
        let (own, aloft) = (self.kept(x, z), !(self.full[x][z] << 2));
        let across = [
            self.kept(x - 1, z) & self.kept(x + 1, z) & aloft,
            self.kept(x, z - 1) & self.kept(x, z + 1) & aloft,
        ];
        let (mut links, mut wanted) = (0, beside(&self.thin, x, z) | across[0] | across[1]);
        // The second round goes on from the links of the first, up and down.
        for round in 0..2 {
            let (stack, between) =
                (self.thin[x][z] | links, (own | links) << 2 & (own | links) >> 2);
            wanted = match round {
                0 => wanted | stack << 2 | stack >> 2 | between,
                _ => (links << 2 | links >> 2) & !links,
            };
            for bit in ones(open & wanted) {
                let (voxel, has) = (Voxel { x, z, bit }, |word: u64| word >> bit & 1 == 1);
                let mut thin = sides(&self.thin, voxel);
                thin[1] = [has(stack << 2), has(stack >> 2)];
                let mut between = [has(across[0]), has(between), has(across[1])];
                if window.is_foliage(voxel) {
                    // It may hide a mast or a bridge, but crowns must not grow into each other.
                    (between[0], between[2]) = (false, false);
                    for (axis, side) in (0..6).map(|n| (n / 2, n % 2)) {
                        thin[axis][side] =
                            thin[axis][side] && !window.is_foliage(voxel.beside(axis, side));
                    }
                }
                links |= u64::from(self.joins(voxel, window.solid_children(voxel), thin, between))
                    << bit;
            }
        }
        links
    }

    /// Whether the `children` of `voxel` reach out to a `thin` neighbour, or span an axis on which it lies
    /// `between` two kept voxels.
    #[inline(always)]
    fn joins(&self, voxel: Voxel, children: u8, thin: Sides, between: [bool; 3]) -> bool {
        let full = sides(&self.full, voxel);
        for axis in 0..3 {
            let on = [children & half(axis, 0), children & half(axis, 1)];
            if between[axis] && on[0] != 0 && on[1] != 0 {
                return true;
            }
            for side in 0..2 {
                if thin[axis][side] && on[side] != 0 {
                    // The skin of something that lies along both voxels joins nothing.
                    let theirs = sides(&self.full, voxel.beside(axis, side));
                    let clear = |other: usize| match theirs[other][usize::from(full[other][1])] {
                        true => clear_of(full[other], other),
                        false => u8::MAX,
                    };
                    if on[side] & clear((axis + 1) % 3) & clear((axis + 2) % 3) != 0 {
                        return true;
                    }
                }
            }
        }
        false
    }

    /// The voxels of a column that are ground or other bulk, and not something thin.
    #[inline(always)]
    pub fn bulk(&self, x: usize, z: usize) -> u64 {
        let (full, own) = (&self.full, self.full[x][z]);
        let backed = (full[x - 1][z] | full[x + 1][z])
            & (full[x][z - 1] | full[x][z + 1])
            & (own << 2 | own >> 2);
        own & backed | self.leaning[x][z] & !(own | self.thin[x][z] | self.links[x][z])
    }
}

/// What the next level is told of a voxel that is not plain.
#[inline(always)]
pub(super) fn fraction(window: &Window<'_>, voxel: Voxel, is_bulk: bool) -> Fraction {
    // Rounding a half down keeps the test for half full exact on level ground.
    let fill = (window.volume(voxel) + 3) / 8;
    let area =
        if is_bulk { fill } else { ((window.shares(voxel).greatest_cover() + 1) / 4).max(fill) };
    Fraction { fill, area, is_rounded_up: false }
}
