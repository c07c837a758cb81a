//! One connection of a client: turns frames into the mirror's replies, and its requests into frames.

use std::time::{Duration, Instant};

use farvox::{
    Identity,
    replica::{Answer, Mirror, MirrorCache, Query, Reply, Request, Terms, digest},
};

use super::{State, wake};
use crate::{
    ClientId, Error, VERSION,
    protocol::{
        Ending, Frames, Greeting, HEARTBEAT, MOST_SERVER_FRAME, ToClient, ToServer, Welcome,
        WireNode, WireTile, decode, frame, printable,
    },
};

/// The key of the table of blocks in the cache.
const TABLE: &[u8] = b"b";
const SILENCE: Duration = Duration::from_secs(30);

pub(super) struct Link {
    frames: Frames,
    is_greeted: bool,
    /// The client's id, and the most bytes of a game's message.
    pub welcome: Option<(ClientId, usize)>,
    pub output: Vec<u8>,
    cached_table: Option<Vec<u8>>,
    /// The parts of an answer so far.
    answer: Vec<u8>,
    heard_at: Instant,
    sent_at: Instant,
}

fn malformed() -> Error {
    Error::ended("the server has sent a malformed message")
}

impl Link {
    pub fn new(token: u128, cache: &MirrorCache, now: Instant) -> Self {
        let cached_table = cache.get(TABLE);
        let hello = ToServer::Hello { token, table: cached_table.as_deref().map_or(0, digest) };
        let output = [frame(&Greeting::OURS), frame(&hello)].concat();
        let (frames, is_greeted, welcome, answer) = Default::default();
        Self {
            frames,
            is_greeted,
            welcome,
            output,
            cached_table,
            answer,
            heard_at: now,
            sent_at: now,
        }
    }

    pub fn receive(&mut self, state: &mut State, bytes: &[u8], now: Instant) -> Result<(), Error> {
        let mut frames = std::mem::take(&mut self.frames);
        frames.push(bytes);
        let too_large = |what| Error::ended(format!("the server has sent {what}"));
        while let Some(frame) = frames.next(MOST_SERVER_FRAME).map_err(too_large)? {
            if std::mem::replace(&mut self.is_greeted, true) {
                self.take_in(state, decode(frame).ok_or_else(malformed)?)?;
                continue;
            }
            match Greeting::version_in(frame) {
                Some(VERSION) => {}
                Some(server) => return Err(Error::Version { server, client: VERSION }),
                None => return Err(Error::ended("that is no Farvox server")),
            }
        }
        self.frames = frames;
        // Nothing but a welcome puts off the first deadline.
        if !bytes.is_empty() && self.welcome.is_some() {
            self.heard_at = now;
        }
        Ok(())
    }

    fn take_in(&mut self, state: &mut State, message: ToClient<'_>) -> Result<(), Error> {
        let (tile, node) = (
            |it: WireTile| it.checked().ok_or_else(malformed),
            |it: WireNode| it.checked().ok_or_else(malformed),
        );
        let mirror = state.mirror.clone().filter(|_| self.welcome.is_some()).ok_or_else(malformed);
        let reply = match message {
            ToClient::Welcome(welcome) if self.welcome.is_none() => {
                return self.take_welcome(state, &welcome);
            }
            ToClient::Welcome(_) => return Err(malformed()),
            ToClient::Heartbeat => return Ok(()),
            ToClient::Goodbye { reason, may_return } => {
                let reason = format!("the server has closed the connection: {}", printable(reason));
                return Err(if may_return {
                    Error::interrupted(reason)
                } else {
                    Error::ended(reason)
                });
            }
            ToClient::Message(message) => return mirror.map(|_| state.keep_message(message)),
            ToClient::Part(_, bytes)
                if self.answer.len() + bytes.len() > Mirror::MOST_ANSWER_BYTES =>
            {
                return Err(malformed());
            }
            ToClient::Part(query, bytes) => {
                self.answer.extend_from_slice(bytes);
                return mirror.map(|mirror| mirror.answer(query, None));
            }
            ToClient::End(query, ending) => {
                let bytes = std::mem::take(&mut self.answer);
                let answer = match ending {
                    Ending::Whole => Answer::Packed(bytes),
                    Ending::Missing => Answer::Missing,
                    Ending::Same => Answer::Same,
                    Ending::Failed(reason) => Answer::Failed(printable(reason)),
                };
                return mirror.map(|mirror| mirror.answer(query, Some(answer)));
            }
            ToClient::Blocks(bytes) => Reply::Blocks(bytes.into()),
            ToClient::Listing(at, bytes) => Reply::Listing(tile(at)?, Some(bytes.into())),
            ToClient::SameListing(at) => Reply::Listing(tile(at)?, None),
            ToClient::Unlisted(at, reason) => Reply::Unlisted(tile(at)?, printable(reason)),
            ToClient::Outdated(at) => Reply::Outdated(tile(at)?),
            ToClient::Record(at, stamp, bytes) => Reply::Record(node(at)?, stamp, bytes.into()),
            ToClient::Damaged(at, reason) => Reply::Damaged(node(at)?, printable(reason)),
            ToClient::Changes(bytes) => Reply::Changes(bytes.into()),
            ToClient::Applied(number) => Reply::Applied(number),
            ToClient::Refused(number, reason) => Reply::Refused(number, printable(reason)),
            ToClient::Saved(number) => Reply::Saved(number),
        };
        mirror.map(|mirror| mirror.deliver(reply))
    }

