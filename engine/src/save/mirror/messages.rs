//! What a mirror and its server tell each other. `farvox-net` carries it.

use glam::IVec3;

use crate::model::{EditId, NodePos, Tile};

/// From a client.
#[derive(Debug)]
pub enum Request {
    /// List this tile, and send its changes from then on. The number is the digest of a listing in the cache, or 0.
    Watch(Tile, u64),
    /// Send no more of this tile.
    Unwatch(Tile),
    /// Send this node, whose tile is watched.
    Get(NodePos),
    /// Apply this edit.
    Edit(EditId, Vec<u8>),
    /// Answer this, under this number.
    Query(u64, Query),
}

/// A question whose answer may be long, and may wait for the server's disk.
#[derive(Clone, Debug)]
pub enum Query {
    /// An attachment's name, and the digest of what the cache has for it, or 0.
    Attachment(String, u64),
    /// The edited chunks from one corner up to, and not with, the other.
    Chunks(IVec3, IVec3),
}

/// To a [`Query`].
#[derive(Debug)]
pub enum Answer {
    /// There is no such attachment.
    Missing,
    /// It is as the cache has it.
    Same,
    /// The attachment, or the chunks.
    Packed(Vec<u8>),
    /// Why there is no answer.
    Failed(String),
}

/// From the server, in the order in which it was sent.
#[derive(Debug)]
pub enum Reply {
    /// More blocks for the table.
    Blocks(Vec<u8>),
    /// The records of a tile. With `None`, they are as the cache has them.
    Listing(Tile, Option<Vec<u8>>),
    /// Why the server cannot list a tile.
    Unlisted(Tile, String),
    /// A tile has changed more than is worth sending, and is no longer watched.
    Outdated(Tile),
    /// A node's stamp, and how it differs from the generated one.
    Record(NodePos, u64, Vec<u8>),
    /// Why the server cannot read a node.
    Damaged(NodePos, String),
    /// Deltas of nodes.
    Changes(Vec<u8>),
    /// The client's edits up to this one are applied, and their changes sent.
    Applied(u64),
    /// Why one of its edits is not.
    Refused(u64, String),
    /// Its edits up to this one are durable.
    Saved(u64),
}

impl Reply {
    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Blocks(bytes) | Self::Listing(_, Some(bytes)) => bytes.len(),
                Self::Record(.., bytes) | Self::Changes(bytes) => bytes.len(),
                Self::Damaged(_, text) | Self::Unlisted(_, text) | Self::Refused(_, text) => {
                    text.len()
                }
                _ => 0,
            }
    }
}

/// What a server says as a connection begins.
#[derive(Clone, Debug)]
pub struct Terms {
    /// Its whole table of blocks.
    pub table: Vec<u8>,
    /// The most chunks that an edit may reach.
    pub edit_chunks: u32,
    /// The most bytes of an edit's message.
    pub edit_bytes: u32,
}

impl Terms {
    /// The most edits that a client sends before it has the verdict on the first.
    pub const EDITS_UNDER_WAY: usize = 256;
    /// The most nodes that it asks for before it has them.
    pub const NODES_UNDER_WAY: usize = 1024;
}
