//! The fractions of a record. Like values lie together, which compresses best.

use super::{ByteReader, DecodeError, MALFORMED};
use crate::model::{Fraction, Fractions, Place, WHOLE};

/// A step of this length goes on in the next byte.
const LONG_STEP: u8 = u8::MAX;

const FILL: u8 = 0x1f;
const HAS_AREA: u8 = 0x20;
const ROUNDED_UP: u8 = 0x40;

pub(super) fn encode(fractions: &[(Place, Fraction)]) -> Vec<u8> {
    let mut body = Vec::with_capacity(4 + 3 * fractions.len());
    body.extend((fractions.len() as u32).to_le_bytes());
    body.extend(fractions.iter().map(|(_, it)| {
        it.fill
            | (u8::from(it.area > it.fill) * HAS_AREA)
            | (u8::from(it.is_rounded_up) * ROUNDED_UP)
    }));
    let mut next = 0;
    for &(Place(place), _) in fractions {
        let (step, long) = (place - next, u16::from(LONG_STEP));
        body.extend(std::iter::repeat_n(LONG_STEP, usize::from(step / long)));
        body.push((step % long) as u8);
        next = place + 1;
    }
    body.extend(fractions.iter().filter(|(_, it)| it.area > it.fill).map(|(_, it)| it.area));
    body
}

pub(super) fn decode(mut reader: ByteReader) -> Result<Fractions, DecodeError> {
    let count = reader.u32()? as usize;
    let (codes, mut next) = (reader.take(count)?, 0);
    let mut fractions = Vec::with_capacity(count.min(Place::COUNT));
    for &code in codes {
        loop {
            let step = reader.u8()?;
            next += usize::from(step);
            if step != LONG_STEP {
                break;
            }
        }
        let fill = code & FILL;
        if next >= Place::COUNT || fill > WHOLE || code & !(FILL | HAS_AREA | ROUNDED_UP) != 0 {
            return Err(MALFORMED);
        }
        let is_rounded_up = code & ROUNDED_UP != 0;
        fractions.push((Place(next as u16), Fraction { fill, area: fill, is_rounded_up }));
        next += 1;
    }
    for ((_, fraction), _) in fractions.iter_mut().zip(codes).filter(|it| it.1 & HAS_AREA != 0) {
        fraction.area = reader.u8()?;
        if !(fraction.fill + 1..=WHOLE).contains(&fraction.area) {
            return Err(MALFORMED);
        }
    }
    reader.finish(fractions.into())
}
