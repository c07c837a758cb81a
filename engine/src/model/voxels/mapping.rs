//! Maps the palette indices of a node, a row at a time, in whichever way is quicker for its palette.

use super::{
    AlignedRow, Plane, SIZE, Table,
    planes::{depth, matching},
};
use crate::model::{Simd, simd::one_turn_at_a_time};

/// Up to this many entries and bits, a pass for each entry beats setting up a [`Table`].
const SHORT: usize = 8;

#[expect(clippy::large_enum_variant, reason = "the short one is there to allocate nothing")]
pub(crate) enum Mapping<'a> {
    Short { values: &'a [u32], bits: usize, rows: [AlignedRow; SHORT] },
    Long { table: Table, depth: usize },
}

impl<'a> Mapping<'a> {
    /// Each of the `values`, of which there is one for each index, fits in `bits`.
    #[inline(always)]
    pub fn new(values: &'a [u32], bits: usize) -> Self {
        if values.len() <= SHORT && bits <= SHORT || bits == 0 {
            return Self::Short { values, bits, rows: Default::default() };
        }
        let mut table = Table::default();
        table.set(values.iter().copied(), bits);
        Self::Long { table, depth: depth(values.len()) }
    }

    /// The same, where few of the `values` may be other than 0.
    #[inline(always)]
    pub fn sparse(values: &'a [u32], bits: usize) -> Self {
        let count = values.iter().filter(|&&value| value != 0).count();
        if count <= SHORT && bits <= SHORT && values.len() <= 4 * SHORT {
            return Self::Short { values, bits, rows: Default::default() };
        }
        Self::new(values, bits)
    }

    /// Row `n` of the result has bit `n` of the values in row `x`. Call it inside [`Simd::run`].
    #[inline(always)]
    pub fn row(&mut self, simd: Simd, planes: &[Plane], x: usize) -> &[AlignedRow] {
        match self {
            Self::Long { table, depth } => table.look_up(simd, &planes[..*depth], |plane| plane[x]),
            Self::Short { values, bits, rows } => {
                for row in &mut rows[..*bits] {
                    one_turn_at_a_time();
                    row.0 = [0; SIZE];
                }
                for (index, &value) in values.iter().enumerate().filter(|entry| *entry.1 != 0) {
                    let (voxels, mut left) = (matching(planes, x, index), value);
                    while left != 0 {
                        let row = &mut rows[left.trailing_zeros() as usize].0;
                        for z in 0..SIZE {
                            row[z] |= voxels[z];
                        }
                        left &= left - 1;
                    }
                }
                &rows[..*bits]
            }
        }
    }
}
