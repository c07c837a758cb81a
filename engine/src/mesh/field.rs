//! One bit for each voxel, laid out so that a step along x or z is a fixed offset.
//!
//! A field has a word for each column of the padded node, z running fastest. A rule about a voxel
//! and its neighbours then is one flat loop over shifted views, which the compiler vectorises.

use std::ops::Index;

use crate::voxels::{PADDED, SIZE};

/// The offset of a step along x.
pub(super) const X: isize = PADDED as isize;
/// The offset of a step along z.
pub(super) const Z: isize = 1;

/// Columns in the rows of the node itself, which include its padding along z.
pub(super) const INNER: usize = SIZE * PADDED;
/// Columns of the whole padded node, rounded up to whole vectors.
pub(super) const WHOLE: usize = (PADDED * PADDED).next_multiple_of(8);

/// Where the first inner row starts. The words before the padding let views reach outside.
const FIRST: usize = 80;
/// Long enough that no [`Column`] needs a bounds check; the tail is never touched.
const LEN: usize = FIRST + Column::LIMIT + 96;

/// A column's place in an inner view.
#[derive(Clone, Copy)]
pub(super) struct Column(u32);

impl Column {
    const LIMIT: usize = 2048;

    #[inline(always)]
    pub fn new(index: u32) -> Self {
        Self(index)
    }

    #[inline(always)]
    pub fn at(x: usize, z: usize) -> Self {
        Self((x * PADDED + z + 1) as u32)
    }

    #[inline(always)]
    pub fn offset(self, by: isize) -> Self {
        Self(self.0.wrapping_add(by as u32))
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize % Self::LIMIT
    }

    /// Its x and z within the node.
    #[inline(always)]
    pub fn position(self) -> [u32; 2] {
        const POSITIONS: [[u8; 2]; Column::LIMIT] = {
            let mut positions = [[0; 2]; Column::LIMIT];
            let mut index = 1;
            while index < INNER {
                positions[index] = [((index - 1) / PADDED) as u8, ((index - 1) % PADDED) as u8];
                index += 1;
            }
            positions
        };
        POSITIONS[self.index()].map(u32::from)
    }
}

/// A word for each column.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Field<T = u32>([T; LEN]);

impl<T: Copy + Default> Default for Field<T> {
    fn default() -> Self {
        Self([T::default(); LEN])
    }
}

impl<T: Copy> Field<T> {
    #[inline(always)]
    fn view<const N: usize>(&self, offset: isize) -> &[T; N] {
        self.0[FIRST.wrapping_add_signed(offset)..].first_chunk().expect("views stay in the field")
    }

    #[inline(always)]
    fn view_mut<const N: usize>(&mut self, offset: isize) -> &mut [T; N] {
        let words = &mut self.0[FIRST.wrapping_add_signed(offset)..];
        words.first_chunk_mut().expect("views stay in the field")
    }

    /// For each inner column, the word `offset` away from it.
    #[inline(always)]
    pub fn inner(&self, offset: isize) -> &[T; INNER] {
        self.view(offset)
    }

    /// For each column, the word `offset` away from it.
    #[inline(always)]
    pub fn whole(&self, offset: isize) -> &[T; WHOLE] {
        self.view(offset - X)
    }

    /// `N` columns along z, from `x`, `z` within the node; the padding is at −1 and 32.
    #[inline(always)]
    pub fn row<const N: usize>(&self, x: isize, z: isize) -> &[T; N] {
        self.view(x * X + z + 1)
    }

    #[inline(always)]
    pub fn row_mut<const N: usize>(&mut self, x: isize, z: isize) -> &mut [T; N] {
        self.view_mut(x * X + z + 1)
    }

    #[inline(always)]
    pub fn inner_mut(&mut self) -> &mut [T; INNER] {
        self.view_mut(0)
    }

    #[inline(always)]
    pub fn set_inner(&mut self, word: impl FnMut(usize) -> T) {
        set(self.inner_mut(), word);
    }

    #[inline(always)]
    pub fn set_whole(&mut self, word: impl FnMut(usize) -> T) {
        set(self.view_mut::<WHOLE>(-X), word);
    }

    /// The word `offset` away from `column`.
    #[inline(always)]
    pub fn near(&self, column: Column, offset: isize) -> T {
        self.0[FIRST.wrapping_add_signed(offset) + column.index()]
    }
}

impl<T> Index<Column> for Field<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, column: Column) -> &T {
        &self.0[FIRST + column.index()]
    }
}

impl Field {
    /// The bits that any inner column has.
    #[inline(always)]
    pub fn union(&self) -> u32 {
        self.inner(0).iter().fold(0, |union, word| union | word)
    }
}

/// Sets each word from its index.
#[inline(always)]
pub(super) fn set<T, const N: usize>(words: &mut [T; N], mut word: impl FnMut(usize) -> T) {
    for (index, slot) in words.iter_mut().enumerate() {
        *slot = word(index);
    }
}

/// All ones for the inner columns that are in the node, and zero for its padding.
pub(super) const IN_NODE: [u32; INNER] = {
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
pub(super) struct Set {
    /// Bit `y` is the voxel at `y − 1`.
    pub below: Field,
    /// Bit `y` is the voxel at `y + 1`.
    pub above: Field,
}

/// The word whose bit `y` is the voxel at `y`, from the two words of a [`Set`].
#[inline(always)]
pub(super) fn level(below: u32, above: u32) -> u32 {
    below >> 1 | above << 1
}

impl Set {
    /// Adds the voxels of `other`.
    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        for (field, more) in [(&mut self.below, &other.below), (&mut self.above, &other.above)] {
            for (word, more) in field.view_mut::<WHOLE>(-X).iter_mut().zip(more.whole(0)) {
                *word |= more;
            }
        }
    }

    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        *self.below.view_mut(-X) = *other.below.whole(0);
        *self.above.view_mut(-X) = *other.above.whole(0);
    }
}
