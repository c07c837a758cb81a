//! What a server reads of its world for its clients. Nothing here waits for the disk, except an answer to a query.

use std::{sync::Arc, time::Instant};

use glam::IVec3;

use super::RemoteEdit;
use crate::{
    edit::{EditQueue, Editor, catch_panic, editor::BACKLOG_BYTES},
    model::{
        BlockId, Blocks, Cache, EditId, Error, Identity, Level, NodePos, Record, SaveError,
        SaveErrorKind, Tile,
    },
    save::{
        LoggedCommit, Peek,
        mirror::{Answer, MOST_ANSWER_BYTES, Query, encode_chunks},
        wire::{self, Delta, HiddenColumn, Listing, Origin, Stamp},
    },
};

/// The nodes of a commit that go into one message.
const NODES_AT_ONCE: usize = 32;
/// Edits are taken while fewer chunks than this wait to be edited.
const BACKLOG_VISITS: usize = 4096;
/// The most nodes of a column that are sent in place of a hidden generator, from the top.
const DEEPEST: i32 = 256;
const ENCODED_BYTES: usize = 32 << 20;
const COLUMNS_BYTES: usize = 4 << 20;

/// A stamp and a delta.
type Stamped = (u64, Arc<[u8]>);

/// Some of the changes of one commit.
#[derive(Default)]
pub struct FeedChanges {
    /// A message is this, and then any of the entries.
    pub start: Vec<u8>,
    /// For each node that looks different, its tile and its entry. With no entry, the tile has to be listed again.
    pub entries: Vec<(Tile, Option<Vec<u8>>)>,
}

/// Follows the commits of an editor. It keeps the save open while it lives.
///
/// A listing or a record is given only while every change so far has been taken, so a client that gets all three in the
/// order in which they are given misses nothing and gets nothing twice. `None` says to ask again later.
pub struct Feed {
    queue: Arc<EditQueue>,
    hides_generator: bool,
    /// The last commit that has been taken whole, and one that has been in part.
    version: EditId,
    incoming: Option<LoggedCommit>,
    encoded: Cache<NodePos, Arc<[u8]>>,
    /// Of a hidden generator, as far as they have been surveyed.
    columns: Cache<Tile, Vec<HiddenColumn>>,
}

impl Feed {
    /// # Errors
    /// The editor has a feed already, or is a client's.
    pub fn new(editor: &Editor, hides_generator: bool) -> Result<Self, Error> {
        editor.archive().own()?;
        editor.publish_blocks();
        let taken = || SaveError::new(SaveErrorKind::Locked, "the world has a server already");
        Ok(Self {
            version: editor.archive().start_log().ok_or_else(taken)?,
            queue: editor.queue.clone(),
            hides_generator,
            incoming: None,
            encoded: Cache::new(ENCODED_BYTES),
            columns: Cache::new(COLUMNS_BYTES),
        })
    }

    /// The world's generator.
    pub fn identity(&self) -> Identity {
        self.queue.generated_cache.identity()
    }

    /// The table as of the last edit or flush. It has every block of all that has been given.
    pub fn blocks(&self) -> Arc<Blocks> {
        self.queue.state().blocks.clone()
    }

    /// The blocks of `table` after the first `known`, of which air is one.
    pub fn encode_blocks(table: &Blocks, known: usize) -> Vec<u8> {
        wire::encode_blocks(table.iter().skip(known).map(|it| it.1))
    }

    /// The last edit whose changes have all been taken.
    pub fn version(&self) -> EditId {
        self.version
    }

    /// The last edit that is durable or has failed.
    pub fn saved(&self) -> EditId {
        self.queue.archive.saved()
    }

    /// Whether the editor and the disk are keeping up.
    pub fn has_room(&self) -> bool {
        self.queue.state().visits < BACKLOG_VISITS
            && self.queue.archive.unsaved_bytes() < BACKLOG_BYTES
    }

    /// # Errors
    /// Why the edit is refused.
    pub fn decode_edit(
        &self,
        packed: &[u8],
        most_bytes: usize,
        most_chunks: u32,
    ) -> Result<RemoteEdit, String> {
        RemoteEdit::decode(packed, &self.blocks(), most_bytes, most_chunks)
    }

    fn generated(&self, node: NodePos) -> Arc<Record> {
        Record::chunk(self.queue.generated_cache.node(node), Box::default()).into()
    }

    /// The next changes, in tiles that are watched. `None` once all have been taken.
    pub fn take_changes(&mut self, is_watched: impl Fn(Tile) -> bool) -> Option<FeedChanges> {
        let mut commit = self.incoming.take().or_else(|| self.queue.archive.take_logged())?;
        let (mut changes, mut deltas) = (FeedChanges::default(), Vec::new());
        for (node, versions) in commit.nodes.drain(..commit.nodes.len().min(NODES_AT_ONCE)) {
            self.encoded.remove(node);
            if !is_watched(Tile::of(node)) {
                continue;
            }
            let delta = versions.and_then(|(old, new)| {
                let old = old.map(|old| old.decode()).transpose().ok()?;
                let whole = |record: Option<_>| record.unwrap_or_else(|| self.generated(node));
                catch_panic(|| Ok(Delta::between(&whole(old), &whole(new)))).ok()
            });
            match delta {
                Some(delta) => deltas.extend((!delta.is_empty()).then_some((node, delta))),
                None => changes.entries.push((Tile::of(node), None)),
            }
        }
        if let Some(origin) = Origin::of(&deltas) {
            changes.start = origin.encode();
            let entries =
                deltas.iter().map(|(node, it)| (Tile::of(*node), Some(origin.entry(*node, it))));
            changes.entries.extend(entries);
        }
        if commit.nodes.is_empty() {
            self.version = commit.version;
        } else {
            self.incoming = Some(commit);
        }
        Some(changes)
    }

