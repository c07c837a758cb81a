//! Downsamples the 16³ coarse voxels that lie over one child node.
//!
//! Until it is packed, a coarse voxel is an even bit of a word, at the position of its lower
//! children.

use glam::IVec3;

use super::lanes::{LANES, Lanes};
use crate::model::{
    BlockId, BlockKind, Blocks, Simd,
    simd::one_turn_at_a_time,
    voxels::{
        Canvas, Plane, SIZE, VoxelsRef,
        planes::{NONE, Palette, Row, depth, look_up},
    },
};

/// One bit for each voxel of an octant: bit `y` of lane `z` of entry `x`.
type OctantBits = [Lanes; LANES];
/// One bit for each child of a row of coarse voxels, in its four columns, with z running fastest.
type Children = [Lanes; 4];

/// The planes that children are read into: two for their class, and then their palette index.
const SOLID: usize = 0;
const LIQUID: usize = 1;
const INDEX: usize = 2;

/// The bit of the plane that says what `block` is; none if it counts as air.
fn class(blocks: &Blocks, block: BlockId) -> u32 {
    match blocks.kind(block) {
        BlockKind::Empty | BlockKind::Plant => 0,
        BlockKind::Liquid => 1 << LIQUID,
        BlockKind::Opaque | BlockKind::Cutout | BlockKind::Translucent => 1 << SOLID,
    }
}

pub(super) struct Octant {
    /// Its lowest corner in the parent.
    corner: IVec3,
    /// The downsample of the current children.
    palette: Palette,
    planes: Vec<OctantBits>,
    /// The voxels that are replaced by the downsample, not counting strays.
    taken: OctantBits,
    /// Strays: voxels that the generator made solid, though none of their generated children is.
    strays: OctantBits,
    /// The voxels that had a solid child and have been dug away.
    dug: OctantBits,
    /// The voxels that cannot support a stray: those that are not solid, and strays.
    loose: OctantBits,
}

