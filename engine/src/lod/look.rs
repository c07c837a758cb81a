//! Which block a coarse voxel is: the one that is seen of it from outside.
//!
//! Rays from the open voxels beside it stop at the first child that faces them, so the look of a surface
//! that was rounded away passes to the voxel that is left bare. The children that they hit then vote.

use glam::{Vec3Swizzles, uvec2};

use super::{
    HALF,
    bits::four,
    shape::Shape,
    window::{Grid, Voxel, Window},
};
use crate::model::{BlockId, NodePos, voxels::planes::ones};

/// From this level up, children are about as wide as a crown, and their canopy is dithered.
const FIRST_DITHERED: u8 = 2;

/// A number from 0 to 3 for a column of the window over `child`. Each square of four columns has all of them,
/// in an order of its own, so that no pattern shows.
#[inline(always)]
fn dither(child: NodePos, x: usize, z: usize) -> usize {
    let square = (child.coords().xz() * (HALF as i32 / 2))
        .as_uvec2()
        .wrapping_add(uvec2(x as u32, z as u32) / 2);
    let mixed = square.x.wrapping_mul(0x9e37_79b1) ^ square.y.wrapping_mul(0x85eb_ca6b);
    let order = ((mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35) >> 29) as usize;
    let place = if order < 4 { x % 2 * 2 + z % 2 } else { z % 2 * 2 + x % 2 };
    (place + order) % 4
}

/// The block that most of four rays hit. Of equals it is the first. Air stands for a miss.
#[inline(always)]
fn winner([a, b, c, d]: [BlockId; 4]) -> Option<BlockId> {
    let is_hit = |block: BlockId| block != BlockId::AIR;
    let winner = match () {
        () if is_hit(a) && (a == b || a == c || a == d) => a,
        () if is_hit(b) && (b == c || b == d) => b,
        () if is_hit(c) && c == d => c,
        () if is_hit(a) => a,
        () if is_hit(b) => b,
        () if is_hit(c) => c,
        () => d,
    };
    is_hit(winner).then_some(winner)
}

#[inline(always)]
fn any([a, b, c, d]: [u64; 4]) -> bool {
    a | b | c | d != 0
}

#[derive(Clone, Copy)]
pub(super) struct Looks<'a, 'b> {
    pub window: &'a Window<'b>,
    pub shape: &'a Shape,
    /// The solid voxels of the wanted columns and of those beside them, links aside.
    pub firm: &'a Grid,
}

impl Looks<'_, '_> {
    /// The voxels of a column with these `solid` ones that have an open side.
    #[inline(always)]
    pub fn exposed(&self, x: usize, z: usize, solid: u64) -> u64 {
        let firm = self.firm;
        let beside = firm[x - 1][z] & firm[x + 1][z] & firm[x][z - 1] & firm[x][z + 1];
        solid & !(beside & solid << 2 & solid >> 2)
    }

    /// The block of a voxel in a column with these `solid` ones. `None` if no child near it is solid.
    #[inline(always)]
    pub fn of_solid(&self, voxel: Voxel, solid: u64) -> Option<BlockId> {
        let (Voxel { x, z, bit }, mut block) = (voxel, None);
        let children = self.window.words.solid.at(x, z);
        if solid >> bit & 4 == 0 {
            block = self.seen_from_above(voxel, solid);
        }
        if block.is_none() {
            block = self.seen_from_a_side(voxel);
        }
        if block.is_some() {
            return block;
        }
        let bottoms = four(|c| children[c] & !(children[c] << 1) & 0xf << (bit - 2));
        let hits = if (solid << 2) >> bit & 1 == 0 && any(bottoms) {
            four(|c| bottoms[c] & bottoms[c].wrapping_neg())
        } else {
            // No ray finds it, so it takes after its upper children, or else the highest under those.
            let upper = four(|c| children[c] & 2 << bit);
            if any(upper) { upper } else { four(|c| children[c] & 0x1f << (bit - 4)) }
        };
        self.vote(voxel, hits)
    }

    /// The block of a liquid voxel. Its surface may have come down from the voxel above, and among plants
    /// the nearest liquid may be further up.
    #[inline(always)]
    pub fn of_liquid(&self, voxel: Voxel) -> Option<BlockId> {
        let liquid = self.window.liquid(voxel.x, voxel.z);
        let near = four(|c| liquid[c] & 7 << voxel.bit);
        self.vote(voxel, if any(near) { near } else { four(|c| liquid[c] & u64::MAX << voxel.bit) })
    }

    /// The vote of the highest of the `children` in each column.
    #[inline(always)]
    fn vote(&self, Voxel { x, z, bit }: Voxel, children: [u64; 4]) -> Option<BlockId> {
        let blocks = self.window.blocks(x, z, four(|c| children[c].checked_ilog2().unwrap_or(bit)));
        let hit = |c: usize| if children[c] == 0 { BlockId::AIR } else { blocks[c] };
        winner(four(|n| hit(n ^ self.window.decider & 3)))
    }