    /// The listing of `tile`. It may give up at `deadline`, and then goes on from there when it is asked again.
    ///
    /// # Errors
    /// The index cannot be read, or the generator panicked.
    pub fn listing(&mut self, tile: Tile, deadline: Instant) -> Option<Result<Vec<u8>, Error>> {
        catch_panic(|| self.try_listing(tile, deadline)).transpose()
    }

    fn try_listing(&mut self, tile: Tile, deadline: Instant) -> Result<Option<Vec<u8>>, Error> {
        let Some(columns) = self.hidden_columns(tile, deadline) else { return Ok(None) };
        let (level, reach, mut found) = (tile.level(), Tile::reach(tile.level()), Vec::new());
        let min = tile.node_at(0, -reach).coords();
        let end = (min + Tile::SIDE).with_y(reach);
        let mut view = self.queue.archive.disk_view();
        match view.nodes(level, min, end, &mut found) {
            Peek::Ready(()) if self.incoming.is_none() && view.is_log_empty() => {}
            Peek::Damaged(error) => return Err(error),
            _ => return Ok(None),
        }
        let listed = |at: IVec3| {
            (
                (Tile::index_of(glam::IVec2::new(at.x, at.z)), at.y),
                view.stamp(NodePos::new(level, at)),
            )
        };
        let mut nodes = Vec::from_iter(found.into_iter().map(listed));
        drop(view);
        for (index, column) in (0..).zip(&columns) {
            nodes.extend(column.open.clone().map(|y| ((index, y), Stamp::GENERATED)));
        }
        nodes.sort_by_key(|it| it.0);
        nodes.dedup_by_key(|it| it.0);
        crate::model::within(
            "the records of a tile",
            nodes.len() as u64,
            0,
            Listing::MOST_NODES as u64,
        )?;
        Ok(Some(Listing { columns, nodes }.encode()))
    }

    fn hidden_columns(&mut self, tile: Tile, deadline: Instant) -> Option<Vec<HiddenColumn>> {
        if !self.hides_generator {
            return Some(Vec::new());
        }
        let mut columns = self.columns.get(tile).cloned().unwrap_or_default();
        let reach = Tile::reach(tile.level());
        while columns.len() < Tile::COLUMNS {
            let bounds = self.queue.generated_cache.bounds(tile.node_at(columns.len() as u8, 0));
            let (searched, reaches_rock) = bounds.searched_chunks();
            let [start, end] = [searched.start.max(searched.end - DEEPEST), searched.end]
                .map(|y| y.clamp(-reach, reach));
            let rock = if reaches_rock { bounds.rock() } else { BlockId::AIR };
            // Nothing is listed of a column that is all air.
            let is_empty = bounds.open().end == i32::MIN;
            columns.push(match is_empty {
                true => HiddenColumn { open: 0..0, rock: BlockId::AIR },
                false => HiddenColumn { open: start..end, rock },
            });
            if Instant::now() >= deadline {
                break;
            }
        }
        self.columns.insert(tile, columns.clone(), size_of_val(&*columns));
        Some(columns).filter(|columns| columns.len() == Tile::COLUMNS)
    }

    /// The stamp of `node`, and its delta from the generated one.
    ///
    /// # Errors
    /// It is damaged or cannot be read, or the generator panicked.
    pub fn record(&mut self, node: NodePos) -> Option<Result<Stamped, Error>> {
        let mut view = self.queue.archive.disk_view();
        let stored = match view.record(node) {
            Peek::Ready(stored) if self.incoming.is_none() && view.is_log_empty() => stored,
            Peek::Damaged(error) => return Some(Err(error)),
            _ => return None,
        };
        let stamp = match stored {
            None if self.hides_generator => Stamp::GENERATED,
            _ => view.stamp(node),
        };
        drop(view);
        if let Some(known) = self.encoded.get(node) {
            return Some(Ok((stamp.0, known.clone())));
        }
        let encoded = catch_panic(|| {
            let record = stored.map_or_else(|| Ok(self.generated(node)), |it| it.decode())?;
            let delta = match self.hides_generator {
                true => Delta::all_of(&record),
                false => Delta::between(&self.generated(node), &record),
            };
            Ok(Arc::<[u8]>::from(delta.encode()))
        });
        Some(encoded.map(|encoded| {
            self.encoded.insert(node, encoded.clone(), encoded.len());
            (stamp.0, encoded)
        }))
    }

    /// The work of answering `query`, for a thread that may wait for the disk.
    pub fn answerer(&self, query: Query) -> impl FnOnce() -> Answer + Send + use<> {
        let archive = self.queue.archive.clone();
        move || {
            let found = match &query {
                Query::Attachment(name, _) => archive.attachment(name),
                &Query::Chunks(min, end) => archive
                    .sorted_nodes_in(Level::FULL, min, end)
                    .map(|it| Some(encode_chunks(&it))),
            };
            match (found, query) {
                (Err(error), _) => Answer::Failed(error.to_string()),
                (Ok(None), _) => Answer::Missing,
                (Ok(Some(bytes)), _) if bytes.len() > MOST_ANSWER_BYTES => Answer::Failed(format!(
                    "it sends at most {} MiB at once",
                    MOST_ANSWER_BYTES >> 20
                )),
                (Ok(Some(bytes)), Query::Attachment(_, cached))
                    if wire::digest(&bytes) == cached =>
                {
                    Answer::Same
                }
                (Ok(Some(bytes)), _) => Answer::Packed(wire::pack(&bytes)),
            }
        }
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.queue.archive.stop_log();
    }
}
