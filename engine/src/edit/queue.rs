//! The queue of edits, and the editor's thread that applies them.

use std::{
    collections::VecDeque,
    sync::{
        Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use farvox_jobs::Spawner;
use rustc_hash::FxHashSet;

use super::{
    Commit, Op, Receipt,
    batch::{BatchContext, BatchResult},
    block_changes::ChangedBlocks,
    catch_panic,
    climb::RecentMembers,
    generated::GeneratedCache,
    replica::Replica,
    upgrade::Plan,
};
use crate::{
    lod::Workspace,
    model::{Blocks, EditId, Error, lock},
    save::{Archive, Format},
};

/// A batch of several ops reaches at most this many chunks, which bounds its memory; and this many
/// when each op counts its own, which bounds its time.
const BATCH_CHUNKS: usize = 1 << 13;
const BATCH_VISITS: usize = 1 << 18;
/// Errors that wait to be taken. Later ones are dropped; each is still on its receipt.
const MAX_ERRORS: usize = 256;

pub(crate) struct EditQueue {
    pub archive: Archive,
    pub generated_cache: GeneratedCache,
    spawner: Spawner,
    workspace: Workspace,
    /// Only the editor's thread uses it.
    recent: Mutex<RecentMembers>,
    /// Whether commits are queued for a world.
    pub(super) keeps_commits: bool,
    /// Never held while anything slow is done.
    state: Mutex<QueueState>,
    has_work: Condvar,
    has_committed: Condvar,
    /// The last edit that has failed. It is set before that edit's outcome is.
    pub(super) last_failure: AtomicU64,
    /// Held during a step of an upgrade, and taken before the state's lock.
    pub(super) upgrade_plan: Mutex<Option<Plan>>,
    /// How many commits have been no edits: those steps, or changes from a server. It changes under the state's lock.
    pub(super) other_commits: AtomicU64,
}

#[derive(Default)]
pub(crate) struct QueueState {
    /// The table as of the last op that was accepted.
    pub blocks: Arc<Blocks>,
    pub accepted: EditId,
    pub committed: EditId,
    ops: VecDeque<Arc<Op>>,
    /// The chunks of the ops that are accepted and not committed, counted once for each op.
    pub(super) visits: usize,
    pub(super) commits: VecDeque<Commit>,
    pub(super) errors: Vec<Error>,
    /// The error of the first edit to fail since the last flush.
    pub(super) failure: Option<Error>,
    /// The share of an upgrade that is done, while the world needs one.
    pub(super) upgraded: Option<f32>,
    /// The nodes that its steps have rewritten or removed.
    pub(super) upgraded_nodes: usize,
    pub(super) lists_block_changes: bool,
    pub(super) block_changes: VecDeque<ChangedBlocks>,
    /// A mirror has something for the thread.
    has_mail: bool,
    is_asleep: bool,
    is_closed: bool,
}

impl QueueState {
    pub(super) fn report(&mut self, errors: impl IntoIterator<Item = Error>) {
        let room = MAX_ERRORS.saturating_sub(self.errors.len());
        self.errors.extend(errors.into_iter().take(room));
    }
}

/// An op's share of the backlog. One that reaches no chunk still takes memory.
pub(super) fn visits(op: &Op) -> usize {
    op.chunk_count().max(1)
}

impl EditQueue {
    pub(super) fn new(
        archive: Archive,
        generated_cache: GeneratedCache,
        blocks: Arc<Blocks>,
        spawner: Spawner,
        keeps_commits: bool,
    ) -> Self {
        let upgraded = (archive.format() != Format::Current).then_some(0.0);
        let state = Mutex::new(QueueState { blocks, upgraded, ..QueueState::default() });
        let (has_work, has_committed, last_failure) = Default::default();
        Self {
            archive,
            generated_cache,
            spawner,
            workspace: Workspace::default(),
            recent: Mutex::default(),
            keeps_commits,
            state,
            has_work,
            has_committed,
            last_failure,
            upgrade_plan: Mutex::default(),
            other_commits: AtomicU64::default(),
        }
    }

    pub(super) fn state(&self) -> MutexGuard<'_, QueueState> {
        lock(&self.state)
    }

    pub(super) fn batch_context<'a>(&'a self, blocks: &'a Blocks) -> BatchContext<'a> {
        BatchContext {
            archive: &self.archive,
            generated_cache: &self.generated_cache,
            blocks,
            spawner: &self.spawner,
            workspace: &self.workspace,
            recent: &self.recent,
            lists_block_changes: false,
        }
    }

    /// Shares `blocks` with the editor's thread, the probes and the archive. Until then the editor
    /// is its only owner, and so can add to it without making a copy.
    pub(super) fn publish(&self, state: &mut QueueState, blocks: &Arc<Blocks>) {
        // A client's table is changed in place, since the server adds to it too.
        if !Arc::ptr_eq(&state.blocks, blocks) && self.archive.mirror().is_none() {
            state.blocks = blocks.clone();
            self.archive.set_blocks(blocks.clone());
        }
    }

    /// Numbers and queues `op`, which was checked against `blocks`.
    pub(super) fn accept(&self, mut op: Op, blocks: &Arc<Blocks>) -> (Receipt, Arc<Op>) {
        let mut state = self.state();
        self.publish(&mut state, blocks);
        state.accepted = state.accepted.next();
        let (receipt, op) = (op.number(state.accepted), Arc::new(op));
        state.visits += visits(&op);
        state.ops.push_back(op.clone());
        let wake = std::mem::take(&mut state.is_asleep);
        drop(state);
        if wake {
            self.has_work.notify_one();
        }
        (receipt, op)
    }

    /// Blocks until `is_ready` holds, which only a commit may bring about.
    pub(super) fn wait(
        &self,
        mut is_ready: impl FnMut(&QueueState) -> bool,
    ) -> MutexGuard<'_, QueueState> {
        let state = self.has_committed.wait_while(self.state(), |state| !is_ready(state));
        state.unwrap_or_else(PoisonError::into_inner)
    }

    /// Blocks until every op that has been accepted so far is committed.
    pub fn catch_up(&self) -> MutexGuard<'_, QueueState> {
        let mut accepted = None;
        self.wait(|state| state.committed >= *accepted.get_or_insert(state.accepted))
    }

    /// Lets the thread end once it has nothing left to do.
    pub(super) fn close(&self) {
        self.state().is_closed = true;
        self.has_work.notify_one();
    }

    pub(super) fn note_mail(&self) {
        if !std::mem::replace(&mut self.state().has_mail, true) {
            self.has_work.notify_one();
        }
    }

    /// For a client's thread: waits up to `patience` for ops or mail. `None` once the queue is closed.
    pub(super) fn take_ops(&self, patience: Duration) -> Option<VecDeque<Arc<Op>>> {
        let idle = |state: &mut QueueState| {
            state.is_asleep = state.ops.is_empty() && !state.is_closed && !state.has_mail;
            state.is_asleep
        };
        let woken = self.has_work.wait_timeout_while(self.state(), patience, idle);
        let mut state = woken.unwrap_or_else(PoisonError::into_inner).0;
        state.has_mail = false;
        (!(state.is_closed && state.ops.is_empty())).then(|| std::mem::take(&mut state.ops))
    }

    /// The main loop of the editor's thread.
    pub(super) fn run(&self) {
        if let Some(mirror) = self.archive.mirror() {
            return Replica::new(self, mirror).run();
        }
        let mut last_blocks = Weak::new();
        while let Some((ops, blocks)) = self.next_batch() {
            // A block may have been given another kind.
            if !std::mem::replace(&mut last_blocks, Arc::downgrade(&blocks)).ptr_eq(&last_blocks) {
                *lock(&self.recent) = RecentMembers::default();
            }
            match self.upgrade(&blocks, |_| ()) {
                Ok(_) => self.apply_and_commit(&ops, &blocks),
                Err(error) => ops.chunks(1).for_each(|op| self.commit(op, Err(error.clone()))),
            }
        }
    }

    fn next_batch(&self) -> Option<(Vec<Arc<Op>>, Arc<Blocks>)> {
        let idle = |state: &mut QueueState| {
            state.is_asleep = state.ops.is_empty() && !state.is_closed;
            state.is_asleep
        };
        let state = self.has_work.wait_while(self.state(), idle);
        let mut state = state.unwrap_or_else(PoisonError::into_inner);
        // The frame thread may be waiting for the lock, so the ops are counted outside it.
        let (mut ops, blocks) = (std::mem::take(&mut state.ops), state.blocks.clone());
        drop(state);
        let (mut total, mut chunks) = (0, FxHashSet::default());
        let fits = |op: &&Arc<Op>| {
            total += visits(op);
            chunks.extend(op.chunks().take(BATCH_CHUNKS + 1));
            total <= BATCH_VISITS && chunks.len() <= BATCH_CHUNKS
        };
        let count = ops.iter().take_while(fits).count().max(1).min(ops.len());
        let batch: Vec<_> = ops.drain(..count).collect();
        if !ops.is_empty() {
            let mut state = self.state();
            ops.append(&mut state.ops);
            state.ops = ops;
        }
        (count > 0).then_some((batch, blocks))
    }

    /// Commits `ops` together. If that fails, it bisects them, so that only the faulty ones fail.
    fn apply_and_commit(&self, ops: &[Arc<Op>], blocks: &Blocks) {
        let lists_block_changes = self.state().lists_block_changes;
        let context = BatchContext { lists_block_changes, ..self.batch_context(blocks) };
        match catch_panic(|| context.apply(ops)) {
            Err(_) if ops.len() > 1 => {
                ops.chunks(ops.len().div_ceil(2))
                    .for_each(|half| self.apply_and_commit(half, blocks));
            }
            result => self.commit(ops, result),
        }
    }

    /// Commits what `ops` have done, or the failure of a single one.
    fn commit(&self, ops: &[Arc<Op>], result: Result<BatchResult, Error>) {
        let failure = result.as_ref().err().cloned();
        let outcome = result.unwrap_or_default();
        let version = ops[ops.len() - 1].id();
        let failed = failure.iter().map(|_| version).collect();
        {
            let mut state = self.state();
            state.report(failure.iter().cloned().chain(outcome.damage));
            state.block_changes.extend(outcome.blocks.into_iter().map(|entry| entry.1));
            state.failure = state.failure.take().or(failure.clone());
        }
        if failure.is_some() {
            self.last_failure.store(version.get(), Relaxed);
        }
        ops.iter().for_each(|op| op.set_outcome(failure.clone().map_or(Ok(()), Err)));
        self.archive.commit(version, outcome.records);
        let commit = Commit { version, failed, chunks: outcome.chunks, coarse: outcome.coarse };
        let (commit, visits) =
            (self.keeps_commits.then_some(commit), ops.iter().map(|op| visits(op)));
        let visits: usize = visits.sum();
        let mut state = self.state();
        state.commits.extend(commit);
        state.committed = version;
        state.visits -= visits;
        drop(state);
        self.announce_commit();
    }

    /// Wakes all who follow the commits. The caller does not hold the state's lock.
    pub(super) fn announce_commit(&self) {
        self.has_committed.notify_all();
        self.archive.notify();
    }
}
