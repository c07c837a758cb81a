//! What the voxels of the window do to light.

use super::{
    BRIGHTEST, FIRST, Field, MARGIN, WIDE, part,
    select::{HALF, Selector},
};
use crate::model::{
    Block, BlockId, Blocks, Face, FaceSet, Mask, Simd,
    simd::one_turn_at_a_time,
    voxels::{Neighbourhood, PADDED, Plane, SIZE, VoxelsRef, block_in, planes::ones},
};

/// The sets that a voxel can be in. The first six are the sides that it closes, by face. Rock is in none.
const EMITS: usize = 6;
/// The sky shines into it undimmed from above.
const CLEAR: usize = 7;
/// It covers half or more of an upright side, which a neighbour may cover the rest of.
const HALF_CLOSED: usize = 8;
/// Then comes one for each cost of entering it, from 1 to 14.
const COSTS: usize = HALF_CLOSED;
const UPRIGHT: [Face; 4] = [Face::NegX, Face::PosX, Face::NegZ, Face::PosZ];

/// The window's highest voxels are too far away to light the node. They stand for all from there up in their chunks.
const TOP: usize = WIDE - 1;

static NONE: Field = Field([0; _]);

/// A voxel that gives light.
pub(super) struct Lamp {
    /// Its x, y and z in the window.
    pub at: [u8; 3],
    pub emission: [u8; 3],
}

#[derive(Default)]
pub(super) struct Medium {
    /// A bit for each set that has a voxel. Only those are in `sets`.
    present: u32,
    sets: Vec<Field>,
    /// The union of those that have a cost, if there are several.
    open: Option<Box<Field>>,
    pub lamps: Vec<Lamp>,
    /// Scratch: the sets of each entry of each palette.
    values: Vec<u32>,
    selectors: [Selector; 3],
}

/// The set of the voxels that cost this much to enter.
pub(super) fn costing(cost: usize) -> u32 {
    if cost < BRIGHTEST { 1 << (COSTS + cost) } else { 0 }
}

fn sets_of(block: &Block) -> u32 {
    let (opacity, closed) = (block.opacity(), block.closed_sides());
    let is_half_closed = |face| (128..256).contains(&block.side_mask(face).area());
    u32::from(closed.bits())
        | u32::from(block.emission() != [0; 3]) << EMITS
        | u32::from(opacity == 0 && !closed.contains(Face::PosY)) << CLEAR
        | u32::from(block.shape().is_some() && UPRIGHT.into_iter().any(is_half_closed))
            << HALF_CLOSED
        | costing(opacity.max(1).into())
}

/// Whether the middle chunk and its padding are all rock, and so dark whatever shines nearby.
pub(super) fn is_buried(chunks: &Neighbourhood<'_>, blocks: &Blocks) -> bool {
    let is_rock = |id: BlockId| sets_of(blocks.generated(id)) == 0;
    let is_all_rock = |node: &VoxelsRef<'_>| node.palette.iter().all(|&id| is_rock(id));
    let touching = |n: usize| [SIZE - 1..SIZE, 0..SIZE, 0..1][n].clone();
    let borders_rock = |(n, node): (usize, &VoxelsRef<'_>)| {
        let heights = touching(n % 3).fold(0, |bits, y| bits | 1_u32 << y);
        let mut others = (0_u32..).zip(node.palette).filter(|it| !is_rock(*it.1));
        others.all(|(index, _)| {
            touching(n / 9).all(|x| {
                let mut row = [heights; SIZE];
                for (bit, plane) in node.planes.iter().enumerate() {
                    let flip = (index >> bit & 1).wrapping_sub(1);
                    row.iter_mut().zip(&plane[x]).for_each(|(word, bits)| *word &= bits ^ flip);
                }
                row[touching(n / 3 % 3)].iter().fold(0, |any, word| any | word) == 0
            })
        })
    };
    is_all_rock(&chunks[1][1][1])
        && chunks.as_flattened().as_flattened().iter().enumerate().all(borders_rock)
}

