//! Turns an array of block ids into bit planes, 32 voxels at a time.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::{Mask, PADDED, SIZE, Volume, volume::EMPTY};
use crate::model::BlockId;

const RUN: usize = 32;
/// The ids that two byte shuffles can look up, and the palette entries that four planes can index.
const IDS: u16 = 32;
const ENTRIES: usize = 16;
/// The index of a block that is not in the palette yet.
const NEW: u8 = 0x80;

/// One bit of every voxel, with room to read a vector past the last.
type Stream = [u32; PADDED.pow(3).div_ceil(RUN) + 8];

/// Loads `blocks`, unless the processor lacks AVX2 or there are more than 255 different ones.
pub(super) fn load(volume: &mut Volume, blocks: &[BlockId]) -> bool {
    let ids = bytemuck::cast_slice(blocks);
    // SAFETY: a `Simd` has AVX2 only if the processor does.
    volume.simd.has_avx2() && unsafe { load_few(volume, ids) || load_many(volume, ids) }
}

/// Looks the ids up with byte shuffles, unless there are over [`ENTRIES`] or one reaches [`IDS`].
#[target_feature(enable = "avx2")]
fn load_few(volume: &mut Volume, ids: &[u16]) -> bool {
    let (runs, rest) = ids.as_chunks::<RUN>();
    let mut last = [ids[0]; RUN];
    last[..rest.len()].copy_from_slice(rest);
    let mut streams = [[0; size_of::<Stream>() / 4]; 4];
    let mut table = [NEW; IDS as usize];
    let mut palette = Vec::with_capacity(ENTRIES);
    let mut at = 0;
    while at <= runs.len() {
        at += transpose(&runs[at..], table, &mut streams, at);
        if at == runs.len() && transpose(&[last], table, &mut streams, at) == 1 {
            break;
        }
        for &id in runs.get(at).unwrap_or(&last) {
            match table.get_mut(usize::from(id)) {
                Some(index @ &mut NEW) if palette.len() < ENTRIES => {
                    *index = palette.len() as u8;
                    palette.push(BlockId::new(id));
                }
                Some(&mut NEW) | None => return false,
                Some(_) => {}
            }
        }
    }
    store(volume, &palette, &streams);
    true
}

/// Looks the ids up one at a time, unless there are too many for an index to fit in a byte.
#[target_feature(enable = "avx2")]
fn load_many(volume: &mut Volume, ids: &[u16]) -> bool {
    /// The index of a block that is not in the palette yet.
    const UNSEEN: u8 = u8::MAX;
    // A vector load stalls on bytes that have only just been written, so runs go in batches.
    const BATCH: usize = 8;
    let mut table = [UNSEEN; 1 << u16::BITS];
    let mut streams = [[0; size_of::<Stream>() / 4]; u8::BITS as usize];
    let mut palette = Vec::new();
    let mut indices = [[0; RUN]; BATCH];
    for (batch, ids) in ids.chunks(BATCH * RUN).enumerate() {
        for (index, &id) in indices.as_flattened_mut().iter_mut().zip(ids) {
            *index = table[usize::from(id)];
        }
        if indices.as_flattened().iter().fold(0, |most, &index| index.max(most)) == UNSEEN {
            for (index, &id) in indices.as_flattened_mut().iter_mut().zip(ids) {
                if table[usize::from(id)] == UNSEEN {
                    if palette.len() == usize::from(UNSEEN) {
                        return false;
                    }
                    table[usize::from(id)] = palette.len() as u8;
                    palette.push(BlockId::new(id));
                }
                *index = table[usize::from(id)];
            }
        }
        for (n, &run) in indices.iter().enumerate() {
            let mut bits: __m256i = bytemuck::cast(run);
            for stream in streams.iter_mut().rev() {
                stream[batch * BATCH + n] = _mm256_movemask_epi8(bits) as u32;
                bits = _mm256_add_epi8(bits, bits);
            }
        }
    }
    store(volume, &palette, &streams);
    true
}

/// Gives `volume` the voxels whose indices into `palette` are in `streams`.
#[target_feature(enable = "avx2")]
fn store(volume: &mut Volume, palette: &[BlockId], streams: &[Stream]) {
    volume.planes.resize(super::planes::depth(palette.len()), EMPTY);
    palette.clone_into(&mut volume.palette);
    let padded = volume.size() == PADDED;
    for (plane, stream) in volume.planes.iter_mut().zip(streams) {
        if padded { cut_padded(stream, plane) } else { cut(stream, plane) }
    }
}

/// Writes the index bits of `runs` from word `first` on, until one has a block that `table` lacks.
/// Returns how many runs it did.
#[target_feature(enable = "avx2")]
fn transpose(
    runs: &[[u16; RUN]],
    table: [u8; IDS as usize],
    streams: &mut [Stream; 4],
    first: usize,
) -> usize {
    let [low, high]: [__m128i; 2] = bytemuck::cast(table);
    let (low, high) = (_mm256_broadcastsi128_si256(low), _mm256_broadcastsi128_si256(high));
    let [s0, s1, s2, s3] = streams.each_mut().map(|stream| &mut stream[first..][..runs.len()]);
    for (n, run) in runs.iter().enumerate() {
        let [a, b]: [__m256i; 2] = bytemuck::cast(*run);
        // Signed saturation keeps a large id large, or makes it negative.
        let ids = _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packs_epi16(a, b));
        let upper = _mm256_slli_epi16::<3>(ids);
        let index = _mm256_blendv_epi8(
            _mm256_shuffle_epi8(low, ids),
            _mm256_shuffle_epi8(high, ids),
            upper,
        );
        let large = _mm256_adds_epu8(ids, _mm256_set1_epi8((128 - IDS) as i8));
        if _mm256_movemask_epi8(_mm256_or_si256(index, large)) != 0 {
            return n;
        }
        s0[n] = _mm256_movemask_epi8(_mm256_slli_epi16::<7>(index)) as u32;
        s1[n] = _mm256_movemask_epi8(_mm256_slli_epi16::<6>(index)) as u32;
        s2[n] = _mm256_movemask_epi8(_mm256_slli_epi16::<5>(index)) as u32;
        s3[n] = _mm256_movemask_epi8(_mm256_slli_epi16::<4>(index)) as u32;
    }
    runs.len()
}

fn cut(stream: &Stream, plane: &mut Mask) {
    for (row, words) in plane.iter_mut().zip(stream.as_chunks::<SIZE>().0) {
        row.iter_mut().zip(words).for_each(|(column, &word)| *column = word.into());
    }
}

/// Four columns of 34 bits are 17 bytes.
#[target_feature(enable = "avx2")]
fn cut_padded(stream: &Stream, plane: &mut Mask) {
    let bytes: &[u8] = bytemuck::cast_slice(stream);
    let columns = plane.as_flattened_mut().as_chunks_mut::<4>().0;
    for (columns, bytes) in columns.iter_mut().zip(bytes.windows(32).step_by(17)) {
        let spread = _mm256_setr_epi32(0, 1, 1, 2, 2, 3, 3, 4);
        let words = _mm256_permutevar8x32_epi32(bytemuck::pod_read_unaligned(bytes), spread);
        *columns = bytemuck::cast(_mm256_srlv_epi64(words, _mm256_setr_epi64x(0, 2, 4, 6)));
    }
}
