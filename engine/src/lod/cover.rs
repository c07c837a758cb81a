//! How much of a coarse voxel's face its children hide. It works on eight bytes in a word.

use super::window::{BYTES, Shares, bytes_of, sum};
use crate::model::WHOLE;

/// A whole face.
pub(super) const FACE: u8 = 4 * WHOLE;

/// For x, y and z: the step between two children in a line, and the children of the lower half.
pub(super) const AXES: [(usize, u8); 3] = [(4, 0x0f), (1, 0x55), (2, 0x33)];

/// The children of the lower half along `axis` if `side` is 0, or else of the upper half.
#[inline(always)]
pub(super) fn half(axis: usize, side: usize) -> u8 {
    if side == 0 { AXES[axis].1 } else { !AXES[axis].1 }
}

/// A byte of ones wherever that of `a` is at least that of `b`. All are under 128.
#[inline(always)]
fn at_least(a: u64, b: u64) -> u64 {
    (((a | (0x80 * BYTES)) - b) >> 7 & BYTES) * 0xff
}

#[inline(always)]
fn least(a: u64, b: u64) -> u64 {
    a ^ (a ^ b) & at_least(a, b)
}

impl Shares {
    /// How much is hidden along `axis`, leaving out the halves that are `ignored`.
    #[inline(always)]
    pub fn cover(self, axis: usize, ignored: [bool; 2]) -> u8 {
        let (step, lower) = (8 * AXES[axis].0, bytes_of(AXES[axis].1) * 0xff);
        let of_half = |bytes: u64, side: usize| {
            if ignored[side] { 0 } else { bytes >> (side * step) & lower }
        };
        // Sheets lie side by side, and bulk lies one behind the other.
        let overlap = least(of_half(self.fills, 0), of_half(self.fills, 1));
        let lines = of_half(self.areas, 0) + of_half(self.areas, 1) - overlap;
        sum(least(lines, u64::from(WHOLE) * BYTES))
    }

    #[inline(always)]
    pub fn greatest_cover(self) -> u8 {
        self.cover(0, [false; 2]).max(self.cover(1, [false; 2])).max(self.cover(2, [false; 2]))
    }

    /// Only the children that were kept as thin, and none unless one of those is among the `clear` ones.
    #[inline(always)]
    pub fn of_thin_children(self, clear: u8) -> Self {
        let thin =
            !at_least(self.fills, u64::from(WHOLE / 2) * BYTES) & !at_least(self.fills, self.areas);
        let kept = if thin & bytes_of(clear) == 0 { 0 } else { thin };
        Self { fills: self.fills & kept, areas: self.areas & kept }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cover_is_that_of_adding_up_the_lines_one_by_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let fills = [0; 8].map(|_| rng.u8(..=WHOLE));
            let areas = fills.map(|fill| rng.u8(fill..=WHOLE));
            let shares =
                Shares { fills: u64::from_le_bytes(fills), areas: u64::from_le_bytes(areas) };
            let (axis, ignored) = (rng.usize(..3), [rng.bool(), rng.bool()]);
            let line = |first: usize| {
                let both = |shares: [u8; 8]| {
                    [0, 1].map(|n| shares[first + n * AXES[axis].0] * u8::from(!ignored[n]))
                };
                let ([a, b], [c, d]) = (both(areas), both(fills));
                (a + b - c.min(d)).min(WHOLE)
            };
            let expected: u8 = (0..8).filter(|n| half(axis, 0) >> n & 1 == 1).map(line).sum();
            assert_eq!(shares.cover(axis, ignored), expected);
        }
    }
}
