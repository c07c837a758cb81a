//! Computes the records that a batch of ops changes, on every level, without committing them.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use farvox_jobs::Spawner;
use rustc_hash::FxHashMap;

use super::{
    ChunkChange, Op, Reach,
    block_changes::ChangedBlocks,
    catch_panic,
    climb::{self, BesideDamage, Family, NodeContent, NodeUpdate, RecentMembers},
    draft::Draft,
    footprint::order,
    generated::GeneratedCache,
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
    pub lists_block_changes: bool,
}

#[derive(Default)]
pub(super) struct BatchResult {
    pub records: Vec<(NodePos, Option<Arc<Record>>)>,
    pub chunks: Vec<ChunkChange>,
    pub coarse: Vec<(NodePos, Reach)>,
    /// Damaged records that were met while updating the levels above 0, and did not fail the batch.
    pub damage: Vec<Error>,
    /// In the order of the ops.
    pub blocks: Vec<(EditId, ChangedBlocks)>,
}

/// What a batch has done to one chunk.
struct ChunkResult {
    chunk: NodePos,
    stored: Option<Arc<Record>>,
    /// What a world and the next level have to know: nothing, if it has only been kept.
    change: Option<(ChunkChange, Change)>,
    blocks: Vec<(EditId, ChangedBlocks)>,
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
            for ChunkResult { chunk, stored, change, blocks } in results.into_iter().flatten() {
                outcome.records.push((chunk, stored));
                outcome.blocks.extend(blocks);
                if let Some((change, climbing)) = change {
                    changed.extend((!climbing.columns.is_empty()).then_some(climbing));
                    outcome.chunks.push(change);
                }
            }
        }
        outcome.blocks.sort_by_key(|entry| entry.0);
        let mut first = 0;
        while changed.first().is_some_and(|change| change.node.level() < Level::MAX) {
            let below = std::mem::replace(&mut first, outcome.records.len());
            changed = self.climb(changed, below, &mut outcome)?;
        }
        Ok(outcome)
    }

    /// The chunk after its `visits`, if any changed it.
    fn chunk(
        self,
        ops: &[Arc<Op>],
        visits: &[Visit],
        old: &Result<Option<Arc<Record>>, Error>,
    ) -> Result<Option<ChunkResult>, Error> {
        let (chunk, first) = (visits[0].0, &ops[visits[0].1 as usize]);
        let ops = visits.iter().map(|visit| &ops[visit.1 as usize]);
        let was_kept = matches!(old, Ok(Some(old)) if old.is_kept);
        if ops.clone().all(|op| op.is_no_op_in(chunk, was_kept)) {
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
        let mut draft = Draft::new(chunk, &before, self.blocks);
        let mut listed = self.lists_block_changes.then(|| before.voxels.clone());
        let (mut snapshot, mut blocks) = (Some(before), Vec::new());
        for op in ops {
            if !op.write(&mut draft, &mut snapshot)? {
                continue;
            }
            last = Some(op.id());
            if let Some(listed) = &mut listed {
                let after = snapshot.get_or_insert_with(|| draft.record().into()).voxels.clone();
                let before = std::mem::replace(listed, after.clone());
                blocks.extend(ChangedBlocks::between(chunk, before, after).map(|it| (op.id(), it)));
            }
        }
        if last.is_none() && draft.is_kept == was_kept {
            return Ok(None);
        }
        let mut record = snapshot.unwrap_or_else(|| draft.record().into());
        let is_generated = !record.has_data()
            && Canvas::difference(record.voxels.view(), generated.view()) == NONE;
        if is_generated && record.is_kept {
            Arc::make_mut(&mut record).is_unedited = true;
        }
        let stored = (!is_generated || record.is_kept).then(|| record.clone());
        let change = last.map(|last: EditId| {
            let changed = if old.is_ok() { draft.canvas.changed() } else { &ALL };
            let (reach, columns) = (Reach::of(changed), Rect::around(changed));
            let margin = margin(changed, columns, generated.view(), self.blocks);
            let is_plain = |record: &Record| !(record.has_data() || record.is_unedited);
            let stays_edited =
                !is_generated && is_plain(&record) && matches!(old, Ok(Some(old)) if is_plain(old));
            let climbing = Change::new(chunk, columns, margin, stays_edited);
            (ChunkChange { chunk, record, last, reach }, climbing)
        });
        Ok(Some(ChunkResult { chunk, stored, change, blocks }))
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
