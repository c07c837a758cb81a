//! Sixteen lanes.

use std::arch::x86_64::*;

use super::{Lanes, WIDEST};
use crate::model::Simd;

#[derive(Clone, Copy)]
pub(in crate::mesh) struct Avx512(__m512i);

impl Avx512 {
    pub fn zero(simd: Simd) -> Option<Self> {
        simd.has_avx512().then(|| Self(bytemuck::Zeroable::zeroed()))
    }
}

/// The shuffles that interleave the lower halves of two vectors, and the upper ones.
const INTERLEAVE: [[u32; WIDEST]; 2] = [
    [0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23],
    [8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31],
];

impl Lanes for Avx512 {
    const COUNT: usize = WIDEST;

    intrinsics! {
        and |a, b| _mm512_and_si512(a, b);
        without |a, b| _mm512_andnot_si512(b, a);
        or |a, b| _mm512_or_si512(a, b);
        add |a, b| _mm512_add_epi32(a, b);
        sub |a, b| _mm512_sub_epi32(a, b);
        equals |a, b| _mm512_movm_epi32(_mm512_cmpeq_epi32_mask(a, b));
    }

    #[inline(always)]
    fn load(self, words: &[u32; WIDEST]) -> Self {
        Self(bytemuck::cast(*words))
    }

    #[inline(always)]
    fn store(self, words: &mut [u32; WIDEST]) {
        *words = bytemuck::cast(self.0);
    }

    #[inline(always)]
    fn shl<const BITS: i32>(self) -> Self {
        // SAFETY: an `Avx512` exists only if the processor has AVX-512.
        Self(unsafe { _mm512_sllv_epi32(self.0, _mm512_set1_epi32(BITS)) })
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        // SAFETY: an `Avx512` exists only if the processor has AVX-512.
        unsafe { _mm512_test_epi32_mask(self.0, self.0) == 0 }
    }

    #[inline(always)]
    fn bit_length(self) -> Self {
        // SAFETY: an `Avx512` exists only if the processor has AVX-512.
        self.splat(32).sub(Self(unsafe { _mm512_lzcnt_epi32(self.0) }))
    }

    #[inline(always)]
    fn look_up(self, table: &[u32]) -> Option<Self> {
        let (low, high) = match table.as_chunks().0 {
            [only] => (self.load(only), self),
            [low, high] => (self.load(low), self.load(high)),
            _ => return None,
        };
        // SAFETY: an `Avx512` exists only if the processor has AVX-512.
        Some(Self(unsafe { _mm512_permutex2var_epi32(low.0, self.0, high.0) }))
    }

    #[inline(always)]
    fn compress(self, first: Self, second: Self, out: &mut [[u32; 2]; WIDEST]) -> usize {
        // SAFETY: an `Avx512` exists only if the processor has AVX-512.
        unsafe {
            let kept = _mm512_test_epi32_mask(self.0, self.0);
            let first = _mm512_maskz_compress_epi32(kept, first.0);
            let second = _mm512_maskz_compress_epi32(kept, second.0);
            *out = bytemuck::cast([
                _mm512_permutex2var_epi32(first, self.load(&INTERLEAVE[0]).0, second),
                _mm512_permutex2var_epi32(first, self.load(&INTERLEAVE[1]).0, second),
            ]);
            kept.count_ones() as usize
        }
    }
}
