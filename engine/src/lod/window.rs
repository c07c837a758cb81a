//! The children under an octant and around it, as one word for each column.

use bytemuck::Zeroable;

use super::{
    HALF, RING, Rect,
    bits::{EVEN, count, eight, flood, four},
    child::{Contents, Sources},
    classes::Set,
    comparison::children,
    octant::Around,
};
use crate::model::{
    BlockId, NodePos, WHOLE,
    simd::one_turn_at_a_time,
    voxels::{SIZE, planes::ones},
};

/// Coarse columns along a side of the window. The octant's own start at [`RING`].
pub(super) const WIDE: usize = HALF + 2 * RING;
/// The bit of the octant's lowest children. A word also has half of the nodes below and above.
pub(super) const FLOOR: u32 = 16;

/// A word for each coarse column. Only those near the wanted columns mean anything.
pub(super) type Grid = [[u64; WIDE]; WIDE];

/// A coarse voxel of the window.
#[derive(Clone, Copy)]
pub(super) struct Voxel {
    pub x: usize,
    pub z: usize,
    /// An even number.
    pub bit: u32,
}

impl Voxel {
    /// Its neighbour along `axis`: the lower one if `side` is 0, and the upper one if it is 1.
    #[inline(always)]
    pub fn beside(mut self, axis: usize, side: usize) -> Self {
        match axis {
            0 => self.x = self.x + 2 * side - 1,
            1 => self.bit = self.bit + 4 * side as u32 - 2,
            _ => self.z = self.z + 2 * side - 1,
        }
        self
    }

    #[inline(always)]
    pub fn is_in(self, grid: &Grid) -> bool {
        grid[self.x][self.z] >> self.bit & 1 == 1
    }
}

/// The four columns of children of each coarse column.
#[derive(Zeroable)]
pub(super) struct Children([[[u64; WIDE]; 4]; WIDE]);

impl Children {
    #[inline(always)]
    pub fn at(&self, x: usize, z: usize) -> [u64; 4] {
        four(|c| self.0[x][c][z])
    }

    #[inline(always)]
    pub fn column(&self, x: usize, z: usize, column: usize) -> u64 {
        self.0[x][column][z]
    }

    #[inline(always)]
    fn read(&mut self, stacks: &Stacks<'_>, columns: Rect, set: impl Fn(&Contents) -> &Set) {
        let [xs, zs] = columns.ranges();
        for x in xs {
            let (nodes, own_x, _) = column(stacks, x, RING);
            for odd in 0..2 {
                one_turn_at_a_time();
                let row = |y: usize| &set(nodes[y]).plane()[2 * own_x + odd];
                let (below, own, above) = (row(0), row(1), row(2));
                for z in 0..HALF {
                    self.0[x][2 * odd][RING + z] = join(below[2 * z], own[2 * z], above[2 * z]);
                    self.0[x][2 * odd + 1][RING + z] =
                        join(below[2 * z + 1], own[2 * z + 1], above[2 * z + 1]);
                }
            }
            for z in (zs.start..RING).chain(RING + HALF..zs.end) {
                for (c, word) in read(stacks, x, z, &set).into_iter().enumerate() {
                    self.0[x][c][z] = word;
                }
            }
        }
    }
}

/// The three nodes that have the coarse column `x`, `z` of the window, and its x and z in them.
#[inline(always)]
fn column<'a, 'b>(
    stacks: &'b Stacks<'a>,
    x: usize,
    z: usize,
) -> (&'b [&'a Contents; 3], usize, usize) {
    let stack = &stacks[(x + HALF - RING) / HALF][(z + HALF - RING) / HALF];
    let within = |n: usize| match stack.is_stand_in {
        true => n.saturating_sub(RING).min(HALF - 1),
        false => (n + HALF - RING) % HALF,
    };
    (&stack.nodes, within(x), within(z))
}

#[inline(always)]
fn read(stacks: &Stacks<'_>, x: usize, z: usize, set: impl Fn(&Contents) -> &Set) -> [u64; 4] {
    let (nodes, x, z) = column(stacks, x, z);
    let under = |y: usize| children(set(nodes[y]).plane(), x, z);
    let (below, own, above) = (under(0), under(1), under(2));
    four(|c| join(below[c], own[c], above[c]))
}

#[inline(always)]
fn join(below: u32, own: u32, above: u32) -> u64 {
    u64::from(below) >> FLOOR | u64::from(own) << FLOOR | u64::from(above) << (FLOOR + 32)
}

/// The memory of a window.
#[derive(Zeroable)]
pub(super) struct Words {
    pub solid: Children,
    liquid: Children,
    /// The coarse voxels that have a child with a fraction.
    pub inexact: Grid,
}

