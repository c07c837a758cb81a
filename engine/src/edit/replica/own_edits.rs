//! A client's own edits: shown at once, sent in order, and rolled back if the server refuses them.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Instant,
};

use super::{Replica, remote_edit};
use crate::{
    edit::{Edit, Op, catch_panic, draft::Draft, queue::visits, undo::EditorId},
    model::{EditId, Error, NodePos, Record, Tile},
    save::{
        Peek,
        mirror::{Entry, Held, PATIENCE, Request, Terms, no_answer},
        wire::Stamp,
    },
};

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Unsent,
    /// With the bytes of its message.
    Sent(usize),
    Applied,
}

pub(super) struct OwnEdit {
    pub number: EditId,
    /// As it was made, for its outcome.
    op: Arc<Op>,
    /// As it is sent and shown: with plain pieces in place of functions and undos.
    plain: Arc<Op>,
    progress: Progress,
}

impl OwnEdit {
    /// What one counts for in [`Editor::throttle`](crate::Editor::throttle).
    pub const BYTES: usize = 16 << 10;

    /// A server that has been restarted may have lost what it had not saved.
    pub fn start_over(&mut self) {
        self.progress = Progress::Unsent;
    }
}

/// A chunk before and after an op.
type Written = (NodePos, Arc<Record>, Arc<Record>);

