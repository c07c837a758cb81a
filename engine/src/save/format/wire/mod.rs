//! What a server and its clients send each other of a world. `docs/protocol.md` specifies the bytes.

mod changes;
mod delta;
mod listing;

use glam::IVec3;

use super::{ByteReader, LZ4_MAX_RATIO, block};
pub(crate) use super::{DecodeError, MALFORMED};
use crate::model::{Block, BlockId, Place};
pub(crate) use changes::{Origin, decode_changes};
pub(crate) use delta::Delta;
pub(crate) use listing::{HiddenColumn, Listing, Stamp};

/// Nothing unpacks to more.
pub(crate) const MOST_BYTES: usize = super::MAX_BODY;

/// Names some bytes. It is never 0, which stands for none.
pub fn digest(bytes: &[u8]) -> u64 {
    twox_hash::XxHash64::oneshot(0, bytes).max(1)
}

/// Compresses `body` if that makes it smaller.
pub(crate) fn pack(body: &[u8]) -> Vec<u8> {
    let mut writer = Writer::default();
    let packed = (body.len() > 32).then(|| lz4::block::compress(body, None, false).ok()).flatten();
    match packed.filter(|packed| packed.len() + 4 < body.len()) {
        Some(packed) => writer.number(body.len() as u64).bytes(&packed),
        None => writer.number(0_u8).bytes(body),
    };
    writer.0
}

/// The body that was [packed](pack), if it has at most `most` bytes.
pub(crate) fn unpack(packed: &[u8], most: usize) -> Result<Vec<u8>, DecodeError> {
    let mut reader = Reader::new(packed);
    let (length, rest) = (reader.number::<usize>()?, reader.rest());
    match length {
        0 if rest.len() <= most => Ok(rest.to_vec()),
        1.. if length <= most.min(rest.len().saturating_mul(LZ4_MAX_RATIO)) => {
            lz4::block::decompress(rest, Some(length as i32)).map_err(|_| MALFORMED)
        }
        _ => Err("is too large"),
    }
}

pub(crate) fn encode_blocks<'a>(blocks: impl Iterator<Item = &'a Block>) -> Vec<u8> {
    let mut body = Vec::new();
    blocks.for_each(|it| block::encode(it, &mut body));
    pack(&body)
}

pub(crate) fn decode_blocks(packed: &[u8]) -> Result<Vec<Block>, DecodeError> {
    let (body, mut blocks) = (unpack(packed, MOST_BYTES)?, Vec::new());
    let mut reader = ByteReader(&body);
    while !reader.is_empty() && blocks.len() < u16::MAX.into() {
        blocks.push(block::decode(&mut reader)?);
    }
    reader.finish(blocks)
}

#[derive(Default)]
pub(crate) struct Writer(pub Vec<u8>);

impl Writer {
    /// Seven bits to a byte, the lowest first. The top bit says that more follow.
    pub fn number(&mut self, value: impl Into<u64>) -> &mut Self {
        let mut value = value.into();
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
        self
    }

    pub fn signed(&mut self, value: i32) -> &mut Self {
        self.number((value << 1 ^ value >> 31) as u32)
    }

    pub fn vector(&mut self, value: IVec3) -> &mut Self {
        self.signed(value.x).signed(value.y).signed(value.z)
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    pub fn sized(&mut self, bytes: &[u8]) -> &mut Self {
        self.number(bytes.len() as u64).bytes(bytes)
    }
}

pub(crate) struct Reader<'a>(ByteReader<'a>);

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(ByteReader(bytes))
    }

    pub fn number<T: TryFrom<u64>>(&mut self) -> Result<T, DecodeError> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.0.u8()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return value.try_into().map_err(|_| MALFORMED);
            }
        }
        Err(MALFORMED)
    }

    pub fn signed(&mut self) -> Result<i32, DecodeError> {
        let folded: u32 = self.number()?;
        Ok((folded >> 1) as i32 ^ -((folded & 1) as i32))
    }

    pub fn vector(&mut self) -> Result<IVec3, DecodeError> {
        Ok(IVec3::new(self.signed()?, self.signed()?, self.signed()?))
    }

    pub fn u64(&mut self) -> Result<u64, DecodeError> {
        self.0.u64()
    }

    pub fn sized(&mut self) -> Result<&'a [u8], DecodeError> {
        let length = self.number()?;
        self.0.take(length)
    }

    /// `ids` gives the reader's id for each of the writer's.
    fn block(&mut self, ids: &[BlockId]) -> Result<BlockId, DecodeError> {
        ids.get(self.number::<usize>()?)
            .copied()
            .ok_or("names a block that the server has not sent")
    }

    fn place(&mut self, after: u16) -> Result<Place, DecodeError> {
        let place = after.checked_add(self.number()?).map(Place);
        place.filter(|place| Place::ALL.contains(place)).ok_or(MALFORMED)
    }

    pub fn rest(self) -> &'a [u8] {
        self.0.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
