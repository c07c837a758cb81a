//! A server's side of the protocol.

mod builder;
mod edits;
mod land;
mod limits;
mod output;
mod queries;
mod session;

use std::{
    collections::{BTreeMap, VecDeque},
    fmt,
    time::Instant,
};

use farvox::{
    Identity, Receipt,
    replica::{Feed, digest},
};
use hashlink::LinkedHashMap;

use crate::{
    Error,
    protocol::{HEARTBEAT, ToClient, Welcome, printable},
};
pub use builder::ServerBuilder;
use edits::Ledger;
pub use edits::{EditRequest, Refusal};
use land::Watchers;
pub use limits::Limits;
use session::{Heard, Phase, Session};

/// How many clients that have left are remembered, in case they come back with edits to send again.
const MOST_LEDGERS: usize = 1024;

/// Names one connection of a server. No other has had that id, or will.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(pub(crate) u64);

impl ClientId {
    /// Its number, which counts from 1.
    pub fn get(self) -> u64 {
        self.0
    }
}

/// What a client may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// It sees the world, and sends the game's messages.
    ReadOnly,
    /// It asks for edits too.
    Edit,
}

/// What has happened to a server's clients.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A client has been welcomed.
    Joined(ClientId, Access),
    /// A connection has ended, for this reason. It may never have joined.
    Left(ClientId, String),
    /// A client has sent a message of the game's own.
    Message(ClientId, Vec<u8>),
}

/// Shares one world with its clients. The [crate's page](crate) has an example.
///
/// A transport decides who may connect, and calls [`connect`](Self::connect), [`receive`](Self::receive),
/// [`take_output`](Self::take_output) and [`disconnect`](Self::disconnect). The game calls [`tick`](Self::tick) between the
/// second and the third. No call waits for the disk.
pub struct Server {
    feed: Feed,
    /// As clients are told it.
    identity: Identity,
    limits: Limits,
    shared: Vec<String>,
    sessions: BTreeMap<ClientId, Session>,
    watchers: Watchers,
    /// Those of clients that have left, by their tokens, oldest first.
    ledgers: LinkedHashMap<u128, Ledger>,
    events: Vec<Event>,
    /// The length of the table of blocks, and its encoding.
    table: (usize, Vec<u8>),
    /// The last tick has left changes unsent.
    is_behind: bool,
    last_id: ClientId,
    /// Who has had the last turn.
    last_editor: ClientId,
    last_reader: ClientId,
}

/// For the game.
impl Server {
    /// Starts setting up a server.
    pub fn builder() -> ServerBuilder {
        ServerBuilder::default()
    }

    /// Does the clients' work, for about the [budget](Limits::tick_budget) at most. Call it every 5 to 20 ms. It returns
    /// true if there is more that it could do at once.
    ///
    /// `apply` is asked about each edit, in each client's order. It gives the edit, or another in its place, to the
    /// server's editor or world and returns the receipt; or it refuses.
    pub fn tick(
        &mut self,
        now: Instant,
        mut apply: impl FnMut(EditRequest) -> Result<Receipt, Refusal>,
    ) -> bool {
        let _zone = farvox::jobs::profile::zone("serve");
        let started = Instant::now();
        let [third, two_thirds, end] = [1, 2, 3].map(|n| started + self.limits.tick_budget * n / 3);
        self.welcome();
        let has_edits = self.is_behind || self.take_edits(now, third, &mut apply);
        self.is_behind = self.send_changes(two_thirds);
        let has_land = self.send_land(end);

        let (timeout, table, mut dropped) = (self.limits.timeout, self.feed.blocks(), Vec::new());
        let since = |then| now.saturating_duration_since(then);
        self.sessions
            .retain(|_, it| it.phase != Phase::Closed || since(it.output.asked_at) <= 2 * timeout);
        for (&client, session) in self.sessions.iter_mut().filter(|it| it.1.phase != Phase::Closed)
        {
            if session.phase == Phase::Joined {
                session.send_new_blocks(&table);
                session.ledger.answer(&self.feed, &mut session.output);
                session.answer_queries(&self.feed, &self.shared);
            }
            if session.output.is_empty() && since(session.output.sent_at) >= HEARTBEAT {
                // That tells a client whose edits wait for their turn to go on waiting.
                let has_edits = !session.edits.is_empty();
                session.output.push(&if has_edits {
                    ToClient::Applied(0)
                } else {
                    ToClient::Heartbeat
                });
            }
            if since(session.heard_at) > timeout {
                dropped.push((
                    client,
                    format!("the client has been silent for {} s", timeout.as_secs()),
                ));
            } else if session.output.overflows() || since(session.output.asked_at) > timeout {
                dropped.push((client, TOO_SLOW.into()));
            }
        }
        dropped.into_iter().for_each(|(client, reason)| self.close(client, &reason, true));
        has_edits || self.is_behind || has_land
    }

