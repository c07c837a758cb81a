//! An edit that has been checked and numbered.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use glam::IVec3;

use super::{
    Edit, Reach, Receipt,
    footprint::Footprint,
    guarded,
    piece::{Draft, Piece, Shape},
    receipt::Status,
    undo::{ChunkUndo, Token, UndoLog},
};
use crate::model::{BlockId, Blocks, EditId, Error, Level, NodePos, Record, lock, voxels::Canvas};

/// A light op visits at most this many chunks, and calls functions for at most this many blocks.
const LIGHT_VISITS: u64 = 64;
const LIGHT_CALLS: u64 = 1 << 14;

pub(crate) struct Op {
    pieces: Vec<Piece>,
    footprint: Footprint,
    is_light: bool,
    /// The length of the table of blocks when the edit was made.
    kinds: usize,
    status: Arc<Status>,
}

impl Op {
    /// Checks `edit`. The op has no number yet.
    pub(super) fn new(edit: Edit, blocks: &Blocks, editor: &Token) -> Result<Self, Error> {
        let (pieces, kinds) = (edit.pieces, blocks.iter().len());
        pieces.iter().try_for_each(|piece| piece.validate(kinds))?;
        let footprint = Footprint::new(&pieces)?;
        let (mut visits, mut calls) = (0, 0);
        for piece in &pieces {
            visits += match &piece.shape {
                Shape::Undo(memory) if !Arc::ptr_eq(&memory.editor, editor) => {
                    return Err(Error::ForeignUndo);
                }
                Shape::Undo(memory) if memory.is_light => memory.footprint.count(),
                Shape::Undo(_) => LIGHT_VISITS + 1,
                _ => Footprint::Box(piece.min >> 5, piece.max >> 5).count(),
            };
            if let Shape::Map(_) = piece.shape {
                calls += (piece.max - piece.min + 1).as_u64vec3().element_product();
            }
        }
        let is_light = visits <= LIGHT_VISITS && calls <= LIGHT_CALLS;
        let memory = edit.undoable.then(|| {
            let (editor, footprint) = (editor.clone(), footprint.clone());
            Arc::new(UndoLog { editor, footprint, is_light, chunks: Default::default() })
        });
        let status = Arc::new(Status {
            id: EditId::default(),
            chunks: footprint.count() as u32,
            chunks_done: 0.into(),
            outcome: Default::default(),
            memory,
        });
        Ok(Self { pieces, footprint, is_light, kinds, status })
    }

    pub(super) fn number(&mut self, id: EditId) -> Receipt {
        Arc::get_mut(&mut self.status).expect("an op is numbered once").id = id;
        Receipt(self.status.clone())
    }

    pub fn id(&self) -> EditId {
        self.status.id
    }

    /// The chunks that it may change, each once.
    pub fn chunks(&self) -> impl Iterator<Item = NodePos> {
        self.footprint.chunks()
    }

    pub fn chunk_count(&self) -> usize {
        self.status.chunks as usize
    }

