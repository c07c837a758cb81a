//! One connection of a server, and the checks on what comes over it.

use std::{collections::VecDeque, time::Instant};

use farvox::{
    NodePos,
    replica::{Query, Terms, Tile},
};
use hashlink::LinkedHashMap;
use rustc_hash::FxHashSet;

use super::{Access, Limits, edits::Ledger, limits::Bucket, output::Output, queries::Answering};
use crate::{
    Error, VERSION,
    protocol::{Frames, Greeting, ToServer, decode},
};

/// Frames of any kind that a client may send in a second, over two seconds.
const FRAMES_PER_SECOND: u32 = 20_000;
const MOST_QUERIES: usize = 256;
const MOST_NAME_BYTES: usize = 255;
/// What a frame has besides an edit or a message.
const FRAME_OVERHEAD: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Wanted {
    Listing(Tile),
    Record(NodePos),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Opened,
    Greeted,
    /// It has said hello, with the digest of its table of blocks, and the next tick welcomes it.
    Introduced(u64),
    Joined,
    /// Only its goodbye is left to send.
    Closed,
}

pub(super) struct Session {
    pub phase: Phase,
    pub access: Access,
    pub token: u128,
    pub output: Output,
    pub heard_at: Instant,
    frames: Frames,
    /// A request that has been answered does not count.
    pub frame_rate: Bucket,
    message_rate: Bucket,
    pub edit_rate: Bucket,
    /// The tiles that it has asked for, whether they have been listed or not.
    pub tiles: FxHashSet<Tile>,
    /// In the order of asking, each with the digest of what its cache has.
    pub wanted: LinkedHashMap<Wanted, u64>,
    pub edits: VecDeque<(u64, Vec<u8>)>,
    pub ledger: Ledger,
    pub queries: VecDeque<(u64, Query)>,
    pub answering: Option<Answering>,
    /// How many blocks of the table it has.
    pub blocks: usize,
}

/// What a frame asks of the server as a whole.
pub(super) enum Heard {
    Unwatch(Tile),
    Message(Vec<u8>),
}

impl Session {
    pub fn new(access: Access, limits: &Limits, now: Instant) -> Self {
        let (token, frames, tiles, wanted, edits, ledger, queries, answering, blocks) =
            Default::default();
        Self {
            phase: Phase::Opened,
            access,
            output: Output::new(limits.bytes_per_second, now),
            heard_at: now,
            frame_rate: Bucket::new(FRAMES_PER_SECOND, 2.0, now),
            message_rate: Bucket::new(limits.messages_per_second, 5.0, now),
            edit_rate: Bucket::new(limits.edit_chunks_per_second, 1.0, now),
            token,
            frames,
            tiles,
            wanted,
            edits,
            ledger,
            queries,
            answering,
            blocks,
        }
    }

    /// The error is the reason to drop the client.
    pub fn receive(
        &mut self,
        bytes: &[u8],
        limits: &Limits,
        now: Instant,
        heard: &mut Vec<Heard>,
    ) -> Result<(), String> {
        let mut frames = std::mem::take(&mut self.frames);
        frames.push(bytes);
        let most = limits.edit_bytes.max(limits.message_bytes) as usize + FRAME_OVERHEAD;
        while let Some(frame) =
            frames.next(most).map_err(|what| format!("the client has sent {what}"))?
        {
            self.heard_at = now;
            if !self.frame_rate.allows(now) {
                return Err(flood(format_args!("{FRAMES_PER_SECOND} requests a second")));
            }
            if self.phase != Phase::Opened {
                heard.extend(self.take_in(decode(frame).ok_or(MALFORMED)?, limits, now)?);
                continue;
            }
            match Greeting::version_in(frame).ok_or("that is no Farvox client")? {
                VERSION => self.phase = Phase::Greeted,
                client => return Err(Error::Version { server: VERSION, client }.to_string()),
            }
        }
        self.frames = frames;
        Ok(())
    }

