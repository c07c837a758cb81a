//! Upgrades a world of format 1, by deriving all its levels again from the chunks.
//!
//! Each step commits some nodes together with how far the upgrade has come, so it can stop after any
//! of them. The editor's thread takes the steps while edits wait, and otherwise whoever asks.

use std::sync::atomic::Ordering::{Acquire, Release};

use super::{
    Commit, EditQueue, Editor,
    batch::BatchContext,
    catch_panic,
    climb::{BesideDamage, NodeUpdate},
    editor::BACKLOG_BYTES,
    rederive::{FAMILIES_PER_PASS, rank},
};
use crate::{
    model::{Blocks, Error, Level, NodePos, SaveError, lock},
    save::Format,
};

impl Editor {
    /// Brings a world of an older format up to date, and does nothing to any other. All is durable
    /// when it returns. Meanwhile it calls `progress` on this thread, with a share that rises to 1.
    ///
    /// The first edit or [repair](Self::repair) does the same unasked, so call this only to show
    /// progress or to choose the moment. It rewrites the levels above 0 and keeps all else; an older
    /// Farvox then refuses the world. If it is cut short the world is whole, and the next upgrade goes
    /// on from there. In the repository, `docs/format-1.md` has the details.
    ///
    /// # Errors
    /// The save is open only for reading, a write or a read failed, or the generator panicked. Nothing
    /// is lost, and it can be called again.
    pub fn upgrade(&self, mut progress: impl FnMut(f32)) -> Result<(), Error> {
        let queue = &*self.queue;
        if self.upgrade_progress().is_some() {
            self.archive().writable()?;
            self.publish_blocks();
            // While edits wait, the editor's thread is upgrading, and this one only reports.
            let mut reported = None;
            loop {
                let state = queue.wait(|it| it.upgraded != reported || it.committed == it.accepted);
                let Some(share) = state.upgraded.filter(|_| state.committed < state.accepted)
                else {
                    break;
                };
                drop(state);
                reported = Some(share);
                progress(share);
            }
            queue.upgrade(self.blocks(), &mut progress)?;
        }
        if self.other_commits() > 0 {
            self.archive().save_committed().map_err(explain)?;
        }
        progress(1.0);
        Ok(())
    }

    /// `None` unless the world needs an [upgrade](Self::upgrade). Otherwise it is the share of that
    /// which is done, and 0 until this editor starts on it. Never blocks.
    pub fn upgrade_progress(&self) -> Option<f32> {
        self.queue.state().upgraded
    }

    /// How many nodes this editor has rewritten or removed in an [upgrade](Self::upgrade). Never
    /// blocks.
    pub fn upgraded_nodes(&self) -> usize {
        self.queue.state().upgraded_nodes
    }

    /// How many commits have been no edits.
    pub(crate) fn other_commits(&self) -> u64 {
        self.queue.other_commits.load(Acquire)
    }
}

impl EditQueue {
    /// Takes the steps that are left, and gives the number of nodes that they rewrote or removed. The
    /// last steps may not be durable yet.
    pub(super) fn upgrade(
        &self,
        blocks: &Blocks,
        mut progress: impl FnMut(f32),
    ) -> Result<usize, Error> {
        let mut count = 0;
        loop {
            let Some(share) = self.state().upgraded else { return Ok(count) };
            progress(share);
            count += catch_panic(|| self.upgrade_step(blocks)).map_err(explain)?;
        }
    }

    fn upgrade_step(&self, blocks: &Blocks) -> Result<usize, Error> {
        let (mut slot, context) = (lock(&self.upgrade_plan), self.batch_context(blocks));
        // After an error there is no plan, and the next step makes one from what is committed.
        let mut plan = match (self.archive.format(), slot.take()) {
            (Format::Current, _) => return Ok(0),
            (_, Some(plan)) => plan,
            (Format::One, None) => Plan::new(context, None)?,
            (Format::Upgrading { last }, None) => Plan::new(context, Some(last))?,
        };
        if self.archive.unsaved_bytes() > BACKLOG_BYTES {
            self.archive.save_committed()?;
        }
        let (pass, mut damage) = (plan.next_pass(context)?, None);
        let note = |error| _ = damage.get_or_insert(error);
        let updates =
            context.derive(&context.whole_families(pass, BesideDamage::Derive, note)?)?;
        let (count, last) = (updates.len(), pass.last().copied());
        self.commit_step(updates, last.map(|last| (last, plan.share())), damage);
        *slot = last.map(|_| plan);
        Ok(count)
    }

