//! The messages, and the frames that hold them. `docs/protocol.md` specifies both.

use std::time::Duration;

use farvox::{Level, NodePos, replica::Tile};
use serde::{Deserialize, Serialize};

/// The version of the protocol. Both sides must have the same.
pub const VERSION: u32 = 1;
const MAGIC: [u8; 6] = *b"farvox";
/// Each side sends something at least this often.
pub(crate) const HEARTBEAT: Duration = Duration::from_secs(2);
/// The most bytes of a frame from a server: a chunk with all the data that it may have.
pub(crate) const MOST_SERVER_FRAME: usize = 33 << 20;
/// The most characters of a reason.
const MOST_REASON: usize = 400;

/// The first frame of each side, which is the same in every version.
#[derive(Serialize, Deserialize)]
pub(crate) struct Greeting([u8; 6], u32);

impl Greeting {
    pub const OURS: Self = Self(MAGIC, VERSION);

    /// `None` if `frame` is no greeting.
    pub fn version_in(frame: &[u8]) -> Option<u32> {
        decode(frame).filter(|it: &Self| it.0 == MAGIC).map(|it| it.1)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct WireTile(u8, [i32; 2]);

impl WireTile {
    pub fn of(tile: Tile) -> Self {
        Self(tile.level().index(), tile.at().into())
    }

    pub fn checked(self) -> Option<Tile> {
        Tile::new(Level::new(self.0)?, self.1.into())
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct WireNode(u8, [i32; 3]);

impl WireNode {
    pub fn of(node: NodePos) -> Self {
        Self(node.level().index(), node.coords().into())
    }

    pub fn checked(self) -> Option<NodePos> {
        Tile::node(Level::new(self.0)?, self.1.into())
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) enum ToServer<'a> {
    /// A number by which the server knows the client again, and the digest of the table of blocks in its cache.
    Hello {
        token: u128,
        table: u64,
    },
    Heartbeat,
    Watch(WireTile, u64),
    Unwatch(WireTile),
    Get(WireNode),
    Edit(u64, #[serde(with = "serde_bytes")] &'a [u8]),
    Attachment {
        query: u64,
        name: &'a str,
        cached: u64,
    },
    Chunks {
        query: u64,
        min: [i32; 3],
        end: [i32; 3],
    },
    Message(#[serde(with = "serde_bytes")] &'a [u8]),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Welcome<'a> {
    pub client: u64,
    pub generator: (&'a str, u32, u64),
    pub is_read_only: bool,
    pub edit_chunks: u32,
    pub edit_bytes: u32,
    pub message_bytes: u32,
    /// It is empty if the client's cache has it.
    #[serde(with = "serde_bytes")]
    pub table: &'a [u8],
}

#[derive(Serialize, Deserialize)]
pub(crate) enum ToClient<'a> {
    Welcome(#[serde(borrow)] Welcome<'a>),
    Heartbeat,
    Goodbye {
        reason: &'a str,
        may_return: bool,
    },
    Blocks(#[serde(with = "serde_bytes")] &'a [u8]),
    Listing(WireTile, #[serde(with = "serde_bytes")] &'a [u8]),
    SameListing(WireTile),
    Outdated(WireTile),
    Record(WireNode, u64, #[serde(with = "serde_bytes")] &'a [u8]),
    Damaged(WireNode, &'a str),
    Changes(#[serde(with = "serde_bytes")] &'a [u8]),
    Applied(u64),
    Refused(u64, &'a str),
    Saved(u64),
    /// Parts of an answer follow each other, and then its end.
    Part(u64, #[serde(with = "serde_bytes")] &'a [u8]),
    End(u64, #[serde(borrow)] Ending<'a>),
    Message(#[serde(with = "serde_bytes")] &'a [u8]),
    Unlisted(WireTile, &'a str),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Ending<'a> {
    Whole,
    Missing,
    Same,
    Failed(&'a str),
}

/// `message` after its length.
pub(crate) fn frame(message: &impl Serialize) -> Vec<u8> {
    let body = postcard::to_allocvec(message).expect("a message is plain data");
    postcard::to_allocvec(serde_bytes::Bytes::new(&body)).expect("so are bytes")
}

pub(crate) fn decode<'a, T: Deserialize<'a>>(frame: &'a [u8]) -> Option<T> {
    postcard::take_from_bytes(frame).ok().filter(|it: &(T, &[u8])| it.1.is_empty()).map(|it| it.0)
}

/// The other side's text, short and with nothing that a terminal would obey.
pub(crate) fn printable(text: &str) -> String {
    text.chars().take(MOST_REASON).map(|it| if it.is_control() { ' ' } else { it }).collect()
}

/// Cuts a stream into frames.
#[derive(Default)]
pub(crate) struct Frames {
    bytes: Vec<u8>,
    taken: usize,
}

impl Frames {
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.drain(..std::mem::take(&mut self.taken));
        self.bytes.extend_from_slice(bytes);
    }

    /// The next frame, once it is whole. The error says why there will be none.
    pub fn next(&mut self, most: usize) -> Result<Option<&[u8]>, String> {
        let (length, rest) = match postcard::take_from_bytes::<u32>(&self.bytes[self.taken..]) {
            Ok((length, rest)) if length as usize <= most => (length as usize, rest),
            Ok((length, _)) => {
                return Err(format!("a message of {length} bytes, and the limit is {most}"));
            }
            Err(postcard::Error::DeserializeUnexpectedEnd) => return Ok(None),
            Err(_) => return Err("a malformed message".into()),
        };
        let frame = rest.get(..length);
        if frame.is_some() {
            self.taken = self.bytes.len() - rest.len() + length;
        }
        Ok(frame)
    }
}
