//! The bytes of each kind of entry, and the envelope around them all. Nothing here does I/O.

mod block;
mod catalogue;
mod fractions;
mod head;
mod index_pos;
mod page;
mod record;
pub(crate) mod wire;

use std::hash::Hasher;

pub(super) use catalogue::{Attachment, Catalogue};
pub(crate) use head::Format;
pub(super) use head::{Head, Root};
pub(super) use index_pos::{Extent, IndexPos};
pub(super) use page::{Link, Page, SlotSet};

use crate::model::{SaveError, SaveErrorKind};

/// The newest version of the format, which new worlds have.
pub(super) const VERSION: u32 = 2;
pub(super) const LEVELS: usize = crate::model::Level::COUNT;
/// No entry unpacks to more.
pub(super) const MAX_BODY: usize = 32 << 20;

const STORED: u8 = 0;
const LZ4: u8 = 1;
/// No byte of LZ4 unpacks to more.
const LZ4_MAX_RATIO: usize = 255;

/// What is wrong with an entry, as the end of a sentence about it.
pub(crate) type DecodeError = &'static str;
pub(crate) const MALFORMED: DecodeError = "is malformed";

/// Covers an entry's key and value. Whatever refers to an entry does so by its checksum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Checksum(pub u64);

impl Checksum {
    /// Stands for a checksum that has been lost.
    pub const UNKNOWN: Self = Self(0);

    fn of(key: &[u8], rest: &[u8]) -> Self {
        let mut hasher = twox_hash::XxHash64::with_seed(0);
        hasher.write(key);
        hasher.write(rest);
        Self(hasher.finish())
    }
}

pub(super) fn check_version(version: u32, subject: &str) -> Result<(), SaveError> {
    if version <= VERSION {
        return Ok(());
    }
    let message = format!(
        "{subject} has format version {version}, which is newer than this program's {VERSION}; \
         open it with a newer Farvox"
    );
    Err(SaveError::new(SaveErrorKind::NewerFormat, message))
}

/// Puts `body` in its envelope, compressed if that is allowed and makes it smaller.
pub(super) fn seal(key: &[u8], body: &[u8], compress: bool) -> (Checksum, Vec<u8>) {
    let packed = compress.then(|| lz4::block::compress(body, None, false).ok()).flatten();
    let (codec, payload) = match &packed {
        Some(packed) if packed.len() < body.len() => (LZ4, &packed[..]),
        _ => (STORED, body),
    };
    let mut value = [&[0; 8][..], &[codec], &(body.len() as u32).to_le_bytes(), payload].concat();
    let checksum = Checksum::of(key, &value[8..]);
    value[..8].copy_from_slice(&checksum.0.to_le_bytes());
    (checksum, value)
}

/// Takes the body out of its envelope.
pub(super) fn unseal(key: &[u8], value: &[u8]) -> Result<(Checksum, Vec<u8>), DecodeError> {
    let mut reader = ByteReader(value);
    let checksum = Checksum(reader.u64()?);
    if checksum != Checksum::of(key, reader.0) {
        return Err("fails its checksum");
    }
    let (codec, length) = (reader.u8()?, reader.u32()? as usize);
    let body = match codec {
        STORED => reader.0.to_vec(),
        LZ4 if length <= MAX_BODY => {
            lz4::block::decompress(reader.0, Some(length as i32)).map_err(|_| MALFORMED)?
        }
        _ => return Err(MALFORMED),
    };
    if body.len() == length { Ok((checksum, body)) } else { Err(MALFORMED) }
}

/// An upper bound on the length of the body in `value`, which need not be intact.
pub(super) fn max_body_length(value: &[u8]) -> usize {
    let mut reader = ByteReader(value);
    let stated = reader.take(size_of::<Checksum>() + 1).and_then(|_| reader.u32());
    (stated.unwrap_or(0) as usize).min(value.len().saturating_mul(LZ4_MAX_RATIO))
}

/// Reads little-endian fields off the front of a body.
struct ByteReader<'a>(&'a [u8]);

impl<'a> ByteReader<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8], DecodeError> {
        self.0.split_off(..length).ok_or(MALFORMED)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], DecodeError> {
        self.take(N)?.try_into().map_err(|_| MALFORMED)
    }

    fn u8(&mut self) -> Result<u8, DecodeError> {
        self.array().map(u8::from_le_bytes)
    }

    fn u16(&mut self) -> Result<u16, DecodeError> {
        self.array().map(u16::from_le_bytes)
    }

    fn u32(&mut self) -> Result<u32, DecodeError> {
        self.array().map(u32::from_le_bytes)
    }

    fn i32(&mut self) -> Result<i32, DecodeError> {
        self.array().map(i32::from_le_bytes)
    }

    fn u64(&mut self) -> Result<u64, DecodeError> {
        self.array().map(u64::from_le_bytes)
    }

    /// Bytes that [`put_sized`] wrote.
    fn sized(&mut self) -> Result<&'a [u8], DecodeError> {
        let length = self.u32()?;
        self.take(length as usize)
    }

    fn text(&mut self) -> Result<&'a str, DecodeError> {
        str::from_utf8(self.sized()?).map_err(|_| MALFORMED)
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives `value` if every byte has been read.
    fn finish<T>(self, value: T) -> Result<T, DecodeError> {
        if self.is_empty() { Ok(value) } else { Err(MALFORMED) }
    }
}

fn put_sized(body: &mut Vec<u8>, bytes: &[u8]) {
    body.extend((bytes.len() as u32).to_le_bytes());
    body.extend(bytes);
}
