//! Fetches listings and records into the mirror, from the cache or the server, and applies the server's changes.

use std::{sync::Arc, time::Instant};

use super::Replica;
use crate::{
    edit::{Reach, block_changes::ChangedBlocks},
    model::{Error, Level, NodePos, Record, SaveError, SaveErrorKind, Tile, voxels::Canvas},
    save::{
        mirror::{Entry, Held, Request, Terms, malformed},
        wire::{self, DecodeError, Delta, Listing, MALFORMED, Stamp, Writer},
    },
};

fn tile_key(tile: Tile) -> Vec<u8> {
    let mut key = Writer(vec![b't', tile.level().index()]);
    key.signed(tile.at().x).signed(tile.at().y);
    key.0
}

fn node_key(node: NodePos) -> Vec<u8> {
    let mut key = Writer(vec![b'n', node.level().index()]);
    key.vector(node.coords());
    key.0
}

fn damage(reason: &str) -> SaveError {
    SaveError::new(SaveErrorKind::Damaged, format_args!("the server says: {reason}"))
}

impl Replica<'_> {
    fn cached(&self, key: &[u8]) -> Option<(u64, Vec<u8>)> {
        self.table.unwrap(&self.mirror.cache.get(key)?)
    }

    pub(super) fn generated(&self, node: NodePos) -> Arc<Record> {
        Arc::new(Record::chunk(self.queue.generated_cache.node(node), Box::default()))
    }

    /// `None` unless its tile is listed, and `Some(None)` if it is as generated.
    pub(super) fn entry(&self, node: NodePos) -> Option<Option<Entry>> {
        self.mirror.state().tiles.entry(node).map(|entry| entry.cloned())
    }

    /// Asks for what is wanted, as far as the cache lacks it.
    pub(super) fn ask(&mut self, deadline: Instant) -> Result<(), Error> {
        let (dropped, wanted) = {
            let tiles = &mut self.mirror.state().tiles;
            (std::mem::take(&mut tiles.dropped), std::mem::take(&mut tiles.wanted_tiles))
        };
        for tile in dropped {
            self.asked.retain(|&node| Tile::of(node) != tile);
            self.requests.push(Request::Unwatch(tile));
        }
        for tile in wanted {
            self.watch(tile, self.cached(&tile_key(tile)).map_or(0, |it| it.0));
        }
        while self.asked.len() < Terms::NODES_UNDER_WAY {
            let Some(node) = self.mirror.state().tiles.wanted_nodes.pop_front() else { break };
            let Some(Some(entry)) = self.entry(node).filter(|_| !self.asked.contains(&node)) else {
                continue;
            };
            if entry.held.is_some() && !entry.is_stale {
                continue;
            }
            let cached = self.cached(&node_key(node)).filter(|it| Stamp(it.0).matches(entry.stamp));
            match cached.and_then(|it| Delta::decode(&it.1, &self.table.to_client).ok()) {
                Some(delta) => {
                    self.fill(node, entry.stamp, delta).map_err(|it| malformed("land", it))?
                }
                None => {
                    self.asked.insert(node);
                    self.requests.push(Request::Get(node));
                }
            }
            if Instant::now() >= deadline {
                break;
            }
        }
        Ok(())
    }

    fn watch(&mut self, tile: Tile, digest: u64) {
        if let Some(state) = self.mirror.state().tiles.known.get_mut(&tile) {
            (state.digest, state.is_awaited) = (digest, true);
            self.requests.push(Request::Watch(tile, digest));
        }
    }

    pub(super) fn watch_again(&mut self, tile: Tile) {
        self.watch(tile, 0);
    }

    pub(super) fn take_listing(
        &mut self,
        tile: Tile,
        sent: Option<Vec<u8>>,
    ) -> Result<(), DecodeError> {
        let Some(digest) = self.mirror.state().tiles.known.get(&tile).map(|it| it.digest) else {
            return Ok(());
        };
        let cached = || self.cached(&tile_key(tile)).filter(|it| it.0 == digest).map(|it| it.1);
        let Some(bytes) = sent.clone().or_else(cached) else {
            self.watch_again(tile);
            return Ok(());
        };
        let listing = Listing::decode(&bytes, tile, &self.table.to_client)?;
        if listing.columns.is_empty() == self.mirror.is_hidden() {
            return Err(MALFORMED);
        }
        self.weigh(2 * size_of::<Entry>() * listing.nodes.len())?;
        if sent.is_some_and(|sent| !sent.is_empty()) {
            self.to_cache.push((tile_key(tile), self.table.wrap(wire::digest(&bytes), &bytes)));
        }
        for node in self.list(tile, listing) {
            self.confirm(node, Stamp::NONE, self.generated(node));
        }
        self.show_own_edits_in(tile);
        Ok(())
    }

    /// Brings a tile's entries into line with `listing`. Returns the held nodes that are as generated again.
    fn list(&mut self, tile: Tile, listing: Listing) -> Vec<NodePos> {
        let tiles = &mut self.mirror.state().tiles;
        tiles.in_hand = Some(tile);
        // The server may have passed these over while the tile was not watched.
        tiles.wanted_nodes.extend(self.asked.extract_if(|&node| Tile::of(node) == tile));
        let Some(state) = tiles.known.get_mut(&tile) else { return Vec::new() };
        let was_listed = std::mem::replace(&mut state.is_listed, true);
        let mut old = std::mem::take(&mut state.entries);
        (state.columns, state.is_awaited, state.damage) = (listing.columns, false, None);
        for (key, stamp) in listing.nodes {
            let entry = match old.remove(&key) {
                Some(entry) if entry.stamp.matches(stamp) => entry,
                Some(Entry { held, is_stale, damage, .. }) => {
                    let is_stale = is_stale || held.is_some() || damage.is_some();
                    Entry { stamp, held, is_stale, damage: None }
                }
                // It may have been shown as generated.
                None => Entry { stamp, is_stale: was_listed, ..Entry::default() },
            };
            if entry.is_stale {
                tiles.wanted_nodes.replace(tile.node_at(key.0, key.1));
            }
            state.entries.insert(key, entry);
        }
        old.retain(|_, entry| entry.held.is_some());
        let gone = old.keys().map(|key| tile.node_at(key.0, key.1)).collect();
        state.entries.append(&mut old);
        gone
    }

    pub(super) fn take_record(
        &mut self,
        node: NodePos,
        stamp: u64,
        bytes: Vec<u8>,
    ) -> Result<(), DecodeError> {
        self.asked.remove(&node);
        if self.entry(node).is_some() {
            self.fill(node, Stamp(stamp), Delta::decode(&bytes, &self.table.to_client)?)?;
            if Stamp(stamp) != Stamp::NONE {
                self.to_cache.push((node_key(node), self.table.wrap(stamp, &bytes)));
            }
        }
        Ok(())
    }

    /// `delta` is the difference from the generated node.
    fn fill(&mut self, node: NodePos, stamp: Stamp, mut delta: Delta) -> Result<(), DecodeError> {
        let whole =
            delta.whole.take().map(|voxels| Arc::new(Record::chunk(voxels, Box::default())));
        let record = delta.apply(&whole.unwrap_or_else(|| self.generated(node)))?;
        self.weigh(record.bytes())?;
        self.has_news = true;
        self.confirm(node, stamp, record.into());
        Ok(())
    }

    pub(super) fn take_damage(&mut self, node: NodePos, reason: &str) {
        self.asked.remove(&node);
        if let Some(Some(entry)) = self.mirror.state().tiles.entry(node) {
            entry.damage = Some(damage(reason).at(Some(node)));
        }
    }

    pub(super) fn take_unlisted(&mut self, tile: Tile, reason: &str) {
        self.asked.retain(|&node| Tile::of(node) != tile);
        if let Some(state) = self.mirror.state().tiles.known.get_mut(&tile) {
            (state.is_listed, state.damage) = (true, Some(damage(reason)));
        }
    }

    pub(super) fn take_changes(&mut self, message: &[u8]) -> Result<(), DecodeError> {
        let ids = std::mem::take(&mut self.table.to_client);
        let outcome = wire::decode_changes(message, &ids, |node, delta| {
            let base = match self.entry(node) {
                None => return Ok(()),
                Some(None) => self.generated(node),
                Some(Some(Entry { held: Some(held), is_stale: false, .. })) => held.confirmed,
                // It is fetched whole when it is needed, and no longer from the cache.
                Some(Some(entry)) => {
                    self.mirror.state().tiles.set(node, Entry { stamp: Stamp::NONE, ..entry });
                    return Ok(());
                }
            };
            let record = delta.apply(&base)?;
            self.weigh(record.bytes())?;
            self.confirm(node, Stamp::NONE, record.into());
            Ok(())
        });
        self.table.to_client = ids;
        outcome
    }

    /// Takes `confirmed` for what the server has at `node`.
    fn confirm(&mut self, node: NodePos, stamp: Stamp, confirmed: Arc<Record>) {
        let Some(old) = self.entry(node) else { return };
        let held = Held { shown: self.with_own_edits(node, confirmed.clone()), confirmed };
        self.show(node, old, Entry { stamp, held: Some(held), is_stale: false, damage: None });
    }

    /// Replaces the entry `old` with one that is held, and commits that if anyone may have seen the old one.
    pub(super) fn show(&mut self, node: NodePos, old: Option<Entry>, new: Entry) {
        let shown = new.held.as_ref().expect("the entry is held").shown.clone();
        self.mirror.state().tiles.set(node, new);
        let before = match old {
            Some(Entry { held: Some(held), .. }) => held.shown,
            Some(Entry { is_stale: false, damage: None, .. }) => return,
            _ => self.generated(node),
        };
        if node.level() == Level::FULL {
            let mut state = self.queue.state();
            if state.lists_block_changes {
                let changed =
                    ChangedBlocks::between(node, before.voxels.clone(), shown.voxels.clone());
                state.block_changes.extend(changed);
            }
            self.chunks.insert(node, shown);
        } else if before.glows != shown.glows {
            self.coarse.push((node, Reach::ALL));
        } else {
            let reach = Reach::of(&Canvas::difference(before.voxels.view(), shown.voxels.view()));
            self.coarse.extend((!reach.is_empty()).then_some((node, reach)));
        }
    }
}