impl Octant {
    /// Compares the `current` and the `generated` child that lie under `corner` of the generated
    /// `parent`.
    pub fn new(
        [current, generated, parent]: [VoxelsRef<'_>; 3],
        corner: IVec3,
        blocks: &Blocks,
    ) -> Box<Self> {
        let mut palette = Palette::new(&[BlockId::AIR]);
        let mut entry = |&block: &BlockId| match class(blocks, block) {
            0 => 0,
            class => (palette.index(block) as u32) << INDEX | class,
        };
        let sources = [current, generated].map(|voxels| MappedPlanes {
            planes: voxels.planes,
            table: voxels.palette.iter().map(&mut entry).collect(),
        });
        let solid = parent.palette.iter().map(|&block| class(blocks, block) & 1 << SOLID);
        let parent = MappedPlanes { planes: parent.planes, table: solid.collect() };
        let blank = OctantBits::default();
        let planes = vec![blank; depth(palette.blocks().len())];
        let (taken, strays, dug, loose) = (blank, blank, blank, blank);
        let mut octant = Box::new(Self { corner, palette, planes, taken, strays, dug, loose });
        Simd::detect().run(
            #[inline(always)]
            || octant.compare(&sources, &parent),
        );
        octant
    }

    #[inline(always)]
    fn compare(&mut self, [current, generated]: &[MappedPlanes<'_>; 2], parent: &MappedPlanes<'_>) {
        let depth = self.planes.len();
        let (mut now, mut then) = (CoarseRow::new(depth), CoarseRow::new(depth));
        let is_uniform = [current, generated, parent].iter().all(|source| source.planes.is_empty());
        for x in 0..if is_uniform { 1 } else { LANES } {
            for (row, source) in [(&mut now, current), (&mut then, generated)] {
                // Every row of a uniform child is the same.
                if x == 0 || !source.planes.is_empty() {
                    row.downsample(source, x);
                }
            }
            let [mut changed, mut mixed, mut differs] = [Lanes::default(); 3];
            for n in 0..depth {
                let (now_bits, then_bits) = (&now.children[INDEX + n], &then.children[INDEX + n]);
                for column in 0..4 {
                    changed = changed | now_bits[column] ^ then_bits[column];
                    mixed = mixed | now_bits[column] ^ now_bits[0];
                }
                mixed = mixed | (now_bits[0] ^ now_bits[0] >> 1) & Lanes::splat(0x5555_5555);
                differs = differs | now.coarse[n] ^ then.coarse[n];
                self.planes[n][x] = now.coarse[n].even_bits();
            }
            let taken = (differs | (changed | changed >> 1) & !(mixed | mixed >> 1)).even_bits();

            let mut row = [[0; SIZE]];
            look_up(parent.planes, self.corner.x as usize + x, &parent.table, &mut row);
            let row = &row[0][self.corner.z as usize..][..LANES];
            let was_solid = Lanes::from_fn(|z| row[z] >> self.corner.y & 0xffff);
            let is_solid = taken.pick(now.solid.even_bits(), was_solid);
            let (backed, was_backed) = (now.any_solid().even_bits(), then.any_solid().even_bits());
            self.taken[x] = taken;
            self.strays[x] = was_solid & !was_backed & !taken;
            self.dug[x] = was_backed & !is_solid & (was_solid | !backed);
            self.loose[x] = is_solid ^ Lanes::splat(0xffff) | self.strays[x];
        }
        if is_uniform {
            let masks = [&mut self.taken, &mut self.strays, &mut self.dug, &mut self.loose];
            self.planes.iter_mut().chain(masks).for_each(|bits| *bits = [bits[0]; LANES]);
        }
    }

    pub fn has_strays(&self) -> bool {
        self.strays != OctantBits::default()
    }

    pub fn is_dug(&self) -> bool {
        self.dug != OctantBits::default()
    }

    /// The voxels that take the downsample, given the octants below and above where those have
    /// been edited.
    pub fn taken(&self, below: Option<&Self>, above: Option<&Self>) -> Option<OctantBits> {
        let mut taken = self.taken;
        for x in (0..LANES).filter(|&x| self.strays[x] != Lanes::default()) {
            let masks = |octant: Option<&Self>| octant.map(|it| [it.dug[x], it.loose[x]]);
            let [below, own, above] =
                [below, Some(self), above].map(|it| masks(it).unwrap_or_default());
            let up = flood([0, 1].map(|n| below[n] | own[n] << 16), |bits, by| bits << by) >> 16;
            let down = flood([0, 1].map(|n| own[n] | above[n] << 16), |bits, by| bits >> by);
            taken[x] = taken[x] | self.strays[x] & (up | down);
        }
        (taken != OctantBits::default()).then_some(taken)
    }

    /// Writes the downsample to the voxels of the parent that are `taken`.
    pub fn write(&self, taken: &OctantBits, parent: &mut Canvas) {
        let to_plane = |bits| to_plane(bits, self.corner);
        let planes: Vec<Plane> = self.planes.iter().map(to_plane).collect();
        let downsample = VoxelsRef { palette: self.palette.blocks(), planes: &planes };
        let first = self.corner.x as usize;
        parent.copy(downsample, &to_plane(taken), first..first + LANES);
    }
}

/// Sets the octant at `corner` of `mask`.
pub(super) fn mark(mask: &mut Plane, corner: IVec3) {
    for row in &mut mask[corner.x as usize..][..LANES] {
        row[corner.z as usize..][..LANES].iter_mut().for_each(|word| *word |= 0xffff << corner.y);
    }
}

fn to_plane(bits: &OctantBits, corner: IVec3) -> Plane {
    let mut plane = NONE;
    for (row, &lanes) in plane[corner.x as usize..].iter_mut().zip(bits) {
        row[corner.z as usize..][..LANES].copy_from_slice(&(lanes << corner.y as u32).0);
    }
    plane
}

/// Spreads `from` by up to 15 steps over bits that are `open`.
fn flood([mut from, mut open]: [Lanes; 2], shift: impl Fn(Lanes, u32) -> Lanes) -> Lanes {
    for by in [1, 2, 4, 8] {
        from = from | open & shift(from, by);
        open = open & shift(open, by);
    }
    from
}

/// A node's planes, and what each of its palette entries is read as.
struct MappedPlanes<'a> {
    planes: &'a [Plane],
    table: Vec<u32>,
}

/// One row of coarse voxels along z, and their children.
struct CoarseRow {
    rows: Vec<Row>,
    children: Vec<Children>,
    /// The planes of the downsample's palette index, in which air is 0.
    coarse: Vec<Lanes>,
    /// Where the downsample is solid.
    solid: Lanes,
}

impl CoarseRow {
    fn new(depth: usize) -> Self {
        Self {
            rows: vec![[0; SIZE]; INDEX + depth],
            children: vec![Children::default(); INDEX + depth],
            coarse: vec![Lanes::default(); depth],
            solid: Lanes::default(),
        }
    }

