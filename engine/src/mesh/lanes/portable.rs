//! Eight lanes, in plain code.

use std::array::from_fn;

use super::{Lanes, WIDEST};

const COUNT: usize = 8;

#[derive(Clone, Copy, Default)]
pub(in crate::mesh) struct Portable([u32; COUNT]);

macro_rules! lanewise {
    ($($name:ident |$a:ident, $b:ident| $word:expr;)*) => {$(
        #[inline(always)]
        fn $name(mut self, other: Self) -> Self {
            for lane in 0..COUNT {
                let ($a, $b) = (self.0[lane], other.0[lane]);
                self.0[lane] = $word;
            }
            self
        }
    )*};
}

impl Lanes for Portable {
    const COUNT: usize = COUNT;

    lanewise! {
        and |a, b| a & b;
        without |a, b| a & !b;
        or |a, b| a | b;
        add |a, b| a.wrapping_add(b);
        sub |a, b| a.wrapping_sub(b);
        equals |a, b| u32::from(a == b).wrapping_neg();
    }

    #[inline(always)]
    fn load(self, words: &[u32; WIDEST]) -> Self {
        Self(from_fn(|lane| words[lane]))
    }

    #[inline(always)]
    fn store(self, words: &mut [u32; WIDEST]) {
        words[..COUNT].copy_from_slice(&self.0);
    }

    #[inline(always)]
    fn shl<const BITS: i32>(self) -> Self {
        Self(from_fn(|lane| self.0[lane] << BITS))
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    fn bit_length(self) -> Self {
        Self(from_fn(|lane| 32 - self.0[lane].leading_zeros()))
    }
}
