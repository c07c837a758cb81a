//! Arithmetic on columns of children.
//!
//! A coarse column has four columns of children, with z running fastest. In their words a coarse voxel is
//! an even bit, at the position of its lower children.

use std::ops::{BitAnd, BitOr, BitXor, Shr};

pub(super) const EVEN: u64 = 0x5555_5555_5555_5555;

/// `array::from_fn` for four, in a form that is always inlined.
#[inline(always)]
pub(super) fn four<T>(each: impl Fn(usize) -> T) -> [T; 4] {
    [each(0), each(1), each(2), each(3)]
}

/// The even bits of `word`, side by side.
#[inline(always)]
pub(super) fn even_bits(word: u32) -> u32 {
    let bits = word & EVEN as u32;
    let bits = (bits | bits >> 1) & 0x3333_3333;
    let bits = (bits | bits >> 2) & 0x0f0f_0f0f;
    let bits = (bits | bits >> 4) & 0x00ff_00ff;
    (bits | bits >> 8) & 0xffff
}

/// The inverse of [`even_bits`].
#[inline(always)]
pub(super) fn to_even_bits(half: u32) -> u32 {
    let bits = (half | half << 8) & 0x00ff_00ff;
    let bits = (bits | bits << 4) & 0x0f0f_0f0f;
    let bits = (bits | bits << 2) & 0x3333_3333;
    (bits | bits << 1) & EVEN as u32
}

/// Whether any of the `words` is not zero.
#[inline(always)]
pub(super) fn any<const N: usize>(words: &[[u32; N]; N]) -> bool {
    let mut all = 0;
    for &word in words.as_flattened() {
        all |= word;
    }
    all != 0
}

/// Spreads `from` by up to 15 steps into bits that are `open`.
#[inline(always)]
pub(super) fn flood(from: u64, open: u64, shift: impl Fn(u64, u32) -> u64) -> u64 {
    let step =
        |(from, open): (u64, u64), by| (from | open & shift(from, by), open & shift(open, by));
    step(step(step(step((from, open), 1), 2), 4), 8).0
}

pub(super) trait Word:
    Copy
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shr<u32, Output = Self>
{
}

impl Word for u32 {}
impl Word for u64 {}

/// Which coarse voxels have so many of their eight children in a set. The odd bits mean nothing.
#[derive(Clone, Copy)]
pub(super) struct Count<W> {
    pub any: W,
    pub two: W,
    pub four: W,
    pub all: W,
}

#[inline(always)]
pub(super) fn count<W: Word>([a, b, c, d]: [W; 4]) -> Count<W> {
    let Columns { any, two, three, all } = columns([a, b, c, d]);
    Count {
        any: any | any >> 1,
        two: two | two >> 1 | any & any >> 1,
        four: all | all >> 1 | three & any >> 1 | any & three >> 1 | two & two >> 1,
        all: all & all >> 1,
    }
}

/// Which bits are set in so many of four columns.
#[derive(Clone, Copy)]
pub(super) struct Columns<W> {
    pub any: W,
    pub two: W,
    pub three: W,
    pub all: W,
}

#[inline(always)]
pub(super) fn columns<W: Word>([a, b, c, d]: [W; 4]) -> Columns<W> {
    let (either, both) = ([a | b, c | d], [a & b, c & d]);
    Columns {
        any: either[0] | either[1],
        two: both[0] | both[1] | either[0] & either[1],
        three: both[0] & either[1] | either[0] & both[1],
        all: both[0] & both[1],
    }
}

/// The children of the voxel at `bit`: bit 4 × x + 2 × z + y of the result.
#[inline(always)]
pub(super) fn eight(columns: [u64; 4], bit: u32) -> u8 {
    let [a, b, c, d] = four(|c| columns[c] >> bit & 3);
    (a | b << 2 | c << 4 | d << 6) as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_agree_with_counting_every_set_of_children() {
        for children in 0..=u8::MAX {
            let words = [0, 2, 4, 6].map(|shift| u64::from(children >> shift & 3) << 6);
            let Count { any, two, four, all } = count(words);
            let expected = [1, 2, 4, 8].map(|least| children.count_ones() >= least);
            assert_eq!([any, two, four, all].map(|word| word >> 6 & 1 == 1), expected);
            assert_eq!(eight(words, 6), children);
            assert_eq!(
                even_bits(to_even_bits(u32::from(children) * 257)),
                u32::from(children) * 257
            );
        }
    }
}
