//! The sections of 1.12 and before: a 12-bit id and 4 bits of data for each block.

mod names;

use super::{
    column::{CELLS, Indices, Palette},
    flaw::Flaw,
};

/// Only its lower half says which plant it is.
const DOUBLE_PLANT: u16 = 175;
const UPPER_HALF: u16 = 8;
const LAYER: usize = 256;

#[derive(Clone, Copy, Default)]
pub(super) struct Numeric<'a> {
    /// The low 8 bits of each id.
    pub blocks: &'a [u8],
    /// The high 4 bits, if a mod needs them.
    pub add: &'a [u8],
    pub data: &'a [u8],
}

impl Numeric<'_> {
    /// Each block's id × 16 + data.
    fn states(self) -> Result<Box<Indices>, Flaw> {
        let fits = |nibbles: &[u8]| nibbles.is_empty() || nibbles.len() == CELLS / 2;
        if self.blocks.len() != CELLS || !fits(self.add) || !fits(self.data) {
            return Err(Flaw::Malformed("a section has too few or too many blocks"));
        }
        let mut states = Box::new([0; CELLS]);
        states.iter_mut().zip(self.blocks).for_each(|(state, &id)| *state = u16::from(id) << 4);
        for (nibbles, shift) in [(self.data, 0), (self.add, 12)] {
            for ([even, odd], &byte) in states.as_chunks_mut().0.iter_mut().zip(nibbles) {
                *even |= u16::from(byte & 15) << shift;
                *odd |= u16::from(byte >> 4) << shift;
            }
        }
        Ok(states)
    }
}

/// A palette of today's names, and indices into it unless it has only one.
pub(super) fn decode(
    section: Numeric,
    below: Option<Numeric>,
) -> Result<(Palette<'static>, Option<Box<Indices>>), Flaw> {
    let mut states = section.states()?;
    if section.blocks.contains(&(DOUBLE_PLANT as u8)) {
        let below = below.and_then(|below| below.states().ok());
        for cell in 0..CELLS {
            if states[cell] >> 3 == (DOUBLE_PLANT << 4 | UPPER_HALF) >> 3 {
                let under = match cell.checked_sub(LAYER) {
                    Some(under) => states[under],
                    None => below.as_ref().map_or(0, |below| below[cell + CELLS - LAYER]),
                };
                states[cell] = if under >> 4 == DOUBLE_PLANT { under } else { states[cell] };
            }
        }
    }

    let mut palette = Vec::<u16>::new();
    // The index last seen for each hash of a state, which spares nearly every search.
    let mut seen = [(u32::MAX, 0); 256];
    for cell in states.iter_mut() {
        let state = *cell;
        let slot = &mut seen[usize::from(state.wrapping_mul(0x9e37) >> 8)];
        if slot.0 != state.into() {
            let known = palette.iter().position(|&known| known == state);
            *slot = (state.into(), known.unwrap_or(palette.len()) as u16);
            palette.extend(known.is_none().then_some(state));
        }
        *cell = slot.1;
    }
    let indices = (palette.len() > 1).then_some(states);
    Ok((palette.into_iter().map(names::name).collect(), indices))
}