    pub fn touches(&self, chunk: NodePos) -> bool {
        self.pieces_in(chunk).next().is_some()
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.status.outcome.get(), Some(Err(_)))
    }

    /// Whether the frame thread can afford to [`apply`](Self::apply) it to all its chunks.
    pub fn is_light(&self) -> bool {
        self.is_light
    }

    /// What the op makes of `record`, which has every earlier op in it; `None` if that is no
    /// change. It never panics: an op that fails here changes nothing, and the editor reports it.
    pub fn apply(&self, chunk: NodePos, record: &Record) -> Option<(Record, Reach)> {
        let canvas = Canvas::new(record.voxels.view());
        let mut draft = Draft { chunk, canvas, data: record.data.clone() };
        guarded(|| self.write_pieces(&mut draft)).ok().filter(|&changed| changed)?;
        let after = draft.record();
        if let Some(memory) = &self.status.memory {
            let mut chunks = lock(&memory.chunks);
            // The editor has the last word, whether it comes earlier or later.
            if self.status.outcome.get().is_none() {
                let [before, after] = [record, &after].map(|record| Arc::new(record.clone()));
                chunks.entry(chunk).or_insert(ChunkUndo::Changed { before, after });
            }
        }
        Some((after, Reach::of(draft.canvas.changed())))
    }

    /// The block at `position` after `ops`, given what it was before them. `None` is "not known".
    ///
    /// `ops` are in order, and leave out none that touch the position's chunk. It takes them
    /// together because an undo needs to know what the op that it takes back has found.
    pub fn block_after<'a>(
        ops: impl IntoIterator<Item = &'a Self>,
        position: IVec3,
        mut block: Option<BlockId>,
    ) -> Option<BlockId> {
        let chunk = NodePos::containing(Level::FULL, position);
        let mut seen: Vec<(&Arc<UndoLog>, [Option<BlockId>; 2])> = Vec::new();
        for op in ops.into_iter() {
            let before = block;
            for piece in op.pieces_in(chunk) {
                let after = piece.block_after(position, block);
                block = if after.is_some_and(|id| usize::from(id.index()) >= op.kinds) {
                    block
                } else {
                    after
                };
                let Shape::Undo(memory) = &piece.shape else { continue };
                let here = seen.iter().rfind(|seen| Arc::ptr_eq(seen.0, memory)).map(|seen| seen.1);
                let remembered = || memory.blocks(position).map(|pair| pair.map(Some));
                block = match here.or_else(remembered) {
                    Some([Some(found), Some(left)]) if found != left => Some(found),
                    Some([None, _] | [_, None]) => None,
                    _ => block,
                };
            }
            seen.extend(op.status.memory.iter().map(|memory| (memory, [before, block])));
        }
        block
    }

    /// Whether the op can do without the voxels that `chunk` had.
    pub(super) fn replaces(&self, chunk: NodePos) -> bool {
        self.status.memory.is_none()
            && self.pieces_in(chunk).next().is_some_and(|p| p.replaces(chunk))
    }

    /// Whether all that the op has for `chunk` is to undo edits that have not changed it.
    pub(super) fn is_idle_in(&self, chunk: NodePos) -> bool {
        let is_idle =
            |it: &Piece| matches!(&it.shape, Shape::Undo(of) if of.change(chunk).is_none());
        self.pieces_in(chunk).all(is_idle)
    }

    /// Notes for good what the op has done to `chunk`.
    pub(super) fn finish(&self, chunk: NodePos, memo: ChunkUndo) {
        if let Some(memory) = &self.status.memory {
            lock(&memory.chunks).insert(chunk, memo);
        }
        self.status.chunks_done.fetch_add(1, Relaxed);
    }

    /// Writes the op for good, and says whether that changed anything. `snapshot` is what `draft`
    /// holds, if that is at hand.
    pub(super) fn write(
        &self,
        draft: &mut Draft,
        snapshot: &mut Option<Arc<Record>>,
    ) -> Result<bool, Error> {
        let memory = self.status.memory.as_ref();
        let before = memory.map(|_| snapshot.get_or_insert_with(|| draft.record().into()).clone());
        let changed = self.write_pieces(draft)?;
        if changed {
            *snapshot = memory.map(|_| draft.record().into());
        }
        let memo = match before.zip(snapshot.clone()) {
            Some((before, after)) if changed => ChunkUndo::Changed { before, after },
            _ => ChunkUndo::Unchanged,
        };
        self.finish(draft.chunk, memo);
        Ok(changed)
    }

    pub(super) fn settle(&self, outcome: Result<(), Error>) {
        // Under the lock, so that `apply` cannot add to the memory of an op that has failed.
        let mut memory = self.status.memory.as_ref().map(|memory| lock(&memory.chunks));
        if let (Some(chunks), Err(_)) = (&mut memory, &outcome) {
            chunks.clear();
        }
        _ = self.status.outcome.set(outcome.map_err(Box::new));
    }

    fn write_pieces(&self, draft: &mut Draft) -> Result<bool, Error> {
        let mut pieces = self.pieces_in(draft.chunk);
        pieces.try_fold(false, |changed, piece| Ok(changed | piece.write(draft, self.kinds)?))
    }

    fn pieces_in(&self, chunk: NodePos) -> impl Iterator<Item = &Piece> {
        self.footprint.pieces(chunk).map(|index| &self.pieces[index])
    }
}