    /// Whether any client waits for something. If none does, ticks can be rarer until a client sends something or the
    /// game edits.
    pub fn is_busy(&self) -> bool {
        self.sessions.values().any(|it| {
            let has_asked = !(it.wanted.is_empty() && it.edits.is_empty() && it.queries.is_empty());
            has_asked || it.ledger.is_busy() || it.answering.is_some() || !it.output.is_empty()
        })
    }

    /// What has happened since the last call, in order.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// The clients that have joined and not left.
    pub fn clients(&self) -> impl Iterator<Item = ClientId> {
        self.sessions.iter().filter(|it| it.1.phase == Phase::Joined).map(|it| *it.0)
    }

    /// Sends a client a message of the game's own, after all that it has been sent so far. It does nothing if the
    /// client has left, and drops one that is 4 MiB behind.
    ///
    /// # Errors
    /// It is over the [limit](Limits::message_bytes).
    pub fn send(&mut self, client: ClientId, message: &[u8]) -> Result<(), Error> {
        let (bytes, limit) = (message.len(), self.limits.message_bytes as usize);
        if bytes > limit {
            return Err(Error::MessageTooLarge { bytes, limit });
        }
        if let Some(session) = self.sessions.get_mut(&client).filter(|it| it.phase == Phase::Joined)
        {
            session.output.push(&ToClient::Message(message));
            if session.output.overflows() {
                self.close(client, TOO_SLOW, true);
            }
        }
        Ok(())
    }

    /// Drops a client, which is told `reason` and does not come back by itself.
    pub fn kick(&mut self, client: ClientId, reason: &str) {
        self.close(client, reason, false);
    }
}

const TOO_SLOW: &str = "the client is too slow to take what it is sent";

/// For a transport.
impl Server {
    /// A stream from a client is open, and the transport has decided what it may do. If the server is full, the client
    /// is told so.
    pub fn connect(&mut self, access: Access, now: Instant) -> ClientId {
        self.last_id.0 += 1;
        let others = self.sessions.values().filter(|it| it.phase != Phase::Closed).count();
        self.sessions.insert(self.last_id, Session::new(access, &self.limits, now));
        if others >= self.limits.clients {
            self.close(self.last_id, &format!("it is full, with {others} clients"), true);
        }
        self.last_id
    }

    /// Takes the next bytes of a client's stream, cut anywhere. A client that breaks a rule is dropped.
    pub fn receive(&mut self, client: ClientId, bytes: &[u8], now: Instant) {
        let Some(session) = self.sessions.get_mut(&client).filter(|it| it.phase != Phase::Closed)
        else {
            return;
        };
        let mut heard = Vec::new();
        let outcome = session.receive(bytes, &self.limits, now, &mut heard);
        for heard in heard {
            match heard {
                Heard::Unwatch(tile) => self.watchers.remove(tile, client),
                Heard::Message(message) => self.events.push(Event::Message(client, message)),
            }
        }
        if let Err(reason) = outcome {
            self.close(client, &reason, false);
        }
    }

