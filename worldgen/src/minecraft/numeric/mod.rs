//! The sections of 1.12 and before: an id and some data for each block.
//!
//! | Written by | The id, from its low bits up | The data |
//! |---|---|---|
//! | the game | `Blocks`, `Add` | `Data` |
//! | NotEnoughIDs | `Blocks16`, or `Blocks`, `Add`, `Add2` | `Data16`, or `Data` |
//! | EndlessIDs | `Blocks`, `Add`, `BlocksB2Hi`, `BlocksB3` | `Data`, `Data1High`, `Data2` |
//! | JustEnoughIDs, RoughlyEnoughIDs | `Palette` has id × 16 + data; `Blocks` × 16 + `Data` is an index into it | |

mod joins;
mod names;
mod properties;

pub(super) use joins::{depends_on_neighbours, joins};
pub(super) use names::ModNames;
pub(super) use properties::properties;

use super::{
    column::{CELLS, Entry, Indices, Origin, Palette},
    flaw::Flaw,
};

/// Only its lower half says which plant it is.
const DOUBLE_PLANT: u32 = 175;
const UPPER_HALF: u16 = 8;
const LAYER: usize = 256;
/// Where the id begins in a [`Code`].
const ID: u32 = 16;

/// Each array's name, its bits for one block, and the bit of a [`Code`] that they begin at. An array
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
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Code(u64);

impl Code {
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

    fn codes(self) -> Result<Vec<Code>, Flaw> {
        const MISFIT: Flaw = Flaw::Malformed("a section has too few or too many blocks");
        let (mut codes, mut has_ids) = (vec![Code(0); CELLS], false);
        for (array, (_, bits, shift)) in self.arrays.into_iter().zip(ARRAYS) {
            if array.is_empty() {
                continue;
            } else if array.len() != CELLS * bits / 8 {
                return Err(MISFIT);
            }
            has_ids |= shift == ID;
            let put = |code: &mut Code, value: u16| code.0 |= u64::from(value) << shift;
            match bits {
                4 => {
                    for ([even, odd], &byte) in codes.as_chunks_mut().0.iter_mut().zip(array) {
                        put(even, (byte & 15).into());
                        put(odd, (byte >> 4).into());
                    }
                }
                8 => codes.iter_mut().zip(array).for_each(|(to, &byte)| put(to, byte.into())),
                _ => {
                    for (code, &pair) in codes.iter_mut().zip(array.as_chunks().0) {
                        code.0 &= !(0xffff << shift);
                        put(code, u16::from_be_bytes(pair));
                    }
                }
            }
        }
        if !has_ids {
            return Err(MISFIT);
        }
        for code in codes.iter_mut().filter(|_| !self.palette.is_empty()) {
            let entry = self.palette.get((code.id() as usize) << 4 | usize::from(code.data()));
            let entry = entry.ok_or(Flaw::Malformed("a block's index lies outside its palette"))?;
            let entry = u64::from(u32::from_be_bytes(*entry));
            *code = Code(entry >> 4 << ID | entry & 15);
        }
        Ok(codes)
    }
}

/// A palette of today's names, and indices into it unless it has only one.
pub(super) fn decode<'a>(
    section: Numeric,
    below: Option<Numeric>,
    mod_names: &'a ModNames,
) -> Result<(Palette<'a>, Option<Box<Indices>>), Flaw> {
    let mut codes = section.codes()?;
    let is_upper_half = |code: Code| code.id() == DOUBLE_PLANT && code.data() & UPPER_HALF != 0;
    if codes.iter().fold(false, |any, &code| any | is_upper_half(code)) {
        let below = below.and_then(|below| below.codes().ok());
        for cell in 0..CELLS {
            if is_upper_half(codes[cell]) {
                let under = match cell.checked_sub(LAYER) {
                    Some(under) => codes[under],
                    None => below.as_ref().map_or(Code(0), |below| below[cell + CELLS - LAYER]),
                };
                codes[cell] = if under.id() == DOUBLE_PLANT { under } else { codes[cell] };
            }
        }
    }

    let (mut palette, mut indices) = (Vec::<Code>::new(), Box::new([0; CELLS]));
    // The index last seen for each hash of a code, which spares nearly every search.
    let mut seen = [(Code(u64::MAX), 0); 256];
    for (index, code) in indices.iter_mut().zip(codes) {
        let slot = &mut seen[(code.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize];
        if slot.0 != code {
            let known = palette.iter().position(|&known| known == code);
            *slot = (code, known.unwrap_or(palette.len()) as u16);
            palette.extend(known.is_none().then_some(code));
        }
        *index = slot.1;
    }
    let indices = (palette.len() > 1).then_some(indices);
    let entry = |code| Entry { name: names::name(code, mod_names), origin: Origin::Numeric(code) };
    Ok((palette.into_iter().map(entry).collect(), indices))
}
