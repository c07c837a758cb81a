//! Works out what some ops make of the world, on every level. It changes nothing.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use farvox_jobs::Spawner;
use rustc_hash::FxHashMap;

use super::{
    ChunkChange, Op, Reach,
    climb::{self, Family, Held, Update},
    footprint::order,
    generated::GeneratedCache,
    guarded,
    piece::Draft,
    undo::ChunkUndo,
};
use crate::{
    model::{
        Blocks, EditId, Error, Level, NodePos, Record,
        voxels::{Canvas, planes::NONE},
    },
    save::Archive,
};

/// Nodes that are read before the pool is given them, which bounds the old records in memory.
pub(super) const SLICE: usize = 2048;
/// Nodes in a job. Fewer are not worth waking a worker for.
const NODES_PER_JOB: usize = 8;

/// What a batch reads.
#[derive(Clone, Copy)]
pub(super) struct BatchContext<'a> {
    pub archive: &'a Archive,
    pub land: &'a GeneratedCache,
    pub blocks: &'a Blocks,
    pub spawner: &'a Spawner,
}

#[derive(Default)]
pub(super) struct Outcome {
    pub records: Vec<(NodePos, Option<Arc<Record>>)>,
    pub chunks: Vec<ChunkChange>,
    pub coarse: Vec<(NodePos, Reach)>,
    /// Damage that the climb went round.
    pub damage: Vec<Error>,
}

/// A chunk, and the index of an op that reaches it.
type Visit = (NodePos, u32);

impl BatchContext<'_> {
    /// Fails if any of `ops` does.
    pub fn apply(self, ops: &[Arc<Op>]) -> Result<Outcome, Error> {
        let mut visits: Vec<Visit> = Vec::new();
        for (n, op) in (0..).zip(ops) {
            visits.extend(op.chunks().map(|chunk| (chunk, n)));
        }
        visits.sort_unstable_by_key(|&(chunk, n)| (order(chunk), n));
        let by_chunk: Vec<&[Visit]> = visits.chunk_by(|a, b| a.0 == b.0).collect();

        let (mut outcome, mut changed) = (Outcome::default(), Vec::new());
        for slice in by_chunk.chunks(SLICE) {
            let tasks: Vec<_> =
                slice.iter().map(|&all| (all, self.archive.read(all[0].0))).collect();
            let results =
                self.each("edit_chunks", &tasks, |(all, old)| self.chunk(ops, all, old))?;
            for (change, is_generated) in results.into_iter().flatten() {
                outcome
                    .records
                    .push((change.chunk, (!is_generated).then(|| change.record.clone())));
                changed.extend((!change.reach.is_empty()).then_some(change.chunk));
                outcome.chunks.push(change);
            }
        }
        let mut first = 0;
        while changed.first().is_some_and(|node| node.level() < Level::MAX) {
            let below = std::mem::replace(&mut first, outcome.records.len());
            changed = self.climb(changed, below, &mut outcome)?;
        }
        Ok(outcome)
    }

    /// The chunk after its `visits`, if any changed it, and whether it is then as generated.
    fn chunk(
        self,
        ops: &[Arc<Op>],
        visits: &[Visit],
        old: &Result<Option<Arc<Record>>, Error>,
    ) -> Result<Option<(ChunkChange, bool)>, Error> {
        let (chunk, first) = (visits[0].0, &ops[visits[0].1 as usize]);
        let ops = visits.iter().map(|visit| &ops[visit.1 as usize]);
        if ops.clone().all(|op| op.is_idle_in(chunk)) {
            ops.for_each(|op| op.finish(chunk, ChunkUndo::Unchanged));
            return Ok(None);
        }
        let generated = self.land.node(chunk);
        let (before, mut last) = match old {
            Ok(record) => (record.clone(), None),
            Err(error) if error.is_damage() && first.replaces(chunk) => (None, Some(first.id())),
            Err(error) => return Err(error.clone()),
        };
        let blank = || Arc::new(Record { voxels: generated.clone(), data: Box::default() });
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
            let reach = if old.is_ok() { Reach::of(draft.canvas.changed()) } else { Reach::ALL };
            let is_generated = record.data.is_empty()
                && Canvas::difference(record.voxels.view(), generated.view()) == NONE;
            (ChunkChange { chunk, record, last, reach }, is_generated)
        }))
    }

    /// Adds the level above the nodes that have `changed`, whose records are those of `outcome`
    /// from `first` on. Gives the nodes that change there.
    fn climb(
        self,
        changed: Vec<NodePos>,
        first: usize,
        outcome: &mut Outcome,
    ) -> Result<Vec<NodePos>, Error> {
        let fresh: FxHashMap<_, _> = outcome.records[first..].iter().cloned().collect();
        let mut parents = Vec::new();
        for slice in climb::parents(changed).chunks(SLICE) {
            let mut read = |node| {
                let read = fresh.get(&node).cloned().map_or_else(|| self.archive.read(node), Ok);
                let held = Held::new(&read)?;
                if let Err(damage) = read
                    && outcome.damage.is_empty()
                {
                    outcome.damage.push(damage);
                }
                Ok(held)
            };
            let gather = |&(node, window): &_| Family::gather(node, window, &mut read);
            let families = slice.iter().map(gather).collect::<Result<Vec<_>, Error>>()?;
            for (node, (record, reach)) in self.derive(&families)? {
                outcome.records.push((node, record));
                outcome.coarse.push((node, reach));
                parents.push(node);
            }
        }
        Ok(parents)
    }

    /// Those of `families` that are not as the rule has them.
    pub fn derive(self, families: &[Family]) -> Result<Vec<(NodePos, Update)>, Error> {
        let derive = |family: &Family| Ok(family.derive(self.land, self.blocks));
        let updates = self.each("edit_climb", families, derive)?;
        Ok(families
            .iter()
            .zip(updates)
            .filter_map(|(it, update)| Some((it.node, update?)))
            .collect())
    }

    /// Runs `work` on each of `tasks`, here and on the pool, until one fails or panics.
    fn each<T: Sync, R: Send>(
        self,
        name: &'static str,
        tasks: &[T],
        work: impl Fn(&T) -> Result<R, Error> + Sync,
    ) -> Result<Vec<R>, Error> {
        let mut results: Vec<Option<Result<R, Error>>> = tasks.iter().map(|_| None).collect();
        let failed = AtomicBool::new(false);
        let run = |(tasks, results): (&[T], &mut [Option<_>])| {
            for (task, result) in tasks.iter().zip(results) {
                if result.is_none() && !failed.load(Relaxed) {
                    failed.fetch_or(result.insert(guarded(|| work(task))).is_err(), Relaxed);
                }
            }
        };
        if tasks.len() > NODES_PER_JOB {
            let jobs = tasks.chunks(NODES_PER_JOB).zip(results.chunks_mut(NODES_PER_JOB));
            // What a full or a dropped pool leaves undone is done below.
            _ = self.spawner.for_each(name, jobs, |_, job| run(job));
        }
        run((tasks, &mut results));
        results.into_iter().flatten().collect()
    }
}
