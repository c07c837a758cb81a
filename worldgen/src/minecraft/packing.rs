//! Palette indices packed into longs: across their borders until 1.15, within them since 1.16.

use super::{
    column::{CELLS, Indices},
    flaw::Flaw,
};

/// The indices into a palette of `entries`, unless it has only one.
///
/// The number of longs tells the two packings apart: they need the same number only where they are
/// the same. It also shows when a writer used more bits than the palette calls for.
pub(super) fn unpack(longs: &[[u8; 8]], entries: usize) -> Result<Option<Box<Indices>>, Flaw> {
    if entries == 1 {
        return Ok(None);
    }
    let fewest = entries.next_power_of_two().ilog2().max(4) as usize;
    let within = |bits: usize| longs.len() == CELLS.div_ceil(64 / bits);
    let bits = (fewest..=16).find(|&bits| within(bits) || longs.len() == CELLS * bits / 64);
    let bits = bits.ok_or(Flaw::Malformed("a section's indices are too few or too many"))?;
    let mut indices = Box::new([0; CELLS]);
    match bits {
        _ if !within(bits) => across(longs, bits, &mut indices),
        4 => nibbles(longs, &mut indices),
        5 => whole(longs, 5, &mut indices),
        _ => whole(longs, bits, &mut indices),
    }
    if usize::from(indices.iter().fold(0, |most, &index| index.max(most))) >= entries {
        return Err(Flaw::Malformed("a block's index lies outside its palette"));
    }
    Ok(Some(indices))
}

/// What [`whole`] does for the commonest width, in a form that vectorises.
fn nibbles(longs: &[[u8; 8]], indices: &mut Indices) {
    let mut bytes = [[0; 8]; CELLS / 16];
    for (bytes, &long) in bytes.iter_mut().zip(longs) {
        *bytes = u64::from_be_bytes(long).to_le_bytes();
    }
    for (pair, &byte) in indices.as_chunks_mut().0.iter_mut().zip(bytes.as_flattened()) {
        *pair = [byte & 15, byte >> 4].map(u16::from);
    }
}

#[inline(always)]
fn whole(longs: &[[u8; 8]], bits: usize, indices: &mut Indices) {
    let spread = |indices: &mut [u16], long: [u8; 8]| {
        for (n, index) in indices.iter_mut().enumerate() {
            *index = (u64::from_be_bytes(long) >> (n * bits) & ((1 << bits) - 1)) as u16;
        }
    };
    let mut runs = indices.chunks_exact_mut(64 / bits);
    runs.by_ref().zip(longs).for_each(|(run, &long)| spread(run, long));
    spread(runs.into_remainder(), longs[longs.len() - 1]);
}

fn across(longs: &[[u8; 8]], bits: usize, indices: &mut Indices) {
    let long = |n: usize| u128::from(longs.get(n).map_or(0, |&long| u64::from_be_bytes(long)));
    for (n, index) in indices.iter_mut().enumerate() {
        let (first, shift) = (n * bits / 64, n * bits % 64);
        *index = ((long(first) | long(first + 1) << 64) >> shift & ((1 << bits) - 1)) as u16;
    }
}
