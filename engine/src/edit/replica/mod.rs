//! Shares a world. A server's [`Feed`] tells what its records are and how they change. On a client, the editor's
//! thread is a [`Replica`]: it keeps the mirror up to date, and lays the client's own edits over it until the server has
//! answered them. To the streamer, both come as commits.

mod feed;
mod land;
mod own_edits;
mod remote_edit;
mod table;

use std::{
    collections::VecDeque,
    sync::{Arc, atomic::Ordering::Release},
    time::{Duration, Instant},
};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ChunkChange, Commit, EditQueue, Op, Reach, catch_panic};
use crate::{
    model::{EditId, Error, NodePos, Record},
    save::mirror::{Epoch, Mail, Mirror, Reply, Request, Terms, malformed},
};
pub use feed::{Feed, FeedChanges};
use own_edits::OwnEdit;
pub use remote_edit::RemoteEdit;
use table::Table;

/// Replies are taken in for this long before what they have changed is shown.
const TURN: Duration = Duration::from_millis(2);
/// A client with no world keeps this many tiles before it gives up those that it has stopped reading.
const MOST_IDLE_TILES: usize = 128;
/// The most memory for records, and how many bytes of replies pass between two counts of it.
const MOST_HELD_BYTES: usize = 2047 << 20;
const COUNT_EVERY: usize = 64 << 20;

pub(super) struct Replica<'a> {
    queue: &'a EditQueue,
    mirror: &'a Mirror,
    /// Those of the last connection.
    epoch: Epoch,
    terms: Option<Terms>,
    table: Table,
    /// The nodes that the server has been asked for.
    asked: FxHashSet<NodePos>,
    /// Ops that have not been looked at, and since when the first has waited for its chunks.
    waiting: VecDeque<Arc<Op>>,
    waiting_since: Option<Instant>,
    /// Those that have, until the server has saved them.
    own: VecDeque<OwnEdit>,
    version: EditId,
    /// What this turn has gathered.
    requests: Vec<Request>,
    to_cache: Vec<(Vec<u8>, Vec<u8>)>,
    chunks: FxHashMap<NodePos, Arc<Record>>,
    coarse: Vec<(NodePos, Reach)>,
    visits: usize,
    has_news: bool,
    uncounted_bytes: usize,
}

impl<'a> Replica<'a> {
    pub fn new(queue: &'a EditQueue, mirror: &'a Mirror) -> Self {
        let (epoch, terms, asked, waiting, waiting_since, own, version) = Default::default();
        let (requests, to_cache, chunks, coarse, visits, has_news, uncounted_bytes) =
            Default::default();
        let table = Table::new(&mirror.identity);
        Self {
            queue,
            mirror,
            epoch,
            terms,
            table,
            asked,
            waiting,
            waiting_since,
            own,
            version,
            requests,
            to_cache,
            chunks,
            coarse,
            visits,
            has_news,
            uncounted_bytes,
        }
    }

    pub fn run(mut self) {
        let (mut rest, mut is_over) = (Duration::ZERO, false);
        while let Some(mut ops) = self.queue.take_ops(rest) {
            self.waiting.append(&mut ops);
            let has_more = catch_panic(|| self.turn()).unwrap_or_else(|error| {
                self.mirror.end(error);
                false
            });
            if let Some(error) = self.mirror.ended() {
                if !std::mem::replace(&mut is_over, true) {
                    self.queue.state().report([error.clone().into()]);
                }
                self.give_up(&error.clone().into());
            }
            self.publish();
            rest = Duration::from_millis(if has_more { 0 } else { 250 });
        }
        self.mirror.end("the world is closed");
        self.give_up(&Error::Cancelled);
        self.publish();
    }

    /// Returns whether time ran out.
    fn turn(&mut self) -> Result<bool, Error> {
        let deadline = Instant::now() + TURN;
        while self.mirror.ended().is_none()
            && Instant::now() < deadline
            && let Some(mail) = self.mirror.take_mail()
        {
            match mail {
                Mail::Connected(epoch, terms) => self.start_over(epoch, terms)?,
                Mail::Reply(reply) => self.take_in(reply)?,
            }
        }
        if self.terms.is_none() || self.mirror.ended().is_some() {
            return Ok(false);
        }
        self.begin_edits(deadline);
        self.send_edits();
        if !self.queue.keeps_commits {
            let tiles = &mut self.mirror.state().tiles;
            if tiles.known.len() > MOST_IDLE_TILES {
                tiles.sweep(|_| false);
            }
        }
        self.ask(deadline)?;
        Ok(Instant::now() >= deadline)
    }

