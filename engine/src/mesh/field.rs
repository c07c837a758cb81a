//! One bit for each voxel, laid out so that a step along x or z is a fixed offset.
//!
//! A field has a word for each column of the padded node, z running fastest. A rule about a voxel
//! and its neighbours then is one flat loop over shifted views, which the compiler vectorises.

use super::lanes::{Lanes, WIDEST};
use crate::model::voxels::{PADDED, SIZE, planes::ones};

/// The offset of a step along x.
pub(super) const X: isize = PADDED as isize;
/// The offset of a step along z.
pub(super) const Z: isize = 1;

/// The *inner* columns: the node's 32 rows, each with its two columns of padding along z.
pub(super) const INNER: usize = SIZE * PADDED;
/// The columns of the whole padded node: the inner ones, and a margin on each side that covers the
/// row of padding there.
pub(super) const WHOLE: usize = INNER + 2 * MARGIN;
const MARGIN: usize = PADDED.next_multiple_of(8);

/// Where the first inner row starts. The words before the padding let views reach outside.
const FIRST: usize = 160;
/// Long enough that no [`Strip`] needs a bounds check; most of the tail is never touched.
const LEN: usize = FIRST + Strip::LIMIT + 176;

/// As many consecutive columns as a vector has lanes. It holds the index of the first among the
/// inner columns.
#[derive(Clone, Copy)]
pub(super) struct Strip(usize);

impl Strip {
    const LIMIT: usize = 2048;

    #[inline(always)]
    pub fn new<L: Lanes>(index: u8) -> Self {
        Self(usize::from(index) * L::COUNT)
    }

    #[inline(always)]
    pub fn offset(self, by: isize) -> Self {
        Self(self.0.wrapping_add_signed(by) % Self::LIMIT)
    }

    /// The x and z of each column within the node, packed as in a [`Quad`](super::Quad).
    #[inline(always)]
    pub fn positions(self) -> &'static [u32; WIDEST] {
        static POSITIONS: Field = {
            let mut words = [0; LEN];
            let mut index = 0;
            while index < INNER {
                words[FIRST + index + 1] = (index / PADDED + ((index % PADDED) << 10)) as u32;
                index += 1;
            }
            Field(words)
        };
        POSITIONS.strip(self, 0)
    }
}

/// A word for each column.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Field([u32; LEN]);

impl Default for Field {
    fn default() -> Self {
        Self([0; LEN])
    }
}

impl Field {
    #[inline(always)]
    fn view<const N: usize>(&self, offset: isize) -> &[u32; N] {
        self.0[FIRST.wrapping_add_signed(offset)..].first_chunk().expect("views stay in the field")
    }

    #[inline(always)]
    fn view_mut<const N: usize>(&mut self, offset: isize) -> &mut [u32; N] {
        let words = &mut self.0[FIRST.wrapping_add_signed(offset)..];
        words.first_chunk_mut().expect("views stay in the field")
    }

    /// For each inner column, the word `offset` away from it.
    #[inline(always)]
    pub fn inner(&self, offset: isize) -> &[u32; INNER] {
        self.view(offset)
    }

    #[inline(always)]
    pub fn inner_mut(&mut self) -> &mut [u32; INNER] {
        self.view_mut(0)
    }

    /// For each column, the word `offset` away from it.
    #[inline(always)]
    pub fn whole(&self, offset: isize) -> &[u32; WHOLE] {
        self.view(offset - MARGIN as isize)
    }

    #[inline(always)]
    pub fn whole_mut(&mut self) -> &mut [u32; WHOLE] {
        self.view_mut(-(MARGIN as isize))
    }

    /// `N` columns along z, from `x`, `z` within the node; the padding is at −1 and 32.
    #[inline(always)]
    pub fn row<const N: usize>(&self, x: isize, z: isize) -> &[u32; N] {
        self.view(x * X + z + 1)
    }

    #[inline(always)]
    pub fn row_mut<const N: usize>(&mut self, x: isize, z: isize) -> &mut [u32; N] {
        self.view_mut(x * X + z + 1)
    }

    /// The words `offset` away from those of `strip`.
    #[inline(always)]
    pub fn strip(&self, strip: Strip, offset: isize) -> &[u32; WIDEST] {
        self.view((strip.0 % Strip::LIMIT) as isize + offset)
    }

