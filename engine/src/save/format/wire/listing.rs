//! Which nodes of a tile have records.

use std::ops::Range;

use super::{DecodeError, MALFORMED, Reader, Writer, pack, unpack};
use crate::model::{BlockId, Tile};

/// Names one version of a record, so that a client can keep it in its cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stamp(pub u64);

impl Stamp {
    /// Of a record that is not saved yet. It matches nothing.
    pub const NONE: Self = Self(0);
    /// Of a node as a hidden generator makes it.
    pub const GENERATED: Self = Self(1);

    pub fn matches(self, other: Self) -> bool {
        self == other && self != Self::NONE
    }
}

/// What a client needs to know of a column if it has no generator.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HiddenColumn {
    /// The heights, in nodes, that are listed. Above them is air, and below them `rock`.
    pub open: Range<i32>,
    pub rock: BlockId,
}

#[derive(Default)]
pub(crate) struct Listing {
    /// One for each column if the generator is hidden, and otherwise none.
    pub columns: Vec<HiddenColumn>,
    /// Each node as the number of its column and its height, in rising order.
    pub nodes: Vec<((u8, i32), Stamp)>,
}

impl Listing {
    pub const MOST_NODES: usize = 1 << 18;

    /// Untouched land takes no bytes.
    pub fn encode(&self) -> Vec<u8> {
        if self.columns.is_empty() && self.nodes.is_empty() {
            return Vec::new();
        }
        let mut body = Writer(vec![u8::from(!self.columns.is_empty())]);
        for HiddenColumn { open, rock } in &self.columns {
            body.signed(open.start).signed(open.end).number(rock.index());
        }
        body.number(self.nodes.len() as u64);
        let mut last = 0;
        for &((column, y), _) in &self.nodes {
            body.number(column - std::mem::replace(&mut last, column)).signed(y);
        }
        self.nodes.iter().for_each(|(_, stamp)| _ = body.bytes(&stamp.0.to_le_bytes()));
        pack(&body.0)
    }

    /// `ids` gives the client's id for each of the server's.
    pub fn decode(packed: &[u8], tile: Tile, ids: &[BlockId]) -> Result<Self, DecodeError> {
        let mut listing = Self::default();
        if packed.is_empty() {
            return Ok(listing);
        }
        let body = unpack(packed, 16 * Self::MOST_NODES)?;
        let (mut reader, reach) = (Reader::new(&body), Tile::reach(tile.level()));
        let height = |y: i32| (-reach..=reach).contains(&y).then_some(y).ok_or(MALFORMED);
        for _ in 0..Tile::COLUMNS * usize::from(reader.number::<u8>()? != 0) {
            let open = height(reader.signed()?)?..height(reader.signed()?)?;
            listing.columns.push(HiddenColumn { open, rock: reader.block(ids)? });
        }
        let mut column = 0_u8;
        for _ in 0..reader.number::<usize>()? {
            column = column.saturating_add(reader.number()?);
            listing.nodes.push(((column, height(reader.signed()?)?), Stamp::NONE));
        }
        for (_, stamp) in &mut listing.nodes {
            *stamp = Stamp(reader.u64()?);
        }
        let is_sound = reader.is_empty()
            && usize::from(column) < Tile::COLUMNS
            && listing.nodes.len() <= Self::MOST_NODES
            && listing.nodes.is_sorted_by(|a, b| a.0 < b.0);
        if is_sound { Ok(listing) } else { Err(MALFORMED) }
    }
}