    fn start_over(&mut self, epoch: Epoch, terms: Terms) -> Result<(), Error> {
        self.table = Table::new(&self.mirror.identity);
        self.table.extend(&terms.table, self.queue)?;
        (self.epoch, self.terms) = (epoch, Some(terms));
        self.requests.clear();
        self.own.iter_mut().for_each(OwnEdit::start_over);
        let tiles = &mut self.mirror.state().tiles;
        tiles.dropped.clear();
        tiles.wanted_nodes.extend(self.asked.drain());
        let mut known = Vec::from_iter(tiles.known.keys().copied());
        known.sort_unstable_by_key(|tile| std::cmp::Reverse(tile.level()));
        tiles.wanted_tiles = known.into_iter().collect();
        Ok(())
    }

    fn take_in(&mut self, reply: Reply) -> Result<(), Error> {
        self.has_news = true;
        let mut land = Ok(());
        match reply {
            Reply::Blocks(blocks) => self.table.extend(&blocks, self.queue)?,
            Reply::Listing(tile, listing) => land = self.take_listing(tile, listing),
            Reply::Record(node, stamp, delta) => land = self.take_record(node, stamp, delta),
            Reply::Changes(changes) => land = self.take_changes(&changes),
            Reply::Outdated(tile) => self.watch_again(tile),
            Reply::Unlisted(tile, reason) => self.take_unlisted(tile, &reason),
            Reply::Damaged(node, reason) => self.take_damage(node, &reason),
            Reply::Applied(number) => self.take_applied(EditId(number)),
            Reply::Refused(number, reason) => self.take_refusal(EditId(number), reason),
            Reply::Saved(number) => self.take_saved(EditId(number)),
        }
        Ok(land.map_err(|problem| malformed("land", problem))?)
    }

    /// Counts a record toward the limit on memory.
    fn weigh(&mut self, bytes: usize) -> Result<(), &'static str> {
        self.uncounted_bytes += bytes;
        if self.uncounted_bytes > COUNT_EVERY {
            self.uncounted_bytes = 0;
            if self.mirror.state().tiles.bytes() > MOST_HELD_BYTES {
                return Err("takes over 2 GiB; lower the radius");
            }
        }
        Ok(())
    }

    /// Commits what the turn has changed, and sends what it has asked for.
    fn publish(&mut self) {
        self.mirror.send(self.epoch, &mut self.requests);
        self.mirror.cache.put(self.to_cache.drain(..));
        let (version, has_news) = (self.version, std::mem::take(&mut self.has_news));
        let is_change = self.visits > 0 || !self.chunks.is_empty() || !self.coarse.is_empty();
        if !(is_change || has_news) {
            return;
        }
        let mut mirrored = self.mirror.state();
        mirrored.progress += u64::from(has_news);
        mirrored.version = version;
        if is_change {
            let change = |(chunk, record)| ChunkChange {
                chunk,
                record,
                last: version.next(),
                reach: Reach::ALL,
            };
            let (chunks, coarse) =
                (self.chunks.drain().map(change).collect(), std::mem::take(&mut self.coarse));
            let mut state = self.queue.state();
            if self.queue.keeps_commits {
                state.commits.push_back(Commit { version, failed: Vec::new(), chunks, coarse });
            }
            state.committed = version;
            state.visits -= std::mem::take(&mut self.visits);
            // Release: so that a world which sees the count finds the commit.
            self.queue.other_commits.fetch_add(1, Release);
        }
        let saved = self.own.front().map_or(version.0, |edit| edit.number.0 - 1);
        self.mirror.saved.store(saved, Release);
        self.mirror.unsaved_bytes.store(self.own.len() * OwnEdit::BYTES, Release);
        drop(mirrored);
        self.mirror.announce();
        self.queue.announce_commit();
    }
}
