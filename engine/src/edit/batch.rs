//! Computes the records that a batch of ops changes, on every level, without committing them.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use farvox_jobs::Spawner;
use rustc_hash::FxHashMap;

use super::{
    ChunkChange, Op, Reach, catch_panic,
    climb::{self, BesideDamage, Family, NodeContent, NodeUpdate, RecentMembers},
    footprint::order,
    generated::GeneratedCache,
    piece::Draft,
    stale::{Change, Stale},
    undo::ChunkUndo,
};
use crate::{
    lod::{Rect, Sources, Workspace, margin},
    model::{
        Blocks, EditId, Error, Level, NodePos, Record, lock,
        voxels::{
            Canvas,
            planes::{ALL, NONE},
        },
    },
    save::Archive,
};

/// Nodes that are read and then handed to the pool in one pass. This bounds the old records in
/// memory.
pub(super) const NODES_PER_PASS: usize = 2048;
/// The work of a job. Less is not worth waking a worker for.
const CHUNKS_PER_JOB: usize = 8;
const COLUMNS_PER_JOB: usize = 4096;

/// What a batch reads.
#[derive(Clone, Copy)]
pub(super) struct BatchContext<'a> {
    pub archive: &'a Archive,
    pub generated_cache: &'a GeneratedCache,
    pub blocks: &'a Blocks,
    pub spawner: &'a Spawner,
    pub workspace: &'a Workspace,
    pub recent: &'a Mutex<RecentMembers>,
}

#[derive(Default)]
pub(super) struct BatchResult {
    pub records: Vec<(NodePos, Option<Arc<Record>>)>,
    pub chunks: Vec<ChunkChange>,
    pub coarse: Vec<(NodePos, Reach)>,
    /// Damaged records that were met while updating the levels above 0, and did not fail the batch.
    pub damage: Vec<Error>,
}

/// A chunk, and the index of an op that reaches it.
type Visit = (NodePos, u32);