impl Medium {
    #[inline(always)]
    fn place_of(&self, set: usize) -> Option<usize> {
        let before = (self.present & ((1 << set) - 1)).count_ones() as usize;
        (self.present >> set & 1 == 1).then_some(before)
    }

    #[inline(always)]
    fn set(&self, set: usize) -> Option<&Field> {
        Some(&self.sets[self.place_of(set)?])
    }

    /// The voxels that the sky shines into, and those that keep it from the ones below all the same.
    #[inline(always)]
    pub fn clear(&self) -> Option<[&Field; 2]> {
        Some([self.set(CLEAR)?, self.set(Face::NegY.index()).unwrap_or(&NONE)])
    }

    /// Each cost from 1 to 14 that a voxel has, with the voxels that have it.
    #[inline(always)]
    pub fn by_cost(&self) -> impl Iterator<Item = (usize, &Field)> {
        let costs = ones((self.present >> COSTS & !1).into()).map(|cost| cost as usize);
        costs.filter_map(|cost| Some((cost, self.set(COSTS + cost)?)))
    }

    /// By face, the shapes that close that side, if there are any such shapes.
    #[inline(always)]
    pub fn closed(&self) -> Option<[&Field; 6]> {
        (self.present & 0b11_1111 != 0)
            .then(|| [0, 1, 2, 3, 4, 5].map(|n| self.set(n).unwrap_or(&NONE)))
    }

    /// The voxels that light can enter.
    #[inline(always)]
    pub fn open(&self) -> &Field {
        self.open.as_deref().or(self.by_cost().next().map(|(_, voxels)| voxels)).unwrap_or(&NONE)
    }

    #[inline(always)]
    pub fn lets_in(&self, [x, y, z]: [u8; 3]) -> bool {
        self.open().0[usize::from(x) * WIDE + usize::from(z)] >> y & 1 == 1
    }

    pub fn read_chunks(&mut self, simd: Simd, chunks: &Neighbourhood<'_>, blocks: &Blocks) {
        self.read(simd, chunks, |_, id| sets_of(blocks.generated(id)));
        let block = |at| blocks.generated(block_in(chunks, MARGIN, at));
        let mut lamps = std::mem::take(&mut self.lamps);
        self.for_each_in(EMITS, |at| {
            lamps.push(Lamp { at: at.map(|n| n as u8), emission: block(at).emission() })
        });
        self.lamps = lamps;

        let mut closed = Vec::new();
        self.for_each_in(HALF_CLOSED, |at| {
            for face in UPRIGHT {
                let mut beside = at;
                beside[face.axis()] =
                    at[face.axis()].wrapping_add_signed(face.normal()[face.axis()] as isize);
                let other = || block(beside).side_mask(face.opposite());
                if beside[face.axis()] < WIDE && block(at).side_mask(face).closes_with(other()) {
                    closed.push((face, at));
                }
            }
        });
        for (face, [x, y, z]) in closed {
            let set = self.place_of(face.index()).expect("the upright sides have their sets");
            self.sets[set].0[x * WIDE + z] |= 1 << y;
        }
    }

    /// Calls `visit` with the x, y and z of each voxel of a set.
    fn for_each_in(&self, set: usize, mut visit: impl FnMut([usize; 3])) {
        let rows = self.set(set).map_or(&[][..], |set| set.0.as_chunks::<WIDE>().0);
        for (x, row) in rows.iter().enumerate().filter(|(_, row)| **row != [0; WIDE]) {
            for z in 0..WIDE {
                ones(row[z] & !(1 << TOP)).for_each(|y| visit([x, y as usize, z]));
            }
        }
    }

    /// Makes just the `open` voxels of the padded node open, where there is one set and that is a cost.
    pub fn replace_padded_node(&mut self, open: &Mask) {
        const PADDED_BITS: u64 = (1 << PADDED) - 1;
        for (x, z) in (0..PADDED * PADDED).map(|n| (n / PADDED, n % PADDED)) {
            let word = &mut self.sets[0].0[(FIRST + x) * WIDE + FIRST + z];
            *word = *word & !(PADDED_BITS << FIRST) | (open[x][z] & PADDED_BITS) << FIRST;
        }
    }