impl Replica<'_> {
    fn unanswered(&self) -> impl Iterator<Item = &OwnEdit> {
        let first = self.own.partition_point(|edit| edit.progress == Progress::Applied);
        self.own.range(first..)
    }

    pub(super) fn with_own_edits(&self, node: NodePos, confirmed: Arc<Record>) -> Arc<Record> {
        let edits =
            self.unanswered().filter(|edit| node.level().index() == 0 && edit.plain.touches(node));
        edits.fold(confirmed, |record, edit| self.written(&edit.plain, node, record))
    }

    fn written(&self, op: &Op, chunk: NodePos, record: Arc<Record>) -> Arc<Record> {
        let blocks = self.queue.state().blocks.clone();
        op.apply(chunk, &record, &blocks).map_or(record, |(after, _)| after.into())
    }

    /// Changes what is held of `chunk`, unless that has not come.
    fn revise(&mut self, chunk: NodePos, change: impl FnOnce(&Self, Held) -> Held) {
        let Some(old) = self.entry(chunk) else { return };
        let entry = old.clone().unwrap_or_else(|| {
            let generated = self.generated(chunk);
            Entry {
                held: Some(Held { confirmed: generated.clone(), shown: generated }),
                ..Entry::default()
            }
        });
        if let Some(held) = entry.held.clone() {
            let held = Some(change(self, held));
            self.show(chunk, old, Entry { held, ..entry });
        }
    }

    fn show_again(&mut self, chunk: NodePos) {
        self.revise(chunk, |this, held| Held {
            shown: this.with_own_edits(chunk, held.confirmed.clone()),
            ..held
        });
    }

    pub(super) fn show_own_edits_in(&mut self, tile: Tile) {
        let chunks = self.unanswered().flat_map(|edit| edit.plain.chunks());
        let chunks =
            rustc_hash::FxHashSet::from_iter(chunks.filter(|&chunk| Tile::of(chunk) == tile));
        chunks.into_iter().for_each(|chunk| self.show_again(chunk));
    }

    /// Shows the ops that have been accepted, in order, as far as they have the chunks that they need.
    pub(super) fn begin_edits(&mut self, deadline: Instant) {
        while let Some(op) = self.waiting.front().cloned() {
            let plain = match catch_panic(|| self.plain_form(&op)) {
                Ok(Some(plain)) => Ok(plain),
                Ok(None)
                    if self.waiting_since.get_or_insert_with(Instant::now).elapsed() < PATIENCE =>
                {
                    return;
                }
                Ok(None) => Err(no_answer().into()),
                Err(error) => Err(error),
            };
            self.pop_waiting();
            match plain {
                Ok(plain) => {
                    for chunk in plain.chunks() {
                        self.revise(chunk, |this, held| Held {
                            shown: this.written(&plain, chunk, held.shown),
                            ..held
                        });
                    }
                    self.own.push_back(OwnEdit {
                        number: op.id(),
                        op: op.clone(),
                        plain,
                        progress: Progress::Unsent,
                    });
                }
                Err(error) => self.fail(&op, error),
            }
            // Every preview of it is replaced, also where it has turned out to change nothing.
            for chunk in op.chunks().take_while(|_| op.is_light()) {
                self.revise(chunk, |_, held| held);
            }
            if Instant::now() >= deadline {
                return;
            }
        }
    }

    fn pop_waiting(&mut self) -> Option<Arc<Op>> {
        let op = self.waiting.pop_front()?;
        (self.version, self.waiting_since) = (op.id(), None);
        self.visits += visits(&op);
        Some(op)
    }

    /// `None` while chunks that it reads are on their way.
    fn plain_form(&self, op: &Arc<Op>) -> Result<Option<Arc<Op>>, Error> {
        let limit = self.terms.as_ref().map_or(0, |terms| terms.edit_chunks.into());
        if op.chunk_count() as u64 > limit {
            return Err(Error::EditTooLarge { chunks: op.chunk_count() as u64, limit });
        }
        if !op.reads_chunks() {
            return Ok(Some(op.clone()));
        }
        let mut records = Vec::new();
        for chunk in op.chunks() {
            let tiles = &mut self.mirror.state().tiles;
            tiles.hold(Tile::of(chunk));
            match tiles.record(chunk) {
                Peek::Ready(record) => records.push((chunk, record)),
                Peek::Loading => {}
                Peek::Damaged(error) => return Err(error),
            }
        }
        if records.len() < op.chunk_count() {
            return Ok(None);
        }
        let (blocks, mut written) = (self.queue.state().blocks.clone(), Vec::<Written>::new());
        for (chunk, record) in records {
            let before = record.unwrap_or_else(|| self.generated(chunk));
            let mut draft = Draft::new(chunk, &before, &blocks);
            if op.write(&mut draft, &mut Some(before.clone()))? {
                written.push((chunk, before, draft.record().into()));
            }
        }
        if op.pieces().iter().all(|piece| piece.is_plain()) {
            return Ok(Some(op.clone()));
        }
        let edits = written
            .iter()
            .map(|(chunk, before, after)| remote_edit::between(*chunk, before, after));
        let edit = edits.collect::<Result<Edit, Error>>()?;
        Ok(Some(Op::new(edit, &blocks, &EditorId::default())?.into()))
    }

    pub(super) fn send_edits(&mut self) {
        let Some(most_bytes) = self.terms.as_ref().map(|terms| terms.edit_bytes as usize) else {
            return;
        };
        let sent = self.unanswered().map_while(|edit| match edit.progress {
            Progress::Sent(bytes) => Some(bytes),
            _ => None,
        });
        let (mut count, mut bytes) =
            sent.fold((0, 0), |(count, sum), bytes| (count + 1, sum + bytes));
        let mut next = self.own.partition_point(|edit| edit.progress != Progress::Unsent);
        while next < self.own.len() && count < Terms::EDITS_UNDER_WAY && bytes < most_bytes {
            let edit = &mut self.own[next];
            let blocks = self.queue.state().blocks.clone();
            match remote_edit::encode(
                edit.plain.pieces(),
                &self.table.to_server,
                &blocks,
                most_bytes,
            ) {
                Ok(message) => {
                    (count, bytes, next) = (count + 1, bytes + message.len(), next + 1);
                    edit.progress = Progress::Sent(message.len());
                    self.requests.push(Request::Edit(edit.number, message));
                }
                Err(error) => self.roll_back(next, error),
            }
        }
    }

    fn fail(&mut self, op: &Op, error: Error) {
        let mut state = self.queue.state();
        state.report([error.clone()]);
        state.failure.get_or_insert(error.clone());
        drop(state);
        self.queue.last_failure.fetch_max(op.id().get(), Relaxed);
        op.set_outcome(Err(error));
        self.has_news = true;
    }

    fn roll_back(&mut self, index: usize, error: Error) {
        if let Some(edit) = self.own.remove(index) {
            self.fail(&edit.op, error);
            edit.plain.chunks().for_each(|chunk| self.show_again(chunk));
        }
    }

    pub(super) fn take_refusal(&mut self, number: EditId, reason: String) {
        if let Ok(index) = self.own.binary_search_by_key(&number, |edit| edit.number) {
            self.roll_back(index, Error::Refused { reason });
        }
    }

    pub(super) fn take_applied(&mut self, number: EditId) {
        let first = self.own.partition_point(|edit| edit.progress == Progress::Applied);
        let (mut applied, mut chunks) = (Vec::new(), rustc_hash::FxHashSet::default());
        for edit in self.own.range_mut(first..) {
            if edit.number > number || edit.progress == Progress::Unsent {
                break;
            }
            edit.progress = Progress::Applied;
            applied.push((edit.op.clone(), edit.plain.clone()));
        }
        for (_, plain) in &applied {
            for chunk in plain.chunks() {
                // Its changes may not have come, and it must not vanish until the chunk has been fetched again.
                if self.is_outdated(chunk) {
                    self.revise(chunk, |this, held| Held {
                        confirmed: this.written(plain, chunk, held.confirmed),
                        ..held
                    });
                    // The server may have applied something else in its place.
                    if let Some(Some(entry)) = self.mirror.state().tiles.entry(chunk) {
                        entry.stamp = Stamp::NONE;
                    }
                }
                chunks.insert(chunk);
            }
        }
        chunks.into_iter().for_each(|chunk| self.show_again(chunk));
        applied.iter().for_each(|(op, _)| op.set_outcome(Ok(())));
    }

    /// Whether the server has stopped sending the changes of `chunk`.
    fn is_outdated(&self, chunk: NodePos) -> bool {
        let tiles = &mut self.mirror.state().tiles;
        tiles.known.get(&Tile::of(chunk)).is_some_and(|tile| tile.is_awaited)
            || tiles.entry(chunk).flatten().is_some_and(|entry| entry.is_stale)
    }

    pub(super) fn take_saved(&mut self, number: EditId) {
        let is_saved =
            |edit: &mut OwnEdit| edit.number <= number && edit.progress == Progress::Applied;
        while self.own.pop_front_if(is_saved).is_some() {}
    }

    /// Fails every edit that has no verdict.
    pub(super) fn give_up(&mut self, error: &Error) {
        while self.own.back().is_some_and(|edit| edit.progress != Progress::Applied) {
            // Showing a chunk again runs the generator, which may be what has ended the mirror.
            _ = catch_panic(|| {
                self.roll_back(self.own.len() - 1, error.clone());
                Ok(())
            });
        }
        while let Some(op) = self.pop_waiting() {
            self.fail(&op, error.clone());
            _ = catch_panic(|| {
                op.chunks().take_while(|_| op.is_light()).for_each(|chunk| self.show_again(chunk));
                Ok(())
            });
        }
    }
}
