//! Eight words at a time, for the part of the mesher that the compiler cannot vectorise alone.
#![allow(unsafe_code)]

use std::array::from_fn;

pub(super) const LANES: usize = 8;

/// A vector of eight words. A value is the proof that its instructions can be run, so new values
/// are made from one that is at hand.
pub(super) trait Lanes: Copy {
    fn load(self, words: &[u32; LANES]) -> Self;
    fn words(self) -> [u32; LANES];
    fn and(self, other: Self) -> Self;
    /// The bits of `self` that `other` lacks.
    fn without(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn shl<const BITS: i32>(self) -> Self;
    /// All ones, which is −1, where the two are equal.
    fn equals(self, other: Self) -> Self;
    fn is_zero(self) -> bool;
    /// The number of bits up to the highest one. It is exact below 2³¹.
    fn bit_length(self) -> Self;

    #[inline(always)]
    fn splat(self, word: u32) -> Self {
        self.load(&[word; LANES])
    }

    /// The entries of `table` at these indices. Its length is a power of two, and at least 16.
    #[inline(always)]
    fn look_up(self, table: &[u32]) -> Self {
        gather(self, table)
    }

    /// Writes a pair of words for each lane in which `self` is not zero, and says how many.
    #[inline(always)]
    fn compress(self, first: Self, second: Self, out: &mut [[u32; 2]; LANES]) -> usize {
        let (keep, first, second) = (self.words(), first.words(), second.words());
        (0..LANES).fold(0, |count, lane| {
            out[count % LANES] = [first[lane], second[lane]];
            count + usize::from(keep[lane] != 0)
        })
    }
}

#[inline(always)]
fn gather<L: Lanes>(indices: L, table: &[u32]) -> L {
    let words = indices.words();
    indices.load(&from_fn(|lane| table[words[lane] as usize]))
}

#[derive(Clone, Copy, Default)]
pub(super) struct Portable([u32; LANES]);

macro_rules! lanewise {
    ($($name:ident |$a:ident, $b:ident| $word:expr;)*) => {$(
        #[inline(always)]
        fn $name(mut self, other: Self) -> Self {
            for lane in 0..LANES {
                let ($a, $b) = (self.0[lane], other.0[lane]);
                self.0[lane] = $word;
            }
            self
        }
    )*};
}

impl Lanes for Portable {
    lanewise! {
        and |a, b| a & b;
        without |a, b| a & !b;
        or |a, b| a | b;
        add |a, b| a.wrapping_add(b);
        sub |a, b| a.wrapping_sub(b);
        equals |a, b| u32::from(a == b).wrapping_neg();
    }

    #[inline(always)]
    fn load(self, words: &[u32; LANES]) -> Self {
        Self(*words)
    }

    #[inline(always)]
    fn words(self) -> [u32; LANES] {
        self.0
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

#[cfg(target_arch = "x86_64")]
pub(super) use avx2::Avx2;

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use super::{LANES, Lanes};
    use crate::Simd;

    #[derive(Clone, Copy)]
    pub(in crate::mesh) struct Avx2(__m256i);

    impl Avx2 {
        pub fn zero(simd: Simd) -> Option<Self> {
            simd.has_avx2().then(|| Self(bytemuck::Zeroable::zeroed()))
        }
    }

    /// For each set of lanes, a shuffle that puts them where interleaving takes them from in order.
    static COMPRESS: [[u32; LANES]; 256] = {
        let mut table = [[0; LANES]; 256];
        let mut set = 0;
        while set < 256 {
            let (mut lane, mut count) = (0, 0);
            while lane < LANES {
                if set >> lane & 1 == 1 {
                    table[set][[0, 1, 4, 5, 2, 3, 6, 7][count]] = lane as u32;
                    count += 1;
                }
                lane += 1;
            }
            set += 1;
        }
        table
    };

    macro_rules! lanewise {
        ($($name:ident |$a:ident, $b:ident| $vector:expr;)*) => {$(
            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                let ($a, $b) = (self.0, other.0);
                // SAFETY: an `Avx2` exists only if the processor has AVX2.
                Self(unsafe { $vector })
            }
        )*};
    }

    impl Lanes for Avx2 {
        lanewise! {
            and |a, b| _mm256_and_si256(a, b);
            without |a, b| _mm256_andnot_si256(b, a);
            or |a, b| _mm256_or_si256(a, b);
            add |a, b| _mm256_add_epi32(a, b);
            sub |a, b| _mm256_sub_epi32(a, b);
            equals |a, b| _mm256_cmpeq_epi32(a, b);
        }

        #[inline(always)]
        fn load(self, words: &[u32; LANES]) -> Self {
            Self(bytemuck::cast(*words))
        }

        #[inline(always)]
        fn words(self) -> [u32; LANES] {
            bytemuck::cast(self.0)
        }

        #[inline(always)]
        fn shl<const BITS: i32>(self) -> Self {
            // SAFETY: an `Avx2` exists only if the processor has AVX2.
            Self(unsafe { _mm256_slli_epi32::<BITS>(self.0) })
        }

        #[inline(always)]
        fn is_zero(self) -> bool {
            // SAFETY: an `Avx2` exists only if the processor has AVX2.
            unsafe { _mm256_testz_si256(self.0, self.0) == 1 }
        }

        /// Reads a float's exponent. Clearing each bit below a set one keeps it from rounding up.
        #[inline(always)]
        fn bit_length(self) -> Self {
            // SAFETY: an `Avx2` exists only if the processor has AVX2.
            Self(unsafe {
                let sparse = _mm256_andnot_si256(_mm256_srli_epi32::<1>(self.0), self.0);
                let float = _mm256_castps_si256(_mm256_cvtepi32_ps(sparse));
                _mm256_subs_epu16(_mm256_srli_epi32::<23>(float), _mm256_set1_epi32(126))
            })
        }

        #[inline(always)]
        fn look_up(self, table: &[u32]) -> Self {
            let ([low, high], []) = table.as_chunks::<LANES>() else {
                return super::gather(self, table);
            };
            // SAFETY: an `Avx2` exists only if the processor has AVX2.
            Self(unsafe {
                let low = _mm256_permutevar8x32_ps(bytemuck::cast(*low), self.0);
                let high = _mm256_permutevar8x32_ps(bytemuck::cast(*high), self.0);
                let upper = _mm256_castsi256_ps(_mm256_slli_epi32::<28>(self.0));
                _mm256_castps_si256(_mm256_blendv_ps(low, high, upper))
            })
        }

        #[inline(always)]
        fn compress(self, first: Self, second: Self, out: &mut [[u32; 2]; LANES]) -> usize {
            // SAFETY: an `Avx2` exists only if the processor has AVX2.
            unsafe {
                let dropped = _mm256_cmpeq_epi32(self.0, _mm256_setzero_si256());
                let kept = !_mm256_movemask_ps(_mm256_castsi256_ps(dropped)) as u8;
                let shuffle = self.load(&COMPRESS[usize::from(kept)]).0;
                let first = _mm256_permutevar8x32_epi32(first.0, shuffle);
                let second = _mm256_permutevar8x32_epi32(second.0, shuffle);
                *out = bytemuck::cast([
                    _mm256_unpacklo_epi32(first, second),
                    _mm256_unpackhi_epi32(first, second),
                ]);
                kept.count_ones() as usize
            }
        }
    }
}
