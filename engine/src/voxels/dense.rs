//! Turns an array of palette indices into bit planes.

use super::{Mask, PADDED};
use crate::Simd;

/// Voxels handled at a time.
const RUN: usize = 32;
/// One bit of every voxel, with room to read a word past the last.
type Stream = [u32; PADDED.pow(3).div_ceil(RUN) + 2];

/// Sets plane `n` to bit `n` of `indices`, in which y runs fastest, then z, then x.
pub(super) fn transpose(simd: Simd, indices: &[u16], size: usize, planes: &mut [Mask]) {
    simd.run(
        #[inline(always)]
        || {
            let (runs, rest) = indices.as_chunks::<RUN>();
            let mut last = [0; RUN];
            last[..rest.len()].copy_from_slice(rest);
            for (batch, planes) in planes.chunks_mut(4).enumerate() {
                let mut streams = [[0; size_of::<Stream>() / 4]; 4];
                for (at, run) in runs.iter().chain([&last]).enumerate() {
                    for (stream, bits) in streams.iter_mut().zip(nibble_bits(simd, run, batch)) {
                        stream[at] = bits;
                    }
                }
                for (plane, stream) in planes.iter_mut().zip(&streams) {
                    match size {
                        PADDED => cut_into_columns::<PADDED>(stream, plane),
                        _ => cut_into_columns::<{ super::SIZE }>(stream, plane),
                    }
                }
            }
        },
    );
}

#[inline(always)]
fn cut_into_columns<const SIZE: usize>(stream: &Stream, plane: &mut Mask) {
    for (x, row) in plane.iter_mut().enumerate().take(SIZE) {
        let first = x * SIZE * SIZE;
        for (z, column) in row.iter_mut().enumerate().take(SIZE) {
            // A column starts at an even bit, so its 34 bits lie within two words.
            let (word, shift) = ((first + z * SIZE) / RUN, (first + z * SIZE) % RUN);
            *column = (u64::from(stream[word]) | u64::from(stream[word + 1]) << 32) >> shift;
        }
    }
}

/// For each bit of the numbered nibble, a word that holds that bit of every index.
#[inline(always)]
#[allow(unsafe_code)]
fn nibble_bits(simd: Simd, run: &[u16; RUN], nibble: usize) -> [u32; 4] {
    #[cfg(target_arch = "x86_64")]
    if simd.has_avx2() {
        use std::arch::x86_64::*;
        let [low, high]: [__m256i; 2] = bytemuck::cast(*run);
        // SAFETY: a `Simd` has AVX2 only if the processor does.
        return unsafe {
            let shift = _mm_cvtsi32_si128(4 * nibble as i32);
            let low = _mm256_and_si256(_mm256_srl_epi16(low, shift), _mm256_set1_epi16(15));
            let high = _mm256_and_si256(_mm256_srl_epi16(high, shift), _mm256_set1_epi16(15));
            let bytes = _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packus_epi16(low, high));
            [
                _mm256_movemask_epi8(_mm256_slli_epi16::<7>(bytes)) as u32,
                _mm256_movemask_epi8(_mm256_slli_epi16::<6>(bytes)) as u32,
                _mm256_movemask_epi8(_mm256_slli_epi16::<5>(bytes)) as u32,
                _mm256_movemask_epi8(_mm256_slli_epi16::<4>(bytes)) as u32,
            ]
        };
    }
    let _ = simd;
    std::array::from_fn(|bit| {
        run.iter()
            .rev()
            .fold(0, |word, index| word << 1 | u32::from(index >> (4 * nibble + bit) & 1))
    })
}
