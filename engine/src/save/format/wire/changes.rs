//! The deltas of one commit. One changed block changes the same place on every level, so that place is sent once.

use glam::IVec3;

use super::{
    DecodeError, Delta, MALFORMED, Reader, Writer,
    delta::{Run, checked_glow, decode_run},
};
use crate::model::{BlockId, Level, NodePos, Place, Tile, WORLD_LIMIT};

/// An entry starts with its level, and these bits if it is short: it changes the block of the origin's voxel, its glow,
/// or a few runs of that node.
const LEVEL: u8 = 0x1f;
const BLOCK: u8 = 0x20;
const GLOW: u8 = 0x40;
const RUNS: u8 = 0x80;
const MOST_RUNS: usize = 8;

/// The block that the entries of a message count from, and the peak that its glows have unless they say otherwise.
#[derive(Clone, Copy)]
pub(crate) struct Origin(IVec3, u16);

impl Origin {
    /// Where the first of `deltas` first changes its node.
    pub fn of(deltas: &[(NodePos, Delta)]) -> Option<Self> {
        let (node, delta) = deltas.first()?;
        let place =
            delta.runs.first().map(|it| it.first).or(delta.glows.first().map(|it| it.place));
        let local = IVec3::from(place.unwrap_or(Place(0)).coords().map(|along| along as i32));
        let peak = deltas.iter().find_map(|it| it.1.glows.first()).map_or(0, |glow| glow.peak);
        Some(Self(clamped((node.min_voxel() + local) << node.level().index()), peak))
    }

    fn on(self, level: Level) -> (NodePos, Place) {
        (NodePos::containing(level, self.0), Place::in_chunk(self.0 >> level.index()))
    }

    /// The start of a message, which any of its entries may follow.
    pub fn encode(self) -> Vec<u8> {
        let mut writer = Writer::default();
        writer.vector(self.0).number(self.1);
        writer.0
    }

    pub fn entry(self, node: NodePos, delta: &Delta) -> Vec<u8> {
        let ((own, place), level) = (self.on(node.level()), node.level().index());
        let mut writer = Writer::default();
        let is_short = delta.has_only_runs_and_glows()
            && delta.runs.len() <= MOST_RUNS
            && delta.glows.iter().all(|glow| glow.place == place);
        if node == own && is_short {
            let glow = delta.glows.first();
            let first = |form| [level | form | glow.map_or(0, |_| GLOW)];
            match delta.runs[..] {
                [] => _ = writer.bytes(&first(0)),
                [Run { first: at, length: 1, block }] if at == place => {
                    writer.bytes(&first(BLOCK)).number(block.index());
                }
                _ => {
                    writer.bytes(&first(RUNS)).number(delta.runs.len() as u64);
                    for run in &delta.runs {
                        writer.signed(i32::from(run.first.0) - i32::from(place.0));
                        writer.number(run.length).number(run.block.index());
                    }
                }
            }
            if let Some(glow) = glow {
                writer.number(u64::from(glow.power) << 1 | u64::from(glow.peak != self.1));
                if glow.peak != self.1 {
                    writer.number(glow.peak);
                }
            }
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
    let origin = Origin(clamped(reader.vector()?), reader.number()?);
    while !reader.is_empty() {
        let first = reader.0.u8()?;
        let level = Level::new(first & LEVEL).ok_or(MALFORMED)?;
        let ((own, place), mut delta) = (origin.on(level), Delta::default());
        if first & !LEVEL == 0 {
            let node = Tile::node(level, own.coords().saturating_add(reader.vector()?));
            visit(node.ok_or(MALFORMED)?, Delta::decode(reader.sized()?, ids)?)?;
            continue;
        }
        if first & BLOCK != 0 {
            delta.runs.push(Run { first: place, length: 1, block: reader.block(ids)? });
        }
        for _ in 0..if first & RUNS != 0 { reader.number::<u8>()? } else { 0 } {
            let at = u16::try_from(reader.signed()?.saturating_add(place.0.into())).ok().map(Place);
            let at = at.filter(|at| Place::ALL.contains(at)).ok_or(MALFORMED)?;
            delta.runs.push(decode_run(&mut reader, at, ids)?);
        }
        if first & GLOW != 0 {
            let code: u64 = reader.number()?;
            let peak = if code & 1 == 1 { reader.number()? } else { origin.1 };
            delta.glows.push(checked_glow(
                place,
                peak,
                (code >> 1).try_into().map_err(|_| MALFORMED)?,
            )?);
        }
        visit(own, delta)?;
    }
    Ok(())
}
