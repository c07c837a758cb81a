//! The world's blocks, and the list of its attachments.

use std::collections::BTreeMap;

use super::{ByteReader, Checksum, DecodeError, MALFORMED, put_sized};
use crate::model::{Block, BlockKind, Blocks, Face};

const SOLID: u8 = 1;
const VEGETATION: u8 = 2;
const SEA_LEVEL: u8 = 4;

/// In the order of their codes.
const KINDS: [BlockKind; 6] = {
    use BlockKind::*;
    [Empty, Opaque, Cutout, Translucent, Liquid, Plant]
};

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
            encode_block(block, &mut body);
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
            catalogue.blocks.add(decode_block(&mut reader)?).map_err(|_| MALFORMED)?;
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

fn encode_block(block: &Block, body: &mut Vec<u8>) {
    put_sized(body, block.name().as_bytes());
    body.push(match block.kind() {
        BlockKind::Empty => 0,
        BlockKind::Opaque => 1,
        BlockKind::Cutout => 2,
        BlockKind::Translucent => 3,
        BlockKind::Liquid => 4,
        BlockKind::Plant => 5,
    });
    body.extend(Face::ALL.iter().flat_map(|&face| block.colour(face)));
    let flag = |bit, on| if on { bit } else { 0 };
    body.push(
        flag(SOLID, block.is_solid())
            | flag(VEGETATION, block.is_vegetation())
            | flag(SEA_LEVEL, block.sea_level().is_some()),
    );
    body.extend(block.sea_level().iter().flat_map(|y| y.to_le_bytes()));
}

fn decode_block(reader: &mut ByteReader) -> Result<Block, DecodeError> {
    let name = reader.text()?;
    let kind = *KINDS.get(usize::from(reader.u8()?)).ok_or(MALFORMED)?;
    let mut block = Block::new(name, [0; 3]).with_kind(kind);
    for face in Face::ALL {
        block = block.with_face_colour(face, reader.array()?);
    }
    let flags = reader.u8()?;
    if flags & !(SOLID | VEGETATION | SEA_LEVEL) != 0 {
        return Err(MALFORMED);
    }
    if flags & SEA_LEVEL != 0 {
        block = block.with_sea_level(reader.i32()?);
    }
    Ok(block.with_solid(flags & SOLID != 0).with_vegetation(flags & VEGETATION != 0))
}