    /// `sets_of` is given the number of a node, from 0 to 26, and an entry of its palette. It leaves no lamps.
    pub fn read(
        &mut self,
        simd: Simd,
        nodes: &Neighbourhood<'_>,
        sets_of: impl Fn(usize, BlockId) -> u32,
    ) {
        let mut values = std::mem::take(&mut self.values);
        values.clear();
        for (n, node) in nodes.as_flattened().as_flattened().iter().enumerate() {
            values.extend(node.palette.iter().map(|&id| sets_of(n, id)));
        }
        self.present = values.iter().fold(0, |all, sets| all | sets);
        if self.present >> HALF_CLOSED & 1 == 1 {
            self.present |= u32::from(UPRIGHT.into_iter().collect::<FaceSet>().bits());
        }
        let (present, mut last) = (self.present, [0; 2]);
        for value in values.iter_mut().filter(|value| **value != 0) {
            if *value != last[0] {
                let packed = ones(present.into()).zip(0..).map(|(set, n)| (*value >> set & 1) << n);
                last = [*value, packed.sum()];
            }
            *value = last[1];
        }
        let count = self.present.count_ones() as usize;
        self.sets.resize(self.sets.len().max(count), NONE);
        let mut rest = &values[..];
        for (n, stack) in nodes.as_flattened().iter().enumerate().filter(|_| count > 0) {
            let values = stack.map(|it| rest.split_off(..it.palette.len()).unwrap_or_default());
            simd.run(
                #[inline(always)]
                || self.read_stack(simd, stack, values, [n / 3, n % 3]),
            );
        }
        self.values = values;
        self.lamps.clear();
        self.open = None;
        if self.by_cost().count() > 1 {
            let mut open = bytemuck::zeroed_box::<Field>();
            for (_, voxels) in self.by_cost() {
                open.0.iter_mut().zip(&voxels.0).for_each(|(all, word)| *all |= word);
            }
            self.open = Some(open);
        }
    }

    /// Reads three nodes on top of each other. `place` says which of the three along x and z they are.
    #[inline(always)]
    fn read_stack(
        &mut self,
        simd: Simd,
        stack: &[VoxelsRef<'_>; 3],
        values: [&[u32]; 3],
        place: [usize; 2],
    ) {
        let ([from_x, to_x, rows], [from_z, to_z, columns]) = (part(place[0]), part(place[1]));
        let (count, clear) = (self.present.count_ones() as usize, self.place_of(CLEAR));
        let [xs, zs] = [from_x..from_x + rows, from_z..from_z + columns];
        for ((selector, node), values) in self.selectors.iter_mut().zip(stack).zip(values) {
            selector.select(simd, node.planes, values, count, [xs.clone(), zs.clone()]);
        }
        for (n, set) in self.sets[..count].iter_mut().enumerate() {
            // At the top a voxel is clear if all that it stands for are, and in another set if any is.
            let flip = if Some(n) == clear { !0 } else { 0 };
            let [low, middle, high]: [&Plane; 3] = self.selectors.each_ref().map(|it| it.plane(n));
            for half in (0..columns).step_by(HALF) {
                for x in 0..rows {
                    one_turn_at_a_time();
                    let (own, first) = (from_x + x, from_z + half);
                    let (low, middle) = (&low[own][first..][..HALF], &middle[own][first..][..HALF]);
                    let high = &high[own][first..][..HALF];
                    let mut words = [0; HALF];
                    for z in 0..HALF {
                        let top = u32::from((high[z] ^ flip) >> (MARGIN - 1) != 0) ^ flip;
                        let upper = middle[z] >> MARGIN | high[z] << (MARGIN + 1) >> 1 | top << 31;
                        let lower = low[z] >> MARGIN | middle[z] << MARGIN;
                        words[z] = u64::from(upper) << 32 | u64::from(lower);
                    }
                    set.0[(to_x + x) * WIDE + to_z + half..][..HALF].copy_from_slice(&words);
                }
            }
        }
    }
}