/// Three nodes, from the lowest.
#[derive(Clone, Copy)]
pub(super) struct Stack<'a> {
    pub nodes: [&'a Contents; 3],
    /// They are the octant's own, of which only the nearest column counts.
    pub is_stand_in: bool,
}

/// By x and z. Those that the wanted columns do not need are the octant's own.
type Stacks<'a> = [[Stack<'a>; 3]; 3];

pub(super) struct Window<'a> {
    stacks: Stacks<'a>,
    /// The columns that are to be made, in the window's coordinates.
    pub columns: Rect,
    pub words: &'a Words,
    /// The child under the octant.
    pub child: NodePos,
    pub has_liquid: bool,
    has_foliage: bool,
    pub has_plants: bool,
    /// The block of every solid child, if they all have the same.
    pub only_solid: Option<BlockId>,
    /// The column of children that settles a tie. It changes from level to level, so that edges do not
    /// drift one way.
    pub decider: usize,
}

/// The fills and the areas of eight children, a byte for each in the order of [`eight`].
#[derive(Clone, Copy)]
pub(super) struct Shares {
    pub fills: u64,
    pub areas: u64,
}

/// A one in each byte.
pub(super) const BYTES: u64 = u64::MAX / 0xff;

/// A one in the byte of each of these `children`.
#[inline(always)]
pub(super) const fn bytes_of(children: u8) -> u64 {
    (((children as u64 * BYTES) & 0x8040_2010_0804_0201) + 0x7f * BYTES) >> 7 & BYTES
}

/// The sum of the bytes, which must fit in one.
#[inline(always)]
pub(super) const fn sum(bytes: u64) -> u8 {
    (bytes.wrapping_mul(BYTES) >> 56) as u8
}

impl<'a> Window<'a> {
    /// `columns` are in the octant's coordinates.
    #[inline(always)]
    pub fn new(
        around: &Around<'a>,
        columns: Rect,
        sources: Sources<'_>,
        words: &'a mut Words,
    ) -> Self {
        let own = around.stack(1, 1)[1];
        let mut stacks = [[around.view(1, 1, sources); 3]; 3];
        let [mut has_liquid, mut has_foliage, mut has_plants, mut has_fractions] = [false; 4];
        let mut only_solid = Some(BlockId::AIR);
        for cell in Around::stacks_under(columns).cells() {
            let (x, z) = (cell.x as usize, cell.y as usize);
            stacks[x][z] = around.view(x, z, sources);
            for node in stacks[x][z].nodes {
                has_liquid |= !node.classes.liquid.is_none();
                has_foliage |= !node.classes.foliage.is_none();
                has_plants |= !node.classes.plant.is_none();
                has_fractions |= !node.inexact.is_none();
                only_solid = match only_solid.zip(node.only_solid) {
                    Some((BlockId::AIR, block) | (block, BlockId::AIR)) => Some(block),
                    both => both.and_then(|(a, b)| (a == b).then_some(a)),
                };
            }
        }
        let columns = columns.moved([RING as i32; 2].into());
        let near = columns.grown(RING);
        let [xs, _] = near.ranges();
        if has_fractions {
            words.solid.read(&stacks, near, |node| &node.inexact);
            for x in xs.clone() {
                one_turn_at_a_time();
                for z in 0..WIDE {
                    words.inexact[x][z] = count(words.solid.at(x, z)).any & EVEN;
                }
            }
        } else {
            words.inexact[xs.clone()].fill([0; WIDE]);
        }
        words.solid.read(&stacks, near, |node| &node.classes.solid);
        if has_liquid {
            words.liquid.read(&stacks, near, |node| &node.classes.liquid);
        }
        let (child, only_solid) = (own.node, only_solid.filter(|&block| block != BlockId::AIR));
        let decider = 3 * usize::from(child.level().index() % 2);
        Self {
            stacks,
            columns,
            words,
            child,
            has_liquid,
            has_foliage,
            has_plants,
            only_solid,
            decider,
        }
    }

    /// The children of one coarse column that are in a `set`.
    #[inline(always)]
    pub fn read(&self, x: usize, z: usize, set: impl Fn(&Contents) -> &Set) -> [u64; 4] {
        read(&self.stacks, x, z, set)
    }

    #[inline(always)]
    pub fn foliage(&self, x: usize, z: usize) -> [u64; 4] {
        if self.has_foliage { self.read(x, z, |node| &node.classes.foliage) } else { [0; 4] }
    }

    /// Whether most of the solid children of `voxel` are foliage, and the rest are wood but for one at most.
    #[inline(always)]
    pub fn is_foliage(&self, voxel: Voxel) -> bool {
        let (Voxel { x, z, bit }, solid) = (voxel, self.solid_children(voxel));
        2 * eight(self.foliage(x, z), bit).count_ones() > solid.count_ones()
            && (solid & !eight(self.read(x, z, |node| &node.classes.wood), bit)).count_ones() < 2
    }

