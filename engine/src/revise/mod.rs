//! Brings edits into the loaded world. All of it is on the frame thread.
//!
//! The editor is the truth, and its commits come a little after the edits. Until then an edit is in
//! the journal, which reads consult. A light edit in view is also *previewed*: applied at once to
//! the loaded chunks, so that its meshes need not wait for the commit.

mod journal;
mod waves;

pub(crate) use journal::Journal;
pub(crate) use waves::{Lane, Waves};

use std::sync::Arc;

use glam::IVec3;

use crate::{
    clock::Clock,
    edit::{Commit, Editor, Op},
    model::{EditId, Level, NodePos},
    shells::{Place, Shells, Span, Work},
};

/// Chunks that are previewed between two updates. Later edits wait for their commits.
const MOST_PREVIEWS: usize = 256;
/// The quanta of work that each update of falling behind adds to the next, so that it catches up.
const CATCH_UP: u32 = 8;

#[derive(Default)]
pub(crate) struct Revisions {
    pub journal: Journal,
    pub waves: Waves,
    /// A commit that is partly taken in.
    incoming: Option<Commit>,
    previews: usize,
    /// Updates in a row that have ended with commits still to take in.
    behind: u32,
}

impl Revisions {
    /// Whether every edit has been committed and is drawn.
    pub fn is_idle(&self) -> bool {
        self.journal.is_empty() && self.waves.is_idle()
    }

    /// Whether the loaded world is one version throughout, previews aside.
    pub fn is_whole(&self) -> bool {
        self.incoming.is_none()
    }

    /// Takes note of an edit that has been submitted.
    pub fn record(&mut self, op: Arc<Op>, shells: &mut Shells) {
        if op.is_light()
            && self.previews + op.chunk_count() <= MOST_PREVIEWS
            && self.waves.has_room_near()
            && op.chunks().all(|chunk| self.can_preview(chunk, shells))
        {
            self.previews += op.chunk_count();
            op.chunks().for_each(|chunk| self.preview(&op, chunk, shells));
        }
        self.journal.push(op);
    }

    /// Whether `chunk` is drawn, and holds every edit so far.
    fn can_preview(&self, chunk: NodePos, shells: &Shells) -> bool {
        let at = chunk.coords();
        shells.nodes.get(chunk).is_some_and(|shell| shell.known.place == Place::Drawn)
            && shells.chunks.get(at).is_some_and(|shell| shell.work == Work::Done)
            && !self.journal.has_pending(at, self.version(at, shells))
    }

    fn preview(&mut self, op: &Op, chunk: NodePos, shells: &mut Shells) {
        let at = chunk.coords();
        let before = shells.chunks.loaded(at).expect("a previewed chunk is loaded").to_record();
        match op.apply(chunk, &before) {
            Some((after, reach)) => {
                shells.chunks.install(at, Arc::new(after), op.id());
                self.waves.outdate(Lane::Near, &mut shells.nodes, chunk, reach.offsets());
            }
            None => shells.chunks.confirm(at, before, op.id()),
        }
    }

    /// The last edit that the loaded chunk at `at` holds.
    pub fn version(&self, at: IVec3, shells: &Shells) -> EditId {
        let own = shells.chunks.edited(at).map(|edited| edited.version);
        own.unwrap_or_default().max(self.journal.committed())
    }

    /// Takes in the editor's commits, until there are no more or time is up. Returns whether some
    /// chunk may have to be loaded again.
    pub fn absorb(&mut self, editor: &Editor, shells: &mut Shells, clock: &mut Clock) -> bool {
        let (mut reloads, owed) = (false, self.behind.saturating_mul(CATCH_UP));
        clock.phase(6).owe(owed);
        while !clock.tick(1).is_up()
            && let Some(mut commit) =
                self.incoming.take().or_else(|| editor.commits().take(EditId(u64::MAX)))
        {
            reloads |= !commit.failed.is_empty();
            if self.absorb_commit(&mut commit, shells, clock) {
                self.journal.commit(commit.version);
            } else {
                self.incoming = Some(commit);
            }
        }
        let absorbed = !clock.is_up();
        let retired = self.journal.retire(clock.phase(6).owe(owed));
        self.behind = if absorbed && retired { 0 } else { self.behind + 1 };
        self.previews = 0;
        reloads
    }

    /// Returns whether it got to the end.
    fn absorb_commit(
        &mut self,
        commit: &mut Commit,
        shells: &mut Shells,
        clock: &mut Clock,
    ) -> bool {
        for op in commit.failed.drain(..).filter_map(|id| self.journal.get(id)) {
            // Only a light edit can have been previewed.
            for chunk in op.chunks().take_while(|_| op.is_light()) {
                let (at, around) = (chunk.coords(), Span::around(IVec3::ZERO, 1).cells());
                if shells.chunks.edited(at).is_some_and(|edited| edited.version >= op.id()) {
                    shells.chunks.reload(at);
                    self.waves.outdate(Lane::Far, &mut shells.nodes, chunk, around);
                }
            }
        }
        while let Some(change) = commit.chunks.pop() {
            let at = change.chunk.coords();
            let shown =
                shells.chunks.edited(at).is_some_and(|edited| edited.version >= change.last);
            if !shown {
                let offsets = change.reach.offsets();
                self.waves.outdate(Lane::Far, &mut shells.nodes, change.chunk, offsets);
            }
            if !shown && shells.chunks.get(at).is_some() {
                shells.chunks.install(at, change.record, commit.version);
            } else {
                shells.chunks.spent.push(change.record);
            }
            if clock.tick(2).is_up() {
                return false;
            }
        }
        while let Some((node, reach)) = commit.coarse.pop() {
            debug_assert_ne!(node.level(), Level::FULL);
            self.waves.outdate(Lane::Far, &mut shells.nodes, node, reach.offsets());
            if clock.tick(2).is_up() {
                return false;
            }
        }
        true
    }
}