    fn take_in(
        &mut self,
        message: ToServer<'_>,
        limits: &Limits,
        now: Instant,
    ) -> Result<Option<Heard>, String> {
        match message {
            ToServer::Hello { token, table } if self.phase == Phase::Greeted => {
                (self.token, self.phase) = (token, Phase::Introduced(table));
            }
            ToServer::Heartbeat if self.phase != Phase::Greeted => {}
            _ if self.phase != Phase::Joined => return Err(MALFORMED.into()),
            ToServer::Hello { .. } | ToServer::Heartbeat => return Err(MALFORMED.into()),
            ToServer::Watch(tile, cached) => {
                let tile = tile.checked().ok_or(MALFORMED)?;
                self.tiles.insert(tile);
                if self.tiles.len() > limits.tiles {
                    let most = limits.tiles;
                    return Err(format!(
                        "the client's range is over {most} tiles; lower its radius or its levels"
                    ));
                }
                self.wanted.replace(Wanted::Listing(tile), cached);
                return Ok(Some(Heard::Unwatch(tile)));
            }
            ToServer::Unwatch(tile) => {
                let tile = tile.checked().ok_or(MALFORMED)?;
                self.tiles.remove(&tile);
                self.wanted.remove(&Wanted::Listing(tile));
                return Ok(Some(Heard::Unwatch(tile)));
            }
            ToServer::Get(node) => self.want_record(node.checked().ok_or(MALFORMED)?, limits)?,
            ToServer::Edit(number, bytes) => self.queue_edit(number, bytes, limits)?,
            ToServer::Attachment { name, .. } if name.len() > MOST_NAME_BYTES => {
                return Err(MALFORMED.into());
            }
            ToServer::Attachment { query, name, cached } => {
                self.queue_query(query, Query::Attachment(name.into(), cached))?
            }
            ToServer::Chunks { query, min, end } => {
                self.queue_query(query, Query::Chunks(min.into(), end.into()))?
            }
            ToServer::Message(bytes) if bytes.len() > limits.message_bytes as usize => {
                return Err(Error::MessageTooLarge {
                    bytes: bytes.len(),
                    limit: limits.message_bytes as usize,
                }
                .to_string());
            }
            ToServer::Message(_) if !self.message_rate.allows(now) => {
                return Err(flood(format_args!(
                    "{} messages a second",
                    limits.messages_per_second
                )));
            }
            ToServer::Message(bytes) => return Ok(Some(Heard::Message(bytes.into()))),
        }
        Ok(None)
    }

    fn want_record(&mut self, node: NodePos, limits: &Limits) -> Result<(), String> {
        self.wanted.replace(Wanted::Record(node), 0);
        let most = limits.tiles + 4 * Terms::NODES_UNDER_WAY;
        if self.wanted.len() > most + Terms::NODES_UNDER_WAY {
            // A fast client gives up many before they are sent.
            self.wanted.retain(|wanted, _| match *wanted {
                Wanted::Record(node) => self.tiles.contains(&Tile::of(node)),
                Wanted::Listing(_) => true,
            });
            if self.wanted.len() > most {
                return Err(flood(format_args!("{most} requests at once")));
            }
        }
        Ok(())
    }

    fn queue_edit(&mut self, number: u64, bytes: &[u8], limits: &Limits) -> Result<(), String> {
        let waiting: usize = self.edits.iter().map(|edit| edit.1.len()).sum();
        if self.edits.len() + self.ledger.unanswered() >= Terms::EDITS_UNDER_WAY
            || waiting >= limits.edit_bytes as usize
        {
            return Err(flood(format_args!(
                "{} edits or {} bytes of them at once",
                Terms::EDITS_UNDER_WAY,
                limits.edit_bytes
            )));
        }
        self.edits.push_back((number, bytes.into()));
        Ok(())
    }

    fn queue_query(&mut self, id: u64, query: Query) -> Result<(), String> {
        self.queries.push_back((id, query));
        if self.queries.len() > MOST_QUERIES {
            Err(flood(format_args!("{MOST_QUERIES} queries at once")))
        } else {
            Ok(())
        }
    }
}

const MALFORMED: &str = "the client has sent a malformed message";

fn flood(limit: std::fmt::Arguments<'_>) -> String {
    format!("the client is flooding: it has sent over {limit}")
}
