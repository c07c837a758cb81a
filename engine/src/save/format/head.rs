//! The head: the entry that holds the checksums of the catalogue and of each level's root page.

use glam::IVec3;

use super::{ByteReader, Checksum, DecodeError, Extent, LEVELS, MALFORMED, VERSION, put_sized};
use crate::model::Identity;

/// The top of one level's index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Root {
    pub checksum: Checksum,
    /// No record lies outside it.
    pub extent: Extent,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Head {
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
        Self { serial: 0, identity, catalogues: [Checksum::UNKNOWN; 2], roots: [None; LEVELS] }
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut body = VERSION.to_le_bytes().to_vec();
        body.extend(self.serial.to_le_bytes());
        put_sized(&mut body, self.identity.name().as_bytes());
        body.extend(self.identity.version().to_le_bytes());
        body.extend(self.identity.seed().to_le_bytes());
        body.extend(self.catalogues.iter().flat_map(|checksum| checksum.0.to_le_bytes()));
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
        if reader.u32()? != VERSION {
            return Err(MALFORMED);
        }
        let serial = reader.u64()?;
        let identity =
            Identity::new(reader.text()?).with_version(reader.u32()?).with_seed(reader.u64()?);
        let catalogues = [Checksum(reader.u64()?), Checksum(reader.u64()?)];
        let mut roots = [None; LEVELS];
        while !reader.is_empty() {
            let root = roots.get_mut(usize::from(reader.u8()?)).ok_or(MALFORMED)?;
            let checksum = Checksum(reader.u64()?);
            let mut corner =
                || Ok::<_, DecodeError>(IVec3::new(reader.i32()?, reader.i32()?, reader.i32()?));
            let extent = Extent { min: corner()?, max: corner()? };
            if extent.is_empty() || extent.intersection(Extent::ALL) != extent {
                return Err(MALFORMED);
            }
            *root = Some(Root { checksum, extent });
        }
        Ok(Self { serial, identity, catalogues, roots })
    }
}
