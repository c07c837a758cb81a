//! Eight lanes.

use std::arch::x86_64::*;

use super::{Lanes, WIDEST};
use crate::model::Simd;

const COUNT: usize = 8;

#[derive(Clone, Copy)]
pub(in crate::mesh) struct Avx2(__m256i);

impl Avx2 {
    pub fn zero(simd: Simd) -> Option<Self> {
        simd.has_avx2().then(|| Self(bytemuck::Zeroable::zeroed()))
    }
}

/// For each mask of lanes, a shuffle that packs them together. It uses the order
/// 0, 1, 4, 5, 2, 3, 6, 7, which the unpack instructions turn into consecutive pairs.
static COMPRESS: [[u32; COUNT]; 256] = {
    let mut table = [[0; COUNT]; 256];
    let mut set = 0;
    while set < 256 {
        let (mut lane, mut count) = (0, 0);
        while lane < COUNT {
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

impl Lanes for Avx2 {
    const COUNT: usize = COUNT;

    intrinsics! {
        and |a, b| _mm256_and_si256(a, b);
        without |a, b| _mm256_andnot_si256(b, a);
        or |a, b| _mm256_or_si256(a, b);
        add |a, b| _mm256_add_epi32(a, b);
        sub |a, b| _mm256_sub_epi32(a, b);
        equals |a, b| _mm256_cmpeq_epi32(a, b);
    }

    #[inline(always)]
    fn load(self, words: &[u32; WIDEST]) -> Self {
        Self(bytemuck::cast::<_, [__m256i; 2]>(*words)[0])
    }

    #[inline(always)]
    fn store(self, words: &mut [u32; WIDEST]) {
        words[..COUNT].copy_from_slice(&bytemuck::cast::<_, [u32; COUNT]>(self.0));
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
    fn look_up(self, table: &[u32]) -> Option<Self> {
        let ([low, high], []) = table.as_chunks::<COUNT>() else {
            return None;
        };
        // SAFETY: an `Avx2` exists only if the processor has AVX2.
        Some(Self(unsafe {
            let low = _mm256_permutevar8x32_ps(bytemuck::cast(*low), self.0);
            let high = _mm256_permutevar8x32_ps(bytemuck::cast(*high), self.0);
            let upper = _mm256_castsi256_ps(_mm256_slli_epi32::<28>(self.0));
            _mm256_castps_si256(_mm256_blendv_ps(low, high, upper))
        }))
    }

    #[inline(always)]
    fn compress(self, first: Self, second: Self, out: &mut [[u32; 2]; WIDEST]) -> usize {
        // SAFETY: an `Avx2` exists only if the processor has AVX2.
        unsafe {
            let dropped = _mm256_cmpeq_epi32(self.0, _mm256_setzero_si256());
            let kept = !_mm256_movemask_ps(_mm256_castsi256_ps(dropped)) as u8;
            let shuffle = bytemuck::cast(COMPRESS[usize::from(kept)]);
            let first = _mm256_permutevar8x32_epi32(first.0, shuffle);
            let second = _mm256_permutevar8x32_epi32(second.0, shuffle);
            let pairs: [[u32; 2]; COUNT] = bytemuck::cast([
                _mm256_unpacklo_epi32(first, second),
                _mm256_unpackhi_epi32(first, second),
            ]);
            out[..COUNT].copy_from_slice(&pairs);
            kept.count_ones() as usize
        }
    }
}
