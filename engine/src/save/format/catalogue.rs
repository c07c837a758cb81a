//! The world's blocks, and the list of its attachments.

use std::collections::BTreeMap;

use super::{ByteReader, Checksum, DecodeError, MALFORMED, block, put_sized};
use crate::model::Blocks;

/// The checksums of an attachment's parts, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attachment(pub Vec<Checksum>);

impl Attachment {
    pub const PART: usize = 1 << 20;
    pub const MAX_PARTS: usize = 2048;
    /// This many, with the longest names, fit in a catalogue beside a full table of blocks.
    pub const MAX_COUNT: usize = 1 << 15;

    pub fn key(name: &str, part: usize) -> Vec<u8> {
        [b"a", name.as_bytes(), &(part as u32).to_be_bytes()].concat()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Catalogue {
    /// Records use these ids, which never change.
    pub blocks: Blocks,
    pub attachments: BTreeMap<String, Attachment>,
}

impl Catalogue {
    /// It is kept twice, as every record depends on it.
    pub const KEYS: [&[u8]; 2] = [b"c0", b"c1"];

    pub fn encode(&self) -> Vec<u8> {
        let mut body = (self.blocks.iter().len() as u32 - 1).to_le_bytes().to_vec();
        for (_, block) in self.blocks.iter().skip(1) {
            block::encode(block, &mut body);
        }
        body.extend((self.attachments.len() as u32).to_le_bytes());
        for (name, Attachment(parts)) in &self.attachments {
            put_sized(&mut body, name.as_bytes());
            body.extend((parts.len() as u32).to_le_bytes());
            body.extend(parts.iter().flat_map(|checksum| checksum.0.to_le_bytes()));
        }
        body
    }

    pub fn decode(body: &[u8]) -> Result<Self, DecodeError> {
        let (mut reader, mut catalogue) = (ByteReader(body), Self::default());
        for _ in 0..reader.u32()? {
            catalogue.blocks.append(block::decode(&mut reader)?).map_err(|_| MALFORMED)?;
        }
        for _ in 0..reader.u32()? {
            let (name, count) = (reader.text()?, reader.u32()?);
            if count as usize > Attachment::MAX_PARTS {
                return Err(MALFORMED);
            }
            let parts = (0..count).map(|_| reader.u64().map(Checksum)).collect::<Result<_, _>>()?;
            catalogue.attachments.insert(name.into(), Attachment(parts));
        }
        reader.finish(catalogue)
    }
}
