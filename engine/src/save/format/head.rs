//! The head: the entry that holds the checksums of the catalogue and of each level's root page.

use glam::IVec3;

use super::{ByteReader, Checksum, DecodeError, Extent, LEVELS, MALFORMED, VERSION, put_sized};
use crate::model::{Identity, Level, NodePos};

/// A world's format, which also says what rule its levels above 0 follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// Version 1, whose levels follow the old rule.
    One,
    /// The newest version, on the way from version 1. The nodes up to `last`, in the order of level,
    /// x, z and y, have been derived again.
    Upgrading { last: NodePos },
    /// The newest version.
    Current,
}

/// The top of one level's index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Root {
    pub checksum: Checksum,
    /// No record lies outside it.
    pub extent: Extent,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Head {
    pub format: Format,
    /// How many writes there have been.
    pub serial: u64,
    pub identity: Identity,
    /// The checksum of each copy of the catalogue.
    pub catalogues: [Checksum; 2],
    pub roots: [Option<Root>; LEVELS],
}

impl Head {
    /// It is kept twice, as the whole world depends on it.
    pub const KEYS: [&[u8]; 2] = [b"h0", b"h1"];

    pub fn new(identity: Identity) -> Self {
        let (catalogues, roots) = ([Checksum::UNKNOWN; 2], [None; LEVELS]);
        Self { format: Format::Current, serial: 0, identity, catalogues, roots }
    }

    pub fn encode(&self) -> Vec<u8> {
        let version = if self.format == Format::One { 1 } else { VERSION };
        let mut body = version.to_le_bytes().to_vec();
        body.extend(self.serial.to_le_bytes());
        put_sized(&mut body, self.identity.name().as_bytes());
        body.extend(self.identity.version().to_le_bytes());
        body.extend(self.identity.seed().to_le_bytes());
        body.extend(self.catalogues.iter().flat_map(|checksum| checksum.0.to_le_bytes()));
        match self.format {
            Format::One => {}
            Format::Upgrading { last } => {
                body.push(last.level().index());
                body.extend(last.coords().to_array().map(i32::to_le_bytes).as_flattened());
            }
            Format::Current => body.push(0),
        }
        for (level, root) in self.roots.iter().enumerate() {
            let Some(Root { checksum, extent }) = root else { continue };
            body.push(level as u8);
            body.extend(checksum.0.to_le_bytes());
            let corners = [extent.min.to_array(), extent.max.to_array()];
            body.extend(corners.as_flattened().iter().flat_map(|n| n.to_le_bytes()));
        }
        body
    }

    /// The version of the format, which is the first field in every version.
    pub fn version(body: &[u8]) -> Result<u32, DecodeError> {
        ByteReader(body).u32()
    }

    pub fn decode(body: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = ByteReader(body);
        let (version, serial) = (reader.u32()?, reader.u64()?);
        let identity =
            Identity::new(reader.text()?).with_version(reader.u32()?).with_seed(reader.u64()?);
        let catalogues = [Checksum(reader.u64()?), Checksum(reader.u64()?)];
        let format = match version {
            1 => Format::One,
            VERSION => decode_upgrade(&mut reader)?,
            _ => return Err(MALFORMED),
        };
        let mut roots = [None; LEVELS];
        while !reader.is_empty() {
            let root = roots.get_mut(usize::from(reader.u8()?)).ok_or(MALFORMED)?;
            let checksum = Checksum(reader.u64()?);
            let extent =
                Extent { min: decode_coords(&mut reader)?, max: decode_coords(&mut reader)? };
            if extent.is_empty() || extent.intersection(Extent::ALL) != extent {
                return Err(MALFORMED);
            }
            *root = Some(Root { checksum, extent });
        }
        Ok(Self { format, serial, identity, catalogues, roots })
    }
}

fn decode_upgrade(reader: &mut ByteReader) -> Result<Format, DecodeError> {
    Ok(match Level::new(reader.u8()?).ok_or(MALFORMED)? {
        Level::FULL => Format::Current,
        level => Format::Upgrading { last: NodePos::new(level, decode_coords(reader)?) },
    })
}

fn decode_coords(reader: &mut ByteReader) -> Result<IVec3, DecodeError> {
    Ok(IVec3::new(reader.i32()?, reader.i32()?, reader.i32()?))
}
