//! Sixteen words that are worked on at once.

use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

pub(super) const LANES: usize = 16;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Lanes(pub [u32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn from_fn(word: impl Fn(usize) -> u32) -> Self {
        let mut lanes = Self::default();
        for i in 0..LANES {
            lanes.0[i] = word(i);
        }
        lanes
    }

    #[inline(always)]
    pub fn splat(word: u32) -> Self {
        Self([word; LANES])
    }

    /// The bits of `yes` where this has a one, and of `no` elsewhere.
    #[inline(always)]
    pub fn pick(self, yes: Self, no: Self) -> Self {
        no ^ (yes ^ no) & self
    }

    /// The even bits of each word, side by side in its low half.
    #[inline(always)]
    pub fn even_bits(self) -> Self {
        let mut bits = self & Self::splat(0x5555_5555);
        for (shift, kept) in [(1, 0x3333_3333), (2, 0x0f0f_0f0f), (4, 0x00ff_00ff), (8, 0xffff)] {
            bits = (bits | bits >> shift) & Self::splat(kept);
        }
        bits
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $right:ty, |$lane:ident, $rhs:ident| $operand:expr;)*) => {$(
        impl $name<$right> for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $rhs: $right) -> Self {
                Self::from_fn(|$lane| self.0[$lane].$method($operand))
            }
        }
    )*};
}

operators! {
    BitAnd bitand Lanes, |i, other| other.0[i];
    BitOr bitor Lanes, |i, other| other.0[i];
    BitXor bitxor Lanes, |i, other| other.0[i];
    Shl shl u32, |i, by| by;
    Shr shr u32, |i, by| by;
}

impl Not for Lanes {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::splat(!0)
    }
}
