//! Maps palette indices to other numbers without leaving the bit planes.
//!
//! The indices are taken in groups of four, which differ only in the two lowest planes. Within a
//! group, one bit of the result is one of the 16 boolean functions of those two planes. So all 16
//! are computed once, and each bit of the result costs an AND and an OR for each group.

use super::{
    SIZE,
    planes::{Row, depth},
};
use crate::model::{Simd, simd::one_turn_at_a_time};

/// Indices in a group.
const GROUP: usize = 4;
/// With more entries than this, it is quicker to look each voxel up.
const MOST_GROUPED: usize = 256;

/// A [`Row`] that no vector load has to read from two cache lines.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct AlignedRow(pub Row);

/// A value for each palette index, and the memory to look rows of indices up in. Keep one for reuse.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    values: Vec<u32>,
    /// For each bit of the values and each group: that bit of the group's four values.
    truth_tables: Vec<u8>,
    /// How many groups have entries.
    group_count: usize,
    /// For each group, the voxels whose index is in it.
    groups: Vec<AlignedRow>,
    input: Vec<AlignedRow>,
    output: Vec<AlignedRow>,
}

impl Table {
    /// Replaces the values, each of which fits in `bits`. There must be at least one.
    #[inline(always)]
    pub fn set(&mut self, values: impl Iterator<Item = u32>, bits: usize) {
        self.values.clear();
        self.values.extend(values);
        self.prepare(bits);
    }

    fn prepare(&mut self, bits: usize) {
        let entries = self.values.len();
        self.input.resize(depth(entries), AlignedRow::default());
        self.output.resize(bits, AlignedRow::default());
        self.values.resize(entries.next_power_of_two().max(GROUP), 0);
        self.truth_tables.clear();
        if (2..=MOST_GROUPED).contains(&entries) {
            self.group_count = entries.div_ceil(GROUP);
            self.truth_tables.resize(bits * self.group_count, 0);
            for (g, group) in
                self.values.as_chunks::<GROUP>().0[..self.group_count].iter().enumerate()
            {
                for n in 0..bits {
                    let [a, b, c, d] = group.map(|value| value >> n & 1);
                    self.truth_tables[n * self.group_count + g] =
                        (a | b << 1 | c << 2 | d << 3) as u8;
                }
            }
            if self.groups.len() < self.values.len() / GROUP {
                self.groups.resize(self.values.len() / GROUP, AlignedRow::default());
            }
        }
    }

    /// Looks up the indices that `row_of` finds in each of `planes`. Row `n` of the result has bit
    /// `n` of their values. Call it inside [`Simd::run`].
    #[inline(always)]
    pub fn look_up<P>(
        &mut self,
        simd: Simd,
        planes: &[P],
        row_of: impl Fn(&P) -> Row,
    ) -> &[AlignedRow] {
        for (input, plane) in self.input.iter_mut().zip(planes) {
            one_turn_at_a_time();
            input.0 = row_of(plane);
        }
        match self.input.len() {
            0 => self.fill(),
            _ if self.truth_tables.is_empty() => self.by_voxel(simd),
            _ => self.by_group(),
        }
        &self.output
    }

    #[inline(always)]
    fn fill(&mut self) {
        for (n, output) in self.output.iter_mut().enumerate() {
            one_turn_at_a_time();
            output.0 = [(self.values[0] >> n & 1).wrapping_neg(); SIZE];
        }
    }

    #[inline(always)]
    fn by_group(&mut self) {
        let (low, high) = (self.input[0].0, self.input.get(1).map_or([0; SIZE], |row| row.0));
        let mut functions = [AlignedRow::default(); 1 << GROUP];
        for z in 0..SIZE {
            let of_low = [0, !low[z], low[z], !0];
            for truth in 0..1 << GROUP {
                functions[truth].0[z] = of_low[truth % 4] & !high[z] | of_low[truth / 4] & high[z];
            }
        }

        self.groups[0].0 = [!0; SIZE];
        for (n, &AlignedRow(plane)) in self.input.iter().skip(2).enumerate() {
            let (clear, set) = self.groups.split_at_mut(1 << n);
            for (clear, set) in clear.iter_mut().zip(set) {
                one_turn_at_a_time();
                let (mut without, mut with) = (clear.0, clear.0);
                for z in 0..SIZE {
                    (without[z], with[z]) = (without[z] & !plane[z], with[z] & plane[z]);
                }
                (clear.0, set.0) = (without, with);
            }
        }

        let mut truth_tables = &self.truth_tables[..];
        for output in &mut self.output {
            let (own, rest) = truth_tables.split_at(self.group_count);
            let mut found = [0; SIZE];
            for (group, &truth) in self.groups.iter().zip(own) {
                one_turn_at_a_time();
                let function = &functions[usize::from(truth) % functions.len()];
                for z in 0..SIZE {
                    found[z] |= group.0[z] & function.0[z];
                }
            }
            (output.0, truth_tables) = (found, rest);
        }
    }

    #[cold]
    #[inline(never)]
    fn by_voxel(&mut self, simd: Simd) {
        simd.run(
            #[inline(always)]
            || {
                self.output.fill(AlignedRow::default());
                for y in 0..SIZE {
                    let mut values = [0; SIZE];
                    for (n, plane) in self.input.iter().enumerate() {
                        one_turn_at_a_time();
                        for z in 0..SIZE {
                            values[z] |= (plane.0[z] >> y & 1) << n;
                        }
                    }
                    for value in &mut values {
                        *value = self.values[*value as usize];
                    }
                    for (n, output) in self.output.iter_mut().enumerate() {
                        one_turn_at_a_time();
                        for z in 0..SIZE {
                            output.0[z] |= (values[z] >> n & 1) << y;
                        }
                    }
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use super::*;

    #[test]
    fn every_index_gets_its_value_whatever_the_length_of_the_table() {
        let (mut rng, mut table) = (fastrand::Rng::with_seed(1), Table::default());
        for entries in (1..70).chain([255, 256, 257, 3, 5_000, 1]) {
            let bits = rng.usize(0..22);
            let values: Vec<_> = (0..entries).map(|_| rng.u32(..1 << bits)).collect();
            let indices: [Row; SIZE] = from_fn(|_| from_fn(|_| rng.u32(..entries)));
            let plane = |n, value: &dyn Fn(u32) -> u32| {
                indices.map(|column| (0..SIZE).map(|y| (value(column[y]) >> n & 1) << y).sum())
            };
            let planes: Vec<Row> = (0..16).map(|n| plane(n, &|index| index)).collect();
            let expected: Vec<Row> =
                (0..bits).map(|n| plane(n, &|index| values[index as usize])).collect();
            table.set(values.iter().copied(), bits);
            for simd in Simd::available() {
                let found = table.look_up(simd, &planes, |row| *row);
                assert!(found.iter().map(|row| &row.0).eq(&expected), "{entries} entries");
            }
        }
    }
}
