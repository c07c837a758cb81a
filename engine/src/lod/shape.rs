//! Which coarse voxels are solid.
//!
//! A voxel that is half full is. One that holds less is either the skin of something large, and is rounded
//! away, or part of something thin, and is kept.

use bytemuck::Zeroable;

use super::{
    RING,
    bits::{EVEN, count, eight, ones},
    window::{FLOOR, Grid, Shares, Voxel, Window},
};
use crate::model::{Fraction, WHOLE};

/// The voxels that are decided: the octant's, and four more below and above.
const DECIDED: u64 = EVEN >> FLOOR << (FLOOR / 2);

/// A whole face, in the unit of [`cover`].
const FACE: u8 = 4 * WHOLE;
/// What a thing in the open must hide. Half a voxel that straddles a border leaves a quarter on one side,
/// less some rounding.
const IN_THE_OPEN: u8 = FACE / 16 * 3;
/// What foliage must hide, and a thing beside a full voxel: a closed sheet does so in one of any two voxels.
const SHEET: u8 = FACE / 2;
/// What a thing on the ground must hide from the side. The ground's own skin hides up to half.
const ON_THE_GROUND: u8 = FACE / 16 * 11;

/// For x, y and z: the step between two children in a line, and the children of the lower half.
const AXES: [(usize, u8); 3] = [(4, 0x0f), (1, 0x55), (2, 0x33)];

#[derive(Zeroable)]
pub(super) struct Shape {
    /// At least half full.
    pub full: Grid<u64>,
    /// At least a quarter full.
    heavy: Grid<u64>,
    /// The voxels with a solid child, and those with eight.
    pub any: Grid<u64>,
    pub all: Grid<u64>,
    /// Not full, but kept for what they hide. This and `full` are known beside the wanted columns too.
    pub thin: Grid<u64>,
    /// Kept because they join others.
    pub links: Grid<u64>,
}

/// Which of a voxel's neighbours are in a set: for x, y and z, the lower one and the upper one.
type Sides = [[bool; 2]; 3];

#[inline(always)]
fn sides(grid: &Grid<u64>, Voxel { x, z, bit }: Voxel) -> Sides {
    let (has, own) = (|word: u64| word >> bit & 1 == 1, grid[x][z]);
    [
        [has(grid[x - 1][z]), has(grid[x + 1][z])],
        [has(own << 2), has(own >> 2)],
        [has(grid[x][z - 1]), has(grid[x][z + 1])],
    ]
}

/// How much of a face the children hide along `axis`, leaving out the halves that are `ignored`.
#[inline(always)]
fn cover(shares: &Shares, axis: usize, ignored: [bool; 2]) -> u8 {
    let (step, lower) = AXES[axis];
    let share = |shares: &[u8; 8], n: usize, half: usize| {
        shares[n + half * step] * u8::from(!ignored[half])
    };
    let mut sum = 0;
    for n in (0..8).filter(|n| lower >> n & 1 == 1) {
        // Sheets lie side by side, and bulk lies one behind the other.
        let overlap = share(&shares.fills, n, 0).min(share(&shares.fills, n, 1));
        sum += (share(&shares.areas, n, 0) + share(&shares.areas, n, 1) - overlap).min(WHOLE);
    }
    sum
}

#[inline(always)]
fn greatest_cover(shares: &Shares) -> u8 {
    let along = |axis| cover(shares, axis, [false; 2]);
    along(0).max(along(1)).max(along(2))
}

impl Shape {
    #[inline(always)]
    pub fn new(window: &Window<'_>) -> Box<Self> {
        let mut shape: Box<Self> = bytemuck::zeroed_box();
        let [xs, zs] = window.columns.grown(RING).ranges();
        for x in xs {
            zs.clone().for_each(|z| shape.weigh(window, x, z));
        }
        let [xs, zs] = window.columns.grown(1).ranges();
        for x in xs {
            for z in zs.clone() {
                // A lone child with no fraction is a block, or else has been rounded to a whole voxel.
                let is_several = shape.heavy[x][z] | window.words.inexact[x][z];
                for bit in ones(shape.any[x][z] & is_several & !shape.full[x][z] & DECIDED) {
                    shape.thin[x][z] |=
                        u64::from(shape.is_thin(window, Voxel { x, z, bit })) << bit;
                }
            }
        }
        let [xs, zs] = window.columns.ranges();
        for x in xs {
            zs.clone().for_each(|z| shape.link(window, x, z));
        }
        shape
    }

    #[inline(always)]
    fn weigh(&mut self, window: &Window<'_>, x: usize, z: usize) {
        let (solid, inexact) = (count(window.words.solid[x][z]), window.words.inexact[x][z]);
        let (mut full, mut heavy) = (solid.four & EVEN & !inexact, solid.two & EVEN & !inexact);
        for bit in ones(inexact & (DECIDED << 2 | DECIDED >> 2)) {
            let volume = window.shares(Voxel { x, z, bit }).volume();
            full |= u64::from(volume >= 4 * WHOLE) << bit;
            heavy |= u64::from(volume >= 2 * WHOLE) << bit;
        }
        (self.full[x][z], self.heavy[x][z]) = (full, heavy);
        (self.any[x][z], self.all[x][z]) = (solid.any & EVEN, solid.all & EVEN);
    }