    #[inline(always)]
    fn seen_from_above(&self, voxel: Voxel, solid: u64) -> Option<BlockId> {
        let (window, Voxel { x, z, bit }) = (self.window, voxel);
        // The rays start two voxels higher, if those are both open.
        let heights = (if solid >> bit & 0x10 == 0 { 0x3f } else { 0xf }) << bit;
        let children = window.words.solid.at(x, z);
        let all = four(|c| children[c] & !(children[c] >> 1));
        let (mut tops, foliage) = (four(|c| all[c] & heights), window.foliage(x, z));
        let is_foliage = |tops: u64, c: usize| tops & foliage[c] > tops & !foliage[c];
        let is_canopy = any(four(|c| is_foliage(tops[c], c).into()));
        if is_canopy && (solid << 2) >> bit & 1 == 1 {
            // Where the canopy has become ground, the ground in its gaps has a say.
            tops = four(|c| all[c] & (heights | (heights - 1)));
        }
        // A shore looks like its dry part.
        let liquid = window.liquid(x, z);
        let dry = four(|c| tops[c] & !(liquid[c] >> 1));
        if any(dry) {
            tops = dry;
        }
        if is_canopy && window.child.level().index() >= FIRST_DITHERED {
            // A majority would grow with each level. This keeps the canopy's share of each four columns.
            let rays = tops.iter().filter(|&&tops| tops != 0).count();
            let leafy = (0..4).filter(|&c| is_foliage(tops[c], c)).count();
            let is_leafy = 8 * leafy > (2 * dither(window.child, x, z) + 1) * rays;
            tops = four(|c| if is_foliage(tops[c], c) == is_leafy { tops[c] } else { 0 });
        }
        if window.has_plants && !any(four(|c| liquid[c] & heights)) {
            let plants = window.read(x, z, |node| &node.classes.plant);
            tops = four(|c| tops[c] | tops[c] << 1 & plants[c]);
        }
        if any(tops) { self.vote(voxel, tops) } else { None }
    }

    /// The first side that any ray hits counts. They are −x, +x, −z and +z.
    #[inline(always)]
    fn seen_from_a_side(&self, voxel: Voxel) -> Option<BlockId> {
        let (mut open, mut outdoors) = (0_u64, 0);
        for n in 0..4 {
            let Voxel { x, z, bit } = voxel.beside(n & 2, n % 2);
            open |= (!self.firm[x][z] >> bit & 1) << n;
            outdoors |= u64::from(self.shape.any[x][z] >> bit & 0x5550 == 0) << n;
        }
        // The outside of a wall is the one with nothing over it.
        for n in ones(open & outdoors | (open & !outdoors) << 4).map(|n| n as usize % 4) {
            if let Some(block) = self.seen_from(voxel, n & 2, n % 2) {
                return Some(block);
            }
        }
        None
    }

    /// Four rays go through the neighbour on `side` along `axis`, and then through the voxel.
    #[inline(always)]
    fn seen_from(&self, voxel: Voxel, axis: usize, side: usize) -> Option<BlockId> {
        let (next, solid) = (voxel.beside(axis, side), &self.window.words.solid);
        let (along, across) = if axis == 0 { (2, 1) } else { (1, 2) };
        let (near, far) = (side * along, (1 - side) * along);
        // Two bits for each child on the way, from the first that a ray can hit.
        let facing = |line: usize| {
            let pair =
                |at: Voxel, c: usize| solid.column(at.x, at.z, c + line * across) >> at.bit & 3;
            let children = pair(next.beside(axis, side), far)
                | pair(next, near) << 2
                | pair(next, far) << 4
                | pair(voxel, near) << 6
                | pair(voxel, far) << 8;
            (children & !(children << 2)) >> 2
        };
        let facing = [facing(0), facing(1)];
        let hit = |y: u32, line: usize| match (facing[line] >> y & 0x55).trailing_zeros() {
            u64::BITS => BlockId::AIR,
            step => {
                let (at, c) =
                    (if step < 4 { next } else { voxel }, if step & 2 == 0 { near } else { far });
                self.window.block(at.x, at.z, c + line * across, at.bit + y)
            }
        };
        // The upper rays come first, since the lower ones may hit the ground.
        match [hit(1, 0), hit(1, 1)] {
            [a, b] if a == b && a != BlockId::AIR => Some(a),
            [a, b] => winner([a, b, hit(0, 0), hit(0, 1)]),
        }
    }

    /// The highest solid child at or under `voxel` whose block is not `unwanted`.
    #[cold]
    pub fn other_than(&self, Voxel { x, z, bit }: Voxel, unwanted: BlockId) -> Option<BlockId> {
        let children = (0..bit + 4).rev().flat_map(|bit| four(|c| (c, bit)));
        let solid =
            children.filter(|&(c, bit)| self.window.words.solid.column(x, z, c) >> bit & 1 == 1);
        solid.map(|(c, bit)| self.window.block(x, z, c, bit)).find(|&block| block != unwanted)
    }
}