    /// Reads and downsamples the children of row `x`.
    #[inline(always)]
    fn downsample(&mut self, source: &MappedPlanes<'_>, x: usize) {
        for dx in 0..2 {
            look_up(source.planes, 2 * x + dx, &source.table, &mut self.rows);
            for (children, row) in self.children.iter_mut().zip(&self.rows) {
                one_turn_at_a_time();
                children[2 * dx] = Lanes::from_fn(|z| row[2 * z]);
                children[2 * dx + 1] = Lanes::from_fn(|z| row[2 * z + 1]);
            }
        }
        let (solids, liquids) = (self.children[SOLID], self.children[LIQUID]);
        let mut filled = solids;
        for c in 0..4 {
            filled[c] = solids[c] | liquids[c];
        }
        let solid = at_least_four(&solids);
        let liquid = at_least_four(&filled) & !solid;

        // In each column, whether the upper child is of the voxel's class, and whether either is.
        let [mut upper, mut has] = [Children::default(); 2];
        for c in 0..4 {
            one_turn_at_a_time();
            upper[c] = solids[c] >> 1 & solid | liquids[c] >> 1 & liquid;
            has[c] = upper[c] | solids[c] & solid | liquids[c] & liquid;
        }
        const PAIRS: [(usize, usize); 6] = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)];
        let mut unlike = [Lanes::default(); 6];
        for children in &self.children[INDEX..] {
            one_turn_at_a_time();
            let tops = tops(children, &upper);
            for (unlike, (a, b)) in unlike.iter_mut().zip(PAIRS) {
                *unlike = *unlike | tops[a] ^ tops[b];
            }
        }
        // Among four, the commonest is that of the first column to have a like one, if any has.
        let (mut paired, mut any_pair) = (Children::default(), Lanes::default());
        for (unlike, (a, b)) in unlike.into_iter().zip(PAIRS) {
            paired[a] = paired[a] | has[a] & has[b] & !unlike;
            any_pair = any_pair | paired[a];
        }
        for (coarse, children) in self.coarse.iter_mut().zip(&self.children[INDEX..]) {
            one_turn_at_a_time();
            let (tops, mut bits) = (tops(children, &upper), Lanes::default());
            for c in (0..4).rev() {
                bits = any_pair.pick(paired[c], has[c]).pick(tops[c], bits);
            }
            *coarse = bits;
        }
        self.solid = solid;
    }

    #[inline(always)]
    fn any_solid(&self) -> Lanes {
        let [a, b, c, d] = self.children[SOLID];
        let any = a | b | c | d;
        any | any >> 1
    }
}

#[inline(always)]
fn tops(children: &Children, upper: &Children) -> Children {
    let mut tops = *children;
    for c in 0..4 {
        one_turn_at_a_time();
        tops[c] = upper[c].pick(children[c] >> 1, children[c]);
    }
    tops
}

#[inline(always)]
fn at_least_four(&[a, b, c, d]: &Children) -> Lanes {
    /// The ones, twos and fours of the count in two columns.
    #[inline(always)]
    fn count(a: Lanes, b: Lanes) -> [Lanes; 3] {
        let (one, two) = (a ^ b, a & b);
        [one ^ one >> 1, two ^ two >> 1 ^ (one & one >> 1), two & two >> 1]
    }
    let (s, t) = (count(a, b), count(c, d));
    s[2] | t[2] | s[1] & t[1] | (s[1] | t[1]) & s[0] & t[0]
}