    /// The voxels of a column that may be the skin of a neighbour.
    #[inline(always)]
    fn leaning(&self, x: usize, z: usize) -> u64 {
        let (full, heavy) = (&self.full, self.heavy[x][z]);
        let beside = full[x - 1][z] | full[x + 1][z] | full[x][z - 1] | full[x][z + 1];
        beside | full[x][z] << 2 | full[x][z] >> 2 | heavy << 2 & !heavy
    }

    #[inline(always)]
    fn is_thin(&self, window: &Window<'_>, voxel: Voxel) -> bool {
        let (Voxel { x, z, bit }, shares) = (voxel, window.shares(voxel));
        if self.leaning(x, z) >> bit & 1 == 0 {
            let hidden = greatest_cover(&shares);
            let is_foliage = || {
                let foliage = eight(&window.read(x, z, |node| &node.classes.foliage), bit);
                2 * foliage.count_ones() > window.solid_children(voxel).count_ones()
            };
            return hidden >= SHEET || hidden >= IN_THE_OPEN && !is_foliage();
        }
        // What lies against a full voxel hides nothing that that one does not.
        let full = sides(&self.full, voxel);
        let sideways = if full[1][0] { ON_THE_GROUND } else { SHEET };
        cover(&shares, 1, full[1]) >= SHEET
            || cover(&shares, 0, full[0]).max(cover(&shares, 2, full[2])) >= sideways
    }

    /// Keeps the voxels where a thin thing meets a large one, as at the foot of a mast.
    #[inline(always)]
    fn link(&mut self, window: &Window<'_>, x: usize, z: usize) {
        let (thin, kept) = (&self.thin, |x: usize, z: usize| self.full[x][z] | self.thin[x][z]);
        let own = kept(x, z);
        let open = self.any[x][z] & !own & DECIDED;
        if open == 0 {
            return;
        }
        let open = open & self.leaning(x, z);
        let beside = thin[x - 1][z] | thin[x + 1][z] | thin[x][z - 1] | thin[x][z + 1];
        let across = [kept(x - 1, z) & kept(x + 1, z), kept(x, z - 1) & kept(x, z + 1)];
        let across = across.map(|between| between & !(self.full[x][z] << 2));
        let mut links = 0;
        // The second round goes on from the links of the first, up and down.
        for _ in 0..2 {
            let (stack, between) = (thin[x][z] | links, (own | links) << 2 & (own | links) >> 2);
            let near = beside | stack << 2 | stack >> 2 | between | across[0] | across[1];
            for bit in ones(open & near & !links) {
                let voxel = Voxel { x, z, bit };
                let mut thin = sides(thin, voxel);
                thin[1] = [stack << 2, stack >> 2].map(|word| word >> bit & 1 == 1);
                let between = [across[0], between, across[1]].map(|word| word >> bit & 1 == 1);
                let joins =
                    joins(window.solid_children(voxel), sides(&self.full, voxel), thin, between);
                links |= u64::from(joins) << bit;
            }
        }
        self.links[x][z] = links;
    }

    /// What the next level is told of `voxel`.
    #[inline(always)]
    pub fn fraction(&self, window: &Window<'_>, voxel: Voxel) -> Fraction {
        let (shares, Voxel { x, z, bit }) = (window.shares(voxel), voxel);
        let is_bulk = match voxel.is_in(&self.full) {
            true => !sides(&self.full, voxel).contains(&[false; 2]),
            false => (self.leaning(x, z) & !self.thin[x][z] & !self.links[x][z]) >> bit & 1 == 1,
        };
        // Rounding down keeps the half-way test exact on flat ground.
        let fill = shares.volume() / 8;
        let area = if is_bulk { fill } else { ((greatest_cover(&shares) + 1) / 4).max(fill) };
        Fraction { fill, area, is_rounded_up: false }
    }
}

/// Whether the `children` reach out to a `thin` neighbour, or span an axis on which they are `between` two
/// kept ones.
#[inline(always)]
fn joins(children: u8, full: Sides, thin: Sides, between: [bool; 3]) -> bool {
    let halves = |axis: usize| [AXES[axis].1, !AXES[axis].1];
    let mut standing_out = children;
    for axis in 0..3 {
        match full[axis] {
            [true, false] => standing_out &= halves(axis)[1],
            [false, true] => standing_out &= halves(axis)[0],
            _ => {}
        }
    }
    (0..3).any(|axis| {
        let [lower, upper] = halves(axis);
        thin[axis][0] && standing_out & lower != 0
            || thin[axis][1] && standing_out & upper != 0
            || between[axis] && children & lower != 0 && children & upper != 0
    })
}