    fn take_welcome(&mut self, state: &mut State, welcome: &Welcome<'_>) -> Result<(), Error> {
        let (name, version, seed) = welcome.generator;
        let identity = Identity::new(printable(name)).with_version(version).with_seed(seed);
        let table = match welcome.table {
            [] => self.cached_table.take().ok_or_else(malformed)?,
            sent => sent.to_vec(),
        };
        let waker = state.waker.clone();
        let new = || {
            Mirror::new(identity.clone(), welcome.is_read_only, state.cache.clone(), move || {
                wake(&waker)
            })
        };
        let mirror = state.mirror.clone().unwrap_or_else(new);
        if *mirror.identity() != identity {
            return Err(Error::OtherGenerator {
                server: identity,
                client: mirror.identity().clone(),
            });
        }
        // Making the save checks the table, before the cache gets it.
        let save = mirror.save(&table)?;
        if state.mirror.replace(mirror.clone()).is_none() {
            state.save = Some(save);
        }
        state.cache.put((!welcome.table.is_empty()).then(|| (TABLE.to_vec(), table.clone())));
        mirror.connect(Terms {
            table,
            edit_chunks: welcome.edit_chunks,
            edit_bytes: welcome.edit_bytes,
        });
        self.welcome = Some((ClientId(welcome.client), welcome.message_bytes as usize));
        Ok(())
    }

    pub fn take_output(&mut self, mirror: Option<&Mirror>, now: Instant) -> Result<Vec<u8>, Error> {
        if now.saturating_duration_since(self.heard_at) > SILENCE {
            return Err(Error::interrupted(format!(
                "the server has been silent for {} s",
                SILENCE.as_secs()
            )));
        }
        for request in mirror.map(Mirror::take_requests).unwrap_or_default() {
            self.output.extend(frame(&match &request {
                &Request::Watch(tile, cached) => ToServer::Watch(WireTile::of(tile), cached),
                &Request::Unwatch(tile) => ToServer::Unwatch(WireTile::of(tile)),
                &Request::Get(node) => ToServer::Get(WireNode::of(node)),
                Request::Edit(number, bytes) => ToServer::Edit(number.get(), bytes),
                &Request::Query(query, Query::Attachment(ref name, cached)) => {
                    ToServer::Attachment { query, name, cached }
                }
                &Request::Query(query, Query::Chunks(min, end)) => {
                    ToServer::Chunks { query, min: min.into(), end: end.into() }
                }
            }));
        }
        if self.output.is_empty() && now.saturating_duration_since(self.sent_at) >= HEARTBEAT {
            self.output = frame(&ToServer::Heartbeat);
        }
        if !self.output.is_empty() {
            self.sent_at = now;
        }
        Ok(std::mem::take(&mut self.output))
    }
}