    #[inline(always)]
    pub fn liquid(&self, x: usize, z: usize) -> [u64; 4] {
        if self.has_liquid { self.words.liquid.at(x, z) } else { [0; 4] }
    }

    /// The `liquid` children of a column, and the plants that stand under them.
    #[inline(always)]
    pub fn with_sunken_plants(&self, x: usize, z: usize, liquid: [u64; 4]) -> [u64; 4] {
        let solid = self.words.solid.at(x, z);
        let [a, b, c, d] = four(|c| liquid[c] >> 1 & !liquid[c] & !solid[c]);
        if !self.has_plants || a | b | c | d == 0 {
            return liquid;
        }
        let plants = self.read(x, z, |node| &node.classes.plant);
        let down = |from, c: usize| flood(from, plants[c], |bits, by| bits >> by);
        four(|c| down(down(liquid[c], c), c))
    }

    /// The node that holds the child at `bit` of column `c` under `x`, `z`, and its place there.
    #[inline(always)]
    fn locate(&self, x: usize, z: usize, c: usize, bit: u32) -> (&'a Contents, [usize; 3]) {
        let ((nodes, x, z), y) = (column(&self.stacks, x, z), (bit + FLOOR) as usize);
        (nodes[y / SIZE], [(2 * x + c / 2) % SIZE, y % SIZE, (2 * z + c % 2) % SIZE])
    }

    #[inline(always)]
    pub fn block(&self, x: usize, z: usize, column: usize, bit: u32) -> BlockId {
        let (node, [x, y, z]) = self.locate(x, z, column, bit);
        let (voxels, mut index) = (node.voxels.view(), 0);
        for plane in voxels.planes.iter().rev() {
            one_turn_at_a_time();
            index = index << 1 | plane[x][z] >> y & 1;
        }
        voxels.palette[index as usize]
    }

    /// The block at one of these `bits` in each column of children.
    #[inline(always)]
    pub fn blocks(&self, x: usize, z: usize, bits: [u32; 4]) -> [BlockId; 4] {
        let ys = four(|c| bits[c] + FLOOR);
        if (ys[0] ^ ys[1] | ys[0] ^ ys[2] | ys[0] ^ ys[3]) >= SIZE as u32 {
            return four(|c| self.block(x, z, c, bits[c]));
        }
        let (node, [x, _, z]) = self.locate(x, z, 0, bits[0]);
        let (voxels, mut indices) = (node.voxels.view(), [0; 4]);
        for plane in voxels.planes.iter().rev() {
            one_turn_at_a_time();
            let words = children(plane, x / 2, z / 2);
            indices = four(|c| indices[c] << 1 | words[c] >> (ys[c] % SIZE as u32) & 1);
        }
        four(|c| voxels.palette[indices[c] as usize])
    }

    /// The solid children of `voxel`, as [`eight`] gives them.
    #[inline(always)]
    pub fn solid_children(&self, voxel: Voxel) -> u8 {
        eight(self.words.solid.at(voxel.x, voxel.z), voxel.bit)
    }

    /// The sum of the fills of its children, of which a whole voxel has eight times [`WHOLE`].
    #[inline(always)]
    pub fn volume(&self, voxel: Voxel) -> u8 {
        let plain = self.solid_children(voxel).count_ones() as u8 * WHOLE;
        if !voxel.is_in(&self.words.inexact) {
            return plain;
        }
        let (node, child) = self.locate(voxel.x, voxel.z, 0, voxel.bit);
        plain.wrapping_add_signed(node.correction(child))
    }

    #[inline(always)]
    pub fn shares(&self, voxel: Voxel) -> Shares {
        let wholes = bytes_of(self.solid_children(voxel)) * u64::from(WHOLE);
        let mut shares = Shares { fills: wholes, areas: wholes };
        if voxel.is_in(&self.words.inexact) {
            let (node, [x, y, z]) = self.locate(voxel.x, voxel.z, 0, voxel.bit);
            let columns = children(node.inexact.plane(), x / 2, z / 2);
            for n in ones(eight(four(|c| columns[c].into()), y as u32).into()).map(|n| n as usize) {
                if let Some(fraction) = node.fraction(x + n / 4, y + n % 2, z + n / 2 % 2) {
                    let set = |bytes: u64, share: u8| {
                        bytes & !(0xff << (8 * n)) | u64::from(share) << (8 * n)
                    };
                    shares = Shares {
                        fills: set(shares.fills, fraction.fill),
                        areas: set(shares.areas, fraction.area),
                    };
                }
            }
        }
        shares
    }
}
