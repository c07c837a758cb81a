//! The sections of 1.12 and before: an id and some data for each block.
//!
//! | Written by | The id, from its low bits up | The data |
//! |---|---|---|
//! | the game | `Blocks`, `Add` | `Data` |
//! | NotEnoughIDs | `Blocks16`, or `Blocks`, `Add`, `Add2` | `Data16`, or `Data` |
//! | EndlessIDs | `Blocks`, `Add`, `BlocksB2Hi`, `BlocksB3` | `Data`, `Data1High`, `Data2` |
//! | JustEnoughIDs, RoughlyEnoughIDs | `Palette` has id × 16 + data; `Blocks` × 16 + `Data` is an index into it | |

mod names;

pub(super) use names::ModNames;

use super::{
    column::{CELLS, Indices, Palette},
    flaw::Flaw,
};

/// Only its lower half says which plant it is.
const DOUBLE_PLANT: u32 = 175;
const UPPER_HALF: u16 = 8;
const LAYER: usize = 256;
/// Where the id begins in a [`State`].
const ID: u32 = 16;

/// Each array's name, its bits for one block, and the bit of a [`State`] that they begin at. An array
/// of 16 bits takes the place of those before it that it covers.
const ARRAYS: [(&[u8], usize, u32); 10] = [
    (b"Blocks", 8, ID),
    (b"Add", 4, ID + 8),
    (b"Add2", 4, ID + 12),
    (b"BlocksB2Hi", 4, ID + 12),
    (b"BlocksB3", 8, ID + 16),
    (b"Data", 4, 0),
    (b"Data1High", 4, 4),
    (b"Data2", 8, 8),
    (b"Blocks16", 16, ID),
    (b"Data16", 16, 0),
];

/// A block's id and data.
#[derive(Clone, Copy, PartialEq, Eq)]
struct State(u64);

impl State {
    fn id(self) -> u32 {
        (self.0 >> ID) as u32
    }

    fn data(self) -> u16 {
        self.0 as u16
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Numeric<'a> {
    /// As in [`ARRAYS`]. Those that the section lacks are empty.
    arrays: [&'a [u8]; ARRAYS.len()],
    pub palette: &'a [[u8; 4]],
}

impl<'a> Numeric<'a> {
    /// Where the array called `name` goes, if it is one of a numeric section.
    pub fn array(&mut self, name: &[u8]) -> Option<&mut &'a [u8]> {
        Some(&mut self.arrays[ARRAYS.iter().position(|&(known, ..)| known == name)?])
    }

    pub fn is_empty(&self) -> bool {
        self.palette.is_empty() && self.arrays.iter().all(|array| array.is_empty())
    }

    fn states(self) -> Result<Vec<State>, Flaw> {
        const MISFIT: Flaw = Flaw::Malformed("a section has too few or too many blocks");
        let (mut states, mut has_ids) = (vec![State(0); CELLS], false);
        for (array, (_, bits, shift)) in self.arrays.into_iter().zip(ARRAYS) {
            if array.is_empty() {
                continue;
            } else if array.len() != CELLS * bits / 8 {
                return Err(MISFIT);
            }
            has_ids |= shift == ID;
            let put = |state: &mut State, value: u16| state.0 |= u64::from(value) << shift;
            match bits {
                4 => {
                    for ([even, odd], &byte) in states.as_chunks_mut().0.iter_mut().zip(array) {
                        put(even, (byte & 15).into());
                        put(odd, (byte >> 4).into());
                    }
                }
                8 => states.iter_mut().zip(array).for_each(|(to, &byte)| put(to, byte.into())),
                _ => {
                    for (state, &pair) in states.iter_mut().zip(array.as_chunks().0) {
                        state.0 &= !(0xffff << shift);
                        put(state, u16::from_be_bytes(pair));
                    }
                }
            }
        }
        if !has_ids {
            return Err(MISFIT);
        }
        for state in states.iter_mut().filter(|_| !self.palette.is_empty()) {
            let entry = self.palette.get((state.id() as usize) << 4 | usize::from(state.data()));
            let entry = entry.ok_or(Flaw::Malformed("a block's index lies outside its palette"))?;
            let entry = u64::from(u32::from_be_bytes(*entry));
            *state = State(entry >> 4 << ID | entry & 15);
        }
        Ok(states)
    }
}

/// A palette of today's names, and indices into it unless it has only one.
pub(super) fn decode<'a>(
    section: Numeric,
    below: Option<Numeric>,
    mod_names: &'a ModNames,
) -> Result<(Palette<'a>, Option<Box<Indices>>), Flaw> {
    let mut states = section.states()?;
    let is_upper_half = |state: State| state.id() == DOUBLE_PLANT && state.data() & UPPER_HALF != 0;
    if states.iter().fold(false, |any, &state| any | is_upper_half(state)) {
        let below = below.and_then(|below| below.states().ok());
        for cell in 0..CELLS {
            if is_upper_half(states[cell]) {
                let under = match cell.checked_sub(LAYER) {
                    Some(under) => states[under],
                    None => below.as_ref().map_or(State(0), |below| below[cell + CELLS - LAYER]),
                };
                states[cell] = if under.id() == DOUBLE_PLANT { under } else { states[cell] };
            }
        }
    }

    let (mut palette, mut indices) = (Vec::<State>::new(), Box::new([0; CELLS]));
    // The index last seen for each hash of a state, which spares nearly every search.
    let mut seen = [(State(u64::MAX), 0); 256];
    for (index, state) in indices.iter_mut().zip(states) {
        let slot = &mut seen[(state.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize];
        if slot.0 != state {
            let known = palette.iter().position(|&known| known == state);
            *slot = (state, known.unwrap_or(palette.len()) as u16);
            palette.extend(known.is_none().then_some(state));
        }
        *index = slot.1;
    }
    let indices = (palette.len() > 1).then_some(indices);
    Ok((palette.into_iter().map(|state| names::name(state, mod_names)).collect(), indices))
}
