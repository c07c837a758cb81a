//! Which block a coarse voxel is: the one that is seen of it from outside.
//!
//! Rays from the open voxels beside it stop at the first child that faces them, so the look of a surface
//! that was rounded away passes to the voxel that is left bare. The children that they hit then vote.

use super::{
    bits::ones,
    shape::Shape,
    window::{Grid, Voxel, Window},
};
use crate::model::BlockId;

/// The blocks that some rays hit. Of those with the most votes, the first wins.
struct Votes<const N: usize> {
    blocks: [BlockId; N],
    count: usize,
}

impl<const N: usize> Votes<N> {
    #[inline(always)]
    fn new() -> Self {
        Self { blocks: [BlockId::AIR; N], count: 0 }
    }

    #[inline(always)]
    fn add(&mut self, block: BlockId) {
        self.blocks[self.count] = block;
        self.count += 1;
    }

    #[inline(always)]
    fn winner(&self) -> Option<BlockId> {
        let mut best = (0, None);
        for (n, &block) in self.blocks[..self.count].iter().enumerate() {
            if 2 * best.0 >= self.count {
                break;
            }
            let votes = self.blocks[n..].iter().filter(|&&other| other == block).count();
            if votes > best.0 {
                best = (votes, Some(block));
            }
        }
        best.1
    }
}

/// The highest bit of `word` that is set.
#[inline(always)]
fn highest(word: u64) -> Option<u32> {
    word.checked_ilog2()
}

/// The sides of a voxel: the axis among x and z, and whether it is the upper one.
const SIDES: [(usize, bool); 4] = [(0, false), (0, true), (1, false), (1, true)];

#[derive(Clone, Copy)]
pub(super) struct Looks<'a, 'b> {
    pub window: &'a Window<'b>,
    pub shape: &'a Shape,
    /// The solid voxels of the wanted columns and of those beside them, links aside.
    pub firm: &'a Grid<u64>,
}

impl Looks<'_, '_> {
    /// The voxels of a column with these `solid` ones that have an open side.
    #[inline(always)]
    pub fn exposed(&self, x: usize, z: usize, solid: u64) -> u64 {
        let firm = self.firm;
        let beside = firm[x - 1][z] & firm[x + 1][z] & firm[x][z - 1] & firm[x][z + 1];
        solid & !(beside & solid << 2 & solid >> 2)
    }

    /// The columns of children, in the order in which they settle a tie.
    #[inline(always)]
    fn order(&self) -> [usize; 4] {
        [0, 1, 2, 3].map(|column| column ^ self.window.decider)
    }

    /// The block of a voxel in a column with these `solid` ones. `None` if no child near it is solid.
    #[inline(always)]
    pub fn of_solid(&self, voxel: Voxel, solid: u64) -> Option<BlockId> {
        let above = solid >> voxel.bit >> 2;
        if above & 1 == 0
            && let Some(block) =
                self.seen_from_above(voxel, if above & 4 == 0 { 0x3f } else { 0xf })
        {
            return Some(block);
        }
        self.seen_from_the_sides(voxel)
            .or_else(|| {
                let is_open_below = (solid << 2) >> voxel.bit & 1 == 0;
                is_open_below.then(|| self.seen_from_below(voxel)).flatten()
            })
            .or_else(|| self.within(voxel))
    }

    /// `heights` has a bit for each child from the voxel's lowest up that a ray may stop at.
    #[inline(always)]
    fn seen_from_above(&self, Voxel { x, z, bit }: Voxel, heights: u64) -> Option<BlockId> {
        let window = self.window;
        let mut tops = window.words.solid[x][z].map(|solid| solid & !(solid >> 1) & heights << bit);
        let liquid = window.liquid(x, z);
        let dry = [0, 1, 2, 3].map(|c| tops[c] & !(liquid[c] >> 1));
        // A shore looks like its dry part.
        let is_dry = dry != [0; 4];
        if is_dry {
            tops = dry;
        }
        let plants = match is_dry && window.has_plants {
            true => window.read(x, z, |node| &node.classes.plant),
            false => [0; 4],
        };
        let mut votes = Votes::<4>::new();
        for c in self.order() {
            if let Some(top) = highest(tops[c]) {
                votes.add(window.block(x, z, c, top + (plants[c] >> top >> 1 & 1) as u32));
            }
        }
        votes.winner()
    }

