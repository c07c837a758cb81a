//! The deltas of one commit. One changed block changes the same place on every level, so that place is sent once.

use glam::IVec3;

use super::{
    DecodeError, Delta, MALFORMED, Reader, Writer,
    delta::{Run, decode_glow},
};
use crate::model::{BlockId, Level, NodePos, Place, Tile, WORLD_LIMIT};

/// An entry starts with its level, and these bits if it changes only the origin's voxel.
const LEVEL: u8 = 0x1f;
const BLOCK: u8 = 0x20;
const GLOW: u8 = 0x40;

/// The block that the entries of a message count from.
#[derive(Clone, Copy)]
pub(crate) struct Origin(IVec3);

impl Origin {
    /// Where `delta` first changes `node`.
    pub fn of(node: NodePos, delta: &Delta) -> Self {
        let place =
            delta.runs.first().map(|it| it.first).or(delta.glows.first().map(|it| it.place));
        let local = IVec3::from(place.unwrap_or(Place(0)).coords().map(|along| along as i32));
        Self(clamped((node.min_voxel() + local) << node.level().index()))
    }

    fn on(self, level: Level) -> (NodePos, Place) {
        (NodePos::containing(level, self.0), Place::in_chunk(self.0 >> level.index()))
    }

    /// The start of a message, which any of its entries may follow.
    pub fn encode(self) -> Vec<u8> {
        let mut writer = Writer::default();
        writer.vector(self.0);
        writer.0
    }

    pub fn entry(self, node: NodePos, delta: &Delta) -> Vec<u8> {
        let ((own, place), level) = (self.on(node.level()), node.level().index());
        let mut writer = Writer::default();
        if node == own && delta.is_only_at(place) {
            let (run, glow) = (delta.runs.first(), delta.glows.first());
            writer.number(level | run.map_or(0, |_| BLOCK) | glow.map_or(0, |_| GLOW));
            run.inspect(|run| _ = writer.number(run.block.index()));
            glow.inspect(|glow| _ = writer.number(glow.peak).number(glow.power));
        } else {
            writer.number(level).vector(node.coords() - own.coords()).sized(&delta.encode());
        }
        writer.0
    }
}

fn clamped(block: IVec3) -> IVec3 {
    block.clamp(IVec3::splat(-WORLD_LIMIT), IVec3::splat(WORLD_LIMIT))
}

/// Calls `visit` with each node of a message and its delta. `ids` gives the client's id for each of the server's.
pub(crate) fn decode_changes(
    message: &[u8],
    ids: &[BlockId],
    mut visit: impl FnMut(NodePos, Delta) -> Result<(), DecodeError>,
) -> Result<(), DecodeError> {
    let mut reader = Reader::new(message);
    let origin = Origin(clamped(reader.vector()?));
    while !reader.is_empty() {
        let first: u8 = reader.number()?;
        let level = Level::new(first & LEVEL).ok_or(MALFORMED)?;
        let ((own, place), mut delta) = (origin.on(level), Delta::default());
        if first & (BLOCK | GLOW) == 0 {
            let node = Tile::node(level, own.coords().saturating_add(reader.vector()?));
            visit(node.ok_or(MALFORMED)?, Delta::decode(reader.sized()?, ids)?)?;
            continue;
        }
        if first & BLOCK != 0 {
            delta.runs.push(Run { first: place, length: 1, block: reader.block(ids)? });
        }
        if first & GLOW != 0 {
            delta.glows.push(decode_glow(&mut reader, place)?);
        }
        visit(own, delta)?;
    }
    Ok(())
}