    /// The bytes to send to a client, as far as its rate allows. Call it after each tick, unless the stream has no room.
    /// `None` says to close the stream.
    pub fn take_output(&mut self, client: ClientId, now: Instant) -> Option<Vec<u8>> {
        let session = self.sessions.get_mut(&client)?;
        let is_closed = session.phase == Phase::Closed;
        let output = session.output.take(now, is_closed);
        if is_closed {
            self.sessions.remove(&client);
        }
        Some(output)
    }

    /// Whether a client has been dropped, so that at most its goodbye is left to take.
    pub fn has_dropped(&self, client: ClientId) -> bool {
        self.sessions.get(&client).is_none_or(|it| it.phase == Phase::Closed)
    }

    /// A client's stream is lost.
    pub fn disconnect(&mut self, client: ClientId, reason: &str) {
        self.close(client, reason, true);
        self.sessions.remove(&client);
    }
}

impl Server {
    fn session(&mut self, client: ClientId) -> &mut Session {
        self.sessions.get_mut(&client).expect("only a client with a session is served")
    }

    /// The clients that have joined and pass `test`, beginning after `last`.
    fn in_turn(&self, last: ClientId, test: impl Fn(&Session) -> bool) -> VecDeque<ClientId> {
        let all = self.sessions.range(ClientId(last.0 + 1)..).chain(self.sessions.range(..=last));
        all.filter(|it| it.1.phase == Phase::Joined && test(it.1)).map(|it| *it.0).collect()
    }

    fn welcome(&mut self) {
        let introduced = self.sessions.iter().filter_map(|(&client, it)| match it.phase {
            Phase::Introduced(cached) => Some((client, it.token, cached)),
            _ => None,
        });
        for (client, token, cached) in Vec::from_iter(introduced) {
            let earlier = self.in_turn(client, |it| it.token == token);
            earlier
                .into_iter()
                .for_each(|it| self.close(it, "the client has connected again", true));
            let table = self.feed.blocks();
            if self.table.0 != table.iter().len() {
                self.table = (table.iter().len(), Feed::encode_blocks(&table, 1));
            }
            let session = self.sessions.get_mut(&client).expect("it was just there");
            session.output.push(&ToClient::Welcome(Welcome {
                client: client.0,
                generator: (self.identity.name(), self.identity.version(), self.identity.seed()),
                is_read_only: session.access == Access::ReadOnly,
                edit_chunks: self.limits.edit_chunks,
                edit_bytes: self.limits.edit_bytes,
                message_bytes: self.limits.message_bytes,
                table: if digest(&self.table.1) == cached { &[] } else { &self.table.1 },
            }));
            (session.phase, session.blocks) = (Phase::Joined, self.table.0);
            session.ledger = self.ledgers.remove(&token).unwrap_or_default();
            self.events.push(Event::Joined(client, session.access));
        }
    }

    /// Frees all that a client has, and leaves only its goodbye.
    fn close(&mut self, client: ClientId, reason: &str, may_return: bool) {
        let Some(session) = self.sessions.get_mut(&client).filter(|it| it.phase != Phase::Closed)
        else {
            return;
        };
        let blank = Session::new(session.access, &self.limits, session.heard_at);
        let Session { token, tiles, ledger, mut output, .. } = std::mem::replace(session, blank);
        output.end_with(&ToClient::Goodbye { reason: &printable(reason), may_return });
        (session.phase, session.output) = (Phase::Closed, output);
        tiles.into_iter().for_each(|tile| self.watchers.remove(tile, client));
        self.ledgers.extend(ledger.into_kept().map(|ledger| (token, ledger)));
        if self.ledgers.len() > MOST_LEDGERS {
            self.ledgers.pop_front();
        }
        self.events.push(Event::Left(client, reason.into()));
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("clients", &self.clients().count()).finish_non_exhaustive()
    }
}