    #[inline(always)]
    pub fn strip_mut(&mut self, strip: Strip) -> &mut [u32; WIDEST] {
        self.view_mut((strip.0 % Strip::LIMIT) as isize)
    }
}

/// All ones for the inner columns that are in the node, and zero for its padding.
pub(super) static IN_NODE: [u32; INNER] = {
    let mut mask = [0; INNER];
    let mut index = 0;
    while index < INNER {
        if (index + 1) % PADDED > 1 {
            mask[index] = !0;
        }
        index += 1;
    }
    mask
};

/// A set of voxels of the padded node. Its 34 heights are held as two overlapping words.
#[derive(Clone, Default)]
pub(super) struct VoxelSet {
    /// Bit `y` is the voxel at `y − 1`.
    pub below: Field,
    /// Bit `y` is the voxel at `y + 1`.
    pub above: Field,
}

/// The word whose bit `y` is the voxel at `y`, from the two words of a [`VoxelSet`].
#[inline(always)]
pub(super) fn middle(below: u32, above: u32) -> u32 {
    below >> 1 | above << 1
}

impl VoxelSet {
    /// The 34 voxels of a column, with bit 0 in the padding.
    #[inline(always)]
    pub fn column(&self, x: isize, z: isize) -> u64 {
        u64::from(self.below.row::<1>(x, z)[0]) | u64::from(self.above.row::<1>(x, z)[0]) << 2
    }

    /// The z and the [voxels](Self::column) of each column in the padded row `x` that has any.
    #[inline(always)]
    pub fn occupied_columns(&self, x: isize) -> impl Iterator<Item = (isize, u64)> {
        let (below, above) = (self.below.row::<PADDED>(x, -1), self.above.row::<PADDED>(x, -1));
        let mut own = 0_u32;
        for z in 0..SIZE {
            own |= u32::from(below[z + 1] | above[z + 1] != 0) << z;
        }
        let padding = |z: usize| u64::from(below[z] | above[z] != 0) << z;
        let occupied = padding(0) | u64::from(own) << 1 | padding(PADDED - 1);
        ones(occupied).map(move |z| (z as isize - 1, self.column(x, z as isize - 1)))
    }

    #[inline(always)]
    pub fn add_column(&mut self, x: isize, z: isize, voxels: u64) {
        self.below.row_mut::<1>(x, z)[0] |= voxels as u32;
        self.above.row_mut::<1>(x, z)[0] |= (voxels >> 2) as u32;
    }

    pub fn clear(&mut self) {
        self.below.whole_mut().fill(0);
        self.above.whole_mut().fill(0);
    }

    /// Becomes `first` without either of `less`.
    #[inline(always)]
    pub fn subtract(&mut self, first: &Self, less: [&Self; 2]) {
        let rule = |a: u32, b: u32, c: u32| a & !(b | c);
        combine(&mut self.below, [&first.below, &less[0].below, &less[1].below], rule);
        combine(&mut self.above, [&first.above, &less[0].above, &less[1].above], rule);
    }

    /// Adds those of `plants` that stand under `liquids`, or under another plant.
    pub fn add_submerged(&mut self, plants: &Self, liquids: &Self) {
        let (below, above) = (self.below.whole_mut(), self.above.whole_mut());
        let [plant_below, plant_above] = [plants.below.whole(0), plants.above.whole(0)];
        let [liquid_below, liquid_above] = [liquids.below.whole(0), liquids.above.whole(0)];
        for i in 0..WHOLE {
            let cover_above = plant_above[i] | liquid_above[i];
            below[i] |= plant_below[i] & middle(plant_below[i] | liquid_below[i], cover_above);
            above[i] |= plant_above[i] & cover_above >> 1;
        }
    }

    /// Becomes the union of `first` and `more`.
    #[inline(always)]
    pub fn unite(&mut self, first: &Self, more: [&Self; 2]) {
        let rule = |a, b, c| a | b | c;
        combine(&mut self.below, [&first.below, &more[0].below, &more[1].below], rule);
        combine(&mut self.above, [&first.above, &more[0].above, &more[1].above], rule);
    }
}

#[inline(always)]
fn combine(out: &mut Field, [a, b, c]: [&Field; 3], rule: impl Fn(u32, u32, u32) -> u32) {
    let (out, a, b, c) = (out.whole_mut(), a.whole(0), b.whole(0), c.whole(0));
    for i in 0..WHOLE {
        out[i] = rule(a[i], b[i], c[i]);
    }
}
