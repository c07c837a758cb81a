//! Sends clients the land that they ask for, and then its changes.

use std::time::Instant;

use farvox::replica::{Feed, FeedChanges, Tile, digest};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    ClientId, Server,
    session::{Session, Wanted},
};
use crate::protocol::{ToClient, WireNode, WireTile, printable};

/// How many of a client's requests may wait for the disk at once.
const READ_AHEAD: usize = 64;
/// What a client is sent before the next has its turn.
const PER_TURN: usize = 8;

/// For each tile, the clients that have been sent its listing, and so get its changes.
#[derive(Default)]
pub(super) struct Watchers(FxHashMap<Tile, FxHashSet<ClientId>>);

impl Watchers {
    pub fn remove(&mut self, tile: Tile, client: ClientId) {
        if self.0.get_mut(&tile).is_some_and(|all| all.remove(&client) && all.is_empty()) {
            self.0.remove(&tile);
        }
    }

    fn has(&self, tile: Tile, client: ClientId) -> bool {
        self.0.get(&tile).is_some_and(|all| all.contains(&client))
    }
}

impl Session {
    /// Call it after taking anything from the feed, and before sending that.
    pub(super) fn send_new_blocks(&mut self, table: &farvox::Blocks) {
        let known = std::mem::replace(&mut self.blocks, table.iter().len());
        if known < self.blocks {
            self.output.push(&ToClient::Blocks(&Feed::encode_blocks(table, known)));
        }
    }
}

impl Server {
    /// Returns whether time ran out.
    pub(super) fn send_changes(&mut self, deadline: Instant) -> bool {
        let mut messages = FxHashMap::<ClientId, Vec<u8>>::default();
        while let Some(FeedChanges { start, entries }) =
            self.feed.take_changes(|it| self.watchers.0.contains_key(&it))
        {
            for (tile, entry) in entries {
                let mut outdated = Vec::new();
                for &client in self.watchers.0.get(&tile).into_iter().flatten() {
                    let (output, message) =
                        (&self.sessions[&client].output, messages.entry(client).or_default());
                    match entry
                        .as_ref()
                        .filter(|it| output.has_room_for_changes(message.len() + it.len()))
                    {
                        Some(entry) if message.is_empty() => {
                            *message = [&start[..], entry].concat()
                        }
                        Some(entry) => message.extend_from_slice(entry),
                        None => outdated.push(client),
                    }
                }
                for client in outdated {
                    self.watchers.remove(tile, client);
                    self.session(client).output.push(&ToClient::Outdated(WireTile::of(tile)));
                }
            }
            let table = self.feed.blocks();
            for (client, message) in messages.drain().filter(|it| !it.1.is_empty()) {
                let session = self.session(client);
                session.send_new_blocks(&table);
                session.output.push(&ToClient::Changes(&message));
            }
            if Instant::now() >= deadline {
                return true;
            }
        }
        false
    }

    /// Answers the clients in turn, each in the order in which it has asked. Returns whether time ran out.
    pub(super) fn send_land(&mut self, deadline: Instant) -> bool {
        let mut turns = self.in_turn(self.last_reader, |session| !session.wanted.is_empty());
        while let Some(client) = turns.pop_front() {
            self.last_reader = client;
            // Nothing is given while a commit waits.
            if self.send_changes(deadline) {
                return true;
            }
            if self.answer_some(client, deadline) {
                turns.push_back(client);
            }
            if Instant::now() >= deadline {
                return true;
            }
        }
        false
    }

    /// Returns whether it could go on.
    fn answer_some(&mut self, client: ClientId, deadline: Instant) -> bool {
        let Self { feed, watchers, sessions, .. } = self;
        let session = sessions.get_mut(&client).expect("it has a turn");
        let mut sent = 0;
        for (wanted, cached) in
            Vec::from_iter(session.wanted.iter().take(READ_AHEAD).map(|(&a, &b)| (a, b)))
        {
            if !session.output.has_room_for_land() {
                return false;
            }
            match wanted {
                Wanted::Listing(tile) => {
                    let Some(listing) = feed.listing(tile, deadline) else {
                        if Instant::now() >= deadline {
                            break;
                        }
                        continue;
                    };
                    session.send_new_blocks(&feed.blocks());
                    let at = WireTile::of(tile);
                    match &listing {
                        Ok(it) if cached == digest(it) => {
                            session.output.push(&ToClient::SameListing(at))
                        }
                        Ok(it) => session.output.push(&ToClient::Listing(at, it)),
                        Err(error) => session
                            .output
                            .push(&ToClient::Unlisted(at, &printable(&error.to_string()))),
                    }
                    if listing.is_ok() {
                        watchers.0.entry(tile).or_default().insert(client);
                    }
                }
                // The client asks again after the tile's listing.
                Wanted::Record(node) if !watchers.has(Tile::of(node), client) => {}
                Wanted::Record(node) => {
                    let Some(record) = feed.record(node) else { continue };
                    session.send_new_blocks(&feed.blocks());
                    match record {
                        Ok((stamp, delta)) => session.output.push(&ToClient::Record(
                            WireNode::of(node),
                            stamp,
                            &delta,
                        )),
                        Err(error) => {
                            session.output.push(&ToClient::Damaged(
                                WireNode::of(node),
                                &printable(&error.to_string()),
                            ));
                        }
                    }
                }
            }
            session.wanted.remove(&wanted);
            session.frame_rate.give_back(1);
            sent += 1;
            if sent == PER_TURN || Instant::now() >= deadline {
                break;
            }
        }
        sent > 0
    }
}