impl BatchContext<'_> {
    /// Fails if any of `ops` does.
    pub fn apply(self, ops: &[Arc<Op>]) -> Result<BatchResult, Error> {
        let mut visits: Vec<Visit> = Vec::new();
        for (n, op) in (0..).zip(ops) {
            visits.extend(op.chunks().map(|chunk| (chunk, n)));
        }
        visits.sort_unstable_by_key(|&(chunk, n)| (order(chunk), n));
        let by_chunk: Vec<&[Visit]> = visits.chunk_by(|a, b| a.0 == b.0).collect();

        let (mut outcome, mut changed) = (BatchResult::default(), Vec::new());
        for pass in by_chunk.chunks(NODES_PER_PASS) {
            let tasks: Vec<_> =
                pass.iter().map(|&all| (all, self.archive.read(all[0].0))).collect();
            let results = self.run_tasks("edit_chunks", &tasks, CHUNKS_PER_JOB, |(all, old)| {
                self.chunk(ops, all, old)
            })?;
            for (change, is_generated, climbing) in results.into_iter().flatten() {
                outcome
                    .records
                    .push((change.chunk, (!is_generated).then(|| change.record.clone())));
                changed.extend((!climbing.columns.is_empty()).then_some(climbing));
                outcome.chunks.push(change);
            }
        }
        let mut first = 0;
        while changed.first().is_some_and(|change| change.node.level() < Level::MAX) {
            let below = std::mem::replace(&mut first, outcome.records.len());
            changed = self.climb(changed, below, &mut outcome)?;
        }
        Ok(outcome)
    }

    /// The chunk after its `visits`, if any changed it; whether it is then as generated; and what
    /// the next level has to know.
    fn chunk(
        self,
        ops: &[Arc<Op>],
        visits: &[Visit],
        old: &Result<Option<Arc<Record>>, Error>,
    ) -> Result<Option<(ChunkChange, bool, Change)>, Error> {
        let (chunk, first) = (visits[0].0, &ops[visits[0].1 as usize]);
        let ops = visits.iter().map(|visit| &ops[visit.1 as usize]);
        if ops.clone().all(|op| op.is_no_op_in(chunk)) {
            ops.for_each(|op| op.finish_chunk(chunk, ChunkUndo::Unchanged));
            return Ok(None);
        }
        let generated = self.generated_cache.node(chunk);
        let (before, mut last) = match old {
            Ok(record) => (record.clone(), None),
            Err(error) if error.is_damage() && first.replaces(chunk) => (None, Some(first.id())),
            Err(error) => return Err(error.clone()),
        };
        let blank = || Arc::new(Record::chunk(generated.clone(), Box::default()));
        let before = before.unwrap_or_else(blank);
        let canvas = Canvas::new(before.voxels.view());
        let mut draft = Draft { chunk, canvas, data: before.data.clone() };
        let mut snapshot = Some(before);
        for op in ops {
            if op.write(&mut draft, &mut snapshot)? {
                last = Some(op.id());
            }
        }
        Ok(last.map(|last: EditId| {
            let record = snapshot.unwrap_or_else(|| draft.record().into());
            let changed = if old.is_ok() { draft.canvas.changed() } else { &ALL };
            let reach = Reach::of(changed);
            let is_generated = record.data.is_empty()
                && Canvas::difference(record.voxels.view(), generated.view()) == NONE;
            let columns = Rect::around(changed);
            let margin = margin(changed, columns, generated.view(), self.blocks);
            let is_plain = |record: &Record| record.data.is_empty();
            let stays_edited =
                !is_generated && is_plain(&record) && matches!(old, Ok(Some(old)) if is_plain(old));
            let climbing = Change::new(chunk, columns, margin, stays_edited);
            (ChunkChange { chunk, record, last, reach }, is_generated, climbing)
        }))
    }

    /// Updates the parents of the `changed` nodes, whose records are those of `outcome` from
    /// `first` on. Returns the parents that changed.
    fn climb(
        self,
        changed: Vec<Change>,
        first: usize,
        outcome: &mut BatchResult,
    ) -> Result<Vec<Change>, Error> {
        let fresh: FxHashMap<_, _> = outcome.records[first..].iter().cloned().collect();
        let mut parents = Vec::new();
        for pass in Stale::above(changed).chunks(NODES_PER_PASS) {
            let read = |node| {
                let read = fresh.get(&node).cloned().map_or_else(|| self.archive.read(node), Ok);
                let content = NodeContent::new(&read)?;
                if let Err(damage) = read
                    && outcome.damage.is_empty()
                {
                    outcome.damage.push(damage);
                }
                Ok(content)
            };
            let mut recent = (pass.len() <= RecentMembers::MOST_STALE).then(|| lock(self.recent));
            let families = climb::gather(pass, BesideDamage::Derive, recent.as_deref_mut(), read)?;
            for NodeUpdate { change, record, reach } in self.derive(&families)? {
                outcome.records.push((change.node, record));
                outcome.coarse.extend((!reach.is_empty()).then_some((change.node, reach)));
                parents.extend((!change.columns.is_empty()).then_some(change));
            }
        }
        Ok(parents)
    }

    /// Downsamples `families`, and returns those whose result differs from what is stored.
    pub fn derive(self, families: &[Family]) -> Result<Vec<NodeUpdate>, Error> {
        let generated = |node| self.generated_cache.node(node);
        let sources =
            Sources { generated: &generated, blocks: self.blocks, workspace: self.workspace };
        let derive = |family: &Family| Ok(family.derive(sources));
        let columns = families.iter().map(Family::columns).sum::<usize>();
        let per_job = (families.len() * COLUMNS_PER_JOB).div_ceil(columns.max(1)).max(1);
        let updates = self.run_tasks("edit_climb", families, per_job, derive)?;
        Ok(updates.into_iter().flatten().collect())
    }

    /// Runs `work` on each of `tasks`, here and on the pool, until one fails or panics.
    pub fn run_tasks<T: Sync, R: Send>(
        self,
        name: &'static str,
        tasks: &[T],
        per_job: usize,
        work: impl Fn(&T) -> Result<R, Error> + Sync,
    ) -> Result<Vec<R>, Error> {
        let mut results: Vec<Option<Result<R, Error>>> = tasks.iter().map(|_| None).collect();
        let failed = AtomicBool::new(false);
        let run = |(tasks, results): (&[T], &mut [Option<_>])| {
            for (task, result) in tasks.iter().zip(results) {
                if result.is_none() && !failed.load(Relaxed) {
                    failed.fetch_or(result.insert(catch_panic(|| work(task))).is_err(), Relaxed);
                }
            }
        };
        if tasks.len() > per_job {
            let jobs = tasks.chunks(per_job).zip(results.chunks_mut(per_job));
            // What a full or a dropped pool leaves undone is done below.
            _ = self.spawner.for_each(name, jobs, |_, job| run(job));
        }
        run((tasks, &mut results));
        results.into_iter().flatten().collect()
    }
}
