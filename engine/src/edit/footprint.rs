//! Which chunks an edit reaches, and with which of its pieces.

use std::sync::Arc;

use glam::IVec3;

use super::{
    Edit,
    piece::{Piece, Shape},
};
use crate::model::{Error, Level, NodePos};

/// The most chunks that an edit's pieces may reach, counting a chunk once for each piece.
const MAX_VISITS: u64 = 1 << 22;

#[derive(Clone)]
pub(super) enum Footprint {
    /// The first and the last chunk of a lone piece.
    Box(IVec3, IVec3),
    /// In order, each chunk with each piece that reaches it; and the number of chunks.
    List(Arc<[([i32; 3], u32)]>, usize),
}

/// Sorts chunks by column, so that those which share a survey come together.
pub(super) fn order(node: NodePos) -> [i32; 3] {
    [node.coords().x, node.coords().z, node.coords().y]
}

fn at_most(chunks: u64, limit: u64) -> Result<(), Error> {
    if chunks <= limit { Ok(()) } else { Err(Error::EditTooLarge { chunks, limit }) }
}

impl Footprint {
    /// The footprint of `pieces`, which lie in the world, unless it is too large.
    pub fn new(pieces: &[Piece]) -> Result<Self, Error> {
        let of = |piece: &Piece| match &piece.shape {
            Shape::Undo(undo_log) => undo_log.footprint.clone(),
            _ => Self::Box(piece.min >> 5, piece.max >> 5),
        };
        let (limit, mut visits) = (Edit::MAX_CHUNKS as u64, 0);
        for count in pieces.iter().map(|piece| of(piece).count()) {
            at_most(count, limit)?;
            visits += count;
        }
        if let [piece] = pieces
            && let lone @ Self::Box(..) = of(piece)
        {
            return Ok(lone);
        }
        at_most(visits, MAX_VISITS)?;
        let mut list = Vec::with_capacity(visits as usize);
        for (n, piece) in (0..).zip(pieces) {
            list.extend(of(piece).chunks().map(|chunk| (order(chunk), n)));
        }
        list.sort_unstable();
        let count = list.chunk_by(|a, b| a.0 == b.0).count();
        at_most(count as u64, limit)?;
        Ok(Self::List(list.into(), count))
    }

    pub fn count(&self) -> u64 {
        match *self {
            Self::Box(first, last) => {
                let sides = (last - first + 1).to_array();
                sides.into_iter().fold(1, |count, side| count.saturating_mul(side as u64))
            }
            Self::List(_, count) => count as u64,
        }
    }

    pub fn chunks(&self) -> impl Iterator<Item = NodePos> {
        let (first, last, list) = match self {
            Self::Box(first, last) => (*first, *last, &[][..]),
            Self::List(list, _) => (IVec3::ONE, IVec3::ZERO, &**list),
        };
        let boxed = (first.x..last.x + 1).flat_map(move |x| {
            (first.z..last.z + 1).flat_map(move |z| (first.y..last.y + 1).map(move |y| [x, z, y]))
        });
        let listed = list.chunk_by(|a, b| a.0 == b.0).map(|visits| visits[0].0);
        boxed.chain(listed).map(|[x, z, y]| NodePos::new(Level::FULL, IVec3::new(x, y, z)))
    }

    /// The indices of the pieces that reach `chunk`, in order.
    pub fn pieces(&self, chunk: NodePos) -> impl Iterator<Item = usize> {
        let (lone, list) = match self {
            Self::Box(first, last) => {
                (chunk.coords().clamp(*first, *last) == chunk.coords(), &[][..])
            }
            Self::List(list, _) => (false, &list[list.partition_point(|v| v.0 < order(chunk))..]),
        };
        let listed = list.iter().take_while(move |visit| visit.0 == order(chunk));
        lone.then_some(0).into_iter().chain(listed.map(|visit| visit.1 as usize))
    }
}