    #[inline(always)]
    fn seen_from_the_sides(&self, voxel: Voxel) -> Option<BlockId> {
        let Voxel { x, z, bit } = voxel;
        let beyond = |(axis, is_upper): (usize, bool), steps: usize| {
            let mut at = [x, z];
            at[axis] = if is_upper { at[axis] + steps } else { at[axis] - steps };
            at
        };
        let (mut open, mut outdoors) = (0_u64, 0);
        for (n, side) in SIDES.into_iter().enumerate() {
            let [x, z] = beyond(side, 1);
            open |= (!self.firm[x][z] >> bit & 1) << n;
            outdoors |= u64::from(self.shape.any[x][z] >> bit & 0x5550 == 0) << n;
        }
        if open == 0 {
            return None;
        }
        // The outside of a wall is the one with nothing over it.
        let open = if open & outdoors == 0 { open } else { open & outdoors };
        let mut votes = Votes::<16>::new();
        for side @ (axis, is_upper) in ones(open).map(|n| SIDES[n as usize]) {
            for across in 0..2 {
                // The columns of children along the ray, from the one before its start.
                let column = |depth: usize| {
                    let ([x, z], along) =
                        (beyond(side, (5 - depth) / 2), (depth + usize::from(is_upper)) % 2);
                    (x, z, if axis == 0 { 2 * along + across } else { 2 * across + along })
                };
                let solid =
                    |(x, z, c): (usize, usize, usize)| self.window.words.solid[x][z][c] >> bit & 3;
                let (mut before, mut flying) = (solid(column(1)), 3);
                for (x, z, c) in (2..6).map(column) {
                    let here = solid((x, z, c));
                    let hits = here & !before & flying;
                    for y in [1, 0].into_iter().filter(|y| hits >> y & 1 == 1) {
                        votes.add(self.window.block(x, z, c, bit + y));
                    }
                    (before, flying) = (here, flying & !hits);
                }
            }
        }
        votes.winner()
    }

    #[inline(always)]
    fn seen_from_below(&self, Voxel { x, z, bit }: Voxel) -> Option<BlockId> {
        let mut votes = Votes::<4>::new();
        for c in self.order() {
            let solid = self.window.words.solid[x][z][c];
            if let Some(bottom) = ones(solid & !(solid << 1) & 0xf << (bit - 2)).next() {
                votes.add(self.window.block(x, z, c, bottom));
            }
        }
        votes.winner()
    }

    /// For a voxel that no ray finds: its own children, or else those just under it.
    #[inline(always)]
    fn within(&self, voxel: Voxel) -> Option<BlockId> {
        self.uppermost(voxel, self.window.words.solid[voxel.x][voxel.z], 0x3f << (voxel.bit - 4))
    }

    /// The block of a liquid voxel. Its surface may have come down from the voxel above, and among plants
    /// the nearest liquid may be further up.
    #[inline(always)]
    pub fn of_liquid(&self, voxel: Voxel) -> Option<BlockId> {
        let liquid = self.window.read(voxel.x, voxel.z, |node| &node.classes.liquid);
        self.uppermost(voxel, liquid, 7 << voxel.bit)
            .or_else(|| self.uppermost(voxel, liquid, u64::MAX << voxel.bit))
    }

    #[inline(always)]
    fn uppermost(&self, voxel: Voxel, children: [u64; 4], heights: u64) -> Option<BlockId> {
        let mut votes = Votes::<4>::new();
        for c in self.order() {
            if let Some(top) = highest(children[c] & heights) {
                votes.add(self.window.block(voxel.x, voxel.z, c, top));
            }
        }
        votes.winner()
    }

    /// The highest solid child at or under `voxel` whose block is not `unwanted`.
    #[cold]
    pub fn other_than(&self, Voxel { x, z, bit }: Voxel, unwanted: BlockId) -> Option<BlockId> {
        let children = (0..bit + 4).rev().flat_map(|bit| self.order().map(|c| (c, bit)));
        let solid = children.filter(|&(c, bit)| self.window.words.solid[x][z][c] >> bit & 1 == 1);
        solid.map(|(c, bit)| self.window.block(x, z, c, bit)).find(|&block| block != unwanted)
    }
}
