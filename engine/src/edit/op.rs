//! An edit that has been checked and numbered.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use glam::IVec3;

use super::{
    Edit, Reach, Receipt, catch_panic,
    draft::Draft,
    footprint::Footprint,
    piece::{Piece, Shape},
    receipt::Status,
    undo::{ChunkUndo, EditorId, UndoLog},
};
use crate::model::{BlockId, Blocks, EditId, Error, Level, NodePos, Record, Span, lock};

/// A light op visits at most this many chunks, and calls functions for at most this many blocks.
const LIGHT_VISITS: u64 = 64;
const LIGHT_CALLS: u64 = 1 << 14;
/// An op lists its blocks if no piece has more than this in its box, and all have no more than that.
const LISTED_PER_PIECE: u64 = 128;
const LISTED: u64 = 1 << 16;

pub(crate) struct Op {
    pieces: Vec<Piece>,
    footprint: Footprint,
    is_light: bool,
    /// The length of the table of blocks when the edit was made.
    block_count: usize,
    status: Arc<Status>,
}

impl Op {
    /// Checks `edit`. The op has no number yet.
    pub(super) fn new(edit: Edit, blocks: &Blocks, editor: &EditorId) -> Result<Self, Error> {
        let (pieces, block_count) = (edit.pieces, blocks.iter().len());
        pieces.iter().try_for_each(|piece| piece.validate(block_count))?;
        let footprint = Footprint::new(&pieces)?;
        let (mut visits, mut calls) = (0, 0);
        for piece in &pieces {
            visits += match &piece.shape {
                Shape::Undo(undo_log) if !Arc::ptr_eq(&undo_log.editor, editor) => {
                    return Err(Error::ForeignUndo);
                }
                Shape::Undo(undo_log) if undo_log.is_light => undo_log.footprint.count(),
                Shape::Undo(_) => LIGHT_VISITS + 1,
                _ => Footprint::Box(piece.min >> 5, piece.max >> 5).count(),
            };
            if let Shape::Map(_) = piece.shape {
                calls += (piece.max - piece.min + 1).as_u64vec3().element_product();
            }
        }
        let is_light = visits <= LIGHT_VISITS && calls <= LIGHT_CALLS;
        let undo_log = edit.undoable.then(|| {
            let (editor, footprint) = (editor.clone(), footprint.clone());
            Arc::new(UndoLog { editor, footprint, is_light, chunks: Default::default() })
        });
        let status = Arc::new(Status {
            id: EditId::default(),
            chunks: footprint.count() as u32,
            chunks_done: 0.into(),
            outcome: Default::default(),
            undo_log,
        });
        Ok(Self { pieces, footprint, is_light, block_count, status })
    }

    pub(super) fn number(&mut self, id: EditId) -> Receipt {
        Arc::get_mut(&mut self.status).expect("an op is numbered once").id = id;
        Receipt(self.status.clone())
    }

    pub(super) fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// Whether it cannot do without the chunks that it reaches: for a function, an undo, or its own undo log.
    pub(super) fn reads_chunks(&self) -> bool {
        self.status.undo_log.is_some() || !self.pieces.iter().all(Piece::is_plain)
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

    /// The blocks that it writes, in order, if they are few and depend on nothing that was there.
    pub fn listed_blocks(&self) -> Option<impl Iterator<Item = (IVec3, BlockId)>> {
        let volume = |piece: &Piece| match piece.shape {
            Shape::Fill(_) | Shape::Sphere { .. } | Shape::Paste(_) => {
                Some((piece.max - piece.min + 1).as_u64vec3().element_product())
            }
            Shape::BlockData(_) | Shape::Keep => Some(0),
            _ => None,
        };
        let small = |piece| volume(piece).filter(|&volume| volume <= LISTED_PER_PIECE);
        self.pieces.iter().map(small).sum::<Option<u64>>().filter(|&sum| sum <= LISTED)?;
        Some(self.pieces.iter().filter(move |piece| volume(piece) > Some(0)).flat_map(|piece| {
            let cells = Span { min: piece.min, max: piece.max + 1 }.nodes(Level::FULL);
            cells.filter_map(|cell| Some((cell.coords(), piece.block_after(cell.coords(), None)?)))
        }))
    }

    /// What the op makes of `record`, which has every earlier op in it; `None` if that is no
    /// change. It never panics: an op that fails here changes nothing, and the editor reports it.
    pub fn apply(
        &self,
        chunk: NodePos,
        record: &Record,
        blocks: &Blocks,
    ) -> Option<(Record, Reach)> {
        let mut draft = Draft::new(chunk, record, blocks);
        catch_panic(|| self.write_pieces(&mut draft)).ok().filter(|&changed| changed)?;
        let after = draft.record();
        if let Some(undo_log) = &self.status.undo_log {
            let mut chunks = lock(&undo_log.chunks);
            // The editor's own entry wins over this preview's, whichever is made first.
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
    /// together because an undo needs to know the block before and after the op that it undoes.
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
                block = if after.is_some_and(|id| usize::from(id.index()) >= op.block_count) {
                    block
                } else {
                    after
                };
                let Shape::Undo(undo_log) = &piece.shape else { continue };
                let here =
                    seen.iter().rfind(|seen| Arc::ptr_eq(seen.0, undo_log)).map(|seen| seen.1);
                let logged = || undo_log.blocks(position).map(|pair| pair.map(Some));
                block = match here.or_else(logged) {
                    Some([Some(found), Some(left)]) if found != left => Some(found),
                    Some([None, _] | [_, None]) => None,
                    _ => block,
                };
            }
            seen.extend(op.status.undo_log.iter().map(|undo_log| (undo_log, [before, block])));
        }
        block
    }