    /// `reached` is the last node and the share that is done, or `None` at the end.
    fn commit_step(
        &self,
        updates: Vec<NodeUpdate>,
        reached: Option<(NodePos, f32)>,
        damage: Option<Error>,
    ) {
        let changed = updates.iter().filter(|it| !it.reach.is_empty());
        let coarse = changed.map(|it| (it.change.node, it.reach)).collect();
        let format = reached.map_or(Format::Current, |(last, _)| Format::Upgrading { last });
        let count = updates.len();
        let records = updates.into_iter().map(|it| (it.change.node, it.record));
        self.archive.commit_upgrade(format, records.collect());

        let mut state = self.state();
        state.report(damage);
        state.upgraded_nodes += count;
        if self.keeps_commits {
            // It is no edit, so it has the version of the commit before it.
            let version = state.committed;
            state.commits.push_back(Commit { version, failed: vec![], chunks: vec![], coarse });
        }
        state.upgraded = reached.zip(state.upgraded).map(|((_, share), before)| share.max(before));
        // Release: pairs with `other_commits`, so that a world which sees the step finds its commit.
        self.other_commits.fetch_add(1, Release);
        drop(state);
        self.announce_commit();
    }
}

/// What is left of an upgrade.
pub(super) struct Plan {
    /// The level that is being derived, its nodes, and how many of those are done.
    level: Level,
    nodes: Vec<NodePos>,
    done: usize,
    /// The work of each level, which is taken to be the number of records under it.
    work: [usize; Level::COUNT],
}

impl Plan {
    /// Plans all that comes after `last`.
    fn new(context: BatchContext<'_>, last: Option<NodePos>) -> Result<Self, Error> {
        let mut work = [0; Level::COUNT];
        for (work, below) in work[1..].iter_mut().zip(Level::MAX.and_finer()) {
            *work = context.archive.nodes(below)?.len() + 1;
        }
        let Some(last) = last else {
            return Ok(Self { level: Level::FULL, nodes: Vec::new(), done: 0, work });
        };
        let nodes = context.nodes_to_derive(last.level())?;
        let done = nodes.partition_point(|&node| rank(node) <= rank(last));
        Ok(Self { level: last.level(), nodes, done, work })
    }

    /// The next nodes to derive, which then count as done. There are none at the end.
    fn next_pass(&mut self, context: BatchContext<'_>) -> Result<&[NodePos], Error> {
        while self.done == self.nodes.len()
            && let Some(level) = Level::new(self.level.index() + 1)
        {
            (self.level, self.nodes, self.done) = (level, context.nodes_to_derive(level)?, 0);
        }
        let first = self.done;
        self.done = self.nodes.len().min(first + FAMILIES_PER_PASS);
        Ok(&self.nodes[first..self.done])
    }

    /// It stays under 1, which is kept for when all is saved.
    fn share(&self) -> f32 {
        let level = usize::from(self.level.index());
        let within = self.work[level] as f64 * self.done as f64 / self.nodes.len().max(1) as f64;
        let done = self.work[..level].iter().sum::<usize>() as f64 + within;
        (0.99 * done / self.work.iter().sum::<usize>() as f64) as f32
    }
}

fn explain(error: Error) -> Error {
    let Error::Save(cause) = error else { return error };
    let message =
        format!("the upgrade of the world has stopped, and goes on at the next try: {cause}");
    SaveError::new(cause.kind(), message).at(cause.node()).into()
}
