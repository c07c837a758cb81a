//! The children under an octant and around it, as one word for each column.

use bytemuck::Zeroable;

use super::{
    HALF, RING, Rect,
    bits::{EVEN, count, eight, flood, ones},
    child::{Contents, Set, Sources},
    comparison::children,
    octant::Around,
};
use crate::model::{BlockId, WHOLE, voxels::SIZE};

/// Coarse columns along a side of the window. The octant's own start at [`RING`].
pub(super) const WIDE: usize = HALF + 2 * RING;
/// The bit of the octant's lowest children. A word also has half of the nodes below and above.
pub(super) const FLOOR: u32 = 16;

pub(super) type Grid<T> = [[T; WIDE]; WIDE];

/// A coarse voxel of the window.
#[derive(Clone, Copy)]
pub(super) struct Voxel {
    pub x: usize,
    pub z: usize,
    /// An even number.
    pub bit: u32,
}

impl Voxel {
    #[inline(always)]
    pub fn is_in(self, grid: &Grid<u64>) -> bool {
        grid[self.x][self.z] >> self.bit & 1 == 1
    }
}

/// The children of each coarse column.
#[derive(Zeroable)]
pub(super) struct Words {
    pub solid: Grid<[u64; 4]>,
    /// The coarse voxels that have a child with a fraction.
    pub inexact: Grid<u64>,
}

pub(super) struct Window<'a> {
    /// By x, z and y. Those that `columns` does not need are the octant's own.
    nodes: [[[&'a Contents; 3]; 3]; 3],
    /// The columns that are to be made, in the window's coordinates.
    pub columns: Rect,
    pub words: Box<Words>,
    pub has_liquid: bool,
    pub has_plants: bool,
    /// The column of children that settles a tie. It changes from level to level, so that edges do not
    /// drift one way.
    pub decider: usize,
}

/// The fills and the areas of eight children.
#[derive(Clone, Copy)]
pub(super) struct Shares {
    pub fills: [u8; 8],
    pub areas: [u8; 8],
}

impl Shares {
    /// The sum of the fills, of which a whole voxel has eight times [`WHOLE`].
    #[inline(always)]
    pub fn volume(&self) -> u8 {
        (u64::from_le_bytes(self.fills).wrapping_mul(0x0101_0101_0101_0101) >> 56) as u8
    }
}

impl<'a> Window<'a> {
    /// `columns` are in the octant's coordinates.
    #[inline(always)]
    pub fn new(around: &Around<'a>, columns: Rect, sources: Sources<'_>) -> Self {
        let own = around.stack(1, 1)[1];
        let mut nodes = [[[own.contents(sources); 3]; 3]; 3];
        let (mut has_liquid, mut has_plants, mut has_fractions) = (false, false, false);
        for cell in Around::stacks_under(columns).cells() {
            let [x, z] = cell.to_array().map(|n| n as usize);
            nodes[x][z] = around.stack(x, z).map(|child| child.contents(sources));
            for node in nodes[x][z] {
                has_liquid |= !node.classes.liquid.is_none();
                has_plants |= !node.classes.plant.is_none();
                has_fractions |= !node.inexact.is_none();
            }
        }
        let columns = columns.moved([RING as i32; 2].into());
        let decider = 3 * usize::from(own.node.level().index() % 2);
        let mut words: Box<Words> = bytemuck::zeroed_box();
        let [xs, zs] = columns.grown(RING).ranges();
        for x in xs {
            for z in zs.clone() {
                words.solid[x][z] = read(&nodes, x, z, |node| &node.classes.solid);
                if has_fractions {
                    words.inexact[x][z] =
                        count(read(&nodes, x, z, |node| &node.inexact)).any & EVEN;
                }
            }
        }
        Self { nodes, columns, words, has_liquid, has_plants, decider }
    }

    #[inline(always)]
    pub fn read(&self, x: usize, z: usize, set: impl Fn(&Contents) -> &Set) -> [u64; 4] {
        read(&self.nodes, x, z, set)
    }

    /// The liquid children, with the plants that stand under a liquid.
    #[inline(always)]
    pub fn liquid(&self, x: usize, z: usize) -> [u64; 4] {
        if !self.has_liquid {
            return [0; 4];
        }
        let mut liquid = self.read(x, z, |node| &node.classes.liquid);
        if self.has_plants && liquid != [0; 4] {
            let plants = self.read(x, z, |node| &node.classes.plant);
            for c in 0..4 {
                let down = |from| flood(from, plants[c], |bits, by| bits >> by);
                liquid[c] = down(down(liquid[c]));
            }
        }
        liquid
    }

    /// The node that holds the child at `bit` of `column` under `x`, `z`, and its place there.
    #[inline(always)]
    fn locate(&self, x: usize, z: usize, column: usize, bit: u32) -> (&'a Contents, [usize; 3]) {
        let [x, z] = [(x, column / 2), (z, column % 2)].map(|(n, odd)| 2 * (n + HALF - RING) + odd);
        let y = (bit + FLOOR) as usize;
        (self.nodes[x / SIZE][z / SIZE][y / SIZE], [x % SIZE, y % SIZE, z % SIZE])
    }

    #[inline(always)]
    pub fn block(&self, x: usize, z: usize, column: usize, bit: u32) -> BlockId {
        let (node, [x, y, z]) = self.locate(x, z, column, bit);
        node.voxels.get(x, y, z)
    }

    /// The solid children of `voxel`, as [`eight`] gives them.
    #[inline(always)]
    pub fn solid_children(&self, voxel: Voxel) -> u8 {
        eight(&self.words.solid[voxel.x][voxel.z], voxel.bit)
    }

    #[inline(always)]
    pub fn shares(&self, voxel: Voxel) -> Shares {
        // Each bit is copied to a byte of its own, and made a whole share.
        let bits =
            (u64::from(self.solid_children(voxel)) * 0x0101_0101_0101_0101) & 0x8040_2010_0804_0201;
        let wholes =
            ((bits + 0x7f7f_7f7f_7f7f_7f7f) >> 7 & 0x0101_0101_0101_0101) * u64::from(WHOLE);
        let mut shares = Shares { fills: wholes.to_le_bytes(), areas: wholes.to_le_bytes() };
        if voxel.is_in(&self.words.inexact) {
            let (node, [x, y, z]) = self.locate(voxel.x, voxel.z, 0, voxel.bit);
            let columns = children(node.inexact.plane(), x / 2, z / 2).map(u64::from);
            for n in ones(eight(&columns, y as u32).into()).map(|n| n as usize) {
                if let Some(fraction) = node.fraction(x + n / 4, y + n % 2, z + n / 2 % 2) {
                    (shares.fills[n], shares.areas[n]) = (fraction.fill, fraction.area);
                }
            }
        }
        shares
    }
}

#[inline(always)]
fn read(
    nodes: &[[[&Contents; 3]; 3]; 3],
    x: usize,
    z: usize,
    set: impl Fn(&Contents) -> &Set,
) -> [u64; 4] {
    let (x, z) = (x + HALF - RING, z + HALF - RING);
    let [below, own, above] = &nodes[x / HALF][z / HALF];
    let under = |node| children(set(node).plane(), x % HALF, z % HALF);
    let (below, own, above, mut words) = (under(below), under(own), under(above), [0; 4]);
    for c in 0..4 {
        words[c] =
            u64::from(below[c]) >> FLOOR | u64::from(own[c]) << FLOOR | u64::from(above[c]) << 48;
    }
    words
}