    /// Whether the op overwrites all of `chunk`, and so does not need its old voxels.
    pub(super) fn replaces(&self, chunk: NodePos) -> bool {
        self.status.undo_log.is_none()
            && self.pieces_in(chunk).next().is_some_and(|p| p.replaces(chunk))
    }

    /// Whether the op's only pieces in `chunk` undo edits that did not change it, or keep it when it
    /// `is_kept` already.
    pub(super) fn is_no_op_in(&self, chunk: NodePos, is_kept: bool) -> bool {
        self.pieces_in(chunk).all(|piece| match &piece.shape {
            Shape::Undo(undo_log) => undo_log.change(chunk).is_none(),
            Shape::Keep => is_kept,
            _ => false,
        })
    }

    /// Logs what the op has done to `chunk`, and counts the chunk as done.
    pub(super) fn finish_chunk(&self, chunk: NodePos, chunk_undo: ChunkUndo) {
        if let Some(undo_log) = &self.status.undo_log {
            lock(&undo_log.chunks).insert(chunk, chunk_undo);
        }
        self.status.chunks_done.fetch_add(1, Relaxed);
    }

    /// Applies the op for the editor, and says whether that changed a block or data. `snapshot`
    /// caches `draft` as a record.
    pub(super) fn write(
        &self,
        draft: &mut Draft,
        snapshot: &mut Option<Arc<Record>>,
    ) -> Result<bool, Error> {
        let undo_log = self.status.undo_log.as_ref();
        let before =
            undo_log.map(|_| snapshot.get_or_insert_with(|| draft.record().into()).clone());
        let was_kept = draft.is_kept;
        let changed = self.write_pieces(draft)?;
        let differs = changed || draft.is_kept != was_kept;
        if differs {
            *snapshot = undo_log.map(|_| draft.record().into());
        }
        let chunk_undo = match before.zip(snapshot.clone()) {
            Some((before, after)) if differs => ChunkUndo::Changed { before, after },
            _ => ChunkUndo::Unchanged,
        };
        self.finish_chunk(draft.chunk, chunk_undo);
        Ok(changed)
    }

    pub(super) fn set_outcome(&self, outcome: Result<(), Error>) {
        // Under the lock, so that `apply` cannot add to the undo log of an op that has failed.
        let mut undo_log = self.status.undo_log.as_ref().map(|undo_log| lock(&undo_log.chunks));
        if let (Some(chunks), Err(_)) = (&mut undo_log, &outcome) {
            chunks.clear();
        }
        _ = self.status.outcome.set(outcome.map_err(Box::new));
    }

    fn write_pieces(&self, draft: &mut Draft) -> Result<bool, Error> {
        let mut pieces = self.pieces_in(draft.chunk);
        pieces.try_fold(false, |changed, piece| Ok(changed | piece.write(draft, self.block_count)?))
    }

    fn pieces_in(&self, chunk: NodePos) -> impl Iterator<Item = &Piece> {
        self.footprint.pieces(chunk).map(|index| &self.pieces[index])
    }
}
