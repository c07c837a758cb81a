//! Checks and repairs the levels above 0, by deriving them again from the chunks.

use super::{
    Editor,
    batch::NODES_PER_PASS,
    climb::{self, BesideDamage, NodeContent, NodeUpdate, Stale},
    footprint::order,
};
use crate::{
    lod::Rect,
    model::{Error, Level},
};

impl Editor {
    /// Saves what is pending, then reads the whole save and lists all that is wrong with it:
    /// damage, as [`Error::Save`], and nodes that do not follow from the level below, as
    /// [`Error::StaleLod`]. It changes nothing.
    ///
    /// # Errors
    /// The check could not be made: a write or a read failed, or the generator panicked.
    pub fn check(&mut self) -> Result<Vec<Error>, Error> {
        self.save_all()?;
        let mut problems = self.archive().verify()?;
        for level in Level::MAX.and_finer().skip(1) {
            self.rederive(level, BesideDamage::Keep, |updates| {
                problems.extend(updates.into_iter().map(|it| Error::StaleLod { node: it.node }));
                Ok(())
            })?;
        }
        Ok(problems)
    }

    /// Rebuilds the levels above 0 from level 0, whether they are stale, missing or damaged, and
    /// gives the number of nodes that it rewrote or removed. All is durable when it returns.
    ///
    /// A damaged chunk cannot be rebuilt, and [`check`](Self::check) goes on listing it until an
    /// edit that is not undoable fills the whole of it.
    ///
    /// # Errors
    /// The save is open only for reading, a write or a read failed, or the generator panicked.
    pub fn repair(&mut self) -> Result<usize, Error> {
        self.archive().writable()?;
        self.save_all()?;
        let mut count = 0;
        for level in Level::MAX.and_finer().skip(1) {
            self.rederive(level, BesideDamage::Derive, |updates| {
                count += updates.len();
                let mut state = self.queue.state();
                let version = state.accepted.next();
                (state.accepted, state.committed) = (version, version);
                let records = updates.into_iter().map(|it| (it.node, it.record));
                self.archive().commit(version, records.collect());
                drop(state);
                self.throttle()
            })?;
            // The next level reads this one, so its index must have no lost slots.
            self.archive().repair_index()?;
        }
        self.save_all().map(|()| count)
    }

    /// Derives each node of `level` that has a record or may need one, a pass at a time, and hands
    /// `take` those that differ from what is stored.
    fn rederive(
        &self,
        level: Level,
        beside_damage: BesideDamage,
        mut take: impl FnMut(Vec<NodeUpdate>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (archive, below) = (self.archive(), Level::new(level.index() - 1).unwrap_or_default());
        let mut nodes = archive.nodes(level)?;
        for children in archive.nodes(below)?.chunks(NODES_PER_PASS) {
            nodes.extend(
                Stale::above(children.iter().map(|&it| (it, Rect::NODE))).iter().map(|it| it.node),
            );
        }
        nodes.sort_unstable_by_key(|&node| order(node));
        nodes.dedup();
        // A family holds up to 65 records, most of which it shares with the next.
        for pass in nodes.chunks(NODES_PER_PASS / 8) {
            let stale: Vec<_> = pass.iter().map(|&node| Stale::whole(node)).collect();
            let mut families =
                climb::gather(&stale, beside_damage, |it| NodeContent::new(&archive.read(it)))?;
            // A check has listed what is damaged already.
            families.retain(|it| {
                beside_damage == BesideDamage::Derive || !matches!(it.old, NodeContent::Damaged)
            });
            let updates = self.queue.batch_context(self.blocks()).derive(&families)?;
            if !updates.is_empty() {
                take(updates)?;
            }
        }
        Ok(())
    }
}
